import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tickwork.content.images import decode_image
from tickwork.messages.errors import ContentError


def encoded(image, kind="PNG", **options):
    file = BytesIO()
    image.save(file, format=kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("mode", "value", "kind", "options", "pixel"),
    [
        ("RGBA", (1, 2, 3, 4), "PNG", {}, [1, 2, 3, 4]),
        ("RGB", (1, 2, 3), "PNG", {"transparency": (1, 2, 3)}, [1, 2, 3, 0]),
        ("LA", (7, 9), "PNG", {}, [7, 7, 7, 9]),
        ("I;16", 0x4080, "PNG", {}, [64, 64, 64, 255]),
        ("RGBA", (1, 2, 3, 4), "QOI", {}, [1, 2, 3, 4]),
        ("L", 128, "JPEG", {}, [128, 128, 128, 255]),
    ],
)
def test_everything_becomes_rgba(mode, value, kind, options, pixel):
    pixels = decode_image("a", encoded(Image.new(mode, (3, 2), value), kind, **options))
    assert pixels.dtype == np.uint8
    assert pixels.tolist() == [[pixel] * 3] * 2


@pytest.mark.parametrize("size", [(8193, 1), (12_000, 12_000), (100_000, 100_000)])
def test_the_header_alone_gets_a_large_image_refused(size):
    data = encoded(Image.new("L", (1, 1)))
    header = b"IHDR" + struct.pack(">II", *size) + data[24:29]
    forged = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    with pytest.raises(ContentError, match=r"images/a\.png: .* the limit is 8192"):
        decode_image("images/a.png", forged)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "QOI"])
def test_a_file_cut_short(kind):
    noise = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)
    data = encoded(Image.fromarray(noise), kind)
    for length in (0, 5, 20, len(data) // 2):
        with pytest.raises(ContentError, match=r"^images/a: .* Export it"):
            decode_image("images/a", data[:length])


def test_other_formats_are_refused():
    with pytest.raises(ContentError, match="not a PNG, JPEG or QOI"):
        decode_image("a.png", encoded(Image.new("RGB", (1, 1)), "BMP"))
