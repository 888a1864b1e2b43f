import shlex
import sys
from pathlib import Path

import pytest

import tickwork as tw
from tickwork.ops.cli import main


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "name",
    ["my game", 'it\'s "mine"', 'a");print(1)#\\', "игра 🎮", "{x}%s$HOME", "random", "tickwork",
     "pong", "__NAME__", "-x", "n" * 200],
)  # fmt: skip
@pytest.mark.parametrize("template", ["python", "lua"])
def test_the_folders_name_stays_text(name, template, capsys):
    assert main(["new", "--template", template, "--", name]) == 0
    told = shlex.split(capsys.readouterr().out.splitlines()[2])
    play = tw.Playtest(told[2], autopilot=template == "python")
    play.step(10)
    assert play.game.name == name


@pytest.mark.parametrize(("name", "game"), [("two\nlines", "two lines"), ("\udcff", "game")])
def test_a_name_that_cannot_be_shown(name, game):
    assert main(["new", name]) == 0
    assert tw.load(name).name == game


@pytest.mark.parametrize(("name", "template"), [("json", "python"), ("deep/é 'x'", "lua")])
def test_the_commands_that_it_suggests_work(lab, name, template):
    told = lab.call("new", name, "--template", template).output
    run, test = map(shlex.split, told.splitlines()[2:])
    flags = ["--profile", "server", "--unpaced", "--ticks", 60, "--json"]
    flags += ["--autopilot"] * (template == "python")
    assert lab.call(*run[1:], *flags).result["tick"] == 60
    lab.environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # which a user does not have
    assert "3 passed" in lab.call("-m", *test, program=[sys.executable]).output


def test_the_lua_game_is_one_screen_long_and_comes_with_its_types():
    assert main(["new", "orbit", "--template", "lua"]) == 0
    assert len(Path("orbit/scenes/main.lua").read_text().splitlines()) <= 66
    assert '---@alias ControlName "turn"\n' in Path("orbit/.tickwork/types.lua").read_text("utf-8")
    assert ".tickwork" in Path("orbit/.luarc.json").read_text()


@pytest.mark.parametrize("template", ["python", "lua"])
def test_the_game_is_deterministic(lab, template):
    lab.call("new", "comet", "--template", template)
    assert lab.call("synctest", "comet", "--ticks", 20).status == 0


@pytest.mark.parametrize("there", ["main.py", "test_main.py", "game.toml", "own.py"])
def test_nothing_is_overwritten(there, capsys):
    Path("own").mkdir()
    Path("own", there).write_text("mine")
    assert main(["new", "own"]) == 2
    assert f"{there}: it is there already" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in Path("own").iterdir()} == {there: "mine"}


def test_other_mistakes(capsys):
    Path("file").write_text("mine")
    Path("linked").mkdir()
    Path("linked/main.py").symlink_to("../elsewhere.py")
    for words in (["file"], ["file/in"], ["linked"], [""], ["n" * 300], ["a", "--template", ".."]):
        assert main(["new", *words]) == 2
    assert "there is no template '..'. Use one of:" in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["file", "linked"]
