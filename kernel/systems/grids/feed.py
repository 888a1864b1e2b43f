"""The world's grids for a service that draws them, as the chunks changed since it last heard."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tickwork.kernel.systems.grids.held import held_in
from tickwork.kernel.systems.grids.pictures import authored_of, pieces_for
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.world import World
from tickwork.messages import grids
from tickwork.messages.grids import GridChange, GridForm, chunk_area, differing


@dataclass
class _Sent:
    meaning: tuple[Any, ...]
    form: GridForm | None = None
    chunks: Sequence[bytes] = ()
    keys: set[int] = field(default_factory=set)


class GridFeed:
    def __init__(self, world: World) -> None:
        self._world = world
        self._sent: dict[str, _Sent] = {}

    def changes(self) -> dict[str, GridChange | None]:
        """None is for one that has gone."""
        now = held_in(self._world)
        changes: dict[str, GridChange | None] = {n: None for n in self._sent if n not in now}
        for name in changes:
            del self._sent[name]
        for name, (grid, level) in now.items():
            if change := self._change(name, grid, level):
                changes[name] = change
        return changes

    def _change(self, name: str, grid: TileGrid, level: int) -> GridChange | None:
        sent, source = self._sent.get(name), authored_of(self._world, grid)
        if sent is None or sent.meaning != grid.meaning():
            sent = self._sent[name] = _Sent(grid.meaning())
        placing = (
            grid.cell_size,
            grid.at,
            grid.layer,
            grid.visible and level >= self._world.scope.shown,
        )
        form = GridForm(
            grid.width, grid.height, *placing, level, source.replaced if source else None
        )
        change, chunks = GridChange(form, fresh=sent.form is None), grid.chunks()
        for index in differing(sent.chunks, chunks):
            data = chunks[index]
            if source:
                area = chunk_area(index, grid.width)
                data = grids.pack_chunk(source.keys(chunk_cells(grid, index), area))
            change.chunks[index] = data
            for key in set(grids.chunk_values(data).tolist()) - sent.keys:
                sent.keys.add(key)
                if pieces := pieces_for(self._world, grid, key):
                    change.looks[key] = pieces
        is_news = change.chunks or form != sent.form
        sent.form, sent.chunks = form, chunks
        return change if is_news else None


def chunk_cells(grid: TileGrid, index: int) -> np.ndarray:
    rows, columns = chunk_area(index, grid.width)
    return grid.codes((columns.start, rows.start), (grids.CHUNK, grids.CHUNK))
