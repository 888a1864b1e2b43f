import random
import re
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

import tickwork as tw
from tickwork.kernel.systems.scatter import candidates, generating
from tickwork.messages import draws
from tickwork.messages.placements import LAYER_SHIFT, identity

Layer, Recipe, Variant = tw.scatter.Layer, tw.scatter.Recipe, tw.scatter.Variant
generate = tw.scatter.generate
SEEDS = range(12)


def any_layer(rng, id, unit):
    size = rng.randint(3, 12) * unit
    variants = [
        Variant(1, 2, exclusion_radius=rng.choice([0, size, rng.randint(0, size)]), weight=weight)
        for weight in rng.choices([0.5, 1, 3], k=rng.randint(1, 4))
    ]
    return Layer(id, size, variants, rng.choice([1, 2, 5]), 500, rng.randint(500, 2000))


def any_recipe(rng):
    """Units that need each width of integer."""
    unit = rng.choice([1, 5, 100, 1365, 40_000])
    region = [rng.randint(-30 * unit, -5 * unit) for _ in "xy"]
    region += [rng.randint(5 * unit, 30 * unit) for _ in "xy"]
    return Recipe(
        tuple(region), [any_layer(rng, id, unit) for id in rng.sample(range(255), 3)]
    ), unit


def rows(placements, layer=None):
    """id, x, y, scale, angle and variant."""
    found = zip(*(column.tolist() for column in placements.records), strict=True)
    return [row for row in found if layer in (None, row[0] >> LAYER_SHIFT)]


