import subprocess
import sys

import pytest

from tickwork.messages.errors import ContentError
from tickwork.messages.game import Binding, GameInfo
from tickwork.messages.orders import ReleaseControls, SetControl
from tickwork.messages.protocol import Command, Frame, Submit, Welcome, WindowEvent, WindowEvents
from tickwork.services.input.service import Input

GAME = GameInfo(
    name="test",
    players=2,
    controls={"attack": "button", "move": "axis"},
    bindings=[
        Binding("attack", 0, key="space"),
        Binding("attack", 0, key="enter"),
        Binding("attack", 1, key="enter"),
        Binding("move", 0, key="a", scale=-1),
        Binding("move", 0, key="d"),
        Binding("move", 0, key="right"),
    ],
    host_keys={"p": "toggle_pause"},
)


@pytest.fixture
def service():
    service = Input()
    assert service.start(Welcome(GAME, 1), None).window_events
    return service


def send(service, *events):
    return service.handle(WindowEvents([WindowEvent(*event) for event in events]))


def values(service, strokes):
    """What player 0 is sent for each of "+key -key ...", or None where nothing."""
    sent = []
    for stroke in strokes.split():
        replies = send(service, ("down" if stroke[0] == "+" else "up", stroke[1:], 1))
        mine = [order.value for reply in replies for order in reply.orders if order.player == 0]
        sent += mine or [None]
    return sent


def test_a_3_ms_tap_is_a_press_and_a_release_at_their_times(service):
    assert send(service, ("down", "space", 1_000_000), ("up", "space", 4_000_000)) == [
        Submit([SetControl(0, "attack", 1)], at_ns=1_000_000),
        Submit([SetControl(0, "attack", 0)], at_ns=4_000_000),
    ]


def test_one_moment_is_one_submit_and_keeps_its_tap(service):
    orders = [SetControl(player, "attack", value) for value in (1, 0) for player in (0, 1)]
    assert send(service, ("down", "enter", 5), ("up", "enter", 5)) == [Submit(orders, at_ns=5)]


@pytest.mark.parametrize(
    ("strokes", "expected"),
    [
        ("+space +enter -space -enter", [1, None, None, 0]),
        ("+a +d -a -d", [-1, 0, 1, 0]),
        ("+d +right +a -d", [1, None, None, 0]),
        ("+space +space -space", [1, None, 0]),
        ("-a -space +q +a", [None, None, None, -1]),
    ],
)
def test_a_control_is_the_clamped_sum_sent_on_change(service, strokes, expected):
    assert values(service, strokes) == expected


def test_losing_focus_releases_and_forgets(service):
    values(service, "+a +space")
    released = Submit([ReleaseControls(0), ReleaseControls(1)], at_ns=9)
    assert send(service, ("blur", "", 9)) == [released]
    assert values(service, "+d -a +space") == [1, None, 1]


def test_host_keys_command_on_the_way_down(service):
    assert send(service, ("down", "d", 1), ("down", "p", 2), ("up", "p", 3)) == [
        Submit([SetControl(0, "move", 1)], at_ns=1),
        Command("toggle_pause"),
    ]


def test_keys_held_through_a_restart_of_the_game_still_count(service):
    values(service, "+d +space -space")
    assert not service.handle(Frame(tick=5))
    assert service.handle(Frame(timeline=1)) == [Submit([SetControl(0, "move", 1)])]
    assert not service.handle(Frame(timeline=1, tick=1))


def test_starting_again_begins_at_rest(service):
    values(service, "+space +a")
    service.start(Welcome(GAME, 1, late=True), None)
    assert values(service, "+space +d") == [1, 1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"gamepad": False}, "Did you mean 'gamepads'"),
        ({"gamepads": "no"}, "options.gamepads: Expected `bool`"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(ContentError, match=words):
        Input().start(Welcome(GAME, 1, options=options), None)


LOADING = """
import os, signal, sys
from tickwork.messages.game import Binding, GameInfo
from tickwork.messages.protocol import Welcome
from tickwork.services.input.service import Input

def due(binding, **options):
    game = GameInfo(name="test", controls={"jump": "button"}, bindings=[binding])
    service.start(Welcome(game, 1, options=options), None)
    return service.due_ns()

service = Input()
assert due(Binding("jump", 0, key="a")) is None
assert due(Binding("jump", 0, pad="a"), gamepads=False) is None
assert due(Binding("jump", 0, pad="a")) == 0
assert "sdl2" not in sys.modules
service.poll(0)
assert "sdl2" in sys.modules
os.kill(os.getpid(), signal.SIGTERM)
"""


def test_sdl_loads_late_in_silence_and_leaves_signals_alone():
    result = subprocess.run([sys.executable, "-c", LOADING], capture_output=True, text=True)
    assert (result.stdout, result.stderr, result.returncode) == ("", "", -15)
