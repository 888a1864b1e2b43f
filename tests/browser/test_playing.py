"""Real runs, played in real Chromium."""

import io
import re
import signal
import socket
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from live import until
from PIL import Image
from playwright.sync_api import expect
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tickwork.content.games import rooms
from tickwork.hosts.supervision import plan
from tickwork.messages.orders import Destroy
from tickwork.messages.protocol import FindEntities, ReadEntity, Submit
from tickwork.ops.live import request

DESK = Path(__file__).with_name("desk.py")
expect.set_options(timeout=30_000)
# Counts the frames that are handed to the speakers, and keeps their peak.
EAR = """
window.heard = { frames: 0, peak: 0 };
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  heard.frames += this.buffer.length;
  heard.peak = Math.max(heard.peak, ...this.buffer.getChannelData(0));
  start.call(this, when);
};
"""
# A driven browser keeps every tab visible and focused, so the page is only told otherwise.
HIDE = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def serve(lab, game, *flags):
    run = lab.run(game, "browser", *flags)
    return run, run.until(lambda: re.search(r"Play at (\S+)", run.log))[1]


def visit(program, url, **options):
    page = program.new_page(viewport={"width": 640, "height": 360}, **options)
    page.set_default_timeout(30_000)
    page.add_init_script(EAR)
    page.goto(url)
    page.locator(f"canvas[width='{640 * options.get('device_scale_factor', 1)}']").wait_for()
    return page


def pixels(page):
    return np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))


def is_waiting(run):
    return request(run.folder, plan.ListProcesses()).hidden


def hero_on(page):
    """How far across the page is the colour that the hero has most of."""
    sprite = np.asarray(Image.open(Path(rooms.__file__).parent / "images/hero.png").convert("RGBA"))
    colours, counts = np.unique(sprite[sprite[..., 3] == 255][:, :3], axis=0, return_counts=True)
    bright = counts * (colours.max(axis=1) > 100)
    _, columns = np.nonzero((pixels(page)[60:] == colours[bright.argmax()]).all(axis=2))
    return float(np.median(columns)) if len(columns) > 3 else 0.0


def send_guards_away(run):
    """Or on a slow machine they would end the game before the test does."""
    guest = run.guest("referee", "source")
    guards = until(lambda: guest.ask(FindEntities(["Guard"])).value, "the guards")
    guest.send(Submit([Destroy(guard) for guard in guards]))
    guest.follow(lambda: not guest.ask(FindEntities(["Guard"])).value, "the guards to go")
    guest.close()


def hear_a_swing(page):
    page.evaluate("heard = { frames: 0, peak: 0 }")

    def swing():
        page.keyboard.press("Space", delay=50)
        return page.evaluate("heard.peak > 0.02 && heard.frames > 2400")

    until(swing, "sound")


def test_rooms_is_played_in_a_tab_that_comes_and_goes(lab, program):
    run, url = serve(lab, "rooms")
    assert url.startswith("http://127.0.0.1:")
    run.until(lambda: is_waiting(run), "the game to wait for a tab")
    page = visit(program, url)
    send_guards_away(run)
    began = until(lambda: hero_on(page), "the hero")
    page.keyboard.down("KeyD")
    page.wait_for_timeout(150)
    page.keyboard.up("KeyD")
    until(lambda: hero_on(page) > began + 3, "the hero to be seen further right")
    hear_a_swing(page)

    page.reload()
    until(lambda: hero_on(page) > began + 3, "the same game")
    page.evaluate(HIDE, True)
    run.until(lambda: is_waiting(run), "a hidden tab to pause it")
    page.evaluate(HIDE, False)
    run.until(lambda: not is_waiting(run), "it to go on")

    for name in ("render", "audio"):
        run.signal(name, signal.SIGKILL)
        run.until_restarted(name)
    run.until(lambda: not is_waiting(run) and not page.inner_text("p"), "the page to come back")
    hear_a_swing(page)

    second = visit(program, url)
    expect(page.locator("p")).to_contain_text("another tab")
    second.close()
    run.until(lambda: is_waiting(run), "a closed tab to pause it")
    page.click("p")
    run.until(lambda: not is_waiting(run), "the first tab to take it back")
    assert run.log.count("Play at") == 1 and "Traceback" not in run.log
    page.close()


