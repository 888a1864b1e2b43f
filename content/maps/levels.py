"""A map file of either editor as a list of levels, and the files that drawing them needs."""

from contextlib import suppress
from pathlib import PurePosixPath

from msgspec import Raw

from tickwork.content.files import Content
from tickwork.content.maps.ldtk import read_project
from tickwork.content.maps.model import Map
from tickwork.content.maps.tiled import read_map
from tickwork.content.reading import Place, Read, Source, parse_json
from tickwork.messages.errors import ContentError


def read_levels(path: str, read: Read, place: Place = str) -> list[Map]:
    """A Tiled map is one level."""
    if _is_ldtk(Source(path, read, place)):
        return read_project(path, read, place)
    return [read_map(path, read, place)]


def pin_levels(content: Content, path: str) -> list[Map]:
    """Read a map, which pins its tilesets and templates, and pin the images that it shows."""
    levels = read_levels(path, content.read_named, content.place)
    for image in sorted({picture.image for level in levels for picture in level.pictures()}):
        with suppress(ContentError):  # the rest of the map can still be drawn
            content.read_named(image)
    return levels


def _is_ldtk(source: Source) -> bool:
    suffix = PurePosixPath(source.path).suffix.lower()
    with source.blamed():
        if suffix == ".json":
            return "jsonVersion" in parse_json(source.read(), dict[str, Raw])
    return suffix == ".ldtk"
