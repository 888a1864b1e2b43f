"""Files to a library: defaults, order, mods, bad files, and `tickwork check`."""

import json
from pathlib import Path

import pytest
from PIL import Image
from worldgen.kit import enemy, frame, game_of, level, names, run, uuid, write

import tickwork as tw
from tickwork.ops.cli import main

SAMPLES = Path(__file__).parents[3] / "shared/samples/wgf"
ROCK = {"position": {"x": 1, "y": 2}}


def library_of(*arguments, **options):
    return tw.worldgen.library(game_of(*arguments, **options))


def test_every_default(tmp_path):
    bare = frame(1, obstacles=[ROCK], enemies=[{"tag": "a"}], background={"layers": [{}]}, path=3)
    library = library_of(tmp_path, bare, level("one", 1))
    (found,), (one,), ramp = library.frames, library.levels, library.config.endless_mode
    (rock,), (foe,), (layer,) = found.obstacles, found.enemies, found.background.layers
    rules = found.spawn_rules
    assert (found.width, found.tags, found.path) == (800, (), "worldgen/core/f1.wgf.json")
    assert (rules.min_distance_from_last, rules.max_frequency, rules.requires_tags) == (0, 1, ())
    assert (rock.type, rock.size.width, rock.size.height, rock.health) == ("static", 32, 32, 0)
    assert (rock.collision.enabled, rock.collision.damage) == (True, 0)
    assert (foe.position.x, foe.position.y, foe.spawn_delay) == (0, 0, 0)
    assert (layer.parallax_factor, layer.scroll_speed) == (1, 1)
    assert (one.target_difficulty, one.is_endless) == (5, False)
    assert (ramp.difficulty_increase_rate, ramp.max_difficulty, library.problems) == (0.1, 10, ())


def test_the_first_uuid_wins_in_any_case_and_the_library_is_sorted(tmp_path):
    in_order = [
        "worldgen/core/a.wgf.json",
        "worldgen/core/b.wgf.json",
        "worldgen/User/a.wgf.json",
        "mods/a/core/z.wgf.json",
        "mods/a/user/a.wgf.json",
        "mods/b/A.WGF.JSON",
    ]
    for first in range(len(in_order)):
        files = {path: frame(9, name=path, uuid=uuid(9).upper()) for path in in_order[first:]}
        library = library_of(tmp_path / str(first), frame(10), frame(3), files=files)
        assert [each.name for each in library.frames] == ["f3", in_order[first], "f10"]
        assert library.frame(uuid(9).upper()).uuid == uuid(9)
        assert [each.place for each in library.problems] == ["uuid"] * (len(files) - 1)


def test_a_mod_s_config_gives_only_its_own_frames_their_width(tmp_path):
    files = {
        "worldgen/config.json": {"frame_width_default": 500},
        "mods/a/config.json": {"frame_width_default": 70, "endless_mode": {"max_difficulty": 2}},
        "mods/a/core/x.wgf.json": frame(2),
        "mods/b/x.wgf.json": frame(3),
    }
    library = library_of(tmp_path, frame(1), files=files)
    assert [each.width for each in library.frames] == [500, 70, 500]
    assert library.config.endless_mode.max_difficulty == 10


def test_look_up(tmp_path):
    tags = [["a"], ["a", "b"], ["b"], ["c"]]
    library = library_of(
        tmp_path, *(frame(n, difficulty=n, tags=tags[n]) for n in range(4)), level("one", 1)
    )

    def found(**options):
        return [each.difficulty for each in library.find(**options)]

    assert (found(difficulty=(1, 2)), found(tags=["a", "b"]), found(tags="a")) == (
        [1, 2], [1], [0, 1],
    )  # fmt: skip
    assert found(any_tags=["a", "c"], difficulty=(1, 9)) == [1, 3]
    assert library.level("LEVEL-ONE") is library.level("one") is library.levels[0]
    assert library.frame(uuid(7)) is library.level("two") is None


def test_a_sprite_is_the_mod_s_or_the_game_s_or_nothing(tmp_path):
    for path in ("images/rocks/big.png", "images/moon.png", "mods/a/images/moon.png"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (3, 2)).save(tmp_path / path)
    files = {"mods/a/x.wgf.json": frame(2), "mods/a/torn.png": "not a picture"}
    library = library_of(tmp_path, frame(1), files=files)
    own, modded = library.frames
    assert library.image(modded, "images/rocks/Big.png") == ("rocks/big", (3, 2))
    assert library.image(own, "moon.png").name == "moon"
    assert library.image(modded, "images/moon.png").name.endswith("a/images/moon")
    assert library.image(own, "sun.png") == library.image(modded, "torn.png") == ("", (0, 0))


