"""Writes them all: python -m tickwork.ops.assets.valley"""

from tickwork.ops.assets.making import GAMES
from tickwork.ops.assets.platformer.sound import write_oggs
from tickwork.ops.assets.valley import ground, sound
from tickwork.ops.assets.valley.catalogue import model_files

if __name__ == "__main__":
    for folder, files in (("models", model_files()), ("images", ground.files())):
        (GAMES / "valley" / folder).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (GAMES / "valley" / folder / name).write_bytes(data)
    write_oggs(GAMES / "valley", sound.effects(), {})
