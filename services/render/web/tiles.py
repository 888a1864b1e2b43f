"""Pictures as the tiles that differ from what the page has.

A message is `_HEADER`, each tile's number as a uint16 (the rough ones, then the exact), a JPEG of
the rough tiles and a PNG of the exact. Both images have their tiles in reading order.
"""

import io
import math
import struct
from typing import Any

import numpy as np
from PIL import Image

# A multiple of JPEG's block, so that no tile bleeds into its neighbour in the image.
SIDE = 64
# PNG is slow and large, so a message has only this many exact tiles.
EXACT_MAX = 32
# A rough tile is sent again, exactly, once it has been still for this long.
REST_S = 0.15
# Width, height, the rough tiles, the exact tiles, and the JPEG's bytes.
_HEADER = struct.Struct("<HHHHI")


class Tiles:
    """What one page has on its canvas."""

    def __init__(self) -> None:
        self._size = 0, 0
        # By row of tiles, row within it, column of tiles and column within it.
        self._pixels = np.zeros((0, SIDE, 0, SIDE), np.uint32)
        # When each tile is due to be made exact, or infinity if it is.
        self._due_s = np.zeros(0)

    @property
    def due_s(self) -> float:
        return float(self._due_s.min(initial=math.inf))

    def message(self, picture: np.ndarray | None, now_s: float, is_slow: bool) -> bytes | None:
        """`picture` is rows of RGBA, if there is a new one. A slow link gets rougher motion."""
        changed = np.zeros(0, np.intp) if picture is None else self._take(picture)
        is_few = len(changed) <= EXACT_MAX and not is_slow
        rough, exact = (changed[:0], changed) if is_few else (changed, changed[:0])
        self._due_s[exact], self._due_s[rough] = math.inf, now_s + REST_S
        room = EXACT_MAX // 8 if is_slow and len(changed) else EXACT_MAX - len(exact)
        rested = np.flatnonzero(self._due_s <= now_s)[:room]
        self._due_s[rested], exact = math.inf, np.concatenate((exact, rested))
        if not len(rough) + len(exact):
            return None
        quality = {"quality": 55} if is_slow else {"quality": 85, "subsampling": 0}
        jpeg = self._image(rough, format="JPEG", **quality)
        png = self._image(exact, format="PNG", compress_level=1)
        header = _HEADER.pack(*self._size, len(rough), len(exact), len(jpeg))
        return b"".join((header, np.concatenate((rough, exact)).astype("<u2").data, jpeg, png))

    def _take(self, picture: np.ndarray) -> np.ndarray:
        """The numbers of the tiles that it changes."""
        height, width, _ = picture.shape
        padding = (0, -height % SIDE), (0, -width % SIDE)
        padded = np.pad(picture.view(np.uint32)[..., 0], padding, "edge")
        before, self._pixels = self._pixels, padded.reshape(-1, SIDE, padded.shape[1] // SIDE, SIDE)
        if self._size == (width, height):
            return np.flatnonzero((before != self._pixels).any(axis=1).any(axis=2))
        self._size, self._due_s = (width, height), np.full(padded.size // SIDE**2, math.inf)
        return np.arange(len(self._due_s))

    def _image(self, numbers: np.ndarray, **options: Any) -> bytes:
        if not len(numbers):
            return b""
        across = math.ceil(math.sqrt(len(numbers)))
        down = math.ceil(len(numbers) / across)
        sheet = np.zeros((down, SIDE, across, SIDE), np.uint32)
        rows, columns = np.divmod(numbers, self._pixels.shape[2])
        to_rows, to_columns = np.divmod(np.arange(len(numbers)), across)
        sheet[to_rows, :, to_columns] = self._pixels[rows, :, columns]
        size, file = (across * SIDE, down * SIDE), io.BytesIO()
        Image.frombytes("RGB", size, sheet.data.cast("B"), "raw", "RGBX").save(file, **options)
        return file.getvalue()
