"""A recipe as the entities of a world file."""

from math import pi
from operator import attrgetter
from typing import Any

from msgspec.structs import asdict

from tickwork.content.worlds.document import Document, Problem, Record
from tickwork.content.worlds.rules import Rule
from tickwork.kernel.component import Component
from tickwork.kernel.fields import Color, f32
from tickwork.kernel.systems.scatter import recipes
from tickwork.kernel.systems.worlds.schema import Part
from tickwork.messages.scatter import Bounds, Habitat, Layer, Recipe, Variant

SCATTER, LAYER, VARIANT = "scatter", "scatter_layer", "scatter_variant"
MODEL, HABITAT = "scatter_model", "scatter_habitat"
_EDGES = ("min_x", "min_y", "max_x", "max_y")
_CHANNELS = ("red", "green", "blue")


class ScatterRegion(Component):
    """Where a scatter lies, in metres, and how fine its lattice is."""

    units_per_metre: int
    min_x: f32
    min_y: f32
    max_x: f32
    max_y: f32
    keep_out_margin: f32


class ScatterLayer(Component):
    """Tries `candidates` points in each cell. Scales are in thousandths."""

    layer: int
    cell_size: int
    candidates: int
    min_scale: int
    max_scale: int
    harvestable: bool = False
    regrow_seconds: float = 5.0
    max_angle: float = pi
    shade: float = 0.2
    draw_layer: int = 0


class ScatterVariant(Component):
    """One look of a layer. Channels are from 0 to 1, or all whole and up to 255."""

    layer: int
    exclusion_radius: int
    half_x: f32
    half_y: f32
    red: f32
    green: f32
    blue: f32
    weight: float = 1.0
    image: str = ""


class ScatterModel(Component):
    """One look of a layer in 3D. With a negative half, it is found by its trunk."""

    layer: int
    model: str
    exclusion_radius: int = 0
    weight: float = 1.0
    color: Color = "white"
    half_x: float = -1.0
    half_y: float = -1.0
    trunk_radius: float = 0.0
    trunk_height: float = 2.0
    sway: float = 0.0
    lean: float = 0.0
    sink: float = 0.0
    floats: bool = False
    casts_shadow: bool = True
    seen_within: float = 0.0


# The fields and defaults of `Habitat`.
ScatterHabitat: Any = type(
    "ScatterHabitat",
    (Component,),
    {
        "__doc__": "Where the layer of its entity grows.",
        "__module__": __name__,
        "__annotations__": dict(Habitat.__annotations__),
        **asdict(Habitat()),
    },
)


def _optional(low: float | None = None, high: float | None = None) -> Rule:
    return Rule(required=False, min=low, max=high)


_ID, _SCALE = Rule(min=0, max=recipes.LAYERS_MAX - 1), Rule(min=1, max=recipes.SCALE_MAX)
_REGION_RULES = {"units_per_metre": Rule(min=1, max=1000), "keep_out_margin": Rule(min=0)}
_LAYER_RULES = {
    "layer": Rule(min=_ID.min, max=_ID.max, unique=True),
    "cell_size": Rule(min=1, max=recipes.CELL_SIZE_MAX),
    "candidates": Rule(min=1, max=recipes.CELL_CANDIDATES_MAX),
    "min_scale": _SCALE,
    "max_scale": _SCALE,
    "harvestable": _optional(),
    "regrow_seconds": _optional(0, recipes.REGROW_SECONDS_MAX),
    "max_angle": _optional(0, recipes.ANGLE_MAX),
    "shade": _optional(0, 1),
    "draw_layer": _optional(-(2**15), 2**15 - 1),
}
_VARIANT_RULES = {
    "layer": _ID,
    "exclusion_radius": Rule(min=0, max=recipes.CELL_SIZE_MAX),
    "half_x": Rule(min=0),
    "half_y": Rule(min=0),
    **dict.fromkeys(_CHANNELS, Rule(min=0, max=255)),
    "weight": _optional(0, recipes.LENGTH_MAX),
    "image": _optional(),
}
# For a schema's components. They are read by `recipe_of`, and not spawned.
PARTS = {
    SCATTER: Part(ScatterRegion, fields=_REGION_RULES, most=1, spawned=False),
    LAYER: Part(ScatterLayer, fields=_LAYER_RULES, most=recipes.LAYERS_MAX, spawned=False),
    VARIANT: Part(ScatterVariant, fields=_VARIANT_RULES, spawned=False),
}
_MODEL_RULES = {name: _optional() for name in ScatterModel.__annotations__} | {
    "layer": _ID,
    "model": Rule(),
    **{name: _optional(*limits) for name, limits in recipes.MODEL_RANGES.items()},
}
_HABITAT_RULES = {
    name: _optional(*recipes.HABITAT_RANGES.get(name, ())) for name in Habitat.__struct_fields__
}
# Those, and what a scatter in 3D needs.
MODEL_PARTS = PARTS | {
    MODEL: Part(ScatterModel, fields=_MODEL_RULES, excludes=[VARIANT], spawned=False),
    HABITAT: Part(ScatterHabitat, fields=_HABITAT_RULES, needs=[LAYER], spawned=False),
}


