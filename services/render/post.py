"""The passes of the world's `PostShader`s over the picture."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tickwork.messages.notices import Notices
from tickwork.services.render.canvas import Batch, Canvas, Draw, Program, wgsl
from tickwork.services.render.gpu import Gpu, Instances, Texture
from tickwork.services.render.playback import Moment
from tickwork.services.render.shaders import Shaders
from tickwork.services.render.viewport import Viewport

VIEWS = {"PostShader": ["PostShader"]}
PASSES_MAX = 32
PROGRAM = Program(wgsl("post.wgsl"), ("float32x4", "float32x4", "float32x2"), ("texture",))
_BLACK = 0x000000FF


class Post:
    def __init__(self, gpu: Gpu, canvas: Canvas, shaders: Shaders, notices: Notices) -> None:
        self._gpu, self._canvas, self._shaders, self._notices = gpu, canvas, shaders, notices
        self._instances = Instances(gpu)
        self._programs: list[Program] = []
        self._count_under_shapes = 0
        self._box = 0, 0, 0, 0
        # Two textures that take turns, each with its view.
        self._spares: list[tuple[Texture, Any]] = []

    def update(self, moment: Moment, viewport: Viewport) -> None:
        view = moment.views.get("PostShader", {"id": np.empty(0)})
        self._programs, self._count_under_shapes = [], 0
        if not len(view["id"]):
            return
        over = view["PostShader.over_shapes"]
        rows = np.lexsort((view["id"], view["PostShader.order"], over)).tolist()
        if len(rows) > PASSES_MAX:
            self._notices.say(f"Only the first {PASSES_MAX} post shaders are run. Use fewer.")
        self._box = viewport.x, viewport.y, viewport.width, viewport.height
        size, records = (viewport.width / viewport.scale, viewport.height / viewport.scale), []
        for row in rows[:PASSES_MAX]:
            name = moment.names[view["PostShader.shader"][row]]
            if name and (program := self._shaders.get(name, PROGRAM)):
                self._programs.append(program)
                self._count_under_shapes += not over[row]
                records.append((*self._box, *view["PostShader.params"][row], *size))
        self._instances.write(np.array(records, "f4"))

    def record(
        self, encoder: Any, target: Texture, clear: int, world: Iterable[Batch], shapes: Batch
    ) -> None:
        """Draw the world, each pass, and the shapes in their place among the passes."""
        spares, batches = self._spares_like(target) if self._programs else [], list(world)
        for index in range(len(self._programs) + 1):
            batches += [shapes] * (index == self._count_under_shapes)
            if index == len(self._programs):
                break
            texture, view = spares[index % 2]
            self._canvas.record(encoder, texture, clear, batches)
            draw = Draw(self._programs[index], (view,), self._instances, index, index + 1)
            batches, clear = [Batch(0, self._box, [draw])], _BLACK
        self._canvas.record(encoder, target, clear, batches)

    def _spares_like(self, target: Texture) -> list[tuple[Texture, Any]]:
        if [(each.size, each.format) for each, _ in self._spares[:1]] != [
            (target.size, target.format)
        ]:
            usage = "RENDER_ATTACHMENT|TEXTURE_BINDING"
            create = self._gpu.device.create_texture
            made = [create(size=target.size, format=target.format, usage=usage) for _ in range(2)]
            self._spares = [(texture, texture.create_view()) for texture in made]
        return self._spares
