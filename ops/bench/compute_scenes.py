"""The six kernels that `compute` and `compute-gpu` time, each with its inputs for a size."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tickwork.messages.compute import Launch

_FOLDER = Path(__file__).parent / "kernels"


@dataclass(frozen=True, slots=True)
class Scene:
    # Of the kernel, and of its file.
    name: str
    launch: Launch
    # In the order of its parameters. The arrays are flat.
    arguments: list[np.ndarray | int | float]

    @property
    def path(self) -> Path:
        return _FOLDER / f"{self.name}.cu"


def _line(count: int) -> Launch:
    return Launch((-(-count // 256), 1, 1), (256, 1, 1))


def _square(side: int) -> Launch:
    return Launch((-(-side // 16), -(-side // 16), 1), (16, 16, 1))


def _noise(arrays: int, count: int, low: float, high: float) -> list[np.ndarray]:
    random = np.random.default_rng([arrays, count])
    return [random.uniform(low, high, count).astype(np.float32) for _ in range(arrays)]


def _zeros(arrays: int, count: int) -> list[np.ndarray]:
    return [np.zeros(count, np.float32) for _ in range(arrays)]


def vector_add(count: int) -> Scene:
    return Scene("vector_add", _line(count), [*_noise(2, count, -1, 1), *_zeros(1, count), count])


def particles(count: int) -> Scene:
    places, speeds = _noise(2, count, 0, 100), _noise(2, count, -20, 20)
    return Scene("particles", _line(count), [*places, *speeds[::-1], 1 / 64, count])


def nbody(count: int) -> Scene:
    return Scene("nbody", _line(count), [*_noise(4, count, 1, 10), *_zeros(3, count), count])


def mandelbrot(side: int) -> Scene:
    return Scene("mandelbrot", _square(side), [np.zeros(side * side, np.int32), side, side, 256])


def stencil(side: int) -> Scene:
    heat = _noise(1, side * side, 0, 100)
    return Scene("stencil", _square(side), [*heat, *_zeros(1, side * side), side, side])


def matrix_product(side: int) -> Scene:
    factors = _noise(2, side * side, -1, 1)
    return Scene("matrix_product", _square(side), [*factors, *_zeros(1, side * side), side])


SCENES: dict[str, Callable[[int], Scene]] = {
    scene.__name__: scene
    for scene in (vector_add, particles, nbody, mandelbrot, stencil, matrix_product)
}
