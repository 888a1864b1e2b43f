import json
import shutil
from pathlib import Path

import pytest
from font_source_sans_pro import font_files_ttf
from PIL import Image

from tickwork.ops.cli import main

FIXTURES = Path(__file__).parents[1] / "fixtures" / "v1"
TILESET = """<tileset name="t" tilewidth="4" tileheight="4">
<image source="{}" width="8" height="4"/></tileset>"""


@pytest.fixture
def check(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*paths):
        status = main(["check", "--json", *map(str, paths)])
        report = json.loads(capsys.readouterr().out.splitlines()[-1])
        failed = {each["path"]: each["detail"] for each in report["files"] if not each["ok"]}
        assert (status, report["failed"]) == (2 if failed else 0, len(failed))
        return [each["path"] for each in report["files"] if each["ok"]], failed

    return run


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_samples_profiles_saves_and_recordings_pass(check):
    write({"mine.toml": 'extends = "server"'})
    paths = ["rooms", "mine.toml", FIXTURES / "orchard.twsave", FIXTURES / "orchard-full.twrec"]
    passed, failed = check(*paths)
    assert not failed
    assert set(map(str, paths)) < set(passed)
    assert any(path.endswith("win.wav") for path in passed)


def test_shaders_fonts_and_animations_are_checked(check):
    good = {
        "g/shaders/a.wgsl": "fn shade(in: Fragment) -> vec4f { return in.color; }",
        "g/animations/a.toml": "[blink]\nseconds = 1",
    }
    write(good | {"g/game.toml": 'name = "g"', "g/shaders/b.wgsl": "\nfn", "g/fonts/b.ttf": "no"})
    shutil.copy(font_files_ttf["SourceSansPro"], "g/fonts/a.ttf")
    passed, failed = check("g")
    assert set(passed) == {"g", "g/fonts/a.ttf", *good}
    assert set(failed) == {"g/shaders/b.wgsl", "g/fonts/b.ttf"}
    assert check("g/shaders/b.wgsl")[1]["g/shaders/b.wgsl"].startswith("line 2: ")


def test_every_bad_file_of_a_game_is_reported(check):
    bad = {
        "g/images/a.png": "no",
        "g/sounds/a.wav": "no",
        "g/maps/missing.tsx": TILESET.format("none.png"),
        "g/maps/outside.tsx": TILESET.format("../../wide.png"),
        "g/maps/linked.tsx": TILESET.format("../link.png"),
        "g/maps/shrunk.tsx": TILESET.format("small.png"),
    }
    write(bad | {"g/game.toml": 'name = "g"\nscene = "main"', "g/scenes/main.lua": "\nreturn {"})
    write({"g/data.json": '{"mine": 1}'})
    Image.new("RGB", (8, 4)).save("wide.png")
    Image.new("RGB", (4, 4)).save("g/maps/small.png")
    Path("g/link.png").symlink_to("../wide.png")
    passed, failed = check("g")
    assert (passed, set(failed)) == (["g/maps/small.png"], {"g", "g/link.png", *bad})
    assert "scenes/main.lua:2" in failed["g"]
    assert "links outside" in failed["g/maps/linked.tsx"]
    assert "not inside the game's folder" in check("g/maps/outside.tsx")[1]["g/maps/outside.tsx"]


def test_single_files_fail_one_by_one(check):
    bad = dict.fromkeys(["a.twsave", "a.twrec", "a.toml", "a.ldtk", "a.tmx", "a.doc"], "?")
    bad |= {"a.json": "{}", "a.py": "raise ValueError('mine')"}
    write(bad | {"art/t.tsx": TILESET.format("../wide.png")})
    Image.new("RGB", (8, 4)).save("wide.png")
    passed, failed = check(*bad, "absent.png", "art/t.tsx")
    assert (passed, set(failed)) == (["art/t.tsx"], {*bad, "absent.png"})


def test_a_fault_in_the_start_is_told_in_one_line(check):
    start = "@game.start\ndef start(world: tw.World):\n    half()"
    write({"a.py": f"import tickwork as tw\ngame = tw.Game('a')\ndef half():\n    1 / 0\n{start}"})
    assert check("a.py")[1] == {"a.py": f"{Path.cwd()}/a.py:4: ZeroDivisionError: division by zero"}


def test_a_prefab_deep_in_a_one_file_game_is_not_taken_for_a_profile(check):
    Path("prefabs/foes").mkdir(parents=True)
    Path("prefabs/foes/bat.toml").write_text("Circle.radius = 4")
    Path("cave.py").write_text("import tickwork as tw\ngame = tw.Game('cave')")
    assert check("prefabs/foes/bat.toml") == (["prefabs/foes/bat.toml"], {})
