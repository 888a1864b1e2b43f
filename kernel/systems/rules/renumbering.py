"""Stored words under one legend, as words under another. Everything is matched by its name."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from tickwork.content.rules.catalog import ABSENT, STEP_TAGS_MAX, Catalog, Formula, Happening, Kind
from tickwork.content.rules.operations import Role
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.stored import Legend, Packed

# Takes what kind of thing is lost, and its name.
Lose = Callable[[str, str], None]


class Blank(NamedTuple):
    """A cell that some instances did not have. Their rows count from 1."""

    definition: int
    cell: int
    rows: np.ndarray


class Cut(NamedTuple):
    """An activation that cannot go on. `cells` are those of `ability`, which may be 0."""

    ability: int
    caster: int
    cells: list[int]


def places(old: Sequence[Hashable], new: Sequence[Hashable]) -> np.ndarray:
    """For each old place the new one, or 0."""
    found = {name: place for place, name in enumerate(new)}
    return np.array([found.get(name, 0) for name in old], np.int64)


class Renumbering:
    """It changes `words` in place, and lists what only the interpreter can finish."""

    def __init__(self, words: Packed, old: Legend, catalog: Catalog, lose: Lose) -> None:
        self.words, self.old, self.catalog, self._lose = words, old, catalog, lose
        self.new = new = Legend.of(catalog)
        self.definitions = places(
            *(list(zip(each.definitions, each.kinds, strict=True)) for each in (old, new))
        )
        self.tags, self.piles = places(old.tags, new.tags), places(old.piles, new.piles)
        self.events = places(old.events, new.events)
        self.doomed: list[int] = []
        self.cut: list[Cut] = []
        self.blanks: list[Blank] = []
        # The instances whose time starts again, each with its length.
        self.retimed: list[tuple[int, Formula]] = []

    def run(self) -> None:
        words, old, new = self.words, self.old, self.new
        self._actors()
        words.amounts = self._columns("pool", words.amounts, old.pools, new.pools)
        words.links = self._columns("link", words.links, old.links, new.links)
        streams = np.zeros(len(new.streams), rows.STREAM)
        for place, name in enumerate(old.streams):
            if name in new.streams:
                streams[new.streams.index(name)] = words.streams[place]
        words.streams = streams
        self._instances()
        self._lifetimes()
        self._journal()

    def _mapped(self, what: str, held: np.ndarray, by: np.ndarray, names: list[str]) -> np.ndarray:
        for gone in np.unique(held[(held != 0) & (by[held] == 0)]).tolist():
            self._lose(what, names[gone])
        mapped: np.ndarray = by[held]
        return mapped

    def _actors(self) -> None:
        actors, old = self.words.actors, self.old
        kinds = self._mapped("archetype", actors["definition"], self.definitions, old.definitions)
        piles = self._mapped("pile", actors["pile"], self.piles, old.piles)
        is_spilled = (actors["pile"] != 0) & (piles == 0)
        self.doomed += actors["id"][is_spilled | (kinds == 0)].tolist()
        actors["definition"], actors["pile"] = kinds, piles
        actors["keeper"][is_spilled] = actors["order"][is_spilled] = 0

    def _columns(self, what: str, held: np.ndarray, old: list[str], new: list[str]) -> np.ndarray:
        made = np.zeros((len(held), len(new)), np.int64)
        for column, place in enumerate(places(old, new).tolist()):
            if place:
                made[:, place] = held[:, column]
            elif held[:, column].any():
                self._lose(what, old[column])
        return made

    def _instances(self) -> None:
        words = self.words
        was, starts = words.instances["definition"], words.cell_starts(self.old)
        for gone in np.unique(was[self.definitions[was] == 0]).tolist():
            self._lose_definition(gone)
        is_borne = words.actors["definition"][words.instances["holder"] - 1] != 0
        stays = is_borne & (self.definitions[was] != 0)
        for row in np.flatnonzero(~stays & (np.array(self.old.kinds)[was] > Kind.ABILITY)):
            self._cut_short(words.instances[row], int(starts[row]))
        was, starts, cells = was[stays], starts[stays], words.cells
        words.instances = words.instances[stays]
        words.instances["definition"] = self.definitions[was]
        self._members(stays)
        words.cells = np.zeros(sum(map(len, self._layouts())), np.int64)
        targets = words.cell_starts(self.new)
        for definition in np.unique(was).tolist():
            group, now = np.flatnonzero(was == definition), int(self.definitions[definition])
            for cell, values in enumerate(self._cells(definition, now, cells, starts[group])):
                if values is None:
                    self.blanks.append(Blank(now, cell, group + 1))
                else:
                    words.cells[targets[group] + cell] = values

    def _layouts(self) -> list[list[tuple[str, str]]]:
        return [self.new.cells[each] for each in self.words.instances["definition"].tolist()]

    def _lose_definition(self, definition: int) -> None:
        """Nothing is lost with a cooldown that an ability no longer has, or with what was given."""
        name, kind = self.old.definitions[definition], Kind(self.old.kinds[definition])
        owner, _, part = name.partition(".")
        if kind >= Kind.ABILITY or kind is Kind.COOLDOWN:
            if not self._ability_named(owner):
                self._lose("ability", owner)
            elif kind is not Kind.COOLDOWN:
                self._lose("stage", name)
        elif not part:
            self._lose(kind.name.lower(), name)

    def _ability_named(self, name: str) -> int:
        names = self.new.definitions
        place = names.index(name) if name in names else 0
        return place if self.new.kinds[place] == Kind.ABILITY else 0

    def _cut_short(self, stage: np.void, start: int) -> None:
        definition, words = int(stage["definition"]), self.words
        ability = self._ability_named(self.old.definitions[definition].partition(".")[0])
        if ability:
            found = self._cells(definition, ability, words.cells, np.array([start]), is_told=False)
            cells = [0 if values is None else int(values[0]) for values in found]
        else:
            cells = words.cells[start : start + len(self.old.cells[definition])].tolist()
        self.cut.append(Cut(ability, int(stage["source"]), cells))
        if self.old.kinds[definition] == Kind.FLIGHT:
            self.doomed.append(int(words.actors["id"][stage["holder"] - 1]))

    def _cells(
        self, was: int, now: int, cells: np.ndarray, starts: np.ndarray, is_told: bool = True
    ) -> list[np.ndarray | None]:
        """For each cell that some instances now have, what they held in it."""
        old, new = self.old.cells[was], self.new.cells[now]
        owner = self.old.definitions[was].partition(".")[0]
        for name, kind in old if is_told else ():
            if kind and (name, kind) not in new:
                self._lose("variable", f"{owner}.{name}")
        found: list[np.ndarray | None] = []
        for cell in new:
            values = cells[starts + old.index(cell)] if cell in old else None
            if values is not None and cell[1] == "tag":
                values = self._mapped("tag", values, self.tags, self.old.tags)
            elif values is not None and cell == ("CARRIED", ""):
                values = self._carried(values)
            found.append(values)
        return found

    def _carried(self, bits: np.ndarray) -> np.ndarray:
        made = np.zeros_like(bits)
        for bit, tag in enumerate(self.tags[self.old.carried].tolist()):
            if tag in self.new.carried:
                made |= (bits >> bit & 1) << self.new.carried.index(tag)
        return made

    def _members(self, stays: np.ndarray) -> None:
        members = self.words.members[stays[self.words.members["instance"] - 1]]
        members["instance"] = np.cumsum(stays)[members["instance"] - 1]
        has_area = np.array([each.area.reach != ABSENT for each in self.catalog.definitions])
        owners = self.words.instances["definition"][members["instance"] - 1]
        self.words.members = members[(members["role"] != Role.INSIDE) | has_area[owners]]

    def _lifetimes(self) -> None:
        """One that counted an event which is gone lasts as its definition now says."""
        held = self.words.instances
        counts = self._mapped("event", held["counts"], self.events, self.old.events)
        for row in np.flatnonzero((held["counts"] != 0) & (counts == 0)).tolist():
            definition = self.catalog.definitions[held["definition"][row]]
            counts[row], held["elapsed"][row] = definition.counts, 0
            held["scope"][row] = definition.counts_scope if definition.counts else 0
            self.retimed.append((row + 1, definition.lasts))
        held["counts"] = counts

    def _journal(self) -> None:
        """Events are known by their numbers, so one whose kind is gone takes the older along."""
        words, old, new = self.words, self.old, self.new
        gone = np.flatnonzero(self.events[words.events["kind"]] == 0)
        if len(gone):
            dropped = int(gone[-1]) + 1
            words.events = words.events[dropped:]
            words.head["events_before"] += dropped
            words.head["advanced"] = np.maximum(words.head["advanced"] - dropped, 1)
        events = words.events
        names, kinds = events["name"], events["kind"]
        of_pools = (kinds >= Happening.Damage) & (kinds <= Happening.Depleted)
        for chosen, by in (
            (of_pools, places(old.pools, new.pools)),
            (kinds == Happening.Moved, self.piles),
            (kinds == Happening.Request, places(old.commands, new.commands)),
        ):
            names[chosen] = by[names[chosen]]
        names[names < 0] = -self.definitions[-names[names < 0]]
        events["kind"], events["carried"] = self.events[kinds], self._carried(events["carried"])
        for field in ("by", "ability"):
            events[field] = self.definitions[events[field]]
        shifts = range(0, 16 * STEP_TAGS_MAX, 16)
        events["tags"] = sum(self.tags[events["tags"] >> at & 0xFFFF] << at for at in shifts)
        # The words of a refusal have no name to be found by.
        events["reason"][events["flags"] & rows.PREVENTED != 0] = 0
