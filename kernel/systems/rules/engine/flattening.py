"""A catalog as the interpreter's tables."""

from collections.abc import Iterable
from operator import attrgetter
from statistics import median_low
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.rules.catalog import ABSENT, Catalog, Definition, Kind, Scope, Search
from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.engine import layout
from tickwork.kernel.systems.rules.engine.compiled import OPERATIONS, operand_count
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.messages.num import SCALE

_WORDS = {"": layout.BY_ANYONE, "order": layout.BY_ORDER, "report": layout.BY_REPORT}
_WORDS |= {"all": rows.SHOWN_TO_ALL, "side": rows.SHOWN_TO_SIDE, "none": rows.SHOWN_TO_NONE}
_FLATTENED: WeakKeyDictionary[Catalog, dict[str, Any]] = WeakKeyDictionary()


def tables_for(catalog: Catalog) -> Tables:
    if catalog not in _FLATTENED:
        _FLATTENED[catalog] = _Flattening(catalog).whole()
    tables = Tables()
    for name, value in _FLATTENED[catalog].items():
        if name in tables.dtypes:
            tables.attach(name, value.copy() if name == "heard" else value)
        else:
            setattr(tables, name, value)
    tables.allocate(len(catalog.facts), "fact_functions", "fact_contexts")
    tables.allocate(len(catalog.commands), "own_commands")
    tables.allocate(len(catalog.streams), "keys", "streams")
    tables.allocate(9, "asked")
    return tables


def _bits(numbers: Iterable[int]) -> int:
    return sum({1 << number % 63 for number in numbers})


