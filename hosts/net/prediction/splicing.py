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
        self._is_flight = np.array(self._legend.kinds) == Kind.FLIGHT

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

    def is_flying(self, packed: Packed) -> np.ndarray:
        """For each actor, whether it is a projectile."""
        flights = packed.instances["holder"][self._is_flight[packed.instances["definition"]]]
        return among(np.arange(len(packed.actors)) + 1, flights)

    def merged(self, parts: Sequence[tuple[Packed, np.ndarray]]) -> Packed:
        """Some actors of each. The first is the view, and the last is the guess, with the clock."""
        told, guess = parts[0][0], parts[-1][0]
        # Actors are in the order of their making, as far as the view has them.
        ids = np.concatenate([each.actors["id"][is_taken] for each, is_taken in parts])
        ranks = {actor: n for n, actor in enumerate(told.actors["id"].tolist())}
        order = np.argsort([ranks.get(actor, len(ranks)) for actor in ids.tolist()], kind="stable")
        new_rows, taken = np.argsort(order) + 1, 0
        borne: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        for each, is_taken in parts:
            holders = np.zeros(len(is_taken), np.int64)
            holders[is_taken] = new_rows[taken : (taken := taken + int(is_taken.sum()))]
            is_kept = is_taken[each.instances["holder"] - 1]
            borne.append(self._instances(each, is_kept, holders, sum(len(b[0]) for b in borne)))
        actors, amounts, links = (
            _joined([getattr(each, part)[is_taken] for each, is_taken in parts])[order]
            for part in ("actors", "amounts", "links")
        )
        instances, cells, members = map(_joined, zip(*borne, strict=True))
        head = guess.head.copy()
        head["current"] = told.head["current"]
        head["serial"] = max(int(each.head["serial"][0]) for each, _ in parts)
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
