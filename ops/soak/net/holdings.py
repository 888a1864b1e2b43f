"""How much the server and each client hold for netplay, beside their worlds."""

import gc
import sys
from types import FunctionType, MethodType, ModuleType

from tickwork.hosts.net.table import Table
from tickwork.hosts.net.transport.simulated import SimulatedSocket
from tickwork.ops.soak.watching.sizes import Holder

_CODE = (type, ModuleType, FunctionType, MethodType)
_NETPLAY = "tickwork.hosts.net."
# Sizes are rounded to this, which hides a link's short queues and Python's own spare room.
_STEP_BYTES = 16 * 2**10


def sizes_at(table: Table) -> dict[Holder, int]:
    return {
        Holder("what the server keeps for netplay"): _bytes_under(table.server),
        Holder("what a client keeps for netplay"): max(map(_bytes_under, table.clients), default=0),
    }


def _bytes_under(root: object) -> int:
    total, waiting, seen = 0, [root], set[int]()
    while waiting:
        value = waiting.pop()
        if id(value) not in seen and _is_netplays(value):
            seen.add(id(value))
            total += sys.getsizeof(value)
            waiting += gc.get_referents(value)
    return total - total % _STEP_BYTES


def _is_netplays(value: object) -> bool:
    """Worlds are left out, as the game's own growth is for fast trials to find."""
    if isinstance(value, (*_CODE, SimulatedSocket)):
        return False
    module = type(value).__module__
    return module.startswith((_NETPLAY, "tickwork.messages.")) or not module.startswith("tickwork.")
