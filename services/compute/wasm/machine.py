"""Runs kernels on wasmtime. One thread at a time may use a machine, except to interrupt it."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
import wasmtime
from numpy.typing import DTypeLike

from tickwork.content.kernels import ir
from tickwork.content.kernels.arguments import check_dtype, check_launch, in_order, scalar_for
from tickwork.content.kernels.types import BYTES
from tickwork.messages.compute import KernelFault, Launch, Size
from tickwork.messages.errors import ContentError
from tickwork.services.compute.wasm import layout
from tickwork.services.compute.wasm.aliases import first_names
from tickwork.services.compute.wasm.code import Site
from tickwork.services.compute.wasm.emit import in_rows, translate
from tickwork.services.compute.wasm.faults import fault_of
from tickwork.services.compute.wasm.heap import Heap, Resident
from tickwork.services.compute.wasm.modules import compiled, instantiated

Scalar = bool | int | float | np.generic
# An array stands for a buffer only in `Machine.run`.
Argument = Scalar | Resident | np.ndarray
PROGRAMS_MAX = 256
# More memory than this is given back once it is mostly unused.
_SPARE_BYTES_MAX = 2**29
_ALL_STEPS = 2**62
_FORMATS = {"bool": "?7x", "int32": "i4x", "uint32": "I4x", "float32": "f4x", "float64": "d"}
# From `layout.STEPS`: the steps left, those at which to pause, the next block, a fault's site.
_PROGRESS = struct.Struct("<qq3II")
_INT64 = struct.Struct("<q")


@dataclass(frozen=True, slots=True, eq=False)
class _Program:
    kernel: ir.Kernel
    module: wasmtime.Module
    sites: tuple[Site, ...]
    # From `layout.GRID`: the launch, then the arguments.
    launch: struct.Struct
    # Each constant array's address and bytes.
    constants: tuple[tuple[int, bytes], ...]


class Job:
    """One launch, run in slices. To cancel it, drop it."""

    def __init__(
        self,
        machine: "Machine",
        program: _Program,
        launch: Launch,
        arguments: Sequence[Argument],
    ) -> None:
        self._machine, self._program, self._launch = machine, program, launch
        self._buffers: dict[str, Resident] = {}
        values: list[object] = []
        kernel = program.kernel
        for parameter, argument in zip(kernel.parameters, arguments, strict=True):
            if isinstance(parameter, ir.Var):
                values.append(scalar_for(kernel, parameter, argument))
            else:
                if not isinstance(argument, Resident):
                    raise ContentError(
                        f"kernel {kernel.name!r}: {parameter.name!r} needs a buffer."
                    )
                check_dtype(kernel, parameter, argument.dtype)
                self._buffers[parameter.name] = argument
                values += argument.address, argument.length
        self._header = program.launch.pack(
            *launch.grid, *launch.block, launch.shared_bytes, *values
        )
        self._steps, self._block = launch.budget, [0, 0, 0]
        self._done = 0 in launch.grid
        self._interrupted = False
        self._fault: KernelFault | None = None

    def advance(self, steps: int = _ALL_STEPS) -> bool:
        """Run whole blocks, at least one, until `steps` of the budget are used. True at the end.

        A `KernelFault` leaves the buffers partly written.
        """
        if not (self._done or self._fault):
            self._slice(steps)
        if self._fault:
            raise self._fault
        return self._done

    def interrupt(self) -> None:
        """From any thread: make `advance` raise `KernelFault` soon, even inside one block."""
        with self._machine._lock:
            self._interrupted = True
            if self._machine._running is self:
                _INT64.pack_into(self._machine._heap.bytes, layout.FLOOR, 2**63 - 1)

    def _slice(self, steps: int) -> None:
        machine, program = self._machine, self._program
        assert all(buffer.address for buffer in self._buffers.values()), "a buffer was freed"
        run = machine._function(program)
        memory = machine._heap.bytes
        for address, data in (*program.constants, (layout.GRID, self._header)):
            memory[address : address + len(data)] = data
        _PROGRESS.pack_into(memory, layout.STEPS, self._steps, self._steps - steps, *self._block, 0)
        with machine._lock:
            machine._running = self
            _INT64.pack_into(memory, layout.FLOOR, 2**63 - 1 if self._interrupted else 0)
        try:
            run()
        finally:
            with machine._lock:
                machine._running = None
        self._steps, _, *self._block, site = _PROGRESS.unpack_from(memory, layout.STEPS)
        self._done = self._block[2] == self._launch.grid[2]
        if site:
            self._fault = self._fault_in(memory)

    def _fault_in(self, memory: memoryview) -> KernelFault:
        kernel, launch = self._program.kernel, self._launch
        if self._interrupted:
            return KernelFault(f"{kernel.file}: kernel {kernel.name!r} was interrupted.")
        lengths = {name: buffer.length for name, buffer in self._buffers.items()}
        for array in kernel.arrays:
            lengths[array.name] = array.length or launch.shared_bytes // BYTES[array.type]
        return fault_of(memory, kernel, launch, self._program.sites, lengths)


class Machine:
    def __init__(self) -> None:
        self._heap = Heap()
        # By the id of a kernel, which its program keeps alive, with the latest used last.
        self._programs: dict[tuple[int, bool], _Program] = {}
        self._functions: dict[_Program, Callable[[], None]] = {}
        self._lock = Lock()
        self._running: Job | None = None

    def allocate(self, dtype: DTypeLike, length: int) -> Resident:
        """Of zeros."""
        buffer = self._uncleared(np.dtype(dtype), length)
        buffer.view.fill(0)
        return buffer

    def upload(self, array: np.ndarray) -> Resident:
        buffer = self._uncleared(array.dtype, array.size)
        buffer.view.reshape(array.shape)[...] = array
        return buffer

    def free(self, buffer: Resident) -> None:
        heap = self._heap
        if buffer.address:
            heap.give_back(buffer.address)
            buffer.address = 0
        if len(heap.bytes) > max(_SPARE_BYTES_MAX, 4 * heap.end):
            self._renew()

    def prepare(self, kernel: ir.Kernel, block: Size = (1, 1, 1)) -> None:
        """Compile now what a launch with such blocks will need."""
        self._function(self._program(kernel, block))

    def start(self, kernel: ir.Kernel, launch: Launch, arguments: Sequence[Argument]) -> Job:
        check_launch(kernel, launch)
        if len(arguments) != len(kernel.parameters):
            in_order(kernel, arguments)  # for its message
        return Job(self, self._program(kernel, launch.block), launch, arguments)

    def run(self, kernel: ir.Kernel, launch: Launch, arguments: Sequence[Argument]) -> None:
        """To the end. Written numpy arrays change in place, unless there is a `KernelFault`."""
        in_order(kernel, arguments, {})
        arrays = {
            parameter.name: argument
            for parameter, argument in zip(kernel.parameters, arguments, strict=True)
            if isinstance(parameter, ir.Array) and isinstance(argument, np.ndarray)
        }
        firsts = first_names(kernel, arrays)
        copies: dict[str, Resident] = {}
        try:
            for name in dict.fromkeys(firsts.values()):
                copies[name] = self.upload(arrays[name])
            placed = [
                copies[firsts[parameter.name]]
                if isinstance(argument, np.ndarray) and parameter.name in firsts
                else argument
                for parameter, argument in zip(kernel.parameters, arguments, strict=True)
            ]
            self.start(kernel, launch, placed).advance()
            for name in kernel.writes & arrays.keys():
                arrays[name][...] = copies[firsts[name]].view.reshape(arrays[name].shape)
        finally:
            for buffer in copies.values():
                self.free(buffer)

    def _uncleared(self, dtype: np.dtype, length: int) -> Resident:
        assert length >= 0 and not dtype.hasobject
        return Resident(self._heap, self._heap.take(length * dtype.itemsize), dtype, length)

    def _program(self, kernel: ir.Kernel, block: Size) -> _Program:
        key = id(kernel), in_rows(block)
        program = self._programs.pop(key, None) or _program_of(kernel, key[1])
        self._programs[key] = program
        if len(self._programs) > PROGRAMS_MAX:
            del self._programs[next(iter(self._programs))]
        return program

    def _function(self, program: _Program) -> Callable[[], None]:
        if program not in self._functions:
            if len(self._functions) >= 2 * PROGRAMS_MAX:
                self._renew()
            heap = self._heap
            self._functions[program] = instantiated(program.module, heap.store, heap.memory)
        return self._functions[program]

    def _renew(self) -> None:
        self._functions.clear()
        self._heap.renew()


def _program_of(kernel: ir.Kernel, rows: bool) -> _Program:
    translation = translate(kernel, rows)
    formats = ["II" if isinstance(p, ir.Array) else _FORMATS[p.type] for p in kernel.parameters]
    constants = tuple(
        (translation.places.addresses[array.name], np.array(array.values, array.type).tobytes())
        for array in kernel.arrays
        if array.space == "constant"
    )
    launch = struct.Struct(f"<7I4x{''.join(formats)}")
    return _Program(kernel, compiled(translation.wat), translation.sites, launch, constants)
