"""Seeded random kernels, free of races and of undefined behaviour."""

from math import prod
from random import Random

import numpy as np
from compute.expressions import MACROS, REALS, WHOLES, Scope
from compute.oracle import program_of
from compute.statements import SLOTS, SPACED, Statements, indented

DTYPES = {
    "int": "int32",
    "unsigned": "uint32",
    "bool": "bool",
    "float": "float32",
    "double": "float64",
}
_BLOCKS = [
    1,
    3,
    4,
    7,
    8,
    16,
    32,
    33,
    64,
    (4, 4),
    (8, 3),
    (5, 3),
    (1, 9),
    (2, 2, 2),
    (3, 2, 5),
    (4, 1, 3),
]
_GRIDS = [1, 2, 3, 5, (2, 2), (1, 3), (2, 1, 2)]
_THREAD = "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x"
_BLOCK = "(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x"
_PLACES = [
    f"{name}.{axis}" for name in ("threadIdx", "blockIdx", "blockDim", "gridDim") for axis in "xyz"
]


def random_program(seed, types=WHOLES + REALS):
    """`types` holds the three whole types, and whichever reals are wanted."""
    return _Writer(Random(seed), types).program()


class _Writer(Statements):
    def function(self):
        name, result = self.name("f"), self.pick(self.types)
        parameters = {
            self.name("x"): self.pick(self.types) for _ in range(self.random.randint(1, 3))
        }
        scope = Scope(
            {"threadIdx.x": "unsigned"}, {"hash": "unsigned", **parameters}, returns=result
        )
        scope.arrays["TABLE"] = "int", 4
        body = [line for _ in range(self.random.randint(0, 2)) for line in self.statement(scope, 1)]
        body = ["unsigned hash = 1;", *body, f"return {self.of(result, scope)};"]
        self.functions.append((name, result, list(parameters.values())))
        declared = ", ".join(f"{type} {name}" for name, type in parameters.items())
        return [f"__device__ {result} {name}({declared}) {{", *indented(body), "}"]

    def helpers(self, text):
        for type in self.types:
            if f"assign_{type}" in text:
                yield f"__device__ void assign_{type}({type}* to, {type} value) {{ *to = value; }}"
            if f"refer_{type}" in text:
                yield f"__device__ void refer_{type}({type}& to, const {type}& x) {{ to = x; }}"
            if f"last_{type}" in text:
                walk = f"const {type}* end = p + k; while (p < end) p++; return *p;"
                yield f"__device__ {type} last_{type}(const {type}* p, int k) {{ {walk} }}"
            if f"swap_{type}" in text:
                swap = "all[own] = x; __syncthreads(); x = all[other]; __syncthreads(); return x;"
                declared = f"{type}* all, int own, int other, {type} x"
                yield f"__device__ {type} swap_{type}({declared}) {{ {swap} }}"

    def body(self, flat):
        scope = Scope(indices=("id", "id", "id + 1", "n - 1 - id", "id / 2", "n - 1"))
        scope.values = dict.fromkeys(self.random.sample(_PLACES, 3), "unsigned")
        scope.values |= {f"given_{type}": type for type in self.types} | {"id": "int", "t": "int"}
        scope.arrays = {f"in_{type}": (type, "n") for type in self.types} | {"TABLE": ("int", 4)}
        scope.variables = {"hash": "unsigned"} | {f"my_{type}": type for type in self.types}
        scope.values |= dict(zip(SPACED, ("int", "unsigned"), strict=True))
        scope.together = self.barriers
        first = "blockIdx.x * blockDim.x + threadIdx.x" if flat else f"({_BLOCK}) * THREADS + t"
        start = [f"int t = {'threadIdx.x' if flat else _THREAD}, id = {first};"]
        if self.barriers:
            start += [
                f"__shared__ {type} shared_{type}[THREADS]; shared_{type}[t] = 0;"
                for type in self.types
            ]
            start += [
                "__shared__ int votes[24]; for (int k = t; k < 24; k += THREADS) votes[k] = k;"
            ]
            start += ["__syncthreads();"]
        start = [" ".join(start)]
        lines = [
            "unsigned hash = id;",
            f"int near = {self.pick('0 id t')}; unsigned far = {self.pick('1 id threadIdx.x')};",
            *(f"{type} my_{type} = in_{type}[id];" for type in self.types),
        ]
        lines += [
            line for _ in range(self.random.randint(3, 9)) for line in self.statement(scope, 3)
        ]
        lines += [f"out_{type}[{self.layouts[type].format(1)}] = my_{type};" for type in self.types]
        lines += [f"out_unsigned[{self.layouts['unsigned'].format(0)}] = MIX(hash, near) ^ far;"]
        if self.barriers or self.chance(0.5):
            return [start[0] + " if (id >= n) return;", *lines]
        return [*start, "if (id < n) {", *indented(lines), "}"]

    def values(self, type, count):
        generator = np.random.default_rng(self.random.getrandbits(32))
        if type == "bool":
            return generator.random(count) < 0.5
        if type in REALS:
            usual = generator.normal(0, 4, count)
            odd = generator.choice([0.0, -0.0, 1, -1, 0.5, 2.5, 1e-41, 3e38, np.inf, np.nan], count)
        else:
            usual = generator.integers(-9 * (type == "int"), 40, count)
            odd = generator.choice(
                [2**31, 2**31 - 1, -1, *generator.integers(2**32, size=5)], count
            )
        return np.where(generator.random(count) < 0.1, odd, usual).astype(DTYPES[type])

    def program(self):
        grid, block = self.pick(_GRIDS), self.pick(_BLOCKS)
        threads = prod(np.atleast_1d(block))
        n = max(1, prod(np.atleast_1d(grid)) * threads - self.pick([0, 0, 1, 2, 5]))
        given = {"int n": np.int32(n)}
        for type in self.types:
            given[f"const {type}* __restrict__ in_{type}"] = self.values(type, n + 3)
            given[f"{type}* out_{type}"] = self.values(type, n * SLOTS)
            given[f"{type} given_{type}"] = self.values(type, 1)[0]
            if type != "bool":
                given[f"{type}* tally_{type}"] = np.arange(24, dtype=DTYPES[type]) * 5
        lines = [line for _ in range(self.random.randint(0, 3)) for line in self.function()]
        lines += [f'extern "C" __global__ void run({", ".join(given)}) {{']
        lines += [*indented(self.body(isinstance(grid, int) and isinstance(block, int))), "}"]
        text = "\n".join(lines)
        top = [f"{MACROS}#define THREADS {threads}", "__constant__ int TABLE[4] = {3, -1, 40, 7};"]
        source = "\n".join([*top, *self.helpers(text), text, ""])
        return program_of(source, "run", grid, block, *given.values())
