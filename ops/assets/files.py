"""Writing a game's images and sounds."""

from pathlib import Path

import numpy as np
import soundfile
from PIL import Image

from tickwork.ops.assets.music import Score, music
from tickwork.ops.assets.pixels import Pixels
from tickwork.ops.assets.signals import RATE_HZ, Signal


def write_image(path: Path, pixels: Pixels) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, optimize=True)


def write_images(game: Path, images: dict[str, Pixels]) -> None:
    for name, pixels in images.items():
        write_image(game / "images" / f"{name}.png", pixels)


def write_wavs(game: Path, sounds: dict[str, Signal]) -> None:
    (game / "sounds").mkdir(parents=True, exist_ok=True)
    for name, signal in sounds.items():
        samples = np.rint(signal * 32767).astype(np.int16)
        soundfile.write(game / "sounds" / f"{name}.wav", samples, RATE_HZ)


def write_oggs(game: Path, sounds: dict[str, Signal], scores: dict[str, Score]) -> None:
    tunes = {f"music/{name}": music(score) for name, score in scores.items()}
    for name, signal in (sounds | tunes).items():
        path = game / "sounds" / f"{name}.ogg"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, signal, RATE_HZ, compression_level=0.7)
