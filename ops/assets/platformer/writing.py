"""Writes them all."""

from pathlib import Path

from tickwork.ops.assets.files import write_image, write_images, write_oggs
from tickwork.ops.assets.platformer import cast, lettering, props, tiles
from tickwork.ops.assets.platformer.backdrops import backdrops
from tickwork.ops.assets.platformer.levels import LEVELS
from tickwork.ops.assets.platformer.maps import MapWriter
from tickwork.ops.assets.platformer.scores import SCORES
from tickwork.ops.assets.platformer.sheets import write_sheet
from tickwork.ops.assets.platformer.sound import effects
from tickwork.ops.assets.platformer.tilesets import Tileset


def write(game: Path) -> None:
    for name, sheet in (cast.sheets() | props.sheets()).items():
        write_sheet(game / "sheets" / f"{name}.json", sheet)
    write_images(game, props.images() | {"logo": lettering.logo()})
    lettering.write_font(game / "fonts" / "wick.fnt")
    _write_maps(game / "maps")
    write_oggs(game, effects(), SCORES)


def _write_maps(folder: Path) -> None:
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
