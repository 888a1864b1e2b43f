"""The stores that compute keeps in a world. Every game imports this, so it stays light."""

from tickwork.kernel.world import World

# By dtype, a store of each buffer's bytes under its entity's id.
BUFFERS = {
    dtype: f"tw:buffers/{dtype}" for dtype in ("float32", "int32", "uint32", "float64", "bool")
}
# Each pending ticket's record, in request order; and the bytes that those name, by their keys.
TICKETS, INPUTS = "tw:tickets", "tw:inputs"
STORES = frozenset([*BUFFERS.values(), TICKETS, INPUTS])

BUFFER_BYTES_MAX = 64 * 2**20
BUFFERS_BYTES_MAX = 256 * 2**20
BUFFERS_MAX = 65_536
# What pending tickets read and will write.
PENDING_BYTES_MAX = 256 * 2**20
JOBS_MAX = 1024
DELAY_TICKS_MAX = 3600


def has_tickets(world: World) -> bool:
    return TICKETS in world.stores and bool(world.stores[TICKETS].tables)


def is_in_use(world: World) -> bool:
    """An empty store is no part of the state: a restored world may lack it."""
    return not STORES.isdisjoint(world.stores) and any(
        store.tables for name, store in world.stores.items() if name in STORES
    )
