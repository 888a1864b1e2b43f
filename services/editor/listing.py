"""The rows of a level or of the live world, a screenful at a time."""

from time import monotonic
from typing import NamedTuple

import numpy as np

from tickwork.messages import editing
from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import FindEntities, ReadEntity
from tickwork.services.editor.bench import Bench

_ALL, _NAMED = "editor: all", "editor: named"
_NO_IDS = np.empty(0, np.int64)
_SLOT = 0xFFFFFFFF
# Records are asked for in pages, so that scrolling seldom asks.
_PAGE = 128
# A running world is searched again this often, and so much of a picture goes on describing rows.
_SEARCH_S, _DESCRIBING_S = 1.0, 0.004
_DESCRIBED_MAX = 4096


class Line(NamedTuple):
    target: editing.Target
    label: str
    aside: str


def listing_views(game: GameInfo) -> dict[str, list[str]]:
    return {_ALL: []} | ({_NAMED: ["Named"]} if "Named" in game.built_in else {})


def entity_label(bench: Bench, entity: int) -> str:
    named = bench.moment.views.get(_NAMED, {})
    rows = np.flatnonzero(named.get("id", _NO_IDS) == entity)
    name = bench.moment.names[named["Named.name"][rows[0]]] if len(rows) else ""
    return f"{name} #{entity & _SLOT}".lstrip()


class Records:
    def count(self, bench: Bench, search: str) -> int:
        return self._page(bench, search, 0).total

    def lines(self, bench: Bench, search: str, start: int, end: int) -> list[Line]:
        first = start // _PAGE
        pages = [self._page(bench, search, page) for page in range(first, -(-end // _PAGE))]
        rows = [row for page in pages for row in page.rows]
        return [
            Line(row.id, row.name or row.id, row.id if row.name else " ".join(row.components))
            for row in rows[start - first * _PAGE : end - first * _PAGE]
        ]

    def targets(self, bench: Bench, search: str, start: int, end: int) -> list[editing.Target]:
        return [line.target for line in self.lines(bench, search, start, end)]

    @staticmethod
    def _page(bench: Bench, search: str, page: int) -> editing.Rows:
        rows: editing.Rows = bench.read(editing.ListRecords(page * _PAGE, _PAGE, search))
        return rows


class Entities:
    """By slot, so that a row stays where it is while others come and go."""

    def __init__(self) -> None:
        self._ids = self._source = self._every = _NO_IDS
        # By component, which of `_every` have it, so that the next letter need not ask again.
        self._having: dict[str, np.ndarray] = {}
        self._search, self._searched_s = "", 0.0
        self._described: dict[int, str] = {}
        self._era = 0

    def count(self, bench: Bench, search: str) -> int:
        every = bench.moment.views.get(_ALL, {}).get("id", _NO_IDS)
        may_wait = search and not bench.paused and monotonic() - self._searched_s < _SEARCH_S
        if search != self._search or not (every is self._source or may_wait):
            if every is not self._source:
                self._every, self._having = _by_slot(every), {}
            self._ids = self._matching(bench, search) if search else self._every
            self._source, self._search, self._searched_s = every, search, monotonic()
        return len(self._ids)

    def lines(self, bench: Bench, search: str, start: int, end: int) -> list[Line]:
        if bench.moment.era != self._era or len(self._described) > _DESCRIBED_MAX:
            self._era, self._described = bench.moment.era, {}
        entities, until_s = self._ids[start:end].tolist(), monotonic() + _DESCRIBING_S
        for entity in (each for each in entities if each not in self._described):
            self._described[entity] = _describe(bench, entity)
            if monotonic() > until_s:
                bench.is_animated = True
                break
        described = self._described
        return [Line(each, entity_label(bench, each), described.get(each, "")) for each in entities]

    def targets(self, bench: Bench, search: str, start: int, end: int) -> list[editing.Target]:
        targets: list[editing.Target] = self._ids[start:end].tolist()
        return targets

    def _matching(self, bench: Bench, search: str) -> np.ndarray:
        """Those with that number, or with `search` in their name or in a component's."""
        every, part, number = self._every, search.casefold(), search.removeprefix("#")
        if number.isascii() and number.isdigit() and len(number) < 10:
            is_found = every & _SLOT == int(number)
        else:
            is_found = np.zeros(len(every), bool)
        for component in (name for name in bench.game.components if part in name.casefold()):
            if component not in self._having:
                found = bench.ask(FindEntities([component]))
                self._having[component] = np.isin(every, np.fromiter(found, np.int64, len(found)))
            is_found |= self._having[component]
        if named := bench.moment.views.get(_NAMED):
            names = [at for at, name in enumerate(bench.moment.names) if part in name.casefold()]
            is_found |= np.isin(every, named["id"][np.isin(named["Named.name"], names)])
        matching: np.ndarray = every[is_found]
        return matching


def _describe(bench: Bench, entity: int) -> str:
    """The game's own components first, as they tell most."""
    held = bench.ask(ReadEntity(entity)) or ()
    components = [name for name in held if name in bench.game.components]
    return " ".join(sorted(components, key=bench.game.built_in.__contains__))


def _by_slot(ids: np.ndarray) -> np.ndarray:
    """Swapping an id's halves puts its slot on top. Sorting that is faster than an argsort."""
    bits = ids.astype(np.uint64)
    swapped = np.sort(bits << 32 | bits >> 32)
    result: np.ndarray = (swapped << 32 | swapped >> 32).astype(np.int64)
    return result
