"""A world's shared entities as words, taken once for all the members that are sent a tick.

An entity is known by its place: its slot plus one, so that place 0 can stand for none.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from tickwork.hosts.net.authority.plan import Layout, Plan, is_text
from tickwork.hosts.net.authority.sheets import WORD
from tickwork.hosts.net.authority.wire import word_of
from tickwork.kernel.columns import gather
from tickwork.kernel.fields import VARIABLE, Field
from tickwork.kernel.identity import DEAD, SLOT_MASK
from tickwork.kernel.plain import pack
from tickwork.kernel.table import SLOT, Table
from tickwork.kernel.world import World
from tickwork.messages.num import SCALE

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(slots=True, eq=False)
class Stock:
    """Every row that some member's sheet of this name may have."""

    name: str
    words: np.ndarray
    # By twice a place, plus one if it is the member's own: the row that it is told by, or -1.
    rows: np.ndarray
    # The columns to which labels are added, the first among them; and for each row, whose.
    named_columns: np.ndarray
    named: np.ndarray
    # By column, each row's tuple of entities, whose text differs from member to member.
    tuples: dict[int, np.ndarray] = field(default_factory=dict)

    def sheet(self, picked: np.ndarray, labels: np.ndarray) -> np.ndarray:
        rows = self.words.take(picked, axis=0)
        if len(self.named_columns) == 1:
            rows[:, 0] = labels.take(self.named.take(picked))
        else:
            rows[:, self.named_columns] += labels.take(self.named.take(picked, axis=0))
        return rows


def place_bits(millionths: np.ndarray) -> np.ndarray:
    """The bits of the `Pos` that the rules would give. An actor's is sent as it differs."""
    bits: np.ndarray = (millionths / SCALE).astype("<f4").view("<i4")
    return bits


def _mixed(words: np.ndarray) -> np.ndarray:
    mixed = words.astype(np.uint64) * _MIXER
    scrambled: np.ndarray = (mixed ^ mixed >> np.uint64(29)) * _MIXER
    return scrambled


class Census:
    def __init__(self, world: World, plan: Plan) -> None:
        self.world, self._plan = world, plan
        registry = world.storage.registry
        generations = registry.generation.data[: registry.slot_count].astype(WORD)
        ids = np.where(generations < DEAD, generations << 32 | np.arange(len(generations)), 0)
        # By place, with 0 where no entity is.
        self.ids: np.ndarray = np.concatenate(([0], ids))
        self.tables = [table for table in world.storage.live if table.count]
        self.stocks: list[Stock] = []
        self.texts: dict[int, bytes] = {}
        # By twice a place, plus one if it is the member's own: whether anything of it is told.
        self.is_told = np.zeros(2 * len(self.ids), bool)
        self.has_untold = True
        # By place, the rules' own x and y.
        self.exact = np.zeros((2, len(self.ids)), WORD)

    def places(self, ids: np.ndarray) -> np.ndarray:
        """0 for one that is gone."""
        places = np.minimum((ids & SLOT_MASK) + 1, len(self.ids) - 1)
        found: np.ndarray = places * (self.ids.take(places) == ids) * (ids != 0)
        return found

    def place(self, entity_id: int) -> int:
        place = (entity_id & SLOT_MASK) + 1
        return place if entity_id and place < len(self.ids) and self.ids[place] == entity_id else 0

    def column(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """The places of those that have this field, and its values."""
        if not (tables := [table for table in self.tables if key in table.columns]):
            return np.empty(0, WORD), np.empty(0, WORD)
        return _places_in(tables), gather(tables, key)

    def word(self, value: Any) -> int:
        text = pack(value)
        self.texts[word := word_of(text)] = text
        return word

    def take_stock(self) -> None:
        """Tables that differ only in what is withheld make one stock, in the order of names."""
        uses: dict[Layout, dict[Table, list[int]]] = defaultdict(lambda: defaultdict(list))
        for table in self.tables:
            for is_own in (0, 1):
                if layout := self._plan.layout(table.components, bool(is_own)):
                    uses[layout][table].append(is_own)
        for layout in sorted(uses, key=lambda each: each.name):
            self.stocks.append(self._stock(layout, uses[layout]))
            self.is_told |= self.stocks[-1].rows >= 0
        self.has_untold = self.is_told.sum() < 2 * sum(table.count for table in self.tables)

    def likenesses(self, codes: np.ndarray) -> np.ndarray:
        """A hash of what is told of each, by which to put entities in an order that ids do not."""
        found = np.zeros(len(codes), np.uint64)
        for stock in self.stocks:
            rows = stock.rows.take(codes)
            if len(told := np.flatnonzero(rows >= 0)):
                words = stock.words.take(rows[told], axis=0)
                salts = _mixed(np.arange(words.shape[1]) + (word_of(stock.name.encode()) >> 1))
                found[told] = _mixed(words.view(np.uint64) ^ salts).sum(axis=1)
        return found

    def lots(self, places: np.ndarray) -> np.ndarray:
        """For those that are alike in every way: an order by chance, which tells nothing."""
        ids, seed = self.ids.take(places).tolist(), self.world.seed
        return np.array([xxh3_64_intdigest(each.to_bytes(8), seed) for each in ids], np.uint64)

    def _stock(self, layout: Layout, uses: dict[Table, list[int]]) -> Stock:
        tables, rows, start = list(uses), np.full(2 * len(self.ids), -1, np.int32), 0
        places = _places_in(tables)
        for table, variants in uses.items():
            own = slice(start, start := start + table.count)
            for is_own in variants:
                rows[2 * places[own] + is_own] = np.arange(own.start, own.stop)
        words = np.zeros((len(places), layout.width), WORD)
        named, columns, tuples = [places[:, None]], [0], {}
        for each, where in layout.columns.items():
            values = gather(tables, each.key)
            if each.codec.kind != "entity":
                words[:, where] = self._words(each, values, places).reshape(len(places), -1)
            elif each.length == VARIABLE:
                tuples[where.start] = values
            else:
                named.append(self.places(values).reshape(len(places), -1))
                columns += range(where.start, where.stop)
        return Stock(layout.name, words, rows, np.array(columns), np.hstack(named), tuples)

    def _words(self, kind: Field, values: np.ndarray, places: np.ndarray) -> np.ndarray:
        if is_text(kind):
            listed, told = values.tolist(), self._told_as(kind)
            words = {value: self.word(told(value)) for value in set(listed)}
            return np.fromiter(map(words.__getitem__, listed), WORD, len(listed))
        if kind.dtype.kind != "f":
            return values
        bits = values.view(f"<i{kind.dtype.itemsize}")
        if kind.key in ("Pos.x", "Pos.y") and self._plan.game.catalog:
            return np.asarray(bits ^ place_bits(self.exact[int(kind.name == "y")].take(places)))
        return bits

    def _told_as(self, kind: Field) -> Callable[[Any], Any]:
        """A name goes as its text, since its index shows how many names came before."""
        names = self.world.names.texts
        if kind.codec.kind != "name":
            return lambda value: value
        if kind.length:
            return lambda value: [names[each] for each in value]
        return names.__getitem__


def _places_in(tables: list[Table]) -> np.ndarray:
    return gather(tables, SLOT).astype(WORD) + 1
