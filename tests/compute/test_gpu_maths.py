"""Every function has C's meaning on the GPU."""

import numpy as np
import pytest
from compute.oracle import program_of, under

from tickwork.content.kernels.functions import FUNCTIONS
from tickwork.content.kernels.types import C_NAMES
from tickwork.services.compute.wasm.machine import Machine
from tickwork.services.render.compute.runner import Runner

TOLERANCES = {"float32": 1e-5, "float64": 1e-13}
_SIZES = [0, 1e-6, 0.1, 0.49999997, 0.5, 0.9, 1, 1.0001, 1.5, 2, 2.5, 3, 7.3, 20, 49, 1000.25]
_REALS = [sign * size for size in (*_SIZES, np.inf) for sign in (1.0, -1.0)] + [np.nan]
_WHOLES = [0, 1, 2, 5, 31, 65537, 2**31 - 1, -(2**31), -1, -6, 0x12345678]


def signatures(first):
    """One spelling of each function."""
    return {
        each.function: (spelling, each)
        for spelling, overloads in FUNCTIONS.items()
        for each in overloads
        if each.parameters[0] == first
    }.values()


def calling_all(first):
    """Each function fills a row of doubles or floats, or for whole results a row of ints."""
    real = "float32" if first == "float32" else "float64"
    values = np.array(_REALS if first.startswith("float") else _WHOLES).astype(first)
    a, b = (column.ravel() for column in np.meshgrid(values, values))
    lines, names = [], []
    for row, (spelling, each) in enumerate(signatures(first)):
        given = ["a[i]", "b[i]" if each.function != "ldexp" else "i % 41 - 20", "a[n - 1 - i]"]
        out = "reals" if each.result.startswith("float") else "wholes"
        lines.append(
            f"{out}[{row} * n + i] = {spelling}({', '.join(given[: len(each.parameters)])});"
        )
        names.append(each.function)
    source = f"""__global__ void run({C_NAMES[real]}* reals, int* wholes, {C_NAMES[first]}* a,
        {C_NAMES[first]}* b, int n) {{ int i = blockIdx.x * 64 + threadIdx.x; if (i >= n) return;
        {" ".join(lines)} }}"""
    outs = (np.zeros((len(names), len(a)), type) for type in (real, "int32"))
    return names, program_of(source, "run", len(a) // 64 + 1, 64, *outs, a, b, np.int32(len(a)))


@pytest.mark.parametrize("first", ["float32", "float64", "int32", "uint32"])
def test_every_function_agrees_with_wasm(first):
    names, program = calling_all(first)
    reals, wholes, a, b, _ = under(Runner(), program)
    expected_reals, expected_wholes, *_ = under(Machine(), program)
    tolerance, tiny = TOLERANCES[reals.dtype.name], np.finfo(np.float32).tiny
    wrong = []
    for row, name in enumerate(names):
        ours, theirs = reals[row], expected_reals[row]
        # Hardware may flush the least numbers to zero, and need not fuse an `fma`.
        near = 10 * tolerance if name == "fma" else tiny
        same = np.isclose(ours, theirs, rtol=tolerance, atol=near, equal_nan=True)
        same &= (wholes[row] == expected_wholes[row]) | (name.endswith(("int", "word")) & (a != a))
        if not same.all():
            at = same.argmin()
            wrong.append(f"{name}({a[at]}, {b[at]}) is {ours[at]} or {wholes[row, at]}")
    assert not wrong, "\n".join(wrong)


def test_whole_results_are_exact():
    source = """__global__ void run(float* out) {
        float a = blockIdx.x + 1, b = threadIdx.x + 1;
        float* own = out + 3 * (blockIdx.x * blockDim.x + threadIdx.x);
        float product = own[0];
        own[0] = product / b - a;
        own[1] = sqrtf(own[1]) - (a + b);
        own[2] = powf(-b, own[2]) + b * b * b;
    }"""
    a, b = np.mgrid[1:1001, 1:257]
    given = np.stack([a * b, (a + b) ** 2, 0 * a + 3], axis=-1).astype(np.float32)
    [errors] = under(Runner(), program_of(source, "run", 1000, 256, given))
    assert np.count_nonzero(errors, axis=(0, 1)).tolist() == [0, 0, 0]
