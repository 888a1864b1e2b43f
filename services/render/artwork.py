"""An image or a sheet as pixels that are ready for the atlas. Any thread may do this."""

from typing import NamedTuple

import numpy as np

from tickwork.content.images import decode_image, image_size
from tickwork.content.pictures import Color
from tickwork.content.reading import Read
from tickwork.content.sheets import read_sheet
from tickwork.services.render.sheets import Frames, lay_out

_STRIP_PIXELS = 2**16
# Pillow decodes QOI in Python, about this much more slowly than PNG.
_QOI_SLOWNESS = 64


class Artwork(NamedTuple):
    pixels: np.ndarray
    frames: Frames


def prepare(path: str, color_key: Color | None, read: Read, effort_max: float) -> Artwork | None:
    """None if it would take longer than a PNG of `effort_max` pixels."""
    sheet = read_sheet(path, read) if path.endswith(".json") else None
    image = sheet.image if sheet else path
    width, height = image_size(image, data := read(image))
    effort = width * height * (_QOI_SLOWNESS if data.startswith(b"qoif") else 1)
    if sheet:
        effort = max(effort, sum(frame.size[0] * frame.size[1] for frame in sheet.frames))
    if effort > effort_max:
        return None
    pixels = _premultiplied(decode_image(image, data), color_key)
    return Artwork(*lay_out(path, sheet, pixels)) if sheet else Artwork(pixels, {})


def _premultiplied(pixels: np.ndarray, color_key: Color | None) -> np.ndarray:
    """Without this, filtering would mix in the hidden colour of transparent pixels."""
    if not color_key and pixels[..., 3].min() == 255:
        return pixels
    result, rows = np.empty_like(pixels), max(_STRIP_PIXELS // pixels.shape[1], 1)
    for top in range(0, len(pixels), rows):
        strip, out = pixels[top : top + rows], result[top : top + rows]
        alpha = strip[..., 3].astype(np.uint16)
        if color_key:
            alpha *= (strip[..., :3] != color_key[:3]).any(axis=2)
        for channel in range(3):
            out[..., channel] = (strip[..., channel] * alpha + 127) // 255
        out[..., 3] = alpha
    return result
