"""The programs of docs/scatter.md: in Python, from a world file and in Lua."""

import json
import signal
import subprocess
import sys
from math import inf

import numpy as np
import pytest
from live import lab  # noqa: F401
from manual.pages import snippets
from PIL import Image

import tickwork as tw

MEADOW, MOOR = snippets("scatter", "python")
(LUA,) = snippets("scatter", "lua")

REGION = {"min_x": -9, "min_y": -5, "max_x": 9, "max_y": 5}
LAYER = {"layer": 4, "cell_size": 200, "candidates": 2, "min_scale": 800, "max_scale": 1200}
VARIANT = {"layer": 4, "exclusion_radius": 80, "half_x": 0.25, "half_y": 0.5}
HEATH = {
    "region": {"scatter": {"units_per_metre": 100, "keep_out_margin": 0.5, **REGION}},
    "bushes": {"scatter_layer": LAYER | {"harvestable": True}},
    "gorse": {"scatter_variant": VARIANT | {"red": 1, "green": 0.5, "blue": 0, "weight": 3}},
    "heather": {"scatter_variant": VARIANT | {"red": 200, "green": 0, "blue": 255}},
}


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def world_file(entities):
    records = [{"id": id, "components": parts} for id, parts in entities.items() if parts]
    return json.dumps({"version": 1, "schema": "moor.v1", "entities": records}, indent=1)


def in_lua(folder, script=LUA):
    manifest = 'name = "meadow"\nscene = "main"\nbackground = "black"\n'
    return written(folder, {"game.toml": manifest, "scenes/main.lua": script})


def standing(world):
    return list(tw.scatter.in_box(world, -inf, -inf, inf, inf))


def test_berries_are_picked_without_numba(tmp_path):
    check = (
        "import sys, tickwork as tw; play = tw.Playtest(sys.argv[1]); play.hold('right');"
        "play.step(300); assert play['Basket'].berries and play.events('tw:regrown');"
        "assert 'numba' not in sys.modules"
    )
    written(tmp_path, {"main.py": MEADOW})
    subprocess.run([sys.executable, "-c", check, tmp_path], check=True)


def test_a_level_has_its_file_s_scatter_and_keeps_its_harvest(tmp_path):
    files = {f"levels/{name}.world.json": world_file(HEATH) for name in ("heath", "bog")}
    play = tw.Playtest(written(tmp_path, files | {"main.py": MOOR}))
    play.step()
    world, scatter = play.world, tw.scatter
    variants = [
        scatter.Variant(0.25, 0.5, (255, 128, 0), 80, weight=3),
        scatter.Variant(0.25, 0.5, (200, 0, 255), 80),
    ]
    layer = scatter.Layer(4, 200, variants, 2, 800, 1200, harvestable=True)
    in_code = scatter.generate(scatter.Recipe((-9, -5, 9, 5), [layer], 100, 0.5), "heath", 0)
    assert scatter.recipe_of(tw.worlds.load(world.blueprint, "heath")) == in_code.recipe
    first, *rest = standing(world)
    assert [each.id for each in (first, *rest)] == in_code.records.id.tolist()
    scatter.harvest(world, first)
    for name in "bog", "heath":
        tw.levels.load(world, name)
        play.step()
        assert {each.room for each in standing(world)} == {name}
    assert standing(world) == rest


def edited(id, **fields):
    ((component, old),) = HEATH[id].items()
    return {component: old | fields}


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"more": HEATH["bushes"]}, "scatter_layer.layer.*'bushes' has 4 too"),
        ({"more": HEATH["region"]}, "at most 1 may"),
        ({"more": edited("bushes", layer=5)}, "more.*0 entities have a scatter_variant"),
        ({"gorse": edited("gorse", layer=5)}, "gorse.*no scatter_layer 5. Use one of: 4"),
        ({"gorse": edited("gorse", exclusion_radius=201)}, "gorse.*201 is above.*cell_size 200"),
        ({"gorse": edited("gorse", red=2)}, "gorse.*all be from 0 to 1"),
        ({"region": edited("region", min_y=5)}, "scatter.min_y.*empty"),
        ({"region": edited("region", max_x=9e4, max_y=9e4)}, "region.*candidates, and may"),
        ({"bushes": edited("bushes", min_scale=1201)}, "bushes.*1201 is above max_scale"),
        ({"region": None}, "no entity has 'scatter'"),
        (dict.fromkeys(("bushes", "gorse", "heather")), "no entity has 'scatter_layer'"),
    ],
)
def test_a_file_s_mistake_has_its_place(tmp_path, changes, cause):
    game = tw.load(
        written(tmp_path, {"main.py": MOOR, "levels/heath.world.json": world_file(HEATH)})
    )
    with pytest.raises(tw.ContentError, match=rf"heath.json.*\d.*{cause}"):
        tw.worlds.parse(game, world_file(HEATH | changes), "heath.json")


