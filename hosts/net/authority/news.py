"""What has happened since the last view, and which of it each member is told."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from tickwork.content.rules.catalog import Happening
from tickwork.hosts.net.authority.census import Census
from tickwork.hosts.net.authority.labels import Labels
from tickwork.hosts.net.authority.plan import Plan
from tickwork.hosts.net.authority.ruled import RulesCensus
from tickwork.hosts.net.authority.seeing import hides_entities
from tickwork.hosts.net.authority.sheets import WORD
from tickwork.hosts.net.authority.wire import Answer, News, Tie
from tickwork.kernel.identity import SLOT_MASK, describe
from tickwork.kernel.plain import pack
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.rows import STORED_EVENT
from tickwork.kernel.systems.rules.telling import Teller, numbered
from tickwork.messages.orders import Event, Ref

_DESCRIBED = re.compile(r"(entity|actor) (\d{1,10})v(\d{1,10})")
_CAUSES_KEPT = 4096
# Of a numbered row.
_STORED = slice(1, 1 + STORED_EVENT.itemsize // 8)


def refs_in(value: Any) -> Iterator[int]:
    if type(value) is Ref:
        yield value.id
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from refs_in(item)


class Happenings:
    """Gathered tick by tick, for all members."""

    def __init__(self) -> None:
        # Each event with the entities that it is of: those of its first field that names any.
        self.events: list[tuple[Event, list[int]]] = []
        # The rules' rows, and the number of the first.
        self.first_row, self.rows = 0, np.empty(0, STORED_EVENT)

    def add(self, event: Event, source: int) -> None:
        named = (list(refs_in(value)) for value in event.data.values())
        self.events.append((event, [source] if source else next(filter(None, named), [])))

    @cached_property
    def numbered(self) -> list[Any]:
        return numbered(self.first_row, self.rows)

    @cached_property
    def concerned(self) -> np.ndarray:
        """Each row's subject and source."""
        return np.stack((self.rows["subject"], self.rows["source"]))


class Reporter:
    """One member's."""

    def __init__(self, plan: Plan, player: int | None, labels: Labels) -> None:
        self._plan, self._player, self._labels = plan, player, labels
        self._hides = hides_entities(plan)
        # As the world gave them, with its ids.
        self.answers: list[Answer] = []
        self.next_row = 1
        self._numbers: dict[int, int] = {}
        # By id, the label and whether it is own: of those in sight, or that have died in it.
        self._known: dict[int, tuple[int, bool]] = {}

    def news(
        self,
        number: int,
        happened: Happenings,
        census: Census,
        rules: RulesCensus | None,
        born: np.ndarray,
    ) -> News | None:
        labels = self._labels
        concerning = self._concerning(happened) if rules and len(happened.rows) else []
        has_own_new = labels.new_count and labels.is_own[-labels.new_count :].any()
        if not (happened.events or concerning or self.answers or has_own_new):
            return None
        self._look(census)
        news = News(number, self._events(happened), self.next_row)
        told = self._rows(concerning, rules) if rules and concerning else []
        news.rows = np.array([row[_STORED] for row in told], WORD).tobytes()
        news.answers, self.answers = [self._answer(each) for each in self.answers], []
        news.ties = self._ties(told, born) if number > 1 else []
        return news if news.events or told or news.answers or news.ties else None

    def _look(self, census: Census) -> None:
        labels = self._labels
        is_dead = census.places(labels.before[0]) == 0
        now = labels.ids, labels.labels, labels.is_own
        ids, told, is_own = (
            np.concatenate((before[is_dead], seen)).tolist()
            for before, seen in zip(labels.before, now, strict=True)
        )
        self._known = dict(zip(ids, zip(told, is_own, strict=True), strict=True))

    def _label(self, entity_id: int) -> int:
        return self._known.get(entity_id, (0, False))[0]

    def _events(self, happened: Happenings) -> list[tuple[str, bytes, int]]:
        return [
            (event.name, pack(self._labelled(event.data)), event.tick)
            for event, named in happened.events
            if self._is_told(event, named)
        ]

    def _is_told(self, event: Event, named: list[int]) -> bool:
        known = self._known
        if self._plan.event_audience(event.name) == "all":
            return not (named and self._hides) or any(each in known for each in named)
        if named:
            return any(known[each][1] for each in named if each in known)
        return self._player is not None and event.data.get("player") == self._player

    def _labelled(self, value: Any) -> Any:
        """A list of nothing but entities loses the unseen, and the order that ids gave it."""
        if type(value) is Ref:
            return Ref(label) if (label := self._label(value.id)) else None
        if isinstance(value, dict):
            return {key: self._labelled(item) for key, item in value.items()}
        if not isinstance(value, list):
            return value
        if all(type(item) is Ref for item in value):
            return [Ref(each) for each in sorted(self._label(item.id) for item in value) if each]
        return [self._labelled(item) for item in value]

    def _answer(self, answer: Answer) -> Answer:
        def relabelled(found: re.Match[str]) -> str:
            label = self._label(int(found[3]) << 32 | int(found[2]))
            return describe(label) if label else f"an {found[1]}"

        refused = _DESCRIBED.sub(relabelled, answer.refused)
        return Answer(answer.tick, answer.batch, answer.name, refused, self._label(answer.entity))

    def _concerning(self, happened: Happenings) -> list[Any]:
        """The rows that it might be told, found quickly."""
        if not self._hides:
            return happened.numbered
        ids = np.concatenate((self._labels.ids, self._labels.before[0]))
        slots = happened.concerned & SLOT_MASK
        is_near = np.zeros(int(slots.max()) + 2, bool)
        is_near.put(ids & SLOT_MASK, True, mode="clip")
        is_named = happened.concerned != 0
        may_tell = (is_near.take(slots) & is_named).any(axis=0) | ~is_named.any(axis=0)
        return [happened.numbered[place] for place in may_tell.nonzero()[0].tolist()]

    def _rows(self, rows: list[Any], rules: RulesCensus) -> list[Any]:
        ids, _, is_own = self._labels.before
        before = dict(zip(ids.tolist(), is_own.tolist(), strict=True))
        seen = {each: known[1] for each, known in self._known.items()}
        borne = rules.definitions.take(self._labels.instances)
        teller = Teller(Asking(rules.running.world), seen, self._hides, borne)
        told = [self._row(row, seen) for row in teller.told(rows, before)]
        if len(self._numbers) > 2 * _CAUSES_KEPT:
            self._numbers = dict(list(self._numbers.items())[-_CAUSES_KEPT:])
        return told

    def _row(self, row: Any, seen: dict[int, bool]) -> Any:
        self._numbers[row.number], self.next_row = self.next_row, self.next_row + 1
        origin, count = self._label(row.origin), row.count
        if not seen.get(row.origin):
            count = origin and self._labels.foreign_count(row.origin, count)
        return row._replace(
            subject=self._label(row.subject),
            source=self._label(row.source),
            cause=self._numbers.get(row.cause, 0),
            origin=origin,
            count=count,
        )

    def _ties(self, told: list[Any], born: np.ndarray) -> list[Tie]:
        labels, makers = self._labels, {}
        own = {label for label, is_own in self._known.values() if is_own}
        for row in told:
            if row.kind == Happening.Created and row.origin in own:
                makers[row.subject] = row.origin, row.count
        new = slice(len(labels.labels) - labels.new_count, None)
        pairs = zip(labels.labels[new].tolist(), labels.places[new].tolist(), strict=True)
        return [
            Tie(label, int(born[place - 1]), *makers.get(label, ()))
            for label, place in pairs
            if label in own or label in makers
        ]
