import numpy as np
import pytest

from tickwork.content.kernels import arguments
from tickwork.content.kernels.compiler import compile_source
from tickwork.messages.compute import Launch
from tickwork.messages.errors import ContentError

KERNELS = compile_source(
    """__global__ void mix(float* out, int* counts, int n, unsigned seed, float gain, bool on) {}
    __global__ void sum(float* out) { extern __shared__ float part[]; out[0] = part[0]; }""",
    "two.cu",
)
MIX = KERNELS["mix"]
OUT, COUNTS, N, SEED, GAIN, ON = MIX.parameters


def test_sizes_are_numbers_or_up_to_three():
    assert arguments.launch_of(4.0, [np.int64(8), 2]) == Launch((4, 1, 1), (8, 2, 1))
    assert arguments.launch_of(0, np.array([1, 2, 3])) == Launch((0, 1, 1), (1, 2, 3))


def test_arguments_are_converted():
    assert arguments.in_order(KERNELS["sum"], named={"out": 1}) == [1]
    assert arguments.scalar_for(MIX, GAIN, 0.1) == float(np.float32(0.1))
    assert arguments.scalar_for(MIX, GAIN, -np.inf) == -np.inf
    assert np.isnan(arguments.scalar_for(MIX, GAIN, np.nan))
    assert type(arguments.scalar_for(MIX, N, np.array(3.0))) is int
    assert arguments.scalar_for(MIX, ON, 1) is True
    assert arguments.array_for(MIX, COUNTS, [1.0, 2]).dtype == np.int32
    ready = np.zeros((2, 2), np.float32)
    assert arguments.array_for(MIX, OUT, ready) is ready


@pytest.mark.parametrize(
    ("function", "given", "said"),
    [
        (arguments.launch_of, (1.5, 1), "grid cannot be 1.5"),
        (arguments.launch_of, (1, 0), "block cannot be 0"),
        (arguments.launch_of, ((1, 1, 1, 1), 1), "up to three"),
        (arguments.launch_of, (1, (64, 64)), "limit of 1,024"),
        (arguments.launch_of, (2**30, 256), "counts blocks"),
        (arguments.check_launch, (KERNELS["sum"], Launch((1, 1, 1), (1, 1, 1))), "shared_bytes"),
        (arguments.pick_kernel, (KERNELS,), "Name one: mix, sum"),
        (arguments.pick_kernel, (KERNELS, "mixx"), "Did you mean 'mix'"),
        (arguments.in_order, (MIX, [1] * 7), "takes 6"),
        (arguments.in_order, (MIX, [1] * 5), "for 'on'"),
        (arguments.in_order, (MIX, [1], {"out": 1}), "twice"),
        (arguments.in_order, (MIX, [], {"gian": 1}), "Did you mean 'gain'"),
        (arguments.scalar_for, (MIX, N, 1.5), "`int n` cannot hold 1.5"),
        (arguments.scalar_for, (MIX, N, np.nan), "cannot hold nan"),
        (arguments.scalar_for, (MIX, SEED, -1), "from 0 to"),
        (arguments.scalar_for, (MIX, GAIN, 1e39), "cannot hold"),
        (arguments.scalar_for, (MIX, GAIN, 10**400), "cannot hold"),
        (arguments.scalar_for, (MIX, GAIN, "1"), "Give it a number"),
        (arguments.check_dtype, (MIX, OUT, np.float64), "Give it float32"),
        (arguments.array_for, (MIX, COUNTS, [1, 2**40]), "at index 1"),
        (arguments.array_for, (MIX, OUT, [1e39]), "at index 0"),
        (arguments.array_for, (MIX, OUT, 3), "array of numbers"),
    ],
)
def test_mistakes_are_named(function, given, said):
    with pytest.raises(ContentError, match=said):
        function(*given)
