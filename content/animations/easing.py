"""Easings: curves from 0 to 1 that give the same bits on every machine."""

from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np

from tickwork.messages import maths
from tickwork.messages.errors import ContentError, suggest

Curve = Callable[[np.ndarray], np.ndarray]

# It makes `back` overshoot by a tenth.
_PULL = 1.70158


def _back(x: np.ndarray, pull: float = _PULL) -> np.ndarray:
    return cast(np.ndarray, x * x * ((pull + 1) * x - pull))


def _expo(x: np.ndarray) -> np.ndarray:
    return cast(np.ndarray, maths.exp((x - 1) * (10 * maths.log(2.0))))


def _elastic(x: np.ndarray, period: float = 0.3) -> np.ndarray:
    return cast(np.ndarray, _expo(x) * maths.cos((x - 1) * (maths.tau / period)))


def _bounce(x: np.ndarray) -> np.ndarray:
    """Backwards, half a parabola and three whole ones, each a quarter as high as the last."""
    run = (1 - x) * 2.75
    arc = np.searchsorted((1.0, 2.0, 2.5), run, "right")
    off_peak = run - np.array((0.0, 1.5, 2.25, 2.625))[arc]
    return cast(np.ndarray, np.array((1.0, 1 / 4, 1 / 16, 1 / 64))[arc] - off_peak * off_peak)


_INWARD: dict[str, Curve] = {
    "quad": lambda x: x * x,
    "cubic": lambda x: x * x * x,
    "quart": lambda x: (x * x) * (x * x),
    "quint": lambda x: (x * x) * (x * x) * x,
    "sine": lambda x: 1 - maths.cos(x * (maths.pi / 2)),
    "expo": _expo,
    "circ": lambda x: 1 - np.sqrt(1 - x * x),
    "back": _back,
    "elastic": _elastic,
    "bounce": _bounce,
}
# By convention, these are made stronger when they are squeezed into half the time.
_HALVES: dict[str, Curve] = {
    "back": partial(_back, pull=_PULL * 1.525),
    "elastic": partial(_elastic, period=0.45),
}


def _outward(inward: Curve, x: np.ndarray) -> np.ndarray:
    return 1 - inward(1 - x)


def _both_ways(inward: Curve, x: np.ndarray) -> np.ndarray:
    half = inward(2 * np.minimum(x, 1 - x)) / 2
    return np.where(x < 0.5, half, 1 - half)


EASINGS: dict[str, Curve] = {
    "linear": lambda x: x,
    "step": np.zeros_like,
    **{f"in_{name}": curve for name, curve in _INWARD.items()},
    **{f"out_{name}": partial(_outward, curve) for name, curve in _INWARD.items()},
    **{
        f"in_out_{name}": partial(_both_ways, _HALVES.get(name, curve))
        for name, curve in _INWARD.items()
    },
}


def unknown_easing(name: object) -> str:
    return f"there is no easing {name!r}. {suggest(name, EASINGS)}"


def ease(name: str, share: maths.Real) -> maths.Real:
    """For a number or an array. It is exactly 0 up to a share of 0, and exactly 1 from 1 on."""
    if name not in EASINGS:
        raise ContentError(unknown_easing(name))
    # Unlike `clip`, these turn NaN into 0.
    x = np.fmin(np.fmax(np.asarray(share, np.float64), 0.0), 1.0)
    eased = np.where(x == 1, 1.0, np.where(x == 0, 0.0, EASINGS[name](x)))
    return eased if isinstance(share, np.ndarray) else float(eased)
