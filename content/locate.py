"""Finding the file that a game starts from."""

from pathlib import Path

from tickwork.content.manifest import MANIFEST
from tickwork.messages.errors import ContentError, suggest

_SAMPLES = Path(__file__).parent / "games"


def sample_folders() -> list[Path]:
    return sorted(folder for folder in _SAMPLES.iterdir() if entry_in(folder))


def sample_names() -> list[str]:
    return [folder.name for folder in sample_folders()]


def locate_game(name: str) -> Path:
    """The Python file or manifest for a path or a sample's name. A path comes first."""
    path = Path(name).expanduser().absolute()
    if path.is_file():
        if path.suffix.lower() != ".py" and path.name != MANIFEST:
            raise ContentError(f"{name}: a game is a .py file, or a folder with a {MANIFEST}")
        return path
    if entry := entry_in(path.resolve()):
        return entry
    if name.lower() in sample_names():
        return locate_game(str(_SAMPLES / name.lower()))
    if path.is_dir():
        raise ContentError(f"{name}: the folder has no {MANIFEST}, main.py or {path.name}.py")
    raise ContentError(f"{name}: no such file, folder or sample. {suggest(name, sample_names())}")


def entry_in(folder: Path) -> Path | None:
    files = (folder / name for name in (MANIFEST, "main.py", f"{folder.name}.py"))
    return next((file for file in files if file.is_file()), None)
