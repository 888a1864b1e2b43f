"""Grids that are made from a layer of a map."""

from collections import defaultdict
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.files import Content
from tickwork.content.maps.model import Map, TileLayer
from tickwork.content.maps.solids import Stamp, sample_stamps
from tickwork.content.maps.variants import SPACING, variants_of
from tickwork.content.reading import Flaw, at
from tickwork.kernel.systems.game_files import content_of
from tickwork.kernel.systems.grids.pictures import stills_of_tile
from tickwork.kernel.systems.grids.tile_grid import Source, TileGrid
from tickwork.kernel.systems.physics.maps import level_of
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest
from tickwork.messages.grids import MapLayer, Piece

# Sample n has the key FIRST_KEY + n, and any other key is a cell's own value.
FIRST_KEY = -(2**31)
_KNOWN: WeakKeyDictionary[Content, dict[Source, "Authored"]] = WeakKeyDictionary()


class Authored:
    """A cell that still has the author's value keeps its flips, and all the tiles stacked in it."""

    def __init__(self, level: Map, source: Source) -> None:
        layers = list(level.flat_layers())
        known = [layer.name for layer in layers if isinstance(layer, TileLayer)]
        found = [
            (number, layer)
            for number, layer in enumerate(layers)
            if isinstance(layer, TileLayer) and layer.name == source.layer
        ]
        if len(found) > 1:
            raise Flaw(f"{len(found)} tile layers are named {source.layer!r}. Rename all but one.")
        if not found:
            remedy = suggest(source.layer, known)
            raise Flaw(f"there is no tile layer {source.layer[:200]!r}. {remedy}")
        self.level, self._source, (self.number, self.layer) = level, source, found[0]
        with at(f"layer {source.layer!r}"):
            self.variants = variants_of(level, self.layer)
        color = bytes((*self.layer.tint[:3], round(self.layer.tint.alpha * self.layer.opacity)))
        self.replaced = MapLayer(
            source.map, level.id, self.number, int.from_bytes(color), self.layer.blend
        )

    def keys(self, cells: np.ndarray, area: tuple[slice, slice]) -> np.ndarray:
        """For that area of a grid. It need not fit, as the map may have changed since a save."""
        values, keys = self.variants.values[area], cells.astype(np.int32)
        both = tuple(slice(min(sides)) for sides in zip(values.shape, cells.shape, strict=True))
        is_same = cells[both] == values[both]
        keys[both][is_same] = self.variants.authored[area][both][is_same] + np.int32(FIRST_KEY)
        return keys

    def sample_of(self, key: int) -> int | None:
        is_sample = key - FIRST_KEY < len(self.variants.sample_values)
        return key - FIRST_KEY if is_sample else self.variants.plain.get(key)

    def value_of(self, key: int) -> int:
        values = self.variants.sample_values
        return values[key - FIRST_KEY] if key - FIRST_KEY < len(values) else key

    def all_keys(self) -> list[int]:
        count = int(self.variants.authored.max()) + 1
        return [*range(FIRST_KEY, FIRST_KEY + count), *self.variants.plain]

    def pieces(self, key: int) -> tuple[Piece, ...]:
        if (sample := self.sample_of(key)) is None:
            return ()
        cells, grid = self.variants.samples.tiles, self.layer.grid
        column, pieces = sample * SPACING, []
        for row in range(*cells.column.searchsorted((column, column + 1))):
            corner = cells.x[row] - column * grid.cell_width, cells.y[row]
            box = np.array((*corner, cells.width[row], cells.height[row]), float)
            if stills := stills_of_tile(self.level.tiles[cells.tile[row]]):
                color = 0xFFFFFF00 | round(float(cells.opacity[row]) * 255)
                in_cells = tuple((box / ((grid.cell_width, grid.cell_height) * 2)).tolist())
                pieces.append(Piece(stills, color, in_cells, int(cells.flips[row])))
        return tuple(pieces)

    @cached_property
    def stamps(self) -> dict[int | None, list[Stamp]]:
        """For each sample, its figures in cells, measured from its own."""
        found, grid, solid = defaultdict(list), self.layer.grid, self._source.solid
        size = np.array((grid.cell_width, grid.cell_height), np.float64)
        samples = self.variants.samples
        for stamp in (
            () if solid is False else sample_stamps(self.level, self.number, samples, solid)
        ):
            for place in stamp.places:
                sample = round(place[0] / size[0] / SPACING)
                points = (stamp.points + (place - (sample * SPACING * size[0], 0))) / size
                found[sample].append(stamp._replace(points=points))
        return dict[int | None, list[Stamp]](found)

    @cached_property
    def names(self) -> dict[str, int]:
        if self.layer.values is not None:
            return {name: value for value, name in self.layer.value_names.items() if name}
        named: dict[str, Any] = {}
        for value, tile in enumerate(self.level.tiles, 1):
            named[f"{tile.tileset}#{tile.id}"] = value
            named.setdefault(tile.kind, value)
        named.pop("", None)
        return named


def authored(world: World, source: Source) -> Authored:
    known = _KNOWN.setdefault(content_of(world.blueprint), {})
    if source not in known:
        file, level = level_of(world, source.map, source.level)
        with file.blamed():
            made = Authored(level, source)
            if getattr(world.blueprint, "physics_settings", None):
                made.stamps  # noqa: B018  (so that a bad property is blamed on its file)
        known[source] = made
    return known[source]


def grid_of(world: World, source: Source, origin: tuple[float, float]) -> TileGrid:
    found = authored(world, source)
    layer, (column, row) = found.layer, found.variants.corner
    size = layer.grid.cell_width, layer.grid.cell_height
    grid = TileGrid.of(found.variants.values, cell_size=size, at=origin, visible=layer.visible)
    left, top = grid.corner_of((column, row))
    grid.at, grid.source = (left + layer.offset[0], top + layer.offset[1]), source
    return grid
