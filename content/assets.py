"""Finding a game's images and sounds by name."""

from collections.abc import Iterable
from pathlib import PurePosixPath

# The folders of a game that are content, and the kinds of file in each.
SUFFIXES = {
    "images": (".png", ".jpg", ".jpeg", ".qoi"),
    "sounds": (".wav", ".ogg", ".flac", ".mp3"),
    "scenes": (".lua",),
    "scripts": (".lua",),
}


def asset_paths(files: Iterable[str], folder: str) -> dict[str, str]:
    """Name to path for the files under `folder`: `images/foes/bat.png` is `foes/bat`."""
    paths = (PurePosixPath(file) for file in files if file.startswith(f"{folder}/"))
    return {str(path.relative_to(folder).with_suffix("")): str(path) for path in paths}
