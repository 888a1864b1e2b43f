"""Many one-line Latin texts at once, from a table of what shaping does to each pair of letters.

A text with a pair that is more than kerned, such as a ligature, is left for `paragraphs`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tickwork.content.fonts.face import Face

# The Latin blocks end here. It stands for any later character, and the next for a text's end.
_OTHER = 0x250
_END = _OTHER + 1
_CODES = _END + 1
_UNKNOWN, _PLAIN, _INTRICATE = range(3)


class Labels(NamedTuple):
    """For each glyph of the plain texts: its text, its number and its pen. Then for each text."""

    owners: np.ndarray
    glyphs: np.ndarray
    pens: np.ndarray
    widths: np.ndarray
    are_plain: np.ndarray


class PairTable:
    def __init__(self, face: Face) -> None:
        self._face = face
        self._glyphs = np.zeros(_CODES, np.int64)
        # Zeros take no memory until they are written.
        self._kinds = np.zeros(_CODES**2, np.uint8)
        self._steps = np.zeros(_CODES**2)

    def lay_out(self, texts: Sequence[str], allowed: np.ndarray) -> Labels:
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        ends = (lengths + 1).cumsum() - 1
        joined = ("\0".join(texts) + "\0").encode("utf-32-le")
        codes = np.minimum(np.frombuffer(joined, "<u4"), _OTHER).astype(np.intp)
        codes[ends] = _END
        places = np.flatnonzero(codes != _END)
        letters = codes.take(places)
        pairs = letters * _CODES + codes.take(places + 1)
        owners = np.arange(len(texts)).repeat(lengths)
        are_plain, kinds = allowed.copy(), self._kinds.take(pairs)
        if (kinds != _PLAIN).any():
            are_plain[owners[kinds == _INTRICATE]] = False
            for pair in set(pairs[(kinds == _UNKNOWN) & are_plain[owners]].tolist()):
                self._learn(pair)
            are_plain[owners[self._kinds.take(pairs) != _PLAIN]] = False
        reach = np.zeros(len(pairs) + 1)
        self._steps.take(pairs).cumsum(out=reach[1:])
        lasts = lengths.cumsum()
        origins = reach.take(lasts - lengths)
        columns = [owners, self._glyphs.take(letters), reach[:-1] - origins.repeat(lengths)]
        if not are_plain.all():
            kept = are_plain.repeat(lengths)
            columns = [column[kept] for column in columns]
        return Labels(columns[0], columns[1], columns[2], reach.take(lasts) - origins, are_plain)

    def _learn(self, pair: int) -> None:
        first, second = divmod(pair, _CODES)
        text = chr(first) + ("" if second == _END else chr(second))
        glyphs = list(map(self._face.glyph, text))
        is_known = _OTHER not in (first, second) and text.isprintable() and None not in glyphs
        step = self._face.step(text[0], text[1:]) if is_known else None
        self._kinds[pair] = _INTRICATE if step is None else _PLAIN
        if step is not None:
            self._steps[pair], self._glyphs[first] = step, glyphs[0]
