"""The rules' part in a guess: a side's own actors run ahead, and the rest stay as told."""

from typing import NamedTuple

import numpy as np

from tickwork.content.rules.catalog import Catalog
from tickwork.hosts.net.prediction.once import Once, row_key
from tickwork.hosts.net.prediction.showing import ShownJournal, with_actors
from tickwork.hosts.net.prediction.splicing import Splicer, among, with_rules
from tickwork.kernel.identity import DEAD, SLOT_MASK
from tickwork.kernel.plain import unpack
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.rules.stored import Packed

_NOBODY = np.zeros(0, np.int64)


class _Some(NamedTuple):
    """A view, its rules, and whether each of its actors is meant."""

    view: Snapshot
    packed: Packed
    mask: np.ndarray


class Sides:
    def __init__(self, catalog: Catalog, player: int | None) -> None:
        self._splicer, self._player = Splicer(catalog), player
        self._once, self._journal = Once(), ShownJournal()
        # The side's own in the last view, and others' shots that are drawn on to where they ended.
        self._told: _Some | None = None
        self._spent: list[_Some] = []
        self._side = self._rows_read = 0

    def begin(self, told: Snapshot) -> Snapshot:
        """Take in a view, and give what a guess sets out from."""
        packed, before, self._told = self._splicer.packed(told), self._told, None
        if before and packed and _goes_on(before, told, packed):
            is_gone = ~(before.mask | among(before.packed.actors["id"], packed.actors["id"]))
            if is_gone.any() and (spent := is_gone & self._splicer.is_flying(before.packed)).any():
                self._spent.append(before._replace(mask=spent))
        else:
            self._spent = []
        if packed is None:
            return told
        self._hear(packed)
        self._once.guess_again(told.tick)
        self._side = self._splicer.side_in(packed, self._player)
        is_own = self._splicer.is_own(packed, self._side)
        self._told = _Some(told, packed, is_own)
        return with_rules(told, self._splicer.stilled(packed, is_own))

    def shown(
        self, guess: Snapshot, rows: list[np.ndarray], playhead: float
    ) -> tuple[Snapshot, np.ndarray]:
        """The guess with others' actors as they were told, and the ids of those."""
        guessed = self._splicer.packed(guess)
        if not (self._told and guessed):
            return guess, _NOBODY
        view, told, is_own = self._told
        ids, foreign = guessed.actors["id"], told.actors["id"][~is_own]
        is_new = ~among(ids, told.actors["id"])
        is_ours = np.where(is_new, self._splicer.is_own(guessed, self._side), ~among(ids, foreign))
        if rows:
            self._guess(rows, {*told.actors["id"][is_own].tolist(), *ids[is_ours].tolist()}, guess)
        guess = with_actors(guess, view, foreign[~among(foreign, ids)], ids[is_new & ~is_ours])
        parts = [(told, ~is_own)]
        self._spent = [each for each in self._spent if each.view.tick > playhead]
        for earlier, packed, is_spent in self._spent:
            slots = (packed.actors["id"] & SLOT_MASK).clip(max=len(guess.generations) - 1)
            is_spent = is_spent & (guess.generations[slots] >= DEAD)  # or another has its slot
            guess = with_actors(guess, earlier, spent := packed.actors["id"][is_spent], _NOBODY)
            foreign = np.concatenate((foreign, spent))
            parts.append((packed, is_spent))
        merged = self._splicer.merged([*parts, (guessed, is_ours)])
        return with_rules(guess, self._journal.written_in(merged, guess.tick)), foreign

    def settled(self, view: Snapshot) -> Snapshot:
        packed = self._splicer.packed(view)
        return with_rules(view, self._journal.written_in(packed, view.tick)) if packed else view

    def state_of(self, snapshot: Snapshot) -> bytes:
        """Its rules without their journal, which the viewer has in an order of its own."""
        packed = self._splicer.packed(snapshot)
        return ShownJournal().written_in(packed, snapshot.tick).encode() if packed else b""

    def _hear(self, told: Packed) -> None:
        before = int(told.head["events_before"][0])
        for row in told.events[max(self._rows_read - before, 0) :]:
            if self._once.is_new_told(row_key(row)):
                self._journal.add(row)
        self._rows_read = before + len(told.events)

    def _guess(self, rows: list[np.ndarray], own: set[int], guess: Snapshot) -> None:
        """Only what the side's own casts do to its own actors is shown ahead of the server."""
        for row in (row for part in rows for row in part):
            is_ours = row["origin"] in own and row["subject"] in own
            if is_ours and self._once.is_new_guess(row_key(row), guess.tick):
                self._journal.add(row)


def _goes_on(before: _Some, view: Snapshot, packed: Packed) -> bool:
    """Whether the earlier view's rows still mean the same: its rules, and its numbers for names."""
    old, new = (unpack(each.records["names"]) for each in (before.view, view))
    return bool(before.packed.actors["id"][0] == packed.actors["id"][0]) and new[: len(old)] == old
