"""A real window, a real mouse and real keys, through to the world."""

import subprocess

import glfw
import pytest
from input.rig import Desk
from live import until
from xvfb import xvfb

import tickwork as tw
from tickwork.kernel.systems import controls
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.controls import POINTER_LOCK
from tickwork.messages.menus import Grab, Hold
from tickwork.messages.protocol import Frame, Subscription
from tickwork.services.render.camera import Eye, Framing, Shot
from tickwork.services.render.listener import Listener
from tickwork.services.render.placing import place_of
from tickwork.services.render.viewport import fit

# The game is 200x100, so it lies between bars at y = 50 and y = 250.
WINDOW = (400, 300)


@pytest.fixture(scope="module")
def handle():
    with xvfb((500, 400)) as display, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", display)
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        patch.delenv("XDG_SESSION_TYPE", raising=False)
        assert glfw.init()
        glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
        handle = glfw.create_window(*WINDOW, "listener", None, None)
        window = glfw.get_x11_window(handle)
        xdotool("windowmove", window, 0, 0, "windowfocus", "--sync", window)
        yield handle
        glfw.terminate()


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True, timeout=10)


def shot(box, left, top, scale, player=0):
    """With the world's point (`left`, `top`) in the corner of `box`."""
    origin = box[0] - left * scale, box[1] - top * scale
    return Shot(box, Eye(0, 0, 0, 0, 1), origin, scale, player)


class Seat(Desk):
    def __init__(self, handle):
        game = tw.Game("listener", size=(200, 100))
        game.pointer()
        game.button("fire", keys="mouse_left")
        super().__init__(game)
        glfw.poll_events()
        self.listener = Listener(handle)
        self.show(1)

    def show(self, display_scale, left=1000, top=-500):
        view = fit(self.simulation.info, tuple(round(side * display_scale) for side in WINDOW))
        box = view.x, view.y, view.width, view.height
        self.framing = Framing(view, [shot(box, left, top, view.scale * 2)], 0)

    def until(self, condition):
        def played():
            glfw.poll_events()
            for message in self.listener.take(self.framing):
                self.send(message)
            self.tick()
            return condition()

        until(played, timeout_s=10)


@pytest.mark.parametrize("display_scale", [1, 1.5, 2])
def test_clicks_in_the_corners_of_a_letterboxed_picture(handle, display_scale):
    seat = Seat(handle)
    seat.show(display_scale)
    corners = {
        (0, 50): (0, 0),
        (399, 50): (199.5, 0),
        (0, 249): (0, 99.5),
        (399, 249): (199.5, 99.5),
    }
    bars = {(200, 49): (100, -0.5), (200, 250): (100, 100)}
    for cursor, (x, y) in (corners | bars).items():
        # The mouse has moved on before the window is next polled.
        xdotool("mousemove", *cursor, "click", "--delay", 0, 1, "mousemove", 77, 77)
        seat.until(lambda: seat.input.pressed("fire"))
        pointer = seat.input.pointer
        assert (pointer.screen_x, pointer.screen_y, pointer.inside) == (x, y, cursor in corners)
        assert (pointer.x, pointer.y) == (1000 + x / 2, -500 + y / 2)


def test_the_camera_moves_under_a_still_mouse_which_then_leaves(handle):
    seat = Seat(handle)
    xdotool("mousemove", 40, 90)
    seat.until(lambda: seat.input.pointer.x == 1010)
    assert seat.listener.take(seat.framing) == []
    seat.show(1, left=2000)
    seat.until(lambda: seat.input.pointer.x == 2010)
    assert (seat.input.pointer.screen_x, seat.input.pointer.inside) == (20, True)
    xdotool("mousemove", 450, 90)
    seat.until(lambda: not seat.input.pointer.inside)


def test_the_wheel_turns_on_both_axes(handle):
    seat = Seat(handle)
    for button, turn in ((4, (0, 1)), (5, (0, -1)), (6, (-1, 0)), (7, (1, 0))):
        xdotool("mousemove", 99, 99, "click", "--delay", 0, button)
        seat.until(lambda: seat.input.pointer.wheel_x or seat.input.pointer.wheel_y)
        assert (seat.input.pointer.wheel_x, seat.input.pointer.wheel_y) == turn


