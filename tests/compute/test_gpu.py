"""What WGSL and wgpu make hard: limits, faults, sharing, and differences from C."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from tickwork.content.kernels.arguments import launch_of
from tickwork.content.kernels.compiler import compile_source
from tickwork.messages.compute import KernelFault
from tickwork.messages.errors import ContentError
from tickwork.services.render.compute import runner as runner_module
from tickwork.services.render.compute.runner import Runner
from tickwork.services.render.compute.variant import abilities_of
from tickwork.services.render.compute.wgsl import to_wgsl
from tickwork.services.render.gpu import open_gpu


def kernel(parameters, body, before=""):
    return compile_source(f"{before} __global__ void k({parameters}) {{\n{body}\n}}", "k.cu")["k"]


def lacking(**abilities):
    return Runner(abilities=replace(abilities_of(open_gpu()), **abilities))


def run(parameters, body, *arguments, grid=1, block=1, runner=None, before="", **launch):
    compiled = kernel(parameters, body, before)
    (runner or Runner()).run(compiled, launch_of(grid, block, **launch), arguments)
    return arguments[0].tolist()


def submit(runner, *dispatches):
    encoder = runner.gpu.device.create_command_encoder()
    for dispatch in dispatches:
        runner.dispatch(encoder, *dispatch)
    runner.gpu.queue.submit([encoder.finish()])


def ints(*values):
    return np.array(values, np.int32)


def zeros(count, type="int32"):
    return np.zeros(count, type)


def test_names_may_be_wgsl_s_own():
    body = "int loop = 1, fn = 2, __x = 3, turns = 4, main = 5; var[0] = loop+fn+__x+turns+main+_;"
    assert run("int* var, int _, int launch", body, zeros(1), 6, 7) == [21]


def test_whole_numbers_wrap_divide_and_shift_as_the_ir_says():
    body = """int least = a[0], minus = a[1], seven = a[2];
        a[0] = least / minus; a[1] = least % minus; a[2] = -seven % 3; a[3] = seven % -2;
        a[4] = seven << (seven + 26); a[5] = least >> 33; a[6] = blockDim.x - 2u; a[7] = -least;"""
    given = ints(-(2**31), -1, 7, 0, 0, 0, 0, 0)
    assert run("int* a", body, given) == [-(2**31), 0, -1, 1, 14, -(2**30), -1, -(2**31)]


@pytest.mark.parametrize("real", ["float", "double"])
def test_casts_saturate_and_nan_compares_as_in_c(real):
    body = """int i = threadIdx.x; int* own = out + 4 * i;
        own[0] = x[i]; own[1] = (unsigned)x[i]; own[2] = (bool)x[i]; own[3] = x[i] != x[0];"""
    given = np.array([np.nan, 1e20, -1e20, -1.5, 0], {"float": "f4", "double": "f8"}[real])
    assert run(f"int* out, {real}* x", body, zeros((5, 4)), given, block=5) == [
        [0, 0, 1, 1],
        [2**31 - 1, -1, 1, 1],
        [-(2**31), 0, 1, 1],
        [-1, 0, 1, 1],
        [0, 0, 0, 1],
    ]


def test_constants_that_wgsl_would_refuse():
    before = "__constant__ float T[2] = {-INFINITY, 2}; __constant__ bool B[2] = {false, true};"
    body = """int one = threadIdx.x + 1; out[0] = INFINITY; out[1] = NAN; out[2] = expf(1000.0f);
        out[3] = logf(0.0f); out[4] = 1e300 * one; out[5] = one / 0.0f; out[6] = T[one - 1];
        out[7] = B[one] * T[one]; out[8] = rsqrtf(0.0f); if (one == 2) out[-1] = one / 0;"""
    inf = np.inf
    np.testing.assert_array_equal(
        run("float* out", body, zeros(9, "f4"), before=before),
        [inf, np.nan, inf, -inf, inf, inf, -inf, 2, inf],
    )


def test_a_literal_without_its_f_needs_no_doubles():
    body = "x[0] = x[1] > 0 ? sin(x[1] * 0.5) + pow(x[1], 2) : 0.0;"
    assert "f64" not in to_wgsl(kernel("float* x", body))
    result = run("float* x", body, np.array([0, 3], "f4"), runner=lacking(doubles=False))
    assert result[0] == pytest.approx(np.sin(1.5) + 9)


def test_doubles_are_real_or_refused():
    parameters, body = "int* out, int n", "out[1] = 0;\nout[0] = (double)n + 1;"
    assert run(parameters, body, zeros(2), 2**30) == [2**30 + 1, 0]
    with pytest.raises(ContentError, match=r"k\.cu: line 3: kernel 'k' uses `double`"):
        run(parameters, body, zeros(2), 1, runner=lacking(doubles=False))


@pytest.mark.parametrize("native", [True, False])
def test_float_atomics_beside_plain_accesses(native):
    body = """__shared__ float sum; atomicAdd(&sum, 0.5f); __syncthreads();
        if (threadIdx.x == 0) out[1 + blockIdx.x] += sum;
        atomicAdd(out, 0.25f);"""
    runner = Runner() if native else lacking(float_atomics=False)
    given = np.ones(4, "f4")
    assert run("float* out", body, given, grid=3, block=100, runner=runner) == [76, 51, 51, 51]


def test_double_atomics_work_or_are_refused():
    body = """__shared__ double s; atomicAdd(&s, 1.0); __syncthreads(); atomicAdd(a, s);"""
    assert run("double* a", body, np.array([2.0**50]), block=70) == [2**50 + 70 * 70]
    with pytest.raises(ContentError, match=r"line 2: .* atomic on a `double`"):
        run("double* a", body, zeros(1, "f8"), runner=lacking(double_atomics=False))


def test_threads_that_returned_or_strayed_are_not_waited_for():
    body = """extern __shared__ int s[]; int t = threadIdx.x;
        if (t >= 70) return;
        for (int round = 0; round < 4; round++) {
            if (t >= 70 - 20 * round) return;
            atomicAdd(&s[round], 1); __syncthreads();
            if (t & 1) continue;
            out[t] += s[round];
        }"""
    result = run("int* out", body, zeros(1024), block=1024, shared_bytes=16)
    assert [result[t] for t in (0, 1, 10, 30, 50, 70)] == [160, 0, 150, 120, 70, 0]


def test_a_barrier_orders_what_was_written_to_a_buffer():
    body = "int t = threadIdx.x; a[t] = t; __syncthreads(); a[512 + t] = a[511 - t];"
    assert run("int* a", body, zeros(1024), block=512)[512:] == [*range(512)][::-1]


@pytest.mark.parametrize("grid", [(65536, 1, 1), (70001, 1, 1), (2, 65537, 1), (1, 2, 66001)])
def test_a_grid_beyond_the_device_s_runs_each_block_once(grid):
    body = "atomicAdd(&a[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x], 1);"
    assert set(run("int* a", body, zeros(np.prod(grid)), grid=grid)) == {1}


def test_a_deep_block_and_an_empty_grid():
    body = "a[threadIdx.z * 2 + threadIdx.y] = threadIdx.z;"
    assert run("int* a", body, zeros(1024), block=(1, 2, 512))[::2] == [*range(512)]
    assert run("int* a", "a[0] = 1;", zeros(1), grid=0) == [0]
    assert run("int* a", "a[0] = 1;", zeros(1), grid=(70000, 0)) == [0]


def test_one_buffer_for_two_parameters():
    shared = ints(1, 2)
    assert run("const int* a, int* b", "b[0] = 5; atomicAdd(b + 1, a[0]);", shared, shared) == [
        5,
        7,
    ]
    with pytest.raises(ContentError, match="'a' and 'b' partly overlap"):
        run("const int* a, int* b", "b[0] = a[0];", shared, shared[1:])


def test_bools_strided_arrays_and_empty_ones():
    flags, every = np.array([2, 0, 1], np.uint8).view(bool), np.arange(6, dtype=np.int32)
    body = "int t = threadIdx.x; a[t] += 10 * b[t]; b[t] ^= flip; if (t > 5) none[0] = 1;"
    run("int* a, bool* b, bool flip, int* none", body, every[::2], flags, True, zeros(0), block=3)
    assert (every.tolist(), flags.tolist()) == ([10, 1, 2, 3, 14, 5], [False, True, False])


def test_more_scalars_than_immediates_hold():
    names = [f"s{number}" for number in range(50)]
    parameters = "double* out, " + ", ".join(f"int {name}" for name in names) + ", double last"
    body = f"out[0] = {' + '.join(names)} + last;"
    assert run(parameters, body, zeros(1, "f8"), *range(50), 0.5) == [1225.5]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a[t - 6] = 1;", "index -1 is outside 'a', which has 8 items"),
        ("a[0] = none[t - 5];", "index 0 is outside 'none', which has 0 items"),
        ("atomicAdd(a + 3 + t, 1);", "index 8 is outside 'a'"),
        ("int own[5] = {1}; a[0] = own[t];", "index 5 is outside 'own', which has 5 items"),
        ("__shared__ int s[2]; s[t] = 1; a[0] = s[0];", "index 5 is outside 's'"),
        ("a[0] = 7 % (t - 5);", "divided by zero"),
    ],
)
def test_a_fault_names_its_line_and_thread_and_changes_nothing(line, cause):
    body = f"int t = threadIdx.x; a[t] = 9; if (t == 5 && blockIdx.y == 1) {{\n{line} }}"
    where = r"k\.cu: line 3: kernel 'k', thread \(5, 0, 0\) of block \(0, 1, 0\): .*"
    given = zeros(8)
    with pytest.raises(KernelFault, match=where + cause):
        run("int* a, int* none", body, given, zeros(0), grid=(1, 2), block=8)
    assert not given.any()


def test_unchecked_a_bad_index_touches_nothing_else():
    runner = Runner()
    before, target, after = (runner.create("int32", 64) for _ in range(3))
    body = """__shared__ int s[4], other[4]; int t = blockIdx.x * 64 + threadIdx.x - 8192;
        a[t] = 1; s[t] = 1; __syncthreads(); after[0] += other[t & 3] + before[t & 63];"""
    wild = kernel("int* before, int* a, int* after", body)
    submit(runner, (wild, launch_of(256, 64), [before, target, after]))
    assert target.read().all() and not before.read().any() and not after.read().any()


@pytest.mark.parametrize(
    "loop",
    [
        "while (a[1] == 0) a[0]++;",
        "for (unsigned i = 0; i <= 0xffffffff; i++) a[0] = i;",
        "for (int i = 0; i < 2000000000 + a[1]; i++) a[0] = i;",
        "for (int i = 0; i < 4000; i++) for (int j = 0; j < 4000; j++) a[0] = j;",
        "for (int i = 0; i < 5; i++) { if (a[1] == 0) i--; __syncthreads(); }",
        "if (threadIdx.x == 1) do a[0]++; while (true); __syncthreads();",
    ],
)
@pytest.mark.parametrize("budget", [1000, 2**31])
def test_a_runaway_loop_ends(loop, budget):
    with pytest.raises(KernelFault, match=r"kernel 'k', .* its loops took more than"):
        run("int* a", loop, zeros(2), block=2, budget=budget)


@pytest.mark.parametrize("step", ["i++", "i = i * 1 + a[1] + 1"])
def test_a_thread_has_exactly_its_budget(step):
    body = f"for (int i = 0; i < n; {step}) a[0]++;"
    assert run("int* a, int n", body, zeros(2), 99, budget=100) == [99, 0]
    with pytest.raises(KernelFault, match=r"line 2: .* more than the 99 turns"):
        run("int* a, int n", body, zeros(2), 100, budget=100)


def test_a_resident_kernel_s_spent_budget_is_told_once():
    runner, counting = Runner(), kernel("int* a, int n", "for (int i = 0; i < n; i++) a[0]++;")
    total, launch = runner.create("int32", 1), launch_of(1, 1, budget=100)
    submit(runner, (counting, launch, [total, 500]))
    assert len(runner.faults()) == 1
    total.write([0])
    submit(runner, *[(counting, launch, [total, n]) for n in range(10)])
    assert runner.faults() == [] and total.read().tolist() == [45]


def test_the_software_adapter_s_own_limit_gives_no_wrong_answer():
    try:
        body = "for (int i = 0; i < 70000; i++) a[0] += a[1];"
        assert run("int* a", body, ints(0, 1)) == [70000, 1]
    except KernelFault as fault:
        assert "software adapter" in str(fault)


def test_the_device_is_busy_until_its_work_is_done():
    runner, slow = Runner(), kernel("int* a", "for (int i = 0; i < 20000; i++) atomicAdd(a, 1);")
    total = runner.create("int32", 1)
    dispatch = runner.prepare(slow, launch_of(4, 64), [total])

    def is_seen_busy():
        runner.submit(dispatch)
        return runner.gpu.is_busy()

    assert any(is_seen_busy() for _ in range(20))
    runner.gpu.wait()
    assert not runner.gpu.is_busy()


def test_what_is_over_the_device_s_limits_is_refused_by_name(monkeypatch):
    runner = Runner()
    limits = runner.gpu.device.limits
    monkeypatch.setitem(limits, "max-compute-invocations-per-workgroup", 256)
    monkeypatch.setitem(limits, "max-storage-buffers-per-shader-stage", 2)
    monkeypatch.setitem(limits, "max-compute-workgroup-storage-size", 1024)
    with pytest.raises(ContentError, match="has 512 threads in a block, and this GPU allows 256"):
        run("int* a", "a[0] = 1;", zeros(1), block=512)
    with pytest.raises(ContentError, match=r"k\.cu: line 1: kernel 'k' has 2 buffers"):
        run("int* a, int* b", "a[0] = b[0];", zeros(1), zeros(1))
    with pytest.raises(ContentError, match="has 1,200 bytes of shared memory"):
        run("int* a", "__shared__ bool s[300]; s[a[0]] = 1; a[0] = s[1];", zeros(1))
    with pytest.raises(ContentError, match="over this GPU's limit"):
        runner.create("float64", 2**40)
    with pytest.raises(ContentError, match="`int\\* a` was given float32"):
        run("int* a", "a[0] = 1;", zeros(1, "f4"))


def test_a_read_only_array_cannot_be_written():
    with pytest.raises(ContentError, match="writes 'a', but that array is read-only"):
        run("int* a", "a[0] = 1;", np.frombuffer(bytes(4), np.int32))


def test_long_local_arrays_are_refused():
    body = "int own[LENGTH] = {7}; own[a[1]] = 3; a[0] = own[a[0]];"
    with pytest.raises(ContentError, match="has 4,100 bytes of local arrays"):
        run("int* a", body.replace("LENGTH", "1025"), zeros(2))
    with pytest.raises(ContentError, match="has 300 items in its array 'own'"):
        run("int* a", body.replace("LENGTH", "300"), zeros(2), runner=lacking(local_items_max=256))


def test_deep_nesting_runs_or_is_refused():
    nest = "".join(f"for (int i{n} = 0; i{n} < a[1]; i{n}++) {{ " for n in range(20))
    assert run("int* a", nest + "a[0]++;" + "}" * 20, ints(0, 1)) == [1, 1]
    chain = " else ".join(f"if (a[0] == {n}) a[1] = {n};" for n in range(45))
    assert run("int* a", chain, ints(44, 0)) == [44, 44]
    assert run("int* a", "a[0] = " + " + ".join(["a[1]"] * 90) + ";", ints(0, 1)) == [90, 1]
    try:
        assert run("int* a", f"a[0] = {'a[' * 60}1{']' * 60};", ints(0, 1)) == [1, 1]
    except ContentError as error:
        assert "less deeply nested" in str(error)


def test_caches_are_bounded_and_keep_no_buffer(monkeypatch):
    monkeypatch.setattr(runner_module, "PIPELINES_MAX", 2)
    runner, setting = Runner(), kernel("int* a", "a[0] = 1;")
    resident = runner.create("int32", 1)

    def pipeline(block):
        return weakref.ref(runner.prepare(setting, launch_of(1, block), [resident]).pipeline)

    first, second = pipeline(1), pipeline(2)
    assert pipeline(1)() is first()
    pipeline(3)
    assert first() and not second()
    group = weakref.ref(runner.prepare(setting, launch_of(1, 1), [resident]).bind_group)
    resident = None
    gc.collect()
    assert not group()
