"""Runs kernels on the graphics device. What it cannot run raises `ContentError`."""

import weakref
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from tickwork.content.kernels import ir
from tickwork.content.kernels.arguments import check_dtype, check_launch, in_order, scalar_for
from tickwork.messages.compute import KernelFault, Launch, Size
from tickwork.messages.errors import ContentError
from tickwork.services.render.compute import native
from tickwork.services.render.compute.pipeline import Pipeline
from tickwork.services.render.compute.resident import Resident, create_resident
from tickwork.services.render.compute.variant import TURNS_MAX, Abilities, Variant, abilities_of
from tickwork.services.render.gpu import Gpu, open_gpu

PIPELINES_MAX = 128
_BIND_GROUPS_MAX = 1024
Scalar = bool | int | float


@dataclass(slots=True)
class Dispatch(native.Command):
    """A launch with its arguments, which can be run any number of times."""

    pipeline: Pipeline
    turns: int

    def record(self, encoder: Any) -> None:
        native.record(encoder, [self])


class Runner:
    def __init__(self, gpu: Gpu | None = None, abilities: Abilities | None = None) -> None:
        self.gpu = gpu or open_gpu()
        self._abilities = abilities or abilities_of(self.gpu)
        self._groups_max = self.gpu.device.limits["max-compute-workgroups-per-dimension"]
        # By a kernel's identity, since hashing one takes long. Each holds on to its kernel.
        self._pipelines: OrderedDict[tuple[int, Variant], Pipeline] = OrderedDict()
        self._bind_groups: dict[tuple[object, ...], Any] = {}
        self._watched: weakref.WeakSet[Resident] = weakref.WeakSet()
        self._unread: dict[Pipeline, int] = {}

    def create(self, type: ir.Type, length: int) -> Resident:
        return create_resident(self.gpu, type, length)

    def upload(self, array: np.ndarray) -> Resident:
        resident = self.create(array.dtype.name, array.size)  # type: ignore[arg-type]
        resident.write(array)
        return resident

    def run(
        self, kernel: ir.Kernel, launch: Launch, arguments: Sequence[Scalar | np.ndarray]
    ) -> None:
        """Changes the written arrays in place, or raises `KernelFault` and changes none."""
        given: list[Any] = in_order(kernel, arguments)
        arrays = _arrays(kernel, given)
        uploaded: dict[object, Resident] = {}
        for number, array in arrays.items():
            if (view := _view(array)) not in uploaded:
                uploaded[view] = self.upload(array)
            given[number] = uploaded[view]
        dispatch = self.prepare(kernel, launch, given, checked=True)
        self.submit(dispatch)
        turns = self._unread.pop(dispatch.pipeline, 0)
        if turns and (fault := dispatch.pipeline.take_fault(turns)):
            raise fault
        for number, array in arrays.items():
            if kernel.parameters[number].name in kernel.writes:
                given[number].read_into(array)

    def submit(self, *dispatches: Dispatch) -> None:
        """They run in order. It does not wait for them."""
        native.submit(self.gpu, dispatches)

    def dispatch(
        self,
        encoder: Any,
        kernel: ir.Kernel,
        launch: Launch,
        arguments: Sequence[Scalar | Resident],
        checked: bool = False,
    ) -> None:
        self.prepare(kernel, launch, arguments, checked).record(encoder)

    def prepare(
        self,
        kernel: ir.Kernel,
        launch: Launch,
        arguments: Sequence[Scalar | Resident],
        checked: bool = False,
    ) -> Dispatch:
        """Unless `checked`, a bad index or a zero divisor only gives a meaningless number."""
        check_launch(kernel, launch)
        given: Sequence[Any] = arguments
        if len(given) != len(kernel.parameters):
            in_order(kernel, given)  # says what is wrong
        groups = self._groups(launch.grid)
        variant = Variant(
            launch.block,
            launch.shared_bytes,
            groups != launch.grid,
            checked,
            *_sharing(kernel, given),
        )
        pipeline = self._pipeline(kernel, variant)
        shader, turns = pipeline.shader, min(launch.budget, TURNS_MAX + 1)
        scalars = [scalar_for(kernel, kernel.parameters[n], given[n]) for n in shader.scalars]  # type: ignore[arg-type]
        packed = shader.launch.pack(*scalars, *launch.grid, turns)
        residents = [given[binding.parameter] for binding in shader.buffers]
        if shader.sites:
            self._unread[pipeline] = turns
        if shader.is_immediate:
            group = self._bind_group(pipeline, residents)
        else:
            uniform = self.gpu.device.create_buffer_with_data(data=packed, usage="UNIFORM")
            group, packed = pipeline.bind([one.buffer for one in residents], [uniform]), b""
        return Dispatch(pipeline.compiled, group, packed, groups, pipeline, turns)

    def faults(self) -> list[KernelFault]:
        """Of the dispatches prepared since the last call, waiting for any that could fail.

        A kernel that has failed ends at its first loop until this has reported it.
        """
        faults = [pipeline.take_fault(turns) for pipeline, turns in self._unread.items()]
        self._unread.clear()
        return [fault for fault in faults if fault]

    def _groups(self, grid: Size) -> Size:
        if max(grid) <= self._groups_max:
            return grid
        rows = -(-prod(grid) // self._groups_max)
        return -(-prod(grid) // max(rows, 1)), rows, 1

    def _pipeline(self, kernel: ir.Kernel, variant: Variant) -> Pipeline:
        key = id(kernel), variant
        if pipeline := self._pipelines.get(key):
            self._pipelines.move_to_end(key)
            return pipeline
        pipeline = self._pipelines[key] = Pipeline(self.gpu, kernel, variant, self._abilities)
        if len(self._pipelines) > PIPELINES_MAX:
            self._unread.pop(self._pipelines.popitem(last=False)[1], None)
            self._bind_groups.clear()
        return pipeline

    def _bind_group(self, pipeline: Pipeline, residents: list[Resident]) -> Any:
        key = pipeline, *[resident.serial for resident in residents]
        if group := self._bind_groups.get(key):
            return group
        if len(self._bind_groups) >= _BIND_GROUPS_MAX:
            self._bind_groups.clear()
        for resident in residents:
            if resident not in self._watched:  # a bind group keeps its buffers' memory
                self._watched.add(resident)
                weakref.finalize(resident, self._bind_groups.clear)
        group = self._bind_groups[key] = pipeline.bind([one.buffer for one in residents])
        return group


def _sharing(
    kernel: ir.Kernel, given: Sequence[Any]
) -> tuple[tuple[tuple[str, str], ...], tuple[str, ...]]:
    """A `Variant`'s aliases and empty buffers."""
    homes: dict[Any, str] = {}
    aliases, empty = [], []
    for parameter, resident in zip(kernel.parameters, given, strict=True):
        if isinstance(parameter, ir.Array):
            if resident.type != parameter.type:
                check_dtype(kernel, parameter, resident.type)
            if (home := homes.setdefault(resident.buffer, parameter.name)) != parameter.name:
                aliases.append((parameter.name, home))
            if not resident.length:
                empty.append(parameter.name)
    return tuple(aliases), tuple(empty)


def _view(array: np.ndarray) -> object:
    """Equal for arrays that are the same items in the same order."""
    layout = array.size if array.flags.c_contiguous else (array.shape, array.strides)
    return array.ctypes.data, array.dtype, layout


def _arrays(kernel: ir.Kernel, given: list[Any]) -> dict[int, np.ndarray]:
    """The buffers among the arguments, checked, by their places."""
    arrays: dict[int, np.ndarray] = {}
    for number, parameter in enumerate(kernel.parameters):
        if not isinstance(parameter, ir.Array):
            continue
        array = np.asarray(given[number])
        check_dtype(kernel, parameter, array.dtype)
        if parameter.name in kernel.writes and not array.flags.writeable:
            raise ContentError(
                f"{kernel.file}: kernel {kernel.name!r} writes {parameter.name!r}, but that array "
                "is read-only. Pass a copy."
            )
        for earlier, other in arrays.items():
            names = kernel.parameters[earlier].name, parameter.name
            is_written = not kernel.writes.isdisjoint(names)
            if is_written and _view(other) != _view(array) and np.shares_memory(other, array):
                raise ContentError(
                    f"kernel {kernel.name!r}: {names[0]!r} and {names[1]!r} partly overlap. "
                    "Give the same array for both, or separate ones."
                )
        arrays[number] = array
    return arrays
