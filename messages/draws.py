"""The random generator: draw n of a stream is a function of the stream's key and n alone.

So a stream's whole state is one counter, a batch is one array expression, and a service can carry
on from a lent position. The mixing function is SplitMix64's. Each function here takes Python
integers or uint64 arrays.
"""

from typing import Any

from xxhash import xxh3_64_intdigest

MASK = 2**64 - 1
GOLDEN_STEP = 0x9E3779B97F4A7C15
MIXERS = _FIRST, _SECOND = 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
# Ranges up to here are scaled from 64 bits with a bias below one part in 2**32.
BOUND_MAX = 2**32


def stream_key(seed: int, name: str) -> int:
    return xxh3_64_intdigest(name.encode(), seed & MASK)


def draw(key: Any, position: Any) -> Any:
    """64 random bits."""
    bits = (key + (((position + 1) * GOLDEN_STEP) & MASK)) & MASK
    bits = ((bits ^ (bits >> 30)) * _FIRST) & MASK
    bits = ((bits ^ (bits >> 27)) * _SECOND) & MASK
    return bits ^ (bits >> 31)


def unit(bits: Any) -> Any:
    """A float from 0 up to but not including 1."""
    return (bits >> 11) / 2**53


def below(bits: Any, bound: int) -> Any:
    """A whole number from 0 up to but not including `bound`: the top of `bits * bound`."""
    return ((bits >> 32) * bound + (((bits & 0xFFFFFFFF) * bound) >> 32)) >> 32
