"""A radix sort, which costs what the bits that differ cost."""

from tickwork.kernel.systems.physics.compiled import inner
from tickwork.kernel.systems.physics.layout import Indices, Words
from tickwork.kernel.systems.physics.plane import lowest_bit, unsigned

DIGIT_BITS_MAX = 12


@inner
def sort(keys: Words, spare: Words, tallies: Indices, count: int, ignored: int) -> None:
    """The first `count` keys, which are not negative, by all but their `ignored` bits. Stable."""
    differing = 0
    for at in range(count):
        differing |= keys[at] ^ keys[0]
    differing &= ~ignored
    width = 4
    while width < DIGIT_BITS_MAX and 1 << width < count:
        width += 1
    digits, is_swapped = (1 << width) - 1, False
    while differing:
        shift = lowest_bit(differing)
        differing &= ~(digits << shift)
        for digit in range(digits + 1):
            tallies[digit] = 0
        for at in range(count):
            tallies[unsigned(keys[at] >> shift & digits)] += 1
        start = 0
        for digit in range(digits + 1):
            tally = tallies[digit]
            tallies[digit] = start
            start += tally
        for at in range(count):
            place = unsigned(keys[at] >> shift & digits)
            spare[tallies[place]] = keys[at]
            tallies[place] += 1
        keys, spare, is_swapped = spare, keys, not is_swapped
    if is_swapped:
        for at in range(count):
            spare[at] = keys[at]
