"""A Lua array as numpy sees it. This is the one place that knows how Lua 5.4 lays out a table.

Packing a column through Lua's own calls costs more than the loop that a script runs over it.
Lua gives the address of a table that it keeps alive for the call. Only numbers, bools and nil
are written, which the collector need not hear of, and never beyond the table's own array.
"""

from ctypes import Structure, c_char, c_size_t, c_uint, c_uint8
from typing import Any

import numpy as np

# The tags of lobject.h.
EMPTY, FALSE, TRUE, INTEGER, FLOAT = 16, 1, 17, 3, 19
_LIMIT_IS_A_HINT = 0x80
_CELL = np.dtype(
    {
        "names": ["float", "integer", "tag"],
        "formats": ["f8", "i8", "u1"],
        "offsets": [0, 0, 8],
        "itemsize": 16,
    }
)
# Larger than any array under the memory cap. One type serves all, as making one is slow.
_Memory = c_char * 2**30


class _Table(Structure):
    _fields_ = (
        ("next", c_size_t),
        ("tt", c_uint8),
        ("marked", c_uint8),
        ("flags", c_uint8),
        ("lsizenode", c_uint8),
        ("alimit", c_uint),
        ("array", c_size_t),
    )


class Misfit(Exception):
    """The row of a value that its field cannot hold."""


def cells_at(address: bytes) -> np.ndarray:
    """All of the table's array. It must not be kept while Lua runs."""
    table = _Table.from_address(int(address, 16))
    size = table.alimit
    if not size:
        return np.empty(0, _CELL)
    if table.flags & _LIMIT_IS_A_HINT:  # as luaH_realasize has it
        size = 1 << (size - 1).bit_length()
    memory: Any = _Memory.from_address(table.array)
    return np.frombuffer(memory, _CELL, size)


def check_layout(address: bytes) -> None:
    """Of the table {7, 0.5, true, false}."""
    cells = cells_at(address)
    found = (cells["tag"].tolist(), cells["integer"][:1].tolist(), cells["float"][1:2].tolist())
    if found != ([INTEGER, FLOAT, TRUE, FALSE], [7], [0.5]):
        raise RuntimeError("this lupa's Lua 5.4 lays out its tables in another way. Use lupa 2.9.")


def put(cells: np.ndarray, values: np.ndarray, is_tagged: bool = False) -> None:
    """`is_tagged` says that the cells hold numbers of the same kind already."""
    kind = values.dtype.kind
    if kind == "b":
        cells["tag"] = np.where(values, TRUE, FALSE)
        return
    cells["float" if kind == "f" else "integer"] = values
    if not is_tagged:
        cells["tag"] = FLOAT if kind == "f" else INTEGER


def take(cells: np.ndarray, dtype: np.dtype[Any]) -> np.ndarray:
    """The values as a column of `dtype` stores them. Raises `Misfit`."""
    tags = cells["tag"].copy()
    if dtype.kind == "b":
        _need((tags == TRUE) | (tags == FALSE))
        truths: np.ndarray = tags == TRUE
        return truths
    if dtype.kind == "f":
        return _floats(cells, tags, dtype)
    values: np.ndarray = cells["integer"].copy()
    fits = tags == INTEGER
    if not fits.all():
        numbers = cells["float"]
        with np.errstate(invalid="ignore"):
            whole = (tags == FLOAT) & (np.floor(numbers) == numbers)
            whole &= (numbers >= -(2.0**63)) & (numbers < 2.0**63)
        values[whole], fits = numbers[whole], fits | whole
    stored = values.astype(dtype)
    _need(fits & (stored == values))
    return stored


def _floats(cells: np.ndarray, tags: np.ndarray, dtype: np.dtype[Any]) -> np.ndarray:
    values = cells["float"]
    if np.count_nonzero(tags != FLOAT):
        _need((tags == FLOAT) | (tags == INTEGER))
        values = np.where(tags == FLOAT, values, cells["integer"])
    with np.errstate(over="ignore", invalid="ignore"):
        return values.astype(dtype)


def _need(fits: np.ndarray) -> None:
    if not fits.all():
        raise Misfit(int(fits.argmin()))
