"""What the vectoriser must keep: the order of effects, the budget, faults, and one NaN."""

import itertools
import re

import numpy as np
import pytest
from compute.oracle import differences, under
from compute.programs import random_program

from tickwork.content.kernels.arguments import launch_of
from tickwork.content.kernels.compiler import compile_source
from tickwork.messages.compute import KernelFault
from tickwork.messages.errors import ContentError
from tickwork.services.compute.wasm import code, emit, interior
from tickwork.services.compute.wasm.machine import Machine

PLACES = "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;"


@pytest.fixture(scope="module")
def run():
    machine = Machine()

    def run(parameters, body, *arguments, grid=1, block=8, **launch):
        source = f"__global__ void k({parameters}) {{ {PLACES}\n{body}\n}}"
        kernel = compile_source(source, "k.cu")["k"]
        machine.run(kernel, launch_of(grid, block, **launch), arguments)
        return arguments[0]

    return run


def ints(count):
    return np.zeros(count, np.int32)


@pytest.mark.parametrize(
    "block", [(1, 1, 1), (1, 9, 1), (3, 5, 7), (8, 3, 2), (13, 1, 1), (1, 1, 64), (31, 33, 1)]
)
def test_threads_of_any_block_take_their_turns_in_order(run, block):
    body = """int at = 6 * atomicAdd(count, 1);
        out[at] = blockIdx.z; out[at + 1] = blockIdx.y; out[at + 2] = blockIdx.x;
        out[at + 3] = threadIdx.z; out[at + 4] = threadIdx.y; out[at + 5] = t;"""
    expected = np.array(list(itertools.product(*map(range, (2, 3, 2, *block[::-1])))))
    out = run(
        "int* out, int* count", body, ints(expected.size), ints(1), grid=(2, 3, 2), block=block
    )
    assert out.tolist() == expected.ravel().tolist()


def test_a_race_has_the_result_that_the_manual_gives(run):
    shifted = run("int* a", "a[i + 1] = a[i] + 1;", ints(18), block=17)
    assert shifted.tolist() == [0, *[1] * 8, 2, *[1] * 7, 2]
    assert run("int* a", "a[0] = i;", ints(1), grid=3, block=5)[0] == 14
    body = "if (t & 1) a[atomicAdd(n, 1)] = t; else a[atomicAdd(n, 1)] = t;"
    assert run("int* a, int* n", body, ints(10), ints(1), block=10).tolist() == [
        *(1, 3, 5, 7, 0, 2, 4, 6),
        *(9, 8),
    ]
    body = "for (int k = 0; k < 2; k++) a[atomicAdd(n, 1)] = t;"
    assert run("int* a, int* n", body, ints(18), ints(1), block=9).tolist() == [*range(8)] * 2 + [
        8,
        8,
    ]


def test_a_float_atomic_sums_as_a_serial_run_does(run):
    values = np.random.default_rng(1).normal(0, 1000, 999).astype(np.float32)
    body, total = "if (i < n) atomicAdd(sum, a[i]);", np.zeros(1, np.float32)
    run("float* sum, float* a, int n", body, total, values, 999, grid=16, block=64)
    assert total[0] == np.cumsum(values)[-1]


@pytest.mark.parametrize(
    ("loop", "turns"),
    [
        ("for (int k = 0; k < n; k++) s += k;", 48 * 5),
        ("for (int k = -2; k < n; k++) if (t & 1) continue; else s += k;", 48 * 7),
        ("while (s < t) s++;", 2 * sum(range(24))),
        ("for (int k = 0; k < n; k++) { if (k == t) break; s++; }", 2 * (15 + 19 * 5)),
        ("if (t > 2) for (int k = 0; k < n; k++) s += k;", 42 * 5),
        ("for (int k = 0; k < n; k++) { s += k; __syncthreads(); }", 48 * 5),
    ],
)
@pytest.mark.parametrize("length", [48, 47])
def test_the_budget_is_a_step_for_each_thread_and_each_turn(run, loop, turns, length):
    def within(budget):
        body = f"int s = 0;\n{loop}\nif (i < length) a[i] = s;"
        run("int* a, int n, int length", body, ints(48), 5, length, grid=2, block=24, budget=budget)

    within(48 + turns)
    with pytest.raises(KernelFault, match=r"k\.cu:3: .* of block \(1, 0, 0\): the budget of"):
        within(48 + turns - 1)