@pytest.mark.parametrize(
    ("given", "place", "cause"),
    [
        ('{\n"uuid": 1,\n', "uuid", "expected `str`"),
        ('{\n"name": "a",\n}', "line 3", "trailing comma"),
        (json.dumps(frame(2, difficulty=float("nan"))), "line 1", "must be finite"),
        ("\n// mine\n{}", "line 2", "no comments"),
        ("", "line 1", "is empty"),
        (json.dumps(frame(2)).encode("utf-16"), "line 1", "saved as UTF-16"),
        ("[" * 100, "", "nests deeper"),
        (" " * (4 * 2**20 + 1), "", "the limit is 4,194,304"),
        ({"uuid": uuid(2), "name": "a", "difficulty": 1}, "", "`obstacles`"),
        (frame(2, uuid=uuid(2).replace("-8", "-1")), "uuid", "not a version 4 UUID"),
        (frame(2, difficulty=10.5), "difficulty", "<= 10"),
        (frame(2, difficulty="nan"), "difficulty", "float"),
        (frame(2, width=0), "width", ">= 16"),
        (frame(2, width=16, obstacles=[ROCK] * 17), "width", "flood"),
        (frame(2, width=10**6, obstacles=[ROCK] * 4097), "obstacles", "4096"),
        (frame(2, obstacles=[ROCK, ROCK | {"type": "wall"}]), "obstacles[1].type", "hazard"),
        (frame(2, obstacles=[{}]), "obstacles[0]", "`position`"),
        (frame(2, enemies=[enemy("a", 1e300)]), "enemies[0].position.x", "<= 1000000"),
        (frame(2, enemies=[enemy("a", 1, 1e9)]), "enemies[0].spawn_delay", "<= 600"),
        (frame(2, spawn_rules={"max_frequency": -1}), "spawn_rules.max_frequency", ">= 0"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_skipped_with_its_place_and_cause(tmp_path, given, place, cause):
    files = {"mods/a.wgf.json": given, "mods/b.wgf.json": frame(3)}
    library = library_of(tmp_path, frame(1), files=files)
    (problem,) = library.problems
    assert [each.name for each in library.frames] == ["f1", "f3"]
    assert problem.file.endswith("/a.wgf.json") and problem.skipped
    assert problem.place == place and cause in problem.cause


def test_a_bad_config_and_a_misnamed_file_are_reported(tmp_path):
    files = {"worldgen/config.json": {"frame_width_default": 0}, "worldgen/core/x.json": frame(2)}
    library = library_of(tmp_path, frame(1), files=files)
    assert {(each.file, each.place) for each in library.problems} == {
        ("worldgen/config.json", "frame_width_default"), ("worldgen/core/x.json", ""),
    }  # fmt: skip
    assert [each.width for each in library.frames] == [800]


def test_a_file_as_windows_saves_it(tmp_path):
    text = "\ufeff" + json.dumps(frame(1, width=640.0), indent=2).replace("\n", "\r\n")
    library = library_of(tmp_path, files={"worldgen/core/My Frame.wgf.json": text})
    assert [each.width for each in library.frames] == [640]


def test_a_level_goes_without_its_missing_frames(tmp_path):
    library = library_of(tmp_path, frame(1), level("one", 1, 7, 1, 7))
    (problem,) = library.problems
    assert (problem.place, problem.skipped) == ("frames[1]", False) and uuid(7) in problem.cause
    assert library.level("one").frames == (uuid(1), uuid(1))


def checked(capsys, path):
    status = main(["check", str(path), "--json"])
    files = json.loads(capsys.readouterr().out.splitlines()[-1])["files"]
    return status, {Path(each["path"]).name: (each["ok"], each["detail"]) for each in files}


def test_check_takes_a_file_a_mod_or_a_game(tmp_path, capsys):
    slips = json.dumps(frame(2, enemies=[{"tag": "a", "spawn_dealy": 1}], notes=1))
    mod = {"slips.wgf.json": slips[:-1] + ', "name": "b"}', "twin.wgf.json": frame(1)}
    write(tmp_path / "mods/a", mod | {"config.json": {}, "one.level.json": level("one", 7)})
    game_of(tmp_path, frame(1))
    status, files = checked(capsys, tmp_path / "mods/a/slips.wgf.json")
    notes = files["slips.wgf.json"][1].split("note: ")[1:]
    assert status == 0 and len(notes) == 2
    assert "name: it is given 2 times" in notes[0]
    assert "enemies[0].spawn_dealy" in notes[1] and "'spawn_delay'" in notes[1]
    status, files = checked(capsys, tmp_path / "mods/a")
    assert (status, len(files)) == (0, 4)
    status, files = checked(capsys, tmp_path)
    assert status == 2 and [name for name in files if not files[name][0]] == ["twin.wgf.json"]
    assert "worldgen/core/f1.wgf.json has" in files["twin.wgf.json"][1]
    assert uuid(7) in files["one.level.json"][1]


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the original game's files are not here")
def test_the_original_game_s_files_play_as_a_mod(tmp_path):
    game_of(tmp_path, frame(1))
    game = tw.load(tmp_path, mods=[SAMPLES])
    library = tw.worldgen.library(game)
    assert (len(library.frames), len(library.levels)) == (12, 3)
    assert {(Path(each.file).name, each.skipped) for each in library.problems} == {
        ("stage1.level.json", False), ("tutorial.level.json", False),
    }  # fmt: skip
    world = game.world()
    tutorial = library.level("Tutorial - First Flight")
    tw.worldgen.start(world, tutorial, speed=6000)
    assert names(run(world, 60)) == [library.frame(each).name for each in tutorial.frames]
    assert (len(tutorial.listed), len(tutorial.frames)) == (5, 4)