class _Flattening:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.lists: dict[str, list[Any]] = {name: [] for name in Tables.dtypes}
        self.lists["searches"].append(self._row("searches", Search()))
        self.carried = {tag: 1 << bit for bit, tag in enumerate(catalog.carried)}
        self.tags = self._tags()
        self.sought = self._sought_marks()

    def whole(self) -> dict[str, Any]:
        catalog, lists = self.catalog, self.lists
        for name in ("stats", "pools", "piles"):
            lists[name] = [self._row(name, each) for each in getattr(catalog, name)]
        lists["definitions"] = [self._definition(each) for each in catalog.definitions]
        lists["tags"], lists["heard"] = self.tags, self._heard()
        lists["is_global"] = [link in catalog.globals for link in range(len(catalog.links))]
        lists["code"] = [(int(op), argument) for op, argument in catalog.code]
        for op in Op:
            count = operand_count(op) if op in OPERATIONS else 0
            lists["code"] += (Op.ENTER, count), (op, 0), (Op.RETURN, 0)
        copied = ("allegiance", "width", "height", "sight", "sightings", "waits")
        return {
            **{name: np.array(held, Tables.dtypes[name]) for name, held in lists.items() if held},
            **{name: getattr(catalog, name) for name in copied},
            "push": catalog.commands.index("Push") if "Push" in catalog.commands else -1,
            "has_immunities": any(each.immune for each in catalog.definitions),
            "stubs": len(catalog.code),
            "cell_shift": (self._cell_size() - 1).bit_length(),
        }

    def _cell_size(self) -> int:
        """It decides only how fast a search is."""
        reaches = [reach >> 1 for _, reach, *_ in self.lists["searches"] if not reach & 1]
        usual = median_low(reaches) if reaches else self.catalog.width // 32 or 32 * SCALE
        return min(max(self.catalog.cell_size or usual, SCALE // 16), rows.COORDINATE_MAX)

    def _row(self, table: str, source: object) -> tuple[int, ...]:
        return tuple(map(self._word, attrgetter(*Tables.dtypes[table].names or ())(source)))

    def _word(self, value: Any) -> int:
        if not isinstance(value, Search):
            return _WORDS[value] if isinstance(value, str) else int(value)
        if value == Search():
            return 0
        self.lists["searches"].append(self._row("searches", value))
        return len(self.lists["searches"]) - 1

    def _definition(self, definition: Definition) -> tuple[int, ...]:
        catalog, numbers = self.catalog, self.lists["numbers"]
        is_archetype = definition.kind in (Kind.NONE, Kind.ARCHETYPE)
        tags = [mark for mark in definition.marks if mark > 0 and not is_archetype]
        made = {
            "traits": self._traits(definition),
            "stats": _bits(modifier.stat for modifier in definition.modifiers),
            "hears": _bits(rule.event for rule in definition.rules),
            "carried": int(np.bitwise_or.reduce([0, *(self.tags[tag][2] for tag in tags)])),
            "is_sought": is_archetype or self._is_sought(definition),
            "cell_count": len(definition.cells),
            "bases": len(numbers),
            "starts": len(numbers) + len(catalog.stats),
        }
        if is_archetype:
            numbers += [definition.bases.get(n, stat.base) for n, stat in enumerate(catalog.stats)]
            numbers += [definition.starts.get(n, p.start) for n, p in enumerate(catalog.pools)]
        for name in (*layout.NUMBER_LISTS, *layout.ROW_LISTS):
            is_rows, given = name in layout.ROW_LISTS, getattr(definition, name)
            table = self.lists[name] if is_rows else numbers
            made[name] = len(table)
            table += [self._row(name, each) for each in given] if is_rows else given
            made[f"{name}_end"] = len(table)
        return tuple(
            made[name] if name in made else self._word(getattr(definition, name))
            for name in layout.DEFINITION.names or ()
        )

    def _sought_marks(self) -> set[int] | None:
        """Those that steady autos look for, or None if a `where` reads marks too."""
        catalog, marks = self.catalog, set()
        for search in (auto.search for each in catalog.definitions for auto in each.autos):
            if search.is_steady:
                place = (search.where >> 1) + 1 if search.where > 0 and search.where & 1 else 0
                while 0 < place < len(catalog.code) and catalog.code[place][0] != Op.ENTER:
                    if catalog.code[place][0] == Op.HAS:
                        return None
                    place += 1
                marks.add(search.mark)
        return marks

    def _is_sought(self, definition: Definition) -> bool:
        return self.sought is None or any(
            mark <= own < (self.tags[mark][0] if mark > 0 else mark + 1)
            for mark in self.sought
            for own in definition.marks
        )

    @staticmethod
    def _traits(definition: Definition) -> int:
        clocks = [definition.clock, *(beat.clock for beat in definition.beats)]
        is_busy = definition.kind >= Kind.ABILITY or definition.area.reach != ABSENT
        return (
            rows.LIVE
            | rows.DOZES * (not is_busy and not any(clocks))
            | rows.BEATS * bool(definition.beats)
            | rows.AREA * (definition.area.reach != ABSENT)
            | rows.AUTOS * bool(definition.autos)
            | rows.ACTIVE * (definition.kind >= Kind.ABILITY)
            | rows.LISTENS * any(rule.scope == Scope.ANYONE for rule in definition.rules)
        )

    def _tags(self) -> list[tuple[int, int, int]]:
        names = self.catalog.tags
        ends, implied, gives = [len(names)] * len(names), [0] * len(names), [0] * len(names)
        above: list[int] = []
        for tag, name in enumerate(names):
            while above and not name.startswith(f"{names[above[-1]]}."):
                ends[above.pop()] = tag
            # A tag is carried if it, or one that it is under, is declared so.
            gives[tag] = (gives[above[-1]] if above else 0) | self.carried.get(tag, 0)
            above.append(tag)
            for each in above if tag in self.carried else ():
                implied[each] |= self.carried[tag]
        return list(zip(ends, implied, gives, strict=True))

    def _heard(self) -> list[int]:
        heard = [0] * len(self.catalog.events)
        for definition in self.catalog.definitions:
            for rule in definition.rules:
                heard[rule.event] |= 1 << rule.scope + layout.BEFORE_SHIFT * rule.is_before
        return heard
