"""Writes them all: python -m tickwork.ops.assets.duel"""

from tickwork.ops.assets.duel import figures, hall, signs, sound
from tickwork.ops.assets.making import GAMES
from tickwork.ops.assets.platformer.sheets import write_image
from tickwork.ops.assets.platformer.sound import write_oggs

if __name__ == "__main__":
    for name, pixels in (figures.images() | signs.images() | hall.images()).items():
        write_image(GAMES / "duel" / "images" / f"{name}.png", pixels)
    write_oggs(GAMES / "duel", sound.effects(), sound.SCORES)
