"""Texts laid out in a list of fonts. Lengths are in ems, so a layout holds at any window size."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from tickwork.content.fonts.face import Face
from tickwork.content.fonts.labels import PairTable
from tickwork.content.fonts.paragraphs import Paragraph
from tickwork.messages.drawing import ANCHORS, Text

CACHED_CHARACTERS_MAX = 1 << 18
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
        self._pairs = PairTable(faces[0])
        self._blocks: dict[tuple[object, ...], Block] = {}
        self._cached_characters = 0

    def lay_out(self, texts: Sequence[Text], beat: Callable[[], None]) -> Layout:
        """A text's glyphs are together, though not in the order of `texts`."""
        unwrapped = np.array([not text.width for text in texts])
        labels = self._pairs.lay_out([text.text for text in texts], unwrapped)
        count, face = len(labels.owners), self.faces[0]
        columns = [labels.owners, np.zeros(count, np.intp), labels.glyphs, labels.pens]
        columns.append(np.full(count, face.ascent))
        widths, heights = labels.widths, np.full(len(texts), face.line_height)
        if len(others := np.flatnonzero(~labels.are_plain)):
            blocks = []
            for index in others.tolist():
                blocks.append(self.block(texts[index]))
                beat()
            glyphs, _, widths[others], heights[others] = zip(*blocks, strict=True)
            more = [others.repeat(list(map(len, glyphs))), *np.concatenate(glyphs).T]
            columns = [
                np.concatenate((column, extra), dtype=column.dtype, casting="unsafe")
                for column, extra in zip(columns, more, strict=True)
            ]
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
        box_width, pitch, rows = limit or width, face.line_height * text.spacing, []
        for number, line in enumerate(lines):
            align = _ALIGNS[text.align] if text.align else ANCHORS[text.anchor][0] or line.rtl
            pen, baseline = (box_width - line.width) * align, face.ascent + number * pitch
            for index, glyph in line.glyphs:
                rows.append((index, glyph.glyph, pen + glyph.x, baseline + glyph.y))
                pen += glyph.advance
        height = face.line_height + (len(lines) - 1) * pitch
        return Block(np.array(rows, float).reshape(-1, 4), width, box_width, height)
