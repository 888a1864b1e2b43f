"""What the world and the renderer must agree on about cameras and particles."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.orders import Fields, Ref
from tickwork.messages.zeros import between

# Its data has `entity`, or a list `entities`. The prefix keeps it apart from a game's own events.
TELEPORT_EVENT = "tw:teleport"
# A move in one tick of more than this share of the game's shorter side is a jump.
JUMP_SHARE = 0.25
# In 3D, a move of more metres than this is.
JUMP_METRES = 10.0
ZOOM_MIN, ZOOM_MAX = 1 / 4096, 4096.0
FOV_LIMITS = 1e-3, 3.0
PARTICLES_MAX = 2**20
PARTICLE_SECONDS_MAX = 60.0


def teleported(data: Fields, handle: type[Any] = Ref) -> list[int]:
    """The ids that a teleport event names. Anyone may emit one, so the rest is passed over."""
    many = data.get("entities")
    named = [data.get("entity"), *(many if isinstance(many, list) else ())]
    return [each.id for each in named if isinstance(each, handle)]


def within(center: Any, low: Any, high: Any, half: Any) -> Any:
    """The nearest centre from which all that is `half` to each side is within the bounds."""
    with np.errstate(invalid="ignore"):
        return confining(low, high, half)(center)


def confining(low: Any, high: Any, half: Any) -> Callable[[Any], Any]:
    """`within`, for bounds that many centres are held to."""
    least, most, middle = low + half, high - half, (low + high) / 2
    is_bounded, is_narrow = low < high, high - low < 2 * half

    def confined(center: Any) -> Any:
        inside = between(center, least, most)
        return np.where(is_bounded, np.where(is_narrow, middle, inside), center)

    return confined


def limited(values: np.ndarray, high: float) -> np.ndarray:
    """From 0 to `high` in 64 bits, with 0 for NaN."""
    result: np.ndarray = np.fmin(np.fmax(values, 0.0, dtype=np.float64), high)
    return result


def births_a_tick(rate: np.ndarray) -> np.ndarray:
    births: np.ndarray = limited(rate, PARTICLES_MAX * TICKS_PER_SECOND) / TICKS_PER_SECOND
    return births


def longest_life_ticks(life: np.ndarray, variation: np.ndarray) -> np.ndarray:
    seconds = limited(life * (1 + limited(variation, 1)), PARTICLE_SECONDS_MAX)
    ticks: np.ndarray = seconds * TICKS_PER_SECOND
    return ticks
