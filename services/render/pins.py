"""Where the entities that shapes are pinned to are drawn."""

import numpy as np

from tickwork.services.render.entities import KINDS
from tickwork.services.render.playback import Moment, Views


class Pins:
    def __init__(self, ids: list[int]) -> None:
        self._ids, self._rows = np.unique(np.array(ids, np.int64), return_inverse=True)
        self._found: list[tuple[Views, np.ndarray]] = []

    def places(self, moment: Moment, move_max: float) -> np.ndarray:
        """For each id, x and y as entities.wgsl has them (NaN if not drawn), and if each moves."""
        before, now = self._places_in(moment.before), self._places_in(moment.views)
        self._found = [(moment.before, before), (moment.views, now)]
        back = before - now
        moves = np.hypot(*back.T) <= move_max
        places = np.where(moves[:, None], now + back * np.float32(moment.lag), now)
        return np.hstack((places, before != now))[self._rows]

    def _places_in(self, views: Views) -> np.ndarray:
        for seen, places in self._found:
            if seen is views:
                return places
        places = np.full((len(self._ids), 2), np.nan, np.float32)
        for view in filter(None, map(views.get, KINDS)):
            ids = view["id"].view(np.int64)
            nearest = self._ids.searchsorted(ids)
            rows = np.flatnonzero(self._ids.take(nearest, mode="clip") == ids)
            places[nearest[rows]] = np.column_stack((view["Pos.x"][rows], view["Pos.y"][rows]))
        return places
