"""Opening the JSON and XML that editors write, within limits, with errors that say where."""

import posixpath
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PureWindowsPath
from typing import Annotated, Any, TypeVar
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import msgspec
import numpy as np

from tickwork.messages.errors import ContentError

T = TypeVar("T")
# From a path in the game's folder to its bytes, or a `ContentError`. `Content.read` is one.
Read = Callable[[str], bytes]
# From such a path to what the user is shown. `Content.place` is one.
Place = Callable[[str], object]

DOCUMENT_BYTES_MAX = 128 * 2**20
DEPTH_MAX = 64
JSON_VALUES_MAX = 2**24
XML_ELEMENTS_MAX = 2**21
# Over a file and all that it refers to, so that repeating a small thing cannot add up to much.
TOTALS_MAX = {
    "bytes": 512 * 2**20,
    "cells": 2**23,
    "tiles": 2**18,
    "tile ids": 2**19,
    "layers and objects": 2**18,
    "properties": 2**21,
}

# Whole pixels up to here are exact in float32. The bounds also keep out NaN and infinity.
_REACH = 2**24
Real = Annotated[float, msgspec.Meta(ge=-_REACH, le=_REACH)]
Whole = Annotated[int, msgspec.Meta(ge=-_REACH, le=_REACH)]
Count = Annotated[int, msgspec.Meta(ge=0, le=_REACH)]
Side = Annotated[int, msgspec.Meta(ge=1, le=_REACH)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]

SAVE_AGAIN = "Correct it, or save the file again from its editor."
_ALL_BUT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


class Flaw(Exception):
    """A cause and a remedy, which gather their place and file on the way out."""

    def __init__(self, message: str, *places: str) -> None:
        super().__init__(message)
        self.places = list(places)


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except Flaw as flaw:
        flaw.places.insert(0, place)
        raise


class Source:
    """One file of a load. Those that it refers to share its totals."""

    def __init__(self, path: str, read: Read, place: Place = str) -> None:
        self.path, self._read, self.place = path, read, place
        self._totals = dict.fromkeys(TOTALS_MAX, 0)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except Flaw as flaw:
            parts = (self.place(self.path), *flaw.places, flaw)
            raise ContentError(": ".join(map(str, parts))) from None

    def resolve(self, reference: str) -> str:
        """The path in the game's folder of one that this file names."""
        relative = reference.replace("\\", "/")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), relative))
        if PureWindowsPath(reference).anchor or path.split("/")[0] == ".." or "\0" in path:
            raise Flaw(
                f"{reference!r} is not inside the game's folder. Copy the file in, and name it by "
                "a relative path."
            )
        return path

    def beside(self, reference: str) -> "Source":
        other = Source(self.resolve(reference), self._read, self.place)
        other._totals = self._totals
        return other

    def spend(self, kind: str, count: int) -> None:
        self._totals[kind] += count
        if self._totals[kind] > TOTALS_MAX[kind]:
            raise Flaw(
                f"this makes {self._totals[kind]:,} {kind}, and the limit is "
                f"{TOTALS_MAX[kind]:,}. Split it into several maps."
            )

    def read(self) -> bytes:
        try:
            data = self._read(self.path)
        except ContentError as error:
            raise Flaw(f"{str(error).rstrip('.')}. Put the file there, or mend the path.") from None
        self.spend("bytes", len(data))
        return data


def shaped(document: object, shape: type[T]) -> T:
    """Lax, since XML has only text for its numbers."""
    try:
        return msgspec.convert(document, shape, strict=False)
    except msgspec.ValidationError as error:
        raise _misshapen(error) from None


def parse_json(data: bytes, shape: type[T]) -> T:
    check_json_limits(data)
    data = data.removeprefix(BOM_UTF8)
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise _misshapen(error) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        offset = int(byte[1]) if byte else len(data)
        line, cause = data.count(b"\n", 0, offset) + 1, _why_malformed(data, offset, str(error))
        raise Flaw(f"this is not JSON in UTF-8: {cause}. {SAVE_AGAIN}", f"line {line}") from None


def _why_malformed(data: bytes, offset: int, said: str) -> str:
    rest = data[offset : offset + 20]
    if not data.strip():
        return "the file is empty"
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return "it was saved as UTF-16"
    if rest.startswith((b"//", b"/*", b"#")):
        return "JSON has no comments"
    if rest.startswith((b"NaN", b"Infinity")):
        return "a number must be finite, not NaN or Infinity"
    cause = said.removeprefix("JSON is malformed: ")
    if cause.startswith("invalid character"):
        return f"{cause}, at {rest.decode(errors='replace')!r}"
    return cause


def parse_xml(data: bytes) -> Element:
    _check_size(data)
    if data.count(b"<") - data.count(b"</") > XML_ELEMENTS_MAX:
        raise Flaw(f"it is over the limit of {XML_ELEMENTS_MAX:,} elements. Store layers as CSV.")
    builder, parser, depth = TreeBuilder(), expat.ParserCreate(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > DEPTH_MAX:
            raise _too_deep(f"line {parser.CurrentLineNumber}")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def doctype(_name: Any, _system: Any, _public: Any, has_declarations: int) -> None:
        if has_declarations:
            raise Flaw(
                "XML entities and other declarations are not allowed. Remove the DOCTYPE.",
                f"line {parser.CurrentLineNumber}",
            )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, doctype
    try:
        parser.Parse(data, True)
    # The last two are for an encoding that it does not know.
    except (expat.ExpatError, LookupError, ValueError) as error:
        cause, line = str(error).split(": line")[0], f"line {parser.ErrorLineNumber}"
        raise Flaw(f"this is not valid XML: {cause}. {SAVE_AGAIN}", line) from None
    return builder.close()


def _misshapen(error: msgspec.ValidationError) -> Flaw:
    cause, _, path = str(error).partition(" - at `$")
    place = path.strip("`.")
    return Flaw(f"{cause[0].lower()}{cause[1:]}. {SAVE_AGAIN}", *filter(None, [place]))


def _check_size(data: bytes) -> None:
    if len(data) > DOCUMENT_BYTES_MAX:
        raise Flaw(f"it has {len(data):,} bytes; the limit is {DOCUMENT_BYTES_MAX:,}. Split it.")


def check_json_limits(data: bytes) -> None:
    _check_size(data)
    opened = data.count(b"[") + data.count(b"{")
    if opened + data.count(b",") > JSON_VALUES_MAX:
        raise Flaw(f"it is over the limit of {JSON_VALUES_MAX:,} values. Split it.")
    if opened <= DEPTH_MAX:
        return
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _ALL_BUT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~(np.logical_xor.accumulate(quotes) | quotes)]
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    if steps.cumsum(dtype=np.int32).max(initial=0) > DEPTH_MAX:
        raise _too_deep()


def _too_deep(*places: str) -> Flaw:
    return Flaw(f"it nests deeper than the limit of {DEPTH_MAX}. Use fewer groups.", *places)
