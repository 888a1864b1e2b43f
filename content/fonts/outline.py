"""TrueType and OpenType fonts: shaped by HarfBuzz and rasterised by FreeType."""

import struct
from collections.abc import Sequence
from ctypes import string_at
from functools import lru_cache
from io import BytesIO
from math import isclose
from operator import attrgetter
from threading import Lock

import freetype
import numpy as np
import uharfbuzz as hb

from tickwork.content.fonts.face import Face, Ink, Shaped
from tickwork.messages.errors import ContentError

FILE_BYTES_MAX = 64 * 2**20
GLYPH_EMS_MAX = 16
LATIN = "Latn"
_SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true")
# Light hinting snaps heights to pixels and leaves widths, and so spacing, as designed.
_LOAD_FLAGS = freetype.FT_LOAD_RENDER | freetype.FT_LOAD_TARGET_LIGHT | freetype.FT_LOAD_NO_BITMAP
# In no font's rules, so a rule that reaches it was looking for more.
_BYSTANDER = "\U0010fffd"
# FreeType's faces may be used side by side, but must be opened one at a time.
_OPENING = Lock()


class OutlineFace(Face):
    def __init__(self, place: str, data: bytes) -> None:
        self._place = place
        _check_container(place, data)
        try:
            with _OPENING:
                self._raster = raster = freetype.Face(BytesIO(data))
        except freetype.FT_Exception as error:
            raise _damaged(place, _cause(error)) from None
        face = hb.Face(hb.Blob(data))
        if not raster.is_scalable or not len(face.unicodes) or raster.height <= 0:
            raise _damaged(place, "it has no outlines for Unicode characters")
        self._font, self._em = hb.Font(face), face.upem
        self._size_px = 0.0
        self.ascent, self.line_height = raster.ascender / self._em, raster.height / self._em
        name = b" ".join(filter(None, (raster.family_name, raster.style_name)))
        self.description = f"font, {name.decode(errors='replace')}, {len(face.unicodes)} characters"

    def glyph(self, character: str) -> int | None:
        glyph: int | None = self._font.get_nominal_glyph(ord(character))
        return glyph

    def shape(self, line: str, start: int, end: int, script: str, rtl: bool) -> list[Shaped]:
        # HarfBuzz joins letters by up to five characters on each side.
        first = max(start - 5, 0)
        buffer = _buffer(line[first : end + 5], start - first, end - start, script, rtl)
        hb.shape(self._font, buffer)
        em = self._em
        return [
            (
                of.codepoint,
                of.cluster + first,
                at.x_advance / em,
                at.x_offset / em,
                -at.y_offset / em,
            )
            for of, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        ]

    def step(self, character: str, following: str, script: str) -> float | None:
        pair = character + following
        glyphs, _, advances, x, y = zip(*self.shape(pair, 0, len(pair), script, False), strict=True)
        if glyphs != tuple(map(self.glyph, pair)) or x[0] or any(y) or not all(advances):
            return None
        # Old kerning tables share a pair's adjustment between its glyphs, as advance and offset.
        alone = self._font.get_glyph_h_advance(glyphs[-1]) / self._em
        return advances[0] + x[-1] if isclose(advances[-1] - x[-1], alone) else None

    def may_substitute(self, character: str, following: str, script: str) -> bool:
        behind, ahead = self.looks_beyond(character + following, script)
        # A rule that read past the pair began at its second character, if the first begins none.
        return behind or (ahead and bool(following) and self.looks_beyond(character, script)[1])

    def substitutes(self, texts: Sequence[str], glyphs: np.ndarray, script: str) -> np.ndarray:
        joined = _BYSTANDER.join(texts)
        buffer = _buffer(joined, 0, len(joined), script, False)
        hb.shape(self._font, buffer)
        infos = buffer.glyph_infos
        clusters = np.fromiter(map(attrgetter("cluster"), infos), np.intp, len(infos))
        shaped = np.zeros(len(joined), np.int64)
        shaped[clusters] = np.fromiter(map(attrgetter("codepoint"), infos), np.int64, len(infos))
        shaped[np.bincount(clusters, minlength=len(joined)) != 1] = -1
        gaps = np.cumsum([len(text) + 1 for text in texts])[:-1] - 1
        changed: np.ndarray = np.delete(shaped, gaps) != glyphs
        return changed

    def looks_beyond(self, text: str, script: str) -> tuple[bool, bool]:
        buffer = _buffer(_BYSTANDER + text + _BYSTANDER, 0, len(text) + 2, script, False)
        buffer.flags = hb.BufferFlags.PRODUCE_UNSAFE_TO_CONCAT
        # Off for a range: if it were simply off, HarfBuzz would turn to the older `kern` table.
        hb.shape(self._font, buffer, {"kern": [(0, len(buffer), 0)]})
        read = [bool(info.flags & hb.GlyphFlags.UNSAFE_TO_CONCAT) for info in buffer.glyph_infos]
        return read[0], read[-1]

    def ink(self, glyph: int, size_px: float) -> Ink | None:
        extents = self._font.get_glyph_extents(glyph)
        if extents and max(abs(extents.width), abs(extents.height)) > GLYPH_EMS_MAX * self._em:
            raise _damaged(self._place, f"a glyph is over {GLYPH_EMS_MAX} ems across")
        try:
            if size_px != self._size_px:
                self._raster.set_char_size(round(size_px * 64))
                self._size_px = size_px
            self._raster.load_glyph(glyph, _LOAD_FLAGS)
        except freetype.FT_Exception as error:
            raise _damaged(self._place, _cause(error)) from None
        slot = self._raster.glyph
        bitmap = slot.bitmap
        if not (bitmap.width and bitmap.rows):
            return None
        # `bitmap.buffer` would build a Python list of every pixel.
        data = string_at(bitmap._FT_Bitmap.buffer, bitmap.rows * bitmap.pitch)
        rows = np.frombuffer(data, np.uint8).reshape(bitmap.rows, bitmap.pitch, 1)
        return Ink(rows[:, : bitmap.width].repeat(4, axis=2), slot.bitmap_left, -slot.bitmap_top)


