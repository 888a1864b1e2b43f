"""What a `TweenPlan` adds to tweens: waiting, passes, and what follows the end."""

import numpy as np

from tickwork.kernel.entity import Entities
from tickwork.kernel.systems.animation.access import Draft, Stored, Targets, alive


class Plans:
    """An element for each tween. One with no plan reads as the plan that changes nothing."""

    def __init__(self, tweens: Stored) -> None:
        self._tweens, self._world = tweens, tweens.world
        self._own = Targets(tweens.world, tweens.slots())
        self.after = self._own.column("TweenPlan.after", np.int64(0))
        self._beside = self._own.column("TweenPlan.beside", np.int64(0))
        self.has_start = self._own.column("TweenPlan.has_start", False)

    def abandoned(self) -> np.ndarray:
        """Those that wait for, or go with, a tween that is gone."""
        after, beside = (
            (ids != 0) & ~alive(self._world, ids) for ids in (self.after, self._beside)
        )
        found: np.ndarray = after | beside
        return found

    def progress(self, ticks: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each is from its start to its end, and whether its last pass is over."""
        total = self._own.column("TweenPlan.repeats", np.int64(1)) * lengths
        over = (total > 0) & (ticks >= total)
        passes, within = np.divmod(np.where(over, total, ticks) - 1, lengths)
        is_back = self._own.column("TweenPlan.yoyo", False) & (passes % 2 == 1)
        return np.where(is_back, lengths - 1 - within, within + 1) / lengths, over

    def conclude(self, ended: np.ndarray, draft: Draft) -> None:
        """Those that waited for these begin on the next tick."""
        world, targets = self._world, self._tweens["target"]
        self.after[np.isin(self.after, self._tweens.ids(ended))] = 0
        self._own.store("TweenPlan.after", self.after, draft)
        events = self._own.stored("TweenPlan.event")
        for row in ended[events[ended] != 0].tolist():
            world.emit(world.names.texts[events[row]], entity=world.entity(targets[row]))
        doomed = ended[self._own.column("TweenPlan.destroy", False)[ended]]
        world.destroy(Entities(world, targets[doomed]))

    def drop_followers(self) -> None:
        """The whole rest of a sequence goes at once."""
        ids = self._tweens.ids(np.arange(self._tweens.count))
        while (gone := self.abandoned() & alive(self._world, ids)).any():
            self._world.destroy(Entities(self._world, ids[gone]))
