"""What a draw function passes to `Screen`, checked and made fit to send."""

from collections.abc import Collection, Sequence
from numbers import Integral
from typing import Any, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike

from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.messages.drawing import ANCHORS, FONTS_MAX, TEXT_SPACING_MAX, Align, Anchor, Edges
from tickwork.messages.errors import suggest

Point = tuple[float, float]
Choice = TypeVar("Choice", bound=str)


def point(given: Point) -> Point:
    try:
        x, y = given
        return float(x), float(y)
    except (TypeError, ValueError):
        raise WorldError(f"a place or a size is two numbers, (x, y), not {given!r}") from None


def point3d(given: Sequence[float]) -> tuple[float, float, float]:
    try:
        x, y, z = given
        return float(x), float(y), float(z)
    except (TypeError, ValueError):
        raise WorldError(f"a 3D point is three numbers, (x, y, z), not {given!r:.80}") from None


def points(given: ArrayLike, count_max: int, in_pairs: bool = False) -> bytes:
    rows = ((2,), (4,), (2, 2)) if in_pairs else ((2,),)
    try:
        with np.errstate(over="ignore"):
            array = np.asarray(given, "<f4")
    except (TypeError, ValueError, OverflowError):
        array = np.zeros(())
    if array.size and (array.shape[1:] not in rows or array.size % (4 if in_pairs else 2)):
        wanted = "[(x, y, x, y), ...]" if in_pairs else "[(x, y), ...]"
        raise WorldError(f"points are a list or an array like {wanted}, not {given!r:.80}")
    if array.size > 2 * count_max:
        raise WorldError(f"this shape takes {count_max} points, not {array.size // 2}. Split it.")
    return array.tobytes()


def length(given: float, what: str) -> float:
    if given < 0:
        raise WorldError(f"{what} must be 0 or more, not {given}")
    return float(given)


def text(given: object) -> str:
    """Without the lone surrogates that UTF-8 cannot carry."""
    return str(given).encode(errors="replace").decode()


def choice(given: Choice, known: Collection[str], what: str) -> Choice:
    if given not in known:
        raise WorldError(f"{given!r} is no {what}. {suggest(given, known)}")
    return given


def anchor(given: Anchor) -> Anchor:
    return choice(given, ANCHORS, "anchor")


def fonts(given: str | Sequence[str]) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else given
    if not isinstance(names, tuple | list) or len(names) > FONTS_MAX:
        raise WorldError(f"font is a name, or a list of up to {FONTS_MAX}, not {given!r:.80}")
    return tuple(map(text, names))


def paragraph(
    width: float, align: Align | None, spacing: float
) -> tuple[float, Align | None, float]:
    if not (0 <= (width or 0) < np.inf and 0 < spacing <= TEXT_SPACING_MAX):
        raise WorldError(
            f"text may have a finite width of 0 or more, and a spacing above 0 and up to "
            f"{TEXT_SPACING_MAX}; this has {width} and {spacing}"
        )
    side = choice(align, get_args(Align), "alignment") if align else None
    return float(width or 0), side, float(spacing)


def borders(given: Any) -> Edges | None:
    if given is None:
        return None
    try:
        left, top, right, bottom = (length(each, "a border") for each in np.broadcast_to(given, 4))
    except (TypeError, ValueError):
        raise WorldError(
            f"borders are one number, or (left, top, right, bottom), not {given!r:.80}"
        ) from None
    return left, top, right, bottom


def entity_id(given: Entity | int | None) -> int | None:
    if isinstance(given, Entity):
        return int(given.id)
    if given is not None and not (isinstance(given, Integral) and 0 <= int(given) < 2**63):
        raise WorldError(f"in_world() takes an entity or its id, not {given!r:.80}")
    return None if given is None else int(given)
