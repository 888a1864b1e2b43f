"""Writes them all."""

from pathlib import Path

from tickwork.ops.assets.duel import figures, hall, signs, sound
from tickwork.ops.assets.files import write_images, write_oggs


def write(game: Path) -> None:
    write_images(game, figures.images() | signs.images() | hall.images())
    write_oggs(game, sound.effects(), sound.SCORES)
