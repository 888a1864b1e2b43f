"""The progress bar that a window shows until a 3D world's first picture is whole."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING
from weakref import WeakSet

from tickwork.services.render.loader import Loader

if TYPE_CHECKING:
    from tickwork.services.render.spatial.scene import Scene

# A camera that keeps moving may keep the loader busy for ever.
_PATIENCE_S = 20.0
# Of the bar. The rest is for compiling shaders.
_FILES_SHARE = 0.6
# Nobody knows beforehand how many there will be, so each takes this share of what is left.
_FILE_STEP, _SHADER_STEP = 0.04, 0.06
_REDRAW_S = 0.05


class Loading:
    """`show` presents a bar that is so far along."""

    def __init__(self, loader: Loader, show: Callable[[float], None]) -> None:
        self._loader, self._show = loader, show
        self._loaded: WeakSet[Scene] = WeakSet()
        self._began_s: float | None = None
        self._progress = self._shown_s = 0.0

    def is_over(self, scene: "Scene | None") -> bool:
        return scene is not None and scene in self._loaded

    def step(self, scene: "Scene | None") -> None:
        """With the scene just updated. It waits for the files, and then compiles the shaders."""
        assert scene is not None
        if self._began_s is None:
            self._began_s, self._jobs_before = time.monotonic(), self._loader.jobs_done
        done = self._loader.jobs_done - self._jobs_before
        self._progress = _FILES_SHARE * (1 - (1 - _FILE_STEP) ** done)
        self._present()
        if self._loader.is_busy and time.monotonic() < self._began_s + _PATIENCE_S:
            return
        scene.rehearse(self._compiled)
        self._loaded.add(scene)
        self._began_s = None

    def _compiled(self) -> None:
        self._progress += (0.99 - self._progress) * _SHADER_STEP
        self._present()

    def _present(self) -> None:
        if time.monotonic() > self._shown_s + _REDRAW_S:
            self._show(self._progress)
            self._shown_s = time.monotonic()
