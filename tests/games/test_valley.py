import numpy as np
import pytest
from PIL import Image

import tickwork as tw
from tickwork.content.locate import locate_game
from tickwork.content.models.gltf import reader
from tickwork.ops.assets.valley import trees
from tickwork.ops.cli import main

VIEWPOINTS = ["lake", "forest", "overlook", "meadow", "camp"]
MUSHROOMS, BERRIES = 20, 21


@pytest.fixture(scope="module")
def game():
    return tw.load("valley")


@pytest.fixture(scope="module")
def begun(game):
    """A save from when the plants have settled on the land."""
    play = tw.Playtest(game)
    play.step(2)
    return play.save()


@pytest.fixture
def play(game, begun):
    play = tw.Playtest(game)
    play.load(begun)
    return play


def walker(play):
    return play["Party"].walker[tw.Transform]


def sky(play):
    return play["Party"].sky[tw.Sky]


def go_to(play, x, z):
    tw.teleport(play["Party"].walker, x, tw.spatial.ground_height(play.world, x, z), z)


def visit(play, name):
    return play.give(play.game.type_named("Visit")(name))


def animals(play, name):
    return [e for e, model in play.world.each(tw.Entity, tw.Model) if model.name == name]


def test_the_autopilot_cooks_supper_and_night_falls(game):
    """It is put down near each stop, and walks the rest. The pin has it walk further."""
    play = tw.Playtest(game, autopilot=True)
    play.step(2)
    for count, layer in enumerate([MUSHROOMS] * 3 + [BERRIES] * 3, 1):
        here = walker(play).x, walker(play).z
        plant = tw.scatter.in_circle(play.world, here, 200, layer=layer)[0]
        go_to(play, plant.x + 2, plant.y)
        play.until(lambda n=count: sum(play["Basket"].picked.values()) == n, seconds=10)
    go_to(play, 0, -12)
    play.until(lambda: play["Basket"].cooked_at, seconds=10)
    assert len(play.events(tw.scatter.Harvested)) == 6
    assert {"step", "pick", "supper"} <= set(play.sounds())
    assert all(each[tw.Model].hidden for each in animals(play, "fireflies"))
    play.step(seconds=3)
    assert "Supper by the fire" in play.texts()
    assert 16 < sky(play).hour < 18
    sky(play).hour = 18.2
    play.until(lambda: sky(play).day_seconds > 1000, seconds=5)
    assert 18.5 < sky(play).hour < 21
    assert not any(each[tw.Model].hidden for each in animals(play, "fireflies"))


def test_a_plant_in_reach_is_outlined_and_gone_once_picked(play):
    plant = tw.scatter.in_circle(play.world, (60, 20), 40, layer=MUSHROOMS)[0]
    go_to(play, plant.x + 1, plant.y)
    play.step(5)
    assert play.world.count(tw.scatter.PlacementOutline) == 1
    assert "E  Pick mushrooms" in play.texts()
    play.press("e")
    play.step(5)
    assert "Mushrooms  1 / 3" in play.texts()
    assert not play.world.count(tw.scatter.PlacementOutline)
    assert not len(tw.scatter.in_circle(play.world, (plant.x, plant.y), 0.1, layer=MUSHROOMS))
    play.hold("w")
    assert 40 < play.until(lambda: play["Party"].walker[tw.Pose].clip == "walk", seconds=2) < 70


def test_an_empty_basket_cooks_nothing(play):
    go_to(play, 0, -16)
    play.press("e")
    assert play["Basket"].cooked_at is None


def test_walking_follows_the_mouse_and_blends_into_running(play):
    play.give(tw.orders.MoveMouse(0, 600, 0))
    start, (x, _, z) = (walker(play).x, walker(play).z), tw.spatial.facing(play["Party"].camera)
    assert x > 0.9
    play.hold("w")
    play.step(40)
    assert play["Party"].walker[tw.Pose].mix_share == 0
    play.hold("left_shift")
    play.step(30)
    assert play["Party"].walker[tw.Pose].mix_share > 0.9
    assert (walker(play).x - start[0]) * x + (walker(play).z - start[1]) * z > 2.5


