"""Finding the picture that a frame's `sprite` means."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tickwork.content.assets import asset_paths
from tickwork.content.walking import suffix_of, with_plain_suffix
from tickwork.content.worldgen.paths import MODS_FOLDER
from tickwork.messages.errors import ContentError


class Picture(NamedTuple):
    """`name` is for `tw.Sprite`. It is empty if there is no such image, or it will not open."""

    name: str = ""
    size: tuple[int, int] = (0, 0)


class Pictures:
    def __init__(self, hashes: Mapping[str, str], blobs: Mapping[str, bytes]) -> None:
        self._hashes, self._blobs = hashes, blobs
        self._paths = asset_paths(hashes, "images")
        self._by_folded = {name.lower(): name for name in sorted(self._paths)}

    def find(self, path: str, sprite: str) -> Picture:
        """For the frame in the file `path`: its mod's, or else the game's."""
        found, key = _FOUND.setdefault(self, {}), (path.rpartition("/")[0], sprite)
        if key not in found:
            name = next(filter(None, map(self._named, _places(key[0], sprite))), "")
            found[key] = self._measured(name) if name else Picture()
        return found[key]

    def _named(self, file: str) -> str | None:
        """With or without its suffix, and in another case if there is none in this one."""
        for name in (file, with_plain_suffix(file).removesuffix(suffix_of(file))):
            if found := name if name in self._paths else self._by_folded.get(name.lower()):
                return found
        return None

    def _measured(self, name: str) -> Picture:
        from tickwork.content.images import image_size  # a game with no pictures skips Pillow

        try:
            return Picture(name, image_size(name, self._blobs[self._hashes[self._paths[name]]]))
        except ContentError:
            return Picture()


def _places(folder: str, sprite: str) -> Iterator[str]:
    """In a mod: beside the frame and above it, and in `images/` in each. Then in the game."""
    sprite = sprite.replace("\\", "/").removeprefix("./")
    while folder.startswith(MODS_FOLDER):
        yield from (f"{folder}/{sprite}", f"{folder}/images/{sprite}")
        folder = folder.rpartition("/")[0]
    yield sprite[len("images/") :] if sprite.lower().startswith("images/") else sprite


# Kept apart, since a game may hold its library in a global, which must never change.
_FOUND: WeakKeyDictionary[Pictures, dict[tuple[str, str], Picture]] = WeakKeyDictionary()
