"""The journal's rows as entries, and which of them a side is told."""

from collections import namedtuple
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from tickwork.content.rules.catalog import ABSENT, Happening, Kind, Refused, Stop
from tickwork.content.rules.operations import Op
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.emitting import name_in
from tickwork.kernel.systems.rules.names import tags_among
from tickwork.kernel.systems.rules.results import ActivationId, Entry
from tickwork.kernel.systems.rules.rows import ENDS, EXPIRED, PLACED, PREVENTED, SECRET
from tickwork.messages.num import Num

Row = cast(Any, namedtuple)("Row", ("number", *(rows.EVENT.names or ())))
# Each actor that a side sees, to whether it is the side's own.
Sighted = Mapping[int, bool]
POOL_EVENTS = range(Happening.Damage, Happening.Depleted + 1)
# In these the source, and not the subject, holds the definition that they name.
_OF_SOURCES = (Happening.Contact, Happening.Entered, Happening.Left, Happening.Crossed)
_REASONS: dict[int, Any] = {Happening.Stopped: Stop, Happening.Refused: Refused}


def numbered(first: int, events: np.ndarray) -> list[Any]:
    return [Row(number, *words) for number, words in enumerate(events.tolist(), first)]


def entry_of(ask: Asking, row: Any) -> Entry:
    world, catalog, definitions = ask.world, ask.catalog, ask.catalog.definitions
    reason = ""
    if row.reason:
        is_words = row.flags & PREVENTED
        reason = catalog.texts[row.reason] if is_words else _REASONS[row.kind](row.reason).name
    tags = ask.names.tags_of[max(-row.name, 0)]
    if row.tags or row.carried:
        tags = tuple(dict.fromkeys((*tags, *tags_among(catalog, row.tags, row.carried))))
    is_placed = row.flags & PLACED or row.x or row.y
    return Entry(
        *(row.number, row.tick, catalog.events[row.kind]),
        subject=Entity(world, row.subject) if row.subject else None,
        source=Entity(world, row.source) if row.source else None,
        name=name_in(catalog, row.kind, row.name),
        amount=Num.from_raw(row.amount),
        reason=reason,
        tags=tags,
        cause=row.cause,
        by=definitions[row.by].name,
        ability=definitions[row.ability].name,
        activation=ActivationId(Entity(world, row.origin), row.count) if row.origin else None,
        place=(Num.from_raw(row.x), Num.from_raw(row.y)) if is_placed else None,
        prevented=bool(row.flags & PREVENTED),
        expired=bool(row.flags & EXPIRED),
    )


def sighted(ask: Asking) -> dict[int, bool]:
    """Of a side's copy of the state."""
    tables = ask.tables
    actors = tables.actors[: tables.actors_end]
    is_told = (actors["life"] != 0) & (actors["definition"] != 0)
    ids, width = actors["id"][is_told], len(ask.catalog.links)
    teams = tables.links[: len(actors) * width].reshape(-1, width)[is_told, ask.catalog.allegiance]
    side = ask.call(Op.SIDE, ask.side) or ask.side
    found = dict(zip(ids.tolist(), ((teams == side) | (ids == side)).tolist(), strict=True))
    items = ids[actors["keeper"][is_told] != 0].tolist()
    return found | {item: ask.is_own(item) for item in items}


class Teller:
    """`seen` has those that the side sees, and any that it saw before they went."""

    def __init__(
        self, ask: Asking, seen: Sighted, has_own_sight: bool, borne: np.ndarray | None = None
    ) -> None:
        """`borne` has the definitions of the instances that it knows, if `ask` is of more."""
        self._ask, self._seen, catalog = ask, seen, ask.catalog
        self._is_clear = catalog.sight == ABSENT and not has_own_sight
        held = ask.tables.instances[: ask.tables.instances_end]
        self._borne = held["definition"][held["traits"] != 0] if borne is None else borne

    def told(self, given: list[Any], before: Sighted | None = None) -> list[Any]:
        """The rows that it is told, with 0 for whatever in them it is not.

        `before` is whom it saw as they began. Of anyone else, it is told only the latest rows.
        """
        if self._is_clear:
            self._seen = {**self._gone_in_the_open(given), **self._seen}
        made = {row.subject for row in given if row.kind == Happening.Created}
        latest = 0 if before is None or self._is_clear else self._ask.tables.events_before
        found, untold = [], set()
        for row in given:
            about = row.source if row.kind == Happening.Moved else row.subject
            was_seen = not about or about in made or about in (before or ()) or self._is_own(about)
            if (was_seen or row.number > latest) and self._is_told(row):
                found.append(self._masked(row, row.cause in untold))
            else:
                untold.add(row.number)
        return found

    def _gone_in_the_open(self, given: list[Any]) -> dict[int, bool]:
        """Where nothing is out of sight, only an item or a hidden actor was a secret."""
        ends = (row for row in given if row.kind == Happening.Destroyed)
        return {row.subject: False for row in ends if not row.flags & SECRET}

    def _is_own(self, actor: int) -> bool:
        return self._seen.get(actor, False)

    def _is_told(self, row: Any) -> bool:
        catalog, seen, kind = self._ask.catalog, self._seen, row.kind
        if kind == Happening.Moved and row.source:
            return row.source in seen and (self._is_own(row.source) or not row.flags & PREVENTED)
        if (row.subject or row.source) and (row.subject or row.source) not in seen:
            return False
        if self._is_own(row.source if kind in _OF_SOURCES else row.subject):
            return True
        if kind in POOL_EVENTS:
            return not catalog.pools[row.name].hidden
        if kind in (Happening.Refused, Happening.Stopped) and not row.flags & ENDS:
            return False  # of an order that never began
        is_secret = kind in (Happening.Held, Happening.Drawn)
        return not (is_secret or catalog.definitions[max(-row.name, 0)].hidden)

    def _masked(self, row: Any, is_cause_untold: bool) -> Any:
        seen, catalog, masks = self._seen, self._ask.catalog, dict[str, int]()
        if row.kind == Happening.Moved and row.source:
            shown_to = catalog.piles[row.name].shown_to
            is_shown = shown_to == "all" or (shown_to == "side" and self._is_own(row.source))
            if not (is_shown and row.subject in seen):
                masks |= {"subject": 0, "x": 0, "y": 0, "flags": row.flags & ~PLACED}
        if row.source not in seen:
            masks["source"] = 0
        ability = catalog.definitions[row.ability]
        if row.origin and (row.origin not in seen or (ability.hidden and not seen[row.origin])):
            masks |= {"origin": 0, "count": 0, "ability": 0}
        if row.by and not self._is_by_told(row, "origin" not in masks):
            masks |= {"by": 0, "cause": 0}
        if is_cause_untold:
            masks["cause"] = 0
        return row._replace(**masks) if masks else row

    def _is_by_told(self, row: Any, is_activation_told: bool) -> bool:
        by = self._ask.catalog.definitions[row.by]
        if by.kind >= Kind.ABILITY:
            return is_activation_told
        if by.kind is Kind.TABLE:
            return self._is_own(row.subject)
        is_secret = by.hidden or row.by in self._ask.names.given
        is_from_unseen = row.source and row.source not in self._seen
        return not (is_secret or is_from_unseen) or bool((self._borne == row.by).any())
