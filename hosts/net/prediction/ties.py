"""Ids for what a guess spawns, which stay the same when it is guessed again and when it is told."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from math import dist

import numpy as np

from tickwork.hosts.net.prediction.easing import DEEP, X, Y
from tickwork.hosts.net.prediction.renaming import renamed
from tickwork.hosts.net.prediction.splicing import among
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.identity import DEAD, GENERATION_MAX, SLOT_MASK
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.table import SLOT
from tickwork.kernel.world import World

ARCHETYPE = "Actor.archetype"
_READ = X, Y, ARCHETYPE, *DEEP.keys
SPARES_LEAST, SPARES_MAX = 32, 4096
# The server may make a thing so many ticks sooner than the last guess did.
_EARLY_TICKS = 3
# News of one that has gone still names it for a while.
_MOURNED_TICKS = 60


@dataclass(slots=True, eq=False)
class _Birth:
    id: int
    tick: int
    kind: Hashable
    # On that tick and each after it.
    places: list[tuple[float, float]]

    def place_on(self, tick: int) -> tuple[float, float]:
        return self.places[min(max(tick - self.tick, 0), len(self.places) - 1)]


class Ties:
    """The nth entity that a guess spawns has the nth spare id, whichever tick that falls on.

    Spare ids have odd generations, which no label has, and slots beyond the labels'.
    """

    def __init__(self, blueprint: Blueprint, jump: float) -> None:
        self._blueprint, self._jump = blueprint, jump
        # By the server's label, the id that the entity was predicted under; and when last told.
        self.ids: dict[int, int] = {}
        self._told_on: dict[int, int] = {}
        self._births: list[_Birth] = []
        self._spares: list[int] = []
        self._free: list[int] = []
        self._first_slot = self._end_slot = 0
        self._known = np.zeros(0, np.int64)
        self.count = 0

    def label_of(self, entity: int) -> int:
        """The server's name for it, or 0 if the server has not told of it yet."""
        if not entity >> 32 & 1:
            return entity
        return next((label for label, each in self.ids.items() if each == entity), 0)

    def adopt(self, told: Snapshot, own: np.ndarray, is_overdue: bool) -> Snapshot:
        """The view with each new entity under the id that it was predicted with.

        If orders are `is_overdue`, what they made on earlier ticks is still to come.
        """
        if len(told.generations) > self._first_slot:
            self._move_on(2 * len(told.generations) + 64)
        slots = np.flatnonzero(told.generations < DEAD)
        labels = told.generations[slots].astype(np.int64) << 32 | slots
        due = [each for each in self._births if each.tick <= told.tick + _EARLY_TICKS]
        if due:
            self._tie(due, _newcomers(told, labels[~among(labels, self._known)], own), told.tick)
        for birth in due:
            if birth.id in self._spares and birth.tick <= told.tick and not is_overdue:
                self._spares.remove(birth.id)
                self._release(birth.id)
        self._known, wanted, self._births = labels, 2 * len(self._births), []
        self._forget(told)
        while len(self._spares) < min(max(wanted, SPARES_LEAST), SPARES_MAX):
            self._spares.append(self._new_id())
        return self._with_ids(told)

    def lend(self, world: World) -> None:
        """Before each tick of a guess, so that no slot which it freed is used again."""
        registry, left = world.storage.registry, self._spares[len(self._births) :]
        if registry.free_count != len(left) or self._births:
            registry.free.restore(_free_slots(left))
            registry.free_count = len(left)
            registry.revision += 1

    def note_births(self, world: World) -> None:
        """After each tick of a guess."""
        registry = world.storage.registry
        for entity in self._spares[len(self._births) :]:
            if registry.generation.cells[entity & SLOT_MASK] == DEAD | entity >> 32:
                break
            self._births.append(_Birth(entity, world.tick, None, []))
        for birth in self._births:
            if registry.alive(birth.id):
                table, row = world.storage.locate(birth.id)
                columns = {key: table.columns[key].data for key in _READ if key in table.columns}
                kind, place = _described(table.names, columns, row)
                birth.kind = birth.kind or kind
                birth.places.append(place)

    def _tie(self, due: list[_Birth], newcomers: list[_Birth], tick: int) -> None:
        """Each goes to the nearest of its kind, from where the last guess had it on that tick."""
        for birth in (each for each in due if each.places):
            place = birth.place_on(tick)
            like = (each for each in newcomers if each.kind == birth.kind)
            found = min(like, key=lambda each: dist(each.places[0], place), default=None)
            if found and dist(found.places[0], place) <= self._jump:
                newcomers.remove(found)
                self._spares.remove(birth.id)
                self.ids[found.id], self._told_on[found.id] = birth.id, tick
                self.count += 1

    def _forget(self, told: Snapshot) -> None:
        for label in list(self.ids):
            if _is_in(told, label):
                self._told_on[label] = told.tick
            elif self._told_on[label] < told.tick - _MOURNED_TICKS:
                self._release(self.ids.pop(label))
                del self._told_on[label]

    def _with_ids(self, told: Snapshot) -> Snapshot:
        generations = np.full(self._end_slot, DEAD + 1, np.uint32)
        generations[: len(told.generations)] = told.generations
        spares = np.array(self._spares)
        generations[spares & SLOT_MASK] = spares >> 32 | DEAD
        for label, entity in self.ids.items():
            is_alive = _is_in(told, label)
            generations[entity & SLOT_MASK] = entity >> 32 | (0 if is_alive else DEAD)
            if is_alive:
                generations[label & SLOT_MASK] |= DEAD
        named = renamed(told, self.ids, self._blueprint) if self.ids else told
        free = _free_slots(self._spares)
        return replace(named, generations=generations, free_slots=free, locations=None)

    def _move_on(self, first_slot: int) -> None:
        """Labels have grown into the spare slots, so those that were tied go by their labels."""
        self.ids, self._told_on, self._births, self._spares, self._free = {}, {}, [], [], []
        self._first_slot = self._end_slot = first_slot

    def _new_id(self) -> int:
        if self._free:
            return self._free.pop(0)
        self._end_slot += 1
        return 1 << 32 | self._end_slot - 1

    def _release(self, entity: int) -> None:
        if entity >> 32 < GENERATION_MAX - 2:
            self._free.append(entity + (2 << 32))


def _is_in(told: Snapshot, label: int) -> bool:
    slot = label & SLOT_MASK
    return slot < len(told.generations) and bool(told.generations[slot] == label >> 32)


def _free_slots(ids: list[int]) -> np.ndarray:
    return (np.array(ids[::-1], np.int64) & SLOT_MASK).astype(np.uint32)


def _described(
    names: tuple[str, ...], table: Mapping[str, np.ndarray], row: int
) -> tuple[Hashable, tuple[float, float]]:
    x, y = ("Transform.x", "Transform.z") if all(key in table for key in DEEP.keys) else (X, Y)
    place = (float(table[x][row]), float(table[y][row])) if x in table else (0.0, 0.0)
    return table[ARCHETYPE][row] if ARCHETYPE in table else names, place


def _newcomers(told: Snapshot, labels: np.ndarray, own: np.ndarray) -> list[_Birth]:
    """Another side's actor is never one that this side made."""
    found = []
    for names, table in told.tables.items() if len(labels) else ():
        ids = told.generations[table[SLOT]].astype(np.int64) << 32 | table[SLOT]
        is_new = among(ids, labels) & (among(ids, own) if ARCHETYPE in table else True)
        for row in np.flatnonzero(is_new)[:SPARES_MAX].tolist():
            kind, place = _described(names, table, row)
            found.append(_Birth(int(ids[row]), told.tick, kind, [place]))
    return found
