"""Scattered models. A world with none loads nothing more."""

from typing import TYPE_CHECKING

from tickwork.services.render.spatial.forest.canopy import Canopy
from tickwork.services.render.spatial.forest.dapples import Dapples
from tickwork.services.render.spatial.forest.records import MARK_RIM, POSE_MARKS
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Computing, Drawing, Passes
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import Phase, View

if TYPE_CHECKING:
    from tickwork.services.render.spatial.forest.lists import Lists
    from tickwork.services.render.spatial.forest.marks import Marks
    from tickwork.services.render.spatial.forest.woods import Woods


class Forest(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._canopy, self._dapples = Canopy(studio), Dapples(studio)
        self._woods: Woods | None = None
        self.lists: Lists | None = None
        self._marks: Marks | None = None

    def update(self, sight: Sight) -> None:
        if not self._woods and sight.moment.scatters:
            from tickwork.services.render.spatial.forest import woods

            self._woods = woods.Woods(self.studio)
        if self._woods:
            self.lists, self._marks = self._woods.follow(sight)

    def prepare(self, work: Computing, sight: Sight) -> None:
        self._canopy.prepare(work, sight, self.lists)
        if self.lists:
            self.lists.fill(work)
            work.expect(POSE_MARKS)
        if self._marks:
            self._marks.pose(work)

    def record(self, passes: Passes, sight: Sight) -> None:
        """The shadows of leaves."""
        self._dapples.record(passes, sight, self.lists)

    def draws_in(self, phase: Phase) -> bool:
        if phase == "outline":
            return bool(self._marks)
        return phase == "prepass" and bool(self.lists and self.lists.has_prepass)

    def draw(self, drawing: Drawing, view: View, phase: Phase) -> None:
        if phase == "outline" and self._marks:
            self._marks.draw(drawing)
        elif phase == "outline" and self.lists:
            drawing.expect(MARK_RIM)
        elif self.lists:
            self.lists.draw(drawing, view, phase)
