"""The compiled functions that Python calls."""

from tickwork.kernel.systems.near.buckets import (
    count_near,
    count_tests,
    fill,
    gather,
    list_pairs,
    separate,
    sort_pairs,
)
from tickwork.kernel.systems.near.tree import build, list_overlaps, nearest

__all__ = [
    "build", "count_near", "count_tests", "fill", "gather", "list_overlaps", "list_pairs",
    "nearest", "separate", "sort_pairs",
]  # fmt: skip
