"""`tickwork serve` as a process, with clients in this one over the loopback."""

import json
import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from time import monotonic_ns

import pytest
from live import new_lab, until

from tickwork.hosts.authoring.loading import load
from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.client.tokens import token_for
from tickwork.hosts.net.server.addresses import advertised
from tickwork.hosts.net.transport import Invitation, UdpNetwork
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.messages.errors import ContentError
from tickwork.messages.orders import Call
from tickwork.ops.cli import main

GAME = """
import tickwork as tw

game = tw.Game("spinning")

class Spin(tw.Order):
    pass

@game.order
def spin(order: Spin) -> None:
    while True:
        pass
"""
# The command, but quicker to give up on a tick. It ends by naming whatever draws and was loaded.
IMPATIENT = """
import sys
from tickwork.ops import cli, serve
serve.STUCK_S = 1
status = cli.main(sys.argv[1:])
drawing = ("wgpu", "glfw", "sounddevice", "tickwork.services.render")
print([name for name in sys.modules if name.startswith(drawing)])
sys.exit(status)
"""


def test_a_stuck_room_ends_alone_and_a_signal_ends_the_rest_on_the_recorded_hash():
    with new_lab() as lab, ExitStack() as sockets:
        game = load(lab.write("spinning.py", GAME))
        flags = [
            "--host",
            "127.0.0.1",
            "--port",
            "0",
            "--rooms",
            "2",
            "--record",
            "m.rec",
            "--json",
        ]
        run = lab.start("serve", "spinning.py", *flags, program=(sys.executable, "-c", IMPATIENT))
        until(lambda: "\n" in run.output, "the codes")
        clients = []
        for code in json.loads(run.output.splitlines()[0])["codes"]:
            socket = sockets.enter_context(closing(UdpNetwork(("127.0.0.1", 0))))
            session = open_session(game, game.world())
            clients.append(Client(game, session, socket, monotonic_ns, Invitation.parse(code)))
            clients[-1].ready()

        def play_until(condition):
            until(lambda: [each.poll() for each in clients] and condition())

        steady, stuck = clients
        play_until(lambda: all(each.follower and each.follower.confirmed_tick for each in clients))
        stuck.give([Call("Spin")])
        # It would spin here too, were it to predict that.
        stuck.source = lambda: setattr(stuck.follower, "run_to", lambda *_: None) or []
        play_until(lambda: stuck.result)
        assert "one tick has taken more than" in stuck.result.reason
        tick = steady.follower.confirmed_tick
        play_until(lambda: steady.follower.confirmed_tick > tick + 5)
        run.process.send_signal(signal.SIGTERM)
        play_until(lambda: run.process.poll() is not None and steady.ended)

        _, failed, ended, drawing = map(json.loads, run.output.splitlines())
        assert (failed["room"], failed["fault"], run.process.returncode) == (2, True, 1)
        assert (steady.ended, drawing) == ("The server has stopped.", [])
        replay = json.loads(lab.call("replay", "m.rec", "--trust", "--json").output)
        assert (replay["tick"], replay["hash"]) == (ended["tick"], ended["hash"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--players 3", "pong seats 1 to 2"),
        ("--rooms 300", "1 to 256 rooms"),
        ("--record nowhere/m.rec", "a folder that exists"),
    ],
)
def test_bad_flags_are_named(flags, message, capsys):
    assert main(["serve", "pong", "--host", "127.0.0.1", "--port", "0", *flags.split()]) == 2
    assert message in capsys.readouterr().err


def test_the_advertised_address():
    assert advertised(None, ("127.0.0.1", 5)) == ("127.0.0.1", 5)
    assert advertised(None, ("::", 5))[0].count(".") == 3
    assert advertised("games.example", ("::", 5)) == ("games.example", 5)
    assert advertised("games.example:77", ("::", 5)) == ("games.example", 77)
    assert advertised("[2001:db8::1]:77", ("::", 5)) == ("[2001:db8::1]", 77)
    assert advertised("2001:db8::1", ("::", 5)) == ("2001:db8::1", 5)
    with pytest.raises(ContentError, match="--advertise"):
        advertised("0.0.0.0", ("::", 5))


def test_a_token_outlasts_its_process_and_is_never_a_live_ones():
    asking = f"from {token_for.__module__} import *; print(token_for('code', 'a').hex())"

    def anothers():
        return bytes.fromhex(subprocess.check_output([sys.executable, "-c", asking], text=True))

    first = anothers()
    assert token_for("code", "a") == first == token_for("code", "a")
    assert len({first, anothers(), token_for("code", "b"), token_for("other", "a")}) == 4
