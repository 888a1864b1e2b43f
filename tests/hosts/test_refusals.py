"""Whatever a client sends, it is refused or carried out, and the run goes on."""

import random

import msgpack
import numpy as np
import pytest
import zmq
from hosts.outfit import YARD, profile
from live import Guest, new_lab

from tickwork.hosts.supervision import plan
from tickwork.hosts.switchboard.admission import CONNECTIONS_MAX
from tickwork.messages import orders, protocol
from tickwork.messages.codec import MESSAGE_BYTES_MAX, Codec
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import Ref


@pytest.fixture(scope="module")
def shared_run():
    with new_lab() as lab:
        yield lab.run(YARD, profile(lab, 'extends = "offscreen"\nservices.render = false'))


@pytest.fixture
def run(shared_run):
    yield shared_run
    shared_run.guest("witness", views={"all": ["Pos"]}).follow_ticks(2)
    assert all(row.restarts == 0 for row in shared_run.rows().values())
    assert "Traceback" not in shared_run.log


@pytest.fixture
def stranger(run):
    guest = Guest(run.folder.kernel_address)
    yield guest
    guest.close()


@pytest.mark.parametrize(
    "message",
    [
        protocol.Viewing((float("nan"), 9)),
        protocol.Viewing((9, 0)),
        protocol.Viewing((float("inf"), 9)),
        protocol.Viewing(window=protocol.WindowPlace(0, 0, 0, 9)),
        protocol.Timings(frames=-1),
        protocol.Timings(gauges={"two\nlines": 1}),
    ],
)
def test_a_viewer_or_a_meter_that_talks_nonsense(run, message):
    guest = run.guest(drawing=True)
    guest.send(message)
    assert "malformed" in guest.expect(protocol.Refused).reason


def packed(kind, /, **fields):
    return msgpack.packb({"type": kind, "version": 1, **fields})


def emitting(value):
    """A `Submit` whose event holds these raw bytes."""
    whole = packed("Submit", orders=[{"type": "Emit", "name": "x", "data": {"v": None}}])
    return whole[:-1] + value


MALFORMED = {
    "empty": [b""],
    "empty parts": [b"", b"", b""],
    "not msgpack": [b"\xc1\xc1"],
    "text": [b"GET / HTTP/1.1"],
    "cut short": [packed("Hello", name="a", kind="source")[:-3]],
    "trailing bytes": [packed("Heartbeat") + b"\0"],
    "not a map": [msgpack.packb([1, 2])],
    "unknown type": [packed("Explode")],
    "the kernel's own type": [packed("Stop")],
    "missing field": [packed("Hello", name="a")],
    "bad name": [packed("Hello", name="../A", kind="source")],
    "deep": [emitting(b"\x91" * 200_000 + b"\xc0")],
    "deep in an unknown field": [packed("Heartbeat", x=None)[:-1] + b"\x91" * 200_000 + b"\xc0"],
    "a length that lies": [emitting(b"\xdd\xff\xff\xff\xff")],
    "a map as a key": [emitting(b"\x81\x80\x01")],
    "not UTF-8": [emitting(b"\xa2\xff\xfe")],
    "unknown extension": [emitting(b"\xd4\x09\x00")],
}


