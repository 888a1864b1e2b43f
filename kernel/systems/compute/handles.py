"""Buffers and tickets as a game holds them."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tickwork.kernel.entity import C, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.compute.components import ComputeBuffer
from tickwork.kernel.systems.compute.ledger import Ledger
from tickwork.kernel.systems.compute.values import dtype_for
from tickwork.kernel.systems.grids.grid import Grid
from tickwork.kernel.world import World

Numbers = Sequence[float] | Sequence[Sequence[float]] | NDArray[Any] | Grid


class Buffer(Entity):
    """An array in the world that kernels read and write. `data` is its length, or its numbers.

    It is an entity: it can be kept in a state, a component or an event, and ends with its scene.
    """

    __slots__ = ()

    def __init__(self, world: World, data: int | Numbers, dtype: DTypeLike | None = None) -> None:
        """With no `dtype` it is float32, unless `data` is an array of whole numbers or bools."""
        if not isinstance(world, World):
            raise WorldError("a buffer takes a world first, as in tw.Buffer(world, 1000)")
        world.check_writable("create a buffer")
        _refuse_shape(data)
        ledger = Ledger(world)
        dtype, contents = ledger.first_contents(data, dtype_for(data) if dtype is None else dtype)
        super().__init__(world, world.spawn(ComputeBuffer()).id)
        ledger.put(self.id, dtype, contents)

    @property
    def dtype(self) -> str:
        """The type of its elements."""
        return Ledger(self.world).info(self.id)[0]

    @property
    def pending(self) -> bool:
        """Whether a result is on its way to it, so that reading it would raise."""
        ledger = Ledger(self.world)
        ledger.contents(self.id)
        return ledger.writer(self.id) is not None

    def download(self, stale: bool = False) -> NDArray[Any]:
        """Read-only, and never changed afterwards. It raises while a result is on its way.

        With `stale`, it gives what the buffer holds meanwhile, as a draw function wants.
        """
        return Ledger(self.world).download(self.id, stale)

    def upload(self, data: Numbers, at: int | None = None) -> None:
        """Replace all of it, which drops any result on its way, or the part that begins `at`."""
        self._changing("upload").upload(self.id, data, at)

    def fill(self, value: float) -> None:
        """Upload one value to every element."""
        self._changing("fill a buffer").fill(self.id, value)

    def free(self) -> None:
        """Pending tickets that use it go on, and what they would write to it is dropped."""
        self._changing("free a buffer").free(self.id)

    def destroy(self) -> None:
        """The same as `free`."""
        self.free()

    def _changing(self, action: str) -> Ledger:
        self.world.check_writable(action)
        return Ledger(self.world)

    def __len__(self) -> int:
        return Ledger(self.world).info(self.id)[1]

    @overload
    def __getitem__(self, index: type[C]) -> C: ...
    @overload
    def __getitem__(self, index: int | slice) -> Any: ...
    def __getitem__(self, index: Any) -> Any:
        """A number, or an array for a slice, as `download` has them."""
        if isinstance(index, type):
            return super().__getitem__(index)
        found = self.download()[index]
        return found if found.ndim else found.item()

    def __iter__(self) -> Iterator[Any]:
        yield from self.download().tolist()

    def __bool__(self) -> bool:
        return True

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.download(), dtype, copy=copy)

    def __repr__(self) -> str:
        if not (self.alive and (ledger := Ledger(self.world)).has(self.id)):
            return "<a freed buffer>"
        dtype, length = ledger.info(self.id)
        return f"<a buffer of {length} {dtype}>"


def _refuse_shape(data: object) -> None:
    """numpy would take it for a shape, and we for numbers."""
    if type(data) is tuple and 1 <= len(data) <= 3 and all(type(side) is int for side in data):
        raise WorldError(
            f"a buffer has one dimension, and {data} looks like a shape. Give its length, "
            f"{prod(data)}, or for those very numbers a list."
        )


class Ticket(Entity):
    """A dispatch. It is an entity until it lands, and is cancelled if its scene ends first."""

    __slots__ = ()

    @property
    def done(self) -> bool:
        """Whether it has landed or been cancelled."""
        return self.lands_on is None

    @property
    def lands_on(self) -> int | None:
        """The tick at whose start it lands, or None once it is done."""
        return Ledger(self.world).lands_on(self.id)

    def cancel(self) -> None:
        """Drop its results, and the tickets that were to read them. Harmless if it is done."""
        self.world.check_writable("cancel a ticket")
        Ledger(self.world).cancel(self.id)

    def destroy(self) -> None:
        """The same as `cancel`."""
        self.cancel()

    def __repr__(self) -> str:
        tick = self.lands_on
        return "<a ticket that is done>" if tick is None else f"<a ticket for tick {tick}>"
