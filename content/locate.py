"""Finding the file that a game starts from."""

import os
from contextlib import suppress
from pathlib import Path

from tickwork.content.manifest import MANIFEST
from tickwork.messages.errors import ContentError, suggest

PACK_SUFFIX = ".twpack"
_SAMPLES = Path(__file__).parent / "games"


def sample_folders() -> list[Path]:
    return sorted(folder for folder in _SAMPLES.iterdir() if entry_in(folder))


def sample_names() -> list[str]:
    return [folder.name for folder in sample_folders()]


def locate_game(name: str) -> Path:
    """The Python file or manifest for a path or a sample's name. A path comes first.

    A pack counts as a folder, so its entry is such as `pong.twpack/pong.py`.
    """
    path = Path(name).expanduser().absolute()
    if pack := next(filter(is_pack, (path, path.parent)), None):
        from tickwork.content.packs import open_pack  # only a pack pays

        if path in (pack, packed := pack / open_pack(pack).entry):
            return packed
    if path.is_file():
        if not is_entry(path.name):
            raise ContentError(
                f"{name}: a game is a .py file, a folder with a {MANIFEST}, or a {PACK_SUFFIX} file"
            )
        return path
    if entry := entry_in(path.resolve()):
        return entry
    if name.lower() in sample_names():
        return locate_game(str(_SAMPLES / name.lower()))
    if path.is_dir():
        raise ContentError(f"{name}: the folder has no {MANIFEST}, main.py or {path.name}.py")
    raise ContentError(f"{name}: no such file, folder or sample. {suggest(name, sample_names())}")


def is_entry(name: str) -> bool:
    return name == MANIFEST or (name.lower().endswith(".py") and "/" not in name)


def is_pack(path: Path) -> bool:
    """Whether it is meant as one: by its suffix or, whatever it is called, as a ZIP file."""
    if not os.path.isfile(path) or is_entry(path.name):
        return False
    with suppress(OSError), open(path, "rb") as file:
        if file.read(4) == b"PK\3\4":
            return True
    return path.suffix.lower() == PACK_SUFFIX


def entry_in(folder: Path) -> Path | None:
    files = (folder / name for name in (MANIFEST, "main.py", f"{folder.name}.py"))
    return next((file for file in files if file.is_file()), None)
