"""Outlines, which are found in the picture and so suit leaves as well as solids."""

from collections.abc import Sequence
from typing import Any

from tickwork.services.render.spatial.meshes.roster import FOLDER
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Passes
from tickwork.services.render.spatial.programs import DEPTH_FORMAT, Kernel
from tickwork.services.render.spatial.studio import Resources, Studio
from tickwork.services.render.spatial.views import LIT_FORMAT, View

_STAMP, _LAY = Kernel(FOLDER, "stamp_rims"), Kernel(FOLDER, "lay_rims")


class Rims:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._own: Resources = {}

    def record(self, passes: Passes, view: View, parts: Sequence[Part], lit: Any) -> Any:
        """`lit`, with a rim around whatever the parts draw in the "outline" phase."""
        if self._own and self._own["rimmed"].texture.size[:2] != view.size:
            self._own = {}
        if any(part.draws_in("outline") for part in parts):
            own = self._own = self._own or self._make(view)
        elif self._studio.is_rehearsing:
            own = self._make(view)
        else:
            return lit
        with passes.drawing("outlines", view, [own["rim_mask"]], own["rim_depths"]) as drawing:
            for part in parts:
                part.draw(drawing, view, "outline")
        with passes.computing("outlines", view) as work:
            work.run(_STAMP, view.size, **own)
            work.run(_LAY, view.size, lit=lit, **own)
        return own["rimmed"]

    def _make(self, view: View) -> Resources:
        studio, size = self._studio, view.size
        return {
            "rim_mask": studio.texture(size, "rg32uint", "RENDER_ATTACHMENT"),
            "rim_depths": studio.texture(size, DEPTH_FORMAT, "RENDER_ATTACHMENT"),
            "rim_stamps": studio.buffer(4 * size[0] * size[1]),
            "rimmed": studio.texture(size, LIT_FORMAT),
        }
