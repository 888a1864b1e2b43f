"""Fonts for tests: Debian's DejaVu, and a small bitmap font in each of BMFont's forms."""

import struct
from pathlib import Path

import numpy as np
from render.kit import png

DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf").read_bytes()
FORMS = ("text", "xml", "binary")
_FIELDS = ("id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl")
# A is a white block, and B a yellow one on the second page. The pair AB is two pixels closer.
CHARS = [
    (65, 1, 1, 4, 6, 1, 2, 8, 0, 15),
    (66, 0, 0, 3, 3, 0, 5, 5, 1, 15),
    (32, *[0] * 6, 3, 0, 15),
]


def bitmap_font(form="text", chars=CHARS):
    first = np.full((8, 8, 4), (255, 0, 255, 255))
    first[1:7, 1:5] = 255
    return {
        "fonts/blocks.fnt": _binary(chars) if form == "binary" else _written(form, chars),
        "fonts/my blocks_0.png": png(first),
        "fonts/my blocks_1.png": png(np.full((4, 4, 4), (255, 255, 0, 255))),
    }


def _written(form, chars):
    tags = [
        ("info", {"face": "My Blocks", "size": -8, "charset": "", "padding": "0,0,0,0"}),
        ("common", {"lineHeight": 10, "base": 8, "pages": 2}),
        *(("page", {"id": id, "file": f"my blocks_{id}.png"}) for id in (0, 1)),
        *(("char", dict(zip(_FIELDS, char, strict=True))) for char in chars),
        ("kerning", {"first": 65, "second": 66, "amount": -2}),
    ]
    lines = []
    for name, values in tags:
        quoted = {k: f'"{v}"' if form == "xml" or type(v) is str else v for k, v in values.items()}
        lines.append(" ".join([name, *(f"{key}={value}" for key, value in quoted.items())]))
    if form == "xml":
        lines = ['<?xml version="1.0"?>', "<font>", *(f"<{line}/>" for line in lines), "</font>"]
    return "\n".join(lines).encode()


def _binary(chars):
    blocks = [
        struct.pack("<h12x", -8) + b"My Blocks\0",
        struct.pack("<5H5x", 10, 8, 8, 8, 2),
        b"my blocks_0.png\0my blocks_1.png\0",
        b"".join(struct.pack("<I4H3h2B", *char) for char in chars),
        struct.pack("<IIh", 65, 66, -2),
    ]
    return b"BMF\3" + b"".join(struct.pack("<BI", n, len(b)) + b for n, b in enumerate(blocks, 1))
