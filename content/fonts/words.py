"""Words with a pair that is more than kerned, such as a ligature, shaped once and remembered."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import isclose

import numpy as np

from tickwork.content.fonts.face import Face

# What shaping does to a character: how far the pen moves over it, its glyph, and whether a text
# that has it must be checked against its real shaping.
LETTER = np.dtype([("step", "f8"), ("glyph", "i4"), ("is_doubted", "?")], align=True)
# In place of a glyph: it is part of the one before, or its word must be shaped, or its whole text.
MERGED, BY_WORD, BY_TEXT = -1, -2, -3
CHARACTERS_MAX = 1 << 17


class Words:
    """A word runs from a space, or the start of its text, up to the next space."""

    def __init__(self, face: Face, script: str) -> None:
        self._face, self._script = face, script
        self._forget()

    def _forget(self) -> None:
        self._known: dict[str, bytes] = {}
        self._characters = 0

    def letters(self, words: Sequence[str], beat: Callable[[], None]) -> np.ndarray:
        """A `LETTER` a character. Each word comes with any space after it, as context."""
        if self._characters > CHARACTERS_MAX:
            self._forget()
        for word in set(words).difference(self._known):
            self._known[word] = self._learn(word).tobytes()
            self._characters += len(word) + 8
            beat()
        return np.frombuffer(b"".join(map(self._known.__getitem__, words)), LETTER)

    def _learn(self, word: str) -> np.ndarray:
        face, is_followed = self._face, len(word) > 1 and word.endswith(" ")
        letters, shaped = (
            np.zeros(len(word), LETTER),
            face.shape(word, 0, len(word), self._script, False),
        )
        glyphs, clusters, advances, x, y = zip(*shaped, strict=True)
        # Old kerning tables share a pair's adjustment between its glyphs, as advance and offset.
        pens = np.add([0, *accumulate(advances)], [*x, 0])
        is_in_a_row = all(advances) and not (x[0] or any(y))
        is_in_order = all(first < second for first, second in pairwise(clusters))
        keeps_its_space = not is_followed or (
            (glyphs[-1], clusters[-1]) == (face.glyph(" "), len(word) - 1)
            and isclose(advances[-1] - x[-1], face.step(" ", "", self._script) or 0)
        )
        if is_in_a_row and is_in_order and keeps_its_space:
            behind, ahead = face.looks_beyond(word, self._script)
            letters[:] = 0, MERGED, (behind and word[0] == " ") or (ahead and is_followed)
            letters["glyph"][list(clusters)], letters["step"][list(clusters)] = (
                glyphs,
                np.diff(pens),
            )
        else:
            letters["glyph"] = BY_TEXT
        return letters[: len(word) - is_followed]
