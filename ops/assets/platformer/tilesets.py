"""A land's tiles as a Tiled tileset, with a terrain set for Tiled's brush."""

from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tickwork.ops.assets.files import write_image
from tickwork.ops.assets.pixels import Pixels, blank, stamp
from tickwork.ops.assets.platformer import tiles
from tickwork.ops.assets.platformer.tiles import LANDS, TILE, VARIANTS

COLUMNS = 16
WAVE_FRAMES = 8
_SLOPES = {"/": "0,16 16,0 16,16", "\\": "0,0 16,16 0,16"}
# Of nine cells: each corner with the two sides beside it, and the order of Tiled's `wangid`.
_CORNERS = ((0, 1, 3), (2, 1, 5), (6, 3, 7), (8, 5, 7))
_CLOCKWISE = (1, 2, 5, 8, 7, 6, 3, 0)


def add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def add_properties(parent: Element, **values: object) -> None:
    """A tuple holds the id of an object to refer to."""
    properties = add(parent, "properties")
    for name, value in values.items():
        if isinstance(value, tuple):
            add(properties, "property", name=name, type="object", value=value[0])
        elif isinstance(value, str):
            add(properties, "property", name=name).text = value
        else:
            kind = type(value).__name__
            add(properties, "property", name=name, type=kind, value=str(value).lower())


def write_xml(path: Path, root: Element) -> None:
    indent(root, " ")
    path.write_bytes(tostring(root, "UTF-8", xml_declaration=True) + b"\n")


def simplified(around: str) -> str:
    """A corner matters only between two solid sides, which leaves 47 shapes of square cell."""
    cells = list(around)
    for corner, side, other in _CORNERS:
        if "." in (cells[side], cells[other]):
            cells[corner] = "."
    return "".join(cells)


class Tileset:
    def __init__(self, name: str) -> None:
        self.name, self._land = name, LANDS[name]
        self.pictures: list[Pixels] = []
        self._root = Element("tileset", version="1.8", name=name)
        self._image = add(self._root, "image", source=f"{name}.png")
        self._ground: dict[str, list[int]] = {}
        for cells in product(".#", repeat=8):
            self.ground("".join((*cells[:4], "#", *cells[4:])))
        self._square = dict(self._ground)
        self.walls = [self._add(tiles.wall(self._land, n)) for n in range(VARIANTS)]
        self.plants = [self._add(picture) for picture in tiles.plants(self._land)]
        self.vines = [self._add(picture) for picture in tiles.vines(self._land)]
        self.planks = [self._add(tiles.plank(n == 0, n == 2)) for n in range(3)]
        for plank in self.planks:
            self._shape(plank, "0,0 16,0 16,5 0,5", one_way=True)
        self.spikes = self._add(tiles.spikes())
        self._shape(self.spikes, "3,11 13,11 13,16 3,16", "spikes", sensor=True)
        self.depths = self._add(tiles.water(self._land, None))
        waves = [self._add(tiles.water(self._land, n / WAVE_FRAMES)) for n in range(WAVE_FRAMES)]
        self.surface = waves[0]
        tile = self._shape(self.surface, "0,10 16,10 16,16 0,16", "water", sensor=True)
        animation = add(tile, "animation")
        for wave in waves:
            add(animation, "frame", tileid=wave, duration=110)

    def ground(self, around: str) -> list[int]:
        """The variants of the tile that goes in the middle of these nine cells."""
        around = simplified(around)
        if around not in self._ground:
            pictures = [tiles.ground(self._land, around, n) for n in range(VARIANTS)]
            self._ground[around] = [self._add(picture) for picture in pictures]
            for tile in self._ground[around] if around[4] in _SLOPES else ():
                self._shape(tile, _SLOPES[around[4]])
        return self._ground[around]

    def _add(self, picture: Pixels) -> int:
        self.pictures.append(picture)
        return len(self.pictures) - 1

    def _shape(self, number: int, points: str, kind: str = "", **properties: bool) -> Element:
        tile = add(self._root, "tile", id=number, **({"type": kind} if kind else {}))
        if properties:
            add_properties(tile, **properties)
        add(add(add(tile, "objectgroup"), "object", id=1, x=0, y=0), "polygon", points=points)
        return tile

    def write(self, folder: Path) -> None:
        rows = -(-len(self.pictures) // COLUMNS)
        image = blank(COLUMNS * TILE, rows * TILE)
        for number, picture in enumerate(self.pictures):
            stamp(image, picture, number % COLUMNS * TILE, number // COLUMNS * TILE)
        write_image(folder / f"{self.name}.png", image)
        sizes = {"tilewidth": TILE, "tileheight": TILE, "tilecount": rows * COLUMNS}
        self._root.attrib |= {k: str(v) for k, v in (sizes | {"columns": COLUMNS}).items()}
        self._image.attrib |= {"width": str(COLUMNS * TILE), "height": str(rows * TILE)}
        brush = add(add(self._root, "wangsets"), "wangset", name="Ground", type="mixed", tile=-1)
        add(brush, "wangcolor", name="Ground", color="#7fd14f", tile=-1, probability=1)
        for around, variants in self._square.items():
            sides = ",".join(str(int(around[cell] == "#")) for cell in _CLOCKWISE)
            for tile in variants if "1" in sides else ():
                add(brush, "wangtile", tileid=tile, wangid=sides)
        write_xml(folder / f"{self.name}.tsx", self._root)
