"""Where the 3D picture meets the 2D one. A world with no `Camera3D` loads nothing more."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from tickwork.messages.notices import Notices
from tickwork.messages.quality import PRESETS
from tickwork.services.render.canvas import Draw, Program, wgsl
from tickwork.services.render.gpu import Gpu, Instances
from tickwork.services.render.loader import Loader
from tickwork.services.render.playback import Moment
from tickwork.services.render.viewport import Viewport

if TYPE_CHECKING:
    from tickwork.services.render.spatial.scene import Scene

_PLACED = "Camera3D", "Landform", "Model", "PointLight", "Water"
_UNPLACED = (
    "Cover",
    "Exposure",
    "Fog",
    "Grass",
    "Morph",
    "Outline",
    "Pose",
    "Sky",
    "Terrain",
    "Wind",
)
VIEWS = {kind: ["Transform", kind] for kind in _PLACED} | {kind: [kind] for kind in _UNPLACED}


class Window3D:
    def __init__(
        self, gpu: Gpu, loader: Loader, notices: Notices, beat: Callable[[], None]
    ) -> None:
        self._gpu, self._loader, self._notices, self._beat = gpu, loader, notices, beat
        self.scene: Scene | None = None
        self.quality = PRESETS["low" if gpu.is_software else "high"]
        self._box = Instances(gpu)

    def update(self, moment: Moment, viewport: Viewport) -> None:
        if (row := _camera_row(moment)) is None:
            self.scene = None
            return
        if self.scene is None:
            from tickwork.services.render.spatial import scene

            self.scene = scene.Scene(
                self._gpu, self._loader, self._notices, self._beat, self.quality
            )
        if self.scene.studio.quality != self.quality:
            self.scene.studio.set_quality(self.quality)
        self._box.write(np.array([(*viewport[1:5], 1.0)], "f4"))
        self.scene.update(moment, row, (viewport.width, viewport.height))

    def paint(self) -> list[Draw]:
        """What puts it under the 2D world."""
        if self.scene is None:
            return []
        program = Program(wgsl("window3d.wgsl"), ("float32x4", "float32"), ("texture",))
        return [Draw(program, (self.scene.paint(),), self._box, 0, 1)]


def _camera_row(moment: Moment) -> int | None:
    view = moment.views.get("Camera3D")
    if view is None or not len(view["id"]):
        return None
    players, ids = view["Camera3D.player"].tolist(), view["id"].tolist()
    seat = max(moment.seat or 0, 0)
    return min(range(len(ids)), key=lambda n: (players[n] != seat, players[n] >= 0, ids[n]))
