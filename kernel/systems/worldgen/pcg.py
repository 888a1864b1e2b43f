"""PCG32 (XSH RR, 64 bits of state), on one fixed stream."""

_MULTIPLIER = 6364136223846793005
# The stream of the algorithm's published example.
_INCREMENT = 54 << 1 | 1
_MASK_64, _MASK_32 = 2**64 - 1, 2**32 - 1


def seeded(seed: int) -> int:
    """The state before the first draw."""
    return draw((draw(0)[1] + seed) & _MASK_64)[1]


def draw(state: int) -> tuple[int, int]:
    """32 bits, and the next state."""
    mixed, turn = ((state >> 18 ^ state) >> 27) & _MASK_32, state >> 59
    bits = (mixed >> turn | mixed << (-turn & 31)) & _MASK_32
    return bits, (state * _MULTIPLIER + _INCREMENT) & _MASK_64
