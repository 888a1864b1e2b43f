"""What the compiled code and its callers agree on.

A grid is one flat array, with a border of walls so that every cell has eight neighbours. Costs are
whole numbers, so that equal routes tie exactly and the order of a search cannot show in its sums.
"""

import numpy as np

# A cost of 1. Tenths, thirds and sixteenths of it are exact.
UNIT = 360_000
# A diagonal step costs `cost * slant >> SLANT_BITS`.
SLANT_BITS = 20
# In an array of distances. No distance is less than a wall's, so none replaces it.
WALL, FAR = -1, 2**62
# The eight steps, in the order that settles ties: the straight ones first.
STEP_X = np.array([1, 0, -1, 0, 1, -1, -1, 1])
STEP_Y = np.array([0, 1, 0, -1, 1, 1, -1, -1])
CELL_BITS = 25
CELL_MASK = (1 << CELL_BITS) - 1
