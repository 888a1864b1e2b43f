"""Aims a view for each cascade, and draws them all in one pass."""

from collections.abc import Callable

import numpy as np

from tickwork.services.render.latest import Latest
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Drawing, Passes
from tickwork.services.render.spatial.shadows import fitting
from tickwork.services.render.spatial.shadows.atlas import Atlas, Layout
from tickwork.services.render.spatial.shadows.fitting import Cascade
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import FIRST_CASCADE, Phase, View

# One texel's worth covers a bilinear tap. The filter allows for the rest of its own width.
_SLOPE_BIAS = 1.0


class Shadows(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._record = studio.uniform("shared", "shadow_cascades")
        self._record["reach"] = 1.0
        studio.resources["shadow_compare"] = studio.device.create_sampler(
            mag_filter="linear", min_filter="linear", compare="greater-equal"
        )
        self.atlas, self._turn = Atlas(studio), Latest(self._turn_to)
        # What each view was last aimed by.
        self._aims: dict[int, tuple[Cascade, bytes, Layout]] = {}

    def update(self, sight: Sight) -> None:
        quality, camera, record = self.studio.quality, sight.camera, self._record
        self.atlas.fit(quality.cascades, quality.shadow_size)
        layout = self.atlas.layout
        if sight.light_direction is None or not layout.cascades:
            record["count"] = 0
            return
        turn = self._turn(sight.light_direction)
        reaches = fitting.ends(fitting.world_scale(camera), quality.detail, layout.cascades)
        record["count"], record["size"], record["reach"] = layout.cascades, layout.size, reaches[-1]
        width, height = sight.main.size
        turning = any(sight.columns("Sky").get("Sky.day_seconds", ()))
        cascades = fitting.fit(camera, width / height, turn, reaches, layout.size, turning)
        for index, cascade in enumerate(cascades):
            self._aim(sight.views[FIRST_CASCADE + index], cascade, turn)

    def _turn_to(self, direction: np.ndarray) -> np.ndarray:
        self._record["axes"][:, :3] = turn = fitting.light_axes(direction)
        return turn

    def _aim(self, view: View, cascade: Cascade, turn: np.ndarray) -> None:
        index, layout = view.index - FIRST_CASCADE, self.atlas.layout
        view.is_on = True
        if self._aims.get(index) == (aim := (cascade, turn.tobytes(), layout)):
            return
        self._aims[index] = aim
        x, y, back, radius, length = cascade
        eye = (x, y, back + length) @ turn
        to_clip, size = fitting.projection(cascade, turn), (layout.size, layout.size)
        view.aim(to_clip, eye, size, depth_max=length / (fitting.DEPTH_RADII * radius))
        self._record["each"][index] = (x, y, back), radius, layout.corner(index)

    def record(
        self, passes: Passes, sight: Sight, draw: Callable[[Drawing, View, Phase], None]
    ) -> None:
        views, layout = (
            [each for each in sight.views[FIRST_CASCADE:] if each.is_on],
            self.atlas.layout,
        )
        if not views:
            return
        depths = self.atlas.depths
        with passes.drawing("shadows", None, depth=depths, slope_bias=_SLOPE_BIAS) as drawing:
            for index, view in enumerate(views):
                drawing.raw.set_viewport(*layout.corner(index), *view.size, 0.0, 1.0)
                draw(drawing, view, "shadow")
