import shutil
import subprocess
import threading
import time

import glfw
import numpy as np
import pytest
import wgpu
from PIL import Image, ImageGrab
from render.kit import BACKGROUND, RED, keyframe, poll_when_due, start, view, where
from xvfb import window_manager, xvfb

from tickwork.messages.protocol import Command, Finish, Viewing, WindowEvents, WindowPlace
from tickwork.services.render import service
from tickwork.services.render.loader import Loader
from tickwork.services.render.monitors import Monitor, first_size, monitor_under
from tickwork.services.render.service import Render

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
    made = Render()
    yield made
    made.close()


@pytest.fixture
def manager(display):
    with window_manager(display):
        yield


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


def viewing(render, condition=lambda _: True):
    """The next `Viewing` of which `condition` holds."""

    def found(sent):
        return [each for each in sent if isinstance(each, Viewing) and condition(each)]

    return found(serve_until(render, found))[0]


def wakes_in(render, seconds):
    wakes, end = 0, time.monotonic() + seconds
    while time.monotonic() < end:
        poll_when_due(render)
        wakes += 1
    return wakes


def focus(render):
    """Gaining the focus from the pointer is reported as a loss first, which is dropped here."""
    xdotool("windowfocus", "--sync", find_window())
    render.poll(time.monotonic_ns())


def events(sent):
    heard = [event for each in sent if isinstance(each, WindowEvents) for event in each.events]
    return [event for event in heard if event.what in ("down", "up", "blur")]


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


def computing():
    while time.thread_time() < 0.05:
        pass


@pytest.mark.parametrize(("driver", "beats"), [(computing, True), (lambda: time.sleep(0.1), False)])
def test_the_heart_beats_only_while_a_software_adapter_works(render, monkeypatch, driver, beats):
    host = start(render, options=OPTIONS)
    render._painter.paint(render._playback.newest, render.target.acquire())
    render._gpu.wait()
    before, thread = host.beats, threading.Thread(target=driver)
    monkeypatch.setattr(render._gpu, "is_software", True)
    monkeypatch.setattr(render._gpu, "is_busy", thread.is_alive)
    thread.start()
    render.target.present()
    assert (thread.is_alive(), host.beats > before) == (False, beats)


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


def test_a_held_key_does_not_repeat_and_blur_comes_before_its_release(render):
    start(render, options=OPTIONS)
    actions, handle = [], render.target._handle
    listen = glfw.set_key_callback(handle, lambda *a: (actions.append(a[3]), listen(*a)))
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
    serve_until(render, lambda sent: Command("stop") in sent)
    assert Command("stop") not in poll_when_due(render)


def test_an_expanding_window_tells_its_size_in_the_games_units(render):
    start(render, options=OPTIONS, scaling="expand")
    assert viewing(render).size == (64, 48)
    xdotool("windowsize", find_window(), "300", "96")
    assert viewing(render, lambda told: told.size != (64, 48)).size == (150, 48)


@pytest.mark.parametrize("loads", [True, False])
def test_the_first_picture_waits_half_a_second_at_most(render, display, monkeypatch, loads):
    start(render, options=OPTIONS)
    monkeypatch.setattr(Loader, "is_busy", True)
    render.handle(keyframe(view("Box", [1], 10, 10, color=RED)))
    began = time.monotonic()
    serve_until(render, lambda _: render._shown.views)
    assert not (render.frames_made or on_screen(display, RED))
    if loads:
        monkeypatch.setattr(Loader, "is_busy", False)
        render._patient_until_ns += 60 * 10**9
    serve_until(render, lambda _: on_screen(display, RED))
    assert loads or time.monotonic() - began >= 0.5


@pytest.mark.parametrize("assets", [{}, {"images": ["cave/*"]}])
def test_a_new_scene_waits_for_the_assets_that_it_names(render, display, monkeypatch, assets):
    start(render, options=OPTIONS)
    render.handle(keyframe())
    serve_until(render, lambda _: render.frames_made)
    monkeypatch.setattr(Loader, "is_busy", True)
    monkeypatch.setattr(service, "_FIRST_LOAD_NS", 60 * 10**9)
    entry = {"lost_ticks": 0, "frozen_at": None, "opaque": False}
    entered, pictures = keyframe(view("Box", [1], 10, 10, color=RED)), render.frames_made
    entries = [{"number": number, **entry} for number in range(2)]
    entered.changes.states = {"SceneStack": {"entries": entries, "assets": assets}}
    render.handle(entered)
    serve_until(render, lambda _: len(render._shown.stack.levels) == 2)
    assert (render.frames_made == pictures) == bool(assets)
    monkeypatch.setattr(Loader, "is_busy", False)
    serve_until(render, lambda _: on_screen(display, RED))


def test_a_covered_window_is_tried_ten_times_a_second(render, monkeypatch):
    def cancel():
        raise wgpu.DrawCancelled("Occluded")

    start(render, options={**OPTIONS, "pause_hidden": False})
    with monkeypatch.context() as patch:
        patch.setattr(render.target._context, "get_current_texture", cancel)
        assert not viewing(render, lambda told: told.hidden).pauses
        assert wakes_in(render, 0.3) <= 4
    viewing(render, lambda told: not told.hidden)


def test_a_minimised_window_rests_and_is_drawn_when_shown(manager, render, display):
    start(render, options=OPTIONS)
    render.handle(keyframe())
    viewing(render, lambda told: not told.hidden)
    xdotool("windowminimize", find_window())
    assert viewing(render, lambda told: told.hidden).pauses
    pictures = render.frames_made
    render.handle(keyframe(view("Box", [1], 10, 10, color=RED)))
    assert wakes_in(render, 0.3) <= 6
    assert render.frames_made == pictures
    xdotool("windowactivate", find_window())
    assert not viewing(render, lambda told: not told.hidden).pauses
    serve_until(render, lambda _: on_screen(display, RED))


def test_fullscreen_and_back(render, display):
    start(render, options={**OPTIONS, "fullscreen": True})
    render.handle(keyframe())
    assert viewing(render).window == WindowPlace(40, 30, 320, 240, fullscreen=True)
    for box in (0, 0, 400, 300), (40, 30, 360, 270), (0, 0, 400, 300), (40, 30, 360, 270):
        serve_until(render, lambda _, box=box: on_screen(display, BACKGROUND) == box)
        assert render.target._placer.place.fullscreen == (box[0] == 0)
        render.handle(Command("toggle_fullscreen"))


def test_the_monitor_with_most_of_the_window_sets_the_pace():
    among = [Monitor(0, 0, 1920, 1080, 59), Monitor(-2560, 0, 2560, 1440, 144)]
    rates = [
        monitor_under(WindowPlace(x, 0, 640, 360), among).refresh_hz for x in (-300, -340, 9000)
    ]
    assert rates == [60, 144, 60]


def test_the_first_size_is_a_whole_multiple_in_pixels_not_in_points():
    assert first_size((640, 360), (2880, 1800), density=2) == (1280, 720)
    assert first_size((640, 360), (2560, 1600), density=2) == (960, 540)


@pytest.mark.parametrize(
    ("game", "size"),
    [((640, 360), (1280, 720)), ((320, 180), (1600, 900)), ((3840, 2160), (1728, 972))],
)
def test_first_size(game, size):
    assert first_size(game, (1920, 1080)) == size
