"""Covers the lit picture with water."""

from typing import Any

from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Passes
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import LIT_FORMAT, MIRROR
from tickwork.services.render.spatial.water.bodies import Bodies
from tickwork.services.render.spatial.water.mirror import Mirror

_FROM_AIR = Kernel("water light", "cover_from_air")
_FROM_BELOW = Kernel("water light", "cover_from_below")


class Water(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._bodies, self._mirror = Bodies(studio), Mirror(studio)
        self._mirroring = studio.uniform("water", "mirroring")
        self._covered: Any = None
        self._is_under = False

    def update(self, sight: Sight) -> None:
        self._bodies.follow(sight.moment)
        self._is_under = self._bodies.holds(sight.camera.eye)
        self._mirroring["searches"] = self.studio.quality.reflection > 0
        if not self._is_under:
            self._mirroring["level"] = self._mirror.aim(sight, self._bodies.each) or 0.0

    def rehearse(self, sight: Sight) -> None:
        """Turn the mirror on, though no water may show yet."""
        if self.studio.quality.reflection and len(self._bodies.each):
            self._mirror.show(sight, float(self._bodies.each["center"][0, 1]), (-1, -1, 1, 1))

    def cover(self, passes: Passes, sight: Sight) -> Any:
        """The main view's light with the water over it."""
        main, mirror = sight.main, sight.views[MIRROR]
        if not len(self._bodies.each):
            self._covered = None
            return main.resources["lit"]
        if self._covered is None or self._covered.texture.size[:2] != main.size:
            usage = "RENDER_ATTACHMENT|STORAGE_BINDING"
            self._covered = self.studio.texture(main.size, LIT_FORMAT, usage)
        # With no mirror these are not read, and any texture will do.
        unread = dict.fromkeys(("lit", "depths"), main.resources["lit"])
        seen = mirror.resources if mirror.is_on else unread
        with passes.computing("water", main) as work:
            work.expect(_FROM_AIR, _FROM_BELOW)
            work.run(
                _FROM_BELOW if self._is_under else _FROM_AIR,
                main.size,
                covered=self._covered,
                mirror_lit=seen["lit"],
                mirror_depths=seen["depths"],
            )
        return self._covered
