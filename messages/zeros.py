"""Limits that treat 0.0 and -0.0 alike on every processor, for what a world goes on to keep.

Of two zeros, numpy's `maximum` and `minimum` give the second on x86, and go by the sign on ARM.
These give the limit. A NaN among the values stays.
"""

from typing import Any

import numpy as np


def at_least(values: Any, low: Any) -> np.ndarray:
    held: np.ndarray = np.where(values <= low, low, values)
    return held


def between(values: Any, low: Any, high: Any) -> np.ndarray:
    values = at_least(values, low)
    held: np.ndarray = np.where(values >= high, high, values)
    return held
