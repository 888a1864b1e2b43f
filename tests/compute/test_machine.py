"""Buffers, slices and caches of the WebAssembly machine."""

import gc
import itertools
import threading
import weakref

import numpy as np
import pytest
import wasmtime

from tickwork.content.kernels.arguments import launch_of
from tickwork.content.kernels.compiler import compile_source
from tickwork.messages.compute import KernelFault
from tickwork.messages.errors import ContentError
from tickwork.ops.bench import compute
from tickwork.ops.bench.compute_scenes import SCENES
from tickwork.services.compute.wasm import machine as machines
from tickwork.services.compute.wasm import modules
from tickwork.services.compute.wasm.machine import Machine


def kernel_of(body, parameters="int* a"):
    places = "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;"
    return compile_source(f"__global__ void k({parameters}) {{ {places} {body} }}", "k.cu")["k"]


def filled_by(kernel, machine=None):
    (machine or Machine()).run(kernel, launch_of(1, 1), [a := np.zeros(1, np.int32)])
    return a[0]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(modules, "cache_folder", lambda: tmp_path / "kernels")
    return tmp_path / "kernels"


def test_one_array_for_two_parameters():
    kernel = kernel_of("a[i] = 5; b[i] += a[i]; a[i] += b[i];", "int* a, int* b")
    machine, a = Machine(), np.ones((2, 4), np.int32)
    machine.run(kernel, launch_of(1, 8), [a, a])
    assert (a == 20).all()
    machine.run(kernel, launch_of(1, 2), [a[:, 0], a[:, 1]])
    assert a[1].tolist() == [30, 25, 20, 20]
    with pytest.raises(ContentError, match="'a' and 'b' partly overlap"):
        machine.run(kernel, launch_of(1, 2), [a[0], a[0, 1:]])


def test_arguments_that_do_not_fit_are_refused():
    machine, kernel, launch = Machine(), kernel_of("a[i] = 1;"), launch_of(1, 1)
    for arguments, message in [
        ([], "needs an argument for 'a'"),
        ([3], "'a' needs a buffer"),
        ([np.zeros(1)], "was given float64"),
        ([np.frombuffer(bytes(4), np.int32)], "read-only"),
    ]:
        with pytest.raises(ContentError, match=message):
            machine.run(kernel, launch, arguments)
    with pytest.raises(KernelFault, match="index 0 is outside 'a', whose length is 0"):
        machine.run(kernel, launch, [np.zeros(0, np.int32)])
    machine.run(kernel, launch_of(0, 1), [np.zeros(0, np.int32)])
    with pytest.raises(KernelFault, match="no room for a buffer of 2,147,483,648 bytes"):
        machine.allocate(bool, 2**31)


def test_threads_that_are_off_leave_the_next_buffer_alone():
    machine = Machine()
    before, a, after = (machine.upload(np.full(3, -1, np.int32)) for _ in range(3))
    machine.run(kernel_of("if (t >= 6 && t < 9) a[t - 6] = t;"), launch_of(1, 16), [a])
    assert [each.view.tolist() for each in (before, a, after)] == [[-1] * 3, [6, 7, 8], [-1] * 3]


@pytest.mark.parametrize("budget", [10**6, 700])
def test_slicing_changes_neither_the_result_nor_the_fault(budget):
    body = """__shared__ int s[2]; const int table[3] = {{{}, 5, 7}};
        for (int k = 0; k < t; k++) atomicAdd(&s[k & 1], table[k % 3]);
        __syncthreads(); a[0] = a[0] * 3 + s[t & 1] + blockIdx.y + blockIdx.z;"""
    machine, launch, outcomes = Machine(), launch_of((3, 2, 2), 12, budget=budget), set()
    kernel, other = kernel_of(body.format(3)), kernel_of(body.format(4))
    for steps in 1, 200, 10**9:
        job = machine.start(kernel, launch, [a := machine.allocate(np.int32, 1)])
        try:
            for slices in itertools.count(1):
                if job.advance(steps):
                    assert slices == {1: 12, 200: 4, 10**9: 1}[steps]
                    break
                machine.run(other, launch_of(1, 12), [np.zeros(1, np.int32)])
            outcomes.add((a.view[0], ""))
        except KernelFault as fault:
            outcomes.add((a.view[0], str(fault)))
    [(_, fault)] = outcomes
    assert ("of block (2, 0, 1): the budget of 700 steps" in fault) == (budget == 700)


