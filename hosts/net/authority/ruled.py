"""The rules' state as words, taken once for all members, and the columns of its sheets.

An instance's place follows those of the entities, so that one array holds a member's labels.
"""

from functools import lru_cache

import numpy as np

from tickwork.content.rules.catalog import Catalog, Cell, Kind
from tickwork.content.rules.operations import Op
from tickwork.hosts.net.authority.census import Census, Stock
from tickwork.hosts.net.authority.sheets import WORD
from tickwork.kernel.systems.rules.rows import FACE_DOWN, OWN, SEEN, words
from tickwork.kernel.systems.rules.running import Running
from tickwork.kernel.systems.rules.stored import Legend, Packed
from tickwork.messages.num import SCALE

ACTORS, INSTANCES, MEMBERS = "#actors", "#instances", "#members"
# These begin a row. An actor's goes on with its pools, its links, and for each pile how many
# items lie face down there. An instance's goes on with its cells, and each count has a sheet.
ACTOR = words("id definition x y placed keeper player pile order count holds_order")
INSTANCE = words("number definition holder source stacks length elapsed counts scope")
# `key` is its instance's number shifted up, plus its rank there.
MEMBER = words("key role actor")
MEMBER_SHIFT = 24
ACTOR_WORDS, INSTANCE_WORDS = ACTOR.itemsize // 8, INSTANCE.itemsize // 8
MEMBER_WORDS = MEMBER.itemsize // 8
KEEPER = (ACTOR.names or ()).index("keeper")
HOLDER, SOURCE, ELAPSED, COUNTS = map(
    (INSTANCE.names or ()).index, ("holder", "source", "elapsed", "counts")
)


class Facts:
    """What follows from a catalog. The arrays have an item for each definition."""

    def __init__(self, catalog: Catalog) -> None:
        definitions = catalog.definitions
        self.legend = Legend.of(catalog)
        self.kinds = np.array([each.kind for each in definitions])
        self.is_hidden = np.array([each.hidden for each in definitions])
        self.cell_counts = np.array([len(each.cells) for each in definitions])
        self.hidden_pools = [place for place, pool in enumerate(catalog.pools) if pool.hidden]
        self.names_actor = np.zeros((len(definitions), self.cell_counts.max() + len(Cell)), bool)
        for cell in (Cell.ORIGIN, Cell.TARGET, Cell.ITEM):
            self.names_actor[:, cell] = self.kinds >= Kind.ABILITY
        for place, cells in enumerate(self.legend.cells):
            self.names_actor[place, [n for n, cell in enumerate(cells) if cell[1] == "actor"]] = 1
        self.pools = slice(ACTOR_WORDS, ACTOR_WORDS + len(catalog.pools))
        self.links = slice(self.pools.stop, self.pools.stop + len(catalog.links))
        self.piles = slice(self.links.stop, self.links.stop + len(catalog.piles))
        self.widths = {f"{INSTANCES} {n}": INSTANCE_WORDS + n for n in self.cell_counts.tolist()}
        self.widths |= {ACTORS: self.piles.stop, MEMBERS: MEMBER_WORDS}


facts_of = lru_cache(8)(Facts)


def time_passed(counts: np.ndarray, now: int) -> np.ndarray:
    """`elapsed` is sent less this, so that it stands still while it keeps the rules' time."""
    return np.where(counts == 0, now * SCALE, 0)


def listed(running: Running, op: Op, *operands: int) -> np.ndarray:
    """The list that an instruction gives, which lasts until the next."""
    start, heap = running.machine.call(op, *operands), running.machine.tables.heap
    return heap[start + 1 : start + 1 + heap[start]]


