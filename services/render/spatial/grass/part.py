"""Follows the world's `Grass`, and the viewer's choice of how much to draw."""

from math import ceil, sqrt

from tickwork.services.render.spatial.grass.field import FOLDERS, Field
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Computing, Drawing
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import MAIN, Phase, View

# In metres, where the density and the quality are 1.
_SPACING, _REACH, _WIDTH = 0.055, 11.0, 0.013
_HEIGHT_MAX = 4.0
# Of the density, and of its product with the quality.
_DENSITY_MIN, _AMOUNT_MAX = 1e-3, 4.0


class Grass(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._meadow = studio.uniform(FOLDERS, "meadow")
        self.field: Field | None = None

    def update(self, sight: Sight) -> None:
        grass = sight.first("Grass") if sight.shared["ground"] else None
        quality = self.studio.quality.grass
        if not grass or min(grass["density"], grass["height"], quality) < _DENSITY_MIN:
            self.field = None
            return
        density = min(grass["density"], _AMOUNT_MAX / max(quality, 1.0))
        # Half of a change in quality goes into how close the blades are, and half into how far.
        gain = quality**0.25
        spacing, reach = _SPACING / (gain * sqrt(density)), _REACH * gain
        # In whole steps, so that a density that drifts seldom needs new lists.
        side = 32 * ceil((2 * reach / spacing + 2) / 32)
        if not self.field or self.field.side != side:
            self.field = Field(self.studio, side)
        height, flowers = min(grass["height"], _HEIGHT_MAX), min(max(grass["flowers"], 0.0), 1.0)
        self._meadow[...] = spacing, reach, side, height, _WIDTH / gain, flowers, self.field.starts

    def prepare(self, work: Computing, sight: Sight) -> None:
        if self.field:
            self.field.sow(work)

    def draw(self, drawing: Drawing, view: View, phase: Phase) -> None:
        if self.field and phase == "surface" and view.index == MAIN:
            self.field.draw(drawing)
