from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from netplay.linked import BAD, FRAME_NS, SERVER, Linked

from tickwork.hosts.net.transport import SimulatedNetwork, listener
from tickwork.hosts.net.transport.limits import FROM_CLIENT, FROM_SERVER

SIZES = st.sampled_from([0, 1, 239, 240, 241, 1136, 1139, 1140, 1141, 2280]) | st.integers(0, 9000)
SNAPSHOT = Random(0).randbytes(2 << 20)
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)


@quick
@given(st.integers(0, 1000), st.lists(SIZES, min_size=1, max_size=20))
def test_posted_messages_arrive_once_and_in_order_both_ways(seed, sizes):
    linked = Linked(seed, **BAD)
    ends = linked.connect()
    messages = [Random(index).randbytes(size) for index, size in enumerate(sizes)]
    for message in messages:
        for end in ends:
            end.post(message)
        linked.step()
    assert [linked.gather(end, len(messages)) for end in ends] == [messages, messages]
    linked.step(60)
    assert [end.receive() for end in ends] == [[], []]
    assert max(len(datagram.data) for datagram in linked.wire) <= 1200


@quick
@given(st.integers(0, 1000), st.lists(SIZES, max_size=20, unique=True), st.sampled_from([0, 0.1]))
def test_sent_messages_arrive_whole_and_at_most_once(seed, sizes, loss):
    linked = Linked(seed, **BAD | {"loss": loss, "duplication": 0.5})
    client, server = linked.connect()
    messages = {Random(size).randbytes(size) for size in sizes}
    for message in sorted(messages):
        client.send(message)
        linked.step()
    linked.step(30)
    arrived = server.receive()
    assert len(arrived) == len(set(arrived))
    assert set(arrived) <= messages if loss else set(arrived) == messages
    assert max(len(datagram.data) for datagram in linked.wire) <= 1200


def test_small_messages_share_a_packet_and_cost_a_byte_each():
    linked = Linked()
    client, server = linked.connect()
    for end, cost in ((client, 50), (server, 46)):
        before = end.stats.sent_bytes
        for _ in range(10):
            end.send(b"four")
        linked.step()
        assert end.stats.sent_bytes - before - cost - 10 * 5 in (0, 3, 6)  # a probe may ride along


def test_a_lost_post_holds_up_no_send():
    linked = Linked(delay_ms=20)
    client, server = linked.connect()
    linked.network.loss = 1
    client.post(b"first")
    linked.step()
    linked.network.loss = 0
    client.send(b"second")
    assert linked.gather(server, 2) == [b"second", b"first"]


@pytest.mark.parametrize("seed", range(3))
def test_a_snapshot_crosses_a_bad_network_quickly_and_without_flooding(seed):
    linked = Linked(seed, **BAD)
    client, server = linked.connect()
    began = linked.network.clock()
    server.post(SNAPSHOT)
    assert linked.gather(client, 1) == [SNAPSHOT]
    assert linked.network.clock() - began < 3.5e9
    assert server.stats.sent_bytes < 1.25 * len(SNAPSHOT)


def test_a_snapshot_fills_a_slow_line_but_not_its_queue():
    linked = Linked(delay_ms=20, bytes_per_second=250_000, queue_ms=2000)
    client, server = linked.connect()
    server.post(SNAPSHOT)
    trips = []
    seconds = linked.until(lambda: trips.append(client.stats.round_trip_ns) or client.receive())
    assert seconds < 10
    assert max(trips) < 250e6


def test_the_figures_are_those_of_the_network():
    linked = Linked(1, delay_ms=75, loss=0.1)
    client, server = linked.connect()
    losses = []
    for _ in range(900):
        client.send(bytes(9))
        linked.step()
        losses.append(server.stats.loss)
    assert 150e6 <= client.stats.round_trip_ns <= 150e6 + 2 * FRAME_NS
    assert sum(losses) / len(losses) == pytest.approx(0.1, abs=0.03)
    assert client.stats.sent_per_second == pytest.approx(60 * 60, rel=0.02)
    sent = [len(datagram.data) + 28 for datagram in linked.wire if datagram.to == SERVER]
    assert client.stats.sent_bytes == sum(sent)


def test_a_stalled_process_does_not_spoil_the_round_trip():
    linked = Linked(delay_ms=75)
    client, server = linked.connect()
    for frames in range(60, 80, 4):
        linked.step(frames)
        linked.network.advance(3 * 10**9)
        for _ in range(30):
            linked.step()
            assert max(client.stats.round_trip_ns, server.stats.round_trip_ns) < 200e6


