"""The compiled functions that Python calls."""

from tickwork.kernel.systems.paths.searching import forget, search, trace
from tickwork.kernel.systems.paths.sight import cast, sees, sees_many, straighten
from tickwork.kernel.systems.paths.sliding import slide
from tickwork.kernel.systems.paths.spreading import label, next_place, spread, steer

__all__ = [
    "cast", "forget", "label", "next_place", "search", "sees", "sees_many", "slide", "spread",
    "steer", "straighten", "trace",
]  # fmt: skip