def test_a_game_may_bound_the_region_and_the_harvestable_layers():
    game = tw.Game("moor")
    game.world_schema(tw.worlds.Schema("moor.v1", tw.scatter.PARTS))
    document = tw.worlds.parse(game, world_file(HEATH))
    assert tw.scatter.recipe_of(document, within=(-9, -5, 9, 5), harvestable_max=1)
    assert tw.scatter.recipe_of(tw.worlds.parse(game, world_file({}))) is None
    with pytest.raises(tw.ContentError, match="5 is outside the level, whose max_y is 4"):
        tw.scatter.recipe_of(document, within=(-9, -5, 9, 4))
    with pytest.raises(tw.ContentError, match="at most 0 may be"):
        tw.scatter.recipe_of(document, harvestable_max=0)


def test_a_script_sees_its_own_harvest_and_the_events(tmp_path):
    script = LUA.replace(
        "return main",
        """
        function main.update()
          local found = scatter.in_box(-math.huge, 0, math.huge, 100, { harvestable = true })
          if found[1] and not game.id then
            assert(#scatter.harvest({ found[1], found[1] }) == 1)
            assert(#scatter.harvest(found[1]) == 0)
            assert(#scatter.in_box(-math.huge, 0, math.huge, 100) == #found - 1)
            assert(#scatter.in_circle(0, 0, math.huge, { layer = 2 }) == 0)
            game.id = found[1].id
            local layer = { id = 0, cell_size = 8 / 2, variants = { { half_x = 1, half_y = 1 } } }
            game.recipe = { region = { 0, 0, 9, 9 }, layers = { layer } }
            scatter.spawn(game.recipe, "cave", { at = { x = 1, y = 2 }, flip_y = true }):destroy()
          end
        end
        function main.on_event(name, data)
          if name == "tw:regrown" and data.id == game.id then
            game.berries = data.ordinal + scatter.exhaustions("meadow")
            scatter.forget()
          end
        end
        return main""",
    )
    play = tw.Playtest(in_lua(tmp_path, script))
    play.step(70)
    assert play.texts() == ["1 berries"] and len(play.events(tw.scatter.Harvested)) == 1
    assert not any(each.ordinal for each in standing(play.world))


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("cell_size = 40", "cell_size = 20", "exclusion_radius 30 is above"),
        ("half_x", "halfx", "unknown field `halfx`"),
        ("keep_outs", "keepouts", "Did you mean 'keep_outs'"),
        ("100, 100, 60", "100, 100, -1", "radius must be"),
        ("scatter.in_circle(100, 100, 60)", "{ 5 }", "a placement must be a table"),
    ],
)
def test_a_script_s_mistake_is_raised_at_its_line(tmp_path, old, new, cause):
    with pytest.raises(tw.GameFault, match=rf"main\.lua:\d+: .*{cause}"):
        tw.Playtest(in_lua(tmp_path, LUA.replace(old, new))).step()


def test_killing_any_process_changes_neither_the_harvest_nor_the_picture(lab):  # noqa: F811
    play = tw.Playtest(in_lua(lab.folder / "meadow"))
    play.step(150)
    play.screenshot(lab.folder / "expected.png")
    run = lab.run_paused("meadow", "offscreen", "--screenshot", "end.png", at=80)
    for name in ("script", "render", "kernel"):
        run.signal(name, signal.SIGKILL)
        run.until_restarted(name)
    run.step_to(150)
    run.act("stop")
    assert run.result["hash"] == play.world.hash() and play.events("tw:regrown")
    ours, expected = (np.array(Image.open(lab.folder / f"{n}.png")) for n in ("end", "expected"))
    assert (ours == expected).all() and (ours[40:, :, 0] > 200).sum() > 1000
