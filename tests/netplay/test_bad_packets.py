"""Forged, replayed, truncated and malformed packets change nothing."""

import select
import socket
import time
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from hypothesis import given, settings
from hypothesis import strategies as st
from netplay.linked import BAD, SERVER, Linked

from tickwork.hosts.net.transport import (
    Identity,
    Listener,
    NetworkError,
    UdpNetwork,
    dial,
    frames,
    noise,
    packets,
)

STRANGER = ("127.0.0.9", 9)
quick = settings(max_examples=20, deadline=None, derandomize=True, database=None)


def spoiled(data, random):
    at = random.randrange(len(data))
    flipped = data[:at] + bytes([data[at] ^ 1 << random.randrange(8)]) + data[at + 1 :]
    junk = random.randbytes(random.randrange(1, 1400))
    return [flipped, data[:at], data + junk, junk, data[:6] + junk[:40] + b"!" * 17]


def conversation(seed, meddle):
    """All that both ends observe, while `meddle` sees each datagram."""
    linked = Linked(seed, delay_ms=30)
    linked.network.taps.append(lambda datagram: meddle(linked, datagram))
    client, server = linked.connect()
    seen = []
    for frame in range(30):
        for end in (client, server):
            end.send(bytes([frame]) * frame * 50)
            end.post(bytes([frame]))
        linked.step()
        seen += [(end.receive(), end.ended, end.address) for end in (client, server)]
        seen += [replace(client.stats), replace(server.stats), len(linked.listener)]
    return seen


@quick
@given(st.integers(0, 10_000))
def test_a_conversation_is_the_same_among_spoiled_and_replayed_packets(seed):
    random = Random(seed)

    def meddle(linked, datagram):
        client = linked.client_socket.address
        if datagram.to == STRANGER:
            return
        for data in spoiled(datagram.data, random):
            linked.network.inject(data, STRANGER if datagram.to == SERVER else SERVER, datagram.to)
        linked.network.inject(datagram.data, STRANGER, datagram.source)
        arrived = [old for old in linked.wire if old.sent_ns < datagram.sent_ns - 50e6]
        for old in random.sample(arrived, min(3, len(arrived))):
            linked.network.inject(old.data, STRANGER, random.choice([SERVER, client]))

    assert conversation(seed, meddle) == conversation(seed, lambda *_: None)


@pytest.mark.parametrize("when", ["open", "closed", "expired", "restarted"])
def test_a_replayed_recording_opens_nothing_and_is_not_amplified(when):
    linked = Linked(delay_ms=10)
    client, server = linked.connect()
    client.post(b"once")
    assert linked.gather(server, 1) == [b"once"]
    recording = [datagram for datagram in linked.wire if datagram.to == SERVER]
    if when != "open":
        client.close("Bye.")
        linked.step(11 * 60 if when == "expired" else 20)
    if when == "restarted":
        linked.restart()
    for datagram in recording:
        for source in (datagram.source, STRANGER):
            linked.wire.clear()
            linked.network.inject(datagram.data, source, SERVER)
            assert linked.listener.poll() == []
            assert sum(len(answer.data) for answer in linked.wire) < len(datagram.data)
            assert len(linked.listener) == (when == "open")
    assert server.receive() == []
    assert server.address == linked.client_socket.address


@pytest.mark.parametrize("wrong", [{"secret": bytes(14)}, {"room": 6}])
def test_without_the_rooms_secret_there_is_no_answer(wrong):
    linked = Linked()
    client = linked.dial(replace(linked.invitation, **wrong))
    linked.until(lambda: client.ended)
    assert client.ended.startswith("No answer from 127.0.0.1, UDP port 7000.")
    assert {datagram.to for datagram in linked.wire} == {SERVER}
    assert not len(linked.listener)


def test_a_server_that_knows_only_the_invitation_is_told_nothing():
    linked = Linked()
    client = linked.dial(replace(linked.invitation, fingerprint=bytes(14)))
    client.post(b"private")
    linked.until(lambda: client.ended)
    linked.step(60)
    assert {datagram.data[:1] for datagram in linked.wire} == {b"\x01", b"\x02", b"\x03"}
    assert (linked.opened, len(linked.listener)) == ([], 0)


def test_a_notice_ends_only_the_link_that_it_answers():
    linked = Linked()
    old, _ = linked.connect()
    linked.restart()
    linked.until(lambda: old.forgotten)
    notices = [datagram.data for datagram in linked.wire if datagram.data[:1] == packets.NOTICE]
    client, _ = linked.connect()
    linked.step(60)
    stranger = Listener(linked.socket, linked.network.clock, Identity.generate())
    client.send(b"answered by another identity")
    client.flush()
    stranger.poll()
    assert linked.wire[-1].data[:1] == packets.NOTICE
    for data in notices:
        linked.network.inject(data, SERVER, linked.client_socket.address)
    linked.step(5)
    assert client.is_open


def test_only_the_newest_genuine_packet_moves_a_link():
    linked = Linked()
    client, server = linked.connect()
    home = server.address
    older, newer, newest = (client.seal.close(frames.whole(b"here")) for _ in range(3))
    for data, source, expected in [
        (newer, home, home),
        (newer, STRANGER, home),
        (older, STRANGER, home),
        (newest[:-1], STRANGER, home),
        (newest, STRANGER, STRANGER),
    ]:
        linked.network.inject(data, source, SERVER)
        linked.listener.poll()
        assert server.address == expected
    assert server.receive() == [b"here"] * 3


def test_a_packet_from_before_the_window_is_dropped():
    linked = Linked()
    client, server = linked.connect()
    sealed = [client.seal.close(frames.whole(number.to_bytes(2))) for number in range(1025)]
    for number in (1024, 0, 1, 1):
        linked.network.inject(sealed[number], server.address, SERVER)
    linked.listener.poll()
    assert [int.from_bytes(message) for message in server.receive()] == [1024, 1]


