"""The real SDL path, with SDL's virtual joysticks."""

import sys

import pytest
from input.rig import Desk

import tickwork as tw
from tickwork.kernel.systems import controls
from tickwork.messages.game import Binding, GameInfo
from tickwork.messages.keys import PAD_AXES, PAD_BUTTONS
from tickwork.messages.protocol import Welcome, WindowEvent, WindowEvents
from tickwork.services.input.gamepads import sdl2
from tickwork.services.input.service import NO_PAD_POLL_NS, PAD_POLL_NS, Input

# Each input has a control of its own name, beside one that mixes several.
GAME = GameInfo(
    name="test",
    players=2,
    controls={**dict.fromkeys(PAD_AXES, "axis"), **dict.fromkeys([*PAD_BUTTONS, "fire"], "button")},
    bindings=[
        *(Binding(name, player, pad=name) for name in PAD_AXES | PAD_BUTTONS for player in (0, 1)),
        Binding("fire", 0, pad="right_trigger"),
        Binding("left_x", 0, key="a", scale=-1),
    ],
)


class Pad:
    def __init__(self, product=1):
        description = sdl2.SDL_VirtualJoystickDesc(
            version=sdl2.SDL_VIRTUAL_JOYSTICK_DESC_VERSION,
            type=sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER,
            naxes=6,
            nbuttons=21,
            vendor_id=0x1209,
            product_id=product,
        )
        self.joystick = sdl2.SDL_JoystickOpen(sdl2.SDL_JoystickAttachVirtualEx(description))
        sdl2.SDL_JoystickUpdate()

    def set(self, name, level):
        """`name` is ours, and SDL's own table gives its number."""
        spelling = name.replace("dpad", "dp").replace("_", "").encode()
        if name in PAD_AXES:
            raw = 2 * level - 1 if name.endswith("trigger") else level
            axis = sdl2.SDL_GameControllerGetAxisFromString(spelling)
            sdl2.SDL_JoystickSetVirtualAxis(self.joystick, axis, round(raw * 32767))
        else:
            button = sdl2.SDL_GameControllerGetButtonFromString(spelling)
            sdl2.SDL_JoystickSetVirtualButton(self.joystick, button, level)
        sdl2.SDL_JoystickUpdate()

    def pull(self):
        ids = map(sdl2.SDL_JoystickGetDeviceInstanceID, range(sdl2.SDL_NumJoysticks()))
        sdl2.SDL_JoystickDetachVirtual(list(ids).index(sdl2.SDL_JoystickInstanceID(self.joystick)))
        sdl2.SDL_JoystickClose(self.joystick)


@pytest.fixture
def service(monkeypatch):
    # Keeps out any real pad on the machine that runs the tests.
    monkeypatch.setenv("SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT", "0x1209/0x1,0x1209/0x2")
    sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
    sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_JOYSTICK)
    service = Input()
    service.start(Welcome(GAME, 1), None)
    yield service
    service.close()
    sdl2.SDL_Quit()


def polled(service):
    replies = service.poll(7)
    assert [reply.at_ns for reply in replies] in ([], [7])
    return [(order.player, order.name, order.value) for reply in replies for order in reply.orders]


def plugged(service, product=1):
    pad = Pad(product)
    assert polled(service) == []
    return pad


def test_every_input_has_its_name(service):
    pad = plugged(service)
    for name in sorted(PAD_AXES | PAD_BUTTONS):
        for level in (1, 0):
            pad.set(name, level)
            assert polled(service)[0] == (0, name, level)


def test_a_tap_between_polls_counts(service):
    pad = plugged(service)
    pad.set("a", 1)
    pad.set("a", 0)
    assert polled(service) == [(0, "a", 1), (0, "a", 0)]


def test_attached_before_start_pulled_while_held_and_plugged_in_again(service):
    first, second = Pad(1), Pad(2)
    second.set("b", 1)
    second.set("left_y", -1)
    assert polled(service) == [(1, "left_y", -1), (1, "b", 1)]
    first.pull()
    second.pull()
    assert polled(service) == [(1, "left_y", 0), (1, "b", 0)]
    plugged(service, 2).set("b", 1)
    assert polled(service) == [(1, "b", 1)]
    plugged(service, 1).set("b", 1)
    assert polled(service) == [(0, "b", 1)]


