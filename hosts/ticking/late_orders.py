"""Giving orders to ticks that have passed, and making the ticks since again."""

from collections.abc import Callable

from tickwork.hosts.authoring.game import AUTOPILOT
from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.ticking.inbox import HOST, outcomes_of
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.journal import Entry
from tickwork.messages.orders import Order, Outcome, ReleaseControls


def correct(session: Session, advance: Callable[[list[Order]], Entry]) -> None:
    """`advance` takes a tick from the sources' orders, and adds the autopilot's itself."""
    now, oldest = session.simulation.world.tick, session.simulation.oldest_tick
    batches, session.inbox.late = session.inbox.late, []
    late: dict[int, list[Order]] = {}
    for tick, batch in batches:
        if oldest < tick <= now:
            late.setdefault(tick, []).extend(batch.orders)
        else:
            reason = f"tick {tick} is not one of ticks {oldest + 1} to {now}"
            batch.report([Outcome(order.by, reason) for order in batch.orders])
    if not late:
        return
    with session.going_back(min(late) - 1) as undone, repeating():
        entries = {
            old.tick: advance(
                _as_if_on_time(session.from_sources(old.orders), late.get(old.tick, []))
            )
            for old in undone
        }
    for tick, batch in batches:
        if tick in late:
            batch.report(outcomes_of(batch.orders, entries[tick]))


def _as_if_on_time(given: list[Order], late: list[Order]) -> list[Order]:
    """The autopilot is asked again, and the release that ends a single step stays last."""
    orders = [order for order in given if order.by != AUTOPILOT] + late
    return sorted(orders, key=lambda order: type(order) is ReleaseControls and order.by == HOST)
