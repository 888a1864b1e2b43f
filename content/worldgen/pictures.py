"""Finding the picture that a frame's `sprite` means."""

from collections.abc import Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tickwork.content.assets import asset_paths
from tickwork.content.mods import image_named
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
            name = image_named(self._hashes, path, sprite) or self._own(sprite)
            found[key] = self._measured(name) if name else Picture()
        return found[key]

    def _own(self, sprite: str) -> str:
        name = sprite.replace("\\", "/").lower().removeprefix("./").removeprefix("images/")
        return self._by_folded.get(name) or self._by_folded.get(name.rpartition(".")[0], "")

    def _measured(self, name: str) -> Picture:
        from tickwork.content.images import image_size  # a game with no pictures skips Pillow

        try:
            return Picture(name, image_size(name, self._blobs[self._hashes[self._paths[name]]]))
        except ContentError:
            return Picture()


# Kept apart, since a game may hold its library in a global, which must never change.
_FOUND: WeakKeyDictionary[Pictures, dict[tuple[str, str], Picture]] = WeakKeyDictionary()
