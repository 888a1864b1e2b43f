import random
from collections import Counter
from math import inf
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import tickwork as tw
from tickwork.kernel.systems.looking import reading
from tickwork.kernel.systems.scatter import harvesting

scatter = tw.scatter
FIXTURES = Path(__file__).parents[1] / "fixtures"
BERRIES = scatter.Layer(
    7,
    20,
    [scatter.Variant(3, 3, "red"), scatter.Variant(6, 1, "gold", weight=3)],
    min_scale=500,
    harvestable=True,
    regrow_seconds=5 / 60,
)
RECIPE = scatter.Recipe((0, 0, 100, 100), [scatter.Layer(0, 25, [scatter.Variant(9, 2)]), BERRIES])


def meadow(game=None, recipe=RECIPE, **options):
    world = (game or tw.Game("meadow")).world(seed=3)
    return world, scatter.spawn(world, recipe, "meadow", **options)


def standing(world, **options):
    return list(scatter.in_box(world, -inf, -inf, inf, inf, **options))


def regrown(world, ticks):
    """The tick, id and ordinal of each."""
    events = [event for _ in range(ticks) for event in world.step().events]
    return [(e.tick, e.data["id"], e.data["ordinal"]) for e in events if e.name == "tw:regrown"]


def outline_of(each):
    """Points all over its turned box."""
    u, v = np.meshgrid(*(np.linspace(-half, half, 41) for half in (each.half_x, each.half_y)))
    cos, sin = np.cos(each.angle), np.sin(each.angle)
    return each.x + u * cos - v * sin, each.y + u * sin + v * cos


@pytest.mark.parametrize("flip_y", [False, True])
def test_searches_find_what_touches(flip_y):
    world, _ = meadow(at=(-50, 30), scale=2, flip_y=flip_y)
    every, rng, count = {each: outline_of(each) for each in standing(world)}, random.Random(1), 0
    assert len(every) == 16 + 25 and all((each.y <= 30) == flip_y or each.y == 30 for each in every)
    for _ in range(60):
        x, y, size = rng.uniform(-60, 160), 30 + rng.uniform(-9, 209) * (-1) ** flip_y, rng.random()
        size *= 30
        box = scatter.in_box(world, x - size, y - 2, x + size, y + 2)
        circle = scatter.in_circle(world, (x, y), size)
        for each, (xs, ys) in every.items():
            box_gap = np.maximum(abs(xs - x) - size, abs(ys - y) - 2).min()
            for found, gap in (box, box_gap), (circle, np.hypot(xs - x, ys - y).min() - size):
                assert gap < 0.5 if each in found else gap > 0
        distances = [np.hypot(each.x - x, each.y - y) for each in circle]
        assert distances == sorted(distances)
        count += len(box) + len(circle)
    assert count > 60
    assert standing(world, layer=7) == standing(world, harvestable=True) == list(every)[16:]


def test_a_harvest_counts_once_and_regrows_once_on_time():
    world, _ = meadow()
    grass, berry = standing(world)[0], standing(world)[-1]
    assert list(scatter.harvest(world, [grass, berry, berry])) == [berry]
    assert not scatter.harvest(world, berry) and berry not in standing(world)
    world.step()
    (told,) = world.events(scatter.Harvested)
    assert (told.room, told.layer, told.id, told.x) == ("meadow", 7, berry.id, berry.x)
    assert regrown(world, 20) == [(5, berry.id, 1)]
    again = standing(world)[-1]
    assert (again.x, again.angle, again.scale, again.ordinal) == (
        berry.x,
        berry.angle,
        berry.scale,
        1,
    )
    scatter.harvest(world, berry)
    assert regrown(world, 20) == [(26, berry.id, 2)]


