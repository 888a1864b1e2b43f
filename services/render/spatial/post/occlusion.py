"""Screen-space ambient occlusion."""

from typing import Any

import numpy as np

from tickwork.services.render.spatial.passes import Passes
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio

_SEARCH, _SMOOTH = Kernel("post", "search_horizons"), Kernel("post", "smooth_horizons")


class Occlusion:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._open = studio.texture((1, 1), "rgba8unorm")
        studio.fill(self._open, np.full((1, 1, 4), 255, np.uint8))
        self._rough: Any = None

    def update(self, sight: Sight) -> None:
        studio, size = self._studio, sight.main.size
        if not studio.quality.ssao:
            studio.resources["occlusions"], self._rough = self._open, None
        elif self._rough is None or studio.resources["occlusions"].texture.size[:2] != size:
            self._rough = studio.texture([(side + 1) // 2 for side in size], "rgba16float")
            studio.resources["occlusions"] = studio.texture(size, "rgba8unorm")

    def record(self, passes: Passes, sight: Sight) -> None:
        if self._rough:
            with passes.computing("ssao", sight.main) as work:
                work.run(_SEARCH, self._rough.texture.size, horizons=self._rough)
                work.run(_SMOOTH, sight.main.size, horizons=self._rough)
