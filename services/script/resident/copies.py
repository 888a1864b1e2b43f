"""The service's copies of what the kernel holds for it. Only the kernel's patches change them."""

from itertools import count
from typing import Any

import msgspec
import numpy as np

from tickwork.messages.game import GameInfo
from tickwork.messages.holdings import HOLDINGS_MAX, SHAPE, Patch, Selection, ids_of, is_raw
from tickwork.messages.protocol import Hold, Release
from tickwork.messages.service import Host

# An unused copy is kept for this many requests, and longer while its rows cost little.
_IDLE_MIN, _IDLE_MAX, _IDLE_ROWS_MAX = 4, 256, 16_384
# Beyond so many copies, a search by name or parent is answered and not kept.
_SEARCHES_MAX = 256
NO_IDS = ids_of(b"")


class Copy:
    def __init__(self, number: int) -> None:
        self.number = number
        self.ids, self.present = NO_IDS, np.empty(0, bool)
        self.total = 0
        # An array for a raw field, and a list for any other.
        self.columns: dict[str, Any] = {}
        # No other list of ids, of this copy or another, has had this number.
        self.revision = 0
        # Likewise, from the last change to a field that is not raw, in a row that it already had.
        self.plain_revision = 0
        self.used_at = 0


class Copies:
    def __init__(self, game: GameInfo, host: Host) -> None:
        self._host = host
        self.dtypes: dict[str, np.dtype[Any]] = {SHAPE: np.dtype("<u2")} | {
            f"{component}.{name}": np.dtype(info.dtype)
            for component, fields in game.components.items()
            for name, info in fields.items()
            if is_raw(info.kind, info.length)
        }
        # What the last tick wrote, which the kernel does not send back.
        self.written: dict[str, bytes] = {}
        self.shapes: dict[int, list[str]] = {}
        self._selected: dict[Selection, Copy] = {}
        self._numbered: dict[int, Copy] = {}
        self._serials, self._request = count(1), 0

    def forget(self) -> None:
        """At a keyframe, when the kernel holds nothing."""
        self._selected, self._numbered, self.shapes = {}, {}, {}

    def patch(self, patches: dict[int, Patch]) -> None:
        for number, patch in patches.items():
            self._apply(self._numbered[number], patch)

    def age(self) -> None:
        """Before each request."""
        self._request += 1
        if self._selected and not self._request % _IDLE_MIN:
            is_crowded = len(self._selected) > HOLDINGS_MAX // 2
            self.drop([s for s, copy in self._selected.items() if is_crowded or self._idles(copy)])

    def _idles(self, copy: Copy) -> bool:
        idle = self._request - copy.used_at
        return idle > _IDLE_MAX or (idle > _IDLE_MIN and idle * len(copy.ids) > _IDLE_ROWS_MAX)

    def drop(self, selections: list[Selection]) -> None:
        if numbers := [self._selected.pop(each).number for each in selections]:
            self._host.ask(Release(numbers))
            for number in numbers:
                del self._numbered[number]

    def find(self, selection: Selection) -> Copy | None:
        if copy := self._selected.get(selection):
            copy.used_at = self._request
        return copy

    def get(self, selection: Selection, **more: Any) -> Copy:
        """`more` are fields of `Hold`, for one that has to be started."""
        if copy := self.find(selection):
            return copy
        is_kept = not selection.where or len(self._selected) < _SEARCHES_MAX
        copy = Copy(next(self._serials) if is_kept else 0)
        self.extend(copy, selection=selection, **more)
        if is_kept:
            self._selected[selection] = self._numbered[copy.number] = copy
            copy.used_at = self._request
        return copy

    def read_once(self, key: str, ids: np.ndarray) -> Any:
        copy, selection = Copy(0), Selection((key.partition(".")[0],), listed=True)
        self.extend(copy, selection=selection, keys=[key], ids=ids.tobytes())
        return copy.columns[key]

    def extend(self, copy: Copy, **more: Any) -> None:
        self._apply(copy, msgspec.convert(self._host.ask(Hold(copy.number, **more)), Patch))

    def column(self, copy: Copy, key: str) -> Any:
        if key not in copy.columns:
            self.extend(copy, keys=[key])
        return copy.columns[key]

    def _apply(self, copy: Copy, patch: Patch) -> None:
        if patch.ids is not None:
            copy.ids = _joined(copy.ids, ids_of(patch.ids), patch.appends)
            copy.revision = next(self._serials)
        if patch.present is not None:
            copy.present = _joined(copy.present, np.frombuffer(patch.present, bool), patch.appends)
        if patch.total is not None:
            copy.total = patch.total
        if patch.shapes:
            self.shapes |= patch.shapes
        for key, cells in patch.columns.items():
            dtype, held = self.dtypes.get(key), copy.columns.get(key)
            if dtype is None and held is not None and not patch.appends:
                copy.plain_revision = next(self._serials)
            values = self.written[key] if cells.values is None else cells.values
            values = values if dtype is None else np.frombuffer(values, dtype)
            if cells.rows is None:
                copy.columns[key] = _joined(held, values, patch.appends)
                continue
            rows, column = np.frombuffer(cells.rows, "<u4"), copy.columns[key]
            if dtype is None:
                for row, value in zip(rows.tolist(), values, strict=True):
                    column[row] = value
            else:
                column = copy.columns[key] = column if column.flags.writeable else column.copy()
                column[rows] = values


def _joined(held: Any, values: Any, appends: bool) -> Any:
    if not appends:
        return values
    return held + values if isinstance(held, list) else np.concatenate((held, values))