def test_regrown_variants_go_by_weight_and_not_by_when_or_with_what():
    recipe = replace(RECIPE, region=(0, 0, 600, 600))
    (quick, _), (slow, _), seen = meadow(recipe=recipe), meadow(recipe=recipe), []
    for _ in range(4):
        scatter.harvest(quick, standing(quick))
        regrown(quick, 5)
        scatter.harvest(slow, standing(slow)[::2])
        regrown(slow, 2)
        scatter.harvest(slow, standing(slow))
        regrown(slow, 9)
        assert standing(quick) == standing(slow)
        seen.append([each.variant for each in standing(quick, layer=7)])
    assert np.mean(seen) == pytest.approx(0.75, abs=0.03)
    assert np.mean(np.diff(seen, axis=0) == 0) == pytest.approx(0.625, abs=0.04)


def test_tombstones_outlast_the_room_and_its_time_passes():
    world, entity = meadow()
    first, second = standing(world, layer=7)[:2]
    scatter.harvest(world, first)
    regrown(world, 2)
    scatter.harvest(world, second)
    entity.destroy()
    assert not standing(world) and not regrown(world, 1)
    assert not world.snapshot().stores.keys() & {"tw:scatters", "tw:placements"}
    entity = scatter.spawn(world, RECIPE, "meadow")
    assert len(standing(world, layer=7)) == 23
    entity.destroy()
    scatter.spawn(world, RECIPE, "cave")
    assert len(standing(world, layer=7)) == 25 and not regrown(world, 20)
    scatter.spawn(world, RECIPE, "meadow")
    assert regrown(world, 9) == [(24, first.id, 1), (24, second.id, 1)]


def test_another_room_s_recipe_and_harvest_change_nothing():
    (alone, _), (beside, _) = meadow(), meadow()
    scatter.spawn(beside, replace(RECIPE, layers=[replace(BERRIES, candidates=3)]), "cave")
    for world in alone, beside:
        scatter.harvest(world, scatter.in_circle(world, (50, 50), 30))
        regrown(world, 6)
    assert [each for each in standing(beside) if each.room == "meadow"] == standing(alone)


def test_tiles_of_a_room_share_its_tombstones_and_tell_once():
    world, _ = meadow()
    scatter.spawn(world, RECIPE, "meadow", area=(0, 0, 50, 100))
    assert len(scatter.harvest(world, standing(world))) == 25
    assert set(Counter(regrown(world, 9)).values()) == {1} and len(standing(world, layer=7)) > 25


def test_an_edited_recipe_keeps_the_harvest():
    world, entity = meadow()
    inner, *_, outer = standing(world, layer=7)
    scatter.harvest(world, [inner, outer])
    entity.destroy()
    edited = replace(BERRIES, variants=BERRIES.variants[:1], max_scale=3000)
    entity = scatter.spawn(world, scatter.Recipe((0, 0, 60, 60), [edited]), "meadow")
    assert len(standing(world)) == 8 and regrown(world, 9) == [(5, inner.id, 1)]
    assert standing(world)[0].variant == 0
    entity.destroy()
    scatter.spawn(world, RECIPE, "meadow")
    assert standing(world)[-1].ordinal == 1


def test_the_last_ordinal_is_counted_and_never_wraps():
    world, _ = meadow()
    berry = standing(world)[-1]
    harvesting._mark(world, "meadow", np.array([berry.id]), np.array([2**32 - 2]), harvested=False)
    scatter.harvest(world, berry)
    assert regrown(world, 6) == [(5, berry.id, 2**32 - 1)]
    assert scatter.harvest(world, berry) and scatter.exhaustions(world, "meadow") == 0
    assert not regrown(world, 20) and scatter.exhaustions(world, "meadow") == 1
    assert len(standing(world, layer=7)) == 24


def test_with_no_delay_nothing_regrows_and_forgetting_leaves_no_trace():
    recipe = replace(RECIPE, layers=[replace(BERRIES, regrow_seconds=0), replace(BERRIES, id=8)])
    (world, _), (untouched, _) = meadow(recipe=recipe), meadow(recipe=recipe)
    scatter.harvest(world, standing(world))
    assert len(regrown(world, 9)) == 25 and not standing(world, layer=7)
    scatter.harvest(world, standing(world))
    scatter.forget(world, "cave")
    for call in scatter.forget, scatter.exhaustions:
        with pytest.raises(tw.WorldError, match="the room must be a name"):
            call(world, 7)
    assert not standing(world)
    scatter.forget(world)
    assert not regrown(world, 9) and standing(world) == standing(untouched)
    assert world.snapshot().stores == untouched.snapshot().stores


