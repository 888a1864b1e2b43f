"""Decoding a game's images."""

import warnings
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from tickwork.messages.errors import ContentError

IMAGE_SIDE_MAX = 8192
# Pillow knows dozens more, some of which run other programs.
FORMATS = ("PNG", "JPEG", "QOI")


def decode_image(path: str, data: bytes) -> NDArray[np.uint8]:
    """Rows of RGBA pixels, top row first, with straight alpha. `path` is for error messages."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(BytesIO(data), formats=FORMATS)  # reads only the header
            if max(image.size) > IMAGE_SIDE_MAX:
                raise _too_large(path, f"{image.width}x{image.height} pixels")
            return _rgba(image)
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
        return np.asarray(image.convert("RGBA"))
    # Pillow converts 16-bit grey by clipping it, which turns nearly all of it white.
    deep = np.asarray(image)
    grey = deep >> 8
    alpha = np.where(deep == image.info.get("transparency", -1), 0, 255)
    return np.dstack((grey, grey, grey, alpha)).astype(np.uint8)


def _too_large(path: str, size: str) -> ContentError:
    return ContentError(
        f"{path}: the image is {size}, and the limit is {IMAGE_SIDE_MAX} a side. "
        "Scale it down or split it."
    )
