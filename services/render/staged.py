"""Particles for each scene, on that scene's clock, so that they freeze, hide and end with it."""

from collections.abc import Callable

import numpy as np

from tickwork.messages.scenes import LEVEL
from tickwork.services.render.canvas import Draw
from tickwork.services.render.latest import Latest
from tickwork.services.render.particles import Particles
from tickwork.services.render.playback import Columns, Moment


class SceneParticles:
    def __init__(self, make: Callable[[], Particles]) -> None:
        self._make, self._split = make, Latest(_by_level)
        # By level: its particles, and the visit to a scene that they are of.
        self.levels, self._visits = {0: make()}, {0: 0}
        self.draws: list[tuple[int, Draw]] = []
        self.is_animated = False

    def update(self, moment: Moment) -> None:
        (views, none), stack = self._split(moment.views.get("Emitter")), moment.stack
        self.draws, self.is_animated = [], False
        for level in sorted(views.keys() | self.levels.keys()):
            particles = self.levels[level] = self.levels.get(level) or self._make()
            visit = stack.levels[level].number if level < len(stack.levels) else -1
            if self._visits.get(level) != visit:
                self._visits[level] = visit
                particles.clear()
            if visit >= 0 and level >= stack.shown:
                own = moment.on_level(level)
                particles.update(own._replace(views={"Emitter": views.get(level, none)}))
                self.draws += particles.draws
                self.is_animated |= particles.is_animated and own.ticks > 0


def _by_level(view: Columns | None) -> tuple[dict[int, Columns], Columns]:
    """Each level's rows, and a view with no rows."""
    view = view or {}
    if LEVEL not in view:
        return {0: view}, view
    levels = np.unique(view[LEVEL]).tolist()
    if len(levels) == 1:
        views = {levels[0]: view}
    else:
        views = {at: {key: rows[view[LEVEL] == at] for key, rows in view.items()} for at in levels}
    return views, {key: rows[:0] for key, rows in view.items()}
