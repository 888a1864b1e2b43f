"""How far a `Shake` has its camera from rest, as a function of time."""

from math import floor, isfinite

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.services.render.playback import Moment

# Any faster, and a picture each tick would miss swings.
_HERTZ_MAX = TICKS_PER_SECOND / 2


def shaking(moment: Moment, row: int) -> tuple[float, float, float]:
    """In units of the picture: the furthest that it could be now, and how far across and down."""
    view, moment = moment.views["Shake"], moment.of_row("Shake", row)
    strength, seconds, hertz, ticks = (
        float(view[f"Shake.{name}"][row]) for name in ("strength", "seconds", "hertz", "ticks")
    )
    age = max(ticks - moment.lag * moment.ticks, 0.0) / TICKS_PER_SECOND
    if not (age < seconds and isfinite(strength) and isfinite(hertz)):
        return 0.0, 0.0, 0.0
    reach = abs(strength) * (1 - age / seconds) ** 2
    # By the world's time, so that it goes on smoothly when a game renews it each tick.
    swings = 2 * min(abs(hertz), _HERTZ_MAX) * moment.exact_tick / TICKS_PER_SECOND
    seed = 2 * int(view["id"][row])
    # Out of step, or it would run along a diagonal.
    return reach, reach * _noise(seed, swings), reach * _noise(seed + 1, 0.83 * swings + 0.5)


def _noise(seed: int, swings: float) -> float:
    """From -1 to 1, easing from one side to the other."""
    swing = floor(swings)
    share, start, end = swings - swing, _peak(seed, swing), _peak(seed, swing + 1)
    return start + (end - start) * share * share * (3 - 2 * share)


def _peak(seed: int, swing: int) -> float:
    bits = (seed * 0x9E3779B1 + swing) * 0x85EBCA6B & 0xFFFFFFFF
    bits = (bits ^ bits >> 15) * 0xC2B2AE35 & 0xFFFFFFFF
    return (0.3 + 0.7 * bits / 2**32) * (1 if swing % 2 else -1)
