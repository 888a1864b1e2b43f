"""`compute`: six kernels on WebAssembly, beside the same source under gcc and beside numpy."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean, median
from time import perf_counter
from unittest.mock import patch

import numpy as np

from tickwork.content.kernels import ir
from tickwork.content.kernels.compiler import compile_source
from tickwork.ops.bench import compute_peers
from tickwork.ops.bench.compute_scenes import SCENES, Scene
from tickwork.ops.bench.measure import Row, race, row
from tickwork.services.compute.wasm import modules
from tickwork.services.compute.wasm.machine import Machine

_SIZES = {
    "vector_add": 2**20,
    "particles": 2**20,
    "nbody": 2048,
    "mandelbrot": 512,
    "stencil": 1024,
    "matrix_product": 256,
}
_GCC = "gcc -O2"
_COMPILE_MS_MAX = 100


def _copied(scene: Scene) -> list[np.ndarray | int | float]:
    return [each.copy() if isinstance(each, np.ndarray) else each for each in scene.arguments]


def _kernel(scene: Scene) -> ir.Kernel:
    return compile_source(scene.path.read_text(), scene.path.name)[scene.name]


def compared_sides(machine: Machine, scene: Scene) -> list[Callable[[], object]]:
    """Ours, gcc's and numpy's, each on arrays of its own, once their results have been compared."""
    kernel = _kernel(scene)
    ours = [machine.upload(a) if isinstance(a, np.ndarray) else a for a in scene.arguments]
    for_gcc, for_numpy = _copied(scene), _copied(scene)
    sides: list[Callable[[], object]] = [
        lambda: machine.start(kernel, scene.launch, ours).advance(),
        compute_peers.under_gcc(scene.path.read_text(), kernel, scene.launch, for_gcc),
        lambda: compute_peers.IN_NUMPY[scene.name](*for_numpy),
    ]
    for side in sides:
        side()
    for our, gcc, numpy in zip(ours, for_gcc, for_numpy, strict=True):
        if not isinstance(our, int | float):
            np.testing.assert_array_equal(our.view, gcc)
            np.testing.assert_allclose(our.view, numpy, rtol=1e-3, atol=1e-2)  # it sums otherwise
    return sides


def _compile_ms(scene: Scene) -> float:
    """From source to something to call, with nothing of the kernel in any cache."""
    times = []
    for turn in range(5):
        with (
            tempfile.TemporaryDirectory() as folder,
            patch.object(modules, "cache_folder", lambda: Path(folder)),
        ):
            source, machine = f"{scene.path.read_text()}// {turn}", Machine()
            started = perf_counter()
            machine.prepare(compile_source(source, scene.path.name)[scene.name], scene.launch.block)
            times.append(perf_counter() - started)
    return median(times) * 1000


def compute() -> Iterator[Row]:
    from tickwork.ops.bench.compute_trip import trip

    times, compile_times = [], []
    for name, size in _SIZES.items():
        scene, label = SCENES[name](size), f"compute-{name.replace('_', '-')}"
        times.append(race(*compared_sides(Machine(), scene)))
        ours_ms, gcc_ms, numpy_ms = times[-1]
        yield row(label, ours_ms, _GCC, gcc_ms)
        yield row(f"{label}-numpy", ours_ms, "numpy", numpy_ms)
        with trip(scene) as once:
            yield row(f"{label}-trip", race(once)[0], _GCC, gcc_ms)
        gcc_compile_ms = compute_peers.compile_ms(scene.path.read_text(), _kernel(scene))
        compile_times.append((_compile_ms(scene), gcc_compile_ms))
    ours_ms, gcc_ms, numpy_ms = map(geometric_mean, zip(*times, strict=True))
    yield row("compute", ours_ms, _GCC, gcc_ms, speedup=1)
    yield row("compute-numpy", ours_ms, "numpy", numpy_ms, speedup=2)
    ours_ms, gcc_ms = max(compile_times)
    yield row("compute-compile", ours_ms, _GCC, gcc_ms, limit_ms=_COMPILE_MS_MAX)