def test_typing_pasting_and_the_systems_repeat(handle):
    seat, line = Seat(handle), [""]

    def shows(text):
        line[0] = seat.input.edit(line[0])
        return line[0] == text

    controls.start_typing(seat.world)
    seat.tick()
    glfw.set_clipboard_string(None, "é漢\n")
    xdotool("key", "shift+p", "r", "shift+1", "x", "BackSpace", "ctrl+v", "shift+Insert")
    seat.until(lambda: shows("Pr!é漢é漢"))
    xdotool("keydown", "BackSpace")
    try:
        seat.until(lambda: shows(""))
    finally:
        xdotool("keyup", "BackSpace")
    assert seat.commands == []


def test_each_pane_has_its_own_camera_and_the_topmost_wins():
    view = fit(tw.Game("panes", size=(200, 100)).info(), WINDOW)
    halves = [shot((0, 50, 200, 200), 0, 0, 2), shot((200, 50, 200, 200), 700, 0, 4, player=1)]
    framing = Framing(view, [*halves, shot((0, 50, 20, 20), -9, 0, 1)], 0)
    places = [place_of(x, y, framing) for x, y in ((199.5, 60), (200, 60), (5, 60), (300, 10))]
    found = [(place.x, place.pane, place.inside) for place in places]
    assert found == [(99.75, 0, True), (700, 1, True), (-4, 0, True), (725, 1, False)]


class Looker(Seat):
    """The window hears each frame too, as the render service has it."""

    def __init__(self, handle):
        super().__init__(handle)
        xdotool("mousemove", 100, 100, "windowfocus", "--sync", glfw.get_x11_window(handle))
        controls.lock_pointer(self.world)
        self.lock, self.moved = self.listener.lock, [0, 0]
        self.lock.follow(Frame(Feed(self.world, "", Subscription(states=[POINTER_LOCK])).changes()))

    def tick(self):
        orders = super().tick()
        self.moved = [
            total + each for total, each in zip(self.moved, self.input.motion, strict=True)
        ]
        return orders

    def press(self, key, locks):
        xdotool("key", key)
        self.until(lambda: self.lock.is_locked == locks)


@pytest.fixture
def looker(handle):
    looker = Looker(handle)
    yield looker
    looker.lock.forget_game()
    assert glfw.get_input_mode(handle, glfw.CURSOR) == glfw.CURSOR_NORMAL


def test_a_locked_mouse_moves_further_than_the_screen_is_wide(handle, looker):
    assert not looker.lock.is_locked
    looker.press("w", locks=True)
    assert glfw.get_input_mode(handle, glfw.CURSOR) == glfw.CURSOR_DISABLED
    for step in range(1, 8):
        xdotool("mousemove_relative", "--", 90, -20)
        looker.until(lambda step=step: looker.moved == [90 * step, -20 * step])
    assert (looker.input.pointer.screen_x, looker.input.pointer.screen_y) == (100, 50)
    looker.tick()
    assert looker.input.motion == (0, 0)


def test_escape_menus_pauses_and_blurs_free_the_pointer(handle, looker):
    looker.press("w", locks=True)
    looker.press("Escape", locks=False)
    xdotool("click", "--delay", 0, 1)
    looker.until(lambda: looker.lock.is_locked)
    for frame in Frame(paused=True), Frame(grab=Grab(holds=(Hold(0),))):
        looker.lock.follow(frame)
        assert not looker.lock.is_locked
        looker.lock.follow(Frame())
        assert looker.lock.is_locked
    other = glfw.create_window(20, 20, "other", None, None)
    try:
        xdotool("mousedown", 1, "windowfocus", "--sync", glfw.get_x11_window(other))
        looker.until(lambda: not looker.lock.is_locked)
    finally:
        xdotool("mouseup", 1, "windowfocus", "--sync", glfw.get_x11_window(handle))
        glfw.destroy_window(other)
