"""A scatter's recipe, and what a service that draws is told of the world's scatters."""

from collections.abc import Mapping, Sequence
from math import pi
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from msgspec import Struct, msgpack, to_builtins

if TYPE_CHECKING:
    from tickwork.messages.drawing import ColorLike
else:
    ColorLike = Any  # msgspec cannot tell its two tuples apart

# The least x and y, then the greatest.
Bounds = tuple[float, float, float, float]


class Variant(Struct, frozen=True, forbid_unknown_fields=True):
    """One look of a layer, tinted by `color`: a box, an image stretched to it or a model."""

    # In metres, at a scale of 1000. A model may leave them out, and is then found by its trunk.
    half_x: float | None = None
    half_y: float | None = None
    color: ColorLike = "white"
    # In lattice units. No other placement of the layer is nearer.
    exclusion_radius: int = 0
    weight: float = 1.0
    image: str = ""
    # `models/<model>`, which stands on the ground in 3D. The scatter's y is the world's z.
    model: str = ""
    # The cylinder that walkers cannot enter. With no radius there is none.
    trunk_radius: float = 0.0
    trunk_height: float = 2.0
    # How far the wind bends it. 1 suits a tree.
    sway: float = 0.0
    # From 0, which is upright, to 1, which is square to the slope.
    lean: float = 0.0
    sink: float = 0.0
    # Whether it lies on any water that covers its ground.
    floats: bool = False
    casts_shadow: bool = True
    # The metres from which it is seen. With 0, that goes by its size.
    seen_within: float = 0.0


class Habitat(Struct, frozen=True, forbid_unknown_fields=True):
    """Where a layer grows on the terrain. Lengths are the world's metres."""

    # Of the ground. It thins out within `fade` of either.
    low: float = -1e6
    high: float = 1e6
    fade: float = 0.0
    # In radians from level.
    slope_min: float = 0.0
    slope_max: float = 1.6
    # The ground's height above the water. A negative one is a depth.
    shore_min: float = 0.0
    shore_max: float = 1e6
    # It keeps off what landforms paint, but for `cover`, which is then the only place it grows.
    avoids_paint: bool = True
    cover: str = ""
    # The share of the land that is in patches, about `patch` wide.
    coverage: float = 1.0
    patch: float = 60.0
    # Layers with the same `pattern` and `patch` have the same patches.
    pattern: int = 0
    # Whether it grows between the patches instead.
    clearings: bool = False
    # How much of a patch is thinning edge, and how much smaller the outermost placements are.
    edge: float = 0.3
    stunt: float = 0.3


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
    habitat: Habitat | None = None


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
    # False until its layers' habitats have been applied, as the tick that placed it ends.
    is_settled: bool = True


def packed_head(head: Head) -> bytes:
    """As a world stores it. What only 3D uses is left out where unused, and so is in no hash."""
    plain = _sparse(to_builtins(head), Head, "is_settled")
    for layer in plain["recipe"]["layers"]:
        for variant in _sparse(layer, Layer, "habitat")["variants"]:
            _sparse(variant, Variant, "model")
    return msgpack.encode(plain)


def _sparse(plain: dict[str, Any], kind: type[Struct], first: str) -> dict[str, Any]:
    """Drops the fields from `first` on that have their defaults."""
    names = kind.__struct_fields__
    optional = names[names.index(first) :]
    for name, default in zip(optional, kind.__struct_defaults__[-len(optional) :], strict=True):
        if plain[name] == default:
            del plain[name]
    return plain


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
