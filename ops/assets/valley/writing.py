"""Writes them all."""

from pathlib import Path

from tickwork.ops.assets.files import write_oggs
from tickwork.ops.assets.valley import ground, sound
from tickwork.ops.assets.valley.catalogue import model_files


def write(game: Path) -> None:
    for folder, files in (("models", model_files()), ("images", ground.files())):
        (game / folder).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (game / folder / name).write_bytes(data)
    write_oggs(game, sound.effects(), {})
