"""A player's orders between two ticks, and what their devices hold from one link to the next."""

from collections import deque
from collections.abc import Hashable

from msgspec.structs import replace

from tickwork.messages.orders import MovePointer, MoveTouch, Order, ReleaseControls, SetControl

WAITING_MAX = 1024


class Devices:
    def __init__(self) -> None:
        # The last order of each control that is held, each finger that is down, and the pointer.
        self._held: dict[Hashable, Order] = {}
        # Mere motion, of which only the latest counts, and which can wait a tick.
        self._motion: dict[Hashable, Order] = {}
        self.waiting: deque[Order] = deque()

    def add(self, order: Order) -> None:
        """Orders that would change nothing are dropped."""
        if isinstance(order, ReleaseControls):
            self._held = {key: o for key, o in self._held.items() if type(o) is MovePointer}
        key, rests = _key(order), _rests(order)
        before = self._held.get(key)
        if key is not None:
            if (before is None and rests) or (before == order and not _is_click(order)):
                return
            self._held[key] = order
            if rests:
                del self._held[key]
        if before is not None and _only_moves(before, order):
            self._motion[key] = order
        elif len(self.waiting) < WAITING_MAX:
            self._motion.pop(key, None)
            self.flush_motion()
            self.waiting.append(order)
        else:  # the server takes none, so only what is held now can still matter
            self.start_again()
            self.waiting.appendleft(ReleaseControls(0))

    def flush_motion(self) -> None:
        self.waiting += self._motion.values()
        self._motion.clear()

    def start_again(self) -> None:
        """Forget what waits, and tell a world that knows nothing what is held."""
        self._motion.clear()
        held = (replace(o, exact=False) if _is_click(o) else o for o in self._held.values())
        self.waiting = deque(held)


def _key(order: Order) -> Hashable:
    match order:
        case SetControl():
            return order.name
        case MoveTouch():
            return order.id
    return MovePointer if isinstance(order, MovePointer) else None


def _rests(order: Order) -> bool:
    return not order.value if isinstance(order, SetControl) else getattr(order, "ended", False)


def _is_click(order: Order) -> bool:
    return isinstance(order, MovePointer) and order.exact


def _only_moves(before: Order, order: Order) -> bool:
    if isinstance(before, SetControl) and isinstance(order, SetControl):
        return before.value * order.value > 0
    return not (_is_click(order) or _rests(order))
