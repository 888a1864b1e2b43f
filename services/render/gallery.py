"""The room that images take in the atlas: giving it, and taking it back."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tickwork.content.caching import Cache
from tickwork.content.pictures import Color
from tickwork.services.render.atlas import Atlas, Region
from tickwork.services.render.gpu import Gpu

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

    def __init__(self, gpu: Gpu, side_max: int, cache: Cache[Art, Exhibit]) -> None:
        self._gpu, self._side_max, self._cache = gpu, side_max, cache
        self.atlas, self.placeholder = self._empty_atlas()
        # Of all that was ever put in this atlas, and of what has been evicted since.
        self._used_bytes = self._lost_bytes = 0
        self._is_repacking = False
        self.repack_count = 0

    def evict(self, idle_bytes_max: int | None = None) -> None:
        evicted = self._cache.trim(CACHE_BYTES_MAX if idle_bytes_max is None else idle_bytes_max)
        self._lost_bytes += sum(each.size_bytes for each in evicted)

    @property
    def is_wasteful(self) -> bool:
        """Repacking costs by what is kept, so it waits until half as much is to be gained."""
        return 3 * self._lost_bytes > max(self._used_bytes, CACHE_BYTES_MAX)

    def add_at_once(self, pixels: np.ndarray) -> Region | None:
        """Moves nothing."""
        region = None if self._is_repacking else self.atlas.add(pixels)
        self._used_bytes += pixels.nbytes if region else 0
        return region

    def add(self, pixels: np.ndarray, is_needed: bool) -> Generator[bool, None, Region | None]:
        height, width = pixels.shape[:2]
        self.evict()
        yield from self.reclaim()
        if (region := self.atlas.reserve(width, height)) is None and is_needed:
            self.evict(0)
            if self._lost_bytes:
                yield from self._repack()
                region = self.atlas.reserve(width, height)
        if region:
            self._used_bytes += pixels.nbytes
            rows = max(_STRIP_BYTES // pixels[0].nbytes, 1)
            for top in range(0, height, rows):
                self.atlas.write(region.x, region.y + top, pixels[top : top + rows])
                self._gpu.queue.submit([])  # or the strips would all wait for the next picture
                yield False
        return region

    def reclaim(self) -> Iterator[bool]:
        if self.is_wasteful:
            yield from self._repack()

    def _repack(self) -> Iterator[bool]:
        """Into a new atlas, tallest first. Pictures are drawn from the old one meanwhile."""
        self._is_repacking, lost_bytes, self._lost_bytes = True, self._lost_bytes, 0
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
            self.atlas, self._used_bytes = atlas, self._used_bytes - lost_bytes
            self.repack_count += 1
        self._is_repacking = False
        yield True

    def _empty_atlas(self) -> tuple[Atlas, Region]:
        atlas = Atlas(self._gpu, "rgba8unorm", self._side_max)
        placeholder = atlas.add(_chequers())
        assert placeholder is not None
        return atlas, placeholder


def _chequers() -> np.ndarray:
    magenta, black = (255, 0, 255, 255), (0, 0, 0, 255)
    squares = np.array([[magenta, black], [black, magenta]], np.uint8)
    return squares.repeat(8, axis=0).repeat(8, axis=1)
