import json
from pathlib import Path

import pytest
from manual.pages import snippets
from PIL import Image

import tickwork as tw
from tickwork.ops.bench.endless import EndlessRun

UUID = "5d1c2f0e-7a3b-4c4d-9e5f-60718293a4b5"
SAMPLES = Path(__file__).parents[3] / "shared" / "samples" / "wgf"


def named(play, name):
    return play.game.type_named(name)


def until_scene(play, name, seconds=60):
    def arrived():
        return tw.scenes.current(play.world) == name and not tw.scenes.in_transition(play.world)

    play.until(arrived, seconds=seconds)


def things(play, kind):
    return [e for e, t in play.world.each(tw.Entity, named(play, "Thing")) if t.kind == kind]


def ships(play):
    return {ship.player: entity for entity, ship in play.world.each(tw.Entity, named(play, "Ship"))}


def ship(play, player=0):
    return ships(play)[player][named(play, "Ship")]


def modded(folder, **fields):
    """Playing one frame from a mod, chosen in the menu."""
    frame = {"uuid": UUID, "name": "Mine", "difficulty": 1, "obstacles": [], **fields}
    (folder / "mine.wgf.json").write_text(json.dumps(frame))
    play = tw.Playtest(tw.load("shooter", mods=[folder]))
    play.choose("Mine (mod)")
    until_scene(play, "play")
    return play


def ahead(folder, type, **fields):
    """An obstacle comes at a ship that has no shield."""
    place = {"position": {"x": 0, "y": 400}, "size": {"width": 64, "height": 160}}
    play = modded(folder, obstacles=[{"type": type, **place, **fields}])
    ships(play)[0][tw.Pos].x, ship(play).shield_until = 1600, 0
    return play


@pytest.mark.parametrize(
    ("type", "enabled", "health", "is_pushed"),
    [
        ("static", True, 93, True),
        ("destructible", True, 93, True),
        ("hazard", True, 93, False),
        ("decoration", True, 100, False),
        ("static", False, 100, False),
    ],
)
def test_obstacles_hurt_and_push_by_their_type(tmp_path, type, enabled, health, is_pushed):
    play = ahead(tmp_path, type, collision={"enabled": enabled, "damage": 7})
    (obstacle,) = things(play, type)
    play.step(round((obstacle[tw.Pos].x - 1600) * 0.3))
    assert ship(play).health == health
    assert (ships(play)[0][tw.Pos].x < 1600) == is_pushed


@pytest.mark.parametrize(("health", "hits", "left"), [(30, 2, 0), (0, 0, 1)])
def test_an_obstacle_takes_as_many_bolts_as_its_health_says(tmp_path, health, hits, left):
    play = ahead(tmp_path, "destructible", health=health)
    play.press("fire", ticks=55)
    assert (play.sounds().count("hit"), len(things(play, "destructible"))) == (hits, left)


def test_foreign_and_unknown_tags_and_sprites_get_stand_ins_of_their_size(tmp_path):
    Image.new("RGB", (10, 20)).save(tmp_path / "own.png")
    kinds = {
        "mermaid": "weaver", "kamifish": "dart", "daemon": "raider", "golem": "hulk",
        "health": "repair", "gatling": "rapid", "invinsibility": "shield", "yeti": "drone",
    }  # fmt: skip
    size = {"position": {"x": 0, "y": 0}, "size": {"width": 800, "height": 150}}
    play = modded(
        tmp_path,
        obstacles=[{"sprite": "lost.png", **size}, {"sprite": "own.png", "type": "hazard", **size}],
        enemies=[{"tag": tag, "position": {"x": 300, "y": 500}} for tag in kinds],
    )
    assert all(len(things(play, kind)) == 1 for kind in kinds.values())
    (wall,), (own,) = things(play, "static"), things(play, "hazard")
    assert wall[tw.Sprite].image == "obstacles/wall"
    assert (wall[tw.Style].stretch_x * 16, wall[tw.Style].stretch_y * 16) == (800, 150)
    assert own[tw.Sprite].image.endswith("own")
    assert (own[tw.Style].stretch_x, own[tw.Style].stretch_y) == (80, 7.5)


def test_the_manuals_frame_is_played(tmp_path):
    frame = json.loads(snippets("shooter", "json")[0])
    play = modded(tmp_path, **frame | {"name": "Mine"})
    assert len(things(play, "hazard")) == len(things(play, "raider")) == 1


def test_a_skipped_file_is_shown_in_the_menu(tmp_path):
    (tmp_path / "torn.wgf.json").write_text('{"name": ')
    play = tw.Playtest(tw.load("shooter", mods=[tmp_path]))
    assert "Mod problems (1)" in play.texts()
    assert "torn.wgf.json" in repr(play.game.screen(play.world).menus)


@pytest.mark.skipif(not SAMPLES.exists(), reason="WorldGen's own frames are not here")
def test_worldgens_own_frames_come_up_in_endless_mode():
    play = tw.Playtest(tw.load("shooter", mods=[SAMPLES]))
    play.choose("Endless")
    until_scene(play, "play")
    play["Run"].generator[tw.WorldGen].speed = 6000
    play.step(60)
    library = tw.worldgen.library(play.world)
    paths = [library.frame(start.frame).path for start in play.events(tw.worldgen.FrameStart)]
    assert {path.split("/")[0] for path in paths} == {"mods", "worldgen"}


