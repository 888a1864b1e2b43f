"""Bones, the clips that move them, and limbs that bend with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tickwork.ops.assets.valley.mesh import TAU, Array, Mesh, curve, linear, smooth, tube


class Move(NamedTuple):
    """From a bone's rest. A positive `tilt` lowers what lies ahead, and swings back what hangs."""

    tilt: float = 0.0
    yaw: float = 0.0
    roll: float = 0.0
    shift: tuple[float, float, float] = (0.0, 0.0, 0.0)
    scale: tuple[float, float, float] = (1.0, 1.0, 1.0)

    def quaternion(self) -> tuple[float, float, float, float]:
        halves = np.array(self[:3]) / 2
        (sx, sy, sz), (cx, cy, cz) = np.sin(halves), np.cos(halves)
        return (
            cy * sx * cz + sy * cx * sz,
            sy * cx * cz - cy * sx * sz,
            cy * cx * sz - sy * sx * cz,
            cy * cx * cz + sy * sx * sz,
        )


Moves = dict[str, Move]
# A limb's cross-section: x, y, z, half its width, half its depth, its colour and its bone.
Station = tuple[float, float, float, float, float, str, str]


class Clip(NamedTuple):
    seconds: float
    # From the share of the clip that has played.
    moves: Callable[[float], Moves]
    keys: int = 21


def wave(share: float, lag: float = 0.0) -> float:
    return float(np.sin(TAU * (share - lag)))


def pulse(share: float, start: float, end: float, edge: float) -> float:
    """1 between `start` and `end`, but for an ease of `edge` inside each."""
    return float(smooth(start, start + edge, share) * smooth(end, end - edge, share))


@dataclass
class Rig:
    # Each bone's parent, and where it rests in the model. Parents come first.
    bones: dict[str, tuple[str, Array]] = field(default_factory=dict)
    clips: dict[str, Clip] = field(default_factory=dict)

    def add(self, name: str, parent: str, place: ArrayLike) -> int:
        self.bones[name] = parent, np.asarray(place, float)
        return self.index(name)

    def index(self, name: str) -> int:
        return list(self.bones).index(name)

    def limb(self, stations: Sequence[Station], sides: int = 10, rings: int = 3) -> Mesh:
        """A skin over `stations`, with `rings` rings from each to the next."""
        count = (len(stations) - 1) * rings + 1
        shape = curve([station[:5] for station in stations], count)
        along = np.linspace(0, len(stations) - 1, count).repeat(sides + 1)
        span = np.minimum(along.astype(int), len(stations) - 2)
        share = smooth(0, 1, along - span)
        colors = np.array([linear(station[5]) for station in stations])
        bones = np.array([self.index(station[6]) for station in stations])
        return replace(
            tube(shape[:, :3], np.maximum(shape[:, 3:], 0), sides),
            colors=colors[span] + (colors[span + 1] - colors[span]) * share[:, None],
            skin=np.stack([bones[span], bones[span + 1], share], -1),
        )
