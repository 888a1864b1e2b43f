"""`Rules`, and `View`, which is the same as one side sees it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Self

from tickwork.content.rules.catalog import Happening
from tickwork.content.rules.operations import Op
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.rules import previews
from tickwork.kernel.systems.rules.asking import Asking, whole
from tickwork.kernel.systems.rules.faults import RuleFault
from tickwork.kernel.systems.rules.giving import carry_out
from tickwork.kernel.systems.rules.holdings import HoldingReads
from tickwork.kernel.systems.rules.journal import Cursor, JournalReads
from tickwork.kernel.systems.rules.machine import Machine
from tickwork.kernel.systems.rules.orders import Activating, RulesOrder
from tickwork.kernel.systems.rules.planning import ADVANCE_MAX, planned
from tickwork.kernel.systems.rules.reads import ActorReads
from tickwork.kernel.systems.rules.receipts import Receipts, Sort
from tickwork.kernel.systems.rules.results import Entry, Forecast, Outcome
from tickwork.kernel.systems.rules.running import Running, running_of
from tickwork.kernel.systems.rules.shorthands import Shorthands
from tickwork.kernel.systems.rules.telling import Teller, entry_of, sighted
from tickwork.kernel.systems.rules.trust import admitted
from tickwork.kernel.systems.rules.wording import Declined
from tickwork.kernel.world import World
from tickwork.messages.num import Num

Sight = Callable[[Entity], object] | Iterable[Entity] | None
# The names of the methods and properties that only read, and take nothing but values.
READS = tuple(
    name
    for reads in (ActorReads, HoldingReads, JournalReads)
    for name in vars(reads)
    if not name.startswith("_") and name not in ("catalog", "cursor", "read")
)
VIEWS_KEPT = 8


class Rules(ActorReads, HoldingReads, JournalReads, Shorthands):
    """A world's rules. It holds nothing but the world, so make one wherever it is wanted."""

    def give(self, order: RulesOrder, player: int | None = None) -> Outcome:
        """As the host, or as a player, whose order is checked and rehearsed first."""
        ask = Asking(self.world)
        try:
            plan = admitted(ask, order, player)
            if player is not None and not (outcome := previews.rehearsed(ask, order, plan)):
                return outcome
        except Declined as declined:
            return declined.outcome
        except RuleFault as fault:
            if player is None:
                raise
            return previews.faulted(fault)
        return carry_out(ask, order, plan)

    def check(self, order: RulesOrder, player: int | None = None) -> Outcome:
        """Whether it would be taken."""
        ask = Asking(self.world)
        try:
            return previews.checked(ask, order, admitted(ask, order, player))
        except Declined as declined:
            return declined.outcome
        except RuleFault as fault:
            return previews.faulted(fault)

    def price(self, order: RulesOrder) -> dict[str, Num]:
        """What it would cost, whether or not that can be paid. It is empty if it names the gone."""
        ask = Asking(self.world)
        try:
            plan = planned(ask, order)
        except Declined:
            return {}
        return ask.price(*plan.operands[:7]) if isinstance(order, Activating) else {}

    def forecast(
        self, order: RulesOrder, ticks: int = 600, then: int = 0, player: int | None = None
    ) -> Forecast:
        """What it would do until it is Resolved, or for `ticks`, and for `then` more after that."""
        ask = Asking(self.world)
        ticks, then = whole(ticks, "ticks", 0, ADVANCE_MAX), whole(then, "then", 0, ADVANCE_MAX)
        try:
            plan = admitted(ask, order, player)
        except Declined as declined:
            return Forecast(declined.outcome)
        except RuleFault as fault:
            return Forecast(previews.faulted(fault), fault=str(fault))
        return previews.forecast(ask, order, plan, ticks, then, self._has_own_sight())

    @contextmanager
    def preview(self) -> Iterator[Self]:
        """Until it ends, every handle on this world reads and writes a copy of the rules."""
        with running_of(self.world).preview():
            yield self

    def seen_by(self, side: Entity, sees: Sight = None) -> "View":
        """`sees` takes the place of the content's `sight`: those in sight, or a test of one."""
        return View(self.world, side, sees)

    def take_places(self, actors: Iterable[Entity] | None = None) -> None:
        """Have the rules take these actors' `Pos`, or everyone's, now and not later in the tick."""
        ask = Asking(self.world)
        ask.running.host.take_places(None if actors is None else list(map(ask.actor, actors)))

    def end(self) -> None:
        """Destroy every actor, with no events. `begin` or any order starts the rules afresh."""
        Asking(self.world).running.host.end()

    def keep_sorts(self, keeps: bool = True) -> None:
        """From now on, note what each `sorted by` reads. The world plays as it would without."""
        running = self._onlooker()
        running.host.receipts = (running.host.receipts or Receipts(running)) if keeps else None
        running.machine.tables.keeps_sorts = int(keeps)

    def sorts(self) -> list[Sort]:
        """Those of the last tick, and of the orders since."""
        if not (receipts := self._onlooker().host.receipts):
            raise WorldError("sorts are not being kept. Call rules.keep_sorts() first.")
        return receipts.sorts()

    def _onlooker(self) -> Running:
        running = running_of(self.world)
        if self.world.is_stepping or running.previews or isinstance(self, View):
            raise WorldError(
                "sorts are no state and hide nothing, so they are read between ticks, and not in "
                "a preview or a view."
            )
        return running


