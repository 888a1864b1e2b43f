"""One picture's world and camera, as each part is given them."""

from dataclasses import dataclass, field
from math import pi
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tickwork.messages.maths import clamp
from tickwork.messages.viewing import FOV_LIMITS, JUMP_METRES
from tickwork.services.render.playback import Columns, Moment
from tickwork.services.render.spatial.views import MAIN, View, axes

if TYPE_CHECKING:
    from tickwork.services.render.spatial.studio import Resources

TRANSFORM = [f"Transform.{name}" for name in ("x", "y", "z", "yaw", "pitch", "roll", "scale")]
# Past this, a float32 cannot tell one metre from the next.
_NUMBER_MAX = 1e7
_SHIFTS = np.array([24, 16, 8], np.uint32)
_NOTHING: Columns = {"id": np.empty(0, np.int64)}


class Camera(NamedTuple):
    eye: np.ndarray
    # Its right, up and forward.
    turn: np.ndarray
    fov: float
    near: float
    entity: int = -1


@dataclass
class Sight:
    moment: Moment
    camera: Camera
    views: list[View]
    # Of play.
    seconds: float
    # Toward the sun, or the moon by night, or None if nothing casts shadows. The light sets it.
    light_direction: np.ndarray | None = None
    # What parts leave for those after them.
    shared: "Resources" = field(default_factory=dict)
    # What `first` has read from which columns. Each picture begins with a copy of the last's.
    firsts: dict[str, tuple[Columns, dict[str, Any]]] = field(default_factory=dict)

    @property
    def main(self) -> View:
        return self.views[MAIN]

    def columns(self, kind: str) -> Columns:
        """A view of services/render/window3d.py. With no entity, it may have only "id"."""
        return self.moment.views.get(kind, _NOTHING)

    def first(self, kind: str) -> dict[str, Any] | None:
        """The fields of the one with the lowest id: finite, and with names as their indices."""
        columns = self.columns(kind)
        if not len(columns["id"]):
            return None
        if (known := self.firsts.get(kind)) is None or known[0] is not columns:
            known = self.firsts[kind] = columns, _fields(columns, columns["id"].argmin())
        return known[1]


def _fields(columns: Columns, row: Any) -> dict[str, Any]:
    return {
        key.partition(".")[2] or key: _finite(column[row].tolist())
        for key, column in columns.items()
    }


def _finite(value: Any) -> Any:
    if type(value) is not float or abs(value) <= _NUMBER_MAX:
        return value
    return 0.0 if value != value else _NUMBER_MAX if value > 0 else -_NUMBER_MAX


def transforms(moment: Moment, kind: str) -> np.ndarray:
    """For each row of a small view, the seven numbers of its `Transform` at this moment."""
    view = moment.views[kind]
    now, old = _stacked(view), moment.before.get(kind, view)
    if not moment.lag or all(old[key] is view[key] for key in ("id", *TRANSFORM)):
        return now
    rows: Any = slice(None)
    old_rows: Any = rows
    if old["id"] is not view["id"]:
        _, rows, old_rows = np.intersect1d(view["id"], old["id"], True, return_indices=True)
    back = _stacked(old)[old_rows] - now[rows]
    back[:, 3:6] = (back[:, 3:6] + pi) % (2 * pi) - pi
    back *= np.abs(back[:, :3]).max(axis=1, keepdims=True) <= JUMP_METRES * moment.ticks
    now[rows] += back * moment.lag
    return now


def _stacked(view: Columns) -> np.ndarray:
    return tamed(np.array([view[key] for key in TRANSFORM], float).T)


def tamed(numbers: np.ndarray, most: float = _NUMBER_MAX) -> np.ndarray:
    """With 0 for each that is too large, or is not a number."""
    return np.where(np.abs(numbers) <= most, numbers, 0)


def camera_of(moment: Moment, row: int) -> Camera:
    view, place = moment.views["Camera3D"], transforms(moment, "Camera3D")[row]
    fov, near = (_finite(float(view[f"Camera3D.{name}"][row])) for name in ("fov", "near"))
    turn, entity = axes(*place[3:6].tolist()), int(view["id"][row])
    return Camera(place[:3], turn, clamp(fov, *FOV_LIMITS), max(near, 1e-4), entity)


def linear(color: Any) -> np.ndarray:
    """The red, green and blue light of one 0xRRGGBBAA, or of each."""
    return from_srgb((np.asarray(color, np.uint32)[..., None] >> _SHIFTS & 255) / 255)


def from_srgb(channels: np.ndarray) -> np.ndarray:
    curved = ((channels + 0.055) / 1.055) ** 2.4
    return np.asarray(np.where(channels < 0.04045, channels / 12.92, curved))
