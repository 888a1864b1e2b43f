"""Keeping the rules' exact places and their actors' `Pos` in step.

Nothing records who moved what. A `Pos` agrees with its place if either rounds to the other, and one
that does not was moved by the game. So a restored world needs nothing but those two.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwork.content.rules.operations import Op
from tickwork.kernel.entity import Entities
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.looking import has_views_out
from tickwork.kernel.systems.rules.rows import ALIVE, COORDINATE_MAX
from tickwork.kernel.systems.rules.stances import Stances
from tickwork.messages.num import SCALE
from tickwork.messages.viewing import TELEPORT_EVENT

if TYPE_CHECKING:
    from tickwork.kernel.systems.rules.running import Running


class Places:
    def __init__(self, running: "Running") -> None:
        self._running, self._world = running, running.world
        # Every actor's row and `Pos`, with the roll that they were found for.
        self._census: tuple[object, np.ndarray, Stances] | None = None
        # What `_writes` gave when the census's columns last agreed with the rules.
        self._agreed: tuple[int, ...] | None = None

    def take(self) -> None:
        """Tell the rules of each `Pos` that the game has moved, given or removed."""
        if self._is_agreed():
            return
        tables = self._running.machine.tables
        if not self._census or self._census[0] != self._roll() or self._world.storage.pending:
            rows = np.flatnonzero(tables.actors["life"][: tables.actors_end] == ALIVE)
            self._census = self._roll(), rows, Stances(self._world, tables.actors["id"][rows])
        self._agreed = None
        if self._take(*self._census[1:]):
            self._agree()

    def doubt(self) -> None:
        """A new actor may lie in a table that the census does not watch."""
        self._agreed = None

    def take_of(self, ids: list[int]) -> None:
        """As `take`, for a few."""
        rows = np.array([row for row in map(self._running.machine.row_of, ids) if row], np.intp)
        self._take(rows, Stances(self._world, self._running.machine.tables.actors["id"][rows]))

    def take_told(self, told: Sequence[tuple[int, float, float]]) -> None:
        """As `take_of`, from a script, whose `Pos` for each the world may not have yet."""
        machine = self._running.machine
        found = [(row, actor, x, y) for actor, x, y in told if (row := machine.row_of(actor))]
        if not found:
            return
        rows, ids, *shown = map(np.array, zip(*found, strict=True))
        exact = _coordinates(machine.tables.actors, rows)
        taken = _as_moved(np.array(shown, np.float32), exact)
        is_new = (taken != exact).any(axis=0) | (machine.tables.actors["placed"][rows] == 0)
        self._tell(ids[is_new], taken[:, is_new])

    def _tell(self, ids: np.ndarray, taken: np.ndarray) -> None:
        if len(ids):
            places = np.empty((len(ids), 3), np.int64)
            places[:, 0], places[:, 1:] = ids, self._checked(taken, ids).T
            self._running.write(Op.TAKE_PLACES, places.ravel())

    def _take(self, rows: np.ndarray, stances: Stances) -> bool:
        """Whether they will agree for as long as no `Pos` is written."""
        actors, shown = self._running.machine.tables.actors, stances.read()
        exact = _coordinates(actors, rows)
        is_placed, is_piled = actors["placed"][rows] != 0, actors["keeper"][rows] != 0
        taken = _as_moved(shown, exact)
        is_moved = taken != exact
        told = np.flatnonzero((is_moved[0] | is_moved[1] | ~is_placed) & stances.has & ~is_piled)
        lifted = stances.ids[is_placed & ~stances.has]
        if len(told):
            self._tell(stances.ids[told], taken.take(told, axis=1))
        for actor in lifted.tolist():
            self._running.write(Op.PUT, actor, 0, 0)
        # An item that the game draws somewhere stands there as soon as it comes into play.
        return not np.count_nonzero(is_piled & stances.has)

    def _checked(self, taken: np.ndarray, ids: np.ndarray) -> np.ndarray:
        is_sound = np.abs(taken) <= COORDINATE_MAX
        if not is_sound.all():
            at = is_sound.all(axis=0).argmin()
            x, y = taken[:, at] / SCALE
            raise WorldError(
                f"the actor {self._world.entity(ids[at])!r} has the Pos ({x:g}, {y:g}). An "
                f"actor's must be numbers within {COORDINATE_MAX // SCALE:,} of 0."
            )
        return taken

    def show(self, puts: np.ndarray) -> None:
        """Give a `Pos` to each that steps have moved. `puts` says where they were before."""
        was_agreed, actors = self._is_agreed(), self._running.machine.tables.actors
        stances, rows = Stances(self._world, puts["id"]), puts["row"]
        shown, old, new = (
            stances.read(),
            _coordinates(puts, slice(None)),
            _coordinates(actors, rows),
        )
        is_placed, was_placed = actors["placed"][rows] != 0, (puts["placed"] != 0) & stances.has
        has_jumped = puts["jumped"] != 0
        wanted = new / SCALE
        if not was_agreed:
            # The game's own move is kept, beneath that of a step or a push.
            is_added = (_as_moved(shown, old) != old) & was_placed & ~has_jumped
            wanted = np.where(is_added, shown + (new - old) / SCALE, wanted)
        stances.write(wanted.astype(np.float32), is_placed)
        if np.count_nonzero(has_jumped):
            jumpers = stances.ids[has_jumped & was_placed & is_placed & (new != old).any(axis=0)]
            if len(jumpers):
                self._world.emit(TELEPORT_EVENT, entities=Entities(self._world, jumpers))
        if was_agreed:
            self._agree()

    def _roll(self) -> object:
        """Equal for as long as the same actors have the same rows, in the rules and the world."""
        world, tables = self._world, self._running.machine.tables
        return world.restores, world.storage.registry.revision, tables.actors_end, tables.population

    def _writes(self) -> tuple[int, ...] | None:
        """None if a `Pos` could change without changing it. A death leaves the rest agreed."""
        world, census = self._world, self._census
        if world.storage.pending or has_views_out(world) or not census:
            return None
        actors = self._running.machine.tables.actors_end
        return world.restores, world.storage.moves, actors, census[2].edits()

    def _agree(self) -> None:
        is_current = self._census and self._census[0] == self._roll()
        self._agreed = self._writes() if is_current else None

    def _is_agreed(self) -> bool:
        return self._agreed is not None and self._agreed == self._writes()


def _coordinates(table: np.ndarray, rows: Any) -> np.ndarray:
    return np.array((table["x"][rows], table["y"][rows]))


def _as_moved(shown: np.ndarray, exact: np.ndarray) -> np.ndarray:
    """Each coordinate in millionths: the exact one, unless the game has moved from it.

    A float64 holds a float32 times a million exactly, so there is one rounding, half to even.
    """
    is_unmoved = shown == (exact / SCALE).astype(np.float32)
    return np.where(is_unmoved, exact, np.rint(np.multiply(shown, SCALE, dtype=np.float64)))