@pytest.mark.parametrize("stride", [0, 1, 2, 16, 17, -1])
@pytest.mark.parametrize("block", [8, 11])
def test_an_index_faults_exactly_when_a_thread_that_uses_it_is_outside(run, stride, block):
    body = f"if (t >= low && t < high) a[i * {stride} + offset] += 1;"
    offsets = [-(2**31), -40, -3, 0, 5, 19, 24, 39, 40, 2**30, 2**31 - 4]
    for offset, (low, high) in itertools.product(offsets, [(0, 11), (3, 5), (7, 11), (4, 4)]):
        threads = [(b, t) for b in range(2) for t in range(block) if low <= t < high]
        indices = [((b * block + t) * stride + offset + 2**31) % 2**32 - 2**31 for b, t in threads]
        outside = [(*by, at) for by, at in zip(threads, indices, strict=True) if not 0 <= at < 40]
        given = "int* a, int offset, int low, int high", body, (a := ints(40)), offset, low, high
        if outside:
            b, t, at = outside[0]
            message = (
                f"({t}, 0, 0) of block ({b}, 0, 0): index {at} is outside 'a', whose length is 40"
            )
            with pytest.raises(KernelFault, match=re.escape(message)):
                run(*given, grid=2, block=block)
            assert not a.any()
        else:
            assert np.flatnonzero(run(*given, grid=2, block=block)).tolist() == sorted({*indices})


@pytest.mark.parametrize(
    "index", ["i + n", "i - n", "n - i", "i * n", "(i + n) / 3", "i * 65536 * n", "(i - n) >> 1"]
)
def test_a_block_runs_unchecked_only_if_it_stays_inside(run, index):
    for n in -(2**31), -9, -1, 0, 1, 2, 31, 33, 65536, 2**31 - 1:
        at = run("int* a, int n", f"a[i] = {index};", ints(32), n, grid=2, block=16)
        given = "int* a, int n", f"a[{index}] = 1;", ints(64), n
        if ((at < 0) | (at >= 64)).any():
            with pytest.raises(KernelFault, match="is outside 'a'"):
                run(*given, grid=2, block=16)
        else:
            assert np.flatnonzero(run(*given, grid=2, block=16)).tolist() == sorted({*at.tolist()})


def test_gangs_run_in_pairs_only_where_it_cannot_show(run):
    parameters = "int* out, const int* a, int n"
    body = "int s = 1; for (int k = 0; k < n; k++) s += a[i + k]; out[i + 2] = s;"
    a = np.arange(66, dtype=np.int32)
    apart = run(parameters, body, ints(66), a, 2, grid=2, block=32, budget=64 * 3)
    assert apart[2:].tolist() == (a[:64] + a[1:65] + 1).tolist()
    with pytest.raises(KernelFault, match="budget"):
        run(parameters, body, ints(66), a, 2, grid=2, block=32, budget=64 * 3 - 1)
    expected = a.copy()
    for at in range(0, 64, 8):
        expected[at + 2 : at + 10] = expected[at : at + 8] + expected[at + 1 : at + 9] + 1
    assert run(parameters, body, a, a, 2, grid=2, block=32).tolist() == expected.tolist()


@pytest.mark.parametrize("block", [(16, 4, 2), (16, 3, 2), (32, 2, 1)])
@pytest.mark.parametrize("turns", ["n", "y"])
def test_rows_run_in_pairs_only_where_it_cannot_show(run, block, turns):
    body = f"""int x = threadIdx.x, y = threadIdx.y; s += x + 100 * y + 1000 * threadIdx.z;
        for (int k = 0; k < {turns}; k++) s += a[k + x] * a[k + y];
        out[x + 5 * y] = s;"""
    a, expected, steps = np.arange(40, dtype=np.int32), ints(48), 0
    for z, y, x in np.ndindex(block[::-1]):
        count = y if turns == "y" else 3
        expected[x + 5 * y] = 7 + x + 100 * y + 1000 * z + a[x:][:count] @ a[y:][:count]
        steps += 1 + count
    given = "int* out, const int* a, int n, int s", body, ints(48), a, 3, 7
    assert run(*given, block=block, budget=steps).tolist() == expected.tolist()
    with pytest.raises(KernelFault, match="budget"):
        run(*given, block=block, budget=steps - 1)


def test_the_faster_body_changes_nothing(monkeypatch):
    for seed in range(4):
        results = []
        for nodes_max in 0, 10**6:
            monkeypatch.setattr(interior, "_NODES_MAX", nodes_max)
            results.append(under(Machine(), random_program(seed)))
        assert differences(*results) == []