def test_the_jetty_can_be_walked_dry_shod(play):
    (jetty,) = animals(play, "jetty")
    go_to(play, jetty[tw.Transform].x, jetty[tw.Transform].z + 2)
    play["Party"].camera[tw.Transform].yaw = np.pi
    play.hold("w")
    play.until(lambda: walker(play).z < jetty[tw.Transform].z - 8, seconds=7)
    assert tw.spatial.water_depth(play.world, walker(play).x, walker(play).z) > 0.5
    assert walker(play).y == pytest.approx(jetty[tw.Transform].y)
    assert "splash" not in play.sounds()


@pytest.mark.parametrize("name", ["stag", "rabbit", "duck"])
def test_animals_flee_and_keep_to_their_element(play, name):
    animal = animals(play, name)[0]
    x, z = animal[tw.Transform].x, animal[tw.Transform].z
    go_to(play, x, z - 2)
    play.step(15)
    assert animal[tw.Pose].clip == "run"
    play.step(75)
    at = animal[tw.Transform]
    assert np.hypot(at.x - x, at.z - z) > 1.5
    assert (tw.spatial.water_depth(play.world, at.x, at.z) > 0.1) == (name == "duck")


def test_the_tour_holds_each_view_and_gives_back_the_hour(play):
    hour, seen = sky(play).hour, []
    for _ in VIEWPOINTS:
        play.press("v")
        eye = play["Party"].camera[tw.Transform]
        held = eye.x, eye.y, eye.z, eye.yaw, sky(play).hour
        assert eye.y > max(0, tw.spatial.ground_height(play.world, eye.x, eye.z)) + 0.5
        play.give(tw.orders.MoveMouse(0, 300, 0))
        eye = play["Party"].camera[tw.Transform]
        assert (eye.x, eye.y, eye.z, eye.yaw, sky(play).hour) == held
        assert not play.texts()
        seen.append(play["Tour"].viewpoint)
    assert seen == VIEWPOINTS
    play.press("w")
    assert sky(play).hour == pytest.approx(hour, abs=0.01)
    assert abs(play["Party"].camera[tw.Transform].z - walker(play).z) < 5
    assert "lake, forest" in visit(play, "moon").refused


def test_the_menu_stops_time_and_its_save_plays_on_alike(play):
    play.hold("w")
    play.step(30)
    play.press("escape")
    hour = sky(play).hour
    play.choose("Graphics", "Low")
    play.step(5)
    assert (sky(play).hour, play.settings.quality.value) == (hour, "low")
    play.choose("Resume")
    other = tw.Playtest(play.game)
    other.load(play.save())
    for each in (play, other):
        each.release()
        each.step(30)
    assert other.world.hash() == play.world.hash()


def test_it_is_deterministic_and_its_files_are_sound():
    assert not main(["synctest", "valley", "--ticks", "12"])
    assert not main(["check", "valley"])


def test_each_model_has_the_clips_that_are_played():
    folder = locate_game("valley").parent / "models"
    wanted = dict.fromkeys(("doe", "stag", "rabbit", "duck"), "idle graze walk run")
    wanted |= {"walker": "idle walk run gather sit", "bird": "fly", "flames": "burn"}
    for name, clips in wanted.items():
        found = reader.clip_seconds(f"{name}.glb", lambda path: (folder / path).read_bytes())
        assert set(found) == set(clips.split())


def test_trees_keep_to_their_triangles():
    for model in trees.models().values():
        counts = [sum(len(mesh.triangles) for mesh, _ in parts) for parts in model.levels]
        assert counts[0] < 3000 and counts[-1] < 200


def test_the_fire_is_the_warmest_thing_at_night(begun, tmp_path):
    small = tw.load("valley")
    small.size = 160, 90
    play = tw.Playtest(small)
    play.load(begun)
    play.press("escape")
    play.choose("Graphics", "Low")
    play.choose("Resume")
    visit(play, "camp")
    play.step()
    play.screenshot(tmp_path / "camp.png")
    red, _, blue = np.asarray(Image.open(tmp_path / "camp.png").convert("RGB"), int).T
    assert (red - blue > 60)[:, 45:].sum() > 200 / 64
    assert np.median((red - blue)[:, :15]) < 0
