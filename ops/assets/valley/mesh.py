"""Triangles in arrays, and the few shapes that everything else is built from."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Random = np.random.Generator

TAU = 2 * np.pi
RIGHT, UP, AHEAD = np.eye(3)
# Things set this far round from each other never line up.
GOLDEN_ANGLE = 2.39996


def unit(vectors: ArrayLike) -> Array:
    lengths = np.linalg.norm(np.asarray(vectors), axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12))


def smooth(low: float, high: float, values: ArrayLike) -> Array:
    share = np.clip((np.asarray(values) - low) / (high - low), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def mix(first: ArrayLike, second: ArrayLike, share: ArrayLike) -> Array:
    """Of two vectors or colours, for each of `share`."""
    weight = np.asarray(share)[..., None]
    return np.asarray(np.asarray(first) * (1 - weight) + np.asarray(second) * weight)


def heading(yaw: float, pitch: float = 0) -> Array:
    return np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])


def srgb(color: str) -> Array:
    return np.frombuffer(bytes.fromhex(color), np.uint8) / 255


def linear(color: str) -> Array:
    return np.asarray(srgb(color) ** 2.2)


@dataclass(frozen=True)
class Mesh:
    positions: Array
    normals: Array
    uvs: Array
    colors: Array
    # For each vertex two bones, and the share of the second.
    skin: Array
    triangles: Array

    def moved(self, offset: ArrayLike) -> Self:
        return replace(self, positions=self.positions + np.asarray(offset))

    def scaled(self, scale: ArrayLike) -> Self:
        by = np.asarray(scale)
        return replace(self, positions=self.positions * by, normals=unit(self.normals / by))

    def turned(self, yaw: float = 0, pitch: float = 0) -> Self:
        ahead, right = heading(yaw, pitch), heading(yaw + TAU / 4)
        axes = np.array([right, np.cross(ahead, right), ahead])
        return replace(self, positions=self.positions @ axes, normals=self.normals @ axes)

    def tinted(self, color: ArrayLike) -> Self:
        return replace(self, colors=self.colors * np.asarray(color))

    def shaded(self, light: Array) -> Self:
        return self.tinted(light[:, None])

    def bound(self, bone: int) -> Self:
        return replace(self, skin=np.tile([bone, bone, 0.0], (len(self.positions), 1)))

    def facing(self, normals: ArrayLike) -> Self:
        return replace(self, normals=np.broadcast_to(unit(normals), self.positions.shape))


def mesh(positions: ArrayLike, triangles: ArrayLike, uvs: ArrayLike) -> Mesh:
    """White, with smooth normals, and without its triangles of no area."""
    points, corners = np.asarray(positions, float).reshape(-1, 3), np.asarray(triangles)
    a, b, c = points[corners.T]
    faces = np.cross(b - a, c - a)
    # Vertices at one place share a normal, so that seams and poles do not show.
    places = np.unique(points.round(5) + 0.0, axis=0, return_inverse=True)[1].ravel()
    sums = np.zeros_like(points)
    np.add.at(sums, places[corners], faces[:, None])
    normals = unit(sums[places] + UP * 1e-11)
    kept = corners[np.linalg.norm(faces, axis=1) > 1e-10]
    flat = np.asarray(uvs, float).reshape(-1, 2)
    return Mesh(points, normals, flat, np.ones_like(points), np.zeros_like(points), kept)


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts, count = [], 0
    for part in meshes:
        parts.append(replace(part, triangles=part.triangles + count))
        count += len(part.positions)
    return Mesh(*(np.concatenate([getattr(p, each.name) for p in parts]) for each in fields(Mesh)))


def lattice(rows: int, columns: int) -> Array:
    """Each point's share of the way across, and of the way down."""
    return np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), -1)


def sheet(points: ArrayLike, uvs: ArrayLike | None = None) -> Mesh:
    """Rows of points. From its front, the columns go right and the rows go up."""
    rows, columns = np.shape(points)[:2]
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    corners = first + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    return mesh(points, corners.reshape(-1, 3), lattice(rows, columns) if uvs is None else uvs)


def curve(points: ArrayLike, count: int) -> Array:
    """`count` rows along a Catmull-Rom spline through rows of any width."""
    rows = np.asarray(points, float)
    padded = np.concatenate([[2 * rows[0] - rows[1]], rows, [2 * rows[-1] - rows[-2]]])
    along = np.linspace(0, len(rows) - 1, count)
    span = np.minimum(along.astype(int), len(rows) - 2)
    t = (along - span)[:, None]
    a, b, c, d = (padded[span + step] for step in range(4))
    cubic = (c - a) + t * ((2 * a - 5 * b + 4 * c - d) + t * (3 * (b - c) + d - a))
    return np.asarray(b + t * cubic / 2)


def tube(path: ArrayLike, radii: ArrayLike, sides: int, tile: float = 1.0) -> Mesh:
    """A radius may be a pair, the first along x. The texture repeats every `tile` metres."""
    centres = np.asarray(path, float)
    ahead = unit(np.gradient(centres, axis=0))
    aside = RIGHT if np.abs(ahead[:, 0]).max() < 0.9 else np.eye(3)[np.abs(ahead).max(0).argmin()]
    second = unit(np.cross(ahead, aside))
    first = np.cross(second, ahead)
    given = np.atleast_1d(radii)
    sizes = np.broadcast_to(given.reshape(len(given), -1), (len(centres), 2))
    uvs = lattice(len(centres), sides + 1)
    angles = uvs[..., :1] * TAU
    rings = np.cos(angles) * (first * sizes[:, :1])[:, None]
    rings += np.sin(angles) * (second * sizes[:, 1:])[:, None]
    steps = np.linalg.norm(np.diff(centres, axis=0, prepend=centres[:1]), axis=1)
    uvs[..., 1] = -np.cumsum(steps)[:, None] / tile
    return sheet(centres[:, None] + rings, uvs)


def lathe(profile: ArrayLike, sides: int) -> Mesh:
    """Pairs of a radius and a height, from the bottom up, turned about y."""
    radii, heights = np.asarray(profile, float).T[..., None]
    angles = np.linspace(0, TAU, sides + 1)
    return sheet(
        np.stack([radii * np.sin(angles), heights + 0 * angles, radii * np.cos(angles)], -1)
    )


def ball(radii: ArrayLike, sides: int = 8) -> Mesh:
    angles = np.linspace(0, np.pi, sides // 2 + 2)
    return lathe(np.stack([np.sin(angles), -np.cos(angles)], -1), sides).scaled(radii)


def box(size: ArrayLike) -> Mesh:
    """Centred on the origin, with a texture's grain along z."""
    side = sheet([[(1, -1, -1), (1, 1, -1)], [(1, -1, 1), (1, 1, 1)]])
    top = sheet([[(1, 1, -1), (-1, 1, -1)], [(1, 1, 1), (-1, 1, 1)]])
    end = sheet([[(-1, -1, 1), (1, -1, 1)], [(-1, 1, 1), (1, 1, 1)]])
    opposite = [side.turned(np.pi), top.turned(0, np.pi), end.turned(np.pi)]
    return join([side, top, end, *opposite]).scaled(np.asarray(size) / 2)