class View(Rules):
    """It follows the world, and takes orders only within its `preview`."""

    def __init__(self, world: World, side: Entity, sees: Sight = None) -> None:
        super().__init__(world)
        ask = Asking(world)
        self.viewer, self._side = side, ask.id_of(side)
        self._sees = sees if sees is None or callable(sees) else tuple(map(ask.id_of, sees))
        self._previews = 0

    def give(self, order: RulesOrder, player: int | None = None) -> Outcome:
        """Give an order within `preview`. Anywhere else it raises `WorldError`."""
        if not self._previews:
            raise WorldError(
                "a view only reads. Give the order through tw.Rules(world), or within "
                "`with view.preview():`."
            )
        return super().give(order, player)

    @contextmanager
    def preview(self) -> Iterator[Self]:
        """A `with` block whose orders are tried on a copy, as this side would see them."""
        running = running_of(self.world)
        with self._looking(running), running.preview():
            self._previews += 1
            try:
                yield self
            finally:
                self._previews -= 1

    def read(self, cursor: Cursor) -> list[Entry]:
        """The journal's entries since `cursor`, as this side is told them."""
        found = self._unread(cursor)
        with self._looking(running_of(self.world)):
            ask = Asking(self.world)
            side, before = cursor._sighted or (0, {})
            before, now = before if side == self._side else {}, sighted(ask)
            cursor._sighted = self._side, now
            ends = (row for row in found if row.kind == Happening.Destroyed)
            gone = {row.subject: before[row.subject] for row in ends if row.subject in before}
            teller = Teller(ask, gone | now, self._has_own_sight())
            return [entry_of(ask, row) for row in teller.told(found, before)]

    def _has_own_sight(self) -> bool:
        return self._sees is not None

    @contextmanager
    def _looking(self, running: Running) -> Iterator[None]:
        if running.side == self._side:
            yield
        elif running.side:  # the copy that is kept may be in use further out
            with running.preview(self._side, self._seen(running)):
                yield
        else:
            before = running.enter(self._copy(running), self._side)
            revision = running.revision
            try:
                yield
            finally:
                if running.revision != revision:  # another handle has written to it
                    del running.views[self._side]
                running.leave(before)

    def _copy(self, running: Running) -> Machine:
        # Sight may read the game's own space, which changes with the tick.
        key = running.revision, self.world.tick, self.world.is_stepping, self._sees
        kept = running.views.get(self._side)
        if kept and kept[0] == key:
            return kept[1]
        seen = self._seen(running)
        if kept or len(running.views) >= VIEWS_KEPT:
            running.spare(running.views.pop(self._side if kept else next(iter(running.views)))[1])
        copy = running.copy(self._side, seen)
        running.views[self._side] = key, copy
        return copy

    def _seen(self, running: Running) -> Any:
        if not callable(self._sees):
            return self._sees
        actors = running.machine.call_list(Op.ALL, 0, 0)
        return [each for each in actors if self._sees(Entity(self.world, each))]


def _as_seen(read: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(read)
    def seen(self: View, *arguments: Any, **named: Any) -> Any:
        with self._looking(running_of(self.world)):
            return read(self, *arguments, **named)

    return seen


for _name in (*READS, "check", "price", "forecast"):
    _read = getattr(Rules, _name)
    _is_property = isinstance(_read, property)
    setattr(View, _name, property(_as_seen(_read.fget)) if _is_property else _as_seen(_read))
