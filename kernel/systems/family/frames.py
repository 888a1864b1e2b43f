"""Frames: a place, an angle, a scale and a flip. Each is a number, or an array of them."""

from typing import Any, NamedTuple

import numpy as np

from tickwork.messages import maths

_FEW = 16


class Frame(NamedTuple):
    """What lies in it is flipped, scaled, turned and moved, in that order."""

    x: Any = 0.0
    y: Any = 0.0
    angle: Any = 0.0
    scale: Any = 1.0
    flip_x: Any = False

    def take(self, rows: Any) -> "Frame":
        return Frame(*[values[rows] for values in self])

    def put(self, rows: Any, frame: "Frame") -> None:
        for values, given in zip(self, frame, strict=True):
            values[rows] = given

    def copy(self) -> "Frame":
        return Frame(*(values.copy() for values in self))

    def where(self, chosen: Any, other: "Frame") -> "Frame":
        """This where `chosen`, and elsewhere the other."""
        return Frame(*(pick(chosen, a, b) for a, b in zip(self, other, strict=True)))

    def upright(self, chosen: Any, angle: Any = 0.0) -> "Frame":
        """Where `chosen`, only its place."""
        return Frame(self.x, self.y, angle).where(chosen, self) if some(chosen) else self

    def outward(self, local: "Frame", turn: tuple[Any, Any] | None = None) -> "Frame":
        """A frame that lies in this one, as the world sees it. `turn` is `turn_of(self.angle)`."""
        sign = sign_of(self.flip_x)
        cos, sin = turn or turn_of(self.angle)
        x, y = local.x * self.scale * sign, local.y * self.scale
        return Frame(
            self.x + (x * cos - y * sin),
            self.y + (x * sin + y * cos),
            self.angle + local.angle * sign,
            self.scale * local.scale,
            self.flip_x ^ local.flip_x,
        )

    def inward(self, outer: "Frame") -> "Frame":
        """The reverse of `outward`. A scale of 0 cannot be undone, and counts as 1."""
        sign, scale = sign_of(self.flip_x), pick(self.scale == 0, 1.0, self.scale)
        cos, sin = turn_of(self.angle)
        x, y = outer.x - self.x, outer.y - self.y
        return Frame(
            (x * cos + y * sin) / scale * sign,
            (y * cos - x * sin) / scale,
            (outer.angle - self.angle) * sign,
            outer.scale / scale,
            self.flip_x ^ outer.flip_x,
        )

    def plus(self, other: "Frame") -> "Frame":
        """Two sets of offsets as one."""
        return Frame(
            self.x + other.x,
            self.y + other.y,
            self.angle + other.angle,
            self.scale * other.scale,
            self.flip_x ^ other.flip_x,
        )


def some(values: Any) -> bool:
    if not isinstance(values, np.ndarray):
        return bool(values)
    # Counting has a fifth of the overhead of `any`, but is the slower over many floats.
    return bool(np.count_nonzero(values) if values.size <= _FEW else values.any())


def pick(chosen: Any, yes: Any, no: Any) -> Any:
    if isinstance(chosen, np.ndarray):
        return np.where(chosen, yes, no)
    return yes if chosen else no


def sign_of(flip: Any) -> Any:
    return pick(flip, np.float32(-1), np.float32(1)) if some(flip) else 1.0


def turn_of(angle: Any) -> tuple[Any, Any]:
    """The cosine and the sine."""
    if not some(angle):
        return 1.0, 0.0
    if isinstance(angle, np.ndarray) and angle.ndim == 1 and len(angle) <= _FEW:
        # The same bits, without the hundred array operations of a series.
        angles = angle.tolist()
        return np.array([*map(maths.cos, angles)]), np.array([*map(maths.sin, angles)])
    wide: Any = angle.astype(np.float64) if isinstance(angle, np.ndarray) else float(angle)
    return maths.cos(wide), maths.sin(wide)
