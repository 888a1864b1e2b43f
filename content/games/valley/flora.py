"""Trees, undergrowth, flowers, stones and supper, each strewn where its habitat allows."""

from functools import partial

from places import FIRE, JETTY
from viewpoints import VIEWPOINTS

import tickwork as tw

Habitat = tw.scatter.Habitat
Layer = tw.scatter.Layer
Variant = tw.scatter.Variant

rules = tw.Plugin()
# Not the world's seed: the viewpoints are framed by these very trees.
SEED = 1
MUSHROOMS, BERRIES = 20, 21

tree = partial(Variant, trunk_radius=0.35, trunk_height=8, sway=1, exclusion_radius=200)
herb = partial(Variant, sway=2, lean=0.5, casts_shadow=False, seen_within=70)
stone = partial(Variant, trunk_radius=0.9, trunk_height=0.8, lean=0.8, sink=0.12)

CONIFERS = [tree(model="spruce", weight=9), tree(model="spruce_tall", weight=5), tree(model="pine")]
OLD_TREES = [tree(model="spruce_tall", weight=3), tree(model="pine", weight=2), tree(model="birch")]
BIRCHES = [tree(model="birch", weight=3), tree(model="birch_golden", weight=2)]
SAPLINGS = [tree(model="spruce_young", trunk_radius=0.15)]
STONES = [stone(model="boulder"), stone(model="slab", trunk_height=0.55)]
DEAD_WOOD = [Variant(model="log", lean=1), Variant(model="stump", trunk_radius=0.4, sink=0.05)]
BUSHES = [Variant(model="bush", sway=1.5, seen_within=160)]
FERNS = [herb(model="fern", seen_within=55)]
SPIKES = [herb(model="lupins", weight=4), herb(model="fireweed")]
BLOOMS = [herb(model="daisies", seen_within=45), herb(model="buttercups", seen_within=45)]
REEDS = [herb(model="reeds", lean=0, seen_within=140)]
LILIES = [Variant(model="lily_pads", floats=True, casts_shadow=False, seen_within=90)]

FOREST = Habitat(high=175, fade=60, slope_max=0.8, shore_min=0.4, coverage=0.72, patch=130)
WATERSIDE = Habitat(shore_min=0.3, shore_max=5, coverage=0.45, patch=45, pattern=1)
SLOPES = Habitat(high=230, slope_max=0.7, shore_min=-0.5, coverage=0.4, pattern=2)
SHORE = Habitat(shore_min=-0.6, shore_max=0.3, avoids_paint=False, coverage=0.5, patch=14)
in_wood = partial(Habitat, cover="forest floor", shore_min=0.3)
in_meadow = partial(Habitat, cover="meadow", shore_min=0.4)
in_shallows = partial(Habitat, avoids_paint=False, coverage=0.35, patch=16)


def layer(
    id: int, metres: float, variants: list[Variant], scales: tuple[float, float], habitat: Habitat
) -> Layer:
    """About one in each square of that many metres."""
    low, high = (round(scale * 1000) for scale in scales)
    return Layer(id, round(metres * 100), variants, min_scale=low, max_scale=high, habitat=habitat)


def crop(id: int, model: str, scale: int, habitat: Habitat) -> Layer:
    plant = Variant(0.3, 0.3, model=model, seen_within=80)
    return Layer(
        id, 1300, [plant], 1, scale, scale + 300, True, regrow_seconds=600, habitat=habitat
    )


FAR_AND_WIDE = [
    layer(0, 6, CONIFERS, (0.65, 1.3), FOREST),
    layer(1, 9, BIRCHES, (0.7, 1.25), WATERSIDE),
    layer(2, 22, STONES, (0.6, 3), SLOPES),
]
NEAR_THE_CAMP = [
    layer(3, 6, OLD_TREES, (0.8, 1.35), in_wood()),
    layer(4, 11, SAPLINGS, (0.35, 1.2), in_wood()),
    layer(5, 12, SAPLINGS, (0.4, 1.4), Habitat(shore_min=0.4, coverage=0.5, patch=30)),
    layer(6, 1.5, FERNS, (0.55, 1.15), in_wood(coverage=0.7, patch=11)),
    layer(7, 15, DEAD_WOOD, (0.8, 1.2), in_wood()),
    layer(8, 11, STONES, (0.3, 1.3), in_wood()),
    layer(9, 6, BUSHES, (0.6, 1.5), Habitat(shore_min=0.3, coverage=0.4, patch=20, pattern=3)),
    layer(10, 1.5, SPIKES, (0.7, 1.2), in_meadow(coverage=0.45, patch=10, pattern=4)),
    layer(11, 1.25, BLOOMS, (0.8, 1.15), in_meadow(coverage=0.7, patch=9, pattern=5)),
    layer(12, 24, STONES, (0.4, 1.3), in_meadow()),
    layer(13, 4, STONES, (0.2, 0.9), SHORE),
    layer(14, 1.4, REEDS, (0.6, 1.15), in_shallows(shore_min=-0.45, shore_max=0.1, pattern=6)),
    layer(15, 3, LILIES, (0.8, 1.3), in_shallows(shore_min=-1.5, shore_max=-0.5, pattern=7)),
    crop(MUSHROOMS, "mushrooms", 1500, in_wood()),
    crop(BERRIES, "berries", 1200, in_meadow()),
]


def around(x: float, z: float, metres: float) -> tuple[float, float, float, float]:
    return x - metres, z - metres, x + metres, z + metres


@rules.start
def sow(world: tw.World) -> None:
    bare = [around(FIRE[0], FIRE[1], 6.5), around(JETTY[0], JETTY[1] - 6, 5)]
    bare += [around(view.eye[0], view.eye[2], view.clearing) for view in VIEWPOINTS]
    for room, metres, layers in (("far", 1020, FAR_AND_WIDE), ("near", 210, NEAR_THE_CAMP)):
        recipe = tw.scatter.Recipe(around(0, 0, metres), layers, units_per_metre=100)
        tw.scatter.place(world, tw.scatter.generate(recipe, room, SEED, bare))
