"""A `Ground` on the GPU, and the maps that are baked from it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.content.land.ground import Ground
from tickwork.services.render.spatial.passes import Computing
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.studio import Resources, Studio

_OUTLINE, _OPENNESS = Kernel("land", "bake_outline"), Kernel("land", "bake_openness")
_COVERS, _SHADE = Kernel("land", "bake_covers"), Kernel("land", "bake_shade")
_HALVE = Kernel("land", "halve_maps")
_MIPPED = {"ground_shapes": "rgba8snorm", "first_shares": "rgba8unorm", "last_shares": "rgba8unorm"}
_LEVELS = 6
_SIDE_MIN, _OUTLINE_SIDE_MAX = 128, 768


def layers(studio: Studio, kind: str, images: Sequence[Sequence[np.ndarray]]) -> Any:
    """The view of an array of textures, each given as its mip levels."""
    size = *images[0][0].shape[1::-1], len(images)
    view = studio.texture(size, kind, "COPY_DST", mip_level_count=len(images[0]))
    for layer, levels in enumerate(images):
        for level, texels in enumerate(levels):
            studio.fill(view, texels, layer, level)
    return view.texture.create_view(dimension="2d-array")


def _heights(studio: Studio, heights: np.ndarray) -> Any:
    view = studio.texture(heights.shape, "r32float", "COPY_DST")
    studio.fill(view, heights)
    return view


def no_ground(studio: Studio) -> Resources:
    """What shared/ground.wgsl reads when there is no terrain."""
    level, blank = _heights(studio, np.zeros((2, 2), "f4")), studio.texture((1, 1), "rgba8unorm")
    maps = dict.fromkeys(("ground_shapes", "ground_outline", "ground_shade"), blank)
    return {"ground_heights": level, "ground_surroundings": level, **maps}


class Maps:
    def __init__(self, studio: Studio, ground: Ground) -> None:
        self._studio, side = studio, max(2 * ground.cells, _SIDE_MIN)
        self._outline_size = (min(max(side // 2, _SIDE_MIN), _OUTLINE_SIDE_MAX),) * 2
        paint = [[each] for each in ground.paint.values()] or [[np.zeros((1, 1), np.uint8)]]
        self.resources: Resources = {
            "ground_heights": _heights(studio, ground.heights),
            "ground_surroundings": _heights(studio, ground.surroundings.heights),
            "ground_outline": studio.texture(self._outline_size, "rgba16float"),
            "paints": layers(studio, "r8unorm", paint),
        } | {
            name: studio.texture((side, side), kind, mip_level_count=_LEVELS)
            for name, kind in _MIPPED.items()
        }
        self._has_outline = False
        self._shade: Any = None

    def bake_outline(self, work: Computing) -> None:
        if not self._has_outline:
            spare = self._studio.texture(self._outline_size, "rgba16float")
            outline = self.resources["ground_outline"]
            work.run(_OUTLINE, self._outline_size, baked=spare)
            work.run(_OPENNESS, self._outline_size, ground_outline=spare, baked=outline)
            self._has_outline = True

    def bake_covers(self, work: Computing) -> None:
        larger: Resources = {}
        for level in range(_LEVELS):
            textures = {name: self.resources[name].texture for name in _MIPPED}
            views = {
                name: texture.create_view(base_mip_level=level, mip_level_count=1)
                for name, texture in textures.items()
            }
            side = textures["ground_shapes"].width >> level
            outputs = {f"{name}_out": view for name, view in views.items()}
            work.run(_HALVE if level else _COVERS, (side, side), **larger, **outputs)
            larger = views

    def bake_shade(self, work: Computing) -> None:
        """It is baked again as the sun moves, so its size goes with that of the cascades."""
        side = min(self._outline_size[0], self._studio.quality.shadow_size * 3 // 8)
        if not self._shade or self._shade.texture.width != side:
            self._shade = self._studio.texture((side, side), "rgba16float")
        self._studio.resources["ground_shade"] = self._shade
        work.run(_SHADE, (side, side), baked=self._shade)
