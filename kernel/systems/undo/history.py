"""`Undo`: steps back and forth through chosen parts of the states."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec

from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import pack, to_plain, unpack
from tickwork.kernel.stores import Store
from tickwork.kernel.systems.grids import held
from tickwork.kernel.systems.typed.exact import Reader, Unsaveable, Writer
from tickwork.kernel.systems.undo.stacks import FUTURE, PAST, PREFIX, Stacks, head_of
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest

STEPS_MAX, BYTES_MAX = 1_000_000, 64 * 2**20
HISTORIES_MAX = 256
_GRID = "grid:"
# What reading a step raises if its classes are no longer as they were, or it is damaged.
_UNREADABLE = (WorldError, ValueError, TypeError, LookupError, AttributeError)


class Undo:
    """A history of `parts`: states, fields such as "Board.crates", and "grid:name" for a grid that
    was put. It holds nothing itself, so keep it in a constant. Histories differ by `name`.

    Past `steps_max` steps or 64 MiB, the oldest are forgotten.
    """

    def __init__(self, *parts: type[State] | str, name: str = "main", steps_max: int = 10_000):
        for part in parts:
            if not (isinstance(part, str) or (isinstance(part, type) and issubclass(part, State))):
                raise WorldError(f"undo takes tw.State classes and 'State.field', not {part!r}")
        if type(steps_max) is not int or not 0 < steps_max <= STEPS_MAX:
            raise WorldError(f"steps_max must be from 1 to {STEPS_MAX:,}, not {steps_max!r}")
        if type(name) is not str or not (0 < len(name) <= 64 and name.isprintable()):
            raise WorldError(f"a history's name has 1 to 64 characters, not {repr(name)[:80]}")
        self.parts, self.name, self.steps_max = parts, name, steps_max

    def mark(self, world: World, note: Any = None) -> None:
        """Call it before a move: `undo` returns to here. Whatever could be redone is forgotten."""
        world.check_writable("mark a step")
        if not self.parts and note is None:
            raise WorldError("there is nothing to undo. Name some states, as in tw.Undo(Board).")
        stacks, parts = self._stacks(world), dict.fromkeys(_fields(world, self.parts))
        stacks.clear(FUTURE)
        stacks.push(PAST, _capture(world, stacks, parts, note))
        stacks.trim(self.steps_max, BYTES_MAX)
        stacks.write()

    def undo(self, world: World) -> bool:
        """Returns whether there was a step to take back."""
        return self.move(world, PAST)[0]

    def redo(self, world: World) -> bool:
        """Take back the last `undo`. False if there is nothing to redo."""
        return self.move(world, FUTURE)[0]

    def clear(self, world: World) -> None:
        """Forget every step, both to undo and to redo."""
        world.check_writable("clear a history")
        if store := world.stores.get(PREFIX + self.name):
            store.write(dict.fromkeys(store.tables))

    def depth(self, world: World) -> int:
        """How many steps can be undone."""
        return self._stacks(world, make=False).depth(PAST)

    def redo_depth(self, world: World) -> int:
        """How many steps can be redone."""
        return self._stacks(world, make=False).depth(FUTURE)

    def move(self, world: World, side: int, note: Any = None) -> tuple[bool, Any]:
        """Whether there was a step on that side, and its note. `note` is for the present."""
        world.check_writable("undo or redo")
        if not (stacks := self._stacks(world, make=False)).depth(side):
            return False, None
        try:
            saved, kept_note = stacks.pop(side)
            reader, parts = Reader(world), list(_fields(world, saved))
            values, kept_note = [reader.read(saved[part]) for part in parts], unpack(kept_note)
        except _UNREADABLE:
            self.clear(world)
            return False, None
        stacks.push(1 - side, _capture(world, stacks, parts, note))
        stacks.write()
        for part, value in zip(parts, values, strict=True):
            _assign(world, part, value)
        return True, kept_note

    def _stacks(self, world: World, make: bool = True) -> Stacks:
        stores, name = world.stores, PREFIX + self.name
        if make and not (name in stores and stores[name].tables):
            if (
                sum(n.startswith(PREFIX) and bool(s.tables) for n, s in stores.items())
                >= HISTORIES_MAX
            ):
                raise WorldError(f"a world may have {HISTORIES_MAX} histories. Clear one.")
            stores.setdefault(name, Store())
        return Stacks(stores.get(name) or Store())


class _Noting(Writer):
    """It lists the classes that it writes."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.classes: set[str] = set()

    def fields(self, value: Any, names: tuple[str, ...], depth: int) -> dict[str, Any]:
        self.classes.add(type(value).__name__)
        return super().fields(value, names, depth)


def _fields(world: World, parts: Iterable[type[State] | str]) -> Iterable[str]:
    """Each as "State.field" or "grid:name"."""
    for part in parts:
        if isinstance(part, str) and part.startswith(_GRID):
            if "." not in part:
                yield part
                continue
            part = part.removeprefix(_GRID)
        text = part if isinstance(part, str) else world.blueprint.name_of(part)
        name, dot, field = text.partition(".")
        known = [each.name for each in dataclasses.fields(world.blueprint.type_named(name, State))]
        if dot and field not in known:
            raise WorldError(f"{name} has no field {field!r}. {suggest(field, known)}")
        yield from (f"{name}.{each}" for each in ([field] if dot else known))


def _capture(world: World, stacks: Stacks, parts: Iterable[str], note: Any) -> list[Any]:
    writer, saved = _Noting(world), {}
    for part in parts:
        try:
            saved[part] = writer.write(_value(world, part), 1)
        except Unsaveable as failure:
            raise WorldError(f"{part}{failure.path[:200]}: {failure.cause}.") from None
    fields = (part for part in saved if not part.startswith(_GRID))
    stacks.head.uses = sorted({*stacks.head.uses, *fields, *writer.classes})
    return [saved, pack(to_plain(note, world))]


def _value(world: World, part: str) -> Any:
    if part.startswith(_GRID):
        named, name = world.states.objects.get(held.NamedGrids), part.removeprefix(_GRID)
        return (named.grids[name], named.visits[name]) if named and name in named.grids else None
    name, _, field = part.partition(".")
    return getattr(world[world.blueprint.type_named(name)], field)


def _assign(world: World, part: str, value: Any) -> None:
    if not part.startswith(_GRID):
        name, _, field = part.partition(".")
        vars(world[world.blueprint.type_named(name)])[field] = value
    elif value is None:
        held.remove(world, part.removeprefix(_GRID))
    else:
        named, name = world[held.NamedGrids], part.removeprefix(_GRID)
        named.grids[name], named.visits[name] = value


def surviving(
    stores: Mapping[str, Mapping[int, bytes]], is_unchanged: Callable[[str, str], bool]
) -> dict[str, Mapping[int, bytes]]:
    """A save's stores, less each history that holds a class or a field which has since changed.

    `is_unchanged` is given the name of a class, and that of a field or "" for all.
    """

    def survives(tables: Mapping[int, bytes]) -> bool:
        try:
            return all(is_unchanged(*used.partition(".")[::2]) for used in head_of(tables).uses)
        except (msgspec.DecodeError, KeyError):
            return False

    return {n: t for n, t in stores.items() if not n.startswith(PREFIX) or survives(t)}
