"""Covers the lit picture with water."""

from typing import Any

from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Passes
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.water.bodies import Bodies


class Water(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.bodies = Bodies(studio)

    def update(self, sight: Sight) -> None:
        self.bodies.follow(sight.moment)

    def cover(self, passes: Passes, sight: Sight) -> Any:
        return sight.main.resources["lit"]
