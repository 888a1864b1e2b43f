"""A script's questions about buffers and tickets.

In a tick they are about a draft, which has the results that are due and the script's orders so far.
`drafted` is how many of those there are.
"""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.compute.landing import note_place
from tickwork.kernel.systems.compute.ledger import Ledger
from tickwork.kernel.systems.compute.orders import KINDS, Upload
from tickwork.kernel.systems.typed.converting import order_from
from tickwork.kernel.systems.typed.refusing import refusing_data
from tickwork.kernel.world import World

# The draft, when it was made, and how many orders it has taken.
_DRAFTS: WeakKeyDictionary[World, tuple[Ledger, tuple[int, int], int]] = WeakKeyDictionary()


def _trial(ledger: Ledger, order: str, fields: dict[str, Any], place: str = "") -> None:
    given: Any = order_from(fields, KINDS[order], ledger.world)
    given.apply(ledger)
    if place:
        note_place(ledger.world, given.entity, place)


def _upload(ledger: Ledger, entity: int, values: bytes, at: int | None = None) -> None:
    """A trial of any size, for which the script then gives several orders."""
    Upload(entity, values, at).apply(ledger)


def _download(
    ledger: Ledger, entity: int, most: int, stale: bool, at: int = 0, count: int | None = None
) -> tuple[str, bytes]:
    values = ledger.download(entity, stale)
    count = max(len(values) - at, 0) if count is None else count
    if at + count > len(values):
        raise WorldError(f"{count:,} elements at {at:,} are not in a buffer of {len(values):,}")
    if count > most:
        raise WorldError(
            f"a script has room for {most:,} elements at once, not {count:,}. Download a part, "
            "with {at = 0, count = n}."
        )
    return values.dtype.name, values[at : at + count].tobytes()


def _info(ledger: Ledger, entity: int) -> dict[str, Any]:
    dtype, length = ledger.info(entity)
    return {"dtype": dtype, "length": length, "is_pending": bool(ledger.writer(entity))}


def _lands_on(ledger: Ledger, entity: int) -> int | None:
    return ledger.lands_on(entity)


def _on_draft(answer: Callable[..., Any], orders: int = 0) -> Callable[..., Any]:
    """`orders` is how many it adds to the draft."""

    def ask(world: World, is_tick: bool = False, drafted: int = 0, **fields: Any) -> Any:
        if not (is_tick or orders):
            return answer(Ledger(world), **fields)
        now = world.tick, world.restores
        if drafted and _DRAFTS.get(world, ())[1:] != (now, drafted):
            raise WorldError("the earlier orders of this tick are not known. Try them all again.")
        draft = _DRAFTS[world][0] if drafted else Ledger.draft(world)
        draft.world = world
        try:
            with refusing_data():
                value = answer(draft, **fields)
        finally:
            del draft.world  # which it would otherwise keep alive
        _DRAFTS[world] = draft, now, drafted + orders
        return value

    return ask


ANSWERS = {
    "trial": _on_draft(_trial, 1),
    "upload": _on_draft(_upload, 1),
    "download": _on_draft(_download),
    "info": _on_draft(_info),
    "lands_on": _on_draft(_lands_on),
}
