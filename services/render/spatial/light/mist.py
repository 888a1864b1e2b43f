"""Fog, and the shafts and glows in it."""

from tickwork.services.render.spatial.light.textures import fitted
from tickwork.services.render.spatial.passes import Computing
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight, linear
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import View

_MARCH = Kernel("light", "march_mist")
# By the quality's `sky_size`: the pixels along a cell's side, and the cells along a ray.
_GRAINS = {32: (10, 24), 64: (8, 32), 128: (6, 48), 256: (4, 64)}
_DENSITY_MAX, _HEIGHT_LEAST = 100.0, 0.01


class Mist:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._record = studio, studio.uniform("shared", "mist")
        self._fog: dict[str, float] | None = None
        self._is_on = False
        fitted(studio, studio.resources, "mist_volume", (1, 1, 2), "3d")

    def update(self, sight: Sight) -> None:
        if (fog := sight.first("Fog")) == self._fog:
            return
        self._fog, self._is_on = fog, bool(fog and fog["density"] > 0)
        self._record["density"] = 0.0
        if fog and self._is_on:
            density, height = min(fog["density"], _DENSITY_MAX), max(fog["height"], _HEIGHT_LEAST)
            self._record[...] = linear(fog["color"]), density, fog["base"], height

    def march(self, work: Computing, view: View) -> None:
        if not self._is_on:
            view.resources.pop("mist_volume", None)
            return
        pixels, slices = _GRAINS[self._studio.quality.sky_size]
        size = [-(-side // pixels) for side in view.size]
        fitted(self._studio, view.resources, "mist_volume", (*size, slices), "3d")
        work.run(_MARCH, size)
