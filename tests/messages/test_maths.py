import math
from hashlib import sha256
from itertools import product

import numpy as np
import pytest

from tickwork.messages import draws, maths

INF, NAN = math.inf, math.nan
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -3.0, 5e-324, 1e300, -1e300, INF, -INF, NAN]


def spread(low, high, key=1):
    return low + (high - low) * draws.unit(draws.draw(key, np.arange(1500, dtype=np.uint64)))


# For each function: its arguments, and the relative error that the manual states.
SAMPLES = {
    "sin": ([np.concatenate([spread(-7, 7), spread(-1e9, 1e9)])], 1e-15),
    "cos": ([np.concatenate([spread(-7, 7), spread(-1e9, 1e9)])], 1e-15),
    "tan": ([spread(-100, 100)], 1e-15),
    "asin": ([spread(-1, 1)], 1e-15),
    "acos": ([spread(-1, 1)], 1e-15),
    "atan": ([spread(-20, 20)], 1e-15),
    "atan2": ([spread(-5, 5), spread(-5, 5, 2)], 1e-15),
    "exp": ([spread(-700, 700)], 1e-15),
    "log": ([np.ldexp(spread(0.5, 2), np.arange(1500) % 3 * 500 - 500)], 1e-15),
    "sqrt": ([spread(0, 1e6)], 0),
    "hypot": ([spread(-5, 5), spread(-5, 5, 2)], 1e-15),
    "pow": ([spread(0.01, 100), spread(-20, 20, 2)], 1e-13),
}


def bits(values):
    return [value.hex() for value in values]


@pytest.mark.parametrize("name", SAMPLES)
def test_close_to_libm(name):
    arguments, error = SAMPLES[name]
    expected = list(map(getattr(math, name), *arguments))
    np.testing.assert_allclose(getattr(maths, name)(*arguments), expected, rtol=error, atol=0)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_number_and_a_column_give_the_same_bits(name):
    function, (arguments, _) = getattr(maths, name), SAMPLES[name]
    special = np.array(list(product(SPECIAL, repeat=len(arguments))) * 2).T
    for columns in (arguments, special, [(column[:50] % 1).astype("f4") for column in arguments]):
        assert bits(function(*columns).tolist()) == bits(map(function, *columns))


@pytest.mark.parametrize("shape", [(), (0,), (2, 3), (5, 7)])
def test_a_result_has_the_broadcast_shape_and_64_bits(shape):
    given = np.arange(math.prod(shape), dtype="f4").reshape(shape)
    result = maths.atan2(given, 2)
    assert (type(result), result.shape, result.dtype) == (np.ndarray, shape, np.float64)
    assert result.ravel().tolist() == [maths.atan2(each, 2) for each in given.ravel()]
    # A state's hash and a sum both depend on the layout.
    assert maths.sin(given.T).flags.fnc == given.T.flags.fnc


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"hypot"}))
def test_special_values_are_as_ieee_has_them(name):
    reference = getattr(np, name)
    for arguments in product(SPECIAL, repeat=len(SAMPLES[name][0])):
        huge_angle = name in ("sin", "cos", "tan") and abs(arguments[0]) == 1e300
        signed_power = name == "pow" and str(arguments[0]) in ("-0.0", "-inf")
        if not (huge_angle or signed_power):
            with np.errstate(all="ignore"):
                expected = pytest.approx(reference(*arguments), rel=1e-12, abs=0, nan_ok=True)
            assert getattr(maths, name)(*arguments) == expected, arguments


def test_the_bits_are_pinned():
    """A change here changes the outcome of every game that was recorded."""
    results = [getattr(maths, name)(*arguments) for name, (arguments, _) in SAMPLES.items()]
    assert sha256(np.concatenate(results).tobytes()).hexdigest()[:16] == "d5bcd17363b5b5de"


def test_small_whole_powers_are_exact():
    assert [maths.pow(-3, 3), maths.pow(10, 15), maths.pow(2, 63)] == [-27, 10**15, 2**63]


def test_clamp_and_lerp():
    assert [maths.clamp(value, 0, 5) for value in (-1, 3, 9)] == [0, 3, 5]
    assert maths.clamp(np.array([-1, 3, 9]), 0, 5).tolist() == [0, 3, 5]
    assert maths.lerp(10, 20, 0.25) == 12.5
