"""Where the 3D picture meets the 2D one. A world with no `Camera3D` loads nothing more."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import wgpu

from tickwork.messages.drawing import AnyShape, Graphics
from tickwork.messages.notices import Notices
from tickwork.messages.quality import Level
from tickwork.services.render.canvas import Draw, Program, Table, wgsl
from tickwork.services.render.fallback import Fallback
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.loader import Loader
from tickwork.services.render.playback import Moment
from tickwork.services.render.viewport import Viewport

if TYPE_CHECKING:
    from tickwork.services.render.spatial.scene import Scene

_PLACED = "Camera3D", "Landform", "Model", "Orbit", "PointLight", "Water"
_UNPLACED = (
    "Cover", "Exposure", "Fog", "Grass", "Morph", "Outline", "PlacementOutline", "Pose", "Sky",
    "Terrain", "Wind",
)  # fmt: skip
VIEWS = {kind: ["Transform", kind] for kind in _PLACED} | {kind: [kind] for kind in _UNPLACED}
_PROGRAM = Program(wgsl("window3d.wgsl"), ("float32x4", "float32"), ("texture",))


class Window3D:
    def __init__(
        self, gpu: Gpu, loader: Loader, notices: Notices, beat: Callable[[], None]
    ) -> None:
        self._gpu, self._loader, self._notices, self._beat = gpu, loader, notices, beat
        self.scene: Scene | None = None
        # What counts where the game asks for "auto", or for nothing.
        self.usual = Graphics(0, 0)
        self._drawing: Sequence[AnyShape] = ()
        self._asked: Graphics | None = None
        self._fallback = Fallback(gpu, notices)
        self._box = Table(gpu, "VERTEX")

    def update(self, moment: Moment, viewport: Viewport) -> None:
        if (row := camera_row(moment)) is None:
            self.scene = None
            return
        self._area, size = viewport[1:5], (viewport.width, viewport.height)
        quality = self._fallback.fitted(*self._wanted(moment.drawing), size)
        try:
            if self.scene is None:
                from tickwork.services.render.spatial.scene import Scene

                self.scene = Scene(self._gpu, self._loader, self._notices, self._beat, quality)
            if self.scene.studio.quality != quality:
                self.scene.studio.set_quality(quality)
            return self.scene.update(moment, row, size)
        except wgpu.GPUOutOfMemoryError:
            self.scene = None
        self._fallback.lighten(quality)
        self.update(moment, viewport)

    def paint(self, encoder: object) -> list[Draw]:
        """What puts it under the 2D world."""
        return [] if self.scene is None else [self._quad(self.scene.paint(encoder), 1.0)]

    def bar(self, progress: float, any_texture: object) -> Draw:
        """In place of the picture, with `progress` below 1."""
        return self._quad(any_texture, progress)

    def _quad(self, picture: object, progress: float) -> Draw:
        self._box.write(np.array([(*self._area, progress)], "f4"))
        return Draw(_PROGRAM, (picture,), self._box, 0, 1)

    def _wanted(self, drawing: Sequence[AnyShape]) -> tuple[Level, dict[str, float | bool]]:
        if drawing is not self._drawing:
            self._drawing = drawing
            self._asked = next((each for each in drawing[::-1] if type(each) is Graphics), None)
        asked, usual = self._asked or self.usual, self.usual
        return usual.level if asked.level == "auto" else asked.level, usual.changes | asked.changes


def camera_row(moment: Moment) -> int | None:
    view = moment.views.get("Camera3D")
    if view is None or not len(view["id"]):
        return None
    players, ids = view["Camera3D.player"].tolist(), view["id"].tolist()
    seat = max(moment.seat or 0, 0)
    return min(range(len(ids)), key=lambda n: (players[n] != seat, players[n] >= 0, ids[n]))
