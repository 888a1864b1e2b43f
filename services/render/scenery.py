"""The world's tile maps on the GPU: a draw for each layer, of the chunks that are in view."""

from collections.abc import Iterator
from math import isfinite
from typing import NamedTuple

import numpy as np

from tickwork.messages.drawing import Blend
from tickwork.messages.notices import Notices
from tickwork.services.render.camera import Eye, between, ends
from tickwork.services.render.canvas import Draw, Program, wgsl
from tickwork.services.render.chunks import QUADS_MAX, Span
from tickwork.services.render.drawn_maps import DrawnLayer
from tickwork.services.render.gpu import Gpu, Instances
from tickwork.services.render.grids import Grids, replaced_in
from tickwork.services.render.maps import HeldMap, Maps, names_in
from tickwork.services.render.playback import Moment

_PROGRAM = Program(wgsl("tiles.wgsl"), ("float32x4", "float32", "uint32x4"), ("storage",))
# The words of a layer that tiles.wgsl reads.
_RECORD = np.dtype([("place", "f4", 3), ("color_and_starts", "u4", 3)])
_RECORD_WORDS = _RECORD.itemsize // 4
_BLENDS: dict[str, Blend] = {
    "normal": "alpha", "add": "add", "multiply": "multiply", "screen": "screen",
}  # fmt: skip


class _Showing(NamedTuple):
    """One layer of one entity's map. They sort into drawing order."""

    depth: int
    entity: int
    number: int
    x: float
    y: float
    layer: DrawnLayer
    map: HeldMap
    # By its scene's clock.
    tick: int


class _InView:
    """A layer's quads on the GPU, which are replaced only as other chunks come into view."""

    def __init__(self, gpu: Gpu, notices: Notices) -> None:
        self._notices = notices
        self._held: tuple[object, Span] | None = None
        self.instances = Instances(gpu)

    def update(self, showing: _Showing, eye: Eye) -> None:
        x, y, quads = eye.x - showing.x, eye.y - showing.y, showing.layer.quads
        across, down, scale = eye.half_width, eye.half_height, showing.layer.scale
        area = (x - across) / scale, (y - down) / scale, (x + across) / scale, (y + down) / scale
        if self._held != (quads, span := quads.span(area)):
            rows = quads.quads(span)
            if len(rows) > QUADS_MAX:
                self._notices.say(f"Only {QUADS_MAX} tiles of a layer are drawn at once. Zoom in.")
            self.instances.write(rows[:QUADS_MAX])
            self._held = quads, span


class Scenery:
    def __init__(self, gpu: Gpu, maps: Maps, grids: Grids, notices: Notices) -> None:
        self._grids = grids
        self._gpu, self._maps, self._notices = gpu, maps, notices
        self._in_view: dict[tuple[int, int], _InView] = {}
        self.table = Instances(gpu, "STORAGE")
        # In drawing order: the layer of entities that each goes under, and its draw.
        self.draws: list[tuple[int, Draw]] = []
        self.is_animated = False

    def update(self, moment: Moment, eye: Eye, move_max: float) -> None:
        # A grid takes the place of a map's layer that has the same entity and number.
        found = (*self._showings(moment, eye, move_max), *self._grid_showings(moment))
        showings = sorted({(each.entity, each.number): each for each in found}.values())
        kept, self._in_view, self.draws = self._in_view, {}, []
        self._write_table(showings)
        for index, showing in enumerate(showings):
            key = showing.entity, showing.number
            in_view = self._in_view[key] = kept.get(key) or _InView(self._gpu, self._notices)
            in_view.update(showing, eye)
            quads, blend = in_view.instances, self._blend(showing.layer.blend)
            draw = Draw(_PROGRAM, (self.table.buffer,), quads, 0, quads.count, 4 * index, blend)
            self.draws.append((showing.depth, draw))

    def _blend(self, mode: str) -> Blend:
        if mode not in _BLENDS:
            self._notices.say(
                f"A map's layer with the blend mode {mode[:40]!r} is drawn as a normal one. "
                "Use add, multiply or screen."
            )
        return _BLENDS.get(mode, "alpha")

    def _showings(self, moment: Moment, eye: Eye, move_max: float) -> Iterator[_Showing]:
        for row, name in enumerate(names_in(moment)):
            view, held = moment.views["TileMap"], self._maps.held[name]
            x, y = between(*ends(moment, "TileMap", row, [], move_max), moment.lag)
            if not (isfinite(x) and isfinite(y)):
                continue
            entity, depth, step = (
                int(view[key][row]) for key in ("id", "TileMap.layer", "TileMap.layer_step")
            )
            drawn, tick = held.drawn, moment.of_row("TileMap", row).tick
            away = eye.x - x - drawn.parallax_origin[0], eye.y - y - drawn.parallax_origin[1]
            for layer in drawn.layers:
                left = x + layer.offset[0] + eye.snapped((1 - layer.parallax[0]) * away[0])
                top = y + layer.offset[1] + eye.snapped((1 - layer.parallax[1]) * away[1])
                number = layer.number
                yield _Showing(depth + number * step, entity, number, left, top, layer, held, tick)

    def _grid_showings(self, moment: Moment) -> Iterator[_Showing]:
        """One with no entity goes over the maps of its layer, as if it had a later id."""
        for rank, (_, (form, held)) in enumerate(sorted(self._grids.held.items())):
            (layer,), entity, depth = held.drawn.layers, 2**63 + rank, form.layer
            if (row := replaced_in(moment, self._maps, form)) is not None:
                entity, depth, step = (
                    int(moment.views["TileMap"][key][row])
                    for key in ("id", "TileMap.layer", "TileMap.layer_step")
                )
                depth += layer.number * step
            tick = moment.on_level(form.level).tick
            yield _Showing(depth, entity, layer.number, *form.at, layer, held, tick)

    def _write_table(self, showings: list[_Showing]) -> None:
        """A record for each layer, then each map's images and the frames of its animations."""
        parts, starts, end = [], {}, _RECORD_WORDS * len(showings)
        for key, shown in {id(each.map): each for each in showings}.items():
            drawn, images = shown.map
            parts += [images, frames := drawn.animations.words_at(shown.tick)]
            starts[key], end = (end, end + len(images)), end + len(images) + len(frames)
        rows = [
            ((each.x, each.y, each.layer.scale), (each.layer.color, *starts[id(each.map)]))
            for each in showings
        ]
        with np.errstate(over="ignore"):
            records = np.array(rows, _RECORD)
        self.table.write(np.concatenate([records.view(np.uint32), *parts]))
        self.is_animated = any(map(len, parts[1::2]))
