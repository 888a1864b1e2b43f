"""Kernels as tutorials write them give what numpy does."""

from pathlib import Path

import numpy as np
import pytest

from tickwork.content.kernels.arguments import launch_of
from tickwork.content.kernels.compiler import compile_source
from tickwork.services.compute.wasm.machine import Machine

f32, i32 = np.float32, np.int32


@pytest.fixture(scope="module")
def run():
    kernels = compile_source(Path(__file__).with_name("tutorials.cu").read_text(), "tutorials.cu")
    machine = Machine()

    def run(name, grid, block, *arguments, shared=0):
        """Gives the last buffer that the kernel writes."""
        kernel = kernels[name]
        machine.run(kernel, launch_of(grid, block, shared), arguments)
        given = zip(kernel.parameters, arguments, strict=True)
        return [value for parameter, value in given if parameter.name in kernel.writes][-1]

    return run


def numbers(count, dtype=f32, seed=0):
    return np.random.default_rng(seed).integers(0, 100, count).astype(dtype)


def test_vectors_and_matrices(run):
    a, b = numbers(256), numbers(256, seed=1)
    assert (run("saxpy", 2, 32, 256, 2.0, a, b.copy()) == 2 * a + b).all()
    assert (run("MatAdd", 1, (16, 16), a, b, np.zeros(256, f32)) == a + b).all()
    product = a[:100].reshape(10, 10) @ b[:100].reshape(10, 10)
    assert (run("matmul", (2, 2), (8, 8), a, b, np.zeros(100, f32), 10) == product.ravel()).all()
    turned = run("transpose", (2, 2), (8, 8), np.zeros(256, f32), a)
    assert (turned == a.reshape(16, 16).T.ravel()).all()
    assert run("dot", 2, 64, a, b, np.zeros(1, f32), 256) == a @ b
    sparse = i32([0, 2, 3]), i32([0, 2, 1]), np.float64([1, 2, 3]), np.float64([4, 5, 6])
    assert run("spmv", 1, 8, 2, *sparse, np.zeros(2)).tolist() == [16, 15]


def test_shared_memory(run):
    a = numbers(134, i32)
    assert run("reduce", 2, 64, a, np.zeros(2, i32), 134, shared=256).sum() == a.sum()
    assert (run("scan", 1, 64, np.zeros(64, i32), a, 64) == a[:64].cumsum()).all()
    sums = np.convolve(a, np.ones(7), "valid")
    assert (run("stencil_1d", 2, 64, a, np.zeros(128, i32)) == sums).all()
    counts = run("histogram", 2, 64, a.astype(np.uint32), 134, np.zeros(64, np.uint32))
    assert (counts == np.bincount(a % 64, minlength=64)).all()
    assert (run("bitonic", 1, 64, a[:64].copy(), shared=256) == np.sort(a[:64])).all()
    assert run("monte_carlo", 1, 64, np.zeros(1, i32), 500) / 8000 == pytest.approx(np.pi, abs=0.05)


def test_pictures(run):
    step = np.tile(f32([0, 0, 1, 1]), 3)
    assert run("sobel", 1, (8, 8), step, np.zeros(12, f32), 4, 3).tolist() == [0, 0.5, 0.5, 0] * 3
    blinker = np.zeros((5, 5), bool)
    blinker[2, 1:4] = True
    assert (
        run("life", 1, (5, 5), blinker.ravel(), np.zeros(25, bool), 5, 5) == blinker.T.ravel()
    ).all()
    escapes = run("mandelbrot", 6, 6, np.zeros(36, i32), 6, 50).reshape(6, 6)
    assert escapes[3].tolist() == [50, 50, 50, 50, 50, 4]


def test_numerics(run):
    p = numbers((8, 3))
    apart = p[None] - p[:, None]
    force = (apart / ((apart**2).sum(2, keepdims=True) + 0.01) ** 1.5).sum(1)
    found = run("bodyForce", 1, 32, p.ravel(), np.zeros(24, f32), 1.0, 8)
    assert found == pytest.approx(force.ravel(), rel=1e-4)
    rows = np.exp(p / 50) / np.exp(p / 50).sum(1, keepdims=True)
    found = run("softmax", 1, 8, p.ravel() / 50, np.zeros(24, f32), 3)
    assert found == pytest.approx(rows.ravel(), rel=1e-5)
    ordered, keys = np.sort(numbers(50, i32)), numbers(9, i32, seed=1)
    assert (run("search", 1, 9, ordered, 50, keys, keys.copy()) == ordered.searchsorted(keys)).all()
    assert run("rotate", 1, 1, f32([2]), f32([0]), 30.0) == pytest.approx([1])
