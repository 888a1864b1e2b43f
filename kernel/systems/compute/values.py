"""What users put in a buffer, checked and converted."""

from collections.abc import Collection
from typing import Any

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.compute.stored import BUFFERS
from tickwork.kernel.systems.grids.grid import Grid
from tickwork.messages.errors import suggest

# As a kernel spells them. Python's own `int` and `float` mean C's too.
_ALIASES: dict[object, str] = {
    **dict.fromkeys([None, float, "float"], "float32"),
    **dict.fromkeys([int, "int"], "int32"),
    "unsigned": "uint32",
    "double": "float64",
}


def dtype_named(dtype: Any, names: Collection[str] = BUFFERS, holder: str = "a buffer") -> str:
    try:
        name = _ALIASES.get(dtype) or (dtype if isinstance(dtype, str) else np.dtype(dtype).name)
    except TypeError:
        name = repr(dtype)
    if name not in names:
        raise WorldError(f"{holder} cannot hold {name[:80]}. {suggest(name, names)}")
    return name


def dtype_for(data: Any) -> str:
    """Where none is given. As floats, an array of large whole numbers would lose their digits."""
    data = cells_of(data)
    if not isinstance(data, np.ndarray) or data.dtype.kind not in "biu":
        return "float32"
    return data.dtype.name if data.dtype.name in BUFFERS else "int32"


def cells_of(data: Any) -> Any:
    return data.view() if isinstance(data, Grid) else data


def elements(data: Any, dtype: str) -> np.ndarray:
    """Flat and contiguous. Floats are rounded to fit, and whole numbers must fit exactly."""
    try:
        given = np.asarray(cells_of(data))
    except ValueError:
        raise WorldError("a buffer cannot be given rows of different lengths") from None
    if not given.ndim or given.dtype.kind not in "biuf":
        raise WorldError(f"a buffer takes a list or an array of numbers, not {repr(data)[:80]}")
    given = given.reshape(-1)
    if given.dtype == dtype:
        return np.ascontiguousarray(given)
    with np.errstate(all="ignore"):
        made = given.astype(dtype)
    lost = np.isinf(made) != np.isinf(given) if made.dtype.kind == "f" else made != given
    if lost.any():
        at = int(lost.argmax())
        raise WorldError(f"a buffer of {dtype} cannot hold {given[at]}, at index {at}")
    return made
