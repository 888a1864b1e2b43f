"""`tw.near`: what is near what, for whole crowds at once."""

from tickwork.kernel.systems.near.batches import (
    Flock,
    counts,
    flock,
    nearest,
    nearest_k,
    overlaps,
    pairs,
    separation,
)
from tickwork.kernel.systems.near.entities import closest, closest_pairs, entities, entity_pairs

__all__ = [
    "Flock", "closest", "closest_pairs", "counts", "entities", "entity_pairs", "flock", "nearest",
    "nearest_k", "overlaps", "pairs", "separation",
]  # fmt: skip
