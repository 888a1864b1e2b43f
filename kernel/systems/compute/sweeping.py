"""Letting go of what belonged to buffers and tickets that were destroyed as entities."""

from tickwork.kernel.systems.compute.components import COMPONENTS
from tickwork.kernel.systems.compute.ledger import Ledger
from tickwork.kernel.systems.compute.stored import BUFFERS, TICKETS
from tickwork.kernel.table import Table
from tickwork.kernel.world import World


def sweep(world: World) -> None:
    """After the commit, since a scene that ends takes its entities there."""
    ledger = Ledger(world)
    ledger.drop_ended_tickets()
    with world.scope.within(world.scope.owner, 0):
        tables = [table for tag in COMPONENTS for table in world.storage.matching((tag,))]
    held = sum([len(ledger.tables(name)) for name in (*BUFFERS.values(), TICKETS)])
    if held != sum(map(world.storage.count, tables)):
        _drop_strays(ledger, tables)


def _drop_strays(ledger: Ledger, tables: list[Table]) -> None:
    """Bytes with no entity, and entities that a refused order left with no bytes."""
    known = {ticket.entity for ticket in ledger.pending().values()}
    for name in BUFFERS.values():
        known.update(buffers := ledger.tables(name))
        ledger.write(name, {each: None for each in buffers if not ledger.is_alive(each)})
    for table in tables:
        for entity in ledger.world.storage.registry.ids(table.slots.data[: table.count]).tolist():
            if entity not in known and len(table.components) == 1 + bool(table.level):
                ledger.end(entity)
