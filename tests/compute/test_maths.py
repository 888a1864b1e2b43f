"""The maths functions of kernels: how near they are, and that their bits never change."""

import hashlib
import re

import numpy as np
import pytest
from compute.accuracy import DTYPES, arguments, arity, calling, worst
from compute.oracle import EXACT, INEXACT, bits, differences, program_of, under, under_gcc
from manual.pages import snippets, text_of

from tickwork.content.kernels.functions import FUNCTIONS
from tickwork.messages import maths
from tickwork.services.compute.wasm.machine import Machine

MANUAL = text_of("kernel-maths")
# Worlds and recordings depend on these, so they may never change.
PINNED = {
    "rsqrt": "307798459291", "cbrt": "2581aacc6456", "sin": "d86c13daf029", "cos": "087b858cf186",
    "tan": "875a325a1144", "sinpi": "b689fb0b2295", "cospi": "66fee58d1f06", "asin": "49bca589bf40",
    "acos": "cfd2964aa703", "atan": "b993d5e09216", "sinh": "4f4682732da3", "cosh": "6136257eab7d",
    "tanh": "a8e6fdf0adae", "asinh": "ec8774822484", "acosh": "f92198539d56",
    "atanh": "fcad8c4c63d5", "exp": "cb325a78c1c5", "exp2": "22d36806f65f", "exp10": "2a211ee39acf",
    "expm1": "aede292dbeb6", "log": "14714b8b5656", "log2": "d5c44b27a8c5", "log10": "d434405d0c4f",
    "log1p": "66817b8986cf", "erf": "799a8783ce8f", "erfc": "7d12302847b7", "hypot": "31addd714dca",
    "atan2": "15dab4ea48d4", "pow": "d0c706614901",
}  # fmt: skip


@pytest.fixture(scope="module")
def run():
    machine = Machine()
    return lambda program: under(machine, program)


def test_the_manuals_kernel_runs(run):
    source = snippets("kernel-maths", "c")[0]
    (height,) = run(program_of(source, "ripple", 1, 64, np.zeros(64, np.float32)))
    distance = np.arange(64) / 8
    assert height == pytest.approx(np.exp(-distance) * np.cos(distance * 3), rel=1e-6)


def stated_errors():
    rows = re.findall(r"^\| (`.*`) \| ([\d.]+) \| ([\d.]+) \|", MANUAL, re.M)
    return {
        name: {"float": float(single), "double": float(double)}
        for names, single, double in rows
        for name in re.findall(r"`(\w+)`", names)
    }


@pytest.mark.parametrize("name", INEXACT)
def test_a_function_is_within_the_error_that_the_manual_states(name, run):
    for real, stated in stated_errors()[name].items():
        error, at = worst(run, name, real, 2000)
        assert 0.4 < error <= stated, (real, at)


@pytest.mark.parametrize("name", INEXACT)
def test_a_function_keeps_its_bits(name, run):
    digest = hashlib.blake2b(digest_size=6)
    for dtype in DTYPES.values():
        digest.update(bits(run(calling(name, *arguments(dtype, arity(name), 2000)))[0]).tobytes())
    assert digest.hexdigest() == PINNED[name]


@pytest.mark.parametrize("name", sorted(set(maths.__all__) & set(FUNCTIONS)))
def test_a_double_function_gives_the_bits_of_tw_math(name, run):
    columns = arguments(np.float64, arity(name), 2000)
    assert differences(run(calling(name, *columns))[:1], [getattr(maths, name)(*columns)]) == []


def hard_sums(dtype, count, random):
    """For `fma`: sums that cancel, that land on or beside a tie, and that end up subnormal."""
    info = np.finfo(dtype)

    def short(digits, exponents):
        size = random.integers(1, 2 ** random.integers(1, digits + 1, count)) | 1
        return np.ldexp(np.frexp(size * random.choice([-1.0, 1.0], count))[0], exponents).astype(
            dtype
        )

    def near(middle, reach):
        return middle + random.integers(-reach, reach + 1, count)

    digits = info.nmant + 1
    for scale in 0, info.minexp - digits // 2, info.maxexp:
        a, b = short(digits, near(scale // 2, 6)), short(digits, near(scale // 2, 6))
        yield a, b, -a * b
        yield a, b, short(digits, near(scale, 3 * digits))
        yield a, b, short(2, near(info.minexp, digits))
        yield (
            a,
            (1 / a * np.ldexp(1.0, near(scale - digits, 2))).astype(dtype),
            short(digits, near(scale, 1)),
        )


def exact_programs(count=1000, seed=0):
    random = np.random.default_rng(seed)
    for dtype in DTYPES.values():
        for name in [*EXACT, "fmin", "fmax", "isnan", "isinf", "isfinite", "signbit"]:
            columns = arguments(dtype, arity(name), count, seed)
            if name == "copysign":
                columns[1][np.isnan(columns[1])] = np.nan
            yield calling(name, *columns)
        with np.errstate(all="ignore"):
            yield calling(
                "fma", *map(np.concatenate, zip(*hard_sums(dtype, count, random), strict=True))
            )
        (x,) = arguments(dtype, 1, count, seed)
        shifts = random.integers(
            -(2 ** random.integers(13, size=len(x))), 2 ** random.integers(13, size=len(x))
        )
        shifts[::50], shifts[1::50] = 2**31 - 1, -(2**31)
        yield calling("ldexp", x, shifts.astype(np.int32))
    yield calling("__saturatef", *arguments(np.float32, 1, count, seed))
    words = random.integers(2**32, size=count) >> random.integers(32, size=count)
    words = np.array(
        [*words, *(2**bit - less for bit in range(32) for less in (0, 1)), 2**32 - 1], np.uint32
    )
    yield from (calling(name, words) for name in ("__popc", "__clz", "__ffs", "__brev"))
    yield calling("__umulhi", ~words, random.permutation(words))
    yield calling("__mulhi", *(random.permutation([*words, *~words]).view(np.int32) for _ in "ab"))


def test_functions_with_one_right_answer_agree_with_the_c_library(run):
    programs = list(exact_programs())
    for program, expected in zip(programs, under_gcc(programs), strict=True):
        assert differences(run(program), expected) == [], program.source


@pytest.mark.parametrize("dtype", DTYPES.values())
def test_round_answers_come_out_round(dtype, run):
    def of(name, *columns):
        return run(calling(name, *(np.array(column, dtype) for column in columns)))[0].tolist()

    small, tens, twos = range(11), [10**n for n in range(11)], [2**n for n in range(11)]
    assert of("exp10", small) == of("pow", [10] * 11, small) == tens
    assert of("exp2", small) == of("pow", [2] * 11, small) == twos
    assert of("log10", tens) == of("log2", twos) == [*small]
    roots = range(-250, 251)
    assert of("cbrt", [n**3 for n in roots]) == [*roots]
    assert of("pow", roots, [3] * len(roots)) == [n**3 for n in roots]
    assert of("hypot", [3, 5, 8], [4, 12, 15]) == [5, 13, 17]
    assert of("sinpi", [0.5, 1, 1.5]) == of("cospi", [0, 0.5, 1]) == [1, 0, -1]
    for name in "exp", "cos", "cosh", "erfc":
        assert of(name, [0]) == [1]
    for name in "sin", "cos", "tanh", "erf":
        assert max(map(abs, of(name, np.linspace(-30, 30, 100_000)))) <= 1
