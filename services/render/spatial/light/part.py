"""The sky, and the light that falls on each surface."""

import numpy as np

from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Computing
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight


class Light(Part):
    def update(self, sight: Sight) -> None:
        sight.light_direction = np.array([0.48, 0.8, 0.36])

    def shade(self, work: Computing, sight: Sight) -> None:
        """Fill the `lit` of the pass's view."""
        assert work.view
        work.run(Kernel("light", "light_pixels"), work.view.size)
