"""A kernel and its arguments as a shape. Only a GPU buffer can be given to be written."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

from tickwork.content.kernels import ir
from tickwork.content.kernels.arguments import in_order, scalar_for
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.compute import columns
from tickwork.kernel.systems.compute.dispatching import is_rows
from tickwork.kernel.systems.compute.programs import Program, launch_for, refuse_shadowed
from tickwork.kernel.systems.gpu.buffer import GpuBuffer
from tickwork.kernel.systems.gpu.inputs import Inputs
from tickwork.kernel.world import World
from tickwork.messages.drawing import GPU_THREADS_MAX, Compute
from tickwork.messages.errors import ContentError


class Options(NamedTuple):
    threads: Any = None
    grid: Any = None
    block: Any = None
    shared_bytes: Any = 0
    once: Any = False
    over: Any = ()
    without: Any = ()


def compute(
    inputs: Inputs,
    program: Program,
    positional: Sequence[Any],
    named: Mapping[str, Any],
    options: Options,
) -> Compute:
    try:
        kernel = program.kernel
        given = _given(kernel, positional, named)
        given, rows = _with_columns(inputs.world, kernel, given, options)
        threads = options.threads
        if rows is not None and options.grid is None and (threads is None or is_rows(threads)):
            threads = rows
        launch = launch_for(kernel, threads, options.grid, options.block, options.shared_bytes)
        arguments = [
            inputs.argument(kernel, parameter, value)
            if isinstance(parameter, ir.Array)
            else scalar_for(kernel, parameter, value)
            for parameter, value in zip(kernel.parameters, given, strict=True)
        ]
    except ContentError as error:  # which would be told without the game's line
        raise WorldError(str(error)) from None
    if (total := prod(launch.grid) * prod(launch.block)) > GPU_THREADS_MAX:
        raise WorldError(
            f"kernel {kernel.name!r}: a drawing may run {GPU_THREADS_MAX:,} threads a tick, and "
            f"this is {total:,}."
        )
    where = inputs.blob(program.encoded), program.file, kernel.name
    return Compute(0.0, 0.0, *where, launch, tuple(arguments), bool(options.once))


def _given(kernel: ir.Kernel, positional: Sequence[Any], named: Mapping[str, Any]) -> list[Any]:
    refuse_shadowed(kernel, len(positional), Options._fields)
    given = in_order(kernel, positional, named)
    for parameter, value in zip(kernel.parameters, given, strict=True):
        if parameter.name in kernel.writes and not isinstance(value, GpuBuffer):
            raise WorldError(
                f"kernel {kernel.name!r} writes {parameter.name!r}, and was given {_kind(value)} "
                "there. What runs on the GPU can only write a GPU buffer: give it one, or dispatch "
                "the kernel in a tick."
            )
    return given


def _with_columns(
    world: World, kernel: ir.Kernel, given: list[Any], options: Options
) -> tuple[list[Any], int | None]:
    """With numbers in place of the columns' names and of `ROWS`, and the number of rows if any."""
    over, without = (columns.kinds_of(world, each) for each in (options.over, options.without))
    found = {
        place: columns.column_named(world, value, over)
        for place, value in enumerate(given)
        if columns.is_column(value)
    }
    if not (having := dict.fromkeys([*over, *(kind for kind, _ in found.values())])):
        if any(map(is_rows, (*given, options.threads))):
            raise WorldError(
                f"kernel {kernel.name!r}: it is over no entities, so it has no rows. Give a "
                "column, or `over`."
            )
        return given, None
    rows = columns.Selection(world, [*having], without)
    numbers = [rows.count if is_rows(value) else value for value in given]
    for place, (_, field) in found.items():
        if isinstance(kernel.parameters[place], ir.Var) or not field.numeric:
            raise WorldError(
                f"kernel {kernel.name!r}: {kernel.parameters[place].name!r} cannot take the column "
                f"{field.key}. A column of numbers goes to a pointer."
            )
        numbers[place] = rows.values(field)
    return numbers, rows.count


def _kind(value: object) -> str:
    if isinstance(value, Entity):
        return "a buffer of the world"
    return "a column" if columns.is_column(value) else "numbers" if value is not None else "nothing"
