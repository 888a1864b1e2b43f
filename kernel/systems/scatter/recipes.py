"""Checking a recipe, and bringing it to the one form that is generated, stored and hashed."""

from collections.abc import Sequence
from math import pi
from numbers import Integral, Real
from typing import Any

import numpy as np
from msgspec.structs import replace

from tickwork.kernel.errors import WorldError
from tickwork.messages.drawing import pack_color
from tickwork.messages.placements import CANDIDATE_BITS, CELL_ZERO, on_lattice
from tickwork.messages.scatter import Bounds, Habitat, Layer, Recipe, Variant

LAYERS_MAX = VARIANTS_MAX = 256
CELL_CANDIDATES_MAX = 1 << CANDIDATE_BITS
CELL_SIZE_MAX = 2**24
UNITS_MAX = 2**30
SCALE_MAX = 65_535
LENGTH_MAX = 1e9
# Pi, however it was rounded.
ANGLE_MAX = 3.2
REGROW_SECONDS_MAX = 1e9
NAME_LENGTH_MAX = 256
# Of one call: the candidates, with a ring of cells around the area; and those times their cell's.
CANDIDATES_MAX = 2**23
COMPARISONS_MAX = 2**28
# A small layer takes as long as one of this many cells.
_CELLS_MIN = 256
_ANY, _LENGTH, _SHARE = (-LENGTH_MAX, LENGTH_MAX), (0, LENGTH_MAX), (0, 1)
# The numbers of a variant with a model, and of a habitat.
MODEL_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("trunk_radius", "trunk_height", "seen_within"), _LENGTH),
    "sway": (0, 16),
    "lean": _SHARE,
    "sink": _ANY,
}
HABITAT_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("low", "high", "shore_min", "shore_max"), _ANY),
    **dict.fromkeys(("slope_min", "slope_max"), (0, ANGLE_MAX)),
    **dict.fromkeys(("coverage", "edge", "stunt"), _SHARE),
    "fade": _LENGTH,
    "patch": (0.01, LENGTH_MAX),
}
PATTERN_MAX = 2**31 - 1
_HALVES = "half_x", "half_y"

# The least x and y in lattice units, then those after the greatest.
Area = tuple[int, int, int, int]


class RecipeError(WorldError):
    """`path` is empty, a layer's index, or that and a variant's."""

    def __init__(self, path: tuple[int, ...], field: str, cause: str) -> None:
        place = "".join(f"{n}[{at}]." for n, at in zip(("layers", "variants"), path, strict=False))
        super().__init__(f"scatter: {place}{field} {cause}")
        self.path, self.field, self.cause = path, field, cause


def whole(value: Any, low: int, high: int, field: str, path: tuple[int, ...] = ()) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        cause = f"must be a whole number from {low} to {high}, not {value!r:.60}"
        raise RecipeError(path, field, cause)
    return int(value)


def number(value: Any, low: float, high: float, field: str, path: tuple[int, ...] = ()) -> float:
    given: Any = value
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= given <= high:
        cause = f"must be a number from {low:g} to {high:g}, not {value!r:.60}"
        raise RecipeError(path, field, cause)
    return float(given) + 0.0


def flag(value: Any, field: str, path: tuple[int, ...]) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise RecipeError(path, field, f"must be true or false, not {value!r:.60}")
    return bool(value)


def name(value: Any, field: str, path: tuple[int, ...] = (), shortest: int = 1) -> str:
    if not (isinstance(value, str) and shortest <= len(value) <= NAME_LENGTH_MAX):
        cause = f"must be a name of {shortest} to {NAME_LENGTH_MAX} letters, not {value!r:.60}"
        raise RecipeError(path, field, cause)
    if any("\ud800" <= letter <= "\udfff" for letter in value):
        raise RecipeError(path, field, f"must be valid Unicode, not {value!r:.60}")
    return str(value)


