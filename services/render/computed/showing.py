"""Points and pixels as draws, which read the buffers where the kernels left them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, get_args

import numpy as np

from tickwork.messages.drawing import (
    ANCHORS,
    GPU_POINTS_MAX,
    Blend,
    Dot,
    GpuType,
    Pairs,
    Pixels,
    Points,
    Values,
)
from tickwork.messages.errors import ContentError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.notices import Notices
from tickwork.services.render.atlas import Region
from tickwork.services.render.canvas import Draw, Program, Slot, Table, wgsl
from tickwork.services.render.computed.stepping import Stepper
from tickwork.services.render.gpu import Buffer, Gpu
from tickwork.services.render.playback import Moment

DRAWS_MAX = 1024
_SHARED = wgsl("panes.wgsl") + wgsl("computed/colors.wgsl")
_STORAGE: tuple[Slot] = ("storage",)
# Eight storage buffers are what every adapter can bind.
_POINTS = Program(_SHARED + wgsl("computed/points.wgsl"), (), ("uniform", *_STORAGE * 8))
_PIXELS = Program(_SHARED + wgsl("computed/pixels.wgsl"), (), ("uniform", *_STORAGE * 2))
# Of points.wgsl, in its order.
_FORMS = (*get_args(Dot), "image")
_KINDS = get_args(GpuType)


class Shown(NamedTuple):
    draw: Draw
    layer: int | None


class _Lane(NamedTuple):
    """Where one of each point's numbers is."""

    source: float | Values
    first: int = 0
    stride: int = 1


class Showing:
    def __init__(
        self, gpu: Gpu, pixel_art: bool, notices: Notices, beat: Callable[[], None]
    ) -> None:
        self._gpu, self._is_pixel_art, self._notices = gpu, pixel_art, notices
        self._stepper = Stepper(gpu, notices, beat)
        # Bound where a shape has a constant in place of a buffer.
        self._stub = gpu.device.create_buffer(size=4, usage="STORAGE")
        self._records: list[Table] = []
        self.is_animated = False

    def update(
        self,
        moment: Moment,
        settings: Mapping[int, np.ndarray],
        regions: Mapping[str, Region],
        panes: Buffer,
    ) -> dict[int, Shown]:
        """By place in the drawing, for each place that has a row in `settings`."""
        self._stepper.advance(moment)
        self.is_animated = self._stepper.is_running
        shown: dict[int, Shown] = {}
        points = 0
        for place, setting in settings.items():
            shape = moment.drawing[place]
            assert isinstance(shape, Points | Pixels)
            count = shape.count if isinstance(shape, Points) else 1
            try:
                _check_room(len(shown), points + count * isinstance(shape, Points))
                if isinstance(shape, Points):
                    program, (record, buffers) = _POINTS, self._points(shape, moment, regions)
                    points += count
                else:
                    program, (record, buffers) = _PIXELS, self._pixels(shape, moment)
            except ContentError as error:
                self._notices.say(str(error))
                continue
            resources = self._record(len(shown), setting.tobytes() + record), panes, *buffers
            draw = Draw(program, resources, None, 0, count, blend=_blend(shape))
            shown[place] = Shown(draw, shape.layer)
        del self._records[len(shown) :]
        return shown

    def close(self) -> None:
        self._stepper.forget()

    def look_for_faults(self) -> None:
        self._stepper.look_for_faults()

    def _record(self, index: int, data: bytes) -> Buffer:
        if index == len(self._records):
            self._records.append(Table(self._gpu, "UNIFORM"))
        self._records[index].write(np.frombuffer(data, np.uint32))
        return self._records[index].buffer

    def _points(
        self, shape: Points, moment: Moment, regions: Mapping[str, Region]
    ) -> tuple[bytes, list[Buffer]]:
        """`Points` in points.wgsl after its setting, and its buffers."""
        region = regions[shape.image] if shape.image else Region(0, 0, 1, 1)
        longer = max(region.width, region.height)  # 0 while it loads
        size = shape.size if longer and shape.size is not None else float(longer)
        lanes = *_axes(shape.positions), *_axes(shape.velocities), _Lane(size), _Lane(shape.angle)
        ticks = moment.on_level(shape.level).ticks if shape.velocities else 0
        self.is_animated |= ticks > 0
        record = (
            *map(_packed_lane, lanes),
            _floats(*region, shape.x, shape.y, ticks / TICKS_PER_SECOND),
            _words(_FORMS.index("image" if shape.image else shape.dot), shape.color),
            _words(shape.colors is not None, _channels(shape)),
        )
        sources = shape.colors, *(lane.source for lane in lanes)
        return b"".join(record), [self._buffer(each, shape, moment) for each in sources]

    def _pixels(self, shape: Pixels, moment: Moment) -> tuple[bytes, list[Buffer]]:
        """`Pixels` in pixels.wgsl after its setting, and its buffer."""
        across, down = ANCHORS[shape.anchor]
        left, top = shape.x - across * shape.width, shape.y - down * shape.height
        smooths = not self._is_pixel_art if shape.smooth is None else shape.smooth
        record = _floats(left, top, left + shape.width, top + shape.height)
        record += _words(shape.columns, shape.rows, shape.color, _channels(shape), smooths)
        return record, [self._buffer(shape.colors, shape, moment)]

    def _buffer(
        self, source: float | Values | None, shape: Points | Pixels, moment: Moment
    ) -> Buffer:
        if not isinstance(source, Values):
            return self._stub
        return self._stepper.buffers.get(source, shape, moment.lately[-1]).buffer


def _check_room(draws: int, points: int) -> None:
    if draws == DRAWS_MAX or points > GPU_POINTS_MAX:
        raise ContentError(
            f"Some points or pixels are left out. A drawing may have {DRAWS_MAX:,} sets of them, "
            f"with {GPU_POINTS_MAX:,} points in all."
        )


def _axes(pairs: Pairs | None) -> tuple[_Lane, _Lane]:
    if pairs is None:
        return _Lane(0.0), _Lane(0.0)
    if len(pairs) == 1:
        return _Lane(pairs[0], 0, 2), _Lane(pairs[0], 1, 2)
    return _Lane(pairs[0]), _Lane(pairs[1])


def _packed_lane(lane: _Lane) -> bytes:
    if not isinstance(lane.source, Values):
        return _words(0, 0, 0) + _floats(lane.source)
    kind = _KINDS.index(lane.source.dtype) if lane.source.dtype in _KINDS else 0
    return _words(lane.first, lane.stride, kind) + _floats(0)


def _channels(shape: Points | Pixels) -> int:
    return shape.channels if shape.colors and shape.colors.dtype == "float32" else 0


def _blend(shape: Points | Pixels) -> Blend:
    """The shader adds by giving no alpha."""
    return "alpha" if shape.setting is None or shape.setting.blend == "add" else shape.setting.blend


def _floats(*numbers: float) -> bytes:
    return np.array(numbers, "<f4").tobytes()


def _words(*numbers: int) -> bytes:
    return np.array(numbers, "<u4").tobytes()
