"""The names by which one member knows things. They follow only from what it has been told.

A label is an id that the client's world can hold. Its slot is the lowest that is free, and its
generation counts sightings in twos, so a thing that comes back into sight is a new one.
"""

import numpy as np

from tickwork.hosts.net.authority.census import Census
from tickwork.hosts.net.authority.ruled import RulesCensus
from tickwork.hosts.net.authority.sheets import WORD
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import GENERATION_MAX, SLOT_MASK
from tickwork.kernel.systems.rules.rows import OWN, SEEN

# The counts of others' activations are numbered from here, past any that a client would predict.
FOREIGN_COUNT = 2**30
_COUNTS_KEPT = 4096
_NONE = np.empty(0, WORD)


class Labels:
    def __init__(self) -> None:
        # Of the entities in sight, in the order of their labels.
        self.places = self.ids = self.labels = _NONE
        self.is_own = np.empty(0, bool)
        # The last three as they were at the view before, and how many of these are new.
        self.before = self.ids, self.labels, self.is_own
        self.new_count = 0
        # Of the instances in sight: their rows, and the numbers that they are told by.
        self.instances = self.numbers = _NONE
        self.next_number = 1
        # By place, for entities and then instances.
        self.by_place = np.zeros(1, WORD)
        self._sightings = self._slot_count = 0
        self._free = _NONE
        self._counts: dict[tuple[int, int], int] = {}
        self._next_count = FOREIGN_COUNT

    @property
    def codes(self) -> np.ndarray:
        """As a stock's `rows` takes them."""
        codes: np.ndarray = 2 * self.places + self.is_own
        return codes

    def follow(self, census: Census, rules: RulesCensus | None, levels: np.ndarray) -> None:
        self.before = self.ids, self.labels, self.is_own
        is_new = levels >= SEEN
        if census.has_untold:
            is_new &= np.where(levels == OWN, census.is_told[1::2], census.is_told[::2])
        stays = is_new.take(self.places) & (census.ids.take(self.places) == self.ids)
        if not stays.all():
            self._free = np.concatenate((self._free, self.labels[~stays] & SLOT_MASK))
            self._free.sort()
            self.places, self.labels = self.places[stays], self.labels[stays]
        is_new[self.places] = False
        new = is_new.nonzero()[0]
        self.new_count = len(new)
        if len(new):
            self.places = np.concatenate((self.places, _in_order(new, census, rules, levels)))
            self.labels = np.concatenate((self.labels, self._fresh(len(new))))
        self.ids, self.is_own = census.ids.take(self.places), levels.take(self.places) == OWN
        self.by_place = np.zeros(len(levels) + (len(rules.numbers) if rules else 0), WORD)
        self.by_place[self.places] = self.labels
        if rules:
            self._follow_instances(rules, levels)
        else:
            self.instances = self.numbers = _NONE

    def id_of(self, label: int) -> int:
        """0 unless the last view had it."""
        place = int(self.labels.searchsorted(label)) if 0 < label < 2**63 else len(self.labels)
        return int(self.ids[place]) if place < len(self.ids) and self.labels[place] == label else 0

    def foreign_count(self, origin: int, count: int) -> int:
        """Its own would show how much its caster has done unseen."""
        told = self._counts.pop((origin, count), 0)
        if not told:
            told = self._next_count = self._next_count + 1
        self._counts[origin, count] = told
        if len(self._counts) > _COUNTS_KEPT + len(self.instances):
            del self._counts[next(iter(self._counts))]
        return told

    def activation_told_as(self, told: int) -> tuple[int, int] | None:
        return next((key for key, count in self._counts.items() if count == told), None)

    def _fresh(self, count: int) -> np.ndarray:
        slots, self._free = self._free[:count], self._free[count:]
        if more := count - len(slots):
            slots = np.concatenate((slots, np.arange(self._slot_count, self._slot_count + more)))
            self._slot_count += more
        first, self._sightings = self._sightings + 1, self._sightings + count
        if 2 * self._sightings >= GENERATION_MAX:
            raise WorldError(f"a player has been shown over {GENERATION_MAX // 2} entities")
        return np.arange(first, first + count) << 33 | slots

    def _follow_instances(self, rules: RulesCensus, levels: np.ndarray) -> None:
        is_new, rows = rules.instances_seen(levels), rules.moved_to.take(self.instances)
        stays = is_new.take(rows) & (rows >= 0)
        rows = rows[stays]
        is_new[rows] = False
        new = is_new.nonzero()[0]
        first, self.next_number = self.next_number, self.next_number + len(new)
        self.instances = np.concatenate((rows, new))
        self.numbers = np.concatenate((self.numbers[stays], np.arange(first, self.next_number)))
        self.by_place[rules.first_instance :][self.instances] = self.numbers


def _in_order(
    new: np.ndarray, census: Census, rules: RulesCensus | None, levels: np.ndarray
) -> np.ndarray:
    """Actors as they were made, and the rest by their looks. Slots show what else was made."""
    actors = _NONE
    if rules:
        ranks = rules.ranks.take(new)
        if ranks.all():
            return new.take(ranks.argsort())
        actors, new = new[ranks != 0][ranks[ranks != 0].argsort()], new[ranks == 0]
    if len(new) > 1:
        likenesses = census.likenesses(2 * new + (levels.take(new) == OWN))
        has_twins = len(set(likenesses.tolist())) < len(new)
        new = new[np.lexsort((census.lots(new), likenesses)) if has_twins else likenesses.argsort()]
    return np.concatenate((actors, new))
