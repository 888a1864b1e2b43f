"""The files that `rooms` opens: worlds written for Ludus, and what its first release stored.

Those in tests/fixtures/v2/rooms were made by the autopilot of tests/fixtures/keep. Never make them
again.
"""

import json
import shutil
from pathlib import Path

import pytest
from hosts.outfit import KEEP
from live import new_lab
from manual.pages import snippets
from saves.kit import FIXTURES, end_of, play, replay

import tickwork as tw
from tickwork.messages.drawing import Look

ROOT = Path(__file__).parents[2]
FOLDER, OLD = ROOT / "content/games/rooms", FIXTURES / "v2/rooms"


@pytest.fixture
def lab():
    with new_lab() as lab:
        yield lab


def yard():
    """The manual's room, which has only what Ludus has."""
    text = snippets("rooms", "json")[0]
    document = json.loads(text)
    scatter = {"units_per_metre": 100, "min_x": 0, "min_y": 0, "max_x": 30, "max_y": 8}
    layer = {"layer": 3, "cell_size": 300, "candidates": 2, "min_scale": 800, "max_scale": 1200}
    variant = {"layer": 3, "exclusion_radius": 50, "half_x": 0.2, "half_y": 0.1}
    for id, components in {
        "sown": {"scatter": scatter | {"keep_out_margin": 1}},
        "moss": {"scatter_layer": layer | {"harvestable": True}},
        "pale": {"scatter_variant": variant | {"red": 0.2, "green": 0.6, "blue": 0.3}},
    }.items():
        document["entities"].append({"id": id, "name": id, "components": components})
    return document


def fields(document, id, component):
    return next(each for each in document["entities"] if each["id"] == id)["components"][component]


def playing(tmp_path, document, **options):
    folder = shutil.copytree(FOLDER, tmp_path / "rooms")
    (folder / "levels/first-room.world.json").write_text(json.dumps(document))
    test = tw.Playtest(folder, **options)
    test.step()
    return test


def one(test, name):
    kind = test.game.types[name]
    return test.world.first(kind), kind


def test_a_ludus_room_has_its_own_places_speeds_and_camera(tmp_path):
    test = playing(tmp_path, yard())
    hero, _ = one(test, "Hero")
    assert (hero[tw.Pos].x, hero[tw.Pos].y) == (64, -128)
    # The camera is off centre, and still has both sides of the room in sight.
    assert Look(320, -128, fit=(1280, 384)) in test.shapes()
    test.press("w", seconds=0.5)
    assert hero[tw.Pos].y == pytest.approx(-(4 + 2) * 32, abs=0.01)
    test.press("w", seconds=1)
    assert hero[tw.Pos].y == pytest.approx(-(8 - 0.4) * 32, abs=0.01)


def test_a_box_stops_a_hero_of_any_speed(tmp_path):
    fields(document := yard(), "hero", "player")["speed"] = 100_000
    test = playing(tmp_path, document)
    test.press("d", ticks=3)
    assert one(test, "Hero")[0][tw.Pos].x == pytest.approx((6 - 0.5 - 0.4) * 32, abs=0.01)


@pytest.mark.parametrize(
    ("metres", "hearts_lost", "health_lost"),
    [(0.89, 2, 1), (0.91, 0, 1), (1.99, 0, 1), (2.01, 0, 0)],
)
def test_reaches_and_rests(tmp_path, metres, hearts_lost, health_lost):
    document = yard()
    fields(document, "guard", "transform").update(x=2 + metres, y=4)
    fields(document, "guard", "enemy")["speed"] = 0
    test = playing(tmp_path, document)
    test.step(59)
    for _ in range(10):
        test.press("attack")
        test.step()
    (hero, hero_kind), (guard, guard_kind) = one(test, "Hero"), one(test, "Guard")
    assert (hero[hero_kind].hearts, guard[guard_kind].health) == (4 - hearts_lost, 3 - health_lost)
    assert test.sounds().count("swing") == 1


def test_a_hero_who_stands_still_is_caught(tmp_path):
    fields(document := yard(), "guard", "transform").update(x=3, y=4)
    test = playing(tmp_path, document)
    test.until(lambda: test.events("lost"), seconds=4)
    assert "The guards got you" in test.texts() and test.sounds().count("hurt") == 4


