"""The forest's records and constants, as its shaders declare them."""

from typing import Any

import numpy as np

from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.programs import Kernel, Shader
from tickwork.services.render.spatial.studio import Studio

FOLDER = "forest meshes/store"
POSE_MARKS = Kernel(FOLDER, "pose_marks")
MARK_RIM = Shader(FOLDER, "cut_vertex", "mark_rim", cull="none")


def record(name: str) -> np.dtype[Any]:
    return dtype_of(library(FOLDER), name)


def constant(name: str) -> int:
    return int(library(FOLDER)[name].type.rstrip("u"), 0)


def uploaded(studio: Studio, rows: np.ndarray, usage: str = "STORAGE") -> Any:
    """A buffer of them, which has room for one even if there are none."""
    buffer = studio.buffer(max(rows.nbytes, rows.itemsize), usage)
    if len(rows):
        studio.queue.write_buffer(buffer, 0, rows.view(np.uint8))
    return buffer
