"""Writes them all."""

from pathlib import Path

from tickwork.ops.assets.files import write_images, write_oggs
from tickwork.ops.assets.shooter import craft, scenery, sound


def write(game: Path) -> None:
    write_images(game, craft.images() | scenery.images())
    write_oggs(game, sound.effects(), sound.SCORES)
