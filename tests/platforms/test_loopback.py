"""The sockets of Windows, on any system: loopback TCP under CURVE where ZeroMQ has no ipc."""

import os

import psutil
import pytest
import zmq

from tickwork.messages import local, protocol
from tickwork.messages.endpoints import Client, Server
from tickwork.messages.errors import ContentError
from tickwork.messages.gate import Gate

GAME = """
import tickwork as tw

game = tw.Game("drift")

@game.system
def scatter(world: tw.World):
    world.spawn(tw.Pos(world.tick, 0))
"""


@pytest.fixture
def address(tmp_path, monkeypatch):
    monkeypatch.setattr(zmq, "has", lambda feature: feature != "ipc")
    return local.address_at(tmp_path / "kernel")


def test_a_client_that_comes_first_reaches_each_server_in_turn(address):
    client = Client(protocol.ToService)
    client.connect(address)
    for name in ("first", "second"):
        client.send(protocol.Hello(name, "source"))
        server = Server(protocol.FromService, address)
        assert server.socket.last_endpoint.startswith(b"tcp://127.0.0.1:")
        route, hello = server.receive(30_000)
        server.send(route, protocol.Stop())
        assert (hello.name, type(client.receive(30_000))) == (name, protocol.Stop)
        lost = client.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        server.close()
        assert lost.recv_multipart()
    client.close()


def test_the_port_opens_only_once_the_gate_knows_the_key(address, monkeypatch):
    checks_at_bind, gates, begin = [], [], Gate.__init__
    monkeypatch.setattr(Gate, "__init__", lambda *given: gates.append(given[0]) or begin(*given))

    class Noting(zmq.Socket):
        def bind(self, target):
            checks_at_bind.extend(len(gate.checks) for gate in gates)
            return super().bind(target)

    with zmq.Context() as context, Noting(context, zmq.ROUTER) as socket:
        local.bind(socket, address)
    assert checks_at_bind == [1]


@pytest.mark.parametrize("knows_the_servers_key", [False, True])
def test_only_the_runs_own_key_is_let_in(address, tmp_path, knows_the_servers_key):
    server = Server(protocol.FromService, address)
    target, public, _ = (tmp_path / "kernel").read_bytes().split()
    stranger = Client(protocol.ToService)
    stranger.socket.linger = 0
    ended = stranger.socket.get_monitor_socket(
        zmq.EVENT_DISCONNECTED | zmq.EVENT_HANDSHAKE_SUCCEEDED
    )
    if knows_the_servers_key:
        stranger.socket.curve_publickey, stranger.socket.curve_secretkey = zmq.curve_keypair()
        stranger.socket.curve_serverkey = public
    stranger.socket.connect(target.decode())
    stranger.send(protocol.Hello("stranger", "source"))
    assert int.from_bytes(ended.recv_multipart()[0][:2], "little") == zmq.EVENT_DISCONNECTED
    assert server.receive(0) is None
    stranger.close()
    server.close()


def test_a_run_that_is_gone_is_named(address, tmp_path):
    client = Client(protocol.ToService)
    with pytest.raises(ContentError, match="no run is live there"):
        client.connect(local.address_at(tmp_path / "gone" / "kernel"))
    client.close()


def test_a_run_outlives_its_service_and_its_kernel_and_leaves_nothing(lab, address):
    lab.write("sitecustomize.py", "import zmq\nzmq.has = lambda feature: feature != 'ipc'\n")
    lab.environment["PYTHONPATH"] = os.pathsep.join([str(lab.folder), os.getenv("PYTHONPATH", "")])
    lab.write("drift.py", GAME)
    lab.write("p.toml", 'extends = "offscreen"\nservices = {render = false, audio = false}\n')
    run = lab.run("drift.py", "p.toml", "--record", "drift.twrec")
    assert (run.folder.path / "kernel").read_text().startswith("tcp://127.0.0.1:")
    for name in ("input", "kernel"):
        psutil.Process(run.rows()[name].pid).kill()
        run.until_restarted(name)
    run.act("pause")
    last = run.act("step", 5)
    run.process.kill()
    lab.assert_nothing_left()
    replayed = lab.call("replay", "drift.twrec", "--json").result
    assert (replayed["tick"], replayed["hash"]) == (last.tick, last.hash)
