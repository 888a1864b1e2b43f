"""How confirmed ticks travel in rollback mode, and what either end does with nonsense."""

import random
from contextlib import suppress

import pytest
from netplay.rolling import Bench

import tickwork as tw
from tickwork.hosts.net.rollback import wire
from tickwork.hosts.net.rollback.coding import Coder
from tickwork.hosts.net.rollback.follower import CATCH_UP_TICKS
from tickwork.hosts.saves.container import Section, pack_sections
from tickwork.kernel.plain import pack
from tickwork.messages.errors import ContentError, ProtocolError, TickworkError
from tickwork.messages.orders import (
    Call,
    Emit,
    MovePointer,
    MoveTouch,
    Ref,
    ReleaseControls,
    SetControl,
    TypeText,
    WriteTables,
)


def any_order(dice):
    def number():
        usual = dice.randint(-9999, 9999) / 64
        return dice.choice([usual] * 8 + [0.0, -0.0, 0.1, 1e300, 2.0**32, float("inf")])

    player, flag = dice.choice([0, 1, 1, 7]), lambda: dice.random() < 0.5
    screen, pane = dice.choice([None, (number(), number())]), dice.choice([0, 1, 99, -1])
    order = dice.choice(
        [
            SetControl(player, dice.choice(["move", "move", "tw:pointer", "other"]), number()),
            MovePointer(player, number(), number(), screen, flag(), pane, flag()),
            MoveTouch(player, dice.choice([0, 5, -3, 2**60]), 1.0, number(), screen, pane, flag()),
            TypeText(player, "héllo"),
            Call("Aim", {"at": Ref(7), "power": 1}, player),
            ReleaseControls(player),
        ]
    )
    order.by = dice.choice(["input"] * 5 + ["host"])
    return order


def test_any_orders_come_out_as_they_went_in():
    game, dice = tw.load("pong"), random.Random(1)
    packer, unpacker = Coder(game), Coder(game)
    for _ in range(1500):
        orders = [any_order(dice) for _ in range(dice.randrange(5))]
        assert pack(unpacker.unpack(packer.pack(orders))) == pack(orders)


def test_no_order_from_the_server_passes_for_a_scripts():
    game = tw.load("pong")
    (order,) = Coder(game).unpack(Coder(game).pack([WriteTables({1: b""}, by="script")]))
    assert order.by == "input"


def mangled(dice, data):
    data = bytearray(data)
    for _ in range(dice.randint(1, 3)):
        data[dice.randrange(len(data))] = dice.randrange(256)
    return bytes(data[: dice.choice([None, None, dice.randrange(len(data))])])


def test_mangled_messages_raise_nothing_but_the_engines_own_errors():
    game, dice, refused = tw.load("pong"), random.Random(2), 0
    for _ in range(60):
        bench = Bench(game, players=1, lead=2)
        side = bench.sides[0]
        for _ in range(6):
            bench.orders[bench.world.tick + 1] = [any_order(dice) for _ in range(2)]
            bench.tick()
        bench.downlink.finish()
        try:
            for data in side.down.take():
                side.follower.hear(mangled(dice, data))
                side.follower.run_to(8, {})
        except TickworkError:
            refused += 1
        for message in (wire.Missing(3), wire.Differed(4, [b"1234"] * 4), wire.Reported("x")):
            with suppress(ProtocolError):
                bench.downlink.hear(side.member, mangled(dice, wire.encode(message)))
    assert refused > 30


def test_a_server_cannot_fill_a_clients_memory_or_replace_its_world(monkeypatch):
    bench = Bench(tw.load("pong"))
    side = bench.sides[0]
    with pytest.raises(ProtocolError, match="not asked for"):
        side.follower.hear(side.down.posts[0])
    with pytest.raises(ProtocolError, match="too far ahead"):
        for start in range(10**6, 10**7, 10**4):
            side.follower.hear(wire.encode(wire.Ticks(start, 0, bytes(5000))))
    monkeypatch.setattr(wire, "WORLD_BYTES_MAX", 10**5)
    bomb = pack_sections([Section(b"HEAD", 1, bytes(10**6))])
    with pytest.raises(ContentError, match="over the limit"):
        bench.join(1).follower.hear(wire.encode(wire.Start(bomb, wire.Ticks(0, 0, b""))))


def test_a_client_cannot_ask_for_worlds_or_write_to_the_log_without_end():
    bench = Bench(tw.load("pong"))
    bench.run(8)
    member = bench.sides[0].member
    bench.downlink.hear(member, wire.encode(wire.Reported("unprompted")))
    with pytest.raises(ProtocolError):
        for _ in range(10):
            bench.downlink.hear(member, wire.encode(wire.Differed(4, [b"none"])))
            bench.downlink.hear(member, wire.encode(wire.Reported("two\nlines\x1b[2J")))
    assert len(bench.log) == 2 * (wire.RECOVERIES_MAX + 1)
    assert all(line.isprintable() for line in bench.log)


def test_it_stalls_at_the_window_and_rolls_back_once_for_all_that_then_comes():
    bench = Bench(tw.load("pong"), window=20)
    side, other = bench.sides
    side.deaf = True
    for value in (1.0, -1.0, 0.5, 0.0):
        other.give(SetControl(1, "move", value))
        bench.run(6)
    assert (side.follower.tick, side.follower.rollbacks) == (20, 0) and side.follower.stalls
    side.deaf = False
    bench.draw()
    gauges = side.follower.gauges()
    assert (side.follower.tick, gauges["rollbacks"], gauges["rollback_depth"]) == (33, 1, 11)
    bench.finish()


def test_orders_that_came_late_move_to_the_tick_that_had_them():
    bench = Bench(tw.load("pong"), players=1)
    side = bench.sides[0]
    side.give(SetControl(0, "move", 1.0))
    on_its_way = side.pending
    for _ in range(14):
        side.pending = {}
        bench.tick()
        side.pending = on_its_way
        bench.draw()
        assert side.world.input[0].axis("move") == 1
    bench.run(10)
    assert side.follower.taken_batch == 1
    bench.finish()


def test_newcomers_share_a_snapshot_and_catch_up_a_little_each_frame():
    bench = Bench(tw.load("pong"), players=1)
    dice, player = random.Random(3), bench.sides[0]

    def play(ticks):
        for _ in range(ticks):
            player.give(SetControl(0, "move", dice.randint(-64, 64) / 64))
            bench.run(1)

    play(100)
    first = bench.join(1)
    play(50)
    second = bench.join(None)
    starts = [wire.from_server(side.down.posts[0]) for side in (first, second)]
    assert starts[0].save == starts[1].save
    bench.draw()
    assert second.follower.tick == 100 + CATCH_UP_TICKS
    play(2)
    assert second.follower.tick == player.follower.tick
    bench.finish()


@pytest.mark.parametrize(("silent_ticks", "text"), [(16, "a"), (400, ""), (4, "a" * 5000)])
def test_ticks_that_were_lost_with_all_their_copies_still_come(silent_ticks, text):
    bench = Bench(tw.load("pong"), players=1)
    side = bench.sides[0]
    for tick in range(1, silent_ticks + 11):
        side.down.loses = tick <= silent_ticks
        bench.orders[tick] = [Emit("chat", {"text": text}, by="host")]
        bench.run(1)
    assert side.follower.confirmed_tick == bench.world.tick
    assert (len(side.down.posts) == 1) == (text == "a")
    bench.finish()
