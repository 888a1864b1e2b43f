"""One picture into one texture: a draw for the world, and a draw for the viewer's shapes."""

from struct import pack
from typing import Any

from tickwork.messages.game import GameInfo
from tickwork.messages.notices import Notices
from tickwork.messages.service import Host
from tickwork.services.render.entities import Entities
from tickwork.services.render.gpu import Gpu, Texture
from tickwork.services.render.images import Images
from tickwork.services.render.overlay import Overlay
from tickwork.services.render.playback import Moment
from tickwork.services.render.viewport import Viewport, letterbox

# A move in one tick of more than this share of the game's shorter side is a jump.
JUMP_SHARE = 0.25
_NUDGE_PX = 1 / 64


class Painter:
    def __init__(self, gpu: Gpu, game: GameInfo, host: Host, notices: Notices) -> None:
        self._gpu = gpu
        self._game = game
        self._images = Images(gpu, game.files, host, notices)
        self._entities = Entities(gpu, self._images)
        self._overlay = Overlay(gpu, self._images, notices, host.beat)
        scene_size = 32 + self._entities.starts.nbytes
        self._scene = gpu.device.create_buffer(size=scene_size, usage="UNIFORM|COPY_DST")
        self._smooth = gpu.device.create_sampler(mag_filter="linear", min_filter="linear")
        self._image_sampler = gpu.device.create_sampler() if game.pixel_art else self._smooth
        self._bound: list[Any] = []
        self._bind_group = None

    def paint(self, moment: Moment, target: Texture) -> None:
        viewport = letterbox(self._game.size, (target.width, target.height))
        self._entities.update(moment)
        self._overlay.update(moment.drawing, viewport)
        self._write_scene(moment, viewport)
        encoder = self._gpu.device.create_command_encoder()
        drawing = encoder.begin_render_pass(color_attachments=[self._cleared(target)])
        drawing.set_bind_group(0, self._bindings())
        draws = {"entity": self._entities.instances, "shape": self._overlay.instances}
        for entry_point, instances in draws.items():
            if instances.count:
                drawing.set_pipeline(self._gpu.pipeline(entry_point, target.format))
                drawing.set_vertex_buffer(0, instances.buffer)
                drawing.draw(4, instances.count)
        drawing.end()
        self._gpu.queue.submit([encoder.finish()])

    def _write_scene(self, moment: Moment, viewport: Viewport) -> None:
        """`Scene` in quads.wgsl."""
        move_max = JUMP_SHARE * min(self._game.size) * moment.ticks
        nudge = _NUDGE_PX if self._game.pixel_art else 0.0
        placing = *viewport.target, viewport.x, viewport.y, viewport.scale
        scene = pack("8f", *placing, moment.lag, move_max, nudge)
        self._gpu.queue.write_buffer(self._scene, 0, scene + self._entities.starts.tobytes())

    def _cleared(self, target: Texture) -> dict[str, Any]:
        red, green, blue, _ = self._game.background.to_bytes(4, "big")
        return {
            "view": target.create_view(),
            "clear_value": (red / 255, green / 255, blue / 255, 1.0),
            "load_op": "clear",
            "store_op": "store",
        }

    def _bindings(self) -> Any:
        """Buffers and atlases are replaced as they grow, and the bind group with them."""
        resources = [
            {"buffer": self._scene},
            {"buffer": self._entities.buffer},
            self._images.atlas.view,
            self._image_sampler,
            self._overlay.typesetter.atlas.view,
            self._smooth,
        ]
        if resources != self._bound:
            entries = [{"binding": at, "resource": each} for at, each in enumerate(resources)]
            layout = self._gpu.bindings
            self._bind_group = self._gpu.device.create_bind_group(layout=layout, entries=entries)
            self._bound = resources
        return self._bind_group