def by_brute_force(recipe, layer, room, seed):
    """Every pair of candidates, out to two cells beyond the region, in Python's integers."""
    size, (left, top, right, bottom) = layer.cell_size, recipe.region
    keys = [draws.stream_key(seed, f"tw:scatter/{d}/{room}") for d in ("placement", "variant")]
    ends, made = np.cumsum([each.weight for each in layer.variants]), []
    for cell_y, cell_x, candidate in product(
        range(top // size - 2, bottom // size + 3),
        range(left // size - 2, right // size + 3),
        range(layer.candidates),
    ):
        id = identity(layer.id, cell_x, cell_y, candidate)
        bits = draws.draw(keys[0], id)
        x = cell_x * size + (bits >> 32) * size // 2**32
        y = cell_y * size + bits % 2**32 * size // 2**32
        variant = int((draws.draw(keys[1], id) / 2**64 * ends[-1] >= ends).sum())
        radius = layer.variants[variant].exclusion_radius
        made.append((draws.draw(bits, 0) >> 48, id, x, y, variant, radius))
    _, ids, x, y, variants, radii = np.array(sorted(made)).T
    near = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 < np.maximum(radii[:, None], radii) ** 2
    stays = ~np.triu(near, 1).any(axis=1) & (x >= left) & (x < right) & (y >= top) & (y < bottom)
    return sorted(map(tuple, np.column_stack((ids, x, y, variants))[stays].tolist()))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rule_is_that_of_brute_force_however_the_work_is_cut(seed, monkeypatch):
    recipe, _ = any_recipe(random.Random(seed))
    whole = generate(recipe, "wood", seed)
    for layer in recipe.layers:
        expected = by_brute_force(recipe, layer, "wood", seed)
        assert [(*row[:3], row[5]) for row in rows(whole, layer.id)] == expected
    monkeypatch.setattr(candidates, "_BLOCK_CANDIDATES", 64)
    assert len(whole) and generate(recipe, "wood", seed) == whole


@pytest.mark.parametrize("count, radius", [(20, 9), (20, 60), (64, 1), (64, 7), (64, 25)])
def test_the_rule_holds_in_crowded_cells(count, radius):
    variants = [Variant(1, 1, exclusion_radius=radius), Variant(1, 1, weight=3)]
    recipe = Recipe((-10, 0, 50, 59), [layer := Layer(3, 60, variants, count)])
    found = [(*row[:3], row[5]) for row in rows(generate(recipe, "wood", count))]
    assert found == by_brute_force(recipe, layer, "wood", count)


@pytest.mark.parametrize("seed", SEEDS)
def test_tiles_made_alone_are_the_whole(seed):
    recipe, unit = any_recipe(rng := random.Random(seed))
    keep_outs = [(-unit, -2 * unit, 3 * unit, 4 * unit)]
    cuts = [-1e9, *sorted(rng.uniform(-30, 30) * unit for _ in range(2)), 1e9]
    tiles = [
        generate(recipe, "wood", seed, keep_outs, (cuts[x], cuts[y], cuts[x + 1], cuts[y + 1]))
        for x, y in product(range(3), repeat=2)
    ]
    whole = generate(recipe, "wood", seed, keep_outs)
    assert sorted(row for tile in tiles for row in rows(tile)) == rows(whole)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_change_to_one_layer_moves_another(seed):
    recipe, unit = any_recipe(rng := random.Random(seed))
    first, second, third = recipe.layers
    before = generate(recipe, "wood", seed)
    assert generate(replace(recipe, layers=[third, first, second]), "wood", seed) == before
    for layers in (
        [second, third],
        [any_layer(rng, 255, unit), first, second, third],
        [any_layer(rng, first.id, unit), second, third],
    ):
        after = generate(replace(recipe, layers=layers), "wood", seed)
        assert all(rows(after, each.id) == rows(before, each.id) for each in (second, third))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_transform_s_range_changes_only_that_and_looks_change_nothing(seed):
    recipe, _ = any_recipe(random.Random(seed))
    before = generate(recipe, "wood", seed).records

    def differing(change):
        after = generate(
            replace(recipe, layers=[*map(change, recipe.layers)]), "wood", seed
        ).records
        return [n for n, a, b in zip(after._fields, before, after, strict=True) if (a != b).any()]

    def restyled(layer):
        variants = [replace(each, color="red", half_x=9, image="oak") for each in layer.variants]
        return replace(layer, variants=variants, shade=1, draw_layer=2, harvestable=True)

    assert differing(lambda layer: replace(layer, min_scale=1, max_scale=65535)) == ["scale"]
    assert differing(lambda layer: replace(layer, max_angle=0.1)) == ["angle"]
    assert differing(restyled) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_keep_outs_and_the_region_only_filter(seed, monkeypatch):
    monkeypatch.setattr(generating, "_COVERED_AT_ONCE", 16)
    recipe, unit = any_recipe(rng := random.Random(seed))
    wider = replace(recipe, region=tuple(2 * edge for edge in recipe.region))
    every, margin = rows(generate(wider, "wood", seed)), rng.choice([0, unit])
    corners = [row[1:3] for row in rng.sample(every, 6)]
    boxes = [(x, y, x + n * unit, y + 2 * n * unit) for n, (x, y) in enumerate(corners)]
    left, top, right, bottom = recipe.region
    assert rows(generate(replace(recipe, keep_out_margin=margin), "wood", seed, boxes)) == [
        (id, x, y, *rest)
        for id, x, y, *rest in every
        if left <= x < right and top <= y < bottom
        if not any(
            a - margin <= x <= c + margin and b - margin <= y <= d + margin for a, b, c, d in boxes
        )
    ]


def test_rooms_seeds_and_layers_do_not_repeat_each_other():
    layers = [Layer(id, 1000, [Variant(1, 1)]) for id in (0, 1)]
    recipe = Recipe((0, 0, 10, 10), layers, units_per_metre=1000)
    made = [generate(recipe, *each) for each in product(("a", "b", "A", "a/"), (0, 1))]
    assert len({row[1:3] for each in made for row in rows(each)}) == 8 * 200


def test_variants_come_by_weight_and_transforms_fill_their_ranges():
    weights = [0, 1, 2.5, 0, 6.5, 0]
    layer = Layer(
        0, 10, [Variant(1, 1, weight=each) for each in weights], 10, 998, 1002, max_angle=1
    )
    made = generate(Recipe((0, 0, 1000, 1000), [layer]), "wood", 1).records
    shares = np.bincount(made.variant, minlength=6) / 100_000
    assert len(made.id) == 100_000 and not shares[[0, 3, 5]].any()
    assert shares == pytest.approx(np.array(weights) / 10, abs=0.005)
    assert np.bincount(made.scale)[998:] / 100_000 == pytest.approx([0.2] * 5, abs=0.005)
    angles = made.angle * tw.math.tau / 65536
    assert (angles.min(), angles.max()) == pytest.approx((-1, 1), abs=1e-3)
    drawn = [made.x % 10, made.y % 10, made.variant, made.scale, made.angle]
    assert abs(np.corrcoef(drawn) - np.eye(5)).max() < 0.015


def test_no_two_of_100_000_placements_are_too_near():
    variants = [Variant(1, 1, exclusion_radius=radius) for radius in (2, 5, 9)]
    made = generate(Recipe((0, 0, 3800, 3800), [Layer(0, 10, variants, 3)]), "wood", 2).records
    radii, lattice = np.array([2, 5, 9], np.uint8)[made.variant], np.zeros((3820, 3820), np.uint8)
    lattice[made.y, made.x] = radii
    assert np.count_nonzero(lattice) == len(radii) > 100_000
    for dx, dy in {*product(range(-9, 10), range(10))} - {(0, 0)}:
        others = lattice.take((made.y + dy) * 3820 + made.x + dx)
        assert np.maximum(radii, others)[others > 0].max(initial=0) ** 2 <= dx**2 + dy**2


def test_the_digest_is_pinned():
    """Tombstones in users' saves name these placements, so they may never move."""
    variants = [Variant(1, 1, "red", 300, 3), Variant(1, 1, "gray", 90)]
    layers = [Layer(0, 400, variants, 3, 700, 1300), Layer(9, 300, variants, max_angle=0.5)]
    made = generate(Recipe((-7.5, -4.25, 7.5, 4.25), layers, 250, 0.3), "first", 7, [(0, 0, 1, 2)])
    assert (len(made), made.digest) == (66, "28090146f344f694")


PLAIN = Layer(0, 10, [Variant(1, 1)])


def small(*layers, **fields):
    return Recipe(**{"region": (0, 0, 100, 100), "layers": layers or [PLAIN], **fields})


def with_variant(**fields):
    return small(replace(PLAIN, variants=[Variant(**{"half_x": 1, "half_y": 1, **fields})]))


@pytest.mark.parametrize(
    "recipe, cause",
    [
        (small(PLAIN, PLAIN), "layers[1].id 0 is repeated"),
        (small(region=(0, 0, 0.2, 5)), "is empty"),
        (small(region=(0, 0, 5)), "region must be (min_x"),
        (small(region=(0, 0, 5, float("nan"))), "not nan"),
        (small(region=(0, 0, 1e8, 1), units_per_metre=1000), "Lower units_per_metre"),
        (small(region=(1e8, 0, 1e8 + 9, 9)), "cells from the origin"),
        (small(region=(0, 0, 1e7, 1e7)), "candidates, and may have 8,388,608"),
        (small(units_per_metre=0), "from 1 to 1000, not 0"),
        (small(layers=[]), "layers must number from 1 to 256"),
        (small(layers=PLAIN), "must be a list of Layer"),
        (small(replace(PLAIN, min_scale=1001)), "min_scale 1001 is above max_scale 1000"),
        (small(replace(PLAIN, max_scale=1.5)), "max_scale must be a whole number"),
        (small(replace(PLAIN, candidates=65)), "from 1 to 64"),
        (small(replace(PLAIN, max_angle=90)), "max_angle must be"),
        (with_variant(exclusion_radius=11), "variants[0].exclusion_radius 11 is above"),
        (with_variant(weight=0), "is 0 for all"),
        (with_variant(weight=-1), "weight must be"),
        (with_variant(color="gren"), "Did you mean 'green'"),
        (
            small(Layer(0, 1, [Variant(1, 1, "red", 1)], 64), region=(0, 0, 300, 300)),
            "comparisons",
        ),
    ],
)
def test_an_unusable_recipe_is_refused_with_its_cause(recipe, cause):
    with pytest.raises(tw.WorldError, match=re.escape(cause)):
        generate(recipe, "wood", 0)


@pytest.mark.parametrize(
    "keep_outs, cause",
    [
        ((0, 0, 1, 1), "must be a list"),
        ([(0, 0, 1, 1), (0, 0)], "must be a list"),
        ([(2, 0, 1, 1)], "no min above its max"),
        ([(0, 0, 1, float("nan"))], "no min above its max"),
        (np.tile([0, 0, 100, 100], (400_000, 1)), "Merge those that overlap"),
    ],
)
def test_bad_keep_outs_are_refused(keep_outs, cause):
    with pytest.raises(tw.WorldError, match=cause):
        generate(small(), "wood", 0, keep_outs)
