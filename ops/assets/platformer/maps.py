"""Turns a level's rows of characters into a Tiled map."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element

from tickwork.ops.assets.platformer.backdrops import HEIGHT, PARALLAX, WIDTH
from tickwork.ops.assets.platformer.levels import Level, cells
from tickwork.ops.assets.platformer.tiles import TILE, scenery
from tickwork.ops.assets.platformer.tilesets import Tileset, add, add_properties, write_xml

VIEW = (384, 216)
LIFT_SPEED = 42
FIRST_SCENERY = 1001
# Each character's prefab, and where in its cell that goes.
OBJECTS = {
    "@": ("Hero", 8, 16),
    "D": ("Door", 8, 16),
    "!": ("Lantern", 8, 16),
    "o": ("Coin", 8, 8),
    "*": ("Gem", 8, 8),
    "s": ("Slime", 8, 16),
    "u": ("Urchin", 8, 16),
    "m": ("Moth", 8, 8),
    "c": ("Crate", 8, 6),
    "b": ("Ball", 8, 5),
    "_": ("Plate", 16, 16),
    "|": ("Gate", 8, 16),
    "j": ("Mushroom", 8, 16),
    "x": ("Ledge", 8, 4),
    "L": ("Lift", 8, 5),
    **dict.fromkeys("123456789", ("Sign", 8, 16)),
}


class MapWriter:
    def __init__(self, level: Level, tileset: Tileset) -> None:
        self._level, self._tiles, self._rows = level, tileset, cells(level)
        self._width, self._height = len(self._rows[0]), len(self._rows)
        self._random, self._last_object = Random(self._width), 0
        self._root = Element("map")

    def write(self, path: Path) -> None:
        add(self._root, "tileset", firstgid=1, source=f"tiles/{self._tiles.name}.tsx")
        self._scenery_tileset()
        self._backdrop()
        self._scenery()
        self._layer("Plants", self._plant)
        self._layer("Fittings", self._fitting)
        self._layer("Ground", lambda x, y: self._ground(x, y, "#/\\"), solid=True)
        self._layer("Front", self._front)
        self._objects()
        settings = {
            "version": 1.8,
            "orientation": "orthogonal",
            "renderorder": "right-down",
            "width": self._width,
            "height": self._height,
            "tilewidth": TILE,
            "tileheight": TILE,
            "parallaxoriginx": VIEW[0] // 2,
            "parallaxoriginy": self._height * TILE - VIEW[1] // 2,
            "nextlayerid": len(self._root),
            "nextobjectid": self._last_object + 1,
        }
        self._root.attrib = {name: str(value) for name, value in settings.items()}
        write_xml(path, self._root)

    def _at(self, x: int, y: int) -> str:
        return self._rows[min(max(y, 0), self._height - 1)][min(max(x, 0), self._width - 1)]

    def _find(self, characters: str) -> Iterator[tuple[int, int]]:
        columns = ((x, y) for x in range(self._width) for y in range(self._height))
        return (cell for cell in columns if self._at(*cell) in characters)

    def _pick(self, tiles: list[int], chance: float = 1) -> int | None:
        index = int(self._random.random() / chance * len(tiles))
        return tiles[index] if index < len(tiles) else None

    def _ground(self, x: int, y: int, kinds: str) -> int | None:
        if self._at(x, y) not in kinds:
            return None
        nine = (
            self._at(x + dx, y + dy).replace("%", "#") for dy in (-1, 0, 1) for dx in (-1, 0, 1)
        )
        return self._pick(self._tiles.ground("".join(c if c in "#/\\" else "." for c in nine)))

    def _plant(self, x: int, y: int) -> int | None:
        here = self._at(x, y)
        if here == "," or (here in "o*|" and self._at(x, y - 1) == ","):
            return self._pick(self._tiles.walls)
        if here in ".@sucb" and self._at(x, y + 1) == "#" and self._at(x - 1, y) != "_":
            return self._pick(self._tiles.plants, 0.75)
        if here == "." and self._at(x, y - 1) == "#":
            return self._pick(self._tiles.vines, 0.5)
        return None

    def _fitting(self, x: int, y: int) -> int | None:
        if self._at(x, y) == "=":
            end = 0 if self._at(x - 1, y) != "=" else 2 if self._at(x + 1, y) != "=" else 1
            return self._tiles.planks[end]
        return self._tiles.spikes if self._at(x, y) == "^" else None

    def _front(self, x: int, y: int) -> int | None:
        if self._at(x, y) == "~":
            return self._tiles.depths if self._at(x, y - 1) == "~" else self._tiles.surface
        return self._ground(x, y, "%")

    def _add_layer(self, tag: str, name: str, **attributes: object) -> Element:
        return add(self._root, tag, id=len(self._root) - 1, name=name, **attributes)

    def _add_object(self, layer: Element, **attributes: object) -> Element:
        self._last_object += 1
        return add(layer, "object", id=self._last_object, **attributes)

    def _layer(self, name: str, tile: Callable[[int, int], int | None], **properties: bool) -> None:
        layer = self._add_layer("layer", name, width=self._width, height=self._height)
        if properties:
            add_properties(layer, **properties)
        rows = [[tile(x, y) for x in range(self._width)] for y in range(self._height)]
        lines = (",".join("0" if n is None else str(n + 1) for n in row) for row in rows)
        add(layer, "data", encoding="csv").text = "\n" + ",\n".join(lines) + "\n"

    def _backdrop(self) -> None:
        for number, speed in enumerate(PARALLAX):
            # A cave's roof is in its pictures, so they must not come down into view.
            rise = 0 if self._level.land == "cave" else speed / 2
            top = self._height * TILE - VIEW[1]
            motion = {
                "offsetx": 0,
                "offsety": top,
                "parallaxx": speed,
                "parallaxy": rise,
                "repeatx": 1,
            }
            layer = self._add_layer("imagelayer", f"Backdrop {number}", **motion)
            source = f"backdrops/{self._level.backdrop}_{number}.png"
            add(layer, "image", source=source, width=WIDTH, height=HEIGHT)

    def _scenery_tileset(self) -> None:
        pictures = list(scenery(self._level.land).values())
        height, width = pictures[0].shape[:2]
        sizes = {"tilewidth": width, "tileheight": height, "tilecount": 2, "columns": 0}
        tileset = add(self._root, "tileset", firstgid=FIRST_SCENERY, name="scenery", **sizes)
        for number, picture in enumerate(pictures):
            source = f"tiles/{self._level.land}_scenery_{number}.png"
            height, width = picture.shape[:2]
            add(add(tileset, "tile", id=number), "image", source=source, width=width, height=height)

    def _scenery(self) -> None:
        layer = self._add_layer("objectgroup", "Scenery")
        for number, (character, picture) in enumerate(scenery(self._level.land).items()):
            height, width = picture.shape[:2]
            for x, y in self._find(character):
                place = {"x": x * TILE + (TILE - width) // 2, "y": (y + 1) * TILE + 1}
                gid = FIRST_SCENERY + number
                self._add_object(layer, gid=gid, **place, width=width, height=height)

    def _objects(self) -> None:
        layer = self._add_layer("objectgroup", "Objects")
        found = list(self._find("".join(OBJECTS)))
        gates = [self._last_object + 1 + n for n, at in enumerate(found) if self._at(*at) == "|"]
        for x, y in found:
            character = self._at(x, y)
            kind, dx, dy = OBJECTS[character]
            made = self._add_object(layer, type=kind, x=x * TILE + dx, y=y * TILE + dy)
            if kind == "Sign":
                add_properties(made, text=self._level.signs[int(character) - 1])
            elif kind == "Plate":
                add_properties(made, gate=(gates.pop(0),))
            elif kind == "Lift":
                dx, dy = self._track(x, y, 1, 0, "-"), -self._track(x, y, 0, -1, ":")
                add_properties(made, dx=dx, dy=dy, seconds=round((dx - dy) / LIFT_SPEED, 1))
            add(made, "point")

    def _track(self, x: int, y: int, dx: int, dy: int, mark: str) -> int:
        length = 0
        while self._at(x := x + dx, y := y + dy) == mark:
            length += TILE
        return length
