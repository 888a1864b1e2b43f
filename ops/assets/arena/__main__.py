"""Writes them all: python -m tickwork.ops.assets.arena"""

from tickwork.ops.assets.arena import court, figures, signs, sound
from tickwork.ops.assets.making import GAMES
from tickwork.ops.assets.platformer.sheets import write_image
from tickwork.ops.assets.platformer.sound import write_oggs

if __name__ == "__main__":
    for name, pixels in (figures.images() | signs.images() | court.images()).items():
        write_image(GAMES / "arena" / "images" / f"{name}.png", pixels)
    write_oggs(GAMES / "arena", sound.effects(), sound.SCORES)
