"""The world's side of compute: buffers, and tickets whose results land on a fixed tick."""
