"""Scatters in 3D, as the kernel has them."""

import numpy as np
import pytest

import tickwork as tw
from tickwork.kernel.systems.spatial.outdoors import ground_in

Habitat, Layer, Variant = tw.scatter.Habitat, tw.scatter.Layer, tw.scatter.Variant
PINNED = 2316, 328823, 2259.059
TREE = [Variant(model="pine", trunk_radius=0.3)]


def sown(*habitats, seed=1, extras=()):
    world = tw.Game("woods").world(seed=seed)
    layers = [Layer(n, 200, TREE, habitat=each) for n, each in enumerate(habitats)]
    # The scatter comes first, and still settles on this land.
    tw.scatter.spawn(world, tw.scatter.Recipe((-120, -120, 120, 120), layers, 100), "woods")
    world.spawn(tw.Terrain(seed=seed, size=256, height=50, cells=64))
    for components in extras:
        world.spawn(*components)
    world.step()
    return world


def found(world, layer=0):
    return tw.scatter.in_box(world, -200, -200, 200, 200, layer=layer).array


@pytest.mark.parametrize("seed", range(3))
def test_a_habitat_keeps_exactly_those_at_its_heights_and_slopes(seed):
    every = found(world := sown(None, seed=seed))
    heights = ground_in(world).height_at(every["x"], every["y"])
    slopes = np.arctan(ground_in(world).slope_at(every["x"], every["y"]))
    (low, high), (flat, steep) = np.quantile(heights, (0.2, 0.8)), (0.15, 0.5)
    kept = found(sown(Habitat(low=low, high=high, slope_min=flat, slope_max=steep), seed=seed))
    suits = (heights >= low) & (heights <= high) & (slopes >= flat) & (slopes <= steep)
    assert suits.sum() > 1000 and kept["id"].tolist() == every["id"][suits].tolist()


def test_only_what_asks_for_a_depth_grows_under_water():
    level = float(np.median(ground_in(sown(None)).heights))
    lake = tw.Transform(y=level), tw.Water()
    world = sown(Habitat(), Habitat(shore_min=-2, shore_max=0), extras=[lake])
    dry, wet = (ground_in(world).height_at(f["x"], f["y"]) for f in (found(world), found(world, 1)))
    assert dry.min() >= level - 1e-3 and level - 2.001 <= wet.min() < wet.max() <= level + 1e-3


def test_paint_is_avoided_unless_it_is_asked_for():
    camp = tw.Transform(), tw.Landform(radius=30, edge=1, ragged=0, cover="dirt")
    world = sown(Habitat(), Habitat(cover="dirt"), Habitat(avoids_paint=False), extras=[camp])
    off, on, both = (np.hypot(f["x"], f["y"]) for f in (found(world, n) for n in range(3)))
    assert off.min() > 25 and on.max() < 36 and both.min() < 5 and both.max() > 100


@pytest.mark.parametrize("coverage", [0.2, 0.7])
def test_patches_cover_their_share_and_clearings_the_rest(coverage):
    patches = {"coverage": coverage, "patch": 12, "edge": 0}
    inside, between = (
        found(sown(Habitat(**patches))),
        found(sown(Habitat(**patches, clearings=True))),
    )
    every = found(sown(None))
    assert len(inside) / len(every) == pytest.approx(coverage, abs=0.04)
    assert sorted([*inside["id"], *between["id"]]) == every["id"].tolist()


def test_the_edge_of_a_patch_is_thin_and_stunted():
    sharp, soft = (found(sown(Habitat(coverage=0.5, edge=e, stunt=0.5))) for e in (0, 1))
    assert 0.3 < len(soft) / len(sharp) < 0.7
    assert sharp["scale"].min() == 1 and 0.5 <= soft["scale"].min() < 0.6


def test_settling_is_pinned():
    kept = found(sown(Habitat(coverage=0.5, high=30, fade=10, slope_max=0.5)))
    assert (len(kept), int(kept["id"].sum() % 1000003), round(kept["scale"].sum(), 3)) == PINNED


@pytest.mark.parametrize(
    ("layer", "said"),
    [
        (Layer(0, 9, TREE, habitat=Habitat(low=5, high=1)), "habitat.low 5 is above high 1"),
        (Layer(0, 9, TREE, habitat=Habitat(coverage=float("nan"))), "habitat.coverage"),
        (Layer(0, 9, [Variant(model="pine", image="pine")]), "not drawn with a model"),
        (Layer(0, 9, [Variant(model="pine", sway=-1)]), "sway"),
        (Layer(0, 9, [Variant()]), "half_x"),
    ],
)
def test_a_bad_recipe_says_what_is_wrong(layer, said):
    with pytest.raises(tw.WorldError, match=said):
        tw.scatter.generate(tw.scatter.Recipe((0, 0, 9, 9), [layer]), "woods", 0)


def test_a_rollback_to_before_it_settled_comes_to_the_same():
    world = tw.Game("woods").world()
    world.step()
    before, hashes = world.snapshot(), []
    for _ in range(2):
        layer = Layer(0, 4, TREE, habitat=Habitat(coverage=0.5, patch=9))
        tw.scatter.spawn(world, tw.scatter.Recipe((0, 0, 99, 99), [layer]), "woods")
        assert not len(found(world))
        world.step()
        hashes.append((world.hash(), len(found(world))))
        world.restore(before)
    assert hashes[0] == hashes[1] and 100 < hashes[0][1] < 500
