"""A world's bodies of water, as shared/water.wgsl has them."""

from operator import is_

import numpy as np

from tickwork.content.land.description import METRES_MAX
from tickwork.services.render.playback import Moment
from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.sight import linear, transforms
from tickwork.services.render.spatial.studio import Studio

_WATERS = dtype_of(library("shared"), "Waters")
_BODY, (_COUNT_MAX,) = _WATERS["each"].base, _WATERS["each"].shape
_NONE = np.zeros(0, _BODY)
_RIPPLES_MAX = 8.0


class Bodies:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        studio.resources["waters"] = studio.buffer(_WATERS.itemsize, "UNIFORM|STORAGE")
        # Records of `WaterBody`, the highest first. It is replaced when they change.
        self.each = _NONE
        self._columns: list[np.ndarray] = []

    def follow(self, moment: Moment) -> None:
        now = moment.views.get("Water", {})
        columns = [*now.values(), *moment.before.get("Water", now).values()]
        is_still = all(map(is_, columns, columns[len(now) :]))
        if len(columns) == len(self._columns) and all(map(is_, columns, self._columns)):
            return
        self._columns = columns if is_still else [np.empty(0)]
        found = _records(moment) if len(now.get("id", ())) else _NONE
        if len(found) < len(now.get("id", ())):
            self._studio.notices.say(f"render: only the first {_COUNT_MAX} `Water`s are drawn.")
        if found.tobytes() != self.each.tobytes():
            self.each, whole = found, np.zeros(1, _WATERS)
            whole["count"], whole["each"][0, : len(found)] = len(found), found
            self._studio.queue.write_buffer(self._studio.resources["waters"], 0, whole.view("u1"))

    def holds(self, point: np.ndarray) -> bool:
        """Whether that is under water."""
        if not len(self.each) or point[1] >= self.each["center"][0, 1]:
            return False
        offsets = point - self.each["center"]
        along = self.each["to_disc"].reshape(-1, 2, 2) @ offsets[:, ::2, None]
        return bool((((along * along).sum(axis=(1, 2)) <= 1) & (offsets[:, 1] < 0)).any())


def _records(moment: Moment) -> np.ndarray:
    view = moment.views["Water"]
    places = transforms(moment, "Water")
    rows = np.argsort(view["id"])[:_COUNT_MAX]
    rows = rows[np.argsort(-places[rows, 1], kind="stable")]

    def field(name: str, low: float, high: float) -> np.ndarray:
        values = np.nan_to_num(view[f"Water.{name}"][rows].astype(float))
        return np.asarray(values.clip(low, high))

    radii = np.array([field(name, 0, METRES_MAX) for name in ("radius_x", "radius_z")])
    across, ahead = radii.all(axis=0) / np.maximum(radii, 1e-3)
    sine, cosine = np.sin(places[rows, 3]), np.cos(places[rows, 3])
    found = np.zeros(len(rows), _BODY)
    found["center"], found["color"] = places[rows, :3], linear(view["Water.color"][rows])
    found["to_disc"].T[:] = cosine * across, -sine * across, sine * ahead, cosine * ahead
    found["clarity"] = field("clarity", 0.01, METRES_MAX)
    found["ripples"] = field("ripples", 0, _RIPPLES_MAX)
    return found
