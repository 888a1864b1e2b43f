"""A renderer that paints every frame as it comes, half way between ticks, and tells its time."""

import copy
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from PIL import Image

from tickwork.messages.drawing import Graphics
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Command, Frame, Message, Subscription, Welcome
from tickwork.messages.service import Host, Service
from tickwork.services.render.canvas import Batch, Canvas
from tickwork.services.render.gpu import Gpu, Texture, open_gpu
from tickwork.services.render.painter import Painter, subscription
from tickwork.services.render.playback import Playback
from tickwork.services.render.target import Offscreen


class Report(msgspec.Struct):
    # The process's so far, and how much of that went on waiting for the GPU.
    cpu_s: float
    waiting_cpu_s: float
    # Of the last picture.
    draws: int
    passes_ms: dict[str, float]


class _PacedQueue:
    """As with a window, one picture is prepared while the GPU draws the one before."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self.is_new_picture, self.waiting_cpu_s = gpu, False, 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._gpu.queue, name)

    def submit(self, commands: list[Any]) -> None:
        if self.is_new_picture:
            began_s, self.is_new_picture = time.thread_time(), False
            self._gpu.wait()
            self.waiting_cpu_s += time.thread_time() - began_s
        self._gpu.queue.submit(commands)


class Unrasterised(Canvas):
    """All is uploaded, recorded and submitted, but each draw is cut to its first quad."""

    def record(self, encoder: Any, target: Texture, clear: int, batches: Iterable[Batch]) -> None:
        cut = [
            Batch(scene, box, [draw._replace(end=min(draw.end, draw.start + 1)) for draw in draws])
            for scene, box, draws in batches
        ]
        super().record(encoder, target, clear, cut)


class Viewer(Service):
    """Its options are `rasterises`, `size`, `quality`, and `report`: a file for each paused frame.

    A photograph's name is the file for the last picture that it painted.
    """

    kind = "follower"

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        self._gpu, options = copy.copy(open_gpu()), welcome.options
        self._gpu.queue = self._queue = _PacedQueue(open_gpu())
        self._report, rasterises = Path(options["report"]), options["rasterises"]
        canvas = Canvas if rasterises else Unrasterised
        self._painter = Painter(self._gpu, welcome.game, host, Notices(), canvas)
        self._painter.window3d.usual = Graphics(0, 0, options.get("quality", "auto"))
        self._playback, self._is_rehearsed = Playback(paced=False), False
        width, height = options.get("size", welcome.game.size)
        # Clearing is rasterising too.
        self._target = Offscreen(open_gpu(), (width, height) if rasterises else (16, 9))
        return subscription(welcome.game)

    def handle(self, message: Message) -> Sequence[Message]:
        if isinstance(message, Command):
            Image.fromarray(self._target.read()).save(message.text)
        elif isinstance(message, Frame):
            self._paint(message)
        return ()

    def _paint(self, frame: Frame) -> None:
        painter, before = self._painter, self._playback.newest.views
        self._playback.push(frame, time.monotonic_ns())
        moment = self._playback.newest._replace(before=before, lag=0.5)
        self._queue.is_new_picture = True
        if not frame.paused:
            painter.loader.poll()
            return painter.paint(moment, self._target.texture)
        if scene := painter.window3d.scene:
            scene.times_ms()
        painter.paint_whole(moment, self._target.texture)
        self._gpu.wait()
        draws, times = painter.draw_count, scene.times_ms() if scene else {}
        if (scene := painter.window3d.scene) and not self._is_rehearsed:
            self._is_rehearsed = True
            scene.rehearse(lambda: None)  # as a window does, behind its loading bar
            self._gpu.wait()
        report = Report(time.process_time(), self._queue.waiting_cpu_s, draws, times)
        self._report.write_bytes(msgspec.json.encode(report))
