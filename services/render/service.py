"""The render service: frames in, pictures and window events out."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from importlib.util import find_spec
from typing import Annotated, Literal

import msgspec
import numpy as np

from tickwork.messages.controls import INPUT_MODE, POINTER_LOCK
from tickwork.messages.drawing import Graphics
from tickwork.messages.errors import ContentError
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Command, Finish, Frame, Message, Subscription, Welcome
from tickwork.messages.quality import Level
from tickwork.messages.service import Host, Service, read_options
from tickwork.services.render.device_loss import LossWatch, working_gpu
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.loading import Loading
from tickwork.services.render.pacing import Pacer, picture_rate
from tickwork.services.render.painter import Painter, subscription
from tickwork.services.render.photographs import Photographs
from tickwork.services.render.playback import Moment, Playback
from tickwork.services.render.screenshot import check_screenshot_path, write_screenshot
from tickwork.services.render.submitting import await_software
from tickwork.services.render.target import Offscreen, Target
from tickwork.services.render.viewport import Size
from tickwork.services.render.window3d import camera_row

# How often to look whether the GPU has finished the last picture.
_BUSY_POLL_NS = 2_000_000
_LOAD_POLL_NS = 1_000_000
# How long the first picture of a window or a scene is held back for its images, fonts and maps.
_FIRST_LOAD_NS = 500_000_000


class Options(msgspec.Struct, frozen=True):
    target: Literal["window", "offscreen", "browser"] = "window"
    screenshot: Annotated[str, msgspec.Meta(pattern=r"\A[^\x00]+\Z")] | None = None
    vsync: bool = True
    fullscreen: bool = False
    frame_rate: Annotated[int, msgspec.Meta(ge=1, le=1000)] | None = None
    pause_hidden: bool = True
    quality: Level = "auto"
    # Where the browser's page is served. Port 0 is any that is free.
    host: Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9.:-]{1,253}\Z")] = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 0


class Render(Service):
    kind = "follower"
    frames_made: int = 0
    _painter: Painter

    def __init__(self) -> None:
        self.target: Target | None = None
        self._notices = Notices()
        self._loss = LossWatch()
        with suppress(ContentError):  # `start` raises it again, when there is a host to tell
            open_gpu()

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        self._options = read_options(welcome, Options, "render")
        if self._options.screenshot:
            check_screenshot_path(self._options.screenshot)
        self._game, self._host = welcome.game, host
        self._gpu = working_gpu()
        host.beat()
        self._close_painter()
        self.target = self._open_target(self._options, welcome)
        host.beat()
        self._painter = Painter(self._gpu, welcome.game, host, self._notices)
        self._painter.window3d.usual = Graphics(0, 0, self._options.quality)
        self._loading = Loading(self._painter.loader, partial(self._show_bar, self.target))
        self._photographs = Photographs(welcome.game.name, self._notices)
        self._playback = Playback(welcome.paced)
        self._pacer = Pacer(rests=self._gpu.is_software)
        # Nothing is drawn until a frame comes, so a window that is kept does not flash.
        self._has_frame = False
        self._shown: Moment = self._playback.newest
        # When the picture that the GPU is working on was begun, and when to look again.
        self._began_ns: int | None = None
        self._look_ns = self._loaded_ns = 0
        # Until when the first picture may wait for its assets, once it has been tried.
        self._waits_for_assets = self._options.target != "offscreen"
        self._patient_until_ns: int | None = None
        wanted = subscription(welcome.game)
        locks = [POINTER_LOCK] * welcome.game.pointer
        modes = [INPUT_MODE] * (self._options.target == "browser")
        return msgspec.structs.replace(wanted, states=[*wanted.states, *locks, *modes])

    def handle(self, message: Message) -> Sequence[Message]:
        if isinstance(message, Frame):
            self._playback.push(message, time.monotonic_ns())
            self._has_frame = True
            if self.target:
                self.target.follow_pointer(message)
            self._photograph()
        elif isinstance(message, Finish):
            self._photograph()
            if self._options.screenshot:
                write_screenshot(self._options.screenshot, self.still(self._game.size))
        elif isinstance(message, Command) and message.action == "photograph":
            self._photographs.ask(message.text, time.monotonic_ns())
        elif isinstance(message, Command) and message.action == "toggle_fullscreen" and self.target:
            self.target.toggle_fullscreen()
        elif isinstance(message, Command) and message.action == "copy_code" and self.target:
            self.target.copy(message.text)
        return ()

    def due_ns(self) -> int | None:
        if self.target is None:
            return None
        loading_ns = self._loaded_ns + _LOAD_POLL_NS if self._painter.loader.is_busy else None
        times = [self.target.events_due_ns(), self._drawing_due_ns(self.target), loading_ns]
        times.append(self._photographs.due_ns)
        return min((each for each in times if each is not None), default=None)

    def poll(self, now_ns: int) -> Sequence[Message]:
        if self.target is None:
            return ()
        self._loss.check()
        # Events leave at once, since drawing can take long. The picture is still due after them.
        if messages := self.target.events(now_ns, self._painter.framing):
            return messages
        if now_ns >= (self._photographs.due_ns or 0):
            self._photograph()
        self._loaded_ns = now_ns
        self.target.damaged |= self._painter.loader.poll()
        if self._patient_until_ns is not None and not self._should_hold_back(now_ns):
            self.target.damaged = True
        if self._began_ns is not None:
            self._look_at_gpu(self._began_ns, now_ns)
        if self._began_ns is None and self._is_stale(self.target) and now_ns >= self._pacer.due_ns:
            self._draw(self.target, now_ns)
        return ()

    def gauges(self) -> dict[str, float]:
        draws = self._painter.draw_count
        if (scene := self._painter.window3d.scene) is None:
            return {"draws": draws}
        times = scene.times_ms()
        return {
            "draws": draws,
            **({"GPU ms": round(sum(times.values()), 2)} if times else {}),
            **{f"{name} ms": round(spent, 2) for name, spent in times.items()},
            **{f"{name} draws": count for name, count in scene.draws.items() if count},
        }

    def trace(self) -> None:
        from tickwork.services.render.probes import probe_renderer  # only a traced run pays

        probe_renderer(self)

    def close(self) -> None:
        self._loss.close()
        self._close_painter()
        self._close_target()

    def _close_painter(self) -> None:
        if hasattr(self, "_painter"):
            self._photographs.close()
            self._painter.close()
            del self._painter

    def _close_target(self) -> None:
        if self.target is not None:
            self.target.close()
            self.target = self.wakes = None

    def _open_target(self, options: Options, welcome: Welcome) -> Target:
        if options.target == "offscreen":
            self._close_target()
            return Offscreen(self._gpu, self._game.size)
        full = options.fullscreen or bool(welcome.preferences and welcome.preferences.fullscreen)
        if options.target == "browser":
            return self._open_browser(
                options, welcome.window.fullscreen if welcome.window else full
            )
        from tickwork.services.render.window import Window  # GLFW is slow to load

        window = self.target
        if not isinstance(window, Window):
            self._close_target()
            window = Window(self._gpu, self._game, options.vsync, full, welcome.window)
        window.attach(self._game, self._host.beat, options.pause_hidden)
        return window

    def _open_browser(self, options: Options, fullscreen: bool) -> Target:
        if not find_spec("websockets"):
            raise ContentError(
                'render: a browser needs websockets. Install it: pip install "tickwork[browser]"'
            )
        from tickwork.services.render.web.browser import Browser

        browser = self.target
        if not isinstance(browser, Browser):
            self._close_target()
            browser = Browser(self._gpu, self._game, options.host, options.port, fullscreen)
        browser.attach(self._game, options.pause_hidden)
        self.wakes = browser.wakes
        return browser

    def _is_stale(self, target: Target) -> bool:
        return target.damaged or not self._is_shown(self._playback.newest)

    def _is_shown(self, moment: Moment) -> bool:
        moved_on = self._painter.is_animated and moment.exact_tick != self._shown.exact_tick
        return moment.looks_like(self._shown) and not moved_on

    def _drawing_due_ns(self, target: Target) -> int | None:
        if self._began_ns is not None:
            return self._look_ns
        return self._pacer.due_ns if self._is_stale(target) and not target.hidden else None

    def _draw(self, target: Target, now_ns: int) -> None:
        rate_hz = picture_rate(target.refresh_hz, self._options.frame_rate, self._options.vsync)
        moment = self._playback.at(self._pacer.take_slot(now_ns, rate_hz))
        if self._is_shown(moment) and not target.damaged:
            return
        if self._is_loading(target, moment) or (texture := target.acquire()) is None:
            return
        self._painter.paint(moment, texture)
        if moment.stack.has_entered_since(self._shown.stack):
            self._waits_for_assets = self._options.target != "offscreen"
        self._shown, target.damaged = moment, False
        if self._waits_for_assets and self._has_frame:  # painting is what asks for them
            self._waits_for_assets, self._patient_until_ns = False, now_ns + _FIRST_LOAD_NS
        if not self._should_hold_back(now_ns):
            target.present()
            self.frames_made, self._patient_until_ns = self.frames_made + 1, None
        # A real display holds us back by itself. Anywhere else, work could pile up unseen.
        if self._gpu.is_software or isinstance(target, Offscreen):
            self._began_ns = now_ns
            self._look_at_gpu(now_ns, time.monotonic_ns())

    def _is_loading(self, target: Target, moment: Moment) -> bool:
        """Whether a window's 3D world is not yet whole. It takes the next step of that."""
        painter = self._painter
        if isinstance(target, Offscreen) or camera_row(moment) is None:
            return False
        if not self._loading.is_over(painter.window3d.scene):
            painter.update(moment, target.size)
            self._loading.step(painter.window3d.scene)
            target.damaged = True
        return not self._loading.is_over(painter.window3d.scene)

    def _show_bar(self, target: Target, progress: float) -> None:
        if (texture := target.acquire()) is not None:
            self._painter.paint_bar(progress, texture)
            target.present()

    def _should_hold_back(self, now_ns: int) -> bool:
        return now_ns < (self._patient_until_ns or 0) and self._painter.loader.is_busy

    def _look_at_gpu(self, began_ns: int, now_ns: int) -> None:
        if self._gpu.is_busy():
            self._look_ns = now_ns + max(_BUSY_POLL_NS, (now_ns - began_ns) // 8)
        else:
            self._pacer.drew(began_ns, now_ns)
            self._began_ns = None

    def _photograph(self) -> None:
        if target := self.target:
            self._photographs.take(lambda: self.still(target.size, as_photograph=True))

    def still(self, size: Size, as_photograph: bool = False) -> np.ndarray:
        with closing(Offscreen(self._gpu, size)) as still:
            self._painter.paint_whole(self._playback.newest, still.texture, as_photograph)
            await_software(self._gpu, self._host.beat)
            while self._gpu.is_busy():
                self._host.beat()
                self._loss.check()
                time.sleep(_BUSY_POLL_NS / 1e9)
            return still.read()
