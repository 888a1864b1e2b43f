"""`Stage`: one run of one play, with its world and all that its lines have seen."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice

from tickwork.content.rules.catalog import ABSENT, WORLD, Catalog
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.content.rules.values import Type
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.ruled import stage_catalog
from tickwork.hosts.plays.formulas import Formulas
from tickwork.hosts.plays.words import Words
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.handle import Rules
from tickwork.kernel.systems.rules.machine import Spot
from tickwork.kernel.systems.rules.receipts import SORTS_MAX, Sort
from tickwork.kernel.systems.rules.results import Entry, Outcome
from tickwork.kernel.systems.rules.running import running_of
from tickwork.messages.errors import GameFault
from tickwork.messages.num import SCALE

LINES_MAX, TICKS_MAX, EVENTS_MAX = 100_000, 216_000, 500_000
# An actor, or a point's x and y.
Where = int | tuple[int, int]
Line = Callable[["Stage", Node], None]


@lru_cache(maxsize=4)
def _bare_game(catalog: Catalog, starts: bool) -> Game:
    game = Game("plays", guard=False)
    if not starts:
        definitions = list(catalog.definitions)
        definitions[WORLD] = replace(definitions[WORLD], on_start=ABSENT)
        catalog = replace(catalog, definitions=definitions)
    stage_catalog(game, catalog)
    return game


class Stage:
    """One that `is_shaken` is rolled back after each line, and after each tick with an event."""

    def __init__(self, catalog: Catalog, seed: int, starts: bool, is_shaken: bool) -> None:
        self.catalog, self.is_shaken = catalog, is_shaken
        self.world = _bare_game(catalog, starts).world(seed)
        self.rules = Rules(self.world)
        self.formulas = Formulas(self.world, catalog)
        self.words = Words(catalog, self.formulas.names)
        self.facts: dict[tuple[str, Where, Where], int] = {}
        for fact in catalog.facts[1:]:
            running_of(self.world).host.supplied[fact] = partial(self._fact, fact)
        self.events: list[Entry] = []
        self.sorts: deque[Sort] = deque(maxlen=SORTS_MAX)
        # The places in `events` from which `expect` looks, and from which `wait until` does.
        self.horizon = self.recent = 0
        # What the line before came to, and whether a line has expected that.
        self.outcome: tuple[Node, Outcome | GameFault] | None = None
        self.is_expected = False
        self.lines = self.ticks = self.expectations = self.previews = 0
        # The world's hash after each line.
        self.hashes: list[tuple[Node, object]] = []
        self._next = 0
        self.rules.keep_sorts(not is_shaken)
        self.gather()

    def actor(self, node: Node) -> Entity:
        if not (actor := self.formulas.word(node, Type.ACTOR)):
            raise Mistake(f"`{node.written}` is none, but an actor is needed here.", node)
        return Entity(self.world, actor)

    def count(self, node: Node) -> int:
        count, rest = divmod(word := self.formulas.word(node, Type.NUMBER), SCALE)
        if rest or count < 0:
            found = self.words.number(word)
            raise Mistake(f"this is {found}, but must be a whole number, from 0 up.", node)
        return count

    def came_to(self, line: Node, outcome: Outcome | GameFault) -> None:
        self.outcome, self.is_expected = (line, outcome), False

    def tick(self, line: Node) -> None:
        self.ticks += 1
        if self.ticks > TICKS_MAX or len(self.events) > EVENTS_MAX:
            limits = f"{TICKS_MAX:,} ticks and {EVENTS_MAX:,} events"
            raise Mistake(f"a play can have {limits} at most. Wait less.", line)
        if self.previews:
            self.rules.advance()
        else:
            self.world.step()
        if self.gather():
            self.shake()

    def gather(self) -> bool:
        """Take what is new in the journal and among the sorts. True if there was any."""
        fresh = self.rules.journal(self._next)
        self._next = self.rules.next_entry
        self.events += fresh
        self.words.note(fresh)
        if not (self.previews or self.is_shaken) and (kept := self.rules.sorts()):
            known = set(map(id, islice(reversed(self.sorts), len(kept))))
            self.sorts += (sort for sort in kept if id(sort) not in known)
        return bool(fresh)

    def foresee(self, entries: Iterable[Entry]) -> None:
        """In a preview, a forecast's rows take the place of all others."""
        self.events, self.horizon, self.recent = list(entries), 0, 0
        self._next = self.rules.next_entry
        self.words.note(self.events)

    def shake(self) -> None:
        """A tick that is taken back leaves the world nothing but its snapshot to go by."""
        if self.is_shaken and not self.previews:
            snapshot = self.world.snapshot()
            with suppress(GameFault):
                self.world.step()
            self.world.restore(snapshot)

    @contextmanager
    def preview(self, line: Node, side: Entity | None) -> Iterator[None]:
        before = self.rules, self.events, self.horizon, self.recent, self._next, self.facts
        names, was = dict(self.formulas.names), self.world.hash()
        first = self.events[self.horizon].number if self.events[self.horizon :] else self._next
        try:
            with (self.rules.seen_by(side) if side else self.rules).preview() as self.rules:
                self.previews, self.events = self.previews + 1, list(self.events)
                self.facts = dict(self.facts)
                if side:
                    self.events, self.horizon, self.recent, self._next = [], 0, 0, first
                    self.gather()
                try:
                    yield
                finally:
                    self.previews -= 1
        except Mistake:
            self.rules = before[0]
            raise  # with the preview's own events, which tell what went wrong
        self.rules, self.events, self.horizon, self.recent, self._next, self.facts = before
        self.formulas.names.clear()
        self.formulas.names.update(names)
        if self.world.hash() != was:
            raise Mistake("this preview changed the world's hash, which is Tickwork's fault.", line)

    def _fact(self, name: str, first: Spot, second: Spot) -> int:
        return self.facts.get((name, _where(first), _where(second)), 0)


def _where(spot: Spot) -> Where:
    return spot.actor or ((spot.x, spot.y) if spot.is_placed else 0)
