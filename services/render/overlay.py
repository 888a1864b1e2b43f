"""The viewer's shapes as quads in pixels, in the order given."""

from collections.abc import Callable, Sequence

import numpy as np

from tickwork.messages.drawing import Anchor, AnyShape, Image, Rect, Text
from tickwork.messages.game import GameInfo
from tickwork.messages.notices import Notices
from tickwork.services.render.camera import Framing
from tickwork.services.render.canvas import Draw, Program, wgsl
from tickwork.services.render.gpu import Gpu, Instances
from tickwork.services.render.images import Images
from tickwork.services.render.loader import Loader
from tickwork.services.render.playback import Moment
from tickwork.services.render.text import Typesetter
from tickwork.services.render.viewport import Viewport

QUADS_MAX = 1 << 20
VIEWS: dict[str, list[str]] = {}
_PROGRAM = Program(
    wgsl("shapes.wgsl"), ("float32x4", "float32x4", "uint32", "uint32"), ("texture",)
)
# Kinds of quad, as in shapes.wgsl.
_BOX, _SPRITE, _GLYPH = 0, 2, 3
_BLACK = 0x000000FF
_NO_TEXELS = (0, 0, 0, 0)
_QUAD = np.dtype([("box_and_texels", "f4", 8), ("color_and_kind", "u4", 2)])
_ANCHORS: dict[Anchor, tuple[float, float]] = {
    "top_left": (0, 0), "top": (0.5, 0), "top_right": (1, 0),
    "left": (0, 0.5), "center": (0.5, 0.5), "right": (1, 0.5),
    "bottom_left": (0, 1), "bottom": (0.5, 1), "bottom_right": (1, 1),
}  # fmt: skip

# One shape's quads, the pixel that they are measured from, and their colour and kind.
_Run = tuple[np.ndarray, tuple[float, float], tuple[int, int]]


class Overlay:
    def __init__(
        self,
        gpu: Gpu,
        game: GameInfo,
        images: Images,
        loader: Loader,
        notices: Notices,
        beat: Callable[[], None],
    ) -> None:
        self._images = images
        self._notices = notices
        self._beat = beat
        self._shapes: Sequence[AnyShape] = ()
        self._viewport: Viewport | None = None
        self.typesetter = Typesetter(gpu)
        self.instances = Instances(gpu)

    @property
    def draws(self) -> list[Draw]:
        quads = self.instances
        return [Draw(_PROGRAM, (self.typesetter.atlas.view,), quads, 0, quads.count)]

    def update(self, moment: Moment, framing: Framing) -> None:
        shapes, viewport = moment.drawing, framing.viewport
        if shapes is self._shapes and viewport == self._viewport:
            return
        runs = self._runs(shapes, viewport)
        if self.typesetter.overflowed:
            self.typesetter.clear()  # the atlas keeps only what this drawing needs
            runs = self._runs(shapes, viewport)
        if self.typesetter.overflowed:
            self._notices.say(
                "Some text is left out, as its glyphs do not fit. Use fewer large sizes."
            )
        # Last, so that they hide whatever pokes out of the game's area.
        runs += [(_quad(bar, _NO_TEXELS), (0, 0), (_BLACK, _BOX)) for bar in viewport.bars()]
        self.instances.write(_joined(runs))
        self._shapes, self._viewport = shapes, viewport

    def _runs(self, shapes: Sequence[AnyShape], viewport: Viewport) -> list[_Run]:
        runs, quad_count = [], 0
        for shape in shapes:
            self._beat()
            run = self._run(shape, viewport)
            quad_count += len(run[0])
            if quad_count > QUADS_MAX:
                self._notices.say(
                    f"Only the first {QUADS_MAX} letters and shapes are drawn. Draw less."
                )
                break
            runs.append(run)
        return runs

    def _run(self, shape: AnyShape, viewport: Viewport) -> _Run:
        across, down = _ANCHORS[shape.anchor]
        scale = viewport.scale
        match shape:
            case Text():
                kind = _GLYPH
                size_px = shape.size * scale
                quads, width, height = self.typesetter.layout(shape.text, size_px, across)
            case Rect():
                kind, width, height = _BOX, shape.width * scale, shape.height * scale
                quads = _quad((0, 0, width, height), _NO_TEXELS)
            case Image():
                region, zoom = self._images.region(shape.name), shape.scale * scale
                kind, width, height = _SPRITE, region.width * zoom, region.height * zoom
                quads = _quad((0, 0, width, height), region)
        x = viewport.x + shape.x * scale - width * across
        y = viewport.y + shape.y * scale - height * down
        if kind == _GLYPH:
            x, y = round(x, 0), round(y, 0)  # glyphs are crisp only on whole pixels
        return quads, (x, y), (shape.color, kind)


def _quad(box: Sequence[float], texels: Sequence[int]) -> np.ndarray:
    return np.array([(*box, *texels)], np.float64)


def _joined(runs: list[_Run]) -> np.ndarray:
    if not runs:
        return np.empty(0, _QUAD)
    quads, corners, paints = zip(*runs, strict=True)
    counts = [len(each) for each in quads]
    rows = np.empty(sum(counts), _QUAD)
    rows["color_and_kind"] = np.repeat(paints, counts, axis=0)
    numbers = rows["box_and_texels"]
    with np.errstate(over="ignore", invalid="ignore"):
        numbers[:] = np.concatenate(quads)
        numbers[:, :2] += np.repeat(corners, counts, axis=0)
    return rows.compress(np.isfinite(numbers).all(axis=1))
