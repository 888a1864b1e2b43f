"""What outline and bitmap fonts have in common. Lengths are in ems, with y down."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# A glyph, the index of the first character that it stands for, its advance, and its x and y.
Shaped = tuple[int, int, float, float, float]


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
    def step(self, character: str, following: str, script: str) -> float | None:
        """How far the pen moves over `character`, or None if the pair is more than kerned.

        Both are in the font, and `following` is "" at the end of a text.
        """

    def may_substitute(self, character: str, following: str, script: str) -> bool:
        """Whether a rule that begins at `character` might apply in some longer text."""
        return False

    def looks_beyond(self, text: str, script: str) -> tuple[bool, bool]:
        """Whether any rule but kerning reads before the start of `text`, and past its end."""
        return False, False

    def substitutes(self, texts: Sequence[str], glyphs: np.ndarray, script: str) -> np.ndarray:
        """For each character of the texts, whether shaping gives it other than its `glyphs`."""
        return np.zeros(len(glyphs), bool)

    @abstractmethod
    def ink(self, glyph: int, size_px: float) -> Ink | None:
        """None if the glyph is blank."""
