"""Finding a game's images, sounds, maps and sheets by name."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath
from typing import Protocol, TypeVar

from tickwork.messages.errors import ContentError, suggest

_IMAGES = (".png", ".jpg", ".jpeg", ".qoi")
# Where maps share a name, the first of these has it.
MAP_SUFFIXES = (".tmx", ".tmj", ".ldtk", ".json")
RULES_SUFFIX = ".rules"
# The folders of a game that are content, and the kinds of file in each.
SUFFIXES = {
    "images": _IMAGES,
    "maps": (*MAP_SUFFIXES, ".tsx", ".tsj", ".tx", ".tj", ".xml", ".ldtkl", *_IMAGES),
    "sheets": (".json", *_IMAGES),
    "sounds": (".wav", ".ogg", ".flac", ".mp3"),
    "fonts": (".ttf", ".otf", ".fnt", *_IMAGES),
    "models": (".gltf", ".glb", ".bin", *_IMAGES),
    "skies": (".hdr",),
    "heights": (".png", ".r16"),
    "shaders": (".wgsl",),
    "kernels": (".cu",),
    "animations": (".toml",),
    "prefabs": (".toml",),
    "levels": (".json",),
    "scenes": (".lua",),
    "scripts": (".lua",),
    "worldgen": (".json",),
    "rules": (RULES_SUFFIX,),
}
# They hold sounds too, but only beside a game.toml: a one-file game may lie beside anyone's music.
SOUND_FOLDERS = ("audio", "music")


class _Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def id(self) -> str: ...


Level = TypeVar("Level", bound=_Named)


def asset_paths(files: Iterable[str], folder: str) -> dict[str, str]:
    """Name to path for the files under `folder`: `images/foes/bat.png` is `foes/bat`."""
    paths = (PurePosixPath(file) for file in files if file.startswith(f"{folder}/"))
    return {str(path.relative_to(folder).with_suffix("")): str(path) for path in paths}


def lua_paths(files: Iterable[str], folder: str) -> dict[str, str]:
    """The same for the Lua files among them."""
    return asset_paths((file for file in files if file.endswith(".lua")), folder)


def map_paths(files: Collection[str]) -> dict[str, str]:
    """As `asset_paths`, but without the tilesets and images that lie among the maps."""
    found = (file for suffix in MAP_SUFFIXES[::-1] for file in files if file.endswith(suffix))
    return asset_paths(found, "maps")


def sound_paths(files: Collection[str]) -> dict[str, str]:
    """`sounds/jump.wav` is `jump`, and `music/theme.ogg` is `music/theme`."""
    sounds = [file for file in files if file.endswith(SUFFIXES["sounds"])]
    beside = {
        f"{folder}/{name}": path
        for folder in SOUND_FOLDERS
        for name, path in asset_paths(sounds, folder).items()
    }
    return beside | asset_paths(files, "sounds")


def asset_folders(has_manifest: bool) -> dict[str, tuple[str, ...]]:
    return SUFFIXES | dict.fromkeys(SOUND_FOLDERS * has_manifest, SUFFIXES["sounds"])


def rules_paths(files: Iterable[str]) -> list[str]:
    return sorted(
        file for file in files if file.startswith("rules/") and file.endswith(RULES_SUFFIX)
    )


def sheet_paths(files: Iterable[str]) -> dict[str, str]:
    return asset_paths((file for file in files if file.endswith(".json")), "sheets")


def find_level(levels: Sequence[Level], name: str, path: str) -> Level:
    """By its name or its id. No name means the first."""
    for level in levels:
        if name in ("", level.name, level.id):
            return level
    remedy = suggest(name, [level.name for level in levels]) if levels else "Add one."
    raise ContentError(f"{path}: there is no level {name[:200]!r}. {remedy}")
