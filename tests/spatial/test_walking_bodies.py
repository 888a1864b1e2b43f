"""Walkers on the ground, among posts and trunks, in water and in the air."""

import numpy as np
import pytest
from pytest import approx
from spatial.trail import at, hills, level_land, new_world, post, run, walker, wood

import tickwork as tw


@pytest.fixture
def world():
    return new_world()


def trunks_of(world):
    found = tw.scatter.in_box(world, -99, -99, 99, 99).array
    return found["x"], found["y"], 0.4 * found["scale"]


@pytest.mark.parametrize("seed", range(3))
def test_walkers_and_props_keep_to_the_ground(world, seed):
    random = np.random.default_rng(seed)
    hills(world, seed)
    x, z, vx, vz = random.uniform(-1, 1, (4, 50)) * [[40], [40], [6], [6]]
    world.spawn_many(50, tw.Transform(x, -99, z), tw.Walker(vx, vz, steepest=1.5))
    world.spawn_many(50, tw.Transform(z, 99, x), tw.OnGround(0.5))
    for _ in range(60):
        world.step()
        for kind, above in ((tw.Walker, 0), (tw.OnGround, 0.5)):
            place, _ = world.query(tw.Transform, kind)
            ground = tw.spatial.ground_height(world, place.x, place.z)
            assert place.y - ground == approx(above, abs=1e-5)
    place, _ = world.query(tw.Transform, tw.Walker)
    assert place.x == approx(x + vx, abs=1e-3)


def test_a_prop_follows_ground_that_changes(world):
    level_land(world, rise=2)
    prop = world.spawn(tw.Transform(), tw.OnGround())
    assert run(world, 2, prop)[-1, 1] == approx(2)
    world.first(tw.Landform)[tw.Landform].rise = 5
    assert run(world, 1, prop)[-1, 1] == approx(5)


@pytest.mark.parametrize("obstacle", ["post", "trunk"])
def test_a_body_dead_on_an_axis_is_pushed_out_by_the_two_radii(world, obstacle):
    if obstacle == "post":
        x, z, radius = 3, -2, 0.5
        post(world, x, z)
    else:
        wood(world, cell=2000)
        x, z, radius = (each[0] for each in trunks_of(world))
    path = run(world, 5, walker(world, x, z))
    assert np.hypot(path[:, 0] - x, path[:, 2] - z) == approx(radius + 0.4, abs=1e-5)


