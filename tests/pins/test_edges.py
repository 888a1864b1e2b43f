"""What ARM does otherwise than x86, done here on any processor."""

import math

import numpy as np
import pytest
from live import lab  # noqa: F401
from pins import edges
from pins.everything import SCENES
from saves.kit import FIXTURES, replay

from tickwork.kernel.snapshot import state_hash


@pytest.mark.parametrize("place", edges.PLACES)
def test_the_hash_has_one_nan(place):
    positive, negative, *others = (
        edges.holding(place, x) for x in (math.nan, -math.nan, math.inf, 0.0)
    )
    assert positive.hash() == negative.hash() == state_hash(positive, signed_nans=True)
    assert state_hash(negative, signed_nans=True) != positive.hash()
    assert positive.hash() not in [each.hash() for each in others]


def test_a_recording_that_hashed_negative_nans_verifies(lab):  # noqa: F811
    assert replay(lab, FIXTURES / "v2" / "nans.twrec", "--trust")["verified"] == 3


class BySign:
    """`np.minimum` or `np.maximum`, with -0.0 less than 0.0."""

    def __init__(self, real, wanted_sign):
        self._real, self._wanted_sign, self.at = real, wanted_sign, real.at
        self.reduce = real.reduce

    def __call__(self, a, b, **options):
        found = self._real(a, b, **options)
        if found.dtype.kind != "f" or options:
            return found
        takes_first = (a == b) & (np.signbit(a) == self._wanted_sign)
        return np.where(takes_first, a, found).astype(found.dtype)[()]


@pytest.mark.parametrize("name", ["zeros", "absurd"])
def test_no_hash_depends_on_which_of_two_zeros_is_the_less(name, monkeypatch):
    monkeypatch.setattr(np, "minimum", BySign(np.minimum, wanted_sign=True))
    monkeypatch.setattr(np, "maximum", BySign(np.maximum, wanted_sign=False))
    assert SCENES[name].make() == SCENES[name].hash
