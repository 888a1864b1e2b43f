"""The buffers on the GPU. Each is made when first used, and freed once a drawing omits it."""

from collections.abc import Iterator

import numpy as np

from tickwork.messages.drawing import Compute, Keep, OfScene, Pixels, Points, Resident, Sent, Values
from tickwork.messages.errors import ContentError
from tickwork.messages.scenes import Level
from tickwork.services.render.compute import resident
from tickwork.services.render.compute.runner import Runner
from tickwork.services.render.playback import Drawn

BUFFERS_MAX = 1024
BUFFER_BYTES_MAX = 512 * 2**20
# With the number of the visit to a scene that it belongs to.
Key = tuple[int, Values]


def level_of(shape: OfScene, drawn: Drawn) -> Level:
    levels = drawn.stack.levels
    return levels[min(shape.level, len(levels) - 1)]


class Buffers:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._held: dict[Key, resident.Resident] = {}
        self._bytes = 0

    def keep(self, shapes: list[OfScene], drawn: Drawn) -> None:
        """Free all but those that `shapes` name. Whatever uses the others has been submitted."""
        named = {_key(values, shape, drawn) for shape in shapes for values in _named(shape)}
        for key in self._held.keys() - named:
            buffer = self._held.pop(key).buffer
            self._bytes -= buffer.size
            buffer.destroy()

    def get(self, values: Values, shape: OfScene, drawn: Drawn) -> resident.Resident:
        key = _key(values, shape, drawn)
        if key not in self._held:
            self._held[key] = self._make(values, drawn)
            self._bytes += self._held[key].buffer.size
        return self._held[key]

    def _make(self, values: Values, drawn: Drawn) -> resident.Resident:
        if len(self._held) == BUFFERS_MAX or self._bytes + 4 * values.count > BUFFER_BYTES_MAX:
            what = f"the buffer {values.name[:80]!r}" if type(values) is Resident else "an input"
            raise ContentError(
                f"There is no room for {what}, so what uses it is left out. A drawing may have "
                f"{BUFFERS_MAX:,} GPU buffers and inputs, of {BUFFER_BYTES_MAX >> 20} MiB in all."
            )
        if isinstance(values, Resident):
            return self._runner.create(values.dtype, values.count)
        data = drawn.blobs.get(values.key, b"")
        if len(data) != values.count * np.dtype(values.dtype).itemsize:
            raise ContentError("A shape is left out, as no blob of the drawing fits its input.")
        return self._runner.upload(np.frombuffer(data, values.dtype))


def _key(values: Values, shape: OfScene, drawn: Drawn) -> Key:
    return (level_of(shape, drawn).number if isinstance(values, Resident) else 0), values


def _named(shape: OfScene) -> Iterator[Values]:
    fields: tuple[object, ...] = ()
    match shape:
        case Keep():
            fields = (shape.buffer,)
        case Compute():
            fields = shape.arguments
        case Points():
            pairs = *shape.positions, *(shape.velocities or ())
            fields = *pairs, shape.size, shape.colors, shape.angle
        case Pixels():
            fields = (shape.colors,)
    return (each for each in fields if isinstance(each, Resident | Sent))