@pytest.mark.parametrize("speed", [3, 30, 55, 200, 1000])
@pytest.mark.parametrize("radius", [0.1, 0.4])
def test_no_speed_passes_a_fence_of_thin_posts(world, speed, radius):
    for z in np.arange(-3, 3, 0.15):
        post(world, 5, z, 0.05)
    path = run(world, 5 + 400 // speed, walker(world, z=0.03, radius=radius, vx=speed))
    assert path[:, 0].max() < 5
    assert path[-1, 0] > 5 - radius - 0.4


def test_fast_walkers_that_meet_head_on_do_not_swap_sides(world):
    first, second = walker(world, -5, vx=90), walker(world, 5, vx=-90)
    run(world, 10)
    assert at(second)[0] - at(first)[0] == approx(0.8, abs=0.01)


def test_a_fast_walker_goes_as_far_as_its_speed_says(world):
    assert run(world, 6, walker(world, vx=120))[-1, 0] == approx(12)


@pytest.mark.parametrize("seed", range(6))
def test_one_that_is_wedged_between_two_posts_stands_still(world, seed):
    random = np.random.default_rng(seed)
    gap = random.uniform(0.55, 0.88)
    post(world, 2, gap), post(world, 2, -gap)
    hero = walker(world, z=random.uniform(-0.3, 0.3), vx=random.uniform(2, 8))
    path = run(world, 150, hero)[-30:]
    assert np.ptp(path, axis=0).max() < 0.002
    assert path[-1, 0] < 2


def test_a_walker_slides_round_a_post(world):
    post(world, 2, 0.1)
    path = run(world, 120, walker(world, vx=3))
    assert np.hypot(path[:, 0] - 2, path[:, 2] - 0.1).min() > 0.898
    assert path[-1, 0] > 4


@pytest.mark.parametrize("seed", range(2))
def test_nobody_in_a_wood_is_ever_inside_a_trunk(seed):
    world, random = new_world(seed), np.random.default_rng(seed)
    hills(world, height=4), wood(world, trunk_height=9)
    x, z, radius = trunks_of(world)
    far = np.hypot(*(random.uniform(-20, 20, (2, 200, 1)) - np.array([x, z])[:, None]))
    starts = np.random.default_rng(seed).uniform(-20, 20, (2, 200))[:, (far > 1).all(1)]
    speeds = random.uniform(-1, 1, starts.shape) * np.where(np.arange(starts.shape[1]) < 3, 60, 6)
    place = tw.Transform(starts[0], -9, starts[1])
    world.spawn_many(starts.shape[1], place, tw.Walker(*speeds), tw.Cylinder())
    touches = 0
    for _ in range(60):
        world.step()
        place, _ = world.query(tw.Transform, tw.Walker)
        gaps = np.hypot(place.x[:, None] - x, place.z[:, None] - z) - radius - 0.4
        assert gaps.min() > -0.002
        touches += (gaps < 0.01).sum()
    assert touches > 100


def test_a_harvested_trunk_is_no_obstacle(world):
    wood(world, cell=2000)
    tree = tw.scatter.in_box(world, -99, -99, 99, 99)[0]
    hit = tw.spatial.ray(world, (tree.x - 2, 1, tree.y), (1, 0, 0))
    assert (hit.placement, hit.distance) == (tree, approx(2 - 0.4 * tree.scale))
    tw.scatter.harvest(world, tree)
    path = run(world, 60, walker(world, tree.x - 2, tree.y, vx=4))
    assert path[-1] == approx([tree.x + 2, 0, tree.y], abs=1e-3)


def test_a_heap_spreads_out_and_comes_to_rest(world):
    world.spawn_many(30, tw.Transform(), tw.Walker(), tw.Cylinder())
    run(world, 200)
    x, z = (np.array(getattr(world.query(tw.Transform)[0], axis)) for axis in "xz")
    assert (np.hypot(x[:, None] - x, z[:, None] - z) + np.eye(30)).min() > 0.79
    assert np.hypot(x, z).max() < 4
    run(world, 1)
    assert world.query(tw.Transform)[0].x == approx(x, abs=1e-3)


@pytest.mark.parametrize(("steepest", "top"), [(0.6, False), (1.5, True)])
@pytest.mark.parametrize("jumps", [False, True])
def test_a_cliff_is_climbed_only_by_one_who_may(world, steepest, top, jumps):
    level_land(world, radius=8, edge=2, rise=6)
    hero = walker(world, -14, 0.1, vx=4, steepest=steepest)
    highest = 0
    for _ in range(150):
        if jumps and hero[tw.Walker].on_ground:
            hero[tw.Walker].vy = 5
        highest = max(highest, run(world, 1, hero)[0, 1])
    assert highest > 5.9 if top else highest < 1.5


def test_a_walker_wades_only_so_deep(world):
    level_land(world, radius=4, edge=16, rise=-3)
    world.spawn(tw.Transform(y=-0.2), tw.Water())
    wader, diver = walker(world, -22, 2, vx=5, deepest=0.6), walker(world, -22, -2, vx=5)
    depths = []
    for _ in range(260):
        world.step()
        depths.append([tw.spatial.water_depth(world, *at(each)[::2]) for each in (wader, diver)])
    assert np.max(depths, axis=0) == approx([0.6, 2.8], abs=0.03)


def test_a_jump_is_a_parabola(world):
    hero = walker(world)
    run(world, 1)
    hero[tw.Walker].vy = 6
    heights = run(world, 35, hero)[:, 1]
    seconds = np.arange(1, 36) / 60
    assert heights == approx(6 * seconds - 10 * seconds**2, abs=1e-4)
    assert not hero[tw.Walker].on_ground
    assert run(world, 2, hero)[-1, 1] == 0
    assert hero[tw.Walker].on_ground


def test_a_low_cylinder_is_a_step_and_a_higher_one_takes_a_jump(world):
    post(world, 2, 0, 1, 0.25), post(world, 2, 9, 1, 0.7), post(world, 2, 18, 1, 0.7)
    stepper, stopped, jumper = (walker(world, 0, z, vx=3) for z in (0, 9, 18))
    jumper[tw.Walker].vy = 6.5
    run(world, 40)
    assert at(stepper) == approx([2, 0.25, 0], abs=1e-4)
    assert at(stopped) == approx([0.6, 0, 9], abs=1e-4)
    assert at(jumper) == approx([2, 0.7, 18], abs=1e-4)


def test_a_walker_turns_the_short_way_and_stays_on_the_terrain(world):
    world.spawn(tw.Terrain(size=16, height=0, cells=16))
    hero = walker(world, vx=-0.1, vz=-9, turn_speed=3)
    hero[tw.Transform].yaw = 3
    world.step()
    assert hero[tw.Transform].yaw == approx(3.05)
    assert run(world, 90, hero)[-1, 2] == approx(-7.6)
    assert hero[tw.Transform].yaw == approx(np.arctan2(-0.1, -9))


@pytest.mark.parametrize("seed", range(3))
def test_a_ray_meets_the_ground_where_it_first_goes_under(world, seed):
    random = np.random.default_rng(seed)
    hills(world, seed, 30)
    for _ in range(20):
        origin = random.uniform((-50, 40, -50), (50, 50, 50))
        hit = tw.spatial.ray(world, origin, random.uniform((-1, -1, -1), (1, -0.2, 1)))
        x, y, z = np.linspace(origin, (hit.x, hit.y, hit.z), 500).T
        above = y - tw.spatial.ground_height(world, x, z)
        assert above[:-1].min() > 0
        assert above[-1] == approx(0, abs=1e-6)


def test_a_ray_meets_the_nearest_cylinder_that_it_does_not_ignore(world):
    near, far = post(world, 3, 0), post(world, 6, 0)
    hit = tw.spatial.ray(world, (0, 1, 0), (2, 0, 0))
    assert (hit.entity, hit.distance, hit.normal) == (near, 2.5, (-1, 0, 0))
    assert tw.spatial.ray(world, (0, 1, 0), (1, 0, 0), ignore=near).entity == far
    assert tw.spatial.ray(world, (0, 1, 0), (1, 0, 0), 2) is None
    assert tw.spatial.ray(world, (6, 9, 0), (0, -1, 0))[:5] == (6, 6, 3, 0, (0, 1, 0))
    with pytest.raises(tw.WorldError, match="needs a length"):
        tw.spatial.ray(world, (0, 1, 0), (0, 0, 0))
