"""Text as quads over a glyph atlas, rasterised at the size that it has on screen."""

import unicodedata
from ctypes import string_at
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import freetype
import numpy as np
from font_source_sans_pro import font_files_ttf

from tickwork.services.render.atlas import Atlas, Region
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.kerning import Kerning

ATLAS_SIDE_MAX = 4096
# Larger text is magnified from this size, as a few such glyphs would fill the atlas.
RASTER_PX_MAX = 512
GLYPHS_MAX = 32_768
LAID_OUT_CHARACTERS_MAX = 65_536
# Light hinting snaps heights to pixels and leaves widths, and so spacing, as designed.
_LOAD_FLAGS = freetype.FT_LOAD_RENDER | freetype.FT_LOAD_TARGET_LIGHT


class Glyph(NamedTuple):
    region: Region | None
    left: int
    top: int
    advance: float


class Layout(NamedTuple):
    """`quads` has a row a glyph: its box in pixels from the top left, then its atlas region."""

    quads: np.ndarray
    width: float
    height: float


class Typesetter:
    def __init__(self, gpu: Gpu) -> None:
        font = Path(font_files_ttf["SourceSansPro"]).read_bytes()
        self._face = freetype.Face(BytesIO(font))
        self._units_per_em: int = self._face.units_per_EM
        self._kerning = lru_cache(maxsize=16_384)(Kerning(font).between)
        self._glyph_index = lru_cache(maxsize=4096)(self._face.get_char_index)
        self._face_px = 0.0
        self._glyphs: dict[tuple[int, float], Glyph] = {}
        self._layouts: dict[tuple[str, float, float], Layout] = {}
        self._laid_out_characters = 0
        self.atlas = Atlas(gpu, "r8unorm", ATLAS_SIDE_MAX)
        # Whether a glyph has been left out for lack of room since `clear`.
        self.overflowed = False

    def clear(self) -> None:
        """Empty the atlas. Every layout made so far is void."""
        self.atlas.clear()
        self._glyphs.clear()
        self._forget_layouts()
        self.overflowed = False

    def layout(self, text: str, size_px: float, align: float) -> Layout:
        """`align` sets short lines from the left (0) to the right (1)."""
        key = text, size_px, align
        if key not in self._layouts:
            if self._laid_out_characters > LAID_OUT_CHARACTERS_MAX:
                self._forget_layouts()
            self._laid_out_characters += len(text) + 1
            self._layouts[key] = self._lay_out(*key)
        return self._layouts[key]

    def _forget_layouts(self) -> None:
        self._layouts.clear()
        self._laid_out_characters = 0

    def _lay_out(self, text: str, size_px: float, align: float) -> Layout:
        # In quarter pixels, so that text whose size is animated reuses glyphs.
        raster_px = max(1.0, round(min(size_px, RASTER_PX_MAX) * 4) / 4)
        zoom = 1.0 if 1 <= size_px <= RASTER_PX_MAX else size_px / raster_px
        ascent = round(self._face.ascender * raster_px / self._units_per_em)
        line_height = round(self._face.height * raster_px / self._units_per_em)
        # The font has composed letters, and marks are not positioned here.
        composed = unicodedata.normalize("NFC", text).replace("\r", "").expandtabs(4)
        lines = [self._set_line(line, raster_px) for line in composed.split("\n")]
        width = max(line_width for _, line_width in lines)
        rows = []
        for number, (placed, line_width) in enumerate(lines):
            indent, baseline = round((width - line_width) * align), ascent + number * line_height
            rows += [(indent + x, baseline + y, *at[2:], *at) for x, y, at in placed]
        quads = np.array(rows, np.float32).reshape(-1, 8)
        quads[:, :4] *= zoom
        return Layout(quads, width * zoom, len(lines) * line_height * zoom)

    def _set_line(self, line: str, px: float) -> tuple[list[tuple[int, int, Region]], float]:
        """Each inked glyph's corner, from the start of the baseline, and the line's width."""
        placed, pen, previous = [], 0.0, 0
        for index in map(self._glyph_index, line):
            glyph = self._glyphs.get((index, px)) or self._rasterise(index, px)
            pen += self._kerning(previous, index) * px / self._units_per_em
            if glyph.region:
                placed.append((round(pen) + glyph.left, -glyph.top, glyph.region))
            pen += glyph.advance
            previous = index
        return placed, pen

    def _rasterise(self, index: int, px: float) -> Glyph:
        if px != self._face_px:
            self._face.set_char_size(round(px * 64))
            self._face_px = px
        self._face.load_glyph(index, _LOAD_FLAGS)
        slot, region = self._face.glyph, None
        bitmap = slot.bitmap
        if bitmap.width and bitmap.rows:
            # `bitmap.buffer` would build a Python list of every pixel.
            data = string_at(bitmap._FT_Bitmap.buffer, bitmap.rows * bitmap.pitch)
            rows = np.frombuffer(data, np.uint8).reshape(bitmap.rows, bitmap.pitch)
            region = self.atlas.add(rows[:, : bitmap.width])
            self.overflowed |= region is None
        glyph = Glyph(region, slot.bitmap_left, slot.bitmap_top, slot.linearHoriAdvance / 65536)
        if len(self._glyphs) < GLYPHS_MAX:
            self._glyphs[index, px] = glyph
        else:
            self.overflowed = True
        return glyph
