"""Matrices and quaternions, many at a time."""

import numpy as np

from tickwork.content.models.model import Floats
from tickwork.content.models.surfaces import dots, unit

NO_TURN = (0.0, 0.0, 0.0, 1.0)


def composed(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    """4x4 matrices that scale, then turn, then move."""
    x, y, z, w = np.moveaxis(unit(rotation, NO_TURN), -1, 0)
    rows = (
        (0.5 - y * y - z * z, x * y - z * w, x * z + y * w),
        (x * y + z * w, 0.5 - x * x - z * z, y * z - x * w),
        (x * z - y * w, y * z + x * w, 0.5 - x * x - y * y),
    )
    matrices = np.zeros((*x.shape, 4, 4), np.float32)
    matrices[..., :3, :3] = np.moveaxis(np.array(rows), (0, 1), (-2, -1)) * 2 * scale[..., None, :]
    matrices[..., :3, 3], matrices[..., 3, 3] = translation, 1
    return matrices


def decomposed(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The translation, rotation and scale of one matrix. Any shear is lost."""
    scale = np.linalg.norm(matrix[:3, :3], axis=0)
    scale[0] *= -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1
    (a, b, c), (d, e, f), (g, h, i) = matrix[:3, :3] / np.where(scale == 0, 1, scale)
    # Each row is the quaternion times four of one of its parts. The largest is the surest.
    rows = np.array(
        (
            (1 + a - e - i, b + d, c + g, h - f),
            (b + d, 1 - a + e - i, f + h, c - g),
            (c + g, f + h, 1 - a - e + i, d - b),
            (h - f, c - g, d - b, 1 + a + e + i),
        )
    )
    return matrix[:3, 3], unit(rows[rows.diagonal().argmax()], NO_TURN), scale


def applied(matrices: Floats, vectors: Floats) -> Floats:
    """Turns and scales rows of `vectors` by one matrix, or each by its own."""
    if matrices.ndim == 2:
        return vectors @ matrices[:3, :3].T
    each: Floats = np.einsum("...ij,...j->...i", matrices[..., :3, :3], vectors)
    return each


def for_normals(matrices: Floats) -> tuple[Floats, Floats]:
    """What takes normals where `matrices` take surfaces, and -1 or 1 for whether they mirror."""
    linear = matrices[..., :3, :3]
    # Cofactors need no inverse, so a flattened thing still has normals.
    linear = linear / np.maximum(np.abs(linear).max(axis=(-2, -1), keepdims=True), 1e-30)
    cofactors = np.cross(linear[..., (1, 2, 0), :], linear[..., (2, 0, 1), :])
    signs = np.where(dots(linear[..., 0, :], cofactors[..., 0, :]) < 0, -1, 1).astype(np.float32)
    return cofactors * signs[..., None], signs
