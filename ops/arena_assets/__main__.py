"""Writes them all: python -m tickwork.ops.arena_assets"""

from tickwork.ops.arena_assets import court, figures, signs, sound
from tickwork.ops.make_assets import GAMES
from tickwork.ops.platformer_assets.sheets import write_image
from tickwork.ops.platformer_assets.sound import write_oggs

if __name__ == "__main__":
    for name, pixels in (figures.images() | signs.images() | court.images()).items():
        write_image(GAMES / "arena" / "images" / f"{name}.png", pixels)
    write_oggs(GAMES / "arena", sound.effects(), sound.SCORES)
