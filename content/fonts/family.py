"""Texts laid out in a list of fonts. Lengths are in ems, so a layout holds at any window size."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from tickwork.content.fonts.face import Face
from tickwork.content.fonts.labels import PLAIN_SCRIPTS, PairTable
from tickwork.content.fonts.outline import LATIN, first_script
from tickwork.content.fonts.paragraphs import Paragraph
from tickwork.messages.drawing import ANCHORS, Text

CACHED_CHARACTERS_MAX = 1 << 18
LABEL_LENGTH_MAX = 200
_ALIGNS = {"left": 0.0, "center": 0.5, "right": 1.0}
_LINE_END = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f]")


class Block(NamedTuple):
    """One text. `width` is that of its widest line, and `box_width` what it is aligned within."""

    # A row a glyph: its face, its number, and its pen from the top left.
    glyphs: np.ndarray
    width: float
    box_width: float
    height: float


class Layout(NamedTuple):
    """Several texts. For each glyph: its text, face, number and pen. Then each text's box."""

    owners: np.ndarray
    faces: np.ndarray
    glyphs: np.ndarray
    x: np.ndarray
    y: np.ndarray
    widths: np.ndarray
    heights: np.ndarray


class Family:
    """Each character comes from the first of `faces` that has it, and the first sets the lines."""

    def __init__(self, faces: Sequence[Face]) -> None:
        self.faces = faces
        self._pairs = {script: PairTable(faces[0], script) for script in PLAIN_SCRIPTS}
        self._blocks: dict[tuple[object, ...], Block] = {}
        self._cached_characters = 0

    def lay_out(self, texts: Sequence[Text], beat: Callable[[], None]) -> Layout:
        """A text's glyphs are together, though not in the order of `texts`."""
        face, strings = self.faces[0], [text.text for text in texts]
        widths, heights = np.zeros(len(texts)), np.full(len(texts), face.line_height)
        parts, are_done = [], np.zeros(len(texts), bool)
        for script, indices in _labels_by_script(texts).items():
            labels = self._pairs[script].lay_out([strings[index] for index in indices], beat)
            chosen, count = np.array(indices), len(labels.owners)
            widths[chosen], are_done[chosen] = labels.widths, labels.are_plain
            faces, baselines = np.zeros(count, np.intp), np.full(count, face.ascent)
            parts.append((chosen.take(labels.owners), faces, labels.glyphs, labels.pens, baselines))
        if len(others := np.flatnonzero(~are_done)):
            blocks = []
            for index in others.tolist():
                blocks.append(self.block(texts[index]))
                beat()
            rows, _, widths[others], heights[others] = zip(*blocks, strict=True)
            faces, glyphs, x, y = np.concatenate(rows).T
            owners = others.repeat(list(map(len, rows)))
            parts.append((owners, faces.astype(np.intp), glyphs.astype(np.int64), x, y))
        columns = map(np.concatenate, zip(*parts, strict=True)) if len(parts) > 1 else parts[0]
        return Layout._make([*columns, widths, heights])

    def block(self, text: Text) -> Block:
        key = text.text, text.width / text.size, text.align, text.anchor, text.spacing
        if key not in self._blocks:
            if self._cached_characters > CACHED_CHARACTERS_MAX:
                self._blocks, self._cached_characters = {}, 0
            self._cached_characters += len(text.text) + 8
            self._blocks[key] = self._set(text)
        return self._blocks[key]

    def _set(self, text: Text) -> Block:
        # Fonts have more composed letters than they have marks.
        composed = unicodedata.normalize("NFC", text.text).expandtabs(4)
        limit = text.width / text.size
        lines = [
            line
            for paragraph in _LINE_END.split(composed)
            for line in Paragraph(_CONTROLS.sub("", paragraph), self.faces).lines(limit or inf)
        ]
        width, face = max(line.width for line in lines), self.faces[0]
        box_width, pitch = limit or width, face.line_height * text.spacing
        numbers: list[float] = []
        for number, line in enumerate(lines):
            align = _ALIGNS[text.align] if text.align else ANCHORS[text.anchor][0] or line.rtl
            pen, baseline = (box_width - line.width) * align, face.ascent + number * pitch
            for _, index, glyphs in line.runs:
                for glyph, _, advance, x, y in glyphs:
                    numbers += index, glyph, pen + x, baseline + y
                    pen += advance
        height = face.line_height + (len(lines) - 1) * pitch
        return Block(np.array(numbers).reshape(-1, 4), width, box_width, height)


def _labels_by_script(texts: Sequence[Text]) -> dict[str, list[int]]:
    """The indices of the texts that may be plain. A paragraph has too many pairs to learn."""
    found: dict[str, list[int]] = {script: [] for script in PLAIN_SCRIPTS}
    for index, text in enumerate(texts):
        if not text.width and len(text.text) <= LABEL_LENGTH_MAX:
            script = LATIN if text.text.isascii() else first_script(text.text)
            if script in found:
                found[script].append(index)
    return {script: indices for script, indices in found.items() if indices}
