import struct
import zlib

import pytest

from tickwork.content.images import decode_image


def png(depth, kind, row, key):
    """Two pixels, and a colour that stands for transparent."""
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 2, 1, depth, kind, 0, 0, 0),
        b"tRNS" + bytes.fromhex(key),
        b"IDAT" + zlib.compress(b"\0" + bytes.fromhex(row)),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    "header",
    [
        (1, 0, "80", "0001"),
        (2, 0, "b0", "0002"),
        (4, 0, "f3", "000f"),
        (8, 0, "0703", "0007"),
        (16, 0, "12341235", "1234"),
        (16, 2, "123456789abc" + "340078009c00", "123456789abc"),
        (16, 2, "00ff00ff00ff" + "ff00ff00ff00", "00ff00ff00ff"),
    ],
)
def test_a_colour_key_holds_at_every_depth(header):
    assert decode_image("a", png(*header))[0, :, 3].tolist() == [0, 255]
