"""The peers of `compute`: a kernel's own source under g++, and the same work in numpy."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

import numpy as np

from tickwork.content.kernels import ir
from tickwork.content.kernels.types import C_NAMES
from tickwork.messages.compute import Launch

# Each thread's place is a member of a local object, and the kernel a method that is inlined into
# the grid loop, so that gcc keeps the indices in registers as it would in a loop written by hand.
_PROGRAM = """
#define __global__ inline __attribute__((always_inline))
#define __device__ inline
#define sqrtf __builtin_sqrtf
#define fabsf __builtin_fabsf
struct Size {{ unsigned x, y, z; }};
struct Thread {{
    Size threadIdx, blockIdx, blockDim, gridDim;
{source}
}};
"""
_GRID_LOOP = """
#define EACH(index, size, axis) for (t.index.axis = 0; t.index.axis < size.axis; t.index.axis++)
extern "C" void launch(const Size* sizes, {declared}) {{
    const Size grid = sizes[0], block = sizes[1];
    Thread t;
    t.gridDim = grid;
    t.blockDim = block;
    EACH(blockIdx, grid, z) EACH(blockIdx, grid, y) EACH(blockIdx, grid, x)
        EACH(threadIdx, block, z) EACH(threadIdx, block, y) EACH(threadIdx, block, x)
            t.{name}({passed});
}}
"""
_COMMAND = ["g++", "-O2", "-ffp-contract=off", "-shared", "-fPIC", "-xc++", "-"]


def _library(source: str, kernel: ir.Kernel) -> ctypes.CDLL:
    types = [C_NAMES[p.type] + "*" * isinstance(p, ir.Array) for p in kernel.parameters]
    text = _PROGRAM.format(source=source.replace('extern "C"', "")) + _GRID_LOOP.format(
        name=kernel.name,
        declared=", ".join(f"{type} a{at}" for at, type in enumerate(types)),
        passed=", ".join(f"a{at}" for at in range(len(types))),
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "peer.so")
        subprocess.run([*_COMMAND, "-o", path], input=text, text=True, check=True)
        return ctypes.CDLL(str(path))


def compile_ms(source: str, kernel: ir.Kernel) -> float:
    started = perf_counter()
    _library(source, kernel)
    return (perf_counter() - started) * 1000


def under_gcc(
    source: str, kernel: ir.Kernel, launch: Launch, arguments: Sequence[np.ndarray | int | float]
) -> Callable[[], object]:
    function = _library(source, kernel).launch
    sizes = (ctypes.c_uint * 6)(*launch.grid, *launch.block)
    passed = [
        argument.ctypes.data_as(ctypes.c_void_p)
        if isinstance(argument, np.ndarray)
        else np.ctypeslib.as_ctypes_type(np.dtype(parameter.type))(argument)
        for parameter, argument in zip(kernel.parameters, arguments, strict=True)
    ]
    return lambda: function(sizes, *passed)


Array = np.ndarray


def vector_add(a: Array, b: Array, c: Array, n: int) -> None:
    np.add(a, b, out=c)


def particles(x: Array, y: Array, vx: Array, vy: Array, dt: float, n: int) -> None:
    vy -= 9.8 * dt
    x += vx * dt
    y += vy * dt
    np.negative(vy, out=vy, where=y < 0)
    np.abs(y, out=y)
    np.negative(vx, out=vx, where=np.abs(x) > 100)


def nbody(
    x: Array, y: Array, z: Array, mass: Array, ax: Array, ay: Array, az: Array, n: int
) -> None:
    for start in range(0, n, 32):  # few enough rows at a time to stay in the cache
        rows = slice(start, start + 32)
        dx, dy, dz = x - x[rows, None], y - y[rows, None], z - z[rows, None]
        squared = dx * dx + dy * dy + dz * dz + 0.01
        pull = mass / (squared * np.sqrt(squared))
        ax[rows], ay[rows], az[rows] = (np.vecdot(d, pull) for d in (dx, dy, dz))


def mandelbrot(turns: Array, width: int, height: int, turns_max: int) -> None:
    """Points leave the arrays as they escape."""
    cx = np.tile(3 * np.arange(width, dtype=np.float32) / width - 2, height)
    cy = np.repeat(2.4 * np.arange(height, dtype=np.float32) / height - 1.2, width)
    x, y, places = np.zeros_like(cx), np.zeros_like(cy), np.arange(cx.size)
    turns[:] = turns_max
    for turn in range(turns_max):
        xx, yy = x * x, y * y
        inside = xx + yy <= 4
        x, y = xx - yy + cx, 2 * x * y + cy
        if not inside.all():
            turns[places[~inside]] = turn
            x, y, cx, cy, places = x[inside], y[inside], cx[inside], cy[inside], places[inside]


def stencil(heat: Array, next: Array, width: int, height: int) -> None:
    heat = heat.reshape(height, width)
    middle = heat[1:-1, 1:-1]
    around = heat[1:-1, :-2] + heat[1:-1, 2:] + heat[:-2, 1:-1] + heat[2:, 1:-1]
    next.reshape(height, width)[1:-1, 1:-1] = middle + 0.2 * (around - 4 * middle)


def matrix_product(a: Array, b: Array, c: Array, n: int) -> None:
    """By BLAS, with all the cores and the widest vectors that it finds."""
    np.matmul(a.reshape(n, n), b.reshape(n, n), out=c.reshape(n, n))


IN_NUMPY: dict[str, Callable[..., None]] = {
    work.__name__: work
    for work in (vector_add, particles, nbody, mandelbrot, stencil, matrix_product)
}
