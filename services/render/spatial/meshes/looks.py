"""The columns of the view of models, as the shaders read them."""

import numpy as np

from tickwork.services.render.playback import Columns
from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.meshes.roster import (
    FADED,
    FOLDER,
    MANNERS,
    MIRRORED,
    OUTLINED,
)
from tickwork.services.render.spatial.sight import TRANSFORM, tamed

LOOK = dtype_of(library(FOLDER), "Look")
_FIELDS = "color", "stretch", "metallic", "roughness", "glow", "casts_shadow"
LOOK_COLUMNS = "id", *(f"Model.{name}" for name in _FIELDS)
OUTLINE_COLUMNS = "id", "Outline.color", "Outline.width"


def looks_of(poses: np.ndarray, ids: np.ndarray, *columns: np.ndarray) -> np.ndarray:
    """`ids` and `columns` are `LOOK_COLUMNS` and then `OUTLINE_COLUMNS`."""
    *own, outlined, colors, widths = columns
    looks = np.zeros(len(ids), LOOK)
    looks["pose"] = poses
    for name, column in zip(_FIELDS, own, strict=True):
        looks[name] = tamed(column) if column.dtype.kind == "f" else column
    if len(outlined):
        _, rows, found = np.intersect1d(ids, outlined, True, return_indices=True)
        looks["rim_color"][rows], looks["rim_width"][rows] = colors[found], tamed(widths[found])
    return looks


def keys_of(
    looks: np.ndarray, names: np.ndarray, hidden: np.ndarray, scales: np.ndarray
) -> np.ndarray:
    """For `roster_of`."""
    flips = looks["stretch"] < 0
    is_mirrored = flips[:, 0] ^ flips[:, 1] ^ flips[:, 2] ^ (scales < 0)
    manners = MIRRORED * is_mirrored + FADED * (looks["color"] & 255 < 255)
    manners += OUTLINED * (looks["rim_width"] > 0)
    return np.where(hidden | (names == 0), -1, names.astype(np.int64) * MANNERS + manners)


def motions_of(now: Columns, before: Columns) -> np.ndarray:
    """The seven columns of the transforms, and then each as it was in the frame before."""
    if before["id"] is now["id"]:
        return np.array([view[key] for view in (now, before) for key in TRANSFORM], np.float32)
    motions = np.array([now[key] for key in TRANSFORM * 2], np.float32)
    if len(before["id"]):
        _, rows, old_rows = np.intersect1d(now["id"], before["id"], True, return_indices=True)
        motions[len(TRANSFORM) :, rows] = [before[key][old_rows] for key in TRANSFORM]
    return motions
