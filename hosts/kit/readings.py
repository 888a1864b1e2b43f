"""`Readings`: what the widgets show, as plain data."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from tickwork.content.rules.operations import FOREVER, Op
from tickwork.hosts.kit import aiming, assessing, rows, tooltips, words
from tickwork.hosts.kit.rows import Aim, Fill, Keys, OpenChoice, Row, Target
from tickwork.hosts.kit.sight import Sighted
from tickwork.hosts.kit.tooltips import Tooltip
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.names import is_under, names_of
from tickwork.kernel.systems.rules.orders import Use
from tickwork.kernel.systems.rules.results import Hold
from tickwork.messages.num import Num


@dataclass(frozen=True, slots=True)
class Pool:
    """An actor's pool, as a bar shows it."""

    amount: Num
    most: Num | None
    share: float
    text: str


@dataclass(frozen=True, slots=True)
class Casting:
    """What an actor is casting, as a cast bar shows it."""

    ability: str
    title: str
    stage: str
    # It rises from 0 to 1, but a channel's falls.
    share: float
    ticks_left: float
    ticks_to_beat: float
    text: str


@dataclass(frozen=True, slots=True)
class Effect:
    """An effect that an actor holds, as its icon shows it."""

    effect: str
    title: str
    text: str
    tags: tuple[str, ...]
    stacks: int
    # Of its time, what is left: from 1 to 0, and in words.
    share: float
    left: str


class Readings(Sighted):
    """Each gives None or an empty list for an actor that is None, gone, or not the side's to see.

    `side` is by default that of the actor at which `player` is seated.
    """

    def pool(self, actor: Entity | None, pool: str) -> Pool | None:
        """An actor's pool, or None if the side may not know it."""
        with self.asking() as ask:
            told = _pool_of(ask, ask.source(actor), ask.names.pool(pool))
        if told is None:
            return None
        amount, most = Num.from_raw(told[0]), None if told[1] == FOREVER else Num.from_raw(told[1])
        text = " / ".join(str(words.whole(each)) for each in (amount, most) if each is not None)
        return Pool(amount, most, _share(*told), text)

    def shares(
        self, mark: str, pool: str, but_full: bool = False, among: Container[int] | None = None
    ) -> list[tuple[Entity, float, bool]]:
        """Each seen actor that has the mark, its pool's share, and whether it is a foe."""
        found = []
        with self.asking() as ask:
            place = ask.names.pool(pool)
            for actor in ask.machine.call_list(Op.ALL, ask.names.mark(mark), 0):
                told = _pool_of(ask, actor, place) if among is None or actor in among else None
                if told and not (but_full and told[0] >= told[1]):
                    is_foe = self.side is not None and not ask.call(Op.ALLY, ask.side, actor)
                    found.append((Entity(self.world, actor), _share(*told), is_foe))
        return found

    def stat(self, actor: Entity | None, name: str) -> Num | None:
        """A stat, a pool's amount or a pile's count."""
        return self.view.get(actor, name) if self.view.knows(actor, name) and actor else None

    def cast(self, actor: Entity | None) -> Casting | None:
        """What an actor is casting, or None if that is nothing or the side cannot see it."""
        if actor is None or not self.sees(actor) or not (cast := self.view.running(actor)):
            return None
        about = self.view.about(cast.ability)
        if about.hidden and not self.owns(actor):
            return None
        share = 1 - cast.progress if cast.stage == "channel" else cast.progress
        times = cast.ticks_left, cast.ticks_to_beat
        left = words.countdown(cast.ticks_left) if cast.ticks_left else ""
        return Casting(cast.ability, about.title, cast.stage, share, *times, left)

    def casters(self, mark: str) -> list[Entity]:
        """The seen actors that have the mark and are casting."""
        with self.asking() as ask:
            wanted, actors = ask.names.mark(mark), ask.tables.actors[: ask.tables.actors_end]
            busy = actors["id"][(actors["slot"] != 0) & (actors["life"] != 0)].tolist()
            return ask.entities(each for each in busy if ask.call(Op.HAS, each, wanted))

    def effects(self, actor: Entity | None, without: Sequence[str] = ()) -> list[Effect]:
        """The oldest first, but for cooldowns, choices, and the effects and tags in `without`."""
        marks = [without] if isinstance(without, str) else list(without)
        for mark in marks:
            names_of(self.catalog).mark(mark)
        return [
            _effect(hold)
            for hold in (self.view.holds(actor) if actor and self.sees(actor) else ())
            if hold.kind == "effect"
            and not any(
                is_under(name, mark) for mark in marks for name in (hold.effect, *hold.tags)
            )
        ]

    def rows(
        self,
        actor: Entity | None,
        abilities: Sequence[str] | None = None,
        source: Entity | None = None,
        only: Callable[[Row], object] | None = None,
        keys: Keys = None,
        pads: Keys = None,
        aim: Aim = None,
        fill: Fill = None,
        merge: bool = False,
    ) -> list[Row]:
        """One for each grant or, with `merge`, for each ability, if the actor is the side's own."""
        granted = rows.granted(self, actor, abilities, source)
        assessed = (assessing.assessed(self, each, aim, fill) for each in granted)
        kept = [row for row in assessed if only is None or only(row)]
        return rows.keyed(self, rows.merged(kept) if merge else kept, keys, pads)

    def choices(self, actor: Entity | None, fill: Fill = None) -> list[OpenChoice]:
        """The oldest first, if the actor is the side's own."""
        if actor is None or not self.owns(actor):
            return []
        return [assessing.opened(self, choice, fill) for choice in self.view.choices(actor)]

    def order(self, row: Row, target: Target | None = None) -> Use:
        """With no `target`, at the row's own."""
        return aiming.order_for(self, row, row.target if target is None else target)

    def tooltip(self, row: Row, target: Target | None = None) -> Tooltip:
        """With no `target`, at the row's own, or at the nearest foe if it takes a point."""
        return tooltips.tooltip(self, row, target)


def _pool_of(ask: Asking, actor: int, pool: int) -> tuple[int, int] | None:
    if not ask.knows(actor) or (ask.catalog.pools[pool].hidden and not ask.is_own(actor)):
        return None
    return ask.call(Op.POOL, actor, pool), ask.call(Op.POOL_MAX, actor, pool)


def _share(amount: int, most: int) -> float:
    return min(amount / most, 1.0) if 0 < most < FOREVER else float(amount > 0)


def _effect(hold: Hold) -> Effect:
    share = 1 - float(hold.elapsed) / float(hold.length) if hold.length else 1.0
    if hold.count_left is not None:
        left = words.counted(hold.count_left, hold.counts)
    else:
        left = words.countdown(hold.ticks_left)
    look = hold.title, hold.text, hold.tags
    return Effect(hold.effect, *look, hold.stacks, min(max(share, 0.0), 1.0), left)
