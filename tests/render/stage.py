"""A real world played to the real painter, on a clock that the test turns."""

import numpy as np
from render.kit import BACKGROUND, FakeHost

import tickwork as tw
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import TICK_NS, Frame
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.painter import Painter, subscription
from tickwork.services.render.playback import Playback
from tickwork.services.render.target import Offscreen

# Compiling shaders is most of a test's time, so painters share what they have compiled.
_CANVASES = {}


class Stage:
    def __init__(self, size=(64, 48), window=None, files=None, **options):
        self.game = tw.Game("test", size=size, background=BACKGROUND, **options)
        self.world, self.info = self.game.world(), self.game.info()
        self.host = FakeHost(files or {})
        self.info.files = {path: f"hash of {path}" for path in self.host.files}
        self.target = Offscreen(open_gpu(), window or size)
        self.timeline = self.now_ns = 0
        self.restart()

    def restart(self):
        """As a new render service."""
        self.feed = Feed(self.world, "render", subscription(self.info))
        self.playback, self.events = Playback(paced=True), []
        self.painter = Painter(open_gpu(), self.info, self.host, Notices())
        first = _CANVASES.setdefault((open_gpu(), self.info.pixel_art), self.painter.canvas)
        for cache in ("_layouts", "_shaders", "_pipelines"):
            setattr(self.painter.canvas, cache, getattr(first, cache))

    def step(self, ticks=1):
        """Ticks that the renderer is not told of yet."""
        for _ in range(ticks):
            self.events += self.world.step().events
            self.now_ns += TICK_NS

    def send(self, **fields):
        self.world.hash()  # brings it to rest
        stamps = {"tick": self.world.tick, "timeline": self.timeline, "due_ns": self.now_ns}
        frame = Frame(self.feed.changes(), self.events, **stamps | fields)
        self.playback.push(frame, self.now_ns)
        self.events = []

    def play(self, ticks=1, each=None):
        """A frame and a picture for each tick. Returns the last picture."""
        for _ in range(ticks):
            if each:
                each()
            self.step()
            self.send()
            self.painter.paint_whole(self.moment(1), self.target.texture)
        return self.target.read()

    def jump(self, snapshot):
        self.world.restore(snapshot)
        self.timeline += 1
        self.events = []

    def moment(self, share):
        """That far through the last tick."""
        return self.playback.at(self.now_ns + round(share * TICK_NS))

    def see(self, share=1):
        self.painter.paint_whole(self.moment(share), self.target.texture)
        return self.target.read()


def lit(pixels):
    """The x and y of each pixel that is not the background."""
    ys, xs = np.nonzero((pixels != list(BACKGROUND.to_bytes(4, "big")[:3])).any(axis=2))
    return xs, ys