def bounds(given: Any, field: str) -> Bounds:
    if not isinstance(given, Sequence | np.ndarray) or len(given) != 4:
        raise RecipeError((), field, f"must be (min_x, min_y, max_x, max_y), not {given!r:.60}")
    min_x, min_y, max_x, max_y = (number(each, -LENGTH_MAX, LENGTH_MAX, field) for each in given)
    return min_x, min_y, max_x, max_y


def checked(recipe: Recipe) -> Recipe:
    """With plain numbers, packed colours and its layers in the order of their ids."""
    if not isinstance(recipe, Recipe):
        raise WorldError(f"scatter: {recipe!r:.60} is not a tw.scatter.Recipe")
    units = whole(recipe.units_per_metre, 1, 1000, "units_per_metre")
    margin = number(recipe.keep_out_margin, 0, LENGTH_MAX, "keep_out_margin")
    region = bounds(recipe.region, "region")
    area = area_of(Recipe(region, (), units), region)
    if area[0] >= area[2] or area[1] >= area[3]:
        cause = f"{region} is empty. Each min must be at least one lattice unit below its max."
        raise RecipeError((), "region", cause)
    if (farthest := max(map(abs, area))) > UNITS_MAX:
        cause = f"reaches {farthest} lattice units, and may {UNITS_MAX}. Lower units_per_metre."
        raise RecipeError((), "region", cause)
    layers: dict[int, Layer] = {}
    for index, given in enumerate(_listed(recipe.layers, Layer, LAYERS_MAX, "layers", ())):
        layer = _layer(given, (index,), farthest)
        if layers.setdefault(layer.id, layer) is not layer:
            raise RecipeError((index,), "id", f"{layer.id} is repeated. Each layer needs its own.")
    return Recipe(region, tuple(layers[each] for each in sorted(layers)), units, margin)


def area_of(recipe: Recipe, metres: Bounds) -> Area:
    left, top, right, bottom = on_lattice(recipe, metres).tolist()
    return left, top, right, bottom


