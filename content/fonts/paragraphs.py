"""Any paragraph as lines of glyphs: scripts, directions, fall-back fonts and wrapping."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import bidi

from tickwork.content.fonts.breaks import break_points, letter_starts
from tickwork.content.fonts.face import Face, Shaped
from tickwork.content.fonts.outline import first_script, script_of

# So that a text fits the width that it was measured to have.
SLACK_EMS = 1e-4
_SPACES = " \u3000"
_SOFT_HYPHEN = "\u00ad"
_LEFTWARD = {"R", "AL", "AN", "RLE", "RLO", "RLI"}

# A level of embedding, of which the odd ones run right to left; the index of a face; its glyphs.
Run = tuple[int, int, list[Shaped]]


class Line(NamedTuple):
    """From left to right."""

    runs: list[Run]
    width: float
    rtl: bool


class Paragraph:
    def __init__(self, text: str, faces: Sequence[Face]) -> None:
        self._text, self._faces = text, faces
        levels, self._rtl = _levels(text)
        self._styles = list(zip(levels, _choose_faces(text, faces), _scripts(text), strict=True))

    def lines(self, width: float) -> Iterator[Line]:
        """`width` is in ems, and may be infinite."""
        text, width = self._text, width + SLACK_EMS
        whole = self._line(0, text)
        if whole.width <= width or not text:
            yield whole
            return
        advances = [0.0] * len(text)
        for level, _, glyphs in whole.runs:
            for _, cluster, advance, x, _ in glyphs:
                # Old kerning tables give the second glyph a share of what is between the two.
                kerning = x if advance and cluster and not level % 2 else 0
                advances[cluster - 1] += kerning
                advances[cluster] += advance - kerning
        reach = [0.0, *accumulate(advances)]
        words, letters = ([*found(text), len(text)] for found in (break_points, letter_starts))
        start = 0
        while start < len(text):
            fits = end_of_fit(text, reach, start, width)
            # A line is shaped again by itself, and may then come out a little wider.
            for end in _ends(start, fits, words, letters):
                line = self._line(start, as_line(text[start:end]))
                if line.width <= width:
                    break
            yield line
            start = end

    def _line(self, start: int, text: str) -> Line:
        runs, first = [], 0
        for (level, face, script), members in groupby(self._styles[start : start + len(text)]):
            last = first + len(list(members))
            runs.append(
                (level, face, self._faces[face].shape(text, first, last, script, level % 2 > 0))
            )
            first = last
        width = sum([glyph[2] for _, _, glyphs in runs for glyph in glyphs])
        return Line(_reordered(runs) if len(runs) > 1 else runs, width, self._rtl)


def end_of_fit(text: str, reach: list[float], start: int, width: float) -> int:
    """How far a line could run. `reach` is the pen before each character. Spaces may overhang."""
    end = bisect_right(reach, reach[start] + width, start + 1) - 1
    while end < len(text) and text[end] in _SPACES:
        end += 1
    return end


def _ends(start: int, fits: int, words: list[int], letters: list[int]) -> Iterator[int]:
    """Where a line could end, best first: after a word, within one, or after its one letter."""
    for points in words, letters:
        yield from reversed(points[bisect_right(points, start) : bisect_right(points, fits)])
    yield letters[bisect_right(letters, start)]


def as_line(text: str) -> str:
    return text[:-1] + "-" if text.endswith(_SOFT_HYPHEN) else text.rstrip(_SPACES)


def _levels(text: str) -> tuple[list[int], bool]:
    """Each character's level by Unicode's bidirectional algorithm, and the paragraph's way."""
    if _LEFTWARD.isdisjoint(map(unicodedata.bidirectional, text)):
        return [0] * len(text), False
    # The library gives levels only in this report, one for each byte of UTF-8.
    report = str(bidi.get_display(text, debug=True)).rpartition("levels: [")[2].partition("]")[0]
    by_byte = re.findall(r"\d+", report)
    starts = accumulate((len(character.encode()) for character in text[:-1]), initial=0)
    return [int(by_byte[start]) for start in starts], bidi.get_base_level(text) == 1


def _scripts(text: str) -> list[str]:
    """A character that scripts share goes with the one before it."""
    script = first_script(text)
    return [script := each or script for each in map(script_of, text)]


def _choose_faces(text: str, faces: Sequence[Face]) -> list[int]:
    if len(faces) == 1 or None not in map(faces[0].glyph, text):
        return [0] * len(text)
    chosen: list[int] = []
    for start, end in pairwise([*letter_starts(text), len(text)]):
        letter = text[start:end].replace(_SOFT_HYPHEN, "-")
        chosen += [_face_for(letter, faces)] * (end - start)
    return chosen


def _face_for(letter: str, faces: Sequence[Face]) -> int:
    """The first that has it with its marks, or else without them, or else the last."""
    seen = [each for each in letter if unicodedata.category(each) != "Cf"]
    for wanted in seen, seen[:1]:
        for index, face in enumerate(faces):
            if all(face.glyph(each) is not None for each in wanted):
                return index
    return len(faces) - 1


def _reordered(runs: list[Run]) -> list[Run]:
    """From the highest level down, each stretch at that level or above is turned round."""
    for level in range(max(run[0] for run in runs), 0, -1):
        stretches = groupby([(run[0] >= level, run) for run in runs], itemgetter(0))
        runs = [run for turns, some in stretches for _, run in list(some)[:: -1 if turns else 1]]
    return runs
