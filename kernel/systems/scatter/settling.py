"""Thinning a scatter to its layers' habitats, once, on the land that the world then has."""

from functools import cache
from math import pi

import numpy as np
from msgspec.structs import replace

from tickwork.content.land.ground import Ground, Surface
from tickwork.content.land.noise import Grid, layered
from tickwork.kernel.systems.scatter.placing import store
from tickwork.kernel.systems.spatial.outdoors import Waters, ground_in, waters_in
from tickwork.kernel.world import World
from tickwork.messages import draws, maths
from tickwork.messages.placements import LAYER_SHIFT, Records, Spread, drawn
from tickwork.messages.scatter import Habitat

_OCTAVES = 3
# The patterns repeat after so many patches, which keeps their lattice within a float32.
_PERIOD = 4096.0


def settle(world: World, entity: int, spread: Spread) -> None:
    head, records, ground = spread.head, spread.records, ground_in(world)
    is_kept, scales = np.ones(len(records.id), bool), records.scale.copy()
    for layer in head.recipe.layers:
        if not (habitat := layer.habitat):
            continue
        rows = np.flatnonzero(records.id >> LAYER_SHIFT == layer.id)
        each = spread.standing(layer, rows, {})
        vigor = _in_patches(habitat, head.seed, each.x, each.y)
        vigor *= _on_ground(habitat, ground, waters_in(world), each.x, each.y)
        chance = vigor * _on_paint(habitat, ground, each.x, each.y)
        is_kept[rows] = draws.unit(drawn(head.seed, head.room, "habitat", each.id)) < chance
        scales[rows] = np.maximum(scales[rows] * (1 - habitat.stunt * (1 - vigor)) + 0.5, 1)
    kept = Records._make(column[is_kept] for column in records._replace(scale=scales))
    store(world, entity, replace(head, is_settled=True), kept.packed())


def _on_ground(
    habitat: Habitat, ground: Surface, waters: Waters, x: np.ndarray, z: np.ndarray
) -> np.ndarray:
    height, east, south = ground.facet_at(x, z)
    rise = np.sqrt(east * east + south * south)
    # With no water over or under it, a place is as far inland as a habitat can ask.
    shore = np.minimum(height - waters.level_at(x, z), Habitat().shore_max)
    suits = (rise >= _rise(habitat.slope_min)) & (rise <= _rise(habitat.slope_max))
    suits &= (shore >= habitat.shore_min) & (shore <= habitat.shore_max)
    within = np.minimum(height - habitat.low, habitat.high - height)
    vigor: np.ndarray = suits * _thinned(within, habitat.fade)
    return vigor


def _rise(slope: float) -> float:
    return maths.sin(slope) / maths.cos(slope) if slope < pi / 2 else np.inf


def _on_paint(habitat: Habitat, ground: Surface, x: np.ndarray, z: np.ndarray) -> np.ndarray:
    painted = np.zeros(len(x))
    if isinstance(ground, Ground) and (habitat.cover or habitat.avoids_paint):
        painted = ground.painted_at(x, z, habitat.cover or None)
    return painted if habitat.cover else np.maximum(1 - 2 * painted, 0)


def _in_patches(habitat: Habitat, seed: int, x: np.ndarray, z: np.ndarray) -> np.ndarray:
    share = 1 - habitat.coverage if habitat.clearings else habitat.coverage
    if share in (0, 1):
        return np.full(len(x), float(share))
    across, down = (np.fmod(each / habitat.patch, _PERIOD).astype(np.float32) for each in (x, z))
    field, usual = layered(across, down, seed + 7919 * habitat.pattern, _OCTAVES), _usual_values()
    # Ranks are spread evenly, so that `coverage` is a share of the land.
    within = habitat.coverage - usual.searchsorted(field) / len(usual)
    return _thinned(-within if habitat.clearings else within, habitat.edge * share)


@cache
def _usual_values() -> Grid:
    down, across = np.divmod(np.arange(128 * 128, dtype=np.float32), np.float32(128))
    return np.sort(layered(across * np.float32(0.73), down * np.float32(0.73), 0, _OCTAVES))


def _thinned(within: np.ndarray, edge: float) -> np.ndarray:
    """From 0 outside, to 1 at `edge` inside."""
    thinned: np.ndarray = within.clip(0, edge) / edge if edge else (within >= 0) * 1.0
    return thinned
