"""A drawing sorted by space and kind of shape, with a table of its settings."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from tickwork.messages.drawing import (
    POINT_BYTES,
    AnyShape,
    Blend,
    Blob,
    Compute,
    Graphics,
    Image,
    Keep,
    Lines,
    Look,
    Panel,
    Pixels,
    Points,
    Polygon,
    Setting,
    Text,
)
from tickwork.messages.notices import Notices
from tickwork.services.render.figures import band_counts
from tickwork.services.render.pins import Pins
from tickwork.services.render.playback import Moment

QUADS_MAX = 1 << 20
# A quad's kind has the number of its setting above it.
SETTING_SHIFT = 8
# Adding is alpha blending of a colour with no alpha, so it needs no draw of its own.
BLENDS: tuple[Blend, ...] = ("alpha", "multiply", "screen")
_BLEND_NUMBERS = {"add": 0} | {blend: number for number, blend in enumerate(BLENDS)}
_FAR = 1e30
_UNCLIPPED = (-_FAR, -_FAR, _FAR, _FAR)
_PIN, _PIN_PLACE = slice(8, 12), slice(8, 10)

# For each kind of shape, their places in the drawing and the shapes themselves.
Layer = dict[type[AnyShape], tuple[np.ndarray, list[Any]]]
# From ids, or -1, and 3D points measured from them, to the places in the 2D world that show them.
Project = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Staging:
    def __init__(self, shapes: Sequence[AnyShape], notices: Notices) -> None:
        self.shapes, self._notices = shapes, notices
        # The first is that of the letterbox's bars too.
        numbers: dict[Setting | None, int] = {None: 0}
        self.setting_numbers = np.array(
            [numbers.setdefault(shape.setting, len(numbers)) for shape in shapes], np.uint32
        )
        settings = [setting or Setting() for setting in numbers]
        self.blends = np.array([_BLEND_NUMBERS[setting.blend] for setting in settings])
        self._table = _table(settings)
        pinned = {
            number: setting.entity
            for number, setting in enumerate(settings)
            if setting.world and setting.entity is not None and not setting.point
        }
        self._pinned, self._pins = list(pinned), Pins(list(pinned.values())) if pinned else None
        in_3d = {number: each for number, each in enumerate(settings) if each.world and each.point}
        self._in_3d, self._points = list(in_3d), np.array([each.point for each in in_3d.values()])
        self._ids = np.array(
            [-1 if each.entity is None else each.entity for each in in_3d.values()]
        )

        kinds = _by_kind(shapes)
        if (count := _count_within_limit(kinds, len(shapes))) < len(shapes):
            notices.say(f"Only the first {QUADS_MAX} letters and shapes are drawn. Draw less.")
            kinds = _by_kind(shapes[:count])
        self.uses_buffers = not kinds.keys().isdisjoint((Keep, Compute, Points, Pixels))
        for unseen in Blob, Keep, Compute, Look, Graphics:
            kinds.pop(unseen, None)
        self.image_names = {
            shape.name for kind in (Image, Panel) if kind in kinds for shape in kinds[kind][1]
        }
        if Points in kinds:
            self.image_names |= {shape.image for shape in kinds[Points][1] if shape.image}
        # The places of those that are drawn from buffers, each by a draw of its own.
        self.from_buffers: list[int] = sorted(
            at for kind in (Points, Pixels) if kind in kinds for at in kinds[kind][0].tolist()
        )
        in_world = np.array([setting.world for setting in settings]).take(self.setting_numbers)
        self.world, self.picture = _those(kinds, in_world), _those(kinds, ~in_world)

    def settings(self, moment: Moment, move_max: float, project: Project) -> np.ndarray:
        """`Setting` in shapes.wgsl, for each."""
        if self._in_3d:
            self._table[self._in_3d, _PIN_PLACE] = project(self._ids, self._points)
        if self._pins:
            places = self._table[self._pinned, _PIN] = self._pins.places(moment, move_max)
            if np.isnan(places).any():
                self._notices.say(
                    "Some shapes are left out, as they are pinned to an entity that is not drawn. "
                    "Give it a Pos and a Sprite, Box or Circle, which may be transparent."
                )
        return self._table


def _table(settings: list[Setting]) -> np.ndarray:
    clips = [(*(each.clip or _UNCLIPPED), *(each.world_clip or _UNCLIPPED)) for each in settings]
    rows = [
        (*clip, 0, 0, 0, 0, each.blend != "add", 0, 0, 0)
        for clip, each in zip(clips, settings, strict=True)
    ]
    table: np.ndarray = np.nan_to_num(np.array(rows).clip(-_FAR, _FAR)).astype(np.float32)
    return table


def _by_kind(shapes: Sequence[AnyShape]) -> Layer:
    types = list(map(type, shapes))
    if len(kinds := set(types)) == 1:
        return {types[0]: (np.arange(len(shapes)), list(shapes))}
    places = {kind: [place for place, each in enumerate(types) if each is kind] for kind in kinds}
    return {kind: (np.array(some), [shapes[at] for at in some]) for kind, some in places.items()}


def _those(kinds: Layer, wanted: np.ndarray) -> Layer:
    if wanted.all():
        return kinds
    return {
        kind: (places[kept], list(compress(shapes, kept.tolist())))
        for kind, (places, shapes) in kinds.items()
        if (kept := wanted.take(places)).any()
    }


def _count_within_limit(kinds: Layer, count: int) -> int:
    """By the most quads, or edges of polygons, that each shape could become."""
    costs = np.ones(count, np.int64)
    for kind, (places, shapes) in kinds.items():
        if kind is Text:
            costs[places] = [len(shape.text) for shape in shapes]
        elif kind in (Lines, Polygon):
            points = np.array([len(shape.points) for shape in shapes]) // POINT_BYTES
            costs[places] = points * (band_counts(points) if kind is Polygon else 1)
    return int(costs.cumsum().searchsorted(QUADS_MAX, "right"))
