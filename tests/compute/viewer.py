"""A `Playtest` shown by the real painter, through the real codec, on the test's clock."""

import gc

import wgpu
from render.kit import BACKGROUND

import tickwork as tw
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.blobs import abridged
from tickwork.messages.codec import Codec
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import TICK_NS, Frame, ToService
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.painter import Painter, subscription
from tickwork.services.render.playback import Playback
from tickwork.services.render.target import Offscreen

SOURCE = """
__global__ void put(float* pos, float x, float y) { pos[0] = x; pos[1] = y; }
__global__ void push(float* pos, float by) { pos[0] += by; }
__global__ void copy(float* to, const float* from) { to[threadIdx.x] = from[threadIdx.x]; }
"""
put, push, copy = (tw.Kernel(SOURCE, name) for name in ("put", "push", "copy"))
# Compiling shaders is most of a test's time, so painters share what they have compiled.
_CANVASES = {}


def small_game(**options):
    return tw.Game("test", size=(64, 48), background=BACKGROUND, **options)


def live_buffer_bytes():
    gc.collect()
    return wgpu.diagnostics.object_counts.get_dict()["Buffer"]["resource_mem"]


class Viewer:
    def __init__(self, game):
        self.test = tw.Playtest(game)
        self._simulation = self.test._simulation
        self._target = Offscreen(open_gpu(), self._simulation.info.size)
        self.timeline = self._now_ns = self.sent_bytes = 0
        self.restart()

    def restart(self):
        """As a new render service."""
        info = self._simulation.info
        self._feed = Feed(self.test.world, "render", subscription(info))
        self._playback, self._drawing = Playback(paced=True), None
        self.painter = Painter(open_gpu(), info, self, Notices())
        first = _CANVASES.setdefault((open_gpu(), info.pixel_art), self.painter.canvas)
        for cache in ("_layouts", "_shaders", "_pipelines"):
            setattr(self.painter.canvas, cache, getattr(first, cache))
        self.send()

    def ask(self, query):
        return self._simulation.answer(query)

    def beat(self):
        pass

    def send(self, **fields):
        shapes, codec = self.test.shapes(), Codec(ToService)
        stamps = {"tick": self.test.tick, "timeline": self.timeline, "due_ns": self._now_ns}
        drawing = abridged(shapes, self._drawing)
        parts = codec.encode(Frame(self._feed.changes(), drawing=drawing, **stamps | fields))
        self._drawing, self.sent_bytes = shapes, len(parts[0])
        self._playback.push(codec.decode(parts), self._now_ns)

    def step(self, ticks=1, sends=True):
        """With no picture."""
        for _ in range(ticks):
            self.test.step()
            self._now_ns += TICK_NS
            if sends:
                self.send()

    def see(self, share=1):
        """That far through the last tick."""
        moment = self._playback.at(self._now_ns + round(share * TICK_NS))
        self.painter.paint_whole(moment, self._target.texture)
        return self._target.read()

    def play(self, ticks):
        """A picture for each tick. Returns the last."""
        self.see()
        for _ in range(ticks):
            self.step()
            pixels = self.see()
        return pixels


def viewer_of(draw, start=None, **options):
    game = small_game(**options)

    @game.draw
    def drawing(screen: tw.Screen, world: tw.World):
        draw(screen, world)

    @game.start
    def begin(world: tw.World):
        if start:
            start(world)

    return Viewer(game)
