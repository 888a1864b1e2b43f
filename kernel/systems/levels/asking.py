"""Asking for a level, from a game's code or by an order."""

from collections.abc import Mapping
from dataclasses import field
from numbers import Real
from typing import Any

from tickwork.kernel.declared import Order
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import pack, to_plain, unpack
from tickwork.kernel.systems.levels import belonging
from tickwork.kernel.systems.levels.active import Cancelled, LevelAsked, LevelsInPlay, in_play
from tickwork.kernel.systems.levels.code import code_of
from tickwork.kernel.systems.levels.placing import calling_visit
from tickwork.kernel.systems.levels.sources import first_given
from tickwork.kernel.systems.typed.refusing import refusing
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND

NAME_MAX = 255
ARGS_BYTES_MAX = 65_536
DELAY_MAX_S = 3600


def load(world: World, name: str, /, *, delay: float = 0, **args: Any) -> bool:
    """Have that level take the active one's place as this tick ends, or `delay` seconds later.

    False if just that is on its way already, so a system may ask on every tick.
    """
    return _load(world, name, delay, args)


def reload(world: World, /, *, delay: float = 0) -> bool:
    """Enter the active level afresh, with the arguments that it had."""
    active = in_play(world).active
    if active is None:
        raise WorldError("no level is active, so there is none to reload")
    return _load(world, active.name, delay, unpack(active.args))


def unload(world: World, /, *, delay: float = 0) -> bool:
    """End the active level, and begin no other."""
    return _ask(world, "", delay, {})


def cancel(world: World) -> bool:
    """Give up the level that is on its way. False if there is none."""
    world.check_writable("cancel a level")
    return give_up(world, "cancelled")


def give_up(world: World, reason: str) -> bool:
    if not (pending := in_play(world).pending):
        return False
    world[LevelsInPlay].pending = None
    if pending.name:
        world.emit(Cancelled(pending.name, reason))
    return True


def check_request(name: object, delay: object) -> None:
    if not (isinstance(name, str) and 0 < len(name) <= NAME_MAX and name.isprintable()):
        raise WorldError(
            f"a level's name is text of 1 to {NAME_MAX} characters, not {repr(name)[:80]}"
        )
    check_delay(delay)


def check_delay(delay: Any) -> None:
    if not (isinstance(delay, Real) and 0 <= float(delay) <= DELAY_MAX_S):
        raise WorldError(f"a level's delay is 0 to {DELAY_MAX_S} seconds, not {repr(delay)[:80]}")


def _load(world: World, name: str, delay: float, args: Mapping[str, Any]) -> bool:
    check_request(name, delay)
    code_of(game := world.blueprint)
    if not in_play(world).begun:
        name = first_given(vars(game)["content"]) or name
    return _ask(world, name, delay, args)


def _ask(world: World, name: str, delay: float, args: Mapping[str, Any]) -> bool:
    world.check_writable("ask for a level")
    code_of(world.blueprint)
    check_delay(delay)
    packed = pack(to_plain(dict(sorted(args.items())), world))
    if len(packed) > ARGS_BYTES_MAX:
        raise WorldError(f"a level's arguments take {len(packed)} bytes, over {ARGS_BYTES_MAX}")
    known = in_play(world)
    due = world.tick + (not world.is_stepping) + round(float(delay) * TICKS_PER_SECOND)
    if (old := known.pending) and (old.name, old.args) == (name, packed) and old.due <= due:
        return False
    # A pause menu that asks for a level does not come to own it.
    visit = known.active.visit if known.active else calling_visit(world)
    give_up(world, "superseded")
    levels = world[LevelsInPlay]
    levels.pending, levels.begun = LevelAsked(name, packed, visit, due), levels.begun or bool(name)
    return True


class Load(Order):
    """`tw.levels.load` as an order."""

    NAME = "tw:load_level"
    name: str
    delay: float = 0.0
    args: dict[str, Any] = field(default_factory=dict)


class Reload(Order):
    """`tw.levels.reload` as an order."""

    NAME = "tw:reload_level"
    delay: float = 0.0


class Unload(Order):
    """`tw.levels.unload` as an order."""

    NAME = "tw:unload_level"
    delay: float = 0.0


class Cancel(Order):
    """`tw.levels.cancel` as an order."""

    NAME = "tw:cancel_level"


class Keep(Order):
    """`tw.levels.keep` as an order."""

    NAME = "tw:keep_from_level"
    entity: Entity


def _on_load(world: World, order: Load) -> None:
    with refusing():
        _load(world, order.name, order.delay, order.args)


def _on_reload(world: World, order: Reload) -> None:
    with refusing():
        reload(world, delay=order.delay)


def _on_unload(world: World, order: Unload) -> None:
    with refusing():
        unload(world, delay=order.delay)


def _on_cancel(world: World, order: Cancel) -> None:
    cancel(world)


def _on_keep(order: Keep) -> None:
    belonging.keep(order.entity)


HANDLERS = (_on_load, _on_reload, _on_unload, _on_cancel, _on_keep)
