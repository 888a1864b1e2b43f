"""The placements that have a `PlacementOutline`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tickwork.messages.placements import LAYER_SHIFT
from tickwork.services.render.playback import Columns
from tickwork.services.render.spatial.forest.lists import Lists
from tickwork.services.render.spatial.forest.plots import Plot
from tickwork.services.render.spatial.forest.records import (
    MARK_RIM,
    POSE_MARKS,
    constant,
    record,
    uploaded,
)
from tickwork.services.render.spatial.passes import Computing, Drawing
from tickwork.services.render.spatial.studio import Studio

MARKS_MAX = 256
_RUNS_MAX = constant("RUNS_MAX")
_FIELDS = [
    f"PlacementOutline.{each}" for each in ("room", "placement", "ordinal", "color", "width")
]


class Marks:
    def __init__(
        self,
        studio: Studio,
        lists: Lists,
        plots: Sequence[Plot],
        outlines: Columns,
        names: Sequence[str],
    ) -> None:
        if len(outlines["id"]) > MARKS_MAX:
            studio.notices.say(f"Only {MARKS_MAX} placements are outlined at once.")
        rows = outlines["id"].argsort()[:MARKS_MAX]
        wanted = zip(*(outlines[key][rows].tolist() for key in _FIELDS if len(rows)), strict=True)
        marks = [
            (place, lists.tables.first_species[plot, placement >> LAYER_SHIFT], color, width)
            for room, placement, ordinal, color, width in wanted
            for plot in plots
            if plot.sent.head.room == names[room] and 0 < width < np.inf
            for place in _standing(plot, placement, ordinal)
        ][:MARKS_MAX]
        self._studio, self.count = studio, len(marks)
        draws_bytes = self.count * _RUNS_MAX * record("IndexedDraw").itemsize
        self._own: dict[str, Any] = lists.resources | {
            "marks": uploaded(studio, np.array(marks, record("Mark"))),
            "stances": studio.buffer(self.count * record("Stance").itemsize),
            "mesh_draws": studio.buffer(draws_bytes, "STORAGE|INDIRECT"),
        }

    def pose(self, work: Computing) -> None:
        work.run(POSE_MARKS, (self.count,), **self._own)

    def draw(self, drawing: Drawing) -> None:
        drawing.use(MARK_RIM, **self._own)
        drawing.raw.set_index_buffer(self._studio.resources["stored_indices"], "uint32")
        drawing.indexed_indirect(self._own["mesh_draws"], 0, self.count * _RUNS_MAX)


def _standing(plot: Plot, placement: int, ordinal: int) -> Iterator[int]:
    """Its place in the arena, if it is there and has that ordinal."""
    assert plot.chunked
    for layer in (each for each in plot.layers if each.id == placement >> LAYER_SHIFT):
        rows = plot.spread.rows_of(layer, np.array([placement]))
        if plot.spread.standing(layer, rows, plot.tombstones).ordinal.tolist() == [ordinal]:
            yield int(plot.places(plot.chunked.slots[rows[0]]))
