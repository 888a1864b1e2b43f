"""Steps on the plane, worked out as rules do, so that both land on the same millionth."""

from math import isqrt

from tickwork.messages.num import Num, NumLike, divide_rounded, raw_of

__all__ = ["DIAGONAL", "distance", "toward"]

# How far a diagonal step of length 1 goes along each axis.
DIAGONAL = Num.from_raw(707_107)


def distance(x: NumLike, y: NumLike, tx: NumLike, ty: NumLike) -> Num:
    """From (x, y) to (tx, ty), rounded down to the millionth."""
    return Num.from_raw(_length(raw_of(tx) - raw_of(x), raw_of(ty) - raw_of(y)))


def toward(
    x: NumLike, y: NumLike, tx: NumLike, ty: NumLike, step: NumLike, keep: NumLike = 0
) -> tuple[Num, Num]:
    """The point at most `step` from (x, y) toward (tx, ty), stopping `keep` short of it."""
    at_x, at_y = raw_of(x), raw_of(y)
    dx, dy = raw_of(tx) - at_x, raw_of(ty) - at_y
    apart = _length(dx, dy)
    move = min(raw_of(step), apart - raw_of(keep))
    if move > 0 and apart:
        at_x += divide_rounded(dx * move, apart)
        at_y += divide_rounded(dy * move, apart)
    return Num.from_raw(at_x), Num.from_raw(at_y)


def _length(dx: int, dy: int) -> int:
    return isqrt(dx * dx + dy * dy)