def test_the_campaign_leads_through_the_boss_to_its_ending():
    play = tw.Playtest("shooter")
    assert not tw.worldgen.library(play.world).problems
    play.choose("Players", 2)
    play.choose("Campaign")
    for title in ("The Shoals", "Breaker's Yard", "The Dreadnought"):
        until_scene(play, "play")
        assert (play["Run"].title, sorted(ships(play))) == (title, [0, 1])
        ship(play, 0).shield_until = ship(play, 1).shield_until = 10**6
        play["Run"].generator[tw.WorldGen].speed = 20_000  # flown at full length, it takes minutes
        if title != "The Dreadnought":
            until_scene(play, "cleared")
            play.choose("Onwards")
            play.step(30)
    play.until(lambda: play["Run"].boss)
    assert "Dreadnought" in play.texts()
    assert play["Run"].generator[tw.WorldGen].speed == 0
    boss = play["Run"].boss
    for entity, _ in play.world.each(tw.Entity, named(play, "Thing")):
        if entity != boss:
            entity.destroy()
    boss[named(play, "Thing")].health = play["Run"].boss_health_max = 900
    ship(play, 0).spread = ship(play, 1).spread = 2
    play.autopilot = True
    play.until(lambda: play["Run"].boss is None, seconds=20)
    play.autopilot = False
    until_scene(play, "ending", seconds=8)
    assert play["Progress"].scores == {"campaign": [play["Run"].score]}


def test_a_second_player_joins_and_the_game_is_over_when_both_are_out(tmp_path):
    play = modded(tmp_path)
    play.press("down", ticks=6)
    assert ships(play)[0][tw.Pos].y == pytest.approx(542)
    play.press("enter")
    play.press("up", ticks=6)
    assert [ships(play)[n][tw.Pos].y for n in (0, 1)] == pytest.approx([542, 558])
    ship(play, 0).health = ship(play, 1).health = 0
    play.step(100)
    assert (len(ships(play)), play["Run"].spares) == (1, 0)
    ship(play, *ships(play)).health = 0
    until_scene(play, "over", seconds=2)


def test_giving_up_keeps_the_score_and_the_autopilot_starts_again():
    play = tw.Playtest("shooter", autopilot=True)
    play.until(lambda: play["Run"].score)
    play.autopilot = False
    play.press("escape")
    play.choose("Give up")
    ticks, score = play["Run"].ticks, play["Run"].score
    play.step(5)
    assert (play["Run"].ticks, play["Progress"].scores) == (ticks, {"endless": [score]})
    play.autopilot = True
    until_scene(play, "play")
    assert (play["Run"].course, play["Run"].score) == ("endless", 0)


def test_an_endless_run_far_from_its_start_gets_harder_and_stays_small_and_exact():
    run = EndlessRun(tw.load("shooter"))
    first = run.play(200)
    pace = run.world[run.run].pace
    run.generator().speed = 30_000
    run.play(100)
    run.generator().speed = 200
    run.world.destroy(run.world.query(run.game.type_named("Thing"))[0].entities())
    run.play(360)  # the delayed enemies of all those frames arrive together
    run.world.destroy(run.world.query(run.game.type_named("Thing"))[0].entities())
    samples = [run.play(250) for _ in range(4)]
    assert run.world[run.run].pace > pace + 0.3
    assert max(sample.stray_pixels for sample in [first, *samples]) < 1e-6
    assert max(sample.entities for sample in samples) < 250
    assert max(sample.snapshot_bytes for sample in samples) < 10 * first.snapshot_bytes


@pytest.mark.parametrize("x", [-1900, 1_000_000])
def test_a_boss_comes_where_it_can_be_shot_wherever_it_is_placed(tmp_path, x):
    play = modded(tmp_path, enemies=[{"tag": "boss", "position": {"x": x, "y": 500}}])
    play.until(lambda: 1500 < play["Run"].boss[tw.Pos].x < 1900, seconds=6)


@pytest.mark.parametrize("uuid", ["endless", "campaign", UUID])
def test_a_level_is_played_whatever_its_id(tmp_path, uuid):
    frame = {"uuid": UUID, "name": "Mine", "difficulty": 1, "obstacles": []}
    (tmp_path / "a.wgf.json").write_text(json.dumps(frame))
    (tmp_path / "a.level.json").write_text(json.dumps({"uuid": uuid, "name": "Way", "frames": []}))
    play = tw.Playtest(tw.load("shooter", mods=[tmp_path]))
    play.choose("Way (mod)")
    until_scene(play, "play")
    assert play["Run"].title == "Way"


def test_a_save_outlives_the_mod_that_it_was_playing(tmp_path):
    saved = modded(tmp_path).save()
    play = tw.Playtest("shooter")
    play.load(saved)
    until_scene(play, "cleared")
    play.choose("Again")
    until_scene(play, "play")
    assert play["Run"].course == "endless"
