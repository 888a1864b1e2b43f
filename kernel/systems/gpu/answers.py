"""A script's `ui:buffer`, `ui:dispatch`, `ui:points` and `ui:pixels`, answered with packed shapes.

A GPU buffer is {"gpu": "dtype length name"}, and a pair of buffers is a list.
"""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.compute.orders import program_of, unpacked
from tickwork.kernel.systems.gpu import dispatching, showing
from tickwork.kernel.systems.gpu.buffer import GpuBuffer
from tickwork.kernel.systems.gpu.inputs import Inputs
from tickwork.kernel.world import World
from tickwork.messages.drawing import GpuShape, Keep, Setting
from tickwork.messages.errors import ContentError


def _value(given: Any) -> Any:
    if isinstance(given, dict):
        dtype, length, name = given["gpu"].split(" ", 2)
        return GpuBuffer(name, int(length), dtype)
    return tuple(map(_value, given)) if isinstance(given, list) else unpacked(given)


def _colors(given: Any) -> Any:
    """A list has only doubles. Those above 1 can only be meant as whole numbers."""
    values = _value(given)
    if isinstance(values, np.ndarray) and values.max(initial=0) > 1 and not (values % 1).any():
        return values.clip(-1, 2**32).astype(np.int64)
    return values


def _buffer(_: Inputs, name: str, length: int, dtype: str) -> GpuShape:
    return Keep(0.0, 0.0, GpuBuffer(name, length, dtype).resident)


def _dispatch(
    inputs: Inputs,
    launch: dict[str, Any],
    file: str = "",
    source: str = "",
    name: str | None = None,
    positional: list[Any] | None = None,
    named: dict[str, Any] | None = None,
    floor: int = 0,
) -> GpuShape:
    program, scope = program_of(inputs.world, file, source, name), inputs.world.scope
    by_place = [_value(each) for each in positional or ()]
    by_name = {key: _value(each) for key, each in (named or {}).items()}
    with scope.within(scope.owner, max(floor, 0)):
        options = dispatching.Options(**launch)
        return dispatching.compute(inputs, program, by_place, by_name, options)


def _points(inputs: Inputs, colors: Any = None, **given: Any) -> GpuShape:
    values = {key: _value(each) for key, each in given.items()}
    return showing.points(inputs, colors=_colors(colors), **values)


def _pixels(inputs: Inputs, colors: Any, **given: Any) -> GpuShape:
    return showing.pixels(inputs, _colors(colors), **given)


def _packing(make: Callable[..., GpuShape]) -> Callable[..., list[bytes]]:
    def answer(world: World, level: int, setting: bytes = b"", **fields: Any) -> list[bytes]:
        inputs = Inputs(world, lends=True)
        try:
            shape = make(inputs, **fields)
        except ContentError as error:
            raise WorldError(str(error)) from None
        within = msgspec.msgpack.decode(setting, type=Setting) if setting else None
        return list(map(msgspec.msgpack.encode, inputs.around(shape, within, level)))

    return answer


ANSWERS = {
    "buffer": _packing(_buffer),
    "dispatch": _packing(_dispatch),
    "points": _packing(_points),
    "pixels": _packing(_pixels),
}
