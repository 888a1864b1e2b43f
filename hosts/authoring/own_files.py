"""The files of the game that a module belongs to."""

from pathlib import Path, PurePosixPath
from typing import Any

from tickwork.content.files import Content
from tickwork.hosts.authoring.importing import GameImporter
from tickwork.hosts.authoring.plugin import callers_globals
from tickwork.messages.errors import ContentError


def data(name: str) -> bytes:
    """The file `data/<name>` of the calling game. It is pinned, recorded and watched as content."""
    path = PurePosixPath("data", name.replace("\\", "/"))
    if ".." in path.parts or path.is_absolute():
        raise ContentError(f"{name!r} leads out of the game's data folder")
    return content_of(callers_globals()).read(str(path))


def content_of(namespace: dict[str, Any]) -> Content:
    """That which a module was loaded from or, for a script or a notebook, its folder."""
    if isinstance(loader := namespace.get("__loader__"), GameImporter):
        return loader.content
    file = namespace.get("__file__")
    folder = Path(file).absolute().parent if file and Path(file).is_file() else Path.cwd()
    content: Content = (
        namespace.setdefault("__content__", Content(folder)) if file else Content(folder)
    )
    return content