def test_rollback_a_fault_and_a_save_change_nothing(tmp_path):
    game, faults = tw.Game("meadow"), []

    @game.system(phase="commit")
    def wander(world: tw.World):
        center = world.random.uniform(0, 100), world.random.uniform(0, 100)
        scatter.harvest(world, scatter.in_circle(world, center, 15))
        if world.random.chance(0.1):
            world.first(scatter.Scattered).destroy()
            scatter.spawn(world, RECIPE, world.random.choice(["meadow", "cave"]))
        if faults:
            raise faults.pop()

    (straight, _), (world, _), rng = meadow(game), meadow(game), random.Random(5)
    for _ in range(60):
        before = world.snapshot()
        if (mishap := rng.randrange(3)) == 0:
            regrown(world, rng.randint(1, 8))
            world.restore(before)
        elif mishap == 1:
            faults.append(KeyError())
            with pytest.raises(KeyError):
                world.step()
            world.restore(before)
        else:
            game.save(world, tmp_path / "now.twsave")
            world = game.load(tmp_path / "now.twsave")
        assert regrown(world, 1) == regrown(straight, 1)
        assert world.hash() == straight.hash() and standing(world) == standing(straight)
    assert max(each.ordinal for each in standing(world)) > 1


def test_a_scatter_freezes_and_ends_with_its_scene():
    game, field, pause = tw.Game("meadow", scene="field"), tw.Scene("field"), tw.Scene("pause")
    seen = []

    @field.enter
    def sow(world: tw.World):
        scatter.spawn(world, RECIPE, "meadow")

    @pause.system
    def look(world: tw.World):
        seen.append(len(standing(world)))

    game.use(field)
    game.use(pause)
    world = game.world()
    world.step()
    (berry,) = scatter.harvest(world, standing(world)[-1])
    world.step()
    tw.scenes.push(world, pause)
    assert not regrown(world, 20) and set(seen) == {0}
    tw.scenes.pop(world)
    assert regrown(world, 9) == [(26, berry.id, 1)]
    tw.scenes.switch(world, pause)
    world.step()
    assert "tw:placements" not in world.snapshot().stores


def test_mistakes_are_refused_and_change_nothing():
    world, _ = meadow()
    before, berry = world.hash(), standing(world)[-1]
    for mistake, cause in [
        (lambda: scatter.harvest(world, [berry, berry.id]), "what in_box or in_circle found"),
        (lambda: scatter.in_box(world, 5, 0, 1, 1), "in that order"),
        (lambda: scatter.in_box(world, 0, 0, float("nan"), 1), "in that order"),
        (lambda: scatter.in_circle(world, (0, inf), 1), "finite"),
        (lambda: scatter.in_circle(world, (0, 0), -1), "from 0 up"),
        (lambda: scatter.spawn(world, RECIPE, ""), "the room must be a name"),
        (lambda: scatter.spawn(world, RECIPE, "cave", scale=0), "`scale` must be"),
        (lambda: scatter.place(world, RECIPE), "not what tw.scatter.generate gives"),
    ]:
        with pytest.raises(tw.WorldError, match=cause):
            mistake()
    with pytest.raises(tw.WorldError, match="cannot harvest"), reading(world):
        scatter.harvest(world, berry)
    assert world.hash() == before


def test_a_stored_save_regrows():
    """Made with `--seed 7 --ticks 100`, while berries wait. Never make it again."""
    game = tw.load(FIXTURES / "meadow")
    loaded, fresh = game.load(FIXTURES / "v2/meadow.twsave"), game.world(seed=7)
    regrown(fresh, 100)
    assert standing(loaded) == standing(fresh) and len(standing(loaded, layer=1)) < 16
    assert regrown(loaded, 60) == regrown(fresh, 60) != []
    assert standing(loaded) == standing(fresh)
