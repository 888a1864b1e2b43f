"""The built-in shapes. Each is centred on its origin and fills a cube of one metre."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from tickwork.content.models.model import Floats, Indices, Material, Model, Primitive
from tickwork.content.models.surfaces import mapped_tangents, unit

# Positions, normals, texture coordinates and triangles.
_Patch = tuple[Floats, Floats, Floats, Indices]
# A point of an outline that is turned about y: its radius and height, and its normal's.
_Point = tuple[float, float, float, float]


def _grid(positions: ArrayLike, normals: ArrayLike) -> _Patch:
    """From rows that run left to right as seen from the front, the top one first."""
    points = np.asarray(positions, np.float32)
    rows, columns, _ = points.shape
    uvs = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=-1)
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + np.array([0, columns, 1, 1, columns, columns + 1])).reshape(-1, 3)
    flat = points.reshape(-1, 3)
    a, b, c = flat[triangles].transpose(1, 0, 2)
    has_area = np.abs(np.cross(b - a, c - a)).max(axis=1) > 1e-7  # those at a pole have none
    facing = unit(np.broadcast_to(np.asarray(normals, np.float32), points.shape).reshape(-1, 3))
    return flat, facing, uvs.reshape(-1, 2).astype("f4"), triangles[has_area].astype(np.uint32)


def _square(normal: Sequence[int], up: Sequence[int], out: float = 0.5) -> _Patch:
    right, middle = np.cross(up, normal), np.multiply(normal, out)
    rows = [[middle + right * x + np.multiply(up, y) for x in (-0.5, 0.5)] for y in (0.5, -0.5)]
    return _grid(rows, normal)


def _turned(outline: Sequence[_Point], sides: int) -> _Patch:
    # The last column is the first again, bit for bit, so no crack shows at the seam.
    angles = (np.arange(sides + 1) % sides / sides - 0.5) * 2 * np.pi
    around = np.stack((np.sin(angles), np.zeros_like(angles), np.cos(angles)), axis=1)
    radius, height, out, up = np.array(outline).T[..., None, None]
    y = np.array([0, 1, 0])
    return _grid(radius * around + height * y, out * around + up * y)


def _arc(start: float, end: float, steps: int, radius: float, y: float = 0.0) -> list[_Point]:
    """`start` and `end` are in half turns from the top."""
    angles = np.linspace(start, end, steps + 1) * np.pi
    outs, ups = np.sin(angles).round(9), np.cos(angles).round(9)
    return [(radius * out, y + radius * up, out, up) for out, up in zip(outs, ups, strict=True)]


def _box() -> list[_Patch]:
    walls = [_square(n, (0, 1, 0)) for n in ((0, 0, 1), (1, 0, 0), (0, 0, -1), (-1, 0, 0))]
    return [*walls, _square((0, 1, 0), (0, 0, -1)), _square((0, -1, 0), (0, 0, 1))]


def _base() -> _Patch:
    return _turned([(0.5, -0.5, 0, -1), (0, -0.5, 0, -1)], 32)


def _cylinder() -> list[_Patch]:
    top, wall = [(0, 0.5, 0, 1), (0.5, 0.5, 0, 1)], [(0.5, 0.5, 1, 0), (0.5, -0.5, 1, 0)]
    return [_turned(top, 32), _turned(wall, 32), _base()]


def _cone() -> list[_Patch]:
    # Rings close to the tip keep its shading round.
    return [_turned([(s / 2, 0.5 - s, 2, 1) for s in (0, 0.05, 0.3, 1)], 32), _base()]


SHAPES: dict[str, Callable[[], list[_Patch]]] = {
    "tw:box": _box,
    "tw:sphere": lambda: [_turned(_arc(0, 1, 24, 0.5), 48)],
    # A sphere for crowds, of 352 triangles.
    "tw:ball": lambda: [_turned(_arc(0, 1, 12, 0.5), 16)],
    "tw:cylinder": _cylinder,
    "tw:cone": _cone,
    # Half a metre wide.
    "tw:capsule": lambda: [_turned(_arc(0, 0.5, 6, 0.25, 0.25) + _arc(0.5, 1, 6, 0.25, -0.25), 24)],
    # Flat, and facing up.
    "tw:plane": lambda: [_square((0, 1, 0), (0, 0, -1), 0)],
}


@cache
def shape(name: str) -> Model:
    points, facings, maps, faces = zip(*SHAPES[name](), strict=True)
    starts = np.cumsum([0, *map(len, points[:-1])], dtype=np.uint32)
    positions, normals, uvs = (np.concatenate(arrays) for arrays in (points, facings, maps))
    triangles = np.concatenate([own + start for own, start in zip(faces, starts, strict=True)])
    tangents = mapped_tangents(positions, normals, uvs, triangles)
    both_sets, white = np.stack((uvs, uvs), axis=1), np.ones((len(uvs), 4), np.float32)
    primitive = Primitive(positions, normals, tangents, both_sets, white, triangles, Material(name))
    return Model(name, (primitive,))
