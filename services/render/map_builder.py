"""Turning a map's file into quads. Any thread may do this."""

import numpy as np

from tickwork.content.maps.levels import read_levels
from tickwork.content.maps.model import ImageLayer, Layer, Map, Tile, TileFrame
from tickwork.content.maps.placing import Placed, placed
from tickwork.content.pictures import Picture
from tickwork.content.reading import Read
from tickwork.services.render.chunks import QUAD, Chunks, Repeated
from tickwork.services.render.drawn_maps import Animations, DrawnLayer, DrawnMap, Part, packed
from tickwork.services.render.gallery import Art

# As in tiles.wgsl.
_ANIMATED = 128
_COORDINATE_MAX = 2**15 - 1


def build_levels(path: str, read: Read) -> list[DrawnMap]:
    return [_Builder(level).build() for level in read_levels(path, read)]


class _Builder:
    def __init__(self, level: Map) -> None:
        self._level = level
        self._animations: dict[tuple[TileFrame, ...], int] = {}
        self._arts: dict[Art, int] = {}

    def build(self) -> DrawnMap:
        level, layers = self._level, []
        for number, layer in enumerate(level.flat_layers()):
            if layer.visible and len((shown := placed(level, layer)).tile):
                moves = level.offset_of(layer), layer.parallax, layer.scale
                quads = self._arranged(layer, shown)
                layers.append(DrawnLayer(number, quads, *moves, _tint(layer), layer.blend))
        loops = [[(self._part(picture), ms) for picture, ms in each] for each in self._animations]
        arts, origin = list(self._arts), level.parallax_origin
        return DrawnMap(layers, arts, Animations(loops), origin, level.name, level.id)

    def _arranged(self, layer: Layer, shown: Placed) -> Chunks | Repeated:
        looks = np.array([self._look(tile) for tile in shown.tiles], np.uint32)
        # A tile with no picture is a placeholder in the editor, and nothing here.
        has_picture = np.array([tile.picture is not None for tile in shown.tiles])
        opacity = np.rint(shown.opacity * 255).astype(np.uint32) * has_picture.take(shown.tile)
        quads = np.empty(len(shown.tile), QUAD)
        quads["box"], quads["angle"] = shown.box, shown.angle
        quads["look"] = looks.take(shown.tile, axis=0)
        quads["look"][:, 3] |= shown.flips | opacity << 8
        if isinstance(layer, ImageLayer):
            return Repeated(quads, layer.repeats)
        return Chunks(quads, shown.centers(), shown.reaches())

    def _look(self, tile: Tile) -> tuple[int, int, int, int]:
        if any(frame.duration_ms for frame in tile.animation):
            number = self._animations.setdefault(tile.animation, len(self._animations))
            return 0, 0, number, _ANIMATED
        return *self._part(tile.picture), 0

    def _part(self, picture: Picture | None) -> Part:
        if picture is None:
            return 0, 0, 0
        image = self._arts.setdefault(Art(picture.image, picture.color_key), len(self._arts) + 1)
        return *packed(*(min(max(round(at), 0), _COORDINATE_MAX) for at in picture.rect)), image


def _tint(layer: Layer) -> int:
    red, green, blue, alpha = layer.tint
    return int.from_bytes((red, green, blue, round(alpha * layer.opacity)), "big")