def recipe_of(
    document: Document, *, within: Bounds | None = None, harvestable_max: int | None = None
) -> Recipe | None:
    """None if it has no scatter. As a schema's check, it gives each refusal its place in the file.

    `within` is the level's bounds, and `harvestable_max` a game's limit on such layers.
    """
    layers, variants = document.having(LAYER), _by_layer(document)
    if not (scatters := document.having(SCATTER)):
        if layers:
            raise Problem(f"no entity has {SCATTER!r}. Add one, with the region.", layers[0], LAYER)
        return None
    scatter = scatters[0]
    if not layers:
        raise Problem(f"no entity has {LAYER!r}. Add one, or remove this.", scatter, SCATTER)
    _check_harvestable(layers, harvestable_max)
    fields = scatter.components[SCATTER]
    region = recipes.bounds([fields[edge] for edge in _EDGES], "region")
    _check_region(scatter, region, within)
    made = [_layer(layer, variants[layer.id]) for layer in layers]
    try:
        recipe = Recipe(region, made, fields["units_per_metre"], fields["keep_out_margin"])
        recipe = recipes.checked(recipe)
        recipes.check_work(recipe, recipes.area_of(recipe, region))
    except recipes.RecipeError as error:
        raise _placed(error, scatter, layers, variants) from None
    return recipe


def _by_layer(document: Document) -> dict[str, list[Record]]:
    """The variants of each layer, by its entity's id."""
    ids = {record.components[LAYER]["layer"]: record.id for record in document.having(LAYER)}
    found: dict[str, list[Record]] = {record.id: [] for record in document.having(LAYER)}
    for record in sorted(
        [*document.having(VARIANT), *document.having(MODEL)], key=attrgetter("id")
    ):
        if (layer := record.components[_kind(record)]["layer"]) not in ids:
            remedy = f"Use one of: {', '.join(map(str, sorted(ids)))}." if ids else "Add one."
            raise Problem(f"there is no {LAYER} {layer}. {remedy}", record, _kind(record), "layer")
        found[ids[layer]].append(record)
    return found


def _kind(variant: Record) -> str:
    return MODEL if MODEL in variant.components else VARIANT


def _check_harvestable(layers: list[Record], most: int | None) -> None:
    marked = [record for record in layers if record.components[LAYER]["harvestable"]]
    if most is not None and len(marked) > most:
        message = f"{len(marked)} layers are harvestable, and at most {most} may be. Unmark one."
        raise Problem(message, marked[most], LAYER, "harvestable")


def _check_region(scatter: Record, region: Bounds, within: Bounds | None) -> None:
    for index, edge in enumerate(_EDGES):
        value, is_min = region[index], index < 2
        if is_min and value >= region[index + 2]:
            message = f"the region is empty. Make it less than {_EDGES[index + 2]}."
            raise Problem(message, scatter, SCATTER, edge)
        if within and (value < within[index] if is_min else value > within[index]):
            message = f"{value:.7g} is outside the level, whose {edge} is {within[index]:.7g}."
            raise Problem(f"{message} Bring it inside.", scatter, SCATTER, edge)


def _layer(record: Record, variants: list[Record]) -> Layer:
    if not 1 <= len(variants) <= recipes.VARIANTS_MAX:
        wanted = f"Give it from 1 to {recipes.VARIANTS_MAX}."
        raise Problem(f"{len(variants)} entities have a {VARIANT} of it. {wanted}", record, LAYER)
    fields = record.components[LAYER]
    rest = {name: fields[name] for name in _LAYER_RULES if name != "layer"}
    if HABITAT in record.components:
        rest["habitat"] = Habitat(**record.components[HABITAT])
    return Layer(fields["layer"], variants=list(map(_variant, variants)), **rest)


def _variant(record: Record) -> Variant:
    if MODEL in record.components:
        given = {name: value for name, value in record.components[MODEL].items() if name != "layer"}
        given |= {name: None for name in ("half_x", "half_y") if given.get(name, -1) < 0}
        return Variant(**given)
    fields = record.components[VARIANT]
    rest = {name: fields[name] for name in _VARIANT_RULES if name not in ("layer", *_CHANNELS)}
    return Variant(color=_color(record), **rest)


def _color(record: Record) -> Any:
    channels = [record.components[VARIANT][name] for name in _CHANNELS]
    if max(channels) <= 1:
        return tuple(round(each * 255) for each in channels)
    if any(each % 1 for each in channels):
        message = "red, green and blue must all be from 0 to 1, or all be whole and up to 255."
        raise Problem(message, record, VARIANT, _CHANNELS[channels.index(max(channels))])
    return tuple(map(int, channels))


def _placed(
    error: recipes.RecipeError,
    scatter: Record,
    layers: list[Record],
    variants: dict[str, list[Record]],
) -> Problem:
    record, component = scatter, SCATTER
    if error.path:
        record, component = layers[error.path[0]], LAYER
    if len(error.path) > 1:
        record = variants[record.id][error.path[1]]
        component = _kind(record)
    within, _, field = error.field.rpartition(".")
    component = HABITAT if within else component
    field = field if field in record.components[component] else ""
    return Problem(f"{error.field} {error.cause}", record, component, field)
