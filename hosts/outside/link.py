"""What a source's function holds: a way to send orders, and to learn what became of them."""

import threading
from collections.abc import Generator
from concurrent.futures import Future
from typing import Any, cast

from tickwork.kernel.declared import Order
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import pack
from tickwork.kernel.systems.typed.converting import ORDER_BYTES_MAX, plain_fields
from tickwork.kernel.world import World
from tickwork.messages.notices import Notices
from tickwork.messages.orders import Call, Outcome
from tickwork.messages.protocol import Outcomes, Submit

# Orders that have no outcome yet. This bounds what one source adds to a tick.
UNANSWERED_MAX = 256
_UNANSWERED_BYTES_MAX = 4 * ORDER_BYTES_MAX
_UNKNOWN = "the game was reloaded or its kernel restarted, so the outcome is not known"


class Dismissed(BaseException):
    """Raised in a source or a follower to end it, so that its `finally` blocks run."""


class _Elsewhere:
    def __getattr__(self, name: str) -> Any:
        raise WorldError(
            "a source or a follower cannot see the world, and has only an entity's `id`. Put "
            "what it needs in the event."
        )


ELSEWHERE = cast(World, _Elsewhere())


class Receipt:
    """For an order that was sent. `receipt.wait()` or `await receipt` gives its outcome."""

    def __init__(self, call: Call) -> None:
        self.call, self.size_bytes, self.is_wanted = call, len(pack(call.fields)), False
        self.future: Future[Outcome] = Future()
        self.future.set_running_or_notify_cancel()  # an order cannot be taken back

    def wait(self, timeout_s: float | None = None) -> Outcome:
        """Raises `TimeoutError` if the order has no tick by then, as in a pause."""
        self.is_wanted = True
        return self.future.result(timeout_s)

    def __await__(self) -> Generator[Any, None, Outcome]:
        import asyncio

        self.is_wanted = True
        return asyncio.wrap_future(self.future).__await__()


class Link:
    """A source's way into the world. Any thread may use it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._unsent: list[Receipt] = []
        self._sent: dict[int, list[Receipt]] = {}
        self._count = self._bytes = self._tickets = 0
        self._is_closed = False
        self._notices = Notices()

    def send(self, order: Order, player: int = 0) -> Receipt:
        """Give an order to the next tick. It blocks only while too many have no outcome yet."""
        if not isinstance(order, Order):
            raise WorldError(f"a source gives instances of a tw.Order, not {repr(order)[:80]}")
        if type(player) is not int or not 0 <= player < 2**31:
            raise WorldError(f"a player is a whole number from 0, not {player!r}")
        receipt = Receipt(Call(order.NAME, plain_fields(order, ELSEWHERE), player))
        if receipt.size_bytes > ORDER_BYTES_MAX:
            refusal = f"{order.NAME} is over the limit of {ORDER_BYTES_MAX} bytes"
            self._settle(receipt, Outcome(refused=refusal))
            return receipt
        with self._changed:
            self._changed.wait_for(lambda: self._is_closed or self._has_room())
            if self._is_closed:
                raise Dismissed
            self._unsent.append(receipt)
            self._count, self._bytes = self._count + 1, self._bytes + receipt.size_bytes
        return receipt

    def entity(self, entity_id: int) -> Entity:
        """A handle to put in an order, for the id in an outcome."""
        return Entity(ELSEWHERE, entity_id)

    def _has_room(self) -> bool:
        return self._count < UNANSWERED_MAX and self._bytes < _UNANSWERED_BYTES_MAX

    def _take(self) -> list[Submit]:
        with self._changed:
            receipts, self._unsent = self._unsent, []
        if not receipts:
            return []
        self._tickets += 1
        self._sent[self._tickets] = receipts
        return [Submit([receipt.call for receipt in receipts], ticket=self._tickets)]

    def _answer(self, message: Outcomes) -> None:
        receipts = self._sent.pop(message.ticket, [])
        for receipt, outcome in zip(receipts, message.outcomes, strict=False):
            self._settle(receipt, outcome)
        with self._changed:
            self._count -= len(receipts)
            self._bytes -= sum(receipt.size_bytes for receipt in receipts)
            self._changed.notify_all()

    def _give_up_sent(self) -> None:
        """They are not sent again, since an order must not be carried out twice."""
        for ticket, receipts in list(self._sent.items()):
            self._answer(Outcomes(ticket, [Outcome(refused=_UNKNOWN)] * len(receipts)))

    def _settle(self, receipt: Receipt, outcome: Outcome) -> None:
        if outcome.refused and outcome.refused != _UNKNOWN and not receipt.is_wanted:
            name = receipt.call.name
            self._notices.say(f"{name} was refused: {outcome.refused} (told once)", name)
        receipt.future.set_result(outcome)

    def _close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._give_up_sent()
