"""A renderer that paints every frame as it comes, half way between ticks, and tells its time."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Frame, Message, Subscription, Welcome
from tickwork.messages.service import Host, Service
from tickwork.services.render.canvas import Batch, Canvas
from tickwork.services.render.gpu import Texture, open_gpu
from tickwork.services.render.painter import Painter, subscription
from tickwork.services.render.playback import Playback
from tickwork.services.render.target import Offscreen


class _Paced(Canvas):
    """As with a window, one picture is prepared while the GPU draws the one before."""

    def record(self, encoder: Any, target: Texture, clear: int, batches: Iterable[Batch]) -> None:
        super().record(encoder, target, clear, batches)
        self._gpu.wait()


class _Unrasterised(_Paced):
    """All is uploaded, recorded and submitted, but each draw is cut to its first quad."""

    def record(self, encoder: Any, target: Texture, clear: int, batches: Iterable[Batch]) -> None:
        cut = [
            Batch(scene, box, [draw._replace(end=min(draw.end, draw.start + 1)) for draw in draws])
            for scene, box, draws in batches
        ]
        super().record(encoder, target, clear, cut)


class Viewer(Service):
    """Its options are `rasterises`, and `clock`: a file for its CPU time at each paused frame.

    `picture` may name a file for the last one that it paints.
    """

    kind = "follower"

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        self._gpu, self._options = open_gpu(), welcome.options
        rasterises = self._options["rasterises"]
        canvas = _Paced if rasterises else _Unrasterised
        self._painter = Painter(self._gpu, welcome.game, host, Notices(), canvas)
        self._playback = Playback(paced=False)
        # Clearing is rasterising too.
        self._target = Offscreen(self._gpu, welcome.game.size if rasterises else (16, 9))
        return subscription(welcome.game)

    def handle(self, message: Message) -> Sequence[Message]:
        if not isinstance(message, Frame):
            return ()
        before = self._playback.newest.views
        self._playback.push(message, time.monotonic_ns())
        moment = self._playback.newest._replace(before=before, lag=0.5)
        if message.paused:
            self._painter.paint_whole(moment, self._target.texture)
            self._gpu.wait()
            Path(self._options["clock"]).write_text(str(time.process_time()))
        else:
            self._painter.paint(moment, self._target.texture)
        return ()

    def close(self) -> None:
        if hasattr(self, "_target") and (path := self._options.get("picture")):
            Image.fromarray(self._target.read()).save(path)
