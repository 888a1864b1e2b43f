"""The normals and tangents of triangles that came without them."""

import numpy as np

from tickwork.content.models.model import Floats, Indices


def dots(first: Floats, second: Floats) -> Floats:
    """Of each pair of rows, as a column."""
    products: Floats = np.einsum("...i,...i->...", first, second)
    return products[..., None]


def unit(vectors: Floats, otherwise: Floats | tuple[float, ...] = (0.0, 1.0, 0.0)) -> Floats:
    lengths = np.sqrt(dots(vectors, vectors))
    usable = (lengths > 1e-18) & np.isfinite(lengths)
    scaled = vectors / np.where(usable, lengths, 1)
    return (scaled if usable.all() else np.where(usable, scaled, otherwise)).astype(np.float32)


def flat_normals(corners: Floats) -> Floats:
    """For vertices that are triangles, three by three."""
    first, second, third = corners[0::3], corners[1::3], corners[2::3]
    return np.repeat(unit(np.cross(unit(second - first), unit(third - first))), 3, axis=0)


def any_tangents(normals: Floats) -> Floats:
    """Square to the normals, which is all that matters without a normal map."""
    x, _, z = normals.T
    across = np.stack((z, np.zeros_like(x), -x), axis=1)
    return np.column_stack((unit(across, (1.0, 0.0, 0.0)), np.ones_like(x)))


def mapped_tangents(positions: Floats, normals: Floats, uvs: Floats, triangles: Indices) -> Floats:
    """Along rising u, averaged over the triangles at each vertex by their angles there."""
    corners, mapped = positions[triangles], uvs[triangles]
    along, across = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    (u1, v1), (u2, v2) = ((mapped[:, n] - mapped[:, 0]).T[..., None] for n in (1, 2))
    facing, zero = np.sign(u1 * v2 - u2 * v1), (0.0, 0.0, 0.0)
    right = unit((along * v2 - across * v1) * facing, zero)
    # v runs down the image, and a normal map's green points up it.
    up = unit((along * u2 - across * u1) * facing, zero)
    sides = unit(np.roll(corners, -1, axis=1) - corners)
    angles = np.arccos(np.clip(-dots(sides, np.roll(sides, 1, axis=1)), -1, 1))[..., 0]

    def summed(vectors: Floats) -> Floats:
        shares = ((angles * axis[:, None]).ravel() for axis in vectors.T)
        sums = [np.bincount(triangles.ravel(), share, len(positions)) for share in shares]
        return np.stack(sums, axis=1).astype(np.float32)

    right, up = summed(right), summed(up)
    tangents = unit(right - normals * dots(normals, right), any_tangents(normals)[:, :3])
    handedness = np.where(dots(np.cross(normals, tangents), up) < 0, -1, 1)
    return np.hstack((tangents, handedness), dtype=np.float32)
