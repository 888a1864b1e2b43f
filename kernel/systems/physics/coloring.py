"""Sorting constraints into colours, within which no two share a dynamic body.

A colour's constraints can so be solved side by side. Colouring afresh in each step is cheap, and
keeps colours out of the world's state.
"""

from tickwork.kernel.systems.physics.compiled import inline, inner
from tickwork.kernel.systems.physics.lanes import WIDTH
from tickwork.kernel.systems.physics.layout import Indices, Words
from tickwork.kernel.systems.physics.plane import lowest_bit

PALETTE = 64


@inline
def color_for(palettes: Words, overflows: Indices, a: int, b: int) -> int:
    """`a` and `b` are places among those that move, or 0 for a body that nothing can push."""
    used = palettes[a] | palettes[b]
    color = lowest_bit(~used)
    if color < PALETTE:
        palettes[a] |= 1 << color
        palettes[b] |= 1 << color
        palettes[0] = 0
        return color
    extra = max(overflows[a], overflows[b])
    overflows[a] = overflows[b] = extra + 1
    overflows[0] = 0
    return int(PALETTE + extra)


@inner
def start_blocks(starts: Indices, count: int) -> int:
    """Turn each colour's count into the first of its lanes. Returns the blocks in all."""
    blocks = 0
    for color in range(count):
        members, starts[color] = starts[color], blocks * WIDTH
        blocks += (members + WIDTH - 1) // WIDTH
    return blocks
