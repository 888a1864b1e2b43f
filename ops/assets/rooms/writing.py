"""Writes them all."""

from pathlib import Path

from tickwork.ops.assets.files import write_images, write_wavs
from tickwork.ops.assets.rooms import ground, keep, sound


def write(game: Path) -> None:
    write_images(game, keep.images() | ground.images())
    write_wavs(game, sound.effects())
