"""The room that images take in the atlas: giving it, and taking it back."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tickwork.content.caching import Cache
from tickwork.content.pictures import Color
from tickwork.services.render.atlas import Atlas, Region
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.submitting import await_software

NOWHERE = Region(0, 0, 0, 0)
# Of images that nothing holds, at four bytes a pixel.
CACHE_BYTES_MAX = 128 * 2**20
_STRIP_BYTES = 2**20
_MOVES_A_STEP = 32


class Art(NamedTuple):
    """An image or a sheet, and a colour to leave out of it."""

    path: str
    color_key: Color | None = None


@dataclass(eq=False, slots=True)
class Exhibit:
    region: Region = NOWHERE
    # Of a sheet, measured from the region's corner.
    frames: dict[str, Region | None] = field(default_factory=dict)
    # Why it has no region.
    problem: str = ""
    lacks_room: bool = False

    @property
    def size_bytes(self) -> int:
        return 4 * self.region.width * self.region.height


class Gallery:
    """Methods that yield take short steps, and only one may be under way at a time."""

    def __init__(
        self, gpu: Gpu, side_max: int, cache: Cache[Art, Exhibit], beat: Callable[[], None]
    ) -> None:
        self._gpu, self._side_max, self._cache, self._beat = gpu, side_max, cache, beat
        self.atlas, self.placeholder = self._empty_atlas()
        self._is_repacking = False
        # Whether anything has been evicted since repacking was last tried.
        self._is_loose = False
        self.repack_count = 0

    def evict(self, idle_bytes_max: int | None = None) -> None:
        if self._is_repacking:
            return
        for each in self._cache.trim(CACHE_BYTES_MAX if idle_bytes_max is None else idle_bytes_max):
            if each.size_bytes:
                self.atlas.shelves.free(each.region)
                self._is_loose = True

    @property
    def is_wasteful(self) -> bool:
        """Newcomers fill the gaps that suit them. Repacking waits until half is gaps."""
        shelves = self.atlas.shelves
        return self._is_loose and 2 * shelves.gap_area > max(shelves.area, CACHE_BYTES_MAX // 4)

    def add_at_once(self, pixels: np.ndarray) -> Region | None:
        """Moves nothing."""
        return None if self._is_repacking else self.atlas.add(pixels)

    def add(self, pixels: np.ndarray, is_needed: bool) -> Generator[bool, None, Region | None]:
        height, width = pixels.shape[:2]
        self.evict()
        yield from self.reclaim()
        if (region := self.atlas.reserve(width, height)) is None and is_needed:
            self.evict(0)
            if self._is_loose:
                yield from self._repack()
            region = self.atlas.reserve(width, height)
        if region:
            rows = max(_STRIP_BYTES // pixels[0].nbytes, 1)
            for top in range(0, height, rows):
                self.atlas.write(region.x, region.y + top, pixels[top : top + rows])
                await_software(self._gpu, self._beat)
                self._gpu.queue.submit([])  # or the strips would all wait for the next picture
                yield False
        return region

    def reclaim(self) -> Iterator[bool]:
        if self.is_wasteful:
            yield from self._repack()

    def _repack(self) -> Iterator[bool]:
        """Into a new atlas, tallest first. Pictures are drawn from the old one meanwhile."""
        self._is_repacking, self._is_loose = True, False
        atlas, moves = self._empty_atlas()[0], []
        kept = [each for each in self._cache.values.values() if each.size_bytes]
        for each in sorted(kept, key=lambda each: -each.region.height):
            if (region := atlas.reserve(*each.region[2:])) is None:
                break  # they happened to fit better as they were
            moves.append((each, region))
            yield False
        else:
            for first in range(0, len(moves), _MOVES_A_STEP):
                batch = moves[first : first + _MOVES_A_STEP]
                atlas.copy(self.atlas.texture, [(each.region, region) for each, region in batch])
                yield False
            for each, region in moves:
                each.region = region
            self.atlas = atlas
            self.repack_count += 1
        self._is_repacking = False
        yield True

    def _empty_atlas(self) -> tuple[Atlas, Region]:
        atlas = Atlas(self._gpu, "rgba8unorm", self._side_max, self._beat)
        placeholder = atlas.add(_chequers())
        assert placeholder is not None
        return atlas, placeholder


def _chequers() -> np.ndarray:
    magenta, black = (255, 0, 255, 255), (0, 0, 0, 255)
    squares = np.array([[magenta, black], [black, magenta]], np.uint8)
    return squares.repeat(8, axis=0).repeat(8, axis=1)