def test_a_spare_pad_stands_in_until_the_owner_returns(service):
    first, _, spare = plugged(service, 1), plugged(service, 2), plugged(service, 2)
    spare.set("x", 1)
    assert polled(service) == []
    first.pull()
    assert polled(service) == [(0, "x", 1)]
    Pad(1).set("y", 1)
    assert polled(service) == [(0, "x", 0), (0, "y", 1)]


def test_a_stick_has_a_dead_zone_and_noise_is_not_sent(service):
    pad = plugged(service)
    for level in (0.19, -0.19, 0):
        pad.set("left_x", level)
    assert polled(service) == []
    pad.set("left_x", 0.575)
    assert polled(service) == [(0, "left_x", 0.5)]
    # 0.5867 is the border between this step and the next.
    for level in (0.582, 0.591) * 20:
        pad.set("left_x", level)
    assert polled(service) == []
    pad.set("left_x", -0.96)
    pad.set("left_x", 0.1)
    assert polled(service) == [(0, "left_x", -1), (0, "left_x", 0)]


def test_a_trigger_presses_a_button_at_half_way(service):
    pad = plugged(service)
    for level, fired in ((0.4, []), (0.6, [1]), (0.9, []), (0.3, [0])):
        pad.set("right_trigger", level)
        assert [value for _, name, value in polled(service) if name == "fire"] == fired


def test_a_key_and_a_stick_add_up(service):
    plugged(service).set("left_x", 0.575)
    polled(service)
    (submit,) = service.handle(WindowEvents([WindowEvent("down", "a", 1)]))
    assert [order.value for order in submit.orders] == [-0.5]


def test_starting_again_keeps_seats_and_reports_what_is_held(service):
    first, second = plugged(service, 1), plugged(service, 2)
    first.pull()
    second.set("a", 1)
    polled(service)
    service.start(Welcome(GAME, 1, late=True), None)
    assert polled(service) == [(1, "a", 1)]


def test_polling_is_slow_without_a_pad(service):
    polled(service)
    assert service.due_ns() == 7 + NO_PAD_POLL_NS
    pad = plugged(service)
    assert service.due_ns() == 7 + PAD_POLL_NS
    pad.pull()
    polled(service)
    assert service.due_ns() == 7 + NO_PAD_POLL_NS


def test_without_sdl_the_keys_still_work(service, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "tickwork.services.input.gamepads")
    monkeypatch.setitem(sys.modules, "sdl2", None)
    assert (polled(service), service.due_ns()) == ([], None)
    assert "Playing without gamepads" in capsys.readouterr().err
    assert service.handle(WindowEvents([WindowEvent("down", "a", 1)]))


@pytest.fixture
def desk(service):
    game = tw.Game("pads", players=2)
    game.button("jump", pad="a")
    game.axis("move", pad="left_x")
    desk = Desk(game, gamepads=True)
    yield desk
    desk.service.close()


def played(desk, pad=None, *change):
    if pad:
        pad.set(*change)
    desk.poll()
    desk.tick()
    return [(each.held("jump"), each.axis("move")) for each in desk.world.input]


def test_the_world_has_nothing_stuck_and_the_same_slot_after_a_replug(desk):
    first, second = Pad(1), Pad(2)
    assert played(desk, second, "a", 1) == [(False, 0), (True, 0)]
    first.pull()
    second.pull()
    assert played(desk) == [(False, 0), (False, 0)] and desk.world.input[1].released("jump")
    second = Pad(2)
    assert played(desk) == [(False, 0), (False, 0)]
    assert played(desk, second, "a", 1) == [(False, 0), (True, 0)]


def test_a_captured_stick_or_button_counts_once_it_has_come_back(desk):
    pad = Pad(1)
    controls.capture(desk.world, "move", side=1)
    played(desk)
    assert played(desk, pad, "right_y", -0.8)[0] == (False, 0)
    assert controls.bound(desk.world, "move", pad=True) == ["-right_y"]
    controls.capture(desk.world, "jump", device="pad")
    played(desk)
    desk.tap("j")
    assert played(desk, pad, "right_y", -1)[0] == (False, 0) and controls.capturing(desk.world)
    assert played(desk, pad, "y", 1)[0] == (False, 0) and not controls.capturing(desk.world)
    for name, level in (("y", 0), ("right_y", 0), ("y", 1)):
        pad.set(name, level)
    assert played(desk, pad, "right_y", -1)[0] == (True, 1)
