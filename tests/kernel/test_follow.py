import math

import numpy as np
import pytest

import tickwork as tw


@pytest.fixture
def game():
    return tw.Game("test", size=(640, 360))


def pair(game, *more, **fields):
    world = game.world()
    hero = world.spawn(tw.Pos(1000, 500))
    camera = world.spawn(tw.Pos(), tw.Follow(hero, **fields), *more)
    world.step()
    return world, hero, camera


def walk(hero, step, ticks):
    for _ in range(ticks):
        hero[tw.Pos].x += step
        hero.world.step()


def test_it_starts_on_the_target_trails_it_and_arrives(game):
    _, hero, camera = pair(game, smoothing=0.25, offset_y=-30)
    assert camera[tw.Pos] == tw.Pos(1000, 470)
    walk(hero, 2, 200)
    assert camera[tw.Pos].x == pytest.approx(1400 - 120 * 0.25, abs=0.01)
    walk(hero, 0, 200)
    assert camera[tw.Pos] == tw.Pos(1400, 470)


def test_the_target_moves_freely_in_the_dead_zone(game):
    _, hero, camera = pair(game, smoothing=0, dead_width=40)
    xs = []
    for step in (15, 15, -30, -15):
        walk(hero, step, 1)
        xs.append(camera[tw.Pos].x)
    assert xs == [1000, 1010, 1010, 1005]


def test_it_jumps_with_its_target_but_glides_to_another(game):
    world, hero, camera = pair(game)
    tw.teleport(hero, 1010, 500)
    world.step()
    assert camera[tw.Pos].x == 1010
    walk(hero, 500, 1)
    assert camera[tw.Pos].x == 1510
    camera[tw.Follow].target = world.spawn(tw.Pos(510, 500))
    world.step()
    assert camera[tw.Pos].x == pytest.approx(1410)


@pytest.mark.parametrize("loss", ["dead", "none", "no pos", "nan"])
def test_it_stays_put_with_nothing_to_follow(game, loss):
    world, hero, camera = pair(game)
    walk(hero, 5, 3)
    was = camera[tw.Pos].x
    if loss == "dead":
        hero.destroy()
        world.step()
        world.spawn(tw.Pos(5, 5))  # in its slot
    elif loss == "none":
        camera[tw.Follow].target = None
    elif loss == "no pos":
        hero.remove(tw.Pos)
    else:
        hero[tw.Pos].y = math.nan
    world.step()
    assert camera[tw.Pos] == tw.Pos(was, 500)


@pytest.mark.parametrize(("pane", "edge"), [((), 1040), ((tw.Pane(left=0.5),), 1120)])
def test_it_does_not_wind_up_beyond_the_bounds(game, pane, edge):
    _, hero, camera = pair(game, tw.Camera(zoom=2, right=1200), *pane)
    walk(hero, 5, 200)
    assert camera[tw.Pos].x == edge
    walk(hero, -5, (2000 - edge) // 5 + 1)
    assert camera[tw.Pos].x < edge


def test_many_followers_each_keep_their_target_through_a_restore(game):
    world, random = game.world(), np.random.default_rng(1)
    leaders = world.spawn_many(50, tw.Pos(random.uniform(0, 99, 50), 0))
    world.add(leaders[::2], tw.Box(1, 1))
    chosen = leaders[random.integers(0, 50, 200)]
    pets = world.spawn_many(200, tw.Pos(), tw.Follow(chosen, smoothing=math.nan))
    world.step()
    tw.teleport(leaders[0], 3, 3)
    other = game.world()
    other.restore(world.snapshot())
    for each in (world, other):
        each.step()
    assert world.hash() == other.hash()
    assert [pet[tw.Pos] for pet in pets] == [leader[tw.Pos] for leader in chosen]


def test_a_shake_ends_on_time_and_moves_nothing(game):
    world = game.world()
    camera = world.spawn(tw.Pos(1, 2), tw.Camera(), tw.Shake(seconds=0.1))
    has = [world.step() and camera.has(tw.Shake) for _ in range(6)]
    assert (has, camera[tw.Pos]) == ([True] * 5 + [False], tw.Pos(1, 2))


@pytest.mark.parametrize("given", [tw.Shake(seconds=0.1), tw.Emitter(burst=1, life=0.1)])
@pytest.mark.parametrize("tick", [5, 6, 7])
def test_one_given_as_the_last_one_ends_is_kept(game, given, tick):
    @game.system
    def renew(world: tw.World):
        if world.tick == tick and (entity := world.first(tw.Pos, type(given))):
            entity.add(given)
            renewed.append(entity)

    world, renewed = game.world(), []
    entity = world.spawn(tw.Pos(), given)
    for _ in range(8):
        world.step()
    assert (entity.alive and entity.has(type(given))) == bool(renewed)
    assert renewed or tick == 7
