"""`scaling`: each feature at a small size, and at ten and a hundred times that."""
