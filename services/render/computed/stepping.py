"""Runs a drawing's kernels once for each tick, however many pictures there are."""

from collections.abc import Callable
from functools import lru_cache
from math import prod

from msgspec.structs import astuple

from tickwork.content.kernels import ir
from tickwork.content.kernels.arguments import in_order, launch_of, pick_kernel
from tickwork.messages.drawing import GPU_THREADS_MAX, Compute, OfScene, Resident, Values
from tickwork.messages.errors import ContentError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.notices import Notices
from tickwork.services.render.compute.runner import PIPELINES_MAX, Dispatch, Runner
from tickwork.services.render.computed.buffers import Buffers, level_of
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.playback import CATCH_UP_TICKS_MAX, Drawn, Moment
from tickwork.services.render.submitting import submit

DISPATCHES_MAX = 1024
# Its source's key, its file and its name.
Name = tuple[int, str, str]


class Stepper:
    def __init__(self, gpu: Gpu, notices: Notices, beat: Callable[[], None]) -> None:
        self._gpu, self._notices, self._beat = gpu, notices, beat
        self._runner = Runner(gpu)
        self.buffers = Buffers(self._runner)
        self._era = self._number = self._tick = 0
        # What tells apart each dispatch of the last drawing.
        self._asked: set[object] = set()
        # The visits to scenes that it was of.
        self._visits: set[int] = set()
        # Launches that the GPU refused, and kernels whose loops ran away.
        self._stopped: set[object] = set()
        # Those with loops that have run since they were last looked at, and when that was.
        self._watched: dict[object, tuple[Name, Dispatch]] = {}
        self._looked_tick = 0
        # Whether the next tick would change a buffer.
        self.is_running = False

    def advance(self, moment: Moment) -> None:
        if moment.era != self._era and moment.shared_tick is None:
            self.forget()
        self._era = moment.era
        self._tick = min(max(self._tick, moment.tick - CATCH_UP_TICKS_MAX), moment.tick)
        for drawn in moment.lately:
            if drawn.number > self._number:
                self._run(drawn)
                self._number, self._tick = drawn.number, max(self._tick, drawn.tick)
        if self._watched and not 0 <= moment.tick - self._looked_tick < TICKS_PER_SECOND:
            self.look_for_faults()

    def forget(self) -> None:
        self.buffers.keep([], Drawn())
        self._asked, self.is_running = set(), False

    def look_for_faults(self) -> None:
        """It waits for the GPU, if any kernel with a loop has run."""
        for name, dispatch in self._watched.values():
            if fault := dispatch.pipeline.take_fault(dispatch.turns):
                self._notices.say(f"{fault} It is not run again.")
                self._stopped.add(name)
        self._watched, self._looked_tick = {}, self._tick

    def _run(self, drawn: Drawn) -> None:
        shapes: list[OfScene] = [shape for shape in drawn.shapes if isinstance(shape, OfScene)]
        self.buffers.keep(shapes, drawn)
        before, self._asked, self.is_running = self._asked, set(), False
        runs: list[tuple[int, Dispatch]] = []
        for shape in self._within_limits(shapes):
            try:
                times = self._times(shape, drawn, before)
                if times and (dispatch := self._prepare(shape, drawn)):
                    runs.append((times, dispatch))
            except ContentError as error:
                self._notices.say(str(error))
        self._visits = {level.number for level in drawn.stack.levels}
        if runs:
            encoder = self._gpu.device.create_command_encoder()
            for left in range(max(times for times, _ in runs), 0, -1):
                for times, dispatch in runs:
                    if times >= left:
                        dispatch.record(encoder)
            submit(self._gpu, encoder, self._beat)

    def _within_limits(self, shapes: list[OfScene]) -> list[Compute]:
        wanted, threads = [shape for shape in shapes if isinstance(shape, Compute)], 0
        for count, shape in enumerate(wanted):
            threads += prod(shape.launch.grid) * prod(shape.launch.block)
            if count == DISPATCHES_MAX or threads > GPU_THREADS_MAX:
                self._notices.say(
                    f"Kernel {shape.name[:80]!r} and those after it are not run. A drawing may "
                    f"have {DISPATCHES_MAX:,} dispatches, of {GPU_THREADS_MAX:,} threads in all."
                )
                return wanted[:count]
        return wanted

    def _times(self, shape: Compute, drawn: Drawn, before: set[object]) -> int:
        """One that the last drawing lacked runs at once, even in a pause, and does not catch up."""
        level = level_of(shape, drawn)
        if shape.missed:  # whose scene may have ended since
            return int(level.number in self._visits)
        self._asked.add(key := (shape.identity, level.number))
        self.is_running |= not shape.once and level.frozen_at is None
        if key not in before:
            return 1
        return 0 if shape.once else max(level.clock(drawn.tick) - level.clock(self._tick), 0)

    def _prepare(self, shape: Compute, drawn: Drawn) -> Dispatch | None:
        name = _name(shape)
        variant = name, shape.launch.block, shape.launch.shared_bytes
        if name in self._stopped or variant in self._stopped:
            return None
        arguments = [
            self.buffers.get(each, shape, drawn) if isinstance(each, Values) else each
            for each in shape.arguments
        ]
        self._beat()  # compiling can take a while
        try:
            kernel = _kernel(drawn.blobs.get(shape.source, b""), shape.file, shape.name)
            _check_arguments(kernel, shape)
            dispatch = self._runner.prepare(kernel, shape.launch, arguments)
        except ContentError:
            self._stopped.add(variant)
            raise
        if dispatch.pipeline.shader.sites:
            self._watched[dispatch.pipeline] = name, dispatch
        return dispatch


def _name(shape: Compute) -> Name:
    return shape.source, shape.file, shape.name


@lru_cache(maxsize=PIPELINES_MAX)
def _kernel(source: bytes, file: str, name: str) -> ir.Kernel:
    """The runner knows a kernel by its identity."""
    from tickwork.content.kernels.compiler import compile_source  # points alone do not need it

    return pick_kernel(compile_source(source.decode(errors="replace"), file), name)


def _check_arguments(kernel: ir.Kernel, shape: Compute) -> None:
    """A foreign service's shapes have not been through `screen.dispatch`."""
    launch_of(*astuple(shape.launch))
    for parameter, given in zip(kernel.parameters, in_order(kernel, shape.arguments), strict=True):
        wanted = Resident if parameter.name in kernel.writes else Values
        if isinstance(parameter, ir.Array) and not isinstance(given, wanted):
            raise ContentError(f"kernel {kernel.name!r}: {parameter.name!r} needs a GPU buffer.")
