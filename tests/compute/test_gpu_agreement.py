"""The GPU gives the WASM back end's whole numbers exactly, and its floats closely."""

from dataclasses import replace

import numpy as np
import pytest
from compute.oracle import differences, under
from compute.programs import random_program
from compute.test_ordinary import PROGRAMS

from tickwork.services.compute.wasm.machine import Machine
from tickwork.services.render.compute.runner import Runner
from tickwork.services.render.compute.variant import abilities_of
from tickwork.services.render.gpu import open_gpu

# Of an array's largest value.
TOLERANCE = 1e-5


@pytest.fixture(scope="module")
def machine():
    return Machine()


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_ordinary_kernel_agrees_with_wasm(name, machine):
    program = PROGRAMS[name]
    for ours, theirs in zip(under(Runner(), program), under(machine, program), strict=True):
        if theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=TOLERANCE * abs(theirs).max())
        elif name == "mandelbrot":  # at the set's edge, one rounding decides
            assert (ours == theirs).mean() > 0.98
        elif name == "paint":  # its noise multiplies a sine's rounding by thousands
            ours, theirs = (np.ravel(one).view(np.uint8).astype(int) for one in (ours, theirs))
            assert (abs(ours - theirs) <= 1).mean() > 0.98
        else:
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_program_of_whole_numbers_agrees_to_the_bit(seed, machine):
    program = random_program(seed, ("int", "unsigned", "bool"))
    # Every other one passes its scalars in a buffer.
    abilities = replace(abilities_of(open_gpu()), immediate_bytes=128 * (seed % 2))
    assert differences(under(Runner(abilities=abilities), program), under(machine, program)) == []
