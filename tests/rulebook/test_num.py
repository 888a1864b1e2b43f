"""`Num` against fractions, and in everything that a world keeps."""

import copy
import json
import math
import operator
import pickle
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from saves.kit import game_of

import tickwork as tw
from tickwork import Num
from tickwork.hosts.saves.compare import first_difference
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.saves.save import Save
from tickwork.messages.num import RAW_MAX, SCALE, raw_of

quick = settings(max_examples=120, deadline=None, derandomize=True, database=None)
raws = st.one_of(
    st.integers(-RAW_MAX, RAW_MAX),
    st.integers(-(10**9), 10**9),
    st.integers(-9, 9).map(lambda halves: halves * SCALE // 2),
)
nums = raws.map(Num.from_raw)


def exact(num):
    return Fraction(num.raw, SCALE)


def agrees(work, oracle):
    """`oracle` gives a fraction, which Python itself rounds half to even."""
    try:
        raw = round(oracle() * SCALE)
    except ZeroDivisionError:
        raw = None
    if raw is None or abs(raw) > RAW_MAX:
        with pytest.raises(ZeroDivisionError if raw is None else OverflowError):
            work()
    else:
        assert work().raw == raw


@quick
@given(nums, nums, nums, st.integers(-(2**70), 2**70) | st.integers(-3, 3))
def test_arithmetic_is_exact_and_then_rounded_once(a, b, c, whole):
    x, y, z = map(exact, (a, b, c))
    for op in (operator.add, operator.sub, operator.mul, operator.truediv):
        agrees(lambda op=op: op(a, b), lambda op=op: op(x, y))
        agrees(lambda op=op: op(a, whole), lambda op=op: op(x, whole))
        agrees(lambda op=op: op(whole, a), lambda op=op: op(whole, x))
    agrees(lambda: a % b, lambda: x - y * math.trunc(x / y))
    agrees(lambda: a.mul_div(b, c), lambda: x * y / z)
    agrees(lambda: Num.ratio(whole, b.raw), lambda: Fraction(whole, b.raw))
    agrees(lambda: round(a, 2), lambda: round(x, 2))
    agrees(lambda: round(a, -3), lambda: round(x, -3))
    assert (exact(-a), exact(abs(a))) == (-x, abs(x))
    assert a.clamp(min(b, c), max(b, c)) == sorted((a, b, c))[1]
    root = abs(a).sqrt().raw
    assert root**2 <= abs(a.raw) * SCALE < (root + 1) ** 2
    for change in (round, math.floor, math.ceil, math.trunc, int, float, bool, hash):
        assert repr(change(a)) == repr(change(x))


@quick
@given(st.floats(-1e13, 1e13) | raws.map(lambda raw: (raw + 0.5) / SCALE))
@example(2.0**-7)  # a true tie, at 7812.5 millionths
@example(3 * 2.0**-7)
@example(2.5e-6)  # which only looks like one
def test_a_float_is_rounded_once(value):
    for same in (value, np.float64(value), Fraction(value), Decimal(value)):
        agrees(lambda same=same: Num(same), lambda: Fraction(value))
    agrees(lambda: Num(repr(value)), lambda: Fraction(repr(value)))


@quick
@given(nums, nums | st.integers() | st.floats() | st.fractions())
def test_comparison_is_exact_and_every_form_reads_back(a, other):
    plain = exact(other) if isinstance(other, Num) else other
    for test in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
        assert test(a, other) == test(exact(a), plain)
        assert test(other, a) == test(plain, exact(a))
    forms = [Num(str(a)), eval(repr(a)), Num(a.plain()), Num(f"{a:.6f}"), copy.deepcopy(a)]
    assert {each.raw for each in (*forms, pickle.loads(pickle.dumps(a)))} == {a.raw}


def test_it_reads_and_prints_as_python_s_numbers_do():
    assert {3: "found"}[Num(3)] == "found"
    assert Num("0.5") == 0.5
    assert Num("0.1") != 0.1
    assert sum([Num("0.1")] * 10) == 1
    assert [raw_of(v) for v in (" -1.25 ", ".5", "2e3", np.int32(2), np.float32(0.25))] == [
        -1_250_000, 500_000, 2_000_000_000, 2_000_000, 250_000,
    ]  # fmt: skip
    shown = f"{Num(100)} {Num(0)} {Num('-0.05')} {Num('1234.5'):,.2f} {Num('0.125'):.0%}"
    assert f"{shown} {Num(7):03d}" == "100 0 -0.05 1,234.50 12% 007"
    assert Num(Decimal("1e-999999999")) == 0


@pytest.mark.parametrize(
    ("work", "error", "words"),
    [
        (lambda: Num(1) + 0.5, TypeError, r"Num\(0.5\)"),
        (lambda: 0.5 * Num(1), TypeError, "do not mix"),
        (lambda: Num(None), TypeError, "not a number"),
        (lambda: Num("1,5"), ValueError, "such as"),
        (lambda: Num("."), ValueError, "such as"),
        (lambda: Num(math.nan), ValueError, "finite"),
        (lambda: Num(-math.inf), ValueError, "finite"),
        (lambda: Num(1e308), OverflowError, "between"),
        (lambda: Num("1e9999"), OverflowError, "between"),
        (lambda: Num(Decimal("1e999999999")), OverflowError, "between"),
        (lambda: Num.from_raw(-(2**63)), OverflowError, "between"),
        (lambda: Num(-1).sqrt(), ValueError, "negative"),
        (lambda: Num(1).clamp(2, 0), ValueError, "above"),
        (lambda: setattr(Num(1), "raw", 2), AttributeError, "raw"),
    ],
)
def test_mistakes_are_named(work, error, words):
    with pytest.raises(error, match=words):
        work()


def test_the_table_has_the_nearest_millionth_of_every_degree():
    for degrees in range(-400, 800):
        turn = math.radians(degrees)
        assert tw.trig.direction(degrees) == (Num(math.cos(turn)), Num(math.sin(turn)))
    assert tw.trig.sin(Num("30.5")) == tw.trig.cos(-60 + 360 * 10**30) == 0.5
    assert tw.trig.cos(45) == tw.steer.DIAGONAL


@quick
@given(st.lists(st.integers(-(10**9), 10**9).map(Num.from_raw), min_size=6, max_size=6))
def test_a_step_is_one_rounding_for_each_axis(values):
    x, y, tx, ty, step, keep = values
    apart = tw.steer.distance(x, y, tx, ty)
    assert apart.raw**2 <= (tx - x).raw ** 2 + (ty - y).raw ** 2 < (apart.raw + 1) ** 2
    share = exact(max(Num(0), min(step, apart - keep))) / exact(apart) if apart else 0
    landed = (x + Num(exact(tx - x) * share), y + Num(exact(ty - y) * share))
    assert tw.steer.toward(x, y, tx, ty, step, keep) == landed


BANK = """
class Account(tw.Component):
    balance: tw.Num = tw.Num("0.1")

class Vault(tw.State):
    total: tw.Num = tw.Num(0)
    paid: dict[tw.Num, int] = {}

class Pay(tw.Order):
    amount: tw.Num = tw.Num("0.25")

class Paid(tw.Event):
    amount: tw.Num

@game.start
def start(world: tw.World):
    world.spawn(Account())

@game.order
def pay(world: tw.World, order: Pay, vault: Vault):
    vault.total += order.amount
    vault.paid[order.amount] = world.tick
    world.emit(Paid(order.amount))

@game.system
def earn(world: tw.World):
    for account in world.each(Account):
        account.balance += tw.Num("0.1")
"""


def saved(game, world):
    return Save.decode(Save.of(game, world.snapshot(), "").encode(), "bank")


def test_a_num_keeps_every_digit_in_orders_events_states_and_components(tmp_path):
    game = game_of(tmp_path, BANK)
    world, large = game.world(), Num("1234567890123.456789")
    kinds = game.types
    calls = [tw.orders.Call("Pay", fields) for fields in ({"amount": 0.1}, {}, {"amount": "x"})]
    entry = world.step([kinds["Pay"](large), *calls])
    assert "not a number" in str(entry.outcomes[3])
    amounts = [large, Num("0.1"), Num("0.25")]
    assert [event.amount for event in world.events(kinds["Paid"])] == amounts
    assert [event["amount"] for event in world.events("Paid")] == [str(large), 0.1, 0.25]

    loaded = world_from(saved(game, world), game, "bank")
    assert loaded.hash() == world.hash()
    assert repr(loaded[kinds["Vault"]].total) == "Num('1234567890123.806789')"
    assert list(loaded[kinds["Vault"]].paid) == amounts
    loaded.step()
    assert [row.balance for row in loaded.each(kinds["Account"])] == [Num("0.3")]
    world.step([kinds["Pay"](Num("0.000001"))])
    difference = str(first_difference(saved(game, world), saved(game, loaded)))
    assert difference.startswith("Vault.total: Num('1234567890123.80679') against")


def test_a_save_s_floats_become_nums_when_the_fields_do(tmp_path):
    old = game_of(
        tmp_path, re.sub(r'tw.Num\("?([\d.]+)"?\)', r"\1", BANK).replace("tw.Num", "float")
    )
    world = old.world()
    world.step([old.types["Pay"]()])
    new = game_of(tmp_path, BANK.replace("dict[tw.Num", "dict[float"))
    loaded = world_from(saved(old, world), new, "bank")
    assert repr(loaded[new.types["Vault"]].total) == "Num('0.25')"
    assert [row.balance for row in loaded.each(new.types["Account"])] == [Num("0.2")]


def test_a_world_file_gives_a_num_as_text(tmp_path):
    game = game_of(tmp_path, BANK)

    def spawned(balance):
        entities = [{"id": "a", "components": {"Account": {"balance": balance}}}]
        text, world = json.dumps({"version": 1, "entities": entities}), game.world(start=False)
        tw.worlds.spawn(world, tw.worlds.parse(game, text, "a.world.json"))
        return world

    assert [row.balance for row in spawned("-2.50").each(game.types["Account"])] == [Num("-2.5")]
    assert spawned("-2.50").hash() == spawned("-2.5").hash()
    with pytest.raises(tw.ContentError, match=r"a\.world\.json.*balance.*not allowed"):
        spawned("plenty")


def test_a_whole_one_counts_and_indexes():
    grid = tw.Grid.of("ab\ncd")
    assert ("abc"[Num(1)], list(range(Num(2))), grid[Num(1), Num(1)]) == ("b", [0, 1], "d")
    with pytest.raises(TypeError, match="is not a whole number"):
        range(Num("1.5"))


@pytest.mark.parametrize(("a", "b", "whole"), [(7, 2, 3), (-7, 2, -3), ("7.5", "-0.2", -37)])
def test_a_whole_quotient_goes_with_the_remainder(a, b, whole):
    a, b = Num(a), Num(b)
    assert a // b == whole and a // b * b + a % b == a
