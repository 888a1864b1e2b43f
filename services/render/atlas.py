"""Many small pictures in one texture, so that one draw can use them all."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tickwork.services.render.gpu import Gpu, Texture

_FIRST_SIDE = 256


class Region(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(slots=True)
class _Shelf:
    y: int
    height: int
    used_width: int = 0


class Atlas:
    """Packs in shelves and doubles as it fills. A region never moves until `clear`."""

    def __init__(self, gpu: Gpu, texture_format: str, side_max: int) -> None:
        self._gpu = gpu
        self._format = texture_format
        self.side_max: int = min(side_max, gpu.device.limits["max-texture-dimension-2d"])
        self._shelves: list[_Shelf] = []
        self._texture = self._make_texture(_FIRST_SIDE, _FIRST_SIDE)
        self.view = self._texture.create_view()

    def add(self, pixels: np.ndarray) -> Region | None:
        """Where `pixels` now lie, or None if there is no room."""
        height, width = pixels.shape[:2]
        size = self._texture.width, self._texture.height
        while (shelf := self._find_shelf(width, height, size)) is None:
            if min(size) >= self.side_max:
                return None
            size = self._doubled(size)
        if size != (self._texture.width, self._texture.height):
            self._grow(size)
        region = Region(shelf.used_width, shelf.y, width, height)
        shelf.used_width += width
        self._gpu.queue.write_texture(
            {"texture": self._texture, "origin": (region.x, region.y, 0)},
            np.ascontiguousarray(pixels),
            {"bytes_per_row": pixels[0].nbytes},
            (width, height, 1),
        )
        return region

    def clear(self) -> None:
        self._shelves.clear()

    def _find_shelf(self, width: int, height: int, size: tuple[int, int]) -> _Shelf | None:
        for shelf in self._shelves:
            if height <= shelf.height <= 2 * height + 8 and shelf.used_width + width <= size[0]:
                return shelf
        top = sum(shelf.height for shelf in self._shelves)
        # Rounded up, so that pictures of nearly one height share a shelf.
        shelf = _Shelf(top, -(-height // 8) * 8)
        if width > size[0] or top + shelf.height > size[1]:
            return None
        self._shelves.append(shelf)
        return shelf

    def _doubled(self, size: tuple[int, int]) -> tuple[int, int]:
        width, height = size
        if width <= height:
            return min(2 * width, self.side_max), height
        return width, min(2 * height, self.side_max)

    def _grow(self, size: tuple[int, int]) -> None:
        old, self._texture = self._texture, self._make_texture(*size)
        self.view = self._texture.create_view()
        encoder = self._gpu.device.create_command_encoder()
        encoder.copy_texture_to_texture({"texture": old}, {"texture": self._texture}, old.size)
        self._gpu.queue.submit([encoder.finish()])

    def _make_texture(self, width: int, height: int) -> Texture:
        return self._gpu.device.create_texture(
            size=(width, height, 1), format=self._format, usage="TEXTURE_BINDING|COPY_SRC|COPY_DST"
        )
