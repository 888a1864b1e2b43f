"""Compute buffers to and from Lua's lists, whose values never pass through a Lua string."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.msgpack import Decoder

from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import Call, decode_ref
from tickwork.messages.protocol import Inquire
from tickwork.messages.service import Host
from tickwork.services.script.resident import arrays

# Every dtype's values fit a double. So many of those are half of what one order may hold.
_PART = 2**16
_MARK = b"\xff"
_decode = Decoder(dict[str, Any], ext_hook=decode_ref).decode


class Transfers:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._downloaded = np.empty(0)

    def upload(
        self, packed: bytes, address: bytes, count: int, new_slot: Callable[[], list[Any]]
    ) -> dict[str, Any]:
        """Gives its orders, or says what is wrong: a `problem`, or the place of a `misfit`."""
        try:
            values = _doubles(arrays.cells_at(address), count)
        except arrays.Misfit as misfit:
            return {"misfit": misfit.args[0] + 1}
        question = _decode(packed)
        entity, at = question["entity"], question.get("at")
        try:
            self._host.ask(Inquire("compute.upload", question | {"values": _marked(values)}))
        except ProtocolError as error:
            return {"problem": str(error)}
        orders = new_slot()
        if at is None and count > _PART:
            # Like a whole upload, this takes the place of a result that is on its way.
            orders.append(Call("tw:fill_buffer", {"entity": entity, "value": 0}))
            at = 0
        for start in range(0, count or 1, _PART):
            part = {"entity": entity, "values": _marked(values[start : start + _PART])}
            orders.append(Call("tw:upload", part if at is None else part | {"at": at + start}))
        return {}

    def download(self, packed: bytes) -> dict[str, Any]:
        """Gives the `count` that Lua must make room for, or a `problem`."""
        try:
            dtype, data = self._host.ask(Inquire("compute.download", _decode(packed)))
        except ProtocolError as error:
            return {"problem": str(error)}
        self._downloaded = np.frombuffer(data, dtype)
        return {"count": len(self._downloaded)}

    def deliver(self, address: bytes) -> None:
        values, self._downloaded = self._downloaded, np.empty(0)
        arrays.put(arrays.cells_at(address)[: len(values)], values)


def _marked(values: np.ndarray) -> bytes:
    return _MARK + values.tobytes()


def _doubles(cells: np.ndarray, count: int) -> np.ndarray:
    if len(cells) < count:
        raise arrays.Misfit(len(cells))
    cells = cells[:count]
    if count and cells["tag"][0] in (arrays.TRUE, arrays.FALSE):
        return arrays.take(cells, np.dtype(bool)).astype("<f8")
    return arrays.take(cells, np.dtype("<f8"))