def test_a_blur_releases_and_a_still_picture_is_exact(lab, program):
    run, url = serve(lab, "rooms", "--screenshot", "last.png")
    page = visit(program, url)
    send_guards_away(run)
    guest = run.guest(views={"hero": ["Hero"]})
    (hero,) = guest.ask(FindEntities(["Hero"])).value

    def x_after(ticks):
        guest.follow_ticks(ticks)
        return guest.ask(ReadEntity(hero)).value["Pos"]["x"]

    began = x_after(1)
    # The two cancel out, so the hero moves for good only if the blur has released the first.
    page.keyboard.down("KeyA")
    page.evaluate("dispatchEvent(new Event('blur'))")
    page.keyboard.down("KeyD")
    until(lambda: x_after(2) > began + 8, "A to be released")
    guest.close()

    run.act("pause")
    shots = [pixels(page)]

    def has_settled():
        page.wait_for_timeout(300)
        shots.append(pixels(page))
        return np.array_equal(*shots[-2:]) and not np.array_equal(shots[0], shots[-1])

    until(has_settled, "a still picture", 10)
    run.act("stop")
    assert run.wait().status == 0
    assert np.array_equal(shots[-1], np.asarray(Image.open(lab.folder / "last.png").convert("RGB")))
    expect(page.locator("p")).to_contain_text("has ended")
    page.close()


def test_every_device_reaches_the_game(lab, program):
    run, url = serve(lab, DESK)
    page = visit(program, url, device_scale_factor=2, has_touch=True)

    def printed(text):
        run.until(lambda: text in run.output, repr(text))

    expect(page).to_have_title("<img src=x onerror=alert(1)>")
    assert not page.locator("img").count()
    page.mouse.click(100, 60)
    printed("click at 50,30")
    page.mouse.click(200, 60, button="right")
    printed("other at 100,30")
    page.mouse.wheel(0, -400)
    printed("wheel ")
    assert "wheel -" not in run.output

    devtools = page.context.new_cdp_session(page)
    fingers = [{"x": 40, "y": 80, "id": 0}, {"x": 600, "y": 300, "id": 1}]
    devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": fingers})
    printed("fingers 20,40 300,150")
    printed("click at 20,40")
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    page.keyboard.press("KeyT")
    expect(page.locator("textarea")).to_be_focused()
    # The input service can learn of the typing a moment after the page does.
    until(lambda: page.keyboard.press("Backspace") or "struck backspace" in run.output, "typing")
    page.keyboard.type("Hi é世")
    page.keyboard.press("Enter")
    printed("typed <Hi é世>")
    expect(page.locator("textarea")).not_to_be_focused()

    page.keyboard.press("KeyL")
    until(lambda: page.evaluate("!!document.pointerLockElement"), "the lock")
    page.mouse.move(400, 60, steps=4)
    printed("moved right")
    page.keyboard.press("Escape")
    page.evaluate("dispatchEvent(new Event('blur'))")
    until(lambda: not page.evaluate("!!document.pointerLockElement"), "the pointer to be free")

    page.set_viewport_size({"width": 500, "height": 400})
    page.locator("canvas[width='1000'][height='800']").wait_for()
    assert lab.call("restart", "render").status == 0
    page.set_viewport_size({"width": 400, "height": 300})
    page.locator("canvas[width='800'][height='600']").wait_for()
    page.keyboard.press("F11")
    until(lambda: page.evaluate("!!document.fullscreenElement"), "fullscreen")
    page.close()


def test_strangers_floods_and_slow_links_are_held_off(lab):
    run, url = serve(lab, "rooms")
    address = urlsplit(url)
    origin, play = f"http://{address.netloc}", f"ws{url[4:]}play"

    def status(path, **headers):
        connection = HTTPConnection(address.netloc)
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    assert status(address.path) == 200 and status(address.path[:-1]) == 302
    assert {status("/"), status(f"/x{address.path[2:]}x"), status(f"{address.path}../x")} == {403}
    assert status(address.path, Host=f"other.example:{address.port}") == 403
    wrong = play.replace(address.path, f"/{'a' * 32}/")
    for target, claimed in (wrong, origin), (play, "http://other.example"), (play, None):
        with pytest.raises(InvalidStatus, match="403"):
            connect(target, origin=claimed, proxy=None).__enter__()

    flood = ['{"type":"Drawn"}'] * 100_000
    for messages, code in (["{"], 1008), (["x" * 40_000], 1009), (flood, 1008):
        with connect(play, origin=origin, proxy=None) as link:
            with pytest.raises(ConnectionClosed) as closed:
                for message in messages:
                    link.send(message)
                while True:
                    link.recv(60)
            assert closed.value.rcvd is None or closed.value.rcvd.code == code

    with connect(play, origin=origin, proxy=None, max_size=None) as link:
        link.send('{"type":"Shape","width":320,"height":180,"hidden":false}')
        for _ in range(2):
            until(lambda: isinstance(link.recv(60), bytes))
        run.guest(views={"hero": ["Hero"]}).follow_ticks(20)
        with pytest.raises(TimeoutError):  # the game has moved on, but nothing was confirmed
            link.recv(0)
        link.send('{"type":"Drawn"}')
        assert isinstance(link.recv(60), bytes)
    assert run.rows()["render"].restarts == 0 and "Traceback" not in run.log


def test_a_port_in_use_is_named(lab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = lab.call("run", DESK, "--profile", "browser", "--listen", port)
    assert run.status == 2 and f"cannot listen on 127.0.0.1, port {port}" in run.log
