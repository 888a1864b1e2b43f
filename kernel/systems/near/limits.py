"""What the compiled code and its callers agree on."""

POINTS_MAX = 2**24
# Of the distances that one query may work out, and of the pairs or neighbours that it may list.
TESTS_MAX, RESULTS_MAX = 2**29, 2**24
NEAREST_MAX = 1024
# Pushes are added as whole numbers of this many to 1, so that their order does not matter.
PUSH_UNIT = float(2**28)
LEAF_SIZE = 8
# A node of a tree is this many floats: its box, its greatest radius and its lowest index.
NODE_SIZE = 6
