"""The trunks of scatters, as cylinders."""

from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.land.ground import Surface
from tickwork.kernel.systems.animation.access import groups
from tickwork.kernel.systems.scatter.finding import Found, Placement, rows_for, standing_in
from tickwork.kernel.systems.scatter.placing import spreads_from
from tickwork.kernel.systems.spatial.circles import RADIUS_MAX, Circles
from tickwork.kernel.systems.spatial.cylinders import Cylinders
from tickwork.kernel.systems.spatial.outdoors import waters_in
from tickwork.kernel.world import World
from tickwork.messages.placements import LAYER_SHIFT, Spread
from tickwork.messages.scatter import Layer

_NONE = np.empty(0, np.intp), Cylinders(np.empty(0, np.int64), *np.empty((5, 0)))
# Around every trunk that a scatter has or could regrow, under the row of its placement.
_OUTLINES: WeakKeyDictionary[Spread, Circles] = WeakKeyDictionary()


class Wood:
    """One scatter. The id of a trunk is the row of its placement."""

    def __init__(self, world: World, ground: Surface, spread: Spread) -> None:
        self._world, self._ground, self._spread = world, ground, spread
        if spread not in _OUTLINES:
            _OUTLINES[spread] = _outlines(spread)
        self.outlines = _OUTLINES[spread]

    def touching(
        self, x: np.ndarray, z: np.ndarray, radius: np.ndarray, strip_max: int = 2**31
    ) -> list[tuple[np.ndarray, Cylinders]]:
        """For each layer, the indices of the given circles, and the trunks that they may touch."""
        given, ours = self.outlines.touching(x, z, radius, strip_max)
        rows = self.outlines.ids.take(ours)
        return [
            self._trunks(self._spread.layers[layer], given[chosen], rows[chosen])
            for layer, chosen in groups(self._spread.records.id.take(rows) >> LAYER_SHIFT)
        ]

    def placement(self, row: int) -> Placement:
        spread = self._spread
        layer = spread.layers[int(spread.records.id[row]) >> LAYER_SHIFT]
        standing = standing_in(self._world, spread, layer, np.array([row]))
        return Found([rows_for(spread, layer, standing)])[0]

    def _trunks(
        self, layer: Layer, given: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, Cylinders]:
        standing = standing_in(self._world, self._spread, layer, np.unique(rows))
        if not len(standing.id):
            return _NONE
        looks = [(v.trunk_radius, v.trunk_height - v.sink, v.floats) for v in layer.variants]
        radius, height, floats = np.array(looks).take(standing.variant, axis=0).T
        scale = standing.scale * self._spread.head.scale
        radius = np.minimum(radius * scale, RADIUS_MAX)
        foot = self._ground.height_at(standing.x, standing.y)
        if np.count_nonzero(floats):
            level = waters_in(self._world).level_at(standing.x, standing.y)
            foot = np.where(floats, np.maximum(foot, level), foot)
        ids = self._spread.records.id.take(rows)
        places = np.minimum(standing.id.searchsorted(ids), len(standing.id) - 1)
        (kept,) = ((standing.id.take(places) == ids) & (radius.take(places) > 0)).nonzero()
        # It reaches down as far as a steep slope falls across it.
        columns = standing.x, standing.y, radius, foot - 2 * radius, foot + height * scale
        return given[kept], Cylinders(rows[kept], *np.array(columns).take(places[kept], axis=1))


def woods_in(world: World, ground: Surface) -> list[Wood]:
    woods = (Wood(world, ground, spread) for spread in spreads_from(world, world.scope.floor))
    return [wood for wood in woods if len(wood.outlines.ids)]


def _outlines(spread: Spread) -> Circles:
    layers, parts = spread.records.id >> LAYER_SHIFT, [np.empty((4, 0))]
    for layer in spread.layers.values():
        if widest := max(each.trunk_radius for each in layer.variants):
            rows = np.flatnonzero(layers == layer.id)
            every = spread.standing(layer, rows, {})
            radius = np.minimum(widest * every.scale * spread.head.scale, RADIUS_MAX)
            parts.append(np.array([every.x, every.y, radius, rows]))
    x, z, radius, rows = np.concatenate(parts, axis=1)
    return Circles(x, z, radius, rows.astype(np.int64))
