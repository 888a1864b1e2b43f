"""Kernels as people write them give the bits that gcc gives."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from compute.oracle import differences, program_of, under, under_gcc

from tickwork.content.kernels.compiler import compile_source
from tickwork.services.compute.wasm.machine import Machine

SOURCE = Path(__file__).with_name("ordinary.cu").read_text()


def ordinary_programs():
    random = np.random.default_rng(1)
    i32, u32, f32 = np.int32, np.uint32, np.float32

    def reals(count):
        return random.normal(size=count).astype(f32)

    def wholes(count, top=1000):
        return random.integers(top, size=count, dtype=i32)

    starts = np.cumsum([0, *wholes(90, 9)], dtype=i32)
    launches = {
        "saxpy": (4, 256, i32(1001), f32(2.7), reals(1001), reals(1001)),
        "grid_stride": (3, 50, random.normal(size=1001), np.zeros(1001), u32(1001)),
        "reduce": (4, 128, reals(999), reals(4), i32(999)),
        "scan": (3, 64, wholes(384), wholes(384)),
        "histogram": (3, 96, reals(2000), np.zeros(16, u32), i32(2000)),
        "extremes": (5, 64, wholes(301) - 500, np.zeros(2, i32), i32(301)),
        "transpose": ((4, 3), (8, 8), reals(29 * 19), reals(29 * 19), i32(29), i32(19)),
        "matmul": ((3, 3), (8, 8), reals(441), reals(441), reals(441), i32(21)),
        "blur": ((2, 5), (16, 4), reals(29 * 19), reals(29 * 19), i32(29), i32(19)),
        "life": ((5, 4), (6, 5), reals(29 * 19) > 0.3, reals(29 * 19) > 0, i32(29), i32(19)),
        "heat": ((3, 3, 5), (4, 4, 2), reals(1000), reals(1000), i32(10), f32(0.1)),
        "bitonic": (2, 128, reals(256)),
        "gaussians": (4, 100, reals(800), u32(2**32 - 5)),
        "mandelbrot": ((2, 2), (16, 16), wholes(29 * 19), i32(29), i32(19), i32(200)),
        "nbody": (2, 64, reals(303), reals(303), i32(101)),
        "particles": (2, 128, reals(250), reals(250), wholes(250), i32(250), f32(0.1), np.True_),
        "search": (2, 64, np.sort(wholes(300)), i32(300), wholes(128)),
        "sparse": (
            3,
            32,
            starts,
            wholes(starts[-1], 50),
            reals(starts[-1]),
            reals(50),
            reals(90),
            i32(90),
        ),
        "median": (2, 64, reals(120), reals(116), i32(120)),
        "softmax": (2, 15, reals(30 * 11) * 30, i32(11)),
        "collatz": (2, 99, np.zeros(198, u32)),
        "paint": ((2, 16), 32, np.zeros(1024, u32), i32(64), f32(1.3)),
    }
    return {
        name: program_of(SOURCE, name, *launch, shared_bytes=512 * (name == "reduce"))
        for name, launch in launches.items()
    }


PROGRAMS = ordinary_programs()


@pytest.fixture(scope="module")
def expected():
    return dict(zip(PROGRAMS, under_gcc(list(PROGRAMS.values()), "-O2"), strict=True))


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_ordinary_kernel_agrees_with_gcc(name, expected):
    program = PROGRAMS[name]
    assert differences(under(Machine(), program), expected[name]) == []
    assert differences(program.arguments, expected[name])


def test_every_ordinary_kernel_is_run():
    assert set(compile_source(SOURCE, "program.cu")) == set(PROGRAMS)


def test_the_oracle_keeps_barriers(expected):
    values, sums = expected["scan"]
    assert (sums.reshape(3, -1) + values.reshape(3, -1) == values.reshape(3, -1).cumsum(1)).all()
    (given,) = PROGRAMS["bitonic"].arguments
    assert (expected["bitonic"][0].reshape(2, -1) == np.sort(given.reshape(2, -1))).all()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("saxpy", "a * x[i] + y[i]", "fmaf(a, x[i], y[i])"),
        ("nbody", "d[k] * inv * inv * inv", "d[k] * (inv * inv * inv)"),
        ("particles", "9.81f", "9.81"),
    ],
)
def test_one_rounding_more_or_less_is_noticed(name, old, new, expected):
    changed = replace(PROGRAMS[name], source=SOURCE.replace(old, new))
    assert differences(under(Machine(), changed), expected[name])
