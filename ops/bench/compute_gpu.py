"""Six kernels on wgpu, beside the same source under CUDA.

Both sides are timed by the host's clock, from Python, until the device has finished. A kernel's
first row is one dispatch on resident buffers, `queued` is each of many before one wait, and `trip`
uploads the arrays, runs it and downloads what it wrote.
"""

import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from statistics import geometric_mean
from typing import Any

import numpy as np

from tickwork.content.kernels import ir
from tickwork.content.kernels.compiler import compile_source
from tickwork.messages.errors import GameFault
from tickwork.ops.bench.compute_scenes import SCENES, Scene
from tickwork.ops.bench.measure import Row, race, row
from tickwork.services.render.compute.runner import Runner

SIZES = {
    "vector_add": 2**24,
    "particles": 2**24,
    "nbody": 2**16,
    "mandelbrot": 4096,
    "stencil": 4096,
    "matrix_product": 2048,
}
_QUEUED = 32
_SLOWER_MAX = 1.5


class Ours:
    def __init__(self, runner: Runner, kernel: ir.Kernel, scene: Scene) -> None:
        self._runner, self._kernel, self._launch = runner, kernel, scene.launch
        self.arrays = _each_array(np.copy, scene.arguments)
        self._resident = _each_array(runner.upload, scene.arguments)

    def dispatch(self, times: int = 1) -> None:
        runner = self._runner
        for _ in range(times):
            runner.submit(runner.prepare(self._kernel, self._launch, self._resident))
        while runner.gpu.is_busy():  # CUDA's wait spins too
            pass

    def trip(self) -> None:
        self._runner.run(self._kernel, self._launch, self.arrays)

    def read(self, place: int) -> np.ndarray:
        return np.asarray(self._resident[place].read())


class Cuda:
    def __init__(self, cupy: Any, scene: Scene, written: list[int]) -> None:
        self._cupy, self._launch, self._written = cupy, scene.launch, written
        self._kernel = cupy.RawKernel(scene.path.read_text("utf-8"), scene.name)
        self._device = cupy.cuda.Device()
        narrow: dict[type, Any] = {int: np.int32, float: np.float32}
        self._arrays = [narrow.get(type(one), np.copy)(one) for one in scene.arguments]
        self._resident = tuple(_each_array(cupy.asarray, self._arrays))

    def dispatch(self, times: int = 1) -> None:
        for _ in range(times):
            self._kernel(self._launch.grid, self._launch.block, self._resident)
        self._device.synchronize()

    def trip(self) -> None:
        uploaded = tuple(_each_array(self._cupy.asarray, self._arrays))
        self._kernel(self._launch.grid, self._launch.block, uploaded)
        for place in self._written:
            uploaded[place].get(out=self._arrays[place])

    def read(self, place: int) -> np.ndarray:
        return np.asarray(self._resident[place].get())


def compute_gpu() -> Iterator[Row]:
    try:
        cupy = import_module("cupy")
        cupy.cuda.runtime.getDeviceCount()
    except (ImportError, RuntimeError) as error:
        return _skip(f"it needs an NVIDIA GPU, CUDA and the package CuPy ({error})")
    runner = Runner()
    if runner.gpu.is_software:
        return _skip("wgpu found only a software adapter. Install the GPU's Vulkan driver")
    times = []
    for name, size in SIZES.items():
        times.append(_race(runner, cupy, SCENES[name](size)))
        for way, (ours_ms, cuda_ms) in times[-1].items():
            yield row(f"gpu-{name}{way}", ours_ms, "cupy", cuda_ms)
    for way in times[0]:
        ours_ms, cuda_ms = map(geometric_mean, zip(*(one[way] for one in times), strict=True))
        floor = 0 if way else round(1 / _SLOWER_MAX, 3)
        yield row(f"compute-gpu{way}", ours_ms, "cupy", cuda_ms, speedup=floor)


def _skip(cause: str) -> None:
    print(f"compute-gpu was not run: {cause}.", file=sys.stderr)


def _race(runner: Runner, cupy: Any, scene: Scene) -> dict[str, list[float]]:
    kernel = compile_source(scene.path.read_text("utf-8"), scene.path.name)[scene.name]
    written = [place for place, one in enumerate(kernel.parameters) if one.name in kernel.writes]
    ours, cuda = Ours(runner, kernel, scene), Cuda(cupy, scene, written)
    ours.dispatch()
    ours.trip()
    cuda.dispatch()
    for place in written:
        for result in ours.read(place), ours.arrays[place]:
            _compare(scene.name, result, cuda.read(place))
    queued = race(lambda: ours.dispatch(_QUEUED), lambda: cuda.dispatch(_QUEUED))
    return {
        "": race(ours.dispatch, cuda.dispatch),
        "-queued": [ms / _QUEUED for ms in queued],
        "-trip": race(ours.trip, cuda.trip),
    }


def _compare(name: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    """A few may differ, as where one rounding decides whether a point escapes."""
    differing = 1 - np.isclose(ours, theirs, rtol=0, atol=1e-4 * np.abs(theirs).max()).mean()
    if differing > 0.005:
        raise GameFault(f"compute-gpu: {differing:.1%} of {name}'s results differ from CUDA's.")


def _each_array(convert: Callable[[np.ndarray], Any], arguments: list[Any]) -> list[Any]:
    return [convert(one) if isinstance(one, np.ndarray) else one for one in arguments]
