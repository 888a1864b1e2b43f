"""Writing a picture to a PNG file, whole or not at all."""

import os
from io import BytesIO
from pathlib import Path

import numpy as np

from tickwork.content.user_files import write_atomically
from tickwork.messages.errors import ContentError


def check_screenshot_path(path: str) -> None:
    """Catches the usual mistakes when the run starts, rather than when it is over."""
    if os.path.isdir(path):
        raise _unwritable(path, "it is a folder")
    if not os.path.isdir(Path(path).parent):
        raise _unwritable(path, "its folder does not exist")


def write_screenshot(path: str, pixels: np.ndarray) -> None:
    from PIL import Image  # most runs never need it

    Image.fromarray(pixels).save(png := BytesIO(), format="PNG")
    try:
        write_atomically(Path(path), png.getvalue(), durable=False)
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from None


def _unwritable(path: str, cause: str) -> ContentError:
    return ContentError(
        f"{path}: the screenshot cannot be written: {cause}. "
        "Name a file in a folder that you can write to."
    )