@pytest.mark.parametrize(("c_type", "dtype"), [("int", np.int32), ("unsigned", np.uint32)])
def test_whole_division_is_exact(run, c_type, dtype):
    random = np.random.default_rng(2)
    edges = np.array([1, 2, 3, 7, 49, 641, 2**31 - 1, 2**31, 2**31 + 1, 2**32 - 1, 2**32 - 7])
    for divisor in edges.astype(dtype).tolist():
        multiples = random.integers(0, 2**32 // abs(divisor) + 1, 80) * abs(divisor)
        a = np.concatenate([multiples, multiples - 1, -multiples, edges]).astype(dtype)
        quotients = (
            np.sign(a) * (np.abs(a.astype(int)) // abs(divisor)) * np.sign(divisor)
        ).astype(dtype)
        for by in "b", "(b + zeros[i])":
            parameters, given = f"{c_type}* a, {c_type} b, int* zeros", (divisor, ints(a.size))
            ours = run(parameters, f"a[i] /= {by};", a.copy(), *given, block=a.size)
            assert ours.tolist() == quotients.tolist()


def test_threads_that_are_off_do_not_divide(run):
    assert run("int* a", "if (t) a[t] = 6 / t;", ints(4), block=4).tolist() == [0, 6, 3, 2]
    with pytest.raises(KernelFault, match=r"k\.cu:2: .*thread \(3, 0, 0\).*division by zero"):
        run("int* a", "if (t > 1) a[t] = 6 / (t % 3);", ints(8))


@pytest.mark.parametrize("at", ["t", "0", "t ^ 1"])
def test_only_one_nan_ever_shows(run, at):
    odd = np.full(8, 0xFFC12345, np.uint32).view(np.float32)
    for value in f"x[{at}]", f"-x[{at}] * 2", "sqrtf(-1.0f - t)", "zero / zero":
        given = "float* a, float* x, float zero"
        for body in f"a[{at}] = {value};", f"atomicAdd(&a[{at}], {value});":
            stored = run(given, body, np.zeros(8, np.float32), odd, 0.0)
            assert stored.view(np.uint32)[0] == 0x7FC00000
        shown = f"a[0] = __float_as_int({value}); a[1] = copysignf(1, {value});"
        shown += f"a[2] = signbit({value}); a[3] = __double2hiint({value});"
        seen = run("int* a, float* x, float zero", shown, ints(4), odd, 0.0)
        assert seen.tolist() == [0x7FC00000, 1, 0, 0x7FF80000]


@pytest.mark.parametrize("n", [3, 8, 13])
@pytest.mark.parametrize(
    "body",
    [
        "s[t] = t; if (t >= n) return; __syncthreads(); a[t] = s[t + 1];",
        "s[t] = t; if (t < n) { __syncthreads(); a[t] = s[t + 1]; }",
        "if (t < n) { s[t] = t; __syncthreads(); } else { s[t] = t; return; } a[t] = s[t + 1];",
        "for (int k = 0; k < 20; k++) { if (k == t) s[t] = t; if (k >= t && t >= n) return;"
        "__syncthreads(); } a[t] = s[t + 1];",
    ],
)
def test_a_barrier_does_not_wait_for_threads_that_are_done(run, body, n):
    a = run("int* a, int n", f"__shared__ int s[20]; {body}", ints(20), n, block=20)
    assert a.tolist() == [*range(1, n + 1), *[0] * (20 - n)]


@pytest.mark.parametrize("test", ["t < 3", "t >= 3", "t < 8", "t >= 8", "t & 1"])
@pytest.mark.parametrize(
    "body",
    [
        "if ({}) __syncthreads();",
        "if ({}) {{ a[t] = 2; __syncthreads(); }} else __syncthreads();",
        "for (int k = 0; k < 1 + ({}); k++) __syncthreads();",
    ],
)
def test_a_barrier_that_only_some_reach_is_a_fault(run, body, test):
    with pytest.raises(KernelFault, match=r"k\.cu:2: .* only some threads of the block reach"):
        run("int* a", body.format(test) + "\na[t] = 1;", ints(16), block=16)


def test_a_long_chain_of_variables_in_a_loop(run):
    names = [f"v{at}" for at in range(40)]
    moves = "".join(f"{a} = {b};" for a, b in itertools.pairwise([*names, "t"]))
    body = f"int {' = 0, '.join(names)} = 0; for (int k = 0; k < n; k++) {{ {moves} }} a[t] = v0;"
    assert run("int* a, int n", body, ints(8), 39).tolist() == [0] * 8
    assert run("int* a, int n", body, ints(8), 40).tolist() == [*range(8)]


def test_too_large_a_kernel_is_refused():
    source = f"__global__ void k(int* a) {{ {PLACES} {'i = atomicAdd(&a[i], i << i);' * 1500} }}"
    with pytest.raises(ContentError, match=f"'k' is too large.*{code.INSTRUCTIONS_MAX:,}"):
        emit.to_wat(compile_source(source, "k.cu")["k"])