def test_nothing_that_is_said_shows_on_the_wire():
    linked = Linked(**BAD)
    client, server = linked.connect()
    client.post(b"a plain secret")
    assert linked.gather(server, 1) == [b"a plain secret"]
    wire = b"".join(datagram.data for datagram in linked.wire)
    assert b"plain secret" not in wire and linked.invitation.secret not in wire


NUMBER = st.integers(0, 3) | st.integers(0, 255)
DATA = st.binary(max_size=12)
BODIES = st.one_of(
    DATA,
    st.builds(frames.carrying, st.just(frames.PIECE), DATA, NUMBER, NUMBER, NUMBER),
    st.builds(frames.carrying, st.sampled_from([frames.CHUNK, frames.ACK]), DATA, NUMBER),
    st.builds(frames.carrying, st.just(frames.CLOSE), DATA, NUMBER),
    st.builds(frames.stamped, st.sampled_from([frames.PROBE, frames.ECHO]), st.integers(0, 65535)),
)


@settings(quick, max_examples=60)
@given(st.lists(BODIES, max_size=12))
def test_a_player_who_seals_nonsense_harms_no_other_link(bodies):
    linked = Linked()
    (rogue, rogues_end), (client, server) = linked.connect(), linked.connect()
    rogues_end.post(bytes(50_000))
    for body in bodies:
        linked.network.inject(rogue.seal.close(body), rogues_end.address, SERVER)
        linked.step()
    client.post(b"fine")
    assert linked.gather(server, 1) == [b"fine"]


def test_one_malformed_frame_voids_its_packet_and_a_huge_length_ends_the_link():
    linked = Linked()
    client, server = linked.connect()
    for tail in (b"\xff", b"\x05abc", b"\xf2\x00"):
        linked.network.inject(client.seal.close(frames.whole(b"good") + tail), STRANGER, SERVER)
    linked.listener.poll()
    assert (server.receive(), server.address) == ([], linked.client_socket.address)
    huge = frames.carrying(frames.CHUNK, (1 << 30).to_bytes(4), 0)
    linked.network.inject(client.seal.close(huge), server.address, SERVER)
    linked.until(lambda: client.ended)
    assert "over the limit" in client.ended


def test_the_handshake_gives_the_bytes_of_an_independent_implementation():
    """The digest is of what the `noiseprotocol` package makes from the same keys."""
    first, second, static = (
        X25519PrivateKey.from_private_bytes(letter * 32) for letter in (b"i", b"r", b"s")
    )
    initiator = noise.Initiator(b"prologue", b"k" * 32, b"hello", first)
    down, reply = noise.respond(
        b"prologue", b"k" * 32, initiator.message, b"welcome", static, second
    )
    up, _, payload = initiator.finish(reply)
    sealed = [
        keys.sending.encrypt(noise.nonce(number), text, b"")
        for keys, number, text in [(up, 0, b"up"), (up, 1, b"up"), (down, 0, b"down")]
    ]
    assert payload == b"welcome"
    assert sha256(b"".join([initiator.message, reply, *sealed])).hexdigest() == (
        "df174f8b59c10d5d8358fb081bd25b99a7f1be5189d4c354f0405029dc0e2a9d"
    )


class Tapped(UdpNetwork):
    def __init__(self, address):
        super().__init__(address)
        self.sent = []

    def send(self, data, to):
        self.sent.append(data)
        super().send(data, to)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_real_sockets_carry_a_link_and_ignore_bad_packets(host):
    if host == "::1" and not has_ipv6_loopback():
        pytest.skip("this machine has no IPv6")
    with (
        closing(UdpNetwork((host, 0))) as served,
        closing(Tapped(("", 0))) as own,
        closing(UdpNetwork((host, 0))) as stranger,
    ):
        listener = Listener(served, time.monotonic_ns, Identity(), timeout_ns=10**12)
        invitation = listener.invite(1, (host, served.address[1]))
        client = dial(own, time.monotonic_ns, invitation, timeout_ns=10**12)
        opened = []

        def heard(message):
            client.post(message)
            while not (opened and (messages := opened[0][1].receive())):
                client.flush()
                select.select([served, own], [], [], 0.01)
                opened.extend(listener.poll())
                listener.flush()
                client.poll()
            return messages

        assert heard(b"before") == [b"before"]
        home, random = opened[0][1].address, Random(0)
        for data in own.sent[:8]:
            for bad in [data, *spoiled(data, random)]:
                stranger.send(bad, served.address)
                stranger.send(bad, (host, own.address[1]))
        assert heard(bytes(5000)) == [bytes(5000)]
        assert (len(opened), len(listener), opened[0][1].address) == (1, 1, home)
        assert client.is_open and client.receive() == []


def has_ipv6_loopback():
    try:
        UdpNetwork(("::1", 0)).close()
    except NetworkError:
        return False
    return True


def test_a_port_in_use_and_an_unknown_host_are_explained(monkeypatch):
    def unknown(*_):
        raise socket.gaierror(socket.EAI_NONAME, "Name not known")

    with closing(UdpNetwork(("127.0.0.1", 0))) as network:
        with pytest.raises(NetworkError, match=f"Cannot listen on UDP port {network.address[1]}"):
            UdpNetwork(network.address)
        monkeypatch.setattr(socket, "getaddrinfo", unknown)
        client = dial(network, time.monotonic_ns, replace(Linked().invitation, host="games.test"))
        client.flush()
        assert client.ended.startswith("Cannot find a way to games.test: Name not known.")
