"""The game's maps, fetched from the host and turned into quads when first drawn."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from tickwork.content.assets import map_paths
from tickwork.content.maps.levels import find_level, read_levels
from tickwork.content.maps.model import ImageLayer, Layer, Map, Pair, Tile, TileFrame
from tickwork.content.maps.placing import Placed, placed
from tickwork.content.pictures import Color, Picture
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.notices import Notices
from tickwork.services.render.atlas import Region
from tickwork.services.render.chunks import QUAD, Chunks, Repeated
from tickwork.services.render.images import Images
from tickwork.services.render.loader import Loader
from tickwork.services.render.playback import Moment

# A region as two words: its corner, and its size.
_Words = tuple[int, int]


class DrawnLayer(NamedTuple):
    # Its place among all the map's layers, hidden and empty ones too.
    number: int
    quads: Chunks | Repeated
    offset: Pair = (0, 0)
    parallax: Pair = (1, 1)
    color: int = 0xFFFFFFFF


class Animations:
    """All of a map's, end to end on one line of time, so that one search finds every frame."""

    def __init__(self, loops: Sequence[Sequence[tuple[_Words, int]]] = ()) -> None:
        frames = [frame for loop in loops for frame in loop]
        self._words = np.array([words for words, _ in frames], np.uint32).reshape(-1, 2)
        self._ends_ms = np.cumsum([duration_ms for _, duration_ms in frames])
        self._lengths_ms = np.array([sum(ms for _, ms in loop) for loop in loops], np.int64)
        self._starts_ms = self._lengths_ms.cumsum() - self._lengths_ms

    def words_at(self, tick: int) -> np.ndarray:
        times_ms = self._starts_ms + tick * 1000 // TICKS_PER_SECOND % self._lengths_ms
        words: np.ndarray = self._words[self._ends_ms.searchsorted(times_ms, side="right")]
        return words.ravel()


class DrawnMap(NamedTuple):
    layers: list[DrawnLayer]
    animations: Animations
    parallax_origin: Pair = (0, 0)


class Maps:
    def __init__(self, loader: Loader, images: Images, notices: Notices) -> None:
        self._paths = map_paths(loader.files)
        self._images, self._notices, self._beat = images, notices, images.beat
        self._levels: dict[str, list[Map]] = {}
        self._drawn: dict[tuple[str, str], DrawnMap] = {}

    def hold(self, moment: Moment) -> None:
        """Keep the maps that the world has, and let the others go."""

    def get(self, name: str, level: str) -> DrawnMap:
        """The placeholder, if it cannot be had."""
        if (name, level) not in self._drawn:
            try:
                drawn = _Builder(self._level(name, level), self._images, self._beat).build()
            except ContentError as error:
                self._notices.say(str(error))
                drawn = _placeholder(self._images.placeholder)
            self._drawn[name, level] = drawn
        return self._drawn[name, level]

    def _level(self, name: str, level: str) -> Map:
        if name not in self._paths:
            remedy = suggest(name, self._paths)
            raise ContentError(f"maps/: there is no map {name[:200]!r}. {remedy}")
        if name not in self._levels:
            self._levels[name] = read_levels(self._paths[name], self._images.read)
        return find_level(self._levels[name], level, self._paths[name])


class _Builder:
    def __init__(self, level: Map, images: Images, beat: Callable[[], None]) -> None:
        self._level, self._images, self._beat = level, images, beat
        self._animations: dict[tuple[TileFrame, ...], int] = {}
        # How much of each image the map uses, which may be more than there is.
        self._needs: dict[tuple[str, Color | None], tuple[int, int]] = {}
        for image, rect, key in level.pictures():
            width, height = self._needs.get((image, key), (0, 0))
            right, bottom = ceil(rect.x + rect.width), ceil(rect.y + rect.height)
            self._needs[image, key] = max(width, right), max(height, bottom)

    def build(self) -> DrawnMap:
        layers = []
        for number, layer in enumerate(self._level.flat_layers()):
            self._beat()
            if layer.visible and len((shown := placed(self._level, layer)).tile):
                quads = self._arranged(layer, shown)
                layers.append(DrawnLayer(number, quads, layer.offset, layer.parallax, _tint(layer)))
        loops = [[(self._words(picture), ms) for picture, ms in each] for each in self._animations]
        return DrawnMap(layers, Animations(loops), self._level.parallax_origin)

    def _arranged(self, layer: Layer, shown: Placed) -> Chunks | Repeated:
        looks = np.array([self._look(tile) for tile in shown.tiles], np.uint32)[shown.tile]
        # A tile with no picture is a placeholder in the editor, and nothing here.
        opacity = np.rint(shown.opacity * 255).astype(np.uint32) * looks[:, 3]
        looks[:, 3] = shown.flips | opacity << 8
        quads = np.empty(len(looks), QUAD)
        quads["box"], quads["angle"], quads["look"] = shown.box, shown.angle, looks
        self._beat()
        if isinstance(layer, ImageLayer):
            return Repeated(quads, layer.repeats)
        return Chunks(quads, shown.centers(), shown.reaches())

    def _look(self, tile: Tile) -> tuple[int, int, int, bool]:
        animation = 0
        if any(frame.duration_ms for frame in tile.animation):
            animation = self._animations.setdefault(tile.animation, len(self._animations) + 1)
        return *self._words(tile.picture), animation, tile.picture is not None

    def _words(self, picture: Picture | None) -> _Words:
        if picture is None:
            return _packed(self._images.placeholder)
        image, rect, key = picture
        whole = self._images.whole(image, key, self._needs[image, key])
        x, y, width, height = (max(round(each), 0) for each in rect)
        width, height = min(width, whole.width - x), min(height, whole.height - y)
        if whole == self._images.placeholder or min(width, height) <= 0:
            return _packed(self._images.placeholder)
        return _packed(Region(whole.x + x, whole.y + y, width, height))


def _packed(region: Region) -> _Words:
    return region.x | region.y << 16, region.width | region.height << 16


def _tint(layer: Layer) -> int:
    red, green, blue, alpha = layer.tint
    return int.from_bytes((red, green, blue, round(alpha * layer.opacity)), "big")


def _placeholder(region: Region) -> DrawnMap:
    quad = np.array([((0, 0, *region[2:]), 0, (*_packed(region), 0, 255 << 8))], QUAD)
    return DrawnMap([DrawnLayer(0, Repeated(quad, (False, False)))], Animations())
