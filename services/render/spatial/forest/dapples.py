"""The atlas of shared/leaves.wgsl."""

from typing import TYPE_CHECKING

from tickwork.services.render.spatial.passes import Passes
from tickwork.services.render.spatial.programs import SHADOW_FORMAT
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import FIRST_CASCADE

if TYPE_CHECKING:
    from tickwork.services.render.spatial.forest.lists import Lists

# A square is made no coarser than this many texels a side.
_SIDE_MIN = 384
# So many of the last cascades have half their side. Those before have a quarter.
_FAR_CASCADES = 2
_SLOPE_BIAS = 1.0


class Dapples:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._sides = studio, studio.uniform("shared", "leaf_sides")
        self._fit(1)

    def record(self, passes: Passes, sight: Sight, lists: "Lists | None") -> None:
        views = [each for each in sight.views[FIRST_CASCADE:] if each.is_on]
        self._sides[:] = 0
        if not (views and lists and lists.has_leaves):
            self._fit(1)
            return
        full = views[0].size[0]
        near, far = (max(full // times, min(full, _SIDE_MIN)) for times in (4, 2))
        self._fit(2 * far)
        atlas = self._studio.resources["leaf_atlas"]
        with passes.drawing(
            "shadows of leaves", None, depth=atlas, slope_bias=_SLOPE_BIAS
        ) as drawing:
            for index, view in enumerate(views):
                side = self._sides[index] = near if index < len(views) - _FAR_CASCADES else far
                drawing.raw.set_viewport(index % 2 * far, index // 2 * far, side, side, 0.0, 1.0)
                drawing.view = view
                lists.draw_leaf_shadows(drawing, view)

    def _fit(self, side: int) -> None:
        resources = self._studio.resources
        if "leaf_atlas" not in resources or resources["leaf_atlas"].texture.width != side:
            resources["leaf_atlas"] = self._studio.texture(
                (side, side), SHADOW_FORMAT, "RENDER_ATTACHMENT"
            )
