"""Writes them all: python -m tickwork.ops.duel_assets"""

from tickwork.ops.duel_assets import figures, hall, signs, sound
from tickwork.ops.make_assets import GAMES
from tickwork.ops.platformer_assets.sheets import write_image
from tickwork.ops.platformer_assets.sound import write_oggs

if __name__ == "__main__":
    for name, pixels in (figures.images() | signs.images() | hall.images()).items():
        write_image(GAMES / "duel" / "images" / f"{name}.png", pixels)
    write_oggs(GAMES / "duel", sound.effects(), sound.SCORES)
