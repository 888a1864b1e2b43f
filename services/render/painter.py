"""One picture into one texture: the entities among the maps' layers, then the viewer's shapes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tickwork.messages.game import GameInfo
from tickwork.messages.notices import Notices
from tickwork.messages.service import Host
from tickwork.services.render.camera import Eye, look
from tickwork.services.render.entities import Entities
from tickwork.services.render.gpu import Gpu, Instances, Texture
from tickwork.services.render.images import Images
from tickwork.services.render.overlay import Overlay
from tickwork.services.render.playback import Moment
from tickwork.services.render.viewport import Viewport, letterbox

if TYPE_CHECKING:
    from tickwork.services.render.scenery import Scenery

# A move in one tick of more than this share of the game's shorter side is a jump.
JUMP_SHARE = 0.25
_NUDGE_PX = 1 / 64


class _Draw(NamedTuple):
    entry_point: str
    instances: Instances
    start: int
    end: int
    first_vertex: int = 0


class Painter:
    def __init__(self, gpu: Gpu, game: GameInfo, host: Host, notices: Notices) -> None:
        self._gpu = gpu
        self._game, self._host, self._notices = game, host, notices
        self._images = Images(gpu, game.files, host, notices)
        self._entities = Entities(gpu, self._images)
        self._overlay = Overlay(gpu, self._images, notices, host.beat)
        scene_size = 32 + self._entities.starts.nbytes
        self._scene = gpu.device.create_buffer(size=scene_size, usage="UNIFORM|COPY_DST")
        self._smooth = gpu.device.create_sampler(mag_filter="linear", min_filter="linear")
        self._image_sampler = gpu.device.create_sampler() if game.pixel_art else self._smooth
        self._scenery: Scenery | None = None
        self._bound: dict[str, tuple[list[Any], Any]] = {}

    @property
    def is_animated(self) -> bool:
        """Whether the last picture would change with the tick alone."""
        return self._scenery is not None and self._scenery.is_animated

    def paint(self, moment: Moment, target: Texture) -> None:
        viewport = letterbox(self._game.size, (target.width, target.height))
        move_max = JUMP_SHARE * min(self._game.size) * moment.ticks
        eye = look(moment, self._game.size, move_max)
        self._entities.update(moment)
        self._update_scenery(moment, eye, move_max)
        self._overlay.update(moment.drawing, viewport)
        self._write_scene(moment, viewport, eye, move_max)
        encoder = self._gpu.device.create_command_encoder()
        drawing = encoder.begin_render_pass(color_attachments=[self._cleared(target)])
        for draw in self._draws():
            if draw.end > draw.start:
                drawing.set_bind_group(0, self._bindings(draw.entry_point))
                drawing.set_pipeline(self._gpu.pipeline(draw.entry_point, target.format))
                drawing.set_vertex_buffer(0, draw.instances.buffer)
                drawing.draw(4, draw.end - draw.start, draw.first_vertex, draw.start)
        drawing.end()
        self._gpu.queue.submit([encoder.finish()])

    def _update_scenery(self, moment: Moment, eye: Eye, move_max: float) -> None:
        if self._scenery is None and len(moment.views.get("TileMap", {}).get("id", ())):
            # The readers are slow to import, and most games have no map.
            from tickwork.services.render import maps, scenery

            found = maps.Maps(self._game.files, self._images, self._notices, self._host.beat)
            self._scenery = scenery.Scenery(self._gpu, found, self._notices)
        if self._scenery is not None:
            self._scenery.update(moment, eye, move_max)

    def _draws(self) -> Iterator[_Draw]:
        entities, start = self._entities.instances, 0
        for index, (layer, tiles) in enumerate(self._scenery.draws if self._scenery else ()):
            end = self._entities.count_below(layer)
            yield _Draw("entity", entities, start, end)
            yield _Draw("tile", tiles, 0, tiles.count, 4 * index)
            start = end
        yield _Draw("entity", entities, start, entities.count)
        yield _Draw("shape", self._overlay.instances, 0, self._overlay.instances.count)

    def _write_scene(self, moment: Moment, viewport: Viewport, eye: Eye, move_max: float) -> None:
        """`Scene` in quads.wgsl."""
        nudge = _NUDGE_PX if self._game.pixel_art else 0.0
        scale = viewport.scale * eye.zoom
        x = viewport.x - (eye.x - eye.half_width) * scale
        y = viewport.y - (eye.y - eye.half_height) * scale
        with np.errstate(over="ignore"):  # a camera may be further off than a float32 of pixels
            numbers = np.array([*viewport.target, x, y, scale, moment.lag, move_max, nudge], "f4")
        scene = numbers.tobytes()
        self._gpu.queue.write_buffer(self._scene, 0, scene + self._entities.starts.tobytes())

    def _cleared(self, target: Texture) -> dict[str, Any]:
        red, green, blue, _ = self._game.background.to_bytes(4, "big")
        return {
            "view": target.create_view(),
            "clear_value": (red / 255, green / 255, blue / 255, 1.0),
            "load_op": "clear",
            "store_op": "store",
        }

    def _bindings(self, entry_point: str) -> Any:
        """Buffers and atlases are replaced as they grow, and the bind group with them."""
        scenery = self._scenery if entry_point == "tile" else None
        resources = [
            {"buffer": self._scene},
            {"buffer": scenery.table.buffer if scenery else self._entities.buffer},
            self._images.atlas.view,
            self._image_sampler,
            self._overlay.typesetter.atlas.view,
            self._smooth,
        ]
        if entry_point not in self._bound or resources != self._bound[entry_point][0]:
            entries = [{"binding": at, "resource": each} for at, each in enumerate(resources)]
            group = self._gpu.device.create_bind_group(layout=self._gpu.bindings, entries=entries)
            self._bound[entry_point] = resources, group
        return self._bound[entry_point][1]
