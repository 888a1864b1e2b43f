"""The error of each maths function, against the C library's `long double` one.

`python -m compute.accuracy COUNT`, from tests/, prints the worst in COUNT arguments of each kind.
"""

import ctypes
import sys
from functools import cache

import numpy as np
from compute.oracle import INEXACT, build, program_of, under

from tickwork.content.kernels.functions import FUNCTIONS
from tickwork.services.compute.wasm.machine import Machine

DTYPES = {"float": np.float32, "double": np.float64}
_REFERENCES = {
    "rsqrt": "1 / sqrtl(a[i])",
    "sinpi": "sinpi_of(a[i])",
    "cospi": "cospi_of(a[i])",
}
_HALF_TURNS = """
static long double sinpi_of(long double x) {
    long double rest = fabsl(x) - rintl(fabsl(x));
    return (sinl(rest * M_PIl) * (fmodl(rintl(x), 2) ? -1 : 1) + 0) * copysignl(1, x);
}
static long double cospi_of(long double x) {
    return sinl((0.5L - fabsl(x - rintl(x))) * M_PIl) * (fmodl(rintl(x), 2) ? -1 : 1) + 0;
}
"""


def arity(name):
    return len(FUNCTIONS[name][0].parameters)


@cache
def _references():
    text = "#include <math.h>\n" + _HALF_TURNS
    for name in INEXACT:
        call = _REFERENCES.get(name, f"{name}l({', '.join(['a[i]', 'b[i]'][: arity(name)])})")
        text += f'extern "C" void of_{name}(long n, long double* out, double* a, double* b)'
        text += f"{{ for (long i = 0; i < n; i++) out[i] = {call}; }}\n"
    return build(text)


def reference(name, *columns):
    out = np.empty(len(columns[0]), np.longdouble)
    with np.errstate(invalid="ignore"):
        columns = [column.astype(np.float64) for column in columns]
    addresses = (ctypes.c_void_p(array.ctypes.data) for array in (out, *columns))
    _references()[f"of_{name}"](ctypes.c_long(len(out)), *addresses)
    return out


def calling(name, *columns):
    """A program that leaves `name` of each row in its first argument."""
    types = {
        "float32": "float",
        "float64": "double",
        "int32": "int",
        "uint32": "unsigned",
        "bool": "bool",
    }
    given = tuple(column.dtype.name for column in columns)
    result = next(each.result for each in FUNCTIONS[name] if each.parameters == given)
    declared = ", ".join(f"{types[type]}* in{at}" for at, type in enumerate(given))
    passed = ", ".join(f"in{at}[i]" for at in range(len(given)))
    source = f"""__global__ void run({types[result]}* out, int n, {declared}) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) out[i] = {name}({passed});
    }}"""
    count = len(columns[0])
    out = np.zeros(count, result)
    return program_of(source, "run", -(-count // 256), 256, out, np.int32(count), *columns)


def _edges(dtype):
    info = np.finfo(dtype)
    sizes = [0, 0.5, 1, 1.5, 2, 2.5, 3, 10, 64, 1e9, info.max, info.tiny, info.smallest_subnormal]
    sizes = np.array([*sizes, 2.0**info.nmant + 1, np.inf, np.nan], dtype)
    with np.errstate(over="ignore"):
        sizes = np.concatenate([sizes, *(np.nextafter(sizes[1:3], to) for to in sizes[[0, 4]])])
    return np.concatenate([sizes, -sizes])


def _spread(dtype, count, random):
    """Made of integers and exact operations, so that they are the same on every machine."""
    size = np.dtype(dtype).itemsize

    def within(scale):
        return (random.randint(-(2**53), 2**53, count) * 2.0**-53 * scale).astype(dtype)

    def nudged(values):
        return (
            values.astype(dtype).view(f"i{size}") + random.randint(0, 4, count, f"i{size}")
        ).view(dtype)

    yield random.randint(0, 256**size, count, f"u{size}").view(dtype)
    yield from map(within, (1, 4, 30, 110 if size == 4 else 760, 7000))
    yield 1 + within(np.ldexp(1.0, -random.randint(1, 20, count)))
    yield within(np.ldexp(1.0, random.randint(-30, 31, count)))
    yield nudged(random.randint(1, 2 ** random.randint(2, 29, count)) * (np.pi / 2))
    yield (random.randint(-100, 100, count) / 2).astype(dtype)


def arguments(dtype, columns, count, seed=0):
    """All combinations of the special values, then `count` of each kind, in every pairing."""
    # Unlike numpy's newer generators, it promises the same numbers in every release.
    random = np.random.RandomState(seed)
    edges = np.meshgrid(*[_edges(dtype)] * columns)
    return [
        np.concatenate(
            [edge.ravel(), random.permutation(np.concatenate([*_spread(dtype, count, random)]))]
        )
        for edge in edges
    ]


def ulps(values, exact):
    """Infinite where a NaN, an infinity or the sign of a zero is not as it should be."""
    info = np.finfo(values.dtype)
    with np.errstate(all="ignore"):
        rounded = exact.astype(values.dtype)
        top = np.ldexp(np.longdouble(1), info.maxexp)
        near, wanted = (np.clip(each.astype(np.longdouble), -top, top) for each in (values, exact))
        exponent = np.clip(np.frexp(wanted)[1] - 1, info.minexp, info.maxexp - 1)
        error = np.ldexp(abs(near - wanted), info.nmant - exponent).astype(float)
    wrong = (np.signbit(values) != np.signbit(exact)) | (np.isnan(values) != np.isnan(exact))
    wrong |= ((exact == 0) | np.isinf(exact)) & (values != rounded)
    return np.where(np.isnan(values) & np.isnan(exact), 0, np.where(wrong, np.inf, error))


def promised(name, real, columns, exact):
    """Where the stated error holds. The doubles of tw.math give up some of the range."""
    x, y = columns[0], columns[-1]
    with np.errstate(invalid="ignore"):
        if real == "double" and name in ("sin", "cos", "tan"):
            return (abs(x) <= 1e9) & (x != 0) | ~np.isfinite(x)
        if real == "double" and name == "hypot":
            return (exact > 1e-150) & (exact < 1e150)
        if real == "double" and name == "pow":
            return (
                (x != 0)
                & np.isfinite(x)
                & np.isfinite(y)
                & (abs(exact) < 1e9)
                & (abs(exact) > 1e-9)
            )
    return np.ones(len(x), bool)


def worst(run, name, real, count, seed=0):
    """The greatest error in ulps, and the arguments that gave it."""
    columns = arguments(DTYPES[real], arity(name), count, seed)
    exact = reference(name, *columns)
    errors = ulps(run(calling(name, *columns))[0], exact)
    errors[~promised(name, real, columns, exact)] = 0
    at = errors.argmax()
    return float(errors[at]), [float(column[at]) for column in columns]


if __name__ == "__main__":
    machine = Machine()
    for name in sys.argv[2:] or INEXACT:
        for real in DTYPES:
            error, at = worst(lambda program: under(machine, program), name, real, int(sys.argv[1]))
            print(f"{name:6} {real:6} {error:6.2f} at {at}", flush=True)
