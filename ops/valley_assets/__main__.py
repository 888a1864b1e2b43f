"""Writes them all: python -m tickwork.ops.valley_assets"""

from tickwork.ops.make_assets import GAMES
from tickwork.ops.platformer_assets.sound import write_oggs
from tickwork.ops.valley_assets import ground, sound
from tickwork.ops.valley_assets.catalogue import model_files

if __name__ == "__main__":
    for folder, files in (("models", model_files()), ("images", ground.files())):
        (GAMES / "valley" / folder).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (GAMES / "valley" / folder / name).write_bytes(data)
    write_oggs(GAMES / "valley", sound.effects(), {})