@pytest.mark.parametrize(
    ("id", "component", "change", "said"),
    [
        ("hero", "player", {"sprite": "dragon"}, "sprite"),
        ("hero", "player", {"health": 0}, "health"),
        ("hero", "player", {"sped": 1}, "sped"),
        ("hero", "transform", {"x": 100_001}, "100"),
        ("guard", "enemy", {"target": "door"}, "target"),
        ("door", "exit", {"next_level": "attic"}, "attic"),
        ("pillar", "collision", {"half_x": 0}, "half_x"),
        ("room", "settings", {"max_x": 0}, "empty"),
        ("room", "settings", {"id": "Yard"}, "Yard"),
        ("room", "settings", {"seed": str(2**64)}, "seed"),
        ("sown", "scatter", {"max_x": 31}, "outside the level"),
        ("moss", "scatter_layer", {"min_scale": 1300}, "scale"),
        ("pale", "scatter_variant", {"layer": 4}, "no scatter_layer 4"),
        ("pale", "scatter_variant", {"exclusion_radius": 301}, "exclusion_radius"),
    ],
)
def test_a_bad_room_is_refused_with_its_place(rooms, id, component, change, said):
    fields(document := yard(), id, component).update(change)
    with pytest.raises(tw.ContentError, match=f"yard.world.json.*{id}.*{said}"):
        tw.worlds.parse(rooms, json.dumps(document), "yard.world.json")


def test_a_world_file_that_is_no_room_is_refused_before_it_is_entered(tmp_path):
    (file := tmp_path / "bare.world.json").write_text('{"version": 1, "entities": []}')
    with pytest.raises(tw.ContentError, match=r"bare\.world\.json: it is not a room"):
        tw.Playtest("rooms", level=file)


@pytest.fixture(scope="module")
def rooms():
    return tw.load("rooms")


def test_versions_1_and_2_play_alike_and_lead_into_our_rooms(lab, rooms):
    document = tw.worlds.parse(rooms, json.dumps(yard()))
    newer = tw.worlds.Identities(lab.folder / "ids.json").migrate(document, "yard")
    assert newer.version == 2
    ends = []
    for name, each in (("one", document), ("two", newer)):
        (lab.folder / name).mkdir()
        tw.worlds.write(rooms, each, path := lab.folder / name / "yard.world.json")
        ends.append(
            end_of(play(lab, "rooms", 120, "--autopilot", "--level", path, "--save=a.twsave"))
        )
    assert ends[0] == ends[1]
    test = tw.Playtest("rooms", autopilot=True)
    test.load(lab.folder / "a.twsave")
    test["Bag"].wanted, test["Bag"].herbs = 99, 0
    hero, door = one(test, "Hero")[0], one(test, "Exit")[0][tw.Pos]
    tw.teleport(hero, door.x, door.y)
    test.until(lambda: tw.levels.current(test.world) == "second-room", seconds=1)


def contents(world, game):
    hero, guard = game.types["Hero"], game.types["Guard"]
    return (
        sorted((entity.id, pos.x, pos.y) for entity, pos in world.each(tw.Entity, tw.Pos)),
        [row.hearts for row in world.each(hero)],
        [(row.target.id, row.speed, row.health) for row in world.each(guard)],
    )


@pytest.mark.parametrize("name", ["gatehouse", "great-hall", "ending"])
def test_an_old_save_opens_whole_and_plays_on(name):
    old = tw.load(KEEP)
    before = contents(old.load(OLD / f"{name}.twsave"), old)
    test = tw.Playtest("rooms", autopilot=True)
    test.load(OLD / f"{name}.twsave")
    assert contents(test.world, test.game) == before and test.texts()
    if name == "gatehouse":
        test.until(lambda: tw.levels.current(test.world) == "second-room", seconds=6)
        assert test.sounds().count("defeat") == len(before[2]) > 0
        assert test.world.count(test.game.types["Scenery"]) == 0
    else:
        test.until(lambda: "You escaped!" in test.texts(), seconds=6)


def test_a_save_made_as_the_old_door_is_entered_goes_on_to_the_second_room():
    old = tw.Playtest(KEEP, autopilot=True)
    old.load(OLD / "gatehouse.twsave")
    old.until(lambda: old.events("exit_entered"))
    saves = []
    for _ in range(2):  # before the script has heard of it, and between the two scenes
        saves.append(old.save())
        old.step()
    test = tw.Playtest("rooms")
    for save in saves:
        test.load(save)
        test.until(lambda: tw.levels.current(test.world) == "second-room", seconds=1)


def test_an_old_recording_verifies_with_no_flag(lab):
    result = replay(lab, OLD / "rooms.twrec")
    assert (end_of(result), result["verified"]) == ((320, "2cc0d93829c99146"), 320)
