"""Halves the time from a cold start to the first picture.

The first time that wgpu names a C type, cffi parses that name behind a list of every typedef in
the header, at about 10 ms a time, and a first picture takes 70 of them. Nearly all are a known
typedef, a pointer to one or an array of them, which can simply be looked up. The rest, such as a
callback's signature, are parsed behind only the typedefs that they name.
"""

import re
from importlib import import_module
from typing import Any

_SIMPLE_TYPE = re.compile(r"(\w+) ?(\*|\[\]|)")


def skip_parsing_simple_types(ffi: Any) -> None:
    """This reaches into cffi, and does nothing if a later version has moved what it needs."""
    try:
        parser, model = ffi._parser, import_module("cffi.model")
        parse, declarations = parser.parse_type, parser._declarations
        read = parser._parse
        primitives = model.PrimitiveType.ALL_PRIMITIVE_TYPES
    except (AttributeError, ImportError):
        return

    def look_up(text: str) -> Any:
        match = _SIMPLE_TYPE.fullmatch(text)
        name, suffix = match.groups() if match else ("", "")
        if name in primitives:
            base = model.PrimitiveType(name)
        elif declared := declarations.get(f"typedef {name}"):
            base = declared[0]
        else:
            return parse(text)
        if suffix == "*":
            return model.PointerType(base)
        return model.ArrayType(base, None) if suffix else base

    def read_briefly(text: str) -> Any:
        named = (f"typedef {word}" for word in re.findall(r"\w+", text))
        parser._declarations = {key: declarations[key] for key in named if key in declarations}
        try:
            return read(text)
        finally:
            parser._declarations = declarations

    parser.parse_type, parser._parse = look_up, read_briefly
