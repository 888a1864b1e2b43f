"""A map in the form that is drawn. It names its images by number, so they may move or come late."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.services.render.chunks import Quads
from tickwork.services.render.gallery import Art

Pair = tuple[float, float]
# A part of an image as tiles.wgsl reads it: its corner, its size, and the image's number.
Part = tuple[int, int, int]


class DrawnLayer(NamedTuple):
    # Its place among all the map's layers, hidden and empty ones too.
    number: int
    quads: Quads
    offset: Pair = (0, 0)
    parallax: Pair = (1, 1)
    scale: float = 1
    color: int = 0xFFFFFFFF
    blend: str = "normal"


class Animations:
    """All of a map's, end to end on one line of time, so that one search finds every frame."""

    def __init__(self, loops: Sequence[Sequence[tuple[Part, int]]] = ()) -> None:
        frames = [frame for loop in loops for frame in loop]
        self._words = np.array([part for part, _ in frames], np.uint32).reshape(-1, 3)
        self._ends_ms = np.cumsum([duration_ms for _, duration_ms in frames])
        self._lengths_ms = np.array([sum(ms for _, ms in loop) for loop in loops], np.int64)
        self._starts_ms = self._lengths_ms.cumsum() - self._lengths_ms

    def words_at(self, tick: int) -> np.ndarray:
        if not len(self._words):
            return self._words.ravel()
        times_ms = self._starts_ms + tick * 1000 // TICKS_PER_SECOND % self._lengths_ms
        words: np.ndarray = self._words[self._ends_ms.searchsorted(times_ms, side="right")]
        return words.ravel()


class DrawnMap(NamedTuple):
    layers: Sequence[DrawnLayer] = ()
    # Image 0 is the placeholder, and these follow it.
    arts: Sequence[Art] = ()
    animations: Animations = Animations()
    parallax_origin: Pair = (0, 0)
    name: str = ""
    id: str = ""


def packed(x: int, y: int, width: int, height: int) -> tuple[int, int]:
    return x | y << 16, width | height << 16
