"""The glow around bright things, from a chain of ever smaller copies of the light."""

from typing import Any

from tickwork.services.render.spatial.passes import Computing
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import LIT_FORMAT
from tickwork.services.render.viewport import Size

_FIRST = Kernel("post", "shrink", "const TAMES = true;")
_SHRINK, _SPREAD = Kernel("post", "shrink", "const TAMES = false;"), Kernel("post", "spread")
# How many times smaller each copy is than the picture, along a side.
_DIVISORS = 2, 6, 18, 54


class Bloom:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._size = 0, 0
        self._copies: list[Any] = []
        self._halo: Any = None

    def fit(self, size: Size) -> None:
        if size != self._size:
            sizes = [[-(-side // divisor) for side in size] for divisor in _DIVISORS]
            self._copies = [self._studio.texture(each, LIT_FORMAT) for each in sizes]
            self._size, self._halo = size, self._studio.texture(sizes[0], LIT_FORMAT)

    def record(self, work: Computing, lit: Any, glows: bool) -> tuple[Any, Any]:
        """The glow, and a small copy that the exposure can be measured from."""
        copies = self._copies
        for source, copy in zip([lit, *copies], copies[: len(copies) - (not glows)], strict=False):
            kernel = _FIRST if source is lit else _SHRINK
            work.run(kernel, copy.texture.size, source=source, copy=copy)
        if glows:
            wider = dict(zip(("source", "second", "third", "fourth"), copies, strict=True))
            work.run(_SPREAD, self._halo.texture.size, copy=self._halo, **wider)
        return self._halo, copies[-2]
