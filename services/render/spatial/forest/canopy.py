"""The map of shared/canopy.wgsl."""

from typing import TYPE_CHECKING, Any

from tickwork.services.render.spatial.passes import Computing
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio

if TYPE_CHECKING:
    from tickwork.services.render.spatial.forest.lists import Lists

_STAMP, _MAP = Kernel("forest", "stamp_crowns"), Kernel("forest", "map_crowns")
_TEXEL_METRES = 1.5
# Along a side, at full detail.
_TEXELS_MAX = 1536


class Canopy:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._mapped: tuple[Any, ...] = ()
        studio.resources["canopy"] = self._bare = studio.texture((1, 1), "rgba16float")

    def prepare(self, work: Computing, sight: Sight, lists: "Lists | None") -> None:
        studio, ground = self._studio, sight.shared.get("ground")
        if not (lists and ground and lists.tables.has_crowns):
            studio.resources["canopy"], self._mapped = self._bare, ()
            return
        most = _TEXELS_MAX * min(studio.quality.detail, 1.0)
        side = 8 * max(int(min(ground.size / _TEXEL_METRES, most)) // 8, 1)
        felled = sight.moment.scatters if lists.tables.has_crowns_to_fell else None
        if self._mapped[:3] == (lists, ground.size, side) and self._mapped[3] is felled:
            return
        self._mapped = lists, ground.size, side, felled
        studio.resources["canopy"] = studio.texture((side, side), "rgba16float")
        tops = studio.buffer(4 * side * side)
        work.run(_STAMP, (lists.tables.plant_count,), crown_tops=tops, **lists.resources)
        work.run(_MAP, (side, side), crown_heights=tops)
