"""Gamepads, through SDL's game controller API. Importing this module loads SDL."""

import warnings
from collections.abc import Iterator
from typing import Any

from tickwork.services.input.analogue import settle
from tickwork.services.input.controls import Switch
from tickwork.services.input.seats import Seats

with warnings.catch_warnings():
    # PySDL2 announces which copy of the library it found.
    warnings.simplefilter("ignore")
    import sdl2

# In the order of SDL's numbers. The guide button belongs to the system, so no game can bind it.
AXES = ("left_x", "left_y", "right_x", "right_y", "left_trigger", "right_trigger")
BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start"),
    *("left_stick", "right_stick", "left_shoulder", "right_shoulder"),
    *("dpad_up", "dpad_down", "dpad_left", "dpad_right"),
)

Change = tuple[Switch, float]


class Gamepads:
    """Raises `OSError` if SDL cannot start."""

    def __init__(self, players: int) -> None:
        # SDL would turn SIGINT and SIGTERM into events, and drop input for want of a window.
        sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
        sdl2.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
        # Buttons go by place, as keys do, even on pads that print other letters on them.
        sdl2.SDL_SetHint(b"SDL_GAMECONTROLLER_USE_BUTTON_LABELS", b"0")
        if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER) < 0:
            raise OSError(sdl2.SDL_GetError().decode(errors="replace"))
        self._event = sdl2.SDL_Event()
        self._controllers: dict[int, Any] = {}
        self._seats = Seats(players)
        self._players_by_pad: dict[int, int] = {}
        self._levels: dict[Switch, float] = {}
        self._scanned = False

    def any_attached(self) -> bool:
        return bool(self._controllers)

    def changes(self) -> Iterator[Change]:
        """What moved since the last call, in order. Events catch a tap that reading would miss."""
        if not self._scanned:
            self._scanned = True
            yield from self._scan()
        event = self._event
        while sdl2.SDL_PollEvent(event):
            if event.type in (sdl2.SDL_CONTROLLERDEVICEADDED, sdl2.SDL_CONTROLLERDEVICEREMOVED):
                yield from self._scan()
            elif event.type == sdl2.SDL_CONTROLLERAXISMOTION:
                yield from self._axis(event.caxis.which, event.caxis.axis, event.caxis.value)
            elif event.type in (sdl2.SDL_CONTROLLERBUTTONDOWN, sdl2.SDL_CONTROLLERBUTTONUP):
                button = event.cbutton
                yield from self._button(button.which, button.button, button.state)

    def restart(self, players: int) -> None:
        """Keep the seats, and report all that is held again with the next `changes`."""
        self._seats.players = players
        self._players_by_pad = {}
        self._levels.clear()
        self._scanned = False

    def close(self) -> None:
        for controller in self._controllers.values():
            sdl2.SDL_GameControllerClose(controller)
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)

    def _scan(self) -> Iterator[Change]:
        """Go by what is attached now: the index in an event is stale once another pad has left."""
        for pad, controller in list(self._controllers.items()):
            if not sdl2.SDL_GameControllerGetAttached(controller):
                sdl2.SDL_GameControllerClose(self._controllers.pop(pad))
                self._seats.detach(pad)
        for index in range(sdl2.SDL_NumJoysticks()):
            self._open(index)
        before, self._players_by_pad = self._players_by_pad, self._seats.players_by_pad()
        for _, player in sorted(before.items() - self._players_by_pad.items()):
            for name in (*AXES, *BUTTONS):
                yield from self._set((player, name), 0.0)
        for pad, _ in sorted(self._players_by_pad.items() - before.items()):
            yield from self._read(pad)

    def _open(self, index: int) -> None:
        pad = sdl2.SDL_JoystickGetDeviceInstanceID(index)
        if pad not in self._controllers and (controller := sdl2.SDL_GameControllerOpen(index)):
            self._controllers[pad] = controller
            model = bytes(sdl2.SDL_JoystickGetDeviceGUID(index).data)
            self._seats.attach(pad, model + (sdl2.SDL_GameControllerGetSerial(controller) or b""))

    def _read(self, pad: int) -> Iterator[Change]:
        controller = self._controllers[pad]
        for axis in range(len(AXES)):
            yield from self._axis(pad, axis, sdl2.SDL_GameControllerGetAxis(controller, axis))
        for button in range(len(BUTTONS)):
            state = sdl2.SDL_GameControllerGetButton(controller, button)
            yield from self._button(pad, button, state)

    def _axis(self, pad: int, axis: int, raw: int) -> Iterator[Change]:
        if pad in self._players_by_pad and axis < len(AXES):
            switch = (self._players_by_pad[pad], AXES[axis])
            yield from self._set(switch, settle(AXES[axis], raw, self._levels.get(switch, 0.0)))

    def _button(self, pad: int, button: int, state: int) -> Iterator[Change]:
        if pad in self._players_by_pad and button < len(BUTTONS):
            yield from self._set((self._players_by_pad[pad], BUTTONS[button]), float(state))

    def _set(self, switch: Switch, level: float) -> Iterator[Change]:
        if level != self._levels.get(switch, 0.0):
            self._levels[switch] = level
            yield switch, level
