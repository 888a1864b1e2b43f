"""Bitmap fonts: glyphs cut from pages of pixels."""

import unicodedata
from contextlib import suppress
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np

from tickwork.content.assets import SUFFIXES
from tickwork.content.fonts.bmfont import Char, read_description
from tickwork.content.fonts.face import Face, Ink, Shaped
from tickwork.content.images import decode_image, image_size
from tickwork.content.reading import Flaw, Place, Read, Source, at

PAGE_PIXELS_MAX = 2**26
# From `Char.chnl` of a packed font to the place in RGBA.
_CHANNELS = {4: 0, 2: 1, 1: 2, 8: 3}


class BitmapFace(Face):
    """A glyph's number is its character's."""

    def __init__(self, path: str, read: Read, place: Place) -> None:
        source = Source(path, read, place)
        with source.blamed():
            font = read_description(read(path))
            self._pages = _read_pages(source, font.pages)
            for char in font.chars.values():
                _check_char(char, self._pages)
        self._chars, self._kerning = font.chars, font.kerning
        self.native_px = font.size
        self.ascent, self.line_height = font.base / font.size, font.line_height / font.size
        self.description = f"bitmap font, size {font.size}, {len(font.chars)} characters"

    def glyph(self, character: str) -> int | None:
        return ord(character) if ord(character) in self._chars else None

    def shape(self, line: str, start: int, end: int, script: str, rtl: bool) -> list[Shaped]:
        shown = [
            index
            for index in range(start, end)[:: -1 if rtl else 1]
            if ord(line[index]) in self._chars and unicodedata.category(line[index]) != "Cf"
        ]
        following = [*(line[index] for index in shown[1:]), ""]
        return [
            (ord(line[index]), index, self.step(line[index], after, script), 0.0, 0.0)
            for index, after in zip(shown, following, strict=False)
        ]

    def step(self, character: str, following: str, script: str) -> float:
        kerning = self._kerning.get((ord(character), ord(following)), 0) if following else 0
        return (self._chars[ord(character)].xadvance + kerning) / self.native_px

    def ink(self, glyph: int, size_px: float) -> Ink | None:
        char = self._chars[glyph]
        if not (char.width and char.height):
            return None
        pixels = self._pages[char.page][char.y :, char.x :][: char.height, : char.width]
        if char.chnl in _CHANNELS:
            pixels = pixels[..., [_CHANNELS[char.chnl]] * 4]
        else:
            alpha = pixels[..., 3:].astype(np.uint16)
            pixels = np.dstack(((pixels[..., :3] * alpha + 127) // 255, alpha)).astype(np.uint8)
        return Ink(pixels, round(char.xoffset), round(char.yoffset - self.ascent * self.native_px))


def _read_pages(source: Source, files: dict[int, str]) -> dict[int, np.ndarray]:
    found = {}
    for id, file in files.items():
        with at(f"page {id}"):
            found[id] = _find_page(source, file)
    pixel_count = sum(int(np.prod(image_size(*page))) for page in found.values())
    if pixel_count > PAGE_PIXELS_MAX:
        raise Flaw(
            f"its pages have {pixel_count:,} pixels, and the limit is {PAGE_PIXELS_MAX:,}. "
            "Export fewer characters, or a smaller size."
        )
    return {id: _with_alpha(decode_image(*page)) for id, page in found.items()}


def _find_page(source: Source, file: str) -> tuple[str, bytes]:
    """Some tools store the path that they exported to, and a game's suffixes are in lower case."""
    suffix = PurePosixPath(file).suffix
    if suffix.lower() not in SUFFIXES["images"]:
        raise Flaw(f"{file!r} is not a PNG, JPEG or QOI image. Export the pages as PNG.")
    for name in file, PureWindowsPath(file).name:
        for spelling in name, name.removesuffix(suffix) + suffix.lower():
            with suppress(Flaw):
                page = source.beside(spelling)
                return str(page.place(page.path)), page.read()
    raise Flaw(f"the game has no {file!r}. Put the image beside the font.")


def _with_alpha(pixels: np.ndarray) -> np.ndarray:
    """An 8-bit page has white letters on black, and no alpha."""
    grey = pixels[..., :1]
    if pixels[..., 3].min() < 255 or (pixels[..., :3] != grey).any():
        return pixels
    return np.dstack((np.full_like(pixels[..., :3], 255), grey))


def _check_char(char: Char, pages: dict[int, np.ndarray]) -> None:
    if not (char.width and char.height):
        return
    if char.page not in pages:
        raise Flaw(f"there is no page {char.page}. Export it again.", f"char {char.id}")
    height, width = pages[char.page].shape[:2]
    if char.x + char.width > width or char.y + char.height > height:
        raise Flaw(
            f"it reaches outside its page, which is {width}x{height}. Export both again.",
            f"char {char.id}",
        )
