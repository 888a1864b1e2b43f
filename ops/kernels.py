"""`tickwork kernel`: runs a compute kernel on the arrays of a file, or prints what it becomes."""

import argparse
import json
from pathlib import Path
from time import perf_counter
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from tickwork.content.files import Content
from tickwork.content.kernels import arguments, ir
from tickwork.content.kernels.compiler import compile_source
from tickwork.content.kernels.printing import print_ir
from tickwork.content.user_files import write_atomically
from tickwork.hosts.arrays import as_npz
from tickwork.messages.compute import BUDGET
from tickwork.messages.errors import ContentError

_UNREADABLE = (ValueError, EOFError, MemoryError, BadZipFile, ZlibError)


def run(flags: argparse.Namespace) -> int:
    kernel = arguments.pick_kernel(_kernels(flags.file), flags.kernel)
    launch = arguments.launch_of(
        flags.grid, flags.block, flags.shared_bytes, flags.budget or BUDGET
    )
    arguments.check_launch(kernel, launch)
    arrays = _read_arrays(flags.args) if flags.args else {}
    values = _arguments(kernel, arrays, flags.args or "--args")
    backend = _backend(flags.backend)
    started = perf_counter()
    backend.run(kernel, launch, values)
    spent_ms = (perf_counter() - started) * 1000
    for parameter, value in zip(kernel.parameters, values, strict=True):
        if parameter.name in kernel.writes:
            arrays[parameter.name] = value
    _write_arrays(flags.out, arrays)
    written = sorted(kernel.writes)
    if flags.json:
        result = {"kernel": kernel.name, "backend": flags.backend, "written": written}
        print(json.dumps({**result, "ms": round(spent_ms, 3)}))
    else:
        print(f"{kernel.name} wrote {', '.join(written) or 'nothing'} to {flags.out}")
    return 0


def show(flags: argparse.Namespace) -> int:
    kernels = _kernels(flags.file)
    chosen = [arguments.pick_kernel(kernels, flags.kernel)] if flags.kernel else kernels.values()
    for kernel in chosen:
        if flags.form == "wat":
            from tickwork.services.compute.wasm.emit import to_wat

            print(to_wat(kernel))
        elif flags.form == "wgsl":
            from tickwork.services.render.compute.variant import Variant
            from tickwork.services.render.compute.wgsl import to_wgsl

            launch = arguments.launch_of(1, flags.block, flags.shared_bytes)
            arguments.check_launch(kernel, launch)
            print(to_wgsl(kernel, Variant(block=launch.block, shared_bytes=launch.shared_bytes)))
        else:
            print(print_ir(kernel))
    return 0


def _kernels(name: str) -> dict[str, ir.Kernel]:
    path = Path(name).resolve()
    return compile_source(Content(path.parent).read(path.name).decode(errors="replace"), name)


def _backend(name: str) -> Any:
    if name == "gpu":
        from tickwork.services.render.compute.runner import Runner

        return Runner()
    from tickwork.services.compute.wasm.machine import Machine

    return Machine()


def _arguments(kernel: ir.Kernel, arrays: dict[str, Any], file: str) -> list[Any]:
    if missing := [repr(each.name) for each in kernel.parameters if each.name not in arrays]:
        raise ContentError(
            f"{file}: {arguments.signature(kernel)} needs {', '.join(missing)}, and it has "
            f"{', '.join(arrays) or 'nothing'}. Save each argument under its parameter's name, "
            "outputs too: numpy.savez(file, a=a, out=numpy.zeros_like(a), n=len(a))."
        )
    try:
        return [
            arguments.array_for(kernel, parameter, arrays[parameter.name])
            if isinstance(parameter, ir.Array)
            else arguments.scalar_for(kernel, parameter, arrays[parameter.name])
            for parameter in kernel.parameters
        ]
    except ContentError as error:
        raise ContentError(f"{file}: {error}") from None


def _read_arrays(file: str) -> dict[str, Any]:
    try:
        with open(file, "rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
            return {name: archive[name] for name in archive.files}
    except OSError as error:
        raise ContentError(f"{file}: {error.strerror or error}") from None
    except _UNREADABLE as error:
        raise ContentError(
            f"{file}: it is not an .npz file of numbers ({error}). Write it with numpy.savez."
        ) from None


def _write_arrays(file: str, arrays: dict[str, Any]) -> None:
    try:
        write_atomically(Path(file), as_npz(arrays), durable=False)
    except OSError as error:
        raise ContentError(f"{file}: cannot write it: {error.strerror}") from None
