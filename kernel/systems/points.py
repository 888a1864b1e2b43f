"""Reading the places that games pass to batched queries, in the forms that they have to hand."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol, TypeAlias

import numpy as np

from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos


class Placed(Protocol):
    """A row or columns with these fields, such as `tw.Pos`."""

    @property
    def x(self) -> Any: ...
    @property
    def y(self) -> Any: ...


Point: TypeAlias = Sequence[float] | Placed | Entity | np.ndarray
Points: TypeAlias = Point | Sequence[Point] | Entities | tuple[Any, Any]
# The x and the y of each of several points.
Coordinates: TypeAlias = tuple[np.ndarray, np.ndarray]

_NUMBERS = (int, float, np.number)
_AXES = (np.ndarray, list, *_NUMBERS)


def point_of(given: Any, name: str) -> tuple[float, float]:
    with suppress(TypeError, ValueError, OverflowError):
        x, y = _unwrapped(given)
        if isinstance(x, _NUMBERS) and isinstance(y, _NUMBERS):
            return float(x), float(y)
    raise WorldError(f"{name} takes one (x, y), a Pos row or an entity, not {given!r:.80}")


def coordinates_of(given: Any, name: str) -> Coordinates:
    """Contiguous float64 arrays of one length, which may be the caller's own."""
    with suppress(TypeError, ValueError, OverflowError):
        xs, ys = map(np.asarray, _split(given))
        if xs.shape != ys.shape and 0 in (xs.ndim, ys.ndim):
            xs, ys = np.broadcast_arrays(xs, ys)
        if xs.shape == ys.shape and xs.ndim < 2 and {xs.dtype.kind, ys.dtype.kind} <= {*"iuf"}:
            return floats(xs), floats(ys)
    raise WorldError(
        f"{name} takes columns with x and y, a tuple (xs, ys) of equal lengths, or a list or "
        f"array of points, not {given!r:.80}"
    )


def floats(numbers: Any) -> np.ndarray:
    array = np.ascontiguousarray(numbers, np.float64)
    return array if array.flags.aligned else array.copy()


def packed_floats(numbers: Any) -> bytes:
    """As arrays cross to and from scripts."""
    return np.asarray(numbers, "<f8").tobytes()


def unpacked_floats(data: bytes) -> np.ndarray:
    """A script's start with a byte that is not UTF-8, so that they are never sent as text."""
    return np.frombuffer(data, "<f8", offset=1).copy()


def unpacked_points(axes: Sequence[bytes]) -> Coordinates:
    return unpacked_floats(axes[0]), unpacked_floats(axes[1])


def in_step(first: Coordinates, second: Coordinates, names: str) -> tuple[np.ndarray, ...]:
    """Four arrays of one length. A single point goes with each of the others."""
    lengths = len(first[0]), len(second[0])
    if lengths[0] == lengths[1]:
        return *first, *second
    if 1 not in lengths:
        raise WorldError(f"{names} must be as many, or one, not {lengths[0]} and {lengths[1]}")
    count = lengths[0] * lengths[1]
    return tuple(each if len(each) == count else each.repeat(count) for each in (*first, *second))


def amount_of(given: Any, name: str) -> float:
    """A number from 0 up, which may be infinite."""
    with suppress(OverflowError):
        if isinstance(given, _NUMBERS) and (amount := float(given)) >= 0:
            return amount
    raise WorldError(f"{name} must be a number from 0 up, not {given!r:.80}")


def amounts_of(given: Any, count: int, name: str) -> np.ndarray:
    """One amount for all, or one for each."""
    if isinstance(given, _NUMBERS):
        return np.full(count, amount_of(given, name))
    with suppress(TypeError, ValueError):
        amounts = np.asarray(given)
        if amounts.shape == (count,) and amounts.dtype.kind in "iuf" and (amounts >= 0).all():
            return floats(amounts)
    raise WorldError(f"{name} must be a number from 0 up, or {count} of them, not {given!r:.80}")


def _unwrapped(given: Any) -> Any:
    if isinstance(given, tuple | list):
        return given
    placed = given[Pos] if isinstance(given, Entity) else given
    return given if (y := getattr(placed, "y", None)) is None else (placed.x, y)


def _split(given: Any) -> tuple[Any, Any]:
    given = _unwrapped(given)
    is_pair = isinstance(given, tuple) and len(given) == 2
    if is_pair and isinstance(given[0], _AXES) and isinstance(given[1], _AXES):
        return given[0], given[1]
    if not isinstance(given, np.ndarray):
        given = np.array([_unwrapped(point) for point in given])
    if given.shape == (0,):
        return given, given
    xs, ys = given.T
    return xs, ys
