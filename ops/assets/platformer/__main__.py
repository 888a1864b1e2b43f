"""Writes them all, or with `art` or `sound` just those: python -m tickwork.ops.assets.platformer"""

import sys
from pathlib import Path

from tickwork.ops.assets.making import GAMES
from tickwork.ops.assets.platformer import cast, lettering, props, tiles
from tickwork.ops.assets.platformer.backdrops import backdrops
from tickwork.ops.assets.platformer.levels import LEVELS
from tickwork.ops.assets.platformer.maps import MapWriter
from tickwork.ops.assets.platformer.sheets import write_image, write_sheet
from tickwork.ops.assets.platformer.sound import write_sounds
from tickwork.ops.assets.platformer.tilesets import Tileset


def write_art(game: Path) -> None:
    for name, sheet in (cast.sheets() | props.sheets()).items():
        write_sheet(game / "sheets" / f"{name}.json", sheet)
    for name, pixels in (props.images() | {"logo": lettering.logo()}).items():
        write_image(game / "images" / f"{name}.png", pixels)
    lettering.write_font(game / "fonts" / "wick.fnt")
    write_maps(game / "maps")


def write_maps(folder: Path) -> None:
    for name, pictures in backdrops().items():
        for number, pixels in enumerate(pictures):
            write_image(folder / "backdrops" / f"{name}_{number}.png", pixels)
    tilesets = {land: Tileset(land) for land in tiles.LANDS}
    for name, level in LEVELS.items():
        MapWriter(level, tilesets[level.land]).write(folder / f"{name}.tmx")
    for land, tileset in tilesets.items():
        tileset.write(folder / "tiles")
        for number, pixels in enumerate(tiles.scenery(land).values()):
            write_image(folder / "tiles" / f"{land}_scenery_{number}.png", pixels)


if __name__ == "__main__":
    writers = {"art": write_art, "sound": write_sounds}
    for part in sys.argv[1:] or writers:
        writers[part](GAMES / "platformer")
