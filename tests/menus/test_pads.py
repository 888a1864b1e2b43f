"""With SDL's virtual gamepads."""

import pytest
from input.test_gamepads import Pad, sdl2

import tickwork as tw


@pytest.fixture
def pads(monkeypatch):
    monkeypatch.setenv("SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT", "0x1209/0x1,0x1209/0x2")
    sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
    sdl2.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
    sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_JOYSTICK)
    yield Pad(1), Pad(2)
    sdl2.SDL_Quit()


def test_each_player_drives_a_menu_of_their_own(pads, sit):
    seat = sit("each", gamepads=True)
    seat.poll_pads()
    seat.push(pads[1], "dpad_down", "a")
    seat.push(pads[0], "a")
    seat.tick(2)
    assert seat.state().log == ["1 witch", "0 knight"] and not seat.state().jumps


def test_a_shared_menu_says_who_chose_and_start_closes_it(pads, sit):
    seat = sit("cards", gamepads=True)
    seat.poll_pads()
    seat.push(pads[1], "left_x", "a", "start")
    seat.tick()
    assert seat.state().log == ["1 boots"] and seat.state().showing == "options"
    seat.push(pads[0], "start")
    seat.tick()
    assert seat.state().showing == ""


def test_a_held_stick_repeats_until_it_is_let_go_or_pulled_out(pads, sit):
    seat = sit("shop", gamepads=True)
    seat.poll_pads()
    for level, seconds in ((0.9, 0), (0.55, 0.3), (0.9, 0.11), (0.9, 0.09), (0, 0.01), (0, 1)):
        seat.wait(seconds)
        pads[0].set("left_y", level)
        seat.poll_pads()
    assert "4 / 5,000" in seat.texts()
    pads[0].set("dpad_down", 1)
    seat.poll_pads()
    pads[0].pull()
    seat.wait()
    seat.poll_pads()
    assert "5 / 5,000" in seat.texts()
    seat.push(pads[1], "b")
    seat.tick()
    assert seat.state().showing == ""


def test_a_pad_types_on_a_keyboard_on_the_screen(pads, sit):
    seat = sit("options", gamepads=True)
    seat.poll_pads()
    seat.push(pads[0], "dpad_up", "dpad_up", "a")
    assert "Done" in seat.texts()
    seat.push(pads[0], "a", "dpad_down", "a", "a", "x", "y", "dpad_left", "a", "start")
    seat.tick()
    assert seat.calls() == [("Rename", "Qa '")]
    assert seat.focus() == "Name"


def test_a_game_with_no_pad_bindings_has_menus_for_pads(pads, sit):
    game = tw.Game("bare")
    game.draw(lambda screen: screen.menu().button("Quit", "quit"))
    seat = sit(game=game, gamepads=True)
    assert seat.input.service.due_ns() is not None
    seat.poll_pads()
    seat.push(pads[0], "a")
    assert seat.acts() == ["stop"]
