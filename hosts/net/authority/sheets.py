"""A sheet is rows of 64-bit words, sorted by the first. These take and apply their differences."""

import numpy as np
from msgspec import Struct

from tickwork.messages.errors import ProtocolError

WORD = np.dtype("<i8")


class Change(Struct, array_like=True):
    """What became of one sheet. Masks have a bit for each row or column of the base."""

    name: str
    gone_mask: bytes = b""
    changed_mask: bytes = b""
    # For the rows that stay and the columns that changed, the new word less the old.
    steps: bytes = b""
    added: bytes = b""


def difference(
    name: str, base: np.ndarray | None, rows: np.ndarray, text_columns: list[int], texts: set[int]
) -> Change | None:
    """None if they are the same. The words of the texts that it brings are added to `texts`."""
    change, added = Change(name), rows
    if base is not None:
        base, stayed, added = _aligned(base, rows, change)
        if stayed.tobytes() != base.tobytes():
            steps = (stayed - base).T.copy()
            is_changed = np.bitwise_or.reduce(steps, axis=1) != 0
            change.changed_mask, change.steps = _mask(is_changed), _planes(steps[is_changed])
            for column in text_columns:
                if is_changed[column]:
                    texts.update(stayed[steps[column] != 0, column].tolist())
    if len(added):
        change.added = _planes(added.T)
        for column in text_columns:
            texts.update(added[:, column].tolist())
    return change if change.gone_mask or change.steps or change.added else None


def _aligned(
    base: np.ndarray, rows: np.ndarray, change: Change
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that stay, as they were and as they are, and those that are new."""
    before, keys = base[:, 0], rows[:, 0]
    if before.tobytes() == keys.tobytes():
        return base, rows, rows[:0]
    places = before.searchsorted(keys)
    stays = before.take(places, mode="clip") == keys
    places = places[stays]
    if len(places) < len(base):
        is_kept = np.zeros(len(base), bool)
        is_kept[places] = True
        change.gone_mask, base = _mask(~is_kept), base.take(places, axis=0)
    if np.count_nonzero(stays[: len(places)]) == len(places):  # usual, as labels only go up
        return base, rows[: len(places)], rows[len(places) :]
    return base, rows[stays], rows[~stays]


def patched(base: np.ndarray | None, change: Change, width: int) -> np.ndarray:
    rows = np.empty((0, width), WORD) if base is None else base
    rows = rows[~_unmask(change.gone_mask, len(rows))]
    is_changed = _unmask(change.changed_mask, width)
    count = int(is_changed.sum())
    if len(change.steps) != 8 * count * len(rows) or len(change.added) % (8 * width):
        raise ProtocolError(f"a view's sheet {change.name!r} has the wrong size")
    if change.steps:
        rows[:, is_changed] += _unplanes(change.steps, count).T
    if change.added:
        rows = np.concatenate((rows, _unplanes(change.added, width).T))
        rows = rows[rows[:, 0].argsort(kind="stable")]
    if (rows[1:, 0] <= rows[:-1, 0]).any():
        raise ProtocolError(f"a view's sheet {change.name!r} has a row twice, or out of order")
    return rows


def _mask(flags: np.ndarray) -> bytes:
    return np.packbits(flags).tobytes()


def _unmask(mask: bytes, count: int) -> np.ndarray:
    if not mask:
        return np.zeros(count, bool)
    if len(mask) != (count + 7) // 8:
        raise ProtocolError("a view has a mask of the wrong size")
    return np.unpackbits(np.frombuffer(mask, np.uint8), count=count).view(bool)


def _planes(columns: np.ndarray) -> bytes:
    """Zigzag, and then like bytes together, so that small numbers leave long runs of zeros."""
    folded = np.ascontiguousarray(columns << 1 ^ columns >> 63)
    return folded.view(np.uint8).reshape(-1, 8).T.tobytes()


def _unplanes(data: bytes, count: int) -> np.ndarray:
    folded = np.frombuffer(data, np.uint8).reshape(8, -1).T.copy().view("<u8")
    words: np.ndarray = (folded >> 1).view(WORD) ^ -(folded & 1).view(WORD)
    return words.reshape(count, -1)
