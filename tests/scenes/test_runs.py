"""Scenes in saves, and in real runs."""

import signal
from pathlib import Path

import pytest
from manual.pages import snippets

import tickwork as tw

scenes = tw.scenes
QUEST = Path(__file__).with_name("quest.py")
GAINED = '\nattic = tw.Scene("attic")\nattic.system(lambda world: None)\n'


def piloted(game, world, until):
    while world.tick < until:
        world.step(game.autopilot_orders(world))
    return world


def edited(tmp_path, text):
    (tmp_path / "quest.py").write_text(text)
    return tw.load(tmp_path / "quest.py")


def test_a_save_on_any_tick_goes_on_exactly(tmp_path):
    game = tw.load(QUEST)
    world, end = game.world(), piloted(game, game.world(), 60).hash()
    for tick in range(0, 60, 3):
        game.save(piloted(game, world, tick), tmp_path / "a.save")
        loaded = game.load(tmp_path / "a.save")
        assert game.screen(loaded).shapes == game.screen(world).shapes
        assert piloted(game, loaded, 60).hash() == end


def test_a_save_outlives_new_scenes_but_not_its_own(tmp_path):
    game, text, save = tw.load(QUEST), QUEST.read_text(), tmp_path / "a.save"
    world = piloted(game, game.world(), 25)
    game.save(world, save)
    grown = edited(tmp_path, text + GAINED)
    assert scenes.stack(grown.load(save)) == ["play", "pause"]
    assert piloted(grown, grown.load(save), 70).hash() == piloted(game, world, 70).hash()

    text = text.replace('Scene("play")', 'Scene("level")')
    with pytest.raises(tw.ContentError, match="the scene 'play' is in the save, but not in the"):
        edited(tmp_path, text).load(save)
    migration = snippets("scenes", "python")[-1]
    text += "game.version = 2\n" + migration.replace('"level": "play"', '"play": "level"')
    assert scenes.stack(edited(tmp_path, text).load(save)) == ["level", "pause"]


def test_a_save_from_before_any_scene_enters_the_first(tmp_path):
    old = tw.Game("quest")
    old.save(old.world(), tmp_path / "a.save")
    world = tw.load(QUEST).load(tmp_path / "a.save")
    world.step()
    assert scenes.stack(world) == ["title"]


def test_a_folder_names_a_python_scene_and_needs_no_lua(tmp_path):
    (tmp_path / "game.toml").write_text('name = "a"\nscene = "cave"\nsystems = ["rules.py"]\n')
    (tmp_path / "rules.py").write_text("import caves\n")
    (tmp_path / "caves.py").write_text('import tickwork as tw\ncave = tw.Scene("cave")\n')
    game = tw.load(tmp_path)
    assert (scenes.stack(game.world()), game.info().scene) == (["cave"], "")


def test_synctest_is_clean(lab):
    run = lab.call("synctest", QUEST, "--ticks", 200)
    assert run.status == 0, run.log


def test_kills_in_a_transition_and_a_reload_under_a_pause_change_nothing(lab):
    path, game = lab.write("quest.py", QUEST.read_text()), tw.load(QUEST)
    run = lab.run_paused(path, "offscreen", "--autopilot", "--watch", "--ticks", 380, at=324)
    assert scenes.in_transition(piloted(game, game.world(), 324))
    for name in ("kernel", "render"):
        run.signal(name, signal.SIGKILL)
        run.until_restarted(name)
    run.step_to(344)
    assert scenes.current(piloted(game, game.world(), 344)) == "pause"
    path.write_text(QUEST.read_text() + GAINED)
    run.until_logged("Reloaded")
    run.act("resume")
    assert run.result["hash"] == piloted(game, game.world(), 380).hash()