class RulesCensus:
    def __init__(self, running: Running, census: Census, before: "RulesCensus | None") -> None:
        self.running, self._census, self.facts = running, census, facts_of(running.catalog)
        self.packed = packed = Packed.of(running.machine.pack(), self.facts.legend)
        actors, instances = packed.actors, packed.instances
        self.places = census.places(actors["id"])
        census.exact[0, self.places], census.exact[1, self.places] = actors["x"], actors["y"]
        # By place, 0 or an actor's rank in the order of making.
        self.ranks = np.zeros(len(census.ids), WORD)
        self.ranks[self.places] = np.arange(1, len(actors) + 1)
        is_item = actors["keeper"] != 0
        self.items, self.piles = self.places[is_item], actors["pile"][is_item]
        self.keepers = census.places(actors["keeper"][is_item])
        self.current = census.place(int(packed.head["current"][0]))

        self.first_instance = len(census.ids)
        self.numbers = np.ascontiguousarray(instances["number"])
        self._by_number = self.numbers.argsort(kind="stable")
        self._holders = self.places[instances["holder"] - 1]
        self._holder_ids = actors["id"][instances["holder"] - 1]
        self.definitions = np.ascontiguousarray(instances["definition"])
        kinds = self.facts.kinds[self.definitions]
        is_secret = self.facts.is_hidden[self.definitions] & (kinds != Kind.ARCHETYPE)
        self._least = np.where(is_secret | (kinds == Kind.ABILITY), OWN, SEEN).astype(np.uint8)
        self._sources = census.places(instances["source"])
        self._given = self._given_by_items(kinds) if len(self.items) else self.items
        # For each instance of the last census, its row in this one, or -1.
        self.moved_to = self._follow(before) if before else np.empty(0, WORD)
        self.actor_stock = self._actor_stock(instances["holder"][kinds == Kind.ABILITY] - 1)
        self.instance_stocks = self._instance_stocks()
        self.member_places = census.places(packed.members["actor"])

    def instances_seen(self, levels: np.ndarray) -> np.ndarray:
        seen: np.ndarray = levels.take(self._holders) >= self._least
        if len(self._given):
            seen[self._given] &= levels.take(self._sources[self._given]) != FACE_DOWN
        return seen

    def rows_numbered(self, numbers: np.ndarray) -> np.ndarray:
        """-1 where there is no such instance."""
        places = self.numbers.searchsorted(numbers, sorter=self._by_number)
        rows = self._by_number.take(places, mode="clip")
        return np.where(self.numbers[rows] == numbers, rows, -1)

    def _follow(self, before: "RulesCensus") -> np.ndarray:
        """Numbers begin again with the rules, and a holder's id does not."""
        rows = self.rows_numbered(before.numbers)
        return np.where(self._holder_ids[rows] == before._holder_ids, rows, -1)

    def _given_by_items(self, kinds: np.ndarray) -> np.ndarray:
        keeper_of = np.zeros(self.first_instance, WORD)
        keeper_of[self.items] = self.keepers
        is_given = keeper_of[self._sources] == self._holders
        return np.flatnonzero(is_given & (kinds != Kind.ARCHETYPE))

    def _pile_ranks(self) -> np.ndarray:
        """From 1 at the top. The stored order is a serial, which counts hidden things too."""
        actors = self.packed.actors
        ranks, items = np.zeros(len(actors), WORD), np.flatnonzero(actors["keeper"])
        if len(items):
            piles = self.keepers * len(self.facts.legend.piles) + self.piles
            order = np.lexsort((actors["order"][items], piles))
            piles = piles[order]
            ranks[items[order]] = np.arange(1, len(items) + 1) - piles.searchsorted(piles)
        return ranks

    def _actor_stock(self, ordering: np.ndarray) -> Stock:
        """The rows as others are told them, and then as their own sides are."""
        packed, facts, count = self.packed, self.facts, len(self.places)
        both = np.zeros((2, count, facts.piles.stop), WORD)
        heads = both[..., :ACTOR_WORDS].view(ACTOR)[..., 0]
        for name in ("definition", "x", "y", "placed", "player", "pile"):
            heads[name] = packed.actors[name]
        heads["order"] = self._pile_ranks()
        heads["holds_order"][0, ordering] = 1
        heads["count"][1] = packed.actors["count"]
        both[:, :, facts.pools] = listed(self.running, Op.AMOUNTS).reshape(count, -1)
        both[0, :, facts.pools][:, facts.hidden_pools] = 0
        rows = np.full(2 * self.first_instance, -1, np.int32)
        rows[2 * self.places] = np.arange(count)
        rows[2 * self.places + 1] = np.arange(count, 2 * count)
        named = self._census.places(
            np.column_stack((packed.actors["id"], packed.actors["keeper"], packed.links))
        )
        columns = np.r_[0, KEEPER, facts.links]
        return Stock(ACTORS, both.reshape(2 * count, -1), rows, columns, np.vstack((named, named)))

    def _instance_stocks(self) -> list[tuple[Stock, np.ndarray | None]]:
        """Each with its rows' origins and counts, if any is an activation. `rows` is by row."""
        counts = self.facts.cell_counts[self.definitions]
        starts = np.cumsum(counts) - counts
        return [
            self._instance_stock(count, np.flatnonzero(counts == count), starts)
            for count in np.flatnonzero(np.bincount(counts)).tolist()
        ]

    def _instance_stock(
        self, cell_count: int, chosen: np.ndarray, starts: np.ndarray
    ) -> tuple[Stock, np.ndarray | None]:
        stored = self.packed.instances.view(WORD).reshape(len(self.numbers), -1)
        cells = self.packed.cells[starts[chosen, None] + np.arange(cell_count)]
        definitions, activations = self.definitions[chosen], None
        names_actor = self.facts.names_actor[definitions, :cell_count]
        named = np.where(names_actor, cells, 0)
        is_active = self.facts.kinds[definitions] >= Kind.ABILITY
        if is_active.any():
            activations = cells[:, [Cell.ORIGIN, Cell.COUNT]] * is_active[:, None]
            names_actor[is_active, Cell.HELD_BY] = True
        used = np.flatnonzero(names_actor.any(axis=0))
        places = self._census.places(named[:, used])
        if activations is not None:
            holding = self.rows_numbered(cells[is_active, Cell.HELD_BY])
            held_by = np.where(holding < 0, 0, holding + self.first_instance)
            places[is_active, used.searchsorted(Cell.HELD_BY)] = held_by
        made = np.hstack((stored[chosen, :INSTANCE_WORDS], np.where(names_actor, 0, cells)))
        made[:, [0, HOLDER, SOURCE]] = 0
        made[:, ELAPSED] -= time_passed(made[:, COUNTS], int(self.packed.head["now"][0]))
        rows = np.full(len(self.numbers), -1, np.int32)
        rows[chosen] = np.arange(len(chosen))
        bearers = chosen + self.first_instance, self._holders[chosen], self._sources[chosen]
        columns = np.r_[0, HOLDER, SOURCE, used + INSTANCE_WORDS]
        name = f"{INSTANCES} {cell_count}"
        return Stock(name, made, rows, columns, np.column_stack((*bearers, places))), activations
