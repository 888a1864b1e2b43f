"""The terrain's triangles: one small grid, drawn wherever and at whatever size each view needs."""

import numpy as np

from tickwork.content.land.ground import Ground
from tickwork.content.land.surroundings import SIDES
from tickwork.services.render.spatial.passes import Computing, Drawing
from tickwork.services.render.spatial.programs import Kernel, Shader
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import MAIN, VIEWS_MAX, Phase, View

# As in patches.wgsl.
_QUADS, _PATCHES_MAX = 16, 16384
_CLEAR, _CHOOSE = Kernel("land", "clear_patches"), Kernel("land", "choose_patches")
_SEEN = Shader("land", "land_vertex")
_MIRRORED = Shader("land", "land_vertex", "land_fragment", cull="none")
# Any ray that the land stops leaves it by a slope that faces away from the light.
_SHADOW = Shader("land", "land_caster", cull="front")


def node_bounds(ground: Ground) -> np.ndarray:
    """The least and greatest height of every patch there could be, level by level from finest."""
    count = ground.cells // _QUADS
    outer = ground.surroundings.block_bounds(ground.surroundings.cells // (count * SIDES))
    # With those beside the square, which share its edge.
    inner = slice(count * (SIDES - 1) // 2 - 1, count * (SIDES + 1) // 2 + 1)
    found = []
    for pick, far, near in zip(
        (np.minimum, np.maximum), outer, ground.block_bounds(_QUADS), strict=True
    ):
        if count == 1:
            far[:] = pick(far, near)
        else:
            far[inner, inner] = pick(far[inner, inner], np.pad(near, 1, mode="edge"))
        levels = [far]
        while len(levels[-1]) > SIDES:
            rows = pick(levels[-1][::2], levels[-1][1::2])
            levels.append(pick(rows[:, ::2], rows[:, 1::2]))
        found.append(np.concatenate([level.ravel() for level in levels]))
    return np.column_stack(found)


def _indices() -> np.ndarray:
    """In two strips, each narrow enough for a row's vertices to be remembered until the next."""
    row = _QUADS + 1
    firsts = np.arange(row * row).reshape(row, row)[:-1, :-1]
    corners = [0, row + 1, 1, 0, row, row + 1]
    return (np.vstack(np.hsplit(firsts, 2)).reshape(-1, 1) + corners).astype(np.uint16)


class Patches:
    def __init__(self, studio: Studio, bounds: np.ndarray) -> None:
        filled = studio.device.create_buffer_with_data
        self._indices, self._count = filled(data=_indices(), usage="INDEX"), len(bounds)
        self.draws = studio.buffer(20 * VIEWS_MAX, "STORAGE|INDIRECT|COPY_SRC")
        self._resources = {
            "node_bounds": filled(data=bounds, usage="STORAGE"),
            "patches": studio.buffer(4 * _PATCHES_MAX * VIEWS_MAX),
            "patch_draws": self.draws,
        }

    def choose(self, work: Computing) -> None:
        work.run(_CLEAR, (VIEWS_MAX,), **self._resources)
        work.run(_CHOOSE, (self._count,), **self._resources)

    def draw(self, drawing: Drawing, view: View, phase: Phase) -> None:
        shader = _SHADOW if phase == "shadow" else _SEEN if view.index == MAIN else _MIRRORED
        drawing.use(shader, **self._resources)
        drawing.raw.set_index_buffer(self._indices, "uint16")
        drawing.indexed_indirect(self.draws, view.index)
