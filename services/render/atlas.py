"""Many small pictures in one texture, so that one draw can use them all."""

from collections.abc import Callable, Iterable

import numpy as np

from tickwork.services.render.gpu import Gpu, Texture
from tickwork.services.render.shelves import Region, Shelves
from tickwork.services.render.submitting import submit

__all__ = ["Atlas", "Region"]
_FIRST_SIDE = 256


class Atlas:
    """Grows as it fills. A region never moves until `clear`."""

    def __init__(
        self, gpu: Gpu, texture_format: str, side_max: int, beat: Callable[[], None] = lambda: None
    ) -> None:
        self._gpu, self._beat = gpu, beat
        self._format = texture_format
        self.side_max: int = min(side_max, gpu.device.limits["max-texture-dimension-2d"])
        self.shelves = Shelves(_FIRST_SIDE, self.side_max)
        self.texture = self._make_texture()
        self.view = self.texture.create_view()

    def add(self, pixels: np.ndarray) -> Region | None:
        """Where `pixels` now lie, or None if there is no room."""
        if region := self.reserve(pixels.shape[1], pixels.shape[0]):
            self.write(region.x, region.y, pixels)
        return region

    def reserve(self, width: int, height: int) -> Region | None:
        """The texture grows only once something is written, so many reservations cost one copy."""
        return self.shelves.place(width, height)

    def write(self, x: int, y: int, pixels: np.ndarray) -> None:
        self._grow()
        self._gpu.queue.write_texture(
            {"texture": self.texture, "origin": (x, y, 0)},
            np.ascontiguousarray(pixels),
            {"bytes_per_row": pixels[0].nbytes},
            (pixels.shape[1], pixels.shape[0], 1),
        )

    def copy(self, source: Texture, moves: Iterable[tuple[Region, Region]]) -> None:
        """Each move is from a region of `source` to one of this atlas."""
        self._grow()
        encoder = self._gpu.device.create_command_encoder()
        for old, new in moves:
            encoder.copy_texture_to_texture(
                {"texture": source, "origin": (old.x, old.y, 0)},
                {"texture": self.texture, "origin": (new.x, new.y, 0)},
                (old.width, old.height, 1),
            )
        submit(self._gpu, encoder, self._beat)

    def clear(self) -> None:
        self.shelves.clear()

    def _grow(self) -> None:
        if self.shelves.size != self.texture.size[:2]:
            old, self.texture = self.texture, self._make_texture()
            self.view = self.texture.create_view()
            whole = Region(0, 0, old.width, old.height)
            self.copy(old, [(whole, whole)])

    def _make_texture(self) -> Texture:
        usage = "TEXTURE_BINDING|COPY_SRC|COPY_DST"
        return self._gpu.device.create_texture(
            size=(*self.shelves.size, 1), format=self._format, usage=usage
        )
