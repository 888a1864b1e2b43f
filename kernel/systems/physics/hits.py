"""What a query finds."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.systems.physics.components import Point
from tickwork.kernel.world import World


class Hit(NamedTuple):
    """`entity` is the body, which is also the `collider` unless that names another."""

    entity: Entity
    collider: Entity
    # On the surface that was hit, and out of it.
    point: Point
    normal: Point
    # Of the way from the start to the end.
    fraction: float


class Hits:
    """Loop over it for each `Hit`, or use its arrays. `query` says which of a batch a row is for.

    A batch of casts has a row for each, and `hit` is false where it met nothing.
    """

    def __init__(self, world: World, rows: np.ndarray) -> None:
        self.entity, self.collider = (Entities(world, rows[end]) for end in ("entity", "collider"))
        point, normal = rows["point"], rows["normal"]
        self.x, self.y = point.real, point.imag
        self.normal_x, self.normal_y = normal.real, normal.imag
        self.fraction, self.query, self.hit = rows["fraction"], rows["query"], rows["entity"] != 0

    def __len__(self) -> int:
        return len(self.hit)

    def __iter__(self) -> Iterator[Hit]:
        points = zip(self.x.tolist(), self.y.tolist(), strict=True)
        normals = zip(self.normal_x.tolist(), self.normal_y.tolist(), strict=True)
        rows = map(Hit, self.entity, self.collider, points, normals, self.fraction.tolist())
        return compress(rows, self.hit.tolist())