@pytest.mark.parametrize("parts", MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_message_is_refused(run, stranger, parts):
    stranger.client.socket.send_multipart(parts)
    refusal = stranger.expect(protocol.Refused)
    assert refusal.fatal and "malformed" in refusal.reason
    source = run.guest("source", "source")
    source.client.socket.send_multipart(parts)
    assert not source.expect(protocol.Refused).fatal
    assert source.ask(protocol.ReadState("Wind")).value.keys() == {"speed"}


@pytest.mark.parametrize("fields", [{"name": "a", "kind": "source"}, {"unheard_of": 1}])
def test_another_version_is_refused_by_number(stranger, fields):
    stranger.client.socket.send(packed("Hello", **fields, version=2))
    assert "protocol version 2" in stranger.expect(protocol.Refused).reason


def test_parts_that_add_up_to_too_much_are_refused(stranger):
    half = bytes(MESSAGE_BYTES_MAX // 2)
    stranger.client.socket.send_multipart([packed("Heartbeat"), half, half])
    assert "the limit is" in stranger.expect(protocol.Refused).reason


def test_one_oversized_part_ends_the_connection(stranger):
    monitor = stranger.client.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
    stranger.client.socket.send(bytes(MESSAGE_BYTES_MAX + 1))
    assert monitor.poll(20_000)


@pytest.mark.parametrize(
    ("kind", "message", "reason"),
    [
        ("source", protocol.Orders(), "not asked for"),
        ("source", protocol.Drawing(), "not asked for"),
        ("source", protocol.Finished(), "not asked for"),
        ("source", protocol.Ready(), "not asked for"),
        ("source", plan.Act("stop"), "not asked for"),
        ("source", plan.Gone("audio", 0, True), "not asked for"),
        ("source", protocol.Submit([orders.Borrow(1)]), "cannot give Borrow"),
        ("follower", protocol.Submit([]), "only a source"),
        ("follower", protocol.Fault("I say so"), "faulted: I say so"),
    ],
)
def test_a_message_out_of_turn_is_refused(run, kind, message, reason):
    guest = run.guest(kind, kind)
    guest.send(message)
    assert reason in guest.expect(protocol.Refused).reason


@pytest.mark.parametrize(
    ("name", "kind", "reason"),
    [
        ("audio", "follower", "is taken"),
        ("host", "source", "is taken"),
        ("meddler", "lockstep", "must be in the profile"),
    ],
)
def test_a_guest_cannot_take_any_place(stranger, name, kind, reason):
    stranger.send(protocol.Hello(name, kind))
    refusal = stranger.expect(protocol.Refused)
    assert refusal.fatal and reason in refusal.reason


def test_nothing_is_taken_before_the_handshake(stranger):
    stranger.send(protocol.Command("stop"))
    stranger.send(protocol.Heartbeat())
    stranger.expect(protocol.Rejoin)
    stranger.send(protocol.Hello("early", "source"))
    stranger.send(protocol.Command("stop"))
    assert stranger.expect(protocol.Refused).reason == "send Ready first"


def test_a_wrong_subscription_is_refused_with_a_remedy(run):
    refusal = run.guest(views={"v": ["Crait"]}).expect(protocol.Refused)
    assert refusal.fatal and "Did you mean 'Crate'?" in refusal.reason


def test_bad_queries_are_answered(run):
    guest = run.guest()
    for query in (protocol.ReadFile("x"), protocol.ReadState("x"), protocol.FindEntities(["x"])):
        assert guest.ask(query).error
    for entity in (0, -1, 2**64 - 1):
        assert guest.ask(protocol.ReadEntity(entity)).value is None


def test_orders_with_wild_values_get_outcomes(run):
    source = run.guest("source", "source", events=["*"], states=["Wind"], views={"c": ["Crate"]})
    (crate,) = source.ask(protocol.FindEntities(["Crate"])).value
    deep = None
    for _ in range(150):
        deep = [deep]
    values = [None, 2**64 - 1, -(2**63), float("nan"), 1e308, "", b"x", Ref(2**64 - 1), deep]
    values += [{1: 2}, {(1, 2): 3}, [[]], True]
    given = []
    for value in values:
        given += [
            orders.Spawn({"Box": {"width": value, "height": 1, "color": value, "layer": value}}),
            orders.Spawn({"Sprite": {"image": value}}),
            orders.SetFields(crate, "Crate", {"owner": value}),
            orders.SetFields(crate, "Crate", {"weight": value}),
            orders.SetState("Wind", {"speed": value}),
            orders.Emit("x", {"name": value, "self": value}),
            orders.StartTimer("t", 1, data={"name": value}),
        ]
    for number in (-1, 2**63 - 1, 2**64 - 1, -(2**63)):
        given += [
            orders.Destroy(number),
            orders.Spawn({}, number),
            orders.AddComponent(number, "Pos"),
            orders.RemoveComponent(number, "Pos"),
            orders.StartTimer(f"t{number}", number),
            orders.StartTimer(f"e{number}", 0, number),
            orders.SetControl(number, "fire", 1.0),
            orders.ReleaseControls(number),
        ]
    source.send(protocol.Submit(given, ticket=1))
    assert len(source.expect(protocol.Outcomes).outcomes) == len(given)
    source.follow_ticks(3)
    assert run.act("resume").hash


def test_guests_cannot_crowd_out_a_restart(lab):
    run = lab.run(YARD, profile(lab, 'extends = "offscreen"\nservices.render = false'))
    with zmq.Context() as context:
        crowd = [context.socket(zmq.DEALER) for _ in range(CONNECTIONS_MAX + 1)]
        for socket in crowd:
            socket.linger = 0
            socket.connect(run.folder.kernel_address)
            socket.send(packed("Hello", name="crowd", kind="follower"))
        run.until_logged("connections already")
        assert lab.call("restart", "input").status == 0
        context.destroy()


def test_damaged_bytes_raise_nothing_but_protocol_errors():
    codec, chance = Codec(protocol.FromService | protocol.ToService), random.Random(1)
    column = np.arange(6, dtype=np.float32).reshape(3, 2)
    samples = [
        protocol.Submit([orders.Emit("x", {"a": [Ref(1), {"b": 1.5}]}), orders.Destroy(3)]),
        protocol.Frame(protocol.Changes(views={"v": {"Pos.x": column}})),
    ]
    refused = 0
    for _ in range(20_000):
        header, *columns = codec.encode(chance.choice(samples))
        damaged = bytearray(header)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        try:
            codec.decode([damaged, *map(bytes, columns)])
        except ProtocolError:
            refused += 1
    assert 10_000 < refused < 20_000
