"""Taking the rules' stored rows apart by side, and putting them together again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tickwork.content.rules.catalog import Catalog, Kind
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.rules.stored import STORE, TOLD, WORDS, Legend, Packed
from tickwork.messages.num import SCALE


def among(ids: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`np.isin`, which takes long to set out on a few."""
    if not len(others):
        return np.zeros(len(ids), bool)
    ordered = np.sort(others)
    found: np.ndarray = ordered.take(ordered.searchsorted(ids), mode="clip") == ids
    return found


class Splicer:
    def __init__(self, catalog: Catalog) -> None:
        self._legend = Legend.of(catalog)
        self._allegiance = catalog.allegiance
        self._cell_counts = np.array(list(map(len, self._legend.cells)))
        self._is_activation = np.array(self._legend.kinds) > Kind.ABILITY

    def packed(self, snapshot: Snapshot) -> Packed | None:
        words = snapshot.stores.get(STORE, {}).get(WORDS)
        return Packed.of(words, self._legend) if words else None

    def side_in(self, packed: Packed, player: int | None) -> int:
        """The id of the player's side, or 0."""
        actors = packed.actors
        seated = np.flatnonzero(actors["player"] == (player or 0) * SCALE)
        if player is None or not len(seated):
            return 0
        return int(packed.links[seated[0], self._allegiance] or actors["id"][seated[0]])

    def is_own(self, packed: Packed, side: int) -> np.ndarray:
        """For each actor. An item is its keeper's, unless it lies face down."""
        actors = packed.actors
        if not side:
            return np.zeros(len(actors), bool)
        is_own: np.ndarray = (packed.links[:, self._allegiance] == side) | (actors["id"] == side)
        if actors["keeper"].any():
            is_own |= among(actors["keeper"], actors["id"][is_own]) & (actors["definition"] != 0)
        return is_own

    def stilled(self, told: Packed, is_own: np.ndarray) -> Packed:
        """Without others' casts and flights, whose hits are the server's to tell."""
        instances = told.instances
        is_kept = is_own[instances["holder"] - 1] | ~self._is_activation[instances["definition"]]
        kept, cells, members = self._instances(told, is_kept, np.arange(len(is_own)) + 1, 0)
        return replace(told, instances=kept, cells=cells, members=members)

    def merged(
        self, told: Packed, is_theirs: np.ndarray, guess: Packed, ours: np.ndarray
    ) -> Packed:
        """The actors that `is_theirs` as they were told, and those that are `ours` as guessed."""
        parts = (told, is_theirs), (guess, ours)
        # Actors are in the order of their making, which the guess has for all but those it ended.
        ids = np.concatenate([each.actors["id"][is_taken] for each, is_taken in parts])
        ranks = {actor: n for n, actor in enumerate(told.actors["id"].tolist())}
        order = np.argsort([ranks.get(actor, len(ranks)) for actor in ids.tolist()], kind="stable")
        new_rows, taken, borne = np.argsort(order) + 1, 0, []
        for each, is_taken in parts:
            holders = np.zeros(len(is_taken), np.int64)
            holders[is_taken] = new_rows[taken : (taken := taken + np.count_nonzero(is_taken))]
            before = len(borne[0][0]) if borne else 0
            is_kept = is_taken[each.instances["holder"] - 1]
            borne.append(self._instances(each, is_kept, holders, before))
        actors, amounts, links = (
            _joined([getattr(each, part)[is_taken] for each, is_taken in parts])[order]
            for part in ("actors", "amounts", "links")
        )
        head = guess.head.copy()
        head["current"] = told.head["current"]
        instances, cells, members = map(_joined, zip(*borne, strict=True))
        return Packed(
            head, told.streams, actors, amounts, links, instances, cells, members, guess.events
        )

    def _instances(
        self, packed: Packed, is_kept: np.ndarray, holders: np.ndarray, before: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Some, with their cells and members, to come after `before` others."""
        instances = packed.instances[is_kept]
        instances["holder"] = holders[instances["holder"] - 1]
        cells = packed.cells[is_kept.repeat(self._cell_counts[packed.instances["definition"]])]
        members = packed.members[is_kept[packed.members["instance"] - 1]]
        members["instance"] = is_kept.cumsum()[members["instance"] - 1] + before
        return instances, cells, members


def _joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """As plain words, since numpy compares the fields of records one by one."""
    return np.concatenate([each.view(np.int64) for each in arrays]).view(arrays[0].dtype)


def with_rules(snapshot: Snapshot, packed: Packed) -> Snapshot:
    """No row of its journal is marked as news, which would send the kit's cursors back to it."""
    tables = {**snapshot.stores[STORE], WORDS: packed.encode()}
    if TOLD in tables:
        end = packed.head["events_before"] + len(packed.events) + 1
        tables[TOLD] = end.tobytes() + tables[TOLD][end.nbytes :]
    return replace(snapshot, stores={**snapshot.stores, STORE: tables})
