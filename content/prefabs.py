"""A prefab's file as a table. What that means depends on the game's components."""

from pathlib import PurePosixPath
from typing import Any

from tickwork.content.reading import Source
from tickwork.messages.documents import parse_toml


def read_prefab(source: Source) -> dict[str, Any]:
    return parse_toml(source.read(), source.place(source.path))


def prefab_name(written: str) -> str:
    """The file's own path, `prefabs/foes/bat.toml`, means `foes/bat` too."""
    path = PurePosixPath(written.strip().replace("\\", "/"))
    return str(path.with_suffix("") if path.suffix.lower() == ".toml" else path)
