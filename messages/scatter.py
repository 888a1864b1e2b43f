"""A scatter's recipe, and what a service that draws is told of the world's scatters."""

from collections.abc import Mapping, Sequence
from math import pi
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from msgspec import Struct

if TYPE_CHECKING:
    from tickwork.messages.drawing import ColorLike
else:
    ColorLike = Any  # msgspec cannot tell its two tuples apart

# The least x and y, then the greatest.
Bounds = tuple[float, float, float, float]


class Variant(Struct, frozen=True, forbid_unknown_fields=True):
    """One look of a layer: a box, or `images/<image>` stretched to it and tinted by `color`."""

    # In metres, at a scale of 1000.
    half_x: float
    half_y: float
    color: ColorLike = "white"
    # In lattice units. No other placement of the layer is nearer.
    exclusion_radius: int = 0
    weight: float = 1.0
    image: str = ""


class Layer(Struct, frozen=True, forbid_unknown_fields=True):
    """Tries `candidates` points in each cell. Never give a retired `id` to another layer."""

    id: int
    # In lattice units.
    cell_size: int
    variants: Sequence[Variant]
    candidates: int = 1
    # In thousandths.
    min_scale: int = 1000
    max_scale: int = 1000
    harvestable: bool = False
    # 0 is for never.
    regrow_seconds: float = 5.0
    # In radians, to either side.
    max_angle: float = pi
    # The most that the cosmetic tint darkens one, as a share.
    shade: float = 0.2
    # Added to the layer on which the scatter is placed.
    draw_layer: int = 0


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    """`region` is (min_x, min_y, max_x, max_y). It and the margin are in metres."""

    region: Bounds
    layers: Sequence[Layer]
    units_per_metre: int = 1
    keep_out_margin: float = 0.0


class Head(Struct, frozen=True):
    """All of a scatter in a world but its placements."""

    room: str
    seed: int
    recipe: Recipe
    # Where its origin is, and how long a metre is, in the units of `Pos`.
    at: tuple[float, float] = (0.0, 0.0)
    scale: float = 1.0
    flip_y: bool = False
    layer: int = -1


class ScatterChange(Struct, omit_defaults=True):
    """With a head and its placements' bytes, it starts afresh."""

    visible: bool = True
    whole: tuple[Head, np.ndarray] | None = None
    # By a placement's id. None is for one that is forgotten.
    tombstones: dict[int, bytes | None] = {}


class SentScatter(NamedTuple):
    head: Head
    data: np.ndarray
    visible: bool = True
    tombstones: Mapping[int, bytes] = {}


def apply_tombstones(held: dict[int, bytes], changed: Mapping[int, bytes | None]) -> None:
    for placement, tombstone in changed.items():
        if tombstone is None:
            held.pop(placement, None)
        else:
            held[placement] = tombstone


def scatters_after(
    changes: Mapping[int, ScatterChange | None], before: Mapping[int, SentScatter]
) -> Mapping[int, SentScatter]:
    """Whatever is unchanged stays the same object."""
    if not changes:
        return before
    after = dict(before)
    for entity, change in changes.items():
        if change is None:
            after.pop(entity, None)
            continue
        sent = SentScatter(*change.whole) if change.whole else after[entity]
        tombstones = dict(sent.tombstones)
        apply_tombstones(tombstones, change.tombstones)
        after[entity] = SentScatter(sent.head, sent.data, change.visible, tombstones)
    return after
