import pytest
from input.rig import Desk

import tickwork as tw
from tickwork.kernel.systems import controls


class Chat(tw.State):
    line: str = ""
    sent: list[str] = []


def new_game():
    game = tw.Game("chat")
    game.button("talk", keys=("t", "enter"))
    game.button("fire", keys="mouse_left")
    game.axis("move", keys=("a", "d"))
    game.host_key("escape", "stop")
    game.host_key("backspace", "rewind")

    @game.system
    def chat(world: tw.World, chat: Chat):
        player = world.input[0]
        chat.line = player.edit(chat.line, 12)
        if player.typed_key("enter"):
            chat.sent, chat.line = [*chat.sent, chat.line], ""
            controls.stop_typing(world)
        elif player.pressed("talk"):
            controls.start_typing(world)

    return game


@pytest.fixture
def desk():
    desk = Desk(new_game())
    desk.tap("t")
    desk.tick()
    return desk


def line(desk):
    desk.tick()
    return desk.world[Chat].line


def test_letters_type_and_work_nothing_else(desk):
    desk.tap(*"pnrd", "backspace", "escape", "f5", "mouse_left")
    assert line(desk) == "pnr" and desk.input.typed == "pnrd" and desk.input.typed_key("escape")
    assert not desk.input.pressed("move") and desk.input.pressed("fire")
    assert [action for action in desk.commands if action != "end_rewind"] == ["save"]


def test_repeats_unicode_and_paste(desk):
    desk.event("text", "é漢🙂")
    desk.event("down", "backspace")
    desk.event("repeat", "backspace")
    assert line(desk) == "é"
    desk.event("text", "a\r\nb\0\x1b past the limit\n")
    assert line(desk) == "éa b past th"
    assert line(desk) == "éa b past th" and desk.input.typed == ""


@pytest.mark.parametrize("last", ["e\u0301", "🇫🇷", "👍🏽", "👩\u200d👩\u200d👧", "❤\ufe0f"])
def test_a_backspace_takes_one_visible_character(desk, last):
    desk.event("text", "🇯🇵" + last)
    desk.tap("backspace")
    assert line(desk) == "🇯🇵"


def test_nothing_typed_is_journaled_once_it_is_off(desk):
    desk.tap("h", "i", "kp_enter", "x")
    desk.tick()
    assert desk.tick() == [] and desk.world[Chat].sent == ["hi"]
    desk.tap("y", "p")
    assert desk.tick() == [] and desk.commands == ["toggle_pause"]


def test_keys_held_as_it_begins_are_released_and_do_not_type():
    desk = Desk(new_game())
    for key in ("d", "enter", "t"):
        desk.event("down", key)
    desk.tick()
    desk.event("repeat", "enter")
    desk.event("repeat", "t")
    desk.event("text", "t")
    assert line(desk) == "" and controls.is_typing(desk.world) and not desk.input.held("move")
    desk.event("up", "t")
    desk.tap("t")
    assert line(desk) == "t"


def test_it_outlasts_the_service_and_follows_a_load(desk):
    typing = desk.world.snapshot()
    desk.start_service()
    desk.tap("r")
    assert line(desk) == "r"
    desk.load(new_game().world().snapshot())
    desk.tap("r")
    assert line(desk) == "" and desk.commands == ["restart"]
    desk.load(typing)
    desk.tap("n")
    assert line(desk) == "n"


def test_host_keys_work_in_a_pause_and_in_a_replay(desk):
    desk.pause(True)
    replay = Desk(new_game(), piloted=True)
    replay.load(desk.world.snapshot())
    for each in (desk, replay):
        each.tap("p")
        assert each.commands == ["toggle_pause"] and line(each) == ""


def test_editing_what_is_not_text_is_refused_before_anything_is_typed():
    with pytest.raises(tw.WorldError, match="must be a string"):
        new_game().world().input[0].edit(None)


def test_looking_does_not_change_the_hash():
    world = new_game().world()
    before = world.hash()
    assert not controls.is_typing(world) and controls.capturing(world) is None
    assert controls.bound(world, "move") == ["a", "d"] and world.hash() == before
