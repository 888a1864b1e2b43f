"""What outline and bitmap fonts have in common. Lengths are in ems, with y down."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np


class Shaped(NamedTuple):
    """`cluster` is the index of the first character that the glyph stands for."""

    glyph: int
    cluster: int
    advance: float
    x: float = 0.0
    y: float = 0.0


class Ink(NamedTuple):
    """Premultiplied RGBA rows, and their corner in pixels from the pen on the baseline."""

    pixels: np.ndarray
    left: int
    top: int


class Face(ABC):
    ascent: float
    line_height: float
    description: str
    # The pixels to an em of a bitmap font. An outline font has 0, and is drawn at any size.
    native_px = 0

    @abstractmethod
    def glyph(self, character: str) -> int | None: ...

    @abstractmethod
    def shape(self, line: str, start: int, end: int, script: str, rtl: bool) -> list[Shaped]:
        """The glyphs of `line[start:end]`, from left to right."""

    @abstractmethod
    def step(self, character: str, following: str) -> float | None:
        """How far the pen moves over `character`, or None if that takes more than the pair.

        Both are in the font, and `following` is "" at the end of a text.
        """

    @abstractmethod
    def ink(self, glyph: int, size_px: float) -> Ink | None:
        """None if the glyph is blank."""