def test_an_endless_loop_is_interrupted_from_another_thread():
    machine = Machine()
    a, kernel = machine.allocate(np.int32, 2), kernel_of("a[0] = 1; while (true) while (!a[1]);")
    job, seen = machine.start(kernel, launch_of(1, 1, budget=2**62), [a]), a.view

    def interrupt():
        while not seen[0]:
            pass
        job.interrupt()

    (thread := threading.Thread(target=interrupt, daemon=True)).start()
    with pytest.raises(KernelFault, match="interrupted"):
        job.advance()
    thread.join()
    assert filled_by(kernel_of("for (int k = t; k < 3; k++) a[0]++;"), machine) == 3


def test_memory_is_reused_and_new_buffers_are_zero():
    machine, random, held = Machine(), np.random.default_rng(3), {}
    for turn in range(1, 2000):
        buffer = machine.allocate(np.int32, int(random.integers(0, 5000)))
        assert not buffer.view.any()
        buffer.view[:], held[turn] = turn, buffer
        if len(held) > 10:
            buffer = held.pop(mark := random.choice(list(held)))
            assert (buffer.view == mark).all()
            machine.free(buffer)
        addresses = [each.address for each in held.values()]
        assert max(addresses) - min(addresses) < 500_000


def test_many_kernels_are_let_go_of_while_buffers_and_jobs_last(cache, monkeypatch):
    monkeypatch.setattr(machines, "PROGRAMS_MAX", 3)
    monkeypatch.setattr(modules, "FILES_MAX", 8)
    machine = Machine()
    first_store = weakref.ref(machine._heap.store)
    a = machine.allocate(np.int32, 20)
    job = machine.start(kernel_of("a[i] = i;"), launch_of(20, 1), [a])
    for number in range(20):
        assert job.advance(1) == (number == 19)
        assert filled_by(kernel_of(f"a[0] = {number};"), machine) == number
    assert a.view.tolist() == [*range(20)]
    gc.collect()
    assert first_store() is None
    assert len(list(cache.iterdir())) <= 8


def test_zero_and_minus_zero_are_different_kernels():
    machine, a = Machine(), np.ones(1, np.float32)
    for zero in "0.0f", "-0.0f":
        machine.run(kernel_of(f"a[0] = {zero};", "float* a"), launch_of(1, 1), [a])
        assert np.signbit(a[0]) == zero.startswith("-")


def test_a_cached_module_is_not_compiled_again(cache, monkeypatch):
    assert filled_by(kernel_of("a[0] = 1;")) == 1
    monkeypatch.delattr(wasmtime.Module, "__init__")
    assert filled_by(kernel_of("a[0] = 1; /* the same */")) == 1


def test_a_damaged_or_misplaced_cache_file_is_replaced(cache):
    filled_by(kernel_of("a[0] = 1;"))
    [other] = cache.iterdir()
    filled_by(kernel := kernel_of("a[0] = 2;"))
    [path] = set(cache.iterdir()) - {other}
    good = path.read_bytes()
    flipped = good[:4200] + bytes([good[4200] ^ 1]) + good[4201:]
    for damaged in b"", good[:-9], flipped, other.read_bytes():
        path.write_bytes(damaged)
        assert filled_by(kernel) == 2
        assert path.read_bytes() == good


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.write_text("not a folder")
    assert filled_by(kernel_of("a[0] = 3;")) == 3


@pytest.mark.parametrize("name", SCENES)
def test_the_benchmarks_three_sides_agree(name):
    assert len(compute.compared_sides(Machine(), SCENES[name](37))) == 3
