"""The programs of docs/forest.md, and models in world files."""

import pytest
from manual.pages import snippets
from scatter.test_page import HEATH, in_lua, standing, world_file, written
from spatial.forest_kit import listed, showing
from spatial.kit3d import Shoot

import tickwork as tw

(COPSE,), (LUA,) = (snippets("forest", each) for each in ("python", "lua"))


def test_the_copse_shows_its_trees_and_one_outlined_stone(tmp_path):
    with Shoot((160, 90), game=tw.load(written(tmp_path, {"main.py": COPSE}))) as shoot:
        for _ in range(3):
            pixels = shoot.picture()
        assert showing(pixels, (1, 0.84, 0)).any() and sum(each[0] for each in listed(shoot)) > 50


def test_a_script_sows_in_patches_and_outlines_the_nearest(tmp_path):
    play = tw.Playtest(in_lua(tmp_path, LUA))
    play.step(4)
    (rim,) = play.world.each(tw.scatter.PlacementOutline)
    assert rim.placement == tw.scatter.in_circle(play.world, (0, 0), 30)[0].id
    assert 80 < len(standing(play.world)) < 300


def test_a_world_file_has_models_and_habitats():
    def recipe(**habitat):
        entities = {
            "region": HEATH["region"],
            "trees": HEATH["bushes"] | {"scatter_habitat": habitat},
            "pine": {
                "scatter_model": {"layer": 4, "model": "pine", "trunk_radius": 0.5, "color": 255}
            },
        }
        return tw.scatter.recipe_of(tw.worlds.parse(game, world_file(entities)))

    game = tw.Game("moor")
    game.world_schema(tw.worlds.Schema("moor.v1", tw.scatter.MODEL_PARTS)).check(
        tw.scatter.recipe_of
    )
    (layer,) = recipe(coverage=0.25).layers
    assert layer.habitat == tw.scatter.Habitat(coverage=0.25)
    assert [(v.model, v.half_x, v.color) for v in layer.variants] == [("pine", 0.5, 255)]
    with pytest.raises(tw.ContentError, match=r"trees.*scatter_habitat.*9 is above high 2"):
        recipe(low=9, high=2)
