"""One task on the process's machine, from copying its arrays in to copying its outputs out."""

from collections.abc import Mapping
from functools import cache
from threading import Lock
from time import perf_counter

import numpy as np

from tickwork.content.kernels.arguments import pick_kernel
from tickwork.content.kernels.compiler import compile_source
from tickwork.messages.compute import KernelFault, Result, output_key
from tickwork.messages.errors import ContentError
from tickwork.messages.jobs import Task
from tickwork.services.compute.shelf import Shelf
from tickwork.services.compute.wasm.heap import Resident
from tickwork.services.compute.wasm.machine import Job, Machine, Scalar

# wasmtime's bindings are not thread-safe, and a world may run a job while an inline service does.
_TURN = Lock()
# How a grid is sliced never shows in its result, so the steps of a slice can follow the clock.
_SLICE_S = 0.004
_FIRST_STEPS, _STEPS_MIN = 2**18, 2**12


@cache
def _shelf() -> Shelf:
    return Shelf(Machine())


def warm_up() -> None:
    with _TURN:
        _shelf()


class Running:
    """Making one does no work. It must be closed."""

    def __init__(self, task: Task, arrays: Mapping[bytes, bytes | np.ndarray]) -> None:
        self.task, self._arrays = task, arrays
        self.is_in_kernel = self.is_interrupted = False
        # The keys that the arrays which it writes had.
        self.overwritten: list[bytes] = []
        self._residents: list[Resident] = []
        self._written: list[Resident] = []
        self._grid: Job | None = None
        self._steps = _FIRST_STEPS

    def advance(self) -> Result | None:
        """Run one slice. Returns the result after the last."""
        with _TURN:
            try:
                self._grid = self._grid or self._start()
                if self.is_interrupted or not self._slice(self._grid):
                    return None
            except (KernelFault, ContentError) as fault:
                return None if self.is_interrupted else Result(self.task.key, fault=str(fault))
            return self._finish()

    def interrupt(self) -> None:
        """From any thread. It is of no further use."""
        self.is_interrupted = True
        if self._grid:
            self._grid.interrupt()

    def close(self) -> None:
        with _TURN:
            while self._residents:
                _shelf().give_back(self._residents.pop())

    def _start(self) -> Job:
        task, shelf = self.task, _shelf()
        kernel = pick_kernel(compile_source(task.source, task.file), task.kernel)
        arguments: list[Scalar | Resident] = []
        for parameter, given in zip(kernel.parameters, task.arguments, strict=True):
            if not isinstance(given, bytes):
                arguments.append(given)
                continue
            values = np.frombuffer(self._arrays[given], parameter.type)
            if parameter.name in kernel.writes:
                resident = shelf.take(given, values)
                self._written.append(resident)
                self.overwritten.append(given)
            else:
                resident = shelf.lend(given, values, task.due)
            self._residents.append(resident)
            arguments.append(resident)
        return shelf.machine.start(kernel, task.launch, arguments)

    def _finish(self) -> Result:
        key, written = self.task.key, self._written
        result = Result(key, tuple([each.view.tobytes() for each in written]))
        self._residents = [each for each in self._residents if each not in written]
        _shelf().leave({output_key(key, index): each for index, each in enumerate(written)})
        return result

    def _slice(self, grid: Job) -> bool:
        started, self.is_in_kernel = perf_counter(), True
        try:
            is_over = grid.advance(steps=self._steps)
        finally:
            self.is_in_kernel = False
        growth = min(_SLICE_S / max(perf_counter() - started, 1e-6), 8)
        self._steps = max(int(self._steps * growth), _STEPS_MIN)
        return is_over
