"""Transforms in a match, as each client shows them."""

import numpy as np
import pytest
from pytest import approx
from spatial.trail import at

import tickwork as tw
from tickwork.messages.orders import EARS

GLADE = """
import tickwork as tw

game = tw.Game("glade", players=2)
game.netplay(MODE, delay_ticks=0)
game.axis("walk", keys=("a", "d"))
game.button("ring", keys="r")

class Hero(tw.Component):
    player: int

game.owner("Hero.player")
game.share(Hero)
game.share(tw.Walker, to="owner")

@game.start
def start(world: tw.World):
    world.spawn(tw.Terrain(seed=1, size=128, height=5, cells=32))
    for player in range(2):
        hero = world.spawn(Hero(player), tw.Transform(z=9 * player), tw.Walker())
        world.spawn(tw.Transform(), tw.Camera3D(player=player), tw.Orbit(hero))
        world.spawn(tw.Transform(), tw.PointLight(reach=player), tw.Mount(hero, y=2))
    spy = world.spawn(tw.Transform(z=-60), tw.Model("tw:box"))
    world.spawn(tw.Transform(), tw.Outline(), tw.Mount(spy, z=20))

@game.sight
def near(world: tw.World, player: int, place: tw.Read[tw.Transform]):
    return place.z > -50

@game.system(predicted=True)
def steer(world: tw.World):
    for hero, gait in world.each(Hero, tw.Walker):
        gait.vx = 6 * world.input[hero.player].axis("walk")

@game.system
def spin(world: tw.World):
    for hero, place in world.each(Hero, tw.Transform):
        tw.spatial.turn(place, 0.1 * hero.player)
        if world.input[hero.player].pressed("ring"):
            tw.audio.play(world, "bell", at=(0, place.y, 20))
"""


@pytest.fixture
def begin(tmp_path):
    def begun(mode):
        (tmp_path / "glade.py").write_text(GLADE.replace("MODE", repr(mode)))
        test = tw.NetPlaytest(tmp_path / "glade.py", round_trip_ms=150, jitter_ms=10, loss=0.05)
        test.start()
        test.step(45)
        return test

    return begun


def of_player(world, player):
    heroes = world.each(tw.Entity, world.blueprint.type_named("Hero"))
    hero = next(entity for entity, each in heroes if each.player == player)
    eye = next(eye for eye, lens in world.each(tw.Entity, tw.Camera3D) if lens.player == player)
    lamps = world.each(tw.Entity, tw.PointLight)
    return hero, eye, next(lamp for lamp, light in lamps if light.reach == player)


def test_another_walker_moves_and_turns_evenly_with_all_that_it_carries(begin):
    test = begin("authority")
    test.players[1].hold("walk")
    test.step(30)
    shown = []
    for _ in range(66):
        test.step()
        hero, eye, lamp = of_player(test.players[0].world, 1)
        shown.append([hero[tw.Transform].x, hero[tw.Transform].yaw])
        assert at(lamp) - at(hero) == approx([0, 2, 0], abs=1e-4)
        assert at(eye)[0] == approx(at(hero)[0], abs=1e-4)
    strides, turns = np.diff(shown, axis=0).T
    assert np.ptp(np.array(shown)[:, 1]) > 6  # it went past the half turn
    assert strides == approx(0.1, abs=0.03)
    assert (turns + np.pi) % (2 * np.pi) - np.pi == approx(-0.1, abs=0.03)
    assert test.players[0].world.count(tw.Outline) == 0  # it would give the spy away
    test.finish()


def test_a_players_own_walker_answers_at_once_on_the_ground(begin):
    test = begin("authority")
    test.players[0].hold("walk")
    test.step(4)
    world = test.players[0].world
    x, y, z = at(of_player(world, 0)[0])
    assert at(of_player(test.world, 0)[0])[0] == 0 < 0.19 < x
    assert y == approx(tw.spatial.ground_height(world, x, z), abs=0.01)


def test_under_rollback_all_agree_and_each_hears_from_their_own_camera(begin):
    test = begin("rollback")
    for player in test.players:
        player.hold("walk", 0.2)
    test.players[0].hold("ring")
    test.until(lambda: any(EARS in each.data for each in test.world.journal.last.events))
    (sound,) = test.world.journal.last.events
    ears = {player: gain for player, gain, _ in sound.data[EARS]}
    assert 0 < ears[0] < ears[1]
    test.finish()
