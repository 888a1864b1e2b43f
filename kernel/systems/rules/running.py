"""`Running`: a world's rules. Its machine is a working copy of what the world's store holds."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np

from tickwork.content.rules.catalog import ABSENT, Catalog
from tickwork.content.rules.operations import USUAL, Op
from tickwork.kernel.errors import WorldError
from tickwork.kernel.stores import Store
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.emitting import emit_events
from tickwork.kernel.systems.rules.hosting import WorldHost
from tickwork.kernel.systems.rules.machine import Denial, Machine, Operand
from tickwork.kernel.systems.rules.stored import LEGEND, STORE, TOLD, WORDS, legend_bytes
from tickwork.kernel.world import World

# How many ticks' events are kept for onlookers once they are no longer state.
HISTORY_TICKS = 600
PREVIEWS_MAX = 8
CUTS_MAX = 1024
_Outside = tuple[Machine, int, bool, int]


class _LateStore(Store):
    """Packing the machine is put off until the world is hashed or copied."""

    def __init__(self, running: "Running", tables: Mapping[int, bytes]) -> None:
        self.running, self.is_behind = running, False
        super().__init__()
        self.write(tables)

    @property
    def tables(self) -> dict[int, bytes]:
        self.catch_up()
        return self._tables

    @tables.setter
    def tables(self, tables: dict[int, bytes]) -> None:
        self._tables = tables

    def catch_up(self) -> None:
        if self.is_behind:
            tables = self.running.stored()
            self.is_behind = False
            super().write({key: data for key, data in tables if self._tables.get(key) != data})

    def write(self, tables: Mapping[int, bytes | None]) -> None:
        super().write(tables)
        self.is_ahead = True

    def frozen(self) -> Mapping[int, bytes]:
        self.catch_up()
        return super().frozen()

    def digest(self) -> bytes:
        self.catch_up()
        return super().digest()

    def restore(self, frozen: Mapping[int, bytes]) -> None:
        self.is_ahead |= self.is_behind
        self.is_behind = False
        super().restore(frozen)


class Running:
    """Read with `machine.call` and write with `write`. Get it from `running_of` each time."""

    def __init__(self, world: World, catalog: Catalog) -> None:
        self.world, self.catalog = world, catalog
        self.host = WorldHost(self)
        # The live one, or within `preview`, a copy. `side` is the side that a preview is seen as.
        self.machine = self._live = self._new_machine()
        self.side = self.previews = 0
        self._spares: list[Machine] = []
        self._history: deque[tuple[int, bytes]] = deque(maxlen=HISTORY_TICKS)
        # The world's actor, or 0 until the rules begin. It ends them by going with its scene.
        self.anchor = 0
        self._is_broken = self._is_told = False
        # Why the last write was refused, if it was. And a number that is new after any change.
        self.denial: Denial | None = None
        self.revision, self._revisions = 0, count(1)
        # By side, the copy that its view last answered from, and what that was made of.
        self.views: dict[int, tuple[object, Machine]] = {}
        # How many restores and loads there have been, and `next_event` after the last few.
        self.loads = 0
        self.cuts: deque[int] = deque(maxlen=CUTS_MAX)
        # A script's draft, if it has asked anything. History is kept from it while it asks.
        self.draft: Any = None
        self.has_hindsight = True
        held = world.stores.get(STORE)
        self._store = world.stores[STORE] = _LateStore(self, held.tables if held else {})

    def write(self, op: Op, *operands: Operand) -> int:
        """A refusal leaves its reason in `denial`. The rules begin first, if they have not."""
        return self._write(op, operands, is_list=False)[0]

    def write_list(self, op: Op, *operands: Operand) -> list[int]:
        return self._write(op, operands, is_list=True)

    def begin(self) -> None:
        if not self.machine.tables.world:
            if not self.previews:
                self.world.check_writable("begin the rules")
                self.host.destroy_leftovers()
            self._write(Op.BEGIN, (), is_list=False)

    def advance(self) -> None:
        """One tick of the rules' own clock."""
        tables = self.machine.tables
        if tables.advanced > 1 and not self.previews:
            self._history.append((tables.events_before + 1, self._rows(1, tables.advanced)))
        self.write(Op.ADVANCE)

    @property
    def next_event(self) -> int:
        """The number that the next event will have. The first is 1."""
        tables = self.machine.tables
        return tables.events_before + tables.events_end

    def events_since(self, number: int, with_history: bool = False) -> tuple[int, np.ndarray]:
        """The first one's number, and the rows. History is no state, so no system may read it."""
        tables = self.machine.tables
        start = min(max(number - tables.events_before, 1), tables.events_end)
        first, parts = tables.events_before + start, [self._rows(start, tables.events_end)]
        with_history = with_history and self.has_hindsight and not self.side
        size = rows.EVENT.itemsize
        for earlier, part in reversed(self._history) if with_history else ():
            if first <= number or earlier + len(part) // size != first:
                break
            first = max(earlier, number)
            parts.append(part[(first - earlier) * size :])
        return first, np.frombuffer(bytearray().join(reversed(parts)), rows.EVENT)

    @contextmanager
    def preview(self, side: int = 0, seen: Sequence[int] | None = None) -> Iterator[None]:
        """Writes go to a copy, which with `side` holds only what that side may be told."""
        copy = self.copy(side, seen)
        before = self.enter(copy, side)
        try:
            yield
        finally:
            self.leave(before)
            self.spare(copy)

    def copy(self, side: int = 0, seen: Sequence[int] | None = None) -> Machine:
        """Use it between `enter` and `leave`, and then `spare` it."""
        if self.previews >= PREVIEWS_MAX or self.machine.calls:
            raise WorldError(
                f"a preview cannot begin while rules run, or within {PREVIEWS_MAX} others"
            )
        self._check_whole()
        source, data = self.machine.tables, self._words_now()
        copy = self._spares.pop() if self._spares else self._new_machine()
        copy.unpack(data)
        copy.tables.keys[:] = source.keys
        copy.tables.sight = source.sight
        if self.side or self._is_told:  # that a foe holds an order is not among the stored words
            actors = source.actors[1 : source.actors_end]
            is_masked = actors["held"][actors["life"] != rows.GONE] == rows.MASKED
            copy.tables.actors["held"][1 : 1 + len(is_masked)][is_masked] = rows.MASKED
        if side:
            before = self.enter(copy, side)
            try:
                copy.call(Op.HIDE, side, USUAL if seen is None else seen)
            finally:
                self.leave(before)
        return copy

    def enter(self, copy: Machine, side: int) -> _Outside:
        before = self.machine, self.side, self._is_broken, self.revision
        self.machine, self.side, self.previews = copy, side or self.side, self.previews + 1
        self.revision = next(self._revisions)
        return before

    def leave(self, before: _Outside) -> None:
        self.machine, self.side, self._is_broken, self.revision = before
        self.previews -= 1

    def spare(self, copy: Machine) -> None:
        self._spares.append(copy)

    def stored(self) -> list[tuple[int, bytes | None]]:
        self._check_whole()
        if not self._live.tables.world:
            return [(LEGEND, None), (WORDS, None)]
        return [(LEGEND, legend_bytes(self.catalog)), (WORDS, self._live.pack())]

    def catch_up(self) -> None:
        """Follow a restore, or the end of the rules' scene."""
        if self.previews or self._live.calls:
            return
        if self._store.is_ahead:
            tables = self._store.tables
            if tables and tables.get(LEGEND) != legend_bytes(self.catalog):
                raise WorldError("this snapshot was taken under other rules. Load it as a save.")
            self._load(tables.get(WORDS, b""), tables.get(TOLD))
            self._store.is_ahead = False
        if self.anchor and not self.world.storage.registry.alive(self.anchor):
            # Only a write may empty the store, or looking would change the hash.
            self._store.catch_up()
            self._load(b"")
        if self._is_broken:
            self._check_whole()

    def forget_ended(self) -> None:
        if not self.anchor and self._store.tables:
            self.host.destroy_leftovers()
            self._store.is_behind = True

    def _words_now(self) -> bytes:
        if self.previews:
            return self.machine.pack()
        return self._store.tables.get(WORDS, b"") if self.anchor else b""

    def _load(self, words: bytes, told: bytes | None = None) -> None:
        self._live.unpack(words)
        self._history.clear()
        self.host.forget()
        self.anchor, self._is_broken = self._live.tables.world, False
        self.revision, self.loads = next(self._revisions), self.loads + 1
        self.cuts.append(self._take_as_told(told) if told else self.next_event)

    def _take_as_told(self, told: bytes) -> int:
        """All that a server tells is in sight, whatever `sight` would make of so little."""
        first, *masked = np.frombuffer(told, np.int64).tolist()
        tables, self._is_told = self._live.tables, True
        tables.sight = ABSENT
        for row in filter(None, map(self._live.row_of, masked)):
            tables.actors["held"][row] = rows.MASKED
        return int(first)

    def _new_machine(self) -> Machine:
        machine = Machine(self.catalog, self.world.seed, self.host)
        self.host.equip(machine)
        return machine

    def _rows(self, start: int, end: int) -> bytes:
        """numpy is slow to copy, view or join rows with fields."""
        return self.machine.tables.events[start:end].tobytes()

    def _check_whole(self) -> None:
        if self._is_broken:
            raise WorldError("the rules failed part of the way through. Restore the world.")

    def _write(self, op: Op, operands: tuple[Operand, ...], is_list: bool) -> list[int]:
        machine, tables = self.machine, self.machine.tables
        if machine.calls and not self.host.may_write:
            raise WorldError("a fact or a distance only reads. Change the rules in a command.")
        if not tables.world and op is not Op.BEGIN:
            self.begin()
        if not self.previews:
            self.world.check_writable("change the rules' state")
            self._store.is_behind = True
        self._check_whole()
        self.revision = next(self._revisions)
        first = self.next_event
        try:
            result = machine.call_list(op, *operands) if is_list else [machine.call(op, *operands)]
        except BaseException:
            self._is_broken = True
            raise
        denial = machine.denial
        if not machine.calls:
            if not self.previews:
                self.anchor = tables.world
                self.host.after_write()
                if self.catalog.emitted:
                    emit_events(self.world, self.catalog, self.events_since(first)[1])
            tables.gone_end = tables.puts_end = 0
            if tables.is_crowded:
                machine.tidy()
            if not self.previews:
                self.host.dress()
        self.denial = denial
        return result


def running_of(world: World) -> Running:
    store = world.stores.get(STORE)
    if type(store) is _LateStore:
        running = store.running
    else:
        catalog = getattr(world.blueprint, "catalog", None)
        if catalog is None:
            raise WorldError(
                "this game has no rules. Put a .rules file in its rules/ folder, or call "
                "game.rules(text)."
            )
        running = Running(world, catalog)
    running.catch_up()
    return running
