"""Buffers and dispatches for whoever has only orders and queries.

`entity` is the id of the buffer or ticket, as a draft has ones that the world lacks. A new one is
spawned first, with its tag. Many numbers are doubles in bytes, after one byte that is ignored.
"""

from typing import TYPE_CHECKING, Any, Protocol, cast

import numpy as np

from tickwork.kernel.declared import Order
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.typed.refusing import refusing_data
from tickwork.kernel.world import World

if TYPE_CHECKING:
    from tickwork.content.files import Content
    from tickwork.kernel.systems.compute.ledger import Ledger
    from tickwork.kernel.systems.compute.programs import Program


class _HasContent(Protocol):
    content: "Content"


def unpacked(given: Any) -> Any:
    if not isinstance(given, bytes):
        return given
    if len(given) % 8 != 1:
        raise WorldError("packed numbers are one byte and then eight for each")
    values = np.frombuffer(given, "<f8", offset=1)
    return np.where(np.isnan(values), np.nan, values)  # processors disagree on its sign


def program_of(world: World, file: str, source: str, name: str | None) -> "Program":
    from tickwork.kernel.systems.compute import programs  # only its users pay

    if file:
        return programs.from_file(cast(_HasContent, world.blueprint).content, file, name)
    return programs.from_text(source, name)


class CreateBuffer(Order):
    NAME = "tw:create_buffer"
    entity: int
    length: int
    dtype: str = "float32"

    def apply(self, ledger: "Ledger") -> None:
        ledger.create(self.entity, self.length, self.dtype)


class Upload(Order):
    NAME = "tw:upload"
    entity: int
    values: bytes | list[Any]
    at: int | None = None

    def apply(self, ledger: "Ledger") -> None:
        ledger.upload(self.entity, unpacked(self.values), self.at)


class FillBuffer(Order):
    NAME = "tw:fill_buffer"
    entity: int
    value: Any  # as a `float` would refuse infinity

    def apply(self, ledger: "Ledger") -> None:
        ledger.fill(self.entity, self.value)


class FreeBuffer(Order):
    NAME = "tw:free_buffer"
    entity: int

    def apply(self, ledger: "Ledger") -> None:
        ledger.free(self.entity)


class Dispatch(Order):
    """The kernel `name` of `file`, or else of `source`. `launch` has the options."""

    NAME = "tw:dispatch"
    entity: int
    launch: dict[str, Any]
    file: str = ""
    source: str = ""
    name: str | None = None
    positional: list[Any] | None = None
    named: dict[str, Any] | None = None
    # The lowest place on the scene stack whose entities its columns have.
    floor: int = 0

    def apply(self, ledger: "Ledger") -> None:
        from tickwork.kernel.systems.compute import dispatching  # only its users pay

        if unknown := self.launch.keys() - set(dispatching.Options.__slots__):
            raise WorldError(f"a dispatch has no option {min(unknown)!r}")
        program = program_of(ledger.world, self.file, self.source, self.name)
        positional = [unpacked(value) for value in self.positional or ()]
        named = {name: unpacked(value) for name, value in (self.named or {}).items()}
        options, scope = dispatching.Options(**self.launch), ledger.world.scope
        with scope.within(scope.owner, max(self.floor, 0)):
            dispatching.dispatch(ledger, self.entity, program, positional, named, options)


class CancelDispatch(Order):
    NAME = "tw:cancel_dispatch"
    entity: int

    def apply(self, ledger: "Ledger") -> None:
        ledger.cancel(self.entity)


AnyOrder = CreateBuffer | Upload | FillBuffer | FreeBuffer | Dispatch | CancelDispatch
KINDS: dict[str, Any] = {kind.NAME: kind for kind in AnyOrder.__args__}


def _handler(kind: Any) -> Any:
    def carry_out(world: World, order: AnyOrder) -> None:
        from tickwork.kernel.systems.compute.ledger import Ledger  # only its users pay

        with refusing_data():
            order.apply(Ledger(world))

    carry_out.__annotations__["order"] = kind
    return carry_out


HANDLERS = tuple(map(_handler, KINDS.values()))