@lru_cache(maxsize=8192)
def script_of(character: str) -> str | None:
    """None for digits, marks and the like, which many scripts share."""
    buffer = hb.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    return buffer.script or None


def first_script(text: str) -> str:
    return next(filter(None, map(script_of, text)), LATIN)


def _buffer(text: str, start: int, length: int, script: str, rtl: bool) -> hb.Buffer:
    buffer = hb.Buffer()
    buffer.add_str(text, start, length)
    # The language is left unset, or the player's locale would change a text's size.
    buffer.script, buffer.direction = script, "rtl" if rtl else "ltr"
    return buffer


def _check_container(place: str, data: bytes) -> None:
    if len(data) > FILE_BYTES_MAX:
        raise ContentError(
            f"{place}: it has {len(data):,} bytes, and the limit for a font is "
            f"{FILE_BYTES_MAX:,}. Subset it to the characters that the game uses."
        )
    if data[:4] not in _SIGNATURES:
        raise ContentError(
            f"{place}: this is not a single TrueType or OpenType font. Convert it to one."
        )
    # Both libraries would take a table that is cut off for one that is absent.
    tables = data[12 : 12 + 16 * int.from_bytes(data[4:6])]
    spans = struct.iter_unpack(">8xII", tables) if tables and not len(tables) % 16 else None
    if spans is None or any(start + length > len(data) for start, length in spans):
        raise _damaged(place, "it is cut short")


def _cause(error: Exception) -> str:
    return str(error).rpartition("(")[2].rstrip(")")


def _damaged(place: str, cause: str) -> ContentError:
    return ContentError(f"{place}: the font is damaged ({cause}). Get a fresh copy of it.")
