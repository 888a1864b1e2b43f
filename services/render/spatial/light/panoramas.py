"""Loading the image of a sky."""

from typing import Any, NamedTuple

import numpy as np

from tickwork.content.assets import asset_paths
from tickwork.content.skies import BRIGHTEST, Sun, read_panorama
from tickwork.messages.errors import ContentError, suggest
from tickwork.services.render.loader import Read
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import LIT_FORMAT
from tickwork.services.render.spatial.wanted import Wanted

_Loaded = tuple[np.ndarray, np.ndarray, Sun | None]


class Held(NamedTuple):
    shown: Any
    lighting: Any
    sun: Sun | None


class Panoramas:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._wanted = Wanted(studio.loader, self._load, self._hold)

    def get(self, name: str) -> Held | None:
        """The last one stays until the next has loaded."""
        self._wanted.want(name or None)
        return self._wanted.value

    def _load(self, name: str, read: Read) -> _Loaded:
        paths = asset_paths(self._studio.loader.files, "skies")
        if name not in paths:
            remedy = suggest(name, paths)
            raise ContentError(f"Sky: there is no image {name[:200]!r} in skies/. {remedy}")
        shown, lighting, sun = read_panorama(paths[name], read(paths[name]))
        return _texels(shown), _texels(lighting), sun

    def _hold(self, loaded: _Loaded) -> Held:
        return Held(self._texture(loaded[0]), self._texture(loaded[1]), loaded[2])

    def _texture(self, texels: np.ndarray) -> Any:
        made = self._studio.texture(texels.shape[1::-1], LIT_FORMAT, "COPY_DST")
        self._studio.fill(made, texels)
        return made


def _texels(light: np.ndarray) -> np.ndarray:
    texels = np.ones((*light.shape[:2], 4), np.float16)
    texels[..., :3] = np.minimum(light, BRIGHTEST)
    return texels
