"""Decoding a game's images."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.QoiImagePlugin import QoiImageFile

from tickwork.messages.errors import ContentError

IMAGE_SIDE_MAX = 8192
# Pillow knows dozens more, some of which run other programs. Asked for one that has not been
# imported, it imports them all.
FORMATS = tuple(str(kind.format) for kind in (PngImageFile, JpegImageFile, QoiImageFile))
# Two threads in `catch_warnings` would put back each other's filters.
_FILTERS = Lock()
# What Pillow multiplies shallow greys by, for each of its layouts.
_GREY_STEPS = {"L;2": 85, "L;4": 17}


def decode_image(path: str, data: bytes) -> NDArray[np.uint8]:
    """Rows of RGBA pixels, top row first, with straight alpha. `path` is for error messages."""
    with _opened(path, data) as image:
        if "transparency" in image.info and image.mode in ("L", "RGB"):
            return _keyed(image, data)
        return _rgba(image)


def decode_grey(path: str, data: bytes, side_max: int) -> NDArray[np.uint8 | np.uint16]:
    """Rows of brightness, in 16 bits if it is a grey image that has them."""
    with _opened(path, data, side_max) as image:
        if image.mode.startswith("I"):
            return np.asarray(image).astype(np.uint16)
        return np.asarray(image.convert("RGBA" if image.mode == "P" else image.mode).convert("L"))


def image_size(path: str, data: bytes) -> tuple[int, int]:
    """Width and height, from the header alone."""
    with _opened(path, data) as image:
        return image.size


@contextmanager
def _opened(
    path: str, data: bytes, side_max: int = IMAGE_SIDE_MAX
) -> Iterator[ImageFile.ImageFile]:
    try:
        with _FILTERS, warnings.catch_warnings(action="ignore"):
            image = Image.open(BytesIO(data), formats=FORMATS)  # reads only the header
        if max(image.size) > side_max:
            raise _too_large(path, f"{image.width}x{image.height} pixels")
        yield image
    except Image.DecompressionBombError:
        raise _too_large(path, "hundreds of megapixels") from None
    except UnidentifiedImageError:
        raise ContentError(
            f"{path}: this is not a PNG, JPEG or QOI image. Export it as one of those."
        ) from None
    # Which of these a damaged file raises depends on the decoder.
    except (OSError, SyntaxError, ValueError, IndexError, EOFError) as error:
        raise ContentError(f"{path}: the image is damaged ({error}). Export it again.") from None


def _rgba(image: Image.Image) -> NDArray[np.uint8]:
    if not image.mode.startswith("I"):
        return np.asarray(image if image.mode == "RGBA" else image.convert("RGBA"))
    # Pillow converts 16-bit grey by clipping it, which turns nearly all of it white.
    deep = np.asarray(image)
    grey = deep >> 8
    alpha = np.where(deep == image.info.get("transparency", -1), 0, 255)
    return np.dstack((grey, grey, grey, alpha)).astype(np.uint8)


def _keyed(image: ImageFile.ImageFile, data: bytes) -> NDArray[np.uint8]:
    """A PNG with a transparent colour. Pillow compares that with pixels of another depth."""
    key, layout = np.array(image.info["transparency"]), str(image.tile[0].args)
    colors = np.asarray(image.convert("RGB"))
    if layout == "RGB;16B":
        # Pillow keeps each sample's first byte. Read in the other byte order, it keeps the second.
        low = Image.open(BytesIO(data), formats=["PNG"])
        low.tile = [tile._replace(args="RGB;16L") for tile in low.tile]
        hidden = (colors == key >> 8) & (np.asarray(low) == key & 255)
    else:
        hidden = colors == key * _GREY_STEPS.get(layout, 1)
    return np.dstack((colors, np.where(hidden.all(axis=2), np.uint8(0), np.uint8(255))))


def _too_large(path: str, size: str) -> ContentError:
    return ContentError(
        f"{path}: the image is {size}, and the limit is {IMAGE_SIDE_MAX} a side. "
        "Scale it down or split it."
    )
