"""Orders on the wire, and which of them a player may give."""

import random
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from tickwork.hosts.authoring.loading import load
from tickwork.hosts.net import messages
from tickwork.hosts.net.allowed import Allowed
from tickwork.hosts.net.packing import Batch, Uplink, rounded
from tickwork.messages import orders
from tickwork.messages.errors import ProtocolError
from tickwork.messages.game import GameInfo
from tickwork.messages.orders import Call, MovePointer, MoveTouch, Ref, SetControl

CONTROLS = ["fire", "move"]
INFO = GameInfo(
    name="any", players=4, controls={"fire": "button", "move": "axis"}, orders={"Say": {}}
)


def any_order(dice):
    x, y = (dice.uniform(-1, 1) * 10 ** dice.randint(0, 14) for _ in "xy")
    screen, flag = dice.choice([None, (y, x)]), dice.random() < 0.5
    order = dice.choice(
        [
            SetControl(3, "fire", float(flag)),
            SetControl(3, "move", dice.uniform(-1, 1)),
            MovePointer(3, x, y, screen, flag, dice.randrange(4), dice.random() < 0.5),
            MoveTouch(3, dice.randint(-9, 2**40), x, y, screen, dice.randrange(4), flag),
            orders.ReleaseControls(3),
            orders.TurnWheel(3, x, y),
            orders.TypeText(3, "naïve", "enter"),
            Call("Say", {"to": Ref(7), "words": ["a", 1.5, None]}, 3),
        ]
    )
    order.by = messages.PLAYERS
    return rounded(order)


def any_packet(dice):
    ticks = sorted(dice.randrange(10**6) for _ in range(dice.randrange(5)))
    batches = [
        Batch(900 + n, tick, [any_order(dice) for _ in range(dice.randrange(6))])
        for n, tick in enumerate(ticks)
    ]
    return Uplink(dice.randrange(2**16), dice.randrange(2**30), batches)


def test_a_packet_comes_back_as_it_was():
    dice = random.Random(1)
    for _ in range(300):
        packet = any_packet(dice)
        back = Uplink.unpack(packet.pack(CONTROLS), CONTROLS, 3)
        assert back[:2] == packet[:2]
        assert [batch[:3] for batch in back.batches] == [batch[:3] for batch in packet.batches]


def test_a_damaged_message_raises_nothing_but_a_protocol_error():
    dice, allowed, refused = random.Random(2), Allowed(INFO, True), 0
    for _ in range(1500):
        data = bytearray(any_packet(dice).pack(CONTROLS))
        for _ in range(dice.randint(1, 3)):
            data[dice.randrange(len(data))] = dice.randrange(256)
        for read in (messages.read_client, messages.read_server, messages.Pace.unpack):
            with suppress(ProtocolError):
                read(bytes(data))
        try:
            for batch in Uplink.unpack(bytes(data), CONTROLS, 3).batches:
                refused += any(allowed.why_not(order, 3) for order in batch.orders)
        except ProtocolError:
            refused += 1
    assert refused > 300


def test_rounding_keeps_a_place_in_its_cell_and_a_control_off_its_rest():
    assert 31 < rounded(MovePointer(0, 31.9999, 0)).x < 32
    assert rounded(MovePointer(0, -0.0001, 0)).x < 0
    assert rounded(SetControl(0, "move", -0.0001)).value == -1 / 64


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    "order",
    [
        orders.Spawn({}),
        orders.SetState("Match", {}),
        orders.Emit("tw:joined"),
        orders.SetBindings(),
        orders.ConsumePress(1, "fire"),
        SetControl(0, "fire", 1),
        SetControl(1, "fire", 0.5),
        SetControl(1, "move", float("nan")),
        SetControl(1, "other", 1),
        MovePointer(1, float("inf"), 0),
        MovePointer(1, 0, 0, pane=9),
        Call("Say", {}, 2),
        Call("Other", {}, 1),
        Call("Say", {"a": nested(20)}, 1),
        Call("Say", {"a": float("nan")}, 1),
        Call("Say", {"a": datetime(2000, 1, 1, tzinfo=UTC)}, 1),
    ],
    ids=repr,
)
def test_a_player_cannot_give(order):
    allowed = Allowed(INFO, True)
    assert allowed.why_not(order, 1)
    assert not allowed.why_not(Call("Say", {"a": nested(5)}, 1), 1)


def test_of_the_engines_orders_a_player_has_only_abilities_and_perhaps_scenes():
    info = load("duel").info()
    engines = [name for name in info.orders if name.startswith("tw:")]

    def open_ones(scene_orders):
        allowed = Allowed(info, scene_orders)
        return {name for name in engines if not allowed.why_not(Call(name), 0)}

    assert {"tw:seat_news", "tw:finish", "tw:rules.deal"} < set(engines)
    assert open_ones(False) == {"tw:rules.use", "tw:rules.cancel", "tw:rules.release"}
    assert open_ones(True) - open_ones(False) == {
        f"tw:{verb}_scene" for verb in ("push", "pop", "switch")
    }
