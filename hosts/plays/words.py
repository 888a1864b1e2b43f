"""Values, events and sorts, in the words that a play would write them in."""

from collections.abc import Iterable, Mapping

from tickwork.content.rules.catalog import Catalog
from tickwork.content.rules.operations import FOREVER
from tickwork.content.rules.values import DEFINITIONS, Type
from tickwork.hosts.plays.formulas import SETS, SPOTS, Found
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.receipts import Sort
from tickwork.kernel.systems.rules.results import Entry, Outcome, Reason
from tickwork.messages.num import Num

_LISTED_MAX = 20


class Words:
    def __init__(self, catalog: Catalog, names: Mapping[str, Found]) -> None:
        self._catalog, self._names = catalog, names
        # For those that the play has not named: each one's archetype, and its count among those.
        self._made: dict[int, str] = {}
        self._counts: dict[str, int] = {}

    def note(self, events: Iterable[Entry]) -> None:
        for event in events:
            if event.kind == "Created" and event.subject and event.name != "World":
                count = self._counts[event.name] = self._counts.get(event.name, 0) + 1
                self._made[event.subject.id] = f"{event.name}#{count}"

    def actor(self, actor: Entity | int | None) -> str:
        word = actor.id if isinstance(actor, Entity) else actor
        if not word:
            return "none"
        named = (name for name, found in self._names.items() if found == (Type.ACTOR, (word,)))
        return next(named, None) or self._made.get(word, "world")

    def number(self, word: int) -> str:
        return "forever" if word == FOREVER else str(Num.from_raw(word))

    def value(self, found: Found) -> str:
        kind, catalog = found.type, self._catalog
        if kind in SETS:
            return listed(map(self.actor, found.words))
        if kind in SPOTS:
            _, x, y, is_placed = found.words
            return f"point({self.number(x)}, {self.number(y)})" if is_placed else "nowhere"
        if kind is Type.NUMBER:
            return self.number(found.word)
        if kind is Type.TRUTH:
            return "true" if found.word else "false"
        if kind in DEFINITIONS:
            return catalog.definitions[-found.word].name or "none"
        if kind in (Type.TAG, Type.PILE):
            name = catalog.tags[found.word] if kind is Type.TAG else catalog.piles[found.word].name
            return name or "none"
        return self.actor(found.word)

    def event(self, event: Entry) -> str:
        is_named = event.reason.isidentifier() and not event.prevented
        parts = (
            f"{event.kind} {event.name}".rstrip(),
            f"of {self.actor(event.subject)}" * bool(event.subject),
            f"by {self.actor(event.source)}" * bool(event.source),
            f"amount {event.amount}" * bool(event.amount),
            (f"reason {event.reason}" if is_named else f'reason "{event.reason}"')
            * bool(event.reason),
            f"tagged {', '.join(event.tags)}" * bool(event.tags),
            "prevented" * event.prevented,
        )
        return " ".join(filter(None, parts))

    def row(self, event: Entry) -> str:
        cause = f", caused by {event.cause}" * bool(event.cause)
        return f"{event.number:>4}  at {event.tick}: {self.event(event)}{cause}"

    def sort(self, sort: Sort) -> list[str]:
        whose = f" of {self.actor(sort.holder)}" * (sort.rule != "World")
        cause = f", caused by {sort.cause}" * bool(sort.cause)
        head = f"at {sort.tick}: {sort.rule}{whose} sorted by {', '.join(sort.keys)}"
        return [f"{head} ({sort.site}){cause}"] + [
            f"  {line}" for line in sort.lines(name=self.actor)
        ]


def listed(parts: Iterable[str]) -> str:
    found = list(parts)
    more = f" and {len(found) - _LISTED_MAX} more" * (len(found) > _LISTED_MAX)
    return ", ".join(found[:_LISTED_MAX]) + more or "none"


def told(outcome: Outcome) -> str:
    if outcome.refusal:
        words = outcome.fault if outcome.refusal is Reason.Fault else outcome.words
        return f'refused {outcome.refusal} "{words}"'
    return "held" if outcome.held else "done"
