import shutil
import subprocess
import time

import glfw
import numpy as np
import pytest
from PIL import Image, ImageGrab
from render.kit import BACKGROUND, RED, keyframe, poll_when_due, start, view, where
from xvfb import xvfb

from tickwork.messages.protocol import Command, Finish, WindowEvents
from tickwork.services.render.service import Render
from tickwork.services.render.monitors import first_size

OPTIONS = {"target": "window"}


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with xvfb((400, 300)) as name:
        yield name
        glfw.terminate()


@pytest.fixture
def render(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.delenv("XDG_SESSION_TYPE", raising=False)
    service = Render()
    yield service
    service.close()


def xdotool(*arguments):
    return subprocess.check_output(["xdotool", *arguments], text=True, timeout=10).strip()


def find_window(title="test"):
    return xdotool("search", "--name", f"^{title}$")


def serve_until(render, condition):
    """All that the service sent until `condition` held of it."""
    sent, deadline = [], time.monotonic() + 10
    while not condition(sent):
        assert time.monotonic() < deadline, sent
        sent += poll_when_due(render)
    return sent


def focus(render):
    """Gaining the focus from the pointer is reported as a loss first, which is dropped here."""
    xdotool("windowfocus", "--sync", find_window())
    render.poll(time.monotonic_ns())


def events(sent):
    return [event for each in sent if isinstance(each, WindowEvents) for event in each.events]


def on_screen(display, color):
    return where(np.asarray(ImageGrab.grab(xdisplay=display)), color)


def test_the_window_shows_the_game_and_follows_a_resize(render, display, tmp_path, capfd):
    host = start(render, options={**OPTIONS, "screenshot": str(tmp_path / "a.png")})
    window = find_window()
    xdotool("windowmove", window, "0", "0")
    render.handle(keyframe(view("Box", [1], 10, 10, color=RED)))
    serve_until(render, lambda _: on_screen(display, RED) == (40, 40, 60, 60))
    assert on_screen(display, BACKGROUND) == (0, 0, 320, 240)

    beats = host.beats
    xdotool("windowsize", window, "300", "96")
    serve_until(render, lambda _: on_screen(display, BACKGROUND) == (86, 0, 214, 96))
    assert on_screen(display, RED) == (102, 16, 110, 24)
    assert host.beats > beats

    render.handle(Finish())
    assert where(np.asarray(Image.open(tmp_path / "a.png")), RED) == (8, 8, 12, 12)
    assert capfd.readouterr().err == ""


def test_keys_and_buttons_are_forwarded(render):
    start(render, options=OPTIONS)
    window, began_ns = find_window(), time.monotonic_ns()
    focus(render)
    xdotool("mousemove", "--window", window, "9", "9")
    xdotool("key", "w", "Pause", "bracketleft", "click", "3")
    sent = events(serve_until(render, lambda sent: len(events(sent)) >= 6))
    assert [(event.what, event.key) for event in sent] == [
        (what, key) for key in ("w", "left_bracket", "mouse_right") for what in ("down", "up")
    ]
    assert began_ns < sent[0].at_ns <= sent[-1].at_ns < time.monotonic_ns()
    assert render.due_ns() - time.monotonic_ns() < 4_000_000


def test_a_held_key_does_not_repeat_and_blur_comes_before_its_release(render, monkeypatch):
    start(render, options=OPTIONS)
    actions, record = [], render.target._listener._record
    monkeypatch.setattr(render.target, "_record", lambda *a: (actions.append(a[1]), record(*a)))
    focus(render)
    xdotool("keydown", "d")
    try:
        sent = serve_until(render, lambda _: glfw.REPEAT in actions)
        xdotool("windowunmap", find_window())
        sent += serve_until(render, lambda sent: len(events(sent)) >= 2)
    finally:
        xdotool("keyup", "d")
    assert [(each.what, each.key) for each in events(sent)] == [
        ("down", "d"),
        ("blur", ""),
        ("up", "d"),
    ]


def test_starting_again_keeps_the_window_and_closing_it_stops_the_run(render):
    start(render, options=OPTIONS)
    first, window = render.target, find_window()
    start(render, options=OPTIONS, name="second")
    assert render.target is first
    assert find_window("second") == window
    # There is no window manager here to ask it to close.
    glfw.set_window_should_close(render.target._handle, True)
    assert serve_until(render, bool)[-1] == Command("stop")
    assert not poll_when_due(render)


@pytest.mark.parametrize(
    ("game", "size"),
    [((640, 360), (1280, 720)), ((320, 180), (1600, 900)), ((3840, 2160), (1728, 972))],
)
def test_first_size(game, size):
    assert first_size(game, (1920, 1080)) == size
