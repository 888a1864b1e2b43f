"""The game's maps by name: which the world holds, and when each is loaded."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np

from tickwork.content.assets import find_level, map_paths
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.notices import Notices
from tickwork.services.render.chunks import QUAD, Repeated
from tickwork.services.render.drawn_maps import DrawnLayer, DrawnMap, packed
from tickwork.services.render.images import Images
from tickwork.services.render.loader import Loader, Read
from tickwork.services.render.playback import Moment
from tickwork.services.render.stock import Stock

# Of the quads of maps that nothing holds.
CACHE_BYTES_MAX = 128 * 2**20
# Of other maps, loaded ahead once the game has shown one.
PRELOAD_BYTES = 32 * 2**20
# What any map counts as, since even a small one takes some milliseconds to read.
_MAP_BYTES_MIN = 2**18
# In an image's corner, as in tiles.wgsl.
_MISSING = 1 << 31
_LOADING = DrawnMap()
_CHEQUERS = np.array([((0, 0, 16, 16), 0, (0, 0, 0, 255 << 8))], QUAD)
_BROKEN = DrawnMap([DrawnLayer(0, Repeated(_CHEQUERS, (False, False)))])

# A map's name, and its level's.
Name = tuple[str, str]
_Levels = list[DrawnMap] | ContentError


class HeldMap(NamedTuple):
    drawn: DrawnMap
    # Two words for each of its images: the corner in the atlas, and the size.
    images: np.ndarray


def names_in(moment: Moment) -> Iterator[Name]:
    """For each row of the view."""
    view, names = moment.views.get("TileMap"), moment.names
    rows = (view[f"TileMap.{key}"].tolist() for key in ("map", "level")) if view else ()
    for name, level in zip(*rows, strict=True):
        yield names[name] if name < len(names) else "", names[level] if level < len(names) else ""


class Maps:
    def __init__(self, loader: Loader, images: Images, notices: Notices) -> None:
        self._paths = map_paths(loader.files)
        self._loader, self._images, self._notices = loader, images, notices
        self._lease = images.lease()
        self._stock: Stock[str, _Levels] = Stock(self._begin)
        self._stock.foresee(sorted(self._paths.values()), PRELOAD_BYTES)
        self._held_paths: Set[str] = set()
        self._revision: int | None = None
        self._stack: object = None
        self._kept: list[Name] = []
        self.held: dict[Name, HeldMap] = {}

    def hold(self, moment: Moment) -> None:
        """Keep the maps that the world has or its scenes name, and let the others go."""
        if moment.stack is not self._stack:
            self._stack = moment.stack
            self._kept = [(name, "") for name in moment.stack.wanted("maps", self._paths)]
        names = dict.fromkeys([*names_in(moment), *self._kept])
        if names.keys() == self.held.keys() and self._revision == self._images.revision:
            return
        paths = {self._paths[name] for name, _ in names if name in self._paths}
        self._stock.exchange(self._held_paths, paths)
        self._held_paths, self._revision = paths, self._images.revision
        self._stock.trim(CACHE_BYTES_MAX)
        self._stock.pump()
        found = {name: self._find(*name) for name in names}
        self._lease.hold_art(art for drawn in found.values() for art in drawn.arts)
        self.held = {name: HeldMap(drawn, self._words(drawn)) for name, drawn in found.items()}

    def _find(self, name: str, level: str) -> DrawnMap:
        if name not in self._paths:
            if self._notices.is_new(subject := f"maps/{name[:200]}"):  # `suggest` is slow
                remedy = suggest(name, self._paths)
                self._notices.say(f"maps/: there is no map {name[:200]!r}. {remedy}", subject)
            return _BROKEN
        if (levels := self._stock.values.get(self._paths[name])) is None:
            return _LOADING
        if isinstance(levels, ContentError):
            self._notices.say(str(levels))
            return _BROKEN
        try:
            return find_level(levels, level, self._paths[name])
        except ContentError as error:
            self._notices.say(str(error))
            return _BROKEN

    def _words(self, drawn: DrawnMap) -> np.ndarray:
        placeholder = self._images.placeholder
        regions = [placeholder, *map(self._images.locate, drawn.arts)]
        words = np.array([packed(*region) for region in regions], np.uint32)
        words[[region is placeholder for region in regions], 0] |= _MISSING
        return words.ravel()

    def _begin(self, path: str) -> None:
        def work(read: Read) -> list[DrawnMap]:
            from tickwork.services.render.map_builder import build_levels  # slow to import

            return build_levels(path, read)

        def done(levels: _Levels) -> bool:
            built: Sequence[DrawnMap] = () if isinstance(levels, ContentError) else levels
            quads_bytes = sum(layer.quads.size_bytes for each in built for layer in each.layers)
            size_bytes = max(quads_bytes, _MAP_BYTES_MIN)
            self._stock.put(path, levels, size_bytes)
            self._stock.trim(CACHE_BYTES_MAX)
            self._stock.finish(path, size_bytes)
            self._revision = None
            self._images.foresee(art for level in built for art in level.arts)
            return self._stock.is_held(path)

        self._loader.attempt(work, done)
