"""The sky, and the light that falls on each surface."""

from tickwork.services.render.spatial.light.lamps import Lamps
from tickwork.services.render.spatial.light.mist import Mist
from tickwork.services.render.spatial.light.sky import Sky
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Computing
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio

_PIXELS = Kernel("light", "light_pixels")


class Light(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.sky, self._lamps, self._mist = Sky(studio), Lamps(studio), Mist(studio)

    def update(self, sight: Sight) -> None:
        self.sky.update(sight)
        self._lamps.update(sight)
        self._mist.update(sight)

    def prepare(self, work: Computing, sight: Sight) -> None:
        self.sky.bake(work)
        self._lamps.sort(work)

    def shade(self, work: Computing, sight: Sight) -> None:
        """Fill the `lit` of the pass's view."""
        assert work.view
        self.sky.see_clouds(work, work.view)
        self._mist.march(work, work.view)
        work.run(_PIXELS, work.view.size)
