"""Texts laid out in a list of fonts. Lengths are in ems, so a layout holds at any window size."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress, pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from tickwork.content.fonts import passages
from tickwork.content.fonts.face import Face
from tickwork.content.fonts.labels import PLAIN_SCRIPTS, PairTable
from tickwork.content.fonts.outline import LATIN, first_script
from tickwork.content.fonts.paragraphs import Paragraph
from tickwork.messages.drawing import Text

CACHED_CHARACTERS_MAX = 1 << 18
# A longer text is cheaper to remember whole. Ideographs have too many pairs to learn.
_PLAIN_LENGTH_MAX, _IDEOGRAPHIC_LENGTH_MAX = 1000, 200
_IDEOGRAPHIC = ("Hani", "Hang")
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
        for (script, is_passage), indices in self._maybe_plain(texts).items():
            chosen, table = np.array(indices), self._pairs[script]
            if is_passage:
                some = [texts[index] for index in indices]
                found = passages.lay_out(some, table, face, beat)
                labels, depths, _, heights[chosen] = found
                self._remember_wrapped(some, found)
            else:
                labels = table.lay_out([strings[index] for index in indices], beat)
                depths = np.zeros(len(labels.owners))
            widths[chosen], are_done[chosen] = labels.widths, labels.are_plain
            faces, baselines = np.zeros(len(depths), np.intp), face.ascent + depths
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
        return self._blocks.get(_key(text)) or self._remember(text, self._set(text))

    def _remember(self, text: Text, block: Block) -> Block:
        if self._cached_characters > CACHED_CHARACTERS_MAX:
            self._blocks, self._cached_characters = {}, 0
        self._cached_characters += len(text.text) + 8
        self._blocks[_key(text)] = block
        return block

    def _remember_wrapped(self, texts: Sequence[Text], found: passages.Passages) -> None:
        """Wrapping costs more than looking up, and most such texts stay the same."""
        labels, baselines = found.labels, self.faces[0].ascent + found.depths
        rows = np.column_stack((np.zeros(len(baselines)), labels.glyphs, labels.pens, baselines))
        spans = pairwise(labels.owners.searchsorted(np.arange(len(texts) + 1)).tolist())
        sizes = np.column_stack((found.line_widths_max, labels.widths, found.heights)).tolist()
        each = zip(texts, spans, sizes, strict=True)
        for text, (start, end), size in compress(each, labels.are_plain.tolist()):
            if text.width:
                self._remember(text, Block(rows[start:end].copy(), *size))

    def _maybe_plain(self, texts: Sequence[Text]) -> dict[tuple[str, bool], list[int]]:
        """The indices of those to try in bulk, by script and by whether they may have lines."""
        found: dict[tuple[str, bool], list[int]] = defaultdict(list)
        for index, text in enumerate(texts):
            string, wraps = text.text, text.width > 0
            if len(string) > _PLAIN_LENGTH_MAX or (wraps and _key(text) in self._blocks):
                continue
            script = LATIN if string.isascii() else first_script(string)
            if script not in _IDEOGRAPHIC or not (wraps or len(string) > _IDEOGRAPHIC_LENGTH_MAX):
                found[script, wraps or "\n" in string].append(index)
        return {key: indices for key, indices in found.items() if key[0] in PLAIN_SCRIPTS}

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
        share = passages.align_share(text)
        for number, line in enumerate(lines):
            align = line.rtl if share is None else share
            pen, baseline = (box_width - line.width) * align, face.ascent + number * pitch
            for _, index, glyphs in line.runs:
                for glyph, _, advance, x, y in glyphs:
                    numbers += index, glyph, pen + x, baseline + y
                    pen += advance
        height = face.line_height + (len(lines) - 1) * pitch
        return Block(np.array(numbers).reshape(-1, 4), width, box_width, height)


def _key(text: Text) -> tuple[object, ...]:
    return text.text, text.width / text.size, text.align, text.anchor, text.spacing