def cells_of(layer: Layer, area: Area) -> tuple[range, range]:
    size, (left, top, right, bottom) = layer.cell_size, area
    return range(left // size, -(-right // size)), range(top // size, -(-bottom // size))


def check_work(recipe: Recipe, area: Area) -> None:
    """By arithmetic alone, so a refusal is immediate."""
    candidates = comparisons = 0
    for layer in recipe.layers:
        across, down = cells_of(layer, area)
        count = max((len(across) + 2) * (len(down) + 2), _CELLS_MIN) * layer.candidates
        candidates += count
        if any(variant.exclusion_radius for variant in layer.variants):
            comparisons += count * layer.candidates
    remedy = "Use larger cells, fewer candidates or a smaller region."
    if candidates > CANDIDATES_MAX:
        cause = f"has {candidates:,} candidates, and may have {CANDIDATES_MAX:,}. {remedy}"
        raise RecipeError((), "region", cause)
    if comparisons > COMPARISONS_MAX:
        cause = f"needs {comparisons:,} comparisons, and may {COMPARISONS_MAX:,}. {remedy}"
        raise RecipeError((), "region", cause)


def _listed(given: Any, kind: type, most: int, field: str, path: tuple[int, ...]) -> Sequence[Any]:
    if not (isinstance(given, Sequence) and all(isinstance(each, kind) for each in given)):
        raise RecipeError(path, field, f"must be a list of {kind.__name__}, not {given!r:.60}")
    if not 1 <= len(given) <= most:
        raise RecipeError(path, field, f"must number from 1 to {most}, not {len(given)}")
    return given


def _layer(layer: Layer, path: tuple[int, ...], farthest: int) -> Layer:
    size = whole(layer.cell_size, 1, CELL_SIZE_MAX, "cell_size", path)
    if farthest // size > CELL_ZERO - 4:
        cause = f"{size} puts the region over {CELL_ZERO - 4} cells from the origin. Raise it."
        raise RecipeError(path, "cell_size", cause)
    given = _listed(layer.variants, Variant, VARIANTS_MAX, "variants", path)
    variants = tuple(_variant(each, (*path, index), size) for index, each in enumerate(given))
    if not any(variant.weight for variant in variants):
        raise RecipeError((*path, 0), "weight", "is 0 for all the layer's variants. Raise one.")
    low = whole(layer.min_scale, 1, SCALE_MAX, "min_scale", path)
    high = whole(layer.max_scale, 1, SCALE_MAX, "max_scale", path)
    if low > high:
        raise RecipeError(path, "min_scale", f"{low} is above max_scale {high}. Swap them.")
    return Layer(
        whole(layer.id, 0, LAYERS_MAX - 1, "id", path),
        size,
        variants,
        whole(layer.candidates, 1, CELL_CANDIDATES_MAX, "candidates", path),
        low,
        high,
        flag(layer.harvestable, "harvestable", path),
        number(layer.regrow_seconds, 0, REGROW_SECONDS_MAX, "regrow_seconds", path),
        min(number(layer.max_angle, 0, ANGLE_MAX, "max_angle", path), pi),
        number(layer.shade, 0, 1, "shade", path),
        whole(layer.draw_layer, -(2**15), 2**15 - 1, "draw_layer", path),
        None if layer.habitat is None else _habitat(layer.habitat, path),
    )


def _habitat(given: Habitat, path: tuple[int, ...]) -> Habitat:
    if not isinstance(given, Habitat):
        raise RecipeError(path, "habitat", f"must be a tw.scatter.Habitat, not {given!r:.60}")
    numbers = _numbers(given, HABITAT_RANGES, path, "habitat.")
    for low, high in ("low", "high"), ("slope_min", "slope_max"), ("shore_min", "shore_max"):
        if numbers[low] > numbers[high]:
            cause = f"{numbers[low]:g} is above {high} {numbers[high]:g}. Lower it."
            raise RecipeError(path, f"habitat.{low}", cause)
    return Habitat(
        avoids_paint=flag(given.avoids_paint, "habitat.avoids_paint", path),
        cover=name(given.cover, "habitat.cover", path, shortest=0),
        pattern=whole(given.pattern, 0, PATTERN_MAX, "habitat.pattern", path),
        clearings=flag(given.clearings, "habitat.clearings", path),
        **numbers,
    )


def _numbers(
    given: Any, ranges: dict[str, tuple[float, float]], path: tuple[int, ...], prefix: str = ""
) -> dict[str, Any]:
    return {key: number(getattr(given, key), *ranges[key], prefix + key, path) for key in ranges}


def _variant(variant: Variant, path: tuple[int, ...], cell_size: int) -> Variant:
    radius = whole(variant.exclusion_radius, 0, CELL_SIZE_MAX, "exclusion_radius", path)
    if radius > cell_size:
        cause = f"{radius} is above the layer's cell_size {cell_size}. Use larger cells."
        raise RecipeError(path, "exclusion_radius", cause)
    try:
        color = pack_color(variant.color)
    except ValueError as error:
        raise RecipeError(path, "color", str(error)) from None
    numbers = _numbers(variant, MODEL_RANGES, path)
    if model := name(variant.model, "model", path, shortest=0):
        if variant.image:
            raise RecipeError(path, "image", "is not drawn with a model. Remove one of the two.")
        halves = {key: variant.trunk_radius for key in _HALVES if getattr(variant, key) is None}
        variant = replace(variant, **halves)
    return Variant(
        number(variant.half_x, 0, LENGTH_MAX, "half_x", path),
        number(variant.half_y, 0, LENGTH_MAX, "half_y", path),
        color,
        radius,
        number(variant.weight, 0, LENGTH_MAX, "weight", path),
        name(variant.image, "image", path, shortest=0),
        model,
        floats=flag(variant.floats, "floats", path),
        casts_shadow=flag(variant.casts_shadow, "casts_shadow", path),
        **numbers,
    )
