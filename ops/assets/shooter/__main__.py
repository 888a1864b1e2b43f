"""Writes them all, or with `art` or `sound` just those: python -m tickwork.ops.assets.shooter"""

import sys
from pathlib import Path

from tickwork.ops.assets.making import GAMES
from tickwork.ops.assets.platformer.sheets import write_image
from tickwork.ops.assets.shooter import craft, scenery
from tickwork.ops.assets.shooter.sound import write_sounds


def write_art(game: Path) -> None:
    for name, pixels in (craft.images() | scenery.images()).items():
        write_image(game / "images" / f"{name}.png", pixels)


if __name__ == "__main__":
    writers = {"art": write_art, "sound": write_sounds}
    for part in sys.argv[1:] or writers:
        writers[part](GAMES / "shooter")
