"""Fonts and the layout of text, shared by whoever measures it and whoever draws it."""

from tickwork.content.fonts.face import Face
from tickwork.content.reading import Place, Read

# Where fonts share a name, the first of these has it.
FONT_SUFFIXES = (".fnt", ".ttf", ".otf")
_SAMPLE = "AMgx019"


def open_font(path: str, read: Read, place: Place = str) -> Face:
    if path.lower().endswith(".fnt"):
        from tickwork.content.fonts.bitmap import BitmapFace  # only a bitmap font needs Pillow

        return BitmapFace(path, read, place)
    from tickwork.content.fonts.outline import OutlineFace

    return OutlineFace(str(place(path)), read(path))


def describe_font(path: str, read: Read, place: Place = str) -> str:
    """One line about a font file, or a `ContentError` that says what is wrong with it."""
    face = open_font(path, read, place)
    for glyph in filter(None, map(face.glyph, _SAMPLE)):
        face.ink(glyph, 16)
    return face.description
