"""What users give to launch a kernel, checked and converted. Mistakes raise `ContentError`."""

from collections.abc import Mapping, Sequence
from math import isinf, prod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tickwork.content.kernels import ir
from tickwork.content.kernels.limits import SHARED_BYTES_MAX
from tickwork.content.kernels.types import BYTES, C_NAMES, FLOATS, RANGES
from tickwork.messages.compute import BLOCK_THREADS_MAX, BUDGET, THREADS_MAX, Launch, Size
from tickwork.messages.errors import ContentError, suggest

T = TypeVar("T")
_BUDGET_MAX = 2**62


def launch_of(
    grid: object, block: object, shared_bytes: object = 0, budget: object = BUDGET
) -> Launch:
    """`grid` and `block` are each a number, or up to three. A grid of 0 runs nothing."""
    blocks, threads = _size("grid", grid, 0), _size("block", block, 1)
    if prod(threads) > BLOCK_THREADS_MAX:
        raise ContentError(
            f"a block of {prod(threads):,} threads is over the limit of {BLOCK_THREADS_MAX:,}. "
            "Use smaller blocks in a larger grid."
        )
    if (total := prod(blocks) * prod(threads)) > THREADS_MAX:
        raise ContentError(
            f"a launch of {total:,} threads is over the limit of {THREADS_MAX:,}. "
            "The grid counts blocks, not threads."
        )
    return Launch(
        blocks,
        threads,
        _bounded("shared_bytes", shared_bytes, 0, SHARED_BYTES_MAX),
        _bounded("budget", budget, 1, _BUDGET_MAX),
    )


def check_launch(kernel: ir.Kernel, launch: Launch) -> None:
    """That the launch gives the kernel the shared memory that it needs, and not too much."""
    shared = [array for array in kernel.arrays if array.space == "shared"]
    for array in shared:
        if not array.length and launch.shared_bytes < BYTES[array.type]:
            raise ContentError(
                f"kernel {kernel.name!r} has the `extern __shared__` array {array.name!r}, and "
                f"shared_bytes is {launch.shared_bytes}. Give the array's size in bytes there."
            )
    total = launch.shared_bytes + sum(array.length * BYTES[array.type] for array in shared)
    if total > SHARED_BYTES_MAX:
        raise ContentError(
            f"kernel {kernel.name!r} would have {total:,} bytes of shared memory, and the limit "
            f"is {SHARED_BYTES_MAX:,}. Lower shared_bytes."
        )


def pick_kernel(kernels: Mapping[str, ir.Kernel], name: str | None = None) -> ir.Kernel:
    """The one of that name, or with no name the only one."""
    first = next(iter(kernels.values()))
    if name is None and len(kernels) > 1:
        raise ContentError(f"{first.file}: it has several kernels. Name one: {', '.join(kernels)}.")
    if name is not None and name not in kernels:
        raise ContentError(f"{first.file}: there is no kernel {name!r}. {suggest(name, kernels)}")
    return first if name is None else kernels[name]


def in_order(
    kernel: ir.Kernel, positional: Sequence[T] = (), named: Mapping[str, T] | None = None
) -> list[T]:
    """One argument for each parameter, from those given by place and by name."""
    names = [parameter.name for parameter in kernel.parameters]
    given = dict(zip(names, positional, strict=False))
    if len(positional) > len(names):
        raise ContentError(
            f"{signature(kernel)} takes {len(names)} arguments, and was given {len(positional)}."
        )
    for name, value in (named or {}).items():
        if name not in names:
            raise ContentError(
                f"{signature(kernel)} has no parameter {name!r}. {suggest(name, names)}"
            )
        if name in given:
            raise ContentError(f"{signature(kernel)} was given {name!r} twice. Give it once.")
        given[name] = value
    if missing := [repr(name) for name in names if name not in given]:
        raise ContentError(f"{signature(kernel)} needs an argument for {', '.join(missing)}.")
    return [given[name] for name in names]


