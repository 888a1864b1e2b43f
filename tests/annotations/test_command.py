"""`tickwork annotate`, on games that these tests write."""

import json
import re
from pathlib import Path

import pytest
from live import lab, until  # noqa: F401
from lupa.lua54 import LuaRuntime

import tickwork as tw
from tickwork.ops.cli import main

MANIFEST = """
name = "cave"
scene = "main"
systems = ["rules.py"]
[buttons]
jump = { keys = "space" }
[profile]
best = 0
[components.Foe]
health = 3
prey = { type = "entity" }
"""
RULES = """
import tickwork as tw
rules = tw.Plugin()
class Match(tw.State):
    round: int = 1
class Buy(tw.Order):
    item: str
@rules.order
def buy(order: Buy) -> None: ...
"""
ROOMS = Path(__file__).parents[2] / "content/games/rooms"
SETTINGS, TYPES = Path(".luarc.json"), Path(".tickwork/types.lua")


@pytest.fixture(autouse=True)
def in_a_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "game.toml": MANIFEST.encode(),
        "rules.py": RULES.encode(),
        "scenes/main.lua": b"return {}",
        "scenes/menus/pause.lua": b"return {}",
        "prefabs/bat.toml": b"Foe = true",
        "images/the hero.png": (ROOMS / "images/hero.png").read_bytes(),
        "sounds/door.wav": (ROOMS / "sounds/door.wav").read_bytes(),
    }
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def alias(name, file=TYPES):
    return re.search(rf"^---@alias {name} (.*)", file.read_text("utf-8"), re.M)[1].split("|")


def test_the_games_names_and_fields_become_types():
    assert main(["annotate", "."]) == 0
    assert alias("ControlName") == ['"jump"']
    assert alias("SceneName") == ['"main"', '"menus/pause"']
    assert alias("PrefabName") == ['"bat"', '"prefabs/bat"']
    assert alias("ImageName") == ['"the hero"']
    assert '"door"' in alias("SoundName")
    assert alias("OrderName") == ['"Buy"']
    assert '"Match"' in alias("StateName")
    assert alias("MapName") == ["string"]
    assert {'"Foe"', '"Pos"'} < set(alias("ComponentName"))
    types = TYPES.read_text("utf-8")
    assert "---@class component.Foe\n---@field health integer\n---@field prey? Entity\n" in types
    assert '---@overload fun(self, component: "Foe"): component.Foe\n' in types
    assert "function orders.Buy(fields) end" in types
    assert "---@class user.profile\n---@field best integer\n" in types
    LuaRuntime().compile(types)


def test_a_collider_takes_its_short_forms_and_no_other_field():
    Path("game.toml").write_text(f"{MANIFEST}[physics]")
    main(["annotate", "."])
    types = TYPES.read_text("utf-8")
    given = types.partition("---@class tw.Collider.Given\n")[2].partition("\n\n")[0]
    assert "---@field box? " in given and "---@field friction? number # Default `0.6`" in given
    assert given.endswith('---@field [string] "no such field"')
    assert " at 0x" not in types


@pytest.mark.parametrize("physics", ["", "[physics]"])
def test_every_type_that_the_file_uses_is_declared_once(physics):
    Path("game.toml").write_text(MANIFEST + physics)
    main(["annotate", "."])
    text = re.sub(r'"[^"\n]*"| # .*', "", TYPES.read_text("utf-8"))
    declared = re.findall(r"^---@(?:class|alias) ([\w.]+)", text, re.M)
    assert len(declared) == len(set(declared))
    tags = r"^---@(?:(?:param|field|alias) \S+|class [\w.]+:|return|type|overload) (.*)"
    types = " ".join(re.findall(tags, text, re.M)).replace("(self", "(")
    used = set(re.findall(r"\b[A-Za-z_][\w.]*\b(?!\??:)", types))
    lua = "any boolean false fun function integer nil number string table true"
    generics = re.findall(r"^---@generic (\w+)", text, re.M)
    assert not used - {*declared, *generics, *lua.split()}


def test_its_files_are_no_part_of_the_game():
    before = tw.load(".").info().files
    main(["annotate", "."])
    assert tw.load(".").info().files == before
    assert main(["check", "."]) == 0


def test_a_name_that_cannot_be_a_type_leaves_the_rest_open():
    Path('scenes/a"\n.lua').write_text("return {}")
    assert main(["annotate", "."]) == 0
    assert alias("SceneName") == ['"main"', '"menus/pause"', "string"]


def test_a_second_time_writes_nothing(capsys):
    main(["annotate", "."])
    assert json.loads(SETTINGS.read_text())["workspace.library"] == [".tickwork"]
    main(["annotate", "game.toml"])
    assert "up to date" in capsys.readouterr().out.splitlines()[-1]


@pytest.mark.parametrize(
    "spell",
    [
        lambda library: {"workspace.library": library, "runtime.version": "Lua 5.3"},
        lambda library: {"workspace": {"library": library}, "runtime": {"version": "Lua 5.3"}},
        lambda library: {"Lua.workspace.library": library, "Lua.runtime.version": "Lua 5.3"},
        lambda library: {"Lua": {"workspace.library": library, "runtime.version": "Lua 5.3"}},
    ],
)
def test_the_users_settings_are_kept(spell):
    SETTINGS.write_text(json.dumps(spell(["é"]) | {"hint.enable": True}), "utf-8-sig")
    assert main(["annotate", "."]) == 0
    after = json.loads(SETTINGS.read_text("utf-8"))
    assert after.pop("runtime.path") and after.pop("runtime.builtin")
    assert after == spell(["é", ".tickwork"]) | {"hint.enable": True}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        (".luarc.json", b"// mine\n{}"),
        (".luarc.json", b"[]"),
        (".luarc.json", b'{"workspace.library": "mine"}'),
        (".luarc.json", "{}".encode("utf-16")),
        (".luarc.jsonc", b"{}"),
    ],
)
def test_settings_that_cannot_be_rewritten_are_left_with_advice(name, data, capsys):
    Path(name).write_bytes(data)
    assert main(["annotate", "."]) == 0
    assert [(file.name, file.read_bytes()) for file in Path().glob(".luarc*")] == [(name, data)]
    assert '"workspace.library": [".tickwork"]' in capsys.readouterr().err


def test_nothing_is_written_outside_the_game(tmp_path_factory, capsys):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    SETTINGS.symlink_to(elsewhere / "shared.json")
    (elsewhere / "shared.json").write_text("{}")
    TYPES.parent.symlink_to(elsewhere)
    assert main(["annotate", "."]) == 2
    TYPES.parent.unlink()
    assert main(["annotate", "."]) == 0
    assert [file.read_text() for file in elsewhere.iterdir()] == ["{}"]
    assert main(["annotate", "rooms"]) == 2
    assert "Name a game of your own" in capsys.readouterr().err


def test_watching_follows_edits_and_outlasts_a_mistake(lab, tmp_path):  # noqa: F811
    run = lab.start("annotate", tmp_path, "--watch")
    until(SETTINGS.exists)
    Path("game.toml").write_text("name =")
    run.until_logged("game.toml")
    Path("game.toml").write_text(MANIFEST.replace("jump", "dash"))
    until(lambda: alias("ControlName") == ['"dash"'])
