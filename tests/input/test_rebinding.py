import json

import pytest
from input.rig import Desk

import tickwork as tw
from tickwork.content.user_bindings import UserBindings
from tickwork.kernel.systems import controls
from tickwork.ops.cli import main

SOURCE = """
import tickwork as tw
game = tw.Game("re/bind", players=2)
game.button("jump", keys=[("space", "w"), "enter"], pad="a")
game.axis("move", keys=("a", "d"), pad="left_x")
game.axis("move", keys=("left", "right"))
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "main.py").write_text(SOURCE)
    return str(tmp_path / "main.py")


@pytest.fixture
def game(source):
    return tw.load(source)


@pytest.fixture
def path(game, tmp_path):
    path = UserBindings(game.info()).path
    assert path.is_relative_to(tmp_path)
    path.parent.mkdir(parents=True)
    return path


def jumps(desk, key):
    desk.tap(key)
    desk.tick()
    return desk.input.pressed("jump")


def rebind(desk, key, *control, **options):
    controls.capture(desk.world, *control, **options)
    desk.tick()
    desk.tap(key)
    desk.tick()
    assert controls.capturing(desk.world) is None
    return controls.bound(desk.world, *control)


@pytest.mark.parametrize(
    "text",
    [
        '[player_0]\njump = { keys = "left_shift" }',
        '\ufeff# mine\r\n["Player 0"]\r\nJump = " Left Shift "\r\n',
        '[PLAYER0.jump]\nKey = ["left-shift", 1]',
    ],
)
def test_the_file_overrides_one_device_of_one_control(game, path, text, capsys):
    path.write_text(text)
    desk = Desk(game)
    assert jumps(desk, "left_shift") and not jumps(desk, "space")
    assert controls.bound(desk.world, "jump")[0] == "left_shift"
    assert controls.bound(desk.world, "jump", pad=True) == ["a"]
    assert controls.bound(desk.world, "jump", 1) == ["enter"]
    assert capsys.readouterr().err == ""
    plain = game.world()
    while plain.tick <= desk.world.tick:
        plain.step()
    desk.tick()
    assert plain.hash() == desk.world.hash()


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ('move = ["spcae", "d"]', "player_0.move: there is no key 'spcae'. Did you mean 'space'?"),
        ('move = "a"', "[negative, positive]"),
        ('mve = "a"', "Did you mean 'move'?"),
        ('move = { pads = "left_x" }', "Did you mean 'pad'?"),
        ("move = true", "not a name"),
        ('[player_2]\njump = "x"', "not a player's heading"),
    ],
)
def test_a_wrong_entry_is_told_skipped_and_kept(game, path, wrong, words, capsys):
    path.write_text(f'[player_0]\njump = "j" # mine\n{wrong}\n')
    desk = Desk(game)
    told = capsys.readouterr().err
    assert words in told and str(path) in told
    assert jumps(desk, "j") and controls.bound(desk.world, "move", side=-1) == ["a", "left"]
    assert rebind(desk, "k", "jump") == ["k"]
    assert wrong in path.read_text() and "# mine" in path.read_text()


def test_an_unreadable_file_is_set_aside_and_never_lost(game, path, capsys):
    path.write_text("[player_0\n")
    desk = Desk(game)
    assert jumps(desk, "space") and "not valid TOML" in capsys.readouterr().err
    rebind(desk, "k", "jump")
    assert path.with_name("controls.unreadable-1.toml").read_text() == "[player_0\n"
    assert "unreadable-1" in capsys.readouterr().err and jumps(Desk(game), "k")


def test_a_captured_key_does_nothing_else_and_is_kept_for_the_next_run(game, path):
    desk = Desk(game)
    assert rebind(desk, "r", "jump") == ["r", "w"]
    assert desk.world.events("rebound") == [
        {"player": 0, "control": "jump", "device": "keys", "input": "r"}
    ]
    assert not desk.input.pressed("jump")
    for each in (desk, Desk(game)):
        assert jumps(each, "r") and not jumps(each, "space") and each.commands == []


def test_slots_sides_swaps_and_escape(game, path):
    desk = Desk(game)
    assert rebind(desk, "escape", "jump") == ["space", "w"] and not path.exists()
    assert rebind(desk, "w", "jump") == ["w", "space"]
    assert rebind(desk, "wheel_up", "jump", 1, slot=3) == ["enter", "wheel_up"]
    assert rebind(desk, "j", "move", side=-1, slot=1) == ["a", "d", "j", "right"]
    assert rebind(desk, "a", "move", side=1) == ["d", "a", "j", "right"]
    desk = Desk(game)
    desk.event("down", "j")
    desk.tick()
    assert desk.input.axis("move") == -1


def test_a_reset_happens_once_and_a_load_does_not_bring_back_old_prompts(game, path):
    desk = Desk(game)
    rebind(desk, "j", "jump")
    rebind(desk, "k", "jump", 1)
    controls.reset_bindings(desk.world)
    desk.tick()
    just_reset = desk.world.snapshot()
    assert jumps(desk, "space") and controls.bound(desk.world, "jump", 1) == ["k"]
    rebind(desk, "l", "jump")
    desk.load(just_reset)
    assert jumps(desk, "l") and controls.bound(desk.world, "jump") == ["l", "w"]


def test_a_replay_or_an_autopilot_changes_no_file(game, path):
    path.write_text(text := '[player_0]\njump = "p"\n')
    desk = Desk(game, piloted=True)
    controls.reset_bindings(desk.world)
    controls.capture(desk.world, "jump")
    desk.tick()
    desk.tap("p")
    assert desk.tick() == [] and desk.commands == ["toggle_pause"] and path.read_text() == text


def test_a_file_that_cannot_be_written_is_told_and_play_goes_on(game, path, capsys):
    path.parent.rmdir()
    path.parent.write_text("in the way")
    desk = Desk(game)
    assert rebind(desk, "j", "jump") == ["j", "w"] and jumps(desk, "j")
    assert "cannot write it" in capsys.readouterr().err


def test_the_command_lists_sets_and_resets(source, path, capsys):
    def listed(*words):
        assert main(["controls", source, *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["controls"]

    declared = listed()
    assert declared[1]["keys"] == [["a", "d"], ["left", "right"]] and not path.exists()
    listed("Move", "--keys", "j", "l", "--pad=-right_y", "--player", "1")
    listed("jump", "--keys")
    changed = [(row["keys"], row["pad"]) for row in listed() if row["changed"]]
    assert changed == [([], [["a"]]), ([["j", "l"]], [["-right_y"]])]
    assert main(["controls", source, "move"]) == 0
    assert "j,l *" in capsys.readouterr().out
    assert listed("jump", "--reset")[0] == declared[0] and listed() != declared
    assert listed("--reset") == declared


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["jmp"], "Did you mean 'jump'?"),
        (["--keys", "a"], "name the control"),
        (["jump", "--pad", "q"], "no gamepad input"),
        (["--player", "2"], "from 0 to 1"),
        (["jump", "--keys", "j"], "Mend it"),
        ([], "not valid TOML"),
    ],
)
def test_the_command_refuses_and_leaves_the_file(source, path, words, cause, capsys):
    path.write_text("=")
    assert main(["controls", source, *words]) == 2
    assert cause in capsys.readouterr().err and path.read_text() == "="