@pytest.mark.parametrize("closer", [0, 1])
@pytest.mark.parametrize("seed", range(4))
def test_a_close_comes_after_what_was_posted_and_gives_its_reason(seed, closer):
    linked = Linked(seed, **BAD)
    ends = linked.connect()
    closing, other = ends[closer], ends[1 - closer]
    closing.post(SNAPSHOT[:100_000])
    closing.close("Good\x1bnight.")
    linked.until(lambda: other.ended)
    assert (other.ended, other.is_open) == ("Good night.", False)
    assert other.receive() == [SNAPSHOT[:100_000]]
    linked.until(lambda: closing.is_finished and not len(linked.listener), seconds=3)


def test_a_quiet_link_lives_through_a_short_partition_and_ends_in_a_long_one():
    linked = Linked(delay_ms=30)
    client, server = linked.connect()
    linked.step(15 * 60)
    linked.network.cut(SERVER)
    server.post(b"kept")
    linked.step(6 * 60)
    linked.network.mend(SERVER)
    assert linked.gather(client, 1) == [b"kept"]
    linked.network.cut(SERVER, linked.client_socket.address)
    assert 9 < linked.until(lambda: client.ended and server.ended) < 11
    assert client.ended == server.ended == "Nothing was heard for 10 seconds."
    assert not len(linked.listener)


def test_a_restarted_server_disowns_a_link_at_once_and_honours_the_invitation():
    linked = Linked(delay_ms=75)
    client, _ = linked.connect()
    linked.restart()
    assert linked.until(lambda: client.ended) < 0.6
    assert client.forgotten
    assert linked.connect()[0].is_open


def test_one_port_serves_many_rooms_and_keeps_what_was_posted_early():
    linked = Linked(**BAD)
    for room in (0, 9, 65535):
        linked.dial(linked.listener.invite(room, SERVER)).post(str(room).encode())
    linked.until(lambda: len(linked.opened) == 3)
    heard = {room: linked.gather(link, 1) for room, link in linked.opened}
    assert heard == {0: [b"0"], 9: [b"9"], 65535: [b"65535"]}


def test_packet_numbers_go_on_past_their_fifteen_bits():
    linked = Linked()
    client, server = linked.connect()
    for _ in range(3):
        for _ in range(20_000):
            client.seal.close(b"lost")
        client.send(b"heard")
        assert linked.gather(server, 1) == [b"heard"]


@pytest.mark.parametrize(
    ("way", "size"), [("send", FROM_CLIENT.sent_bytes_max), ("post", FROM_CLIENT.posted_bytes_max)]
)
def test_a_message_at_the_limit_passes_and_one_over_it_ends_the_link(way, size):
    linked = Linked()
    client, server = linked.connect()
    getattr(client, way)(bytes(size))
    assert linked.gather(server, 1) == [bytes(size)]
    getattr(client, way)(bytes(size + 1))
    linked.until(lambda: server.ended)
    assert f"over the limit of {size:,}" in server.ended


def test_a_slow_reader_holds_little_and_loses_nothing_posted():
    linked = Linked()
    client, server = linked.connect()
    for index in range(8):
        client.post(bytes([index]) * 200_000)
        linked.step(60)
    held = server.receive()
    assert sum(map(len, held)) <= FROM_CLIENT.queued_bytes_max + FROM_CLIENT.posted_bytes_max
    assert [message[0] for message in held + linked.gather(server, 8 - len(held))] == [*range(8)]


def test_a_link_that_cannot_keep_up_ends():
    linked = Linked()
    client, server = linked.connect()
    for _ in range(6):
        client.post(bytes(200_000))
    linked.until(lambda: server.ended)
    assert "too slow" in server.ended


def test_the_longest_sent_message_of_a_server_arrives():
    linked = Linked()
    client, server = linked.connect()
    server.send(SNAPSHOT[: FROM_SERVER.sent_bytes_max])
    assert linked.gather(client, 1) == [SNAPSHOT[: FROM_SERVER.sent_bytes_max]]


def test_the_simulated_network_is_as_bad_as_asked_and_the_same_from_a_seed():
    def arrivals(seed):
        network = SimulatedNetwork(seed, delay_ms=50, loss=0.2, duplication=0.1, reordering=0.1)
        one, other = network.open(), network.open()
        for number in range(2000):
            one.send(number.to_bytes(2), other.address)
        network.advance(49_000_000)
        assert other.receive() == []
        network.advance(51_000_000)
        return [data for data, _ in other.receive()]

    first = arrivals(1)
    assert first == arrivals(1) != arrivals(2)
    assert first != sorted(first)
    assert len(set(first)) == pytest.approx(1600, abs=60)
    assert len(first) - len(set(first)) == pytest.approx(160, abs=40)


def test_one_rooms_handshakes_leave_place_for_another_room(monkeypatch):
    monkeypatch.setattr(listener, "ROOM_HANDSHAKES_MAX", 3)
    linked = Linked()
    for _ in range(5):
        linked.dial()
    linked.dial(linked.listener.invite(6, SERVER))
    linked.step(60)
    assert [room for room, _ in linked.opened] == [5, 5, 5, 6]
