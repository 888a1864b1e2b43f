"""Many one-line texts at once, from a table of what shaping does to each pair of letters.

A word with a ligature comes from `words`. A text that needs more is left for `paragraphs`.
"""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from tickwork.content.fonts.face import Face
from tickwork.content.fonts.outline import script_of
from tickwork.content.fonts.words import BY_TEXT, BY_WORD, LETTER, MERGED, Words

# Those whose letters run from left to right, and keep their order and their forms.
PLAIN_SCRIPTS = ("Latn", "Grek", "Cyrl", "Hani", "Hang")
PAIRS_MAX = 1 << 16
_PLAIN_DIRECTIONS = {"L", "EN", "ES", "ET", "CS", "ON", "WS"}
# A pair's key is its first character, then its second or the end of the text.
_END, _SHIFT = 0x110000, 21
_LAST_KEY = 2**63 - 1


class Labels(NamedTuple):
    """For each glyph of the plain texts: its text, its number and its pen. Then for each text."""

    owners: np.ndarray
    glyphs: np.ndarray
    pens: np.ndarray
    widths: np.ndarray
    are_plain: np.ndarray
    # The pen before each character and after the last, were all the lines one.
    reach: np.ndarray


class PairTable:
    def __init__(self, face: Face, script: str) -> None:
        self._face, self._script = face, script
        self._words = Words(face, script)
        self._forget()

    def _forget(self) -> None:
        # In order, and the `LETTER` of each one's first character.
        self._keys, self._pairs = np.array([_LAST_KEY]), np.zeros(1, LETTER)

    def lay_out(self, texts: Sequence[str], beat: Callable[[], None]) -> Labels:
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        ends, owners = lengths.cumsum(), np.arange(len(texts)).repeat(lengths)
        joined = "".join(texts)
        codes = np.frombuffer(joined.encode("utf-32-le"), "<u4").astype(np.int64)
        following = np.empty_like(codes)
        following[:-1], following[ends[lengths > 0] - 1] = codes[1:], _END
        pairs = self._find(codes << _SHIFT | following, beat)
        glyphs, are_plain = pairs["glyph"], np.ones(len(texts), bool)
        are_plain[owners[glyphs == BY_TEXT]] = False
        if len(joins := np.flatnonzero(glyphs == BY_WORD)):
            joins = joins[are_plain.take(owners.take(joins))]
            self._mend_words(pairs, joins, joined, following, beat)
            are_plain[owners[glyphs == BY_TEXT]] = False
        doubted = np.zeros(len(texts), bool)
        doubted[owners[pairs["is_doubted"]]] = True
        if (doubted := doubted & are_plain).any():
            some, places = list(compress(texts, doubted.tolist())), doubted.repeat(lengths)
            changed = self._face.substitutes(some, glyphs[places], self._script)
            are_plain[owners[places][changed]] = False
        reach = np.zeros(len(codes) + 1)
        pairs["step"].cumsum(out=reach[1:])
        origins = reach.take(ends - lengths)
        pens = reach[:-1] - origins.repeat(lengths)
        shown = glyphs > MERGED
        if not are_plain.all():
            shown &= are_plain.repeat(lengths)
        kept, widths = slice(None) if shown.all() else shown, reach.take(ends) - origins
        return Labels(owners[kept], glyphs[kept], pens[kept], widths, are_plain, reach)

    def _mend_words(
        self,
        pairs: np.ndarray,
        places: np.ndarray,
        joined: str,
        following: np.ndarray,
        beat: Callable[[], None],
    ) -> None:
        """Replace the pairs of each word that has one of `places`."""
        bounds = np.append(0, np.flatnonzero((following == ord(" ")) | (following == _END)) + 1)
        chosen = np.unique(bounds.searchsorted(places, "right"))
        starts, ends = bounds.take(chosen - 1), bounds.take(chosen)
        spans = zip(starts.tolist(), (ends + (following[ends - 1] != _END)).tolist(), strict=True)
        letters = self._words.letters([joined[start:end] for start, end in spans], beat)
        lengths = ends - starts
        pairs.put((ends - lengths.cumsum()).repeat(lengths) + np.arange(len(letters)), letters)

    def _find(self, keys: np.ndarray, beat: Callable[[], None]) -> np.ndarray:
        if len(self._keys) > PAIRS_MAX:
            self._forget()
        places = self._keys.searchsorted(keys)
        if (missing := self._keys.take(places) != keys).any():
            new = np.unique(keys[missing])
            pairs, at = np.empty(len(new), LETTER), self._keys.searchsorted(new)
            for index, key in enumerate(new.tolist()):
                pairs[index] = self._learn(key)
                beat()
            self._keys = np.insert(self._keys, at, new)
            self._pairs = np.insert(self._pairs, at, pairs)
            places = self._keys.searchsorted(keys)
        return self._pairs.take(places)

    def _learn(self, key: int) -> tuple[float, int | None, bool]:
        text = "".join(chr(code) for code in divmod(key, 1 << _SHIFT) if code != _END)
        face, pair = self._face, (text[0], text[1:], self._script)
        is_plain = all(map(self._is_plain, text)) and unicodedata.is_normalized("NFC", text)
        if is_plain and (step := face.step(*pair)) is not None:
            is_doubted = face.may_substitute(*pair)
            if not (is_doubted and text.isalpha()):  # words come again, and numbers do not
                return step, face.glyph(text[0]), is_doubted
        return 0.0, BY_WORD if is_plain else BY_TEXT, False

    def _is_plain(self, character: str) -> bool:
        return (
            character.isprintable()
            and unicodedata.bidirectional(character) in _PLAIN_DIRECTIONS
            and script_of(character) in (None, self._script)
            and self._face.glyph(character) is not None
        )
