"""The lists of blades for one number of them, and the triangles that are drawn for each."""

from itertools import accumulate

import numpy as np

from tickwork.services.render.spatial.passes import Computing, Drawing
from tickwork.services.render.spatial.programs import Kernel, Shader
from tickwork.services.render.spatial.studio import Studio

FOLDERS = "grass land"
# As in the shaders.
_LATTICES, _BUNCH, _BLADE_BYTES = 5, 64, 32
_SOW, _COUNT = Kernel(FOLDERS, "sow"), Kernel(FOLDERS, "count_blades")
_BLADES = Shader(FOLDERS, "blade_vertex", "blade_fragment", cull="none")
# The corners of each triangle of a curved blade, a flower and a straight blade.
_SHAPES = (
    [(n, n + 1, n + 2) for n in range(5)],
    [(n, (n + 1) % 12, 12) for n in range(12)],
    [(0, 1, 6)],
)
# Room for each shape, as a share of one lattice. It holds all that the widest lens can see.
_ROOMS = 0.5, 0.6, 1.3


class Field:
    def __init__(self, studio: Studio, side: int) -> None:
        self.side = side
        self.starts = [0, *accumulate(int(room * side * side) for room in _ROOMS)]
        bunches = [
            (shape << 10 | np.arange(_BUNCH)[:, None] << 4 | np.ravel(corners)).ravel()
            for shape, corners in enumerate(_SHAPES)
        ]
        draws = np.zeros((len(bunches), 5), np.uint32)
        draws[:, 0] = [len(bunch) for bunch in bunches]
        draws[1:, 2] = draws[:-1, 0].cumsum()
        filled = studio.device.create_buffer_with_data
        self._indices = filled(data=np.concatenate(bunches).astype(np.uint16), usage="INDEX")
        self.resources = {
            "blades": studio.buffer(_BLADE_BYTES * self.starts[-1], "STORAGE|COPY_SRC"),
            "tallies": studio.buffer(12),
            "blade_counts": studio.buffer(12, "STORAGE|COPY_SRC"),
            "blade_draws": filled(data=draws, usage="STORAGE|INDIRECT"),
        }

    def sow(self, work: Computing) -> None:
        work.run(_SOW, (self.side, self.side, _LATTICES), **self.resources)
        work.run(_COUNT, (len(_SHAPES),), **self.resources)

    def draw(self, drawing: Drawing) -> None:
        drawing.use(_BLADES, **self.resources)
        drawing.raw.set_index_buffer(self._indices, "uint16")
        drawing.indexed_indirect(self.resources["blade_draws"], 0, len(_SHAPES))
