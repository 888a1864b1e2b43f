"""The events that content marks with `emit`, told to the world as its own."""

import numpy as np

from tickwork.content.rules.catalog import Catalog, Happening
from tickwork.kernel.systems.rules.rows import PREVENTED
from tickwork.kernel.world import World
from tickwork.messages.num import SCALE

_OF_POOLS = (Happening.Damage, Happening.Heal, Happening.Changed, Happening.Depleted)


def name_in(catalog: Catalog, kind: int, name: int) -> str:
    """The definition, pool, pile or command that an event names."""
    if name < 0:
        return catalog.definitions[-name].name
    if kind in _OF_POOLS:
        return catalog.pools[name].name
    if kind == Happening.Moved:
        return catalog.piles[name].name
    return catalog.commands[name] if kind == Happening.Request else ""


def emit_events(world: World, catalog: Catalog, events: np.ndarray) -> None:
    for event in events[np.isin(events["kind"], catalog.emitted)] if len(events) else ():
        if not event["flags"] & PREVENTED:
            kind, subject, source, name, amount, x, y = (
                int(event[key]) for key in ("kind", "subject", "source", "name", "amount", "x", "y")
            )
            world.emit(
                catalog.events[kind],
                subject=world.entity(subject) if subject else None,
                source=world.entity(source) if source else None,
                name=name_in(catalog, kind, name),
                amount=amount / SCALE,
                x=x / SCALE,
                y=y / SCALE,
            )