def scalar_for(kernel: ir.Kernel, parameter: ir.Var, value: object) -> bool | int | float:
    """As the parameter's type holds it. A float is rounded; a whole number must fit exactly."""
    if isinstance(value, np.generic | np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, int | float):
        raise _unfit(kernel, parameter, f"was given {_brief(value)}. Give it a number.")
    if parameter.type in FLOATS:
        with np.errstate(over="ignore"):
            rounded = float(np.dtype(parameter.type).type(max(min(value, 2**1023), -(2**1023))))
        if isinstance(value, float) and (isinf(value) or parameter.type == "float64"):
            return value
        if isinf(rounded) or abs(value) > 2**1023:
            raise _unfit(kernel, parameter, f"cannot hold {_brief(value)}. Give a smaller number.")
        return rounded
    least, most = RANGES.get(parameter.type, (0, 1))
    if not least <= value <= most or value != int(value):
        wanted = f"a whole number from {least:,} to {most:,}" if most > 1 else "true or false"
        raise _unfit(kernel, parameter, f"cannot hold {_brief(value)}. Give it {wanted}.")
    return bool(value) if parameter.type == "bool" else int(value)


def check_dtype(kernel: ir.Kernel, parameter: ir.Array, dtype: DTypeLike) -> None:
    """For a buffer that is used where it lies, and so cannot be converted."""
    if (given := np.dtype(dtype)) != parameter.type:
        declared = [c_name for type, c_name in C_NAMES.items() if given == type]
        other = f", or declare the parameter `{declared[0]}*`" if declared else ""
        raise _unfit(kernel, parameter, f"was given {given}. Give it {parameter.type}{other}.")


def array_for(kernel: ir.Kernel, parameter: ir.Array, values: object) -> NDArray[Any]:
    """Contiguous, of the parameter's type and the same shape: `values` itself if it is so.

    Floats are rounded to fit. Whole numbers must fit exactly.
    """
    try:
        array = np.asarray(values)
    except ValueError:
        raise _unfit(kernel, parameter, "was given rows of different lengths.") from None
    if array.ndim == 0 or array.dtype.kind not in "biuf":
        raise _unfit(kernel, parameter, f"was given {_brief(values)}. Give it an array of numbers.")
    if array.dtype == parameter.type:
        return np.ascontiguousarray(array)
    with np.errstate(all="ignore"):
        converted = np.ascontiguousarray(array, parameter.type)
    is_float = parameter.type in FLOATS
    lost = np.isinf(converted) != np.isinf(array) if is_float else converted != array
    if lost.any():
        at = int(lost.argmax())
        cause = f"cannot hold {array.flat[at]}, at index {at}. Give it {parameter.type}."
        raise _unfit(kernel, parameter, cause)
    return converted


def signature(kernel: ir.Kernel) -> str:
    """As in `scale(float* values, int n)`."""
    return f"{kernel.name}({', '.join(map(_declared, kernel.parameters))})"


def _declared(parameter: ir.Var | ir.Array) -> str:
    return f"{C_NAMES[parameter.type]}{'*' * isinstance(parameter, ir.Array)} {parameter.name}"


def _unfit(kernel: ir.Kernel, parameter: ir.Var | ir.Array, cause: str) -> ContentError:
    return ContentError(f"kernel {kernel.name!r}: `{_declared(parameter)}` {cause}")


def _brief(value: object) -> str:
    if isinstance(value, int) and abs(value) > 2**128:
        return "so large a number"
    if isinstance(value, int | float | str | None):
        return repr(value)[:60]
    return "an array" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"


def _size(what: str, given: object, least: int) -> Size:
    given = given.tolist() if isinstance(given, np.ndarray) else given
    sides = list(given) if isinstance(given, list | tuple) else [given]
    if not 1 <= len(sides) <= 3:
        raise ContentError(f"{what} has {len(sides)} sizes. Give a number, or up to three.")
    x, y, z = (_bounded(what, side, least, THREADS_MAX) for side in [*sides, 1, 1][:3])
    return x, y, z


def _bounded(what: str, value: object, least: int, most: int) -> int:
    value = value.item() if isinstance(value, np.generic) else value
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not least <= value <= most
        or value != int(value)
    ):
        raise ContentError(
            f"{what} cannot be {_brief(value)}. Give a whole number from {least} to {most:,}."
        )
    return int(value)
