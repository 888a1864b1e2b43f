"""`tw.controls`: what a game asks of the input service, which is text, bindings and the mouse.

The asking is a state, so it outlasts a load and a restart of the service.
"""

from typing import Literal

from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World
from tickwork.messages.controls import NO_POINTER, NOBODY, RESET_EVENT, SLOTS_MAX, bound_names

__all__ = [
    "bound", "cancel_capture", "capture", "capturing", "is_pointer_locked", "is_typing",
    "lock_pointer", "reset_bindings", "start_typing", "stop_typing",
]  # fmt: skip


class InputMode(State):
    # The player who is typing.
    typist: int = NOBODY
    # The control that waits for a binding, if any, and the arguments of `capture`.
    control: str = ""
    player: int = 0
    side: int = 1
    slot: int = 0
    device: str = "any"
    # Tells one request from the next that is just like it.
    asked_at: int = 0


class PointerLockMode(State):
    locked: bool = False


def lock_pointer(world: World, locked: bool = True) -> None:
    """Ask the window to hide the pointer and hold it, so that the mouse gives `motion`."""
    world.check_writable("lock the pointer")
    if not world.blueprint.has_pointer:
        raise WorldError(NO_POINTER)
    world[PointerLockMode].locked = bool(locked)


def is_pointer_locked(world: World) -> bool:
    """Whether the game has asked. The user may have freed it."""
    mode = world.states.objects.get(PointerLockMode)
    return bool(mode and mode.locked)


def start_typing(world: World, player: int = 0) -> None:
    """Give `player` the keyboard for text, until `stop_typing`. Keys work nothing meanwhile."""
    world.input[player]
    _changing(world, "start typing").typist = player


def stop_typing(world: World) -> None:
    """Give the keys back to the controls."""
    _changing(world, "stop typing").typist = NOBODY


def is_typing(world: World, player: int = 0) -> bool:
    """Whether that player's keys are making text."""
    return _mode(world).typist == player


def capture(
    world: World,
    name: str,
    player: int = 0,
    *,
    side: Literal[-1, 1] | None = None,
    slot: int = 0,
    device: Literal["any", "keys", "pad"] = "any",
) -> None:
    """Bind the next key or pad input to a control, as its alternative number `slot`."""
    world.input[player].held(name)
    if world.blueprint.controls[name] == "axis" and side not in (-1, 1):
        raise WorldError(f"{name!r} is an axis, so say which way: side=-1 or side=1")
    if slot not in range(SLOTS_MAX):
        raise WorldError(f"slot must be from 0 to {SLOTS_MAX - 1}, not {slot!r}")
    if device not in ("any", "keys", "pad"):
        raise WorldError(f'device must be "any", "keys" or "pad", not {device!r}')
    mode = _changing(world, "capture a key")
    mode.control, mode.player, mode.side, mode.slot = name, player, int(side or 1), int(slot)
    mode.device, mode.asked_at = device, world.tick


def cancel_capture(world: World) -> None:
    """Stop waiting for the input that `capture` asked for."""
    _changing(world, "cancel a capture").control = ""


def capturing(world: World) -> str | None:
    """The control that waits for a binding."""
    return _mode(world).control or None


def reset_bindings(world: World, name: str | None = None, player: int = 0) -> None:
    """Go back to the declared bindings, for one of a player's controls or for all."""
    controls = world.input[player]
    if name is not None:
        controls.held(name)
    # An event, so that no rollback or load can make it happen twice.
    world.emit(RESET_EVENT, player=player, control=name or "")


def bound(
    world: World, name: str, player: int = 0, *, pad: bool = False, side: Literal[-1, 0, 1] = 0
) -> list[str]:
    """The names of the keys, or the pad's inputs, that work a control or one side of an axis."""
    controls = world.input[player]
    controls.held(name)
    own = controls.extras.bindings
    return bound_names(world.blueprint.bindings if own is None else own, player, name, pad, side)


def _mode(world: World) -> InputMode:
    """Without adding it to a world that lacks it."""
    mode: InputMode = world.states.objects.get(InputMode) or InputMode()
    return mode


def _changing(world: World, action: str) -> InputMode:
    world.check_writable(action)
    return world[InputMode]
