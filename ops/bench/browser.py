"""`browser`: from a key in Chromium to the picture that answers it, through a real run."""

import random
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import msgspec
from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from tickwork.messages.errors import ContentError
from tickwork.ops.bench.commands import live_run, until
from tickwork.ops.bench.measure import LimitRow
from tickwork.services.render.web.door import RECORD, Door

_LAMP = str(Path(__file__).with_name("lamp"))
_PRESSES = 15
# Both ends are on the page's clock: the key event's own time, and the first of the page's
# animation frames in which the corner has changed.
_WATCH = """() => {
  const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const isLit = () => {
    probe.drawImage(document.querySelector("canvas"), 4, 4, 1, 1, 0, 0, 1, 1);
    return probe.getImageData(0, 0, 1, 1).data[0] > 127;
  };
  onkeydown = onkeyup = ({ type, timeStamp }) => {
    window.answered = new Promise((done) => {
      const look = () => isLit() === (type === "keydown")
        ? done(performance.now() - timeStamp) : requestAnimationFrame(look);
      requestAnimationFrame(look);
    });
  };
}"""
_GAVE_UP = "new Promise((_, fail) => setTimeout(fail, 30000, 'no picture came'))"


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (program := shutil.which("chromium")):
        raise ContentError("this needs Chromium. On Debian: apt install chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as it:
        yield it


def _delays_ms(page: Page, key: str) -> list[float]:
    delays, chance = [], random.Random(0)
    for stroke in [page.keyboard.down, page.keyboard.up] * (_PRESSES + 2):
        time.sleep(chance.uniform(0.05, 0.1))  # so that keys fall anywhere within a tick
        stroke(key)
        delays.append(page.evaluate(f"Promise.race([answered, {_GAVE_UP}])"))
    return delays[4:]


def browser() -> Iterator[LimitRow]:
    with chromium() as program, live_run(f"{_LAMP}.py", "--profile", f"{_LAMP}.toml") as run:
        until((run.path / RECORD).exists)
        door = msgspec.json.decode((run.path / RECORD).read_bytes(), type=Door)
        for width, height in (1280, 720), (1920, 1080):
            with program.new_page(viewport=ViewportSize(width=width, height=height)) as page:
                page.goto(door.url)
                page.locator(f"canvas[width='{width}']").wait_for()
                page.evaluate(_WATCH)
                for name, key in ("corner", "a"), ("whole", "b"):
                    delays = _delays_ms(page, key)
                    parts = {"least": min(delays), "95th": quantiles(delays, n=20)[-1]}
                    parts = {part: round(figure, 1) for part, figure in parts.items()}
                    yield LimitRow.of(f"browser-{height}p-{name}", median(delays), 0, parts=parts)
