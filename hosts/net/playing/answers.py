"""The outcomes that menus, bars and sources are owed for orders that went to a server."""

from collections.abc import Sequence
from typing import NamedTuple

from tickwork.hosts.ticking.inbox import Batch
from tickwork.kernel.journal import Entry
from tickwork.messages.orders import Call, Order, Outcome

# How long after its tick a call may still be answered by a server with authority.
_PATIENCE_TICKS = 60
UNANSWERED = "The server did not answer."


class _Asked(NamedTuple):
    batch: Batch
    # The tick that its orders are meant for.
    tick: int
    # The server's outcomes so far, by the order's place in the batch.
    told: dict[int, Outcome]


class Answers:
    """In rollback an outcome is that of the predicted tick. Under authority it is the server's."""

    def __init__(self) -> None:
        self._asked: list[_Asked] = []

    def expect(self, batches: Sequence[Batch], tick: int) -> None:
        self._asked += [_Asked(batch, tick, {}) for batch in batches]

    def hear(self, entries: Sequence[Entry], confirmed_tick: int) -> None:
        asked, self._asked = self._asked, []
        unclaimed = {entry.tick: list(enumerate(entry.orders)) for entry in entries if asked}
        for each in asked:
            later = (entry for entry in entries if entry.tick >= each.tick)
            found = (_claim(each.batch.orders, entry, unclaimed[entry.tick]) for entry in later)
            if outcomes := next(filter(None, found), None):
                each.batch.report(outcomes)
            elif confirmed_tick >= each.tick:
                each.batch.refuse("")
            else:
                self._asked.append(each)

    def hear_server(self, told: Sequence[tuple[str, Outcome]], confirmed_tick: int) -> None:
        """Calls of one name are answered in the order that they were given in."""
        for name, outcome in told:
            places = ((each, at) for each in self._asked for at in _open_calls(each, name))
            if found := next(places, None):
                found[0].told[found[1]] = outcome
        asked, self._asked = self._asked, []
        for each in asked:
            orders, unanswered = each.batch.orders, _open_calls(each)
            if confirmed_tick < each.tick + _PATIENCE_TICKS * bool(unanswered):
                self._asked.append(each)
                continue
            each.told.update((at, Outcome(orders[at].by, UNANSWERED)) for at in unanswered)
            each.batch.report([each.told.get(at, Outcome(o.by)) for at, o in enumerate(orders)])

    def give_up(self) -> None:
        asked, self._asked = self._asked, []
        for each in asked:
            each.batch.refuse("")


def _open_calls(asked: _Asked, name: str | None = None) -> list[int]:
    return [
        at
        for at, order in enumerate(asked.batch.orders)
        if isinstance(order, Call) and at not in asked.told and name in (None, order.name)
    ]


def _claim(orders: Sequence[Order], entry: Entry, free: list[tuple[int, Order]]) -> list[Outcome]:
    """Nothing unless the tick has them all. They may have been packed, and so be copies."""
    rest, outcomes = list(free), []
    for order in orders:
        at = next(
            (n for n, (_, each) in enumerate(rest) if _likeness(each) == _likeness(order)), -1
        )
        if at < 0:
            return []
        outcomes.append(entry.outcomes[rest.pop(at)[0]])
    free[:] = rest
    return outcomes


def _likeness(order: Order) -> tuple[object, ...]:
    name = order.name if isinstance(order, Call) else ""
    return type(order), name, getattr(order, "player", None)
