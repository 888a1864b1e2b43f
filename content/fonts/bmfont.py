"""Reading AngelCode's BMFont descriptions, in their text, XML and binary forms."""

import re
import struct
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta, Struct

from tickwork.content.reading import SAVE_AGAIN, Count, Flaw, Real, Side, at, parse_xml, shaped

FILE_BYTES_MAX = 16 * 2**20
PAGES_MAX = 256

# One tag of the file: where it is, its name and its attributes.
_Tag = tuple[str, str, dict[str, Any]]
# -1 is the glyph for characters that the font lacks.
_Code = Annotated[int, Meta(ge=-1, le=0xFFFFFFFF)]
_ATTRIBUTE = re.compile(r'\b(\w+)\s*=\s*(?:"([^"]*)"|(\S*))')
_BINARY_LISTS = {4: ("char", "<I4H3h2B"), 5: ("kerning", "<IIh")}


class Char(Struct):
    id: _Code
    x: Count
    y: Count
    width: Count
    height: Count
    xoffset: Real
    yoffset: Real
    xadvance: Real
    page: Count = 0
    # The page's channels that hold it: 1 blue, 2 green, 4 red and 8 alpha.
    chnl: Count = 15


class _Kerning(Struct):
    first: _Code
    second: _Code
    amount: Real


class _Info(Struct):
    # Negative if it is the height of the letters and not of the line.
    size: Real = 0


class _Common(Struct):
    lineheight: Side
    base: Real


class _Page(Struct):
    id: Annotated[int, Meta(ge=0, lt=PAGES_MAX)]
    file: str


@dataclass(slots=True)
class Description:
    """In pixels."""

    size: int = 0
    line_height: int = 0
    base: float = 0
    pages: dict[int, str] = field(default_factory=dict)
    chars: dict[int, Char] = field(default_factory=dict)
    kerning: dict[tuple[int, int], float] = field(default_factory=dict)


def read_description(data: bytes) -> Description:
    if len(data) > FILE_BYTES_MAX:
        raise Flaw(
            f"it has {len(data):,} bytes, and the limit is {FILE_BYTES_MAX:,}. Export fewer "
            "characters, or in the binary form."
        )
    font = Description()
    for place, name, attributes in _tags(data):
        with at(place):
            _take(font, name, attributes)
    if not (font.line_height and font.chars):
        raise Flaw(
            "this is not a BMFont file with `common` and `char` entries. Export it as text, XML "
            "or binary."
        )
    font.size = font.size or font.line_height
    return font


def _take(font: Description, name: str, attributes: dict[str, Any]) -> None:
    if name == "char":
        char = shaped(attributes, Char)
        font.chars[char.id] = char
    elif name == "kerning":
        pair = shaped(attributes, _Kerning)
        font.kerning[pair.first, pair.second] = pair.amount
    elif name == "page":
        page = shaped(attributes, _Page)
        font.pages[page.id] = page.file
    elif name == "common":
        common = shaped(attributes, _Common)
        font.line_height, font.base = common.lineheight, common.base
    elif name == "info":
        font.size = round(abs(shaped(attributes, _Info).size))


def _tags(data: bytes) -> Iterator[_Tag]:
    if data.startswith(b"BMF"):
        yield from _binary_tags(data)
    elif (text := data.removeprefix(BOM_UTF8).lstrip()).startswith(b"<"):
        for number, element in enumerate(parse_xml(text).iter(), 1):
            attributes = {key.lower(): value.strip() for key, value in element.items()}
            yield f"element {number}, <{element.tag}>", element.tag.lower(), attributes
    else:
        for number, line in enumerate(data.removeprefix(BOM_UTF8).splitlines(), 1):
            name, *rest = line.decode(errors="replace").split(None, 1) or [""]
            found = _ATTRIBUTE.findall("".join(rest))
            attributes = {key.lower(): quoted or bare for key, quoted, bare in found}
            yield f"line {number}", name.lower(), attributes


def _binary_tags(data: bytes) -> Iterator[_Tag]:
    if data[3:4] != b"\3":
        raise Flaw("only version 3 of the binary form is read. Export it as text or XML.")
    start = 4
    try:
        while start < len(data):
            kind, length = struct.unpack_from("<BI", data, start)
            (block,) = struct.unpack_from(f"{length}s", data, start + 5)
            for name, attributes in _binary_block(kind, block):
                yield f"the block at byte {start}", name, attributes
            start += 5 + length
    except struct.error:
        raise Flaw(f"it is cut short. {SAVE_AGAIN}", f"the block at byte {start}") from None


def _binary_block(kind: int, block: bytes) -> Iterator[tuple[str, dict[str, Any]]]:
    if kind == 1:
        yield "info", {"size": struct.unpack_from("<h", block)[0]}
    elif kind == 2:
        yield (
            "common",
            dict(zip(("lineheight", "base"), struct.unpack_from("<HH", block), strict=True)),
        )
    elif kind == 3:
        for id, file in enumerate(block.rstrip(b"\0").split(b"\0")):
            yield "page", {"id": id, "file": file.decode(errors="replace")}
    elif kind in _BINARY_LISTS:
        name, layout = _BINARY_LISTS[kind]
        fields = (Char if name == "char" else _Kerning).__struct_fields__
        for values in struct.iter_unpack(layout, block):
            yield name, dict(zip(fields, values, strict=True))
