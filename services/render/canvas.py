"""Draws, as plain values, and the render pass that carries them out."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from tickwork.messages.drawing import Blend
from tickwork.services.render.encoders import RenderEncoder
from tickwork.services.render.gpu import Gpu, Instances, Texture
from tickwork.services.render.viewport import Box

Slot = Literal["storage", "uniform", "texture", "sampler", "scene"]
# The stride of the scenes in their buffer, which every adapter accepts as an offset.
SCENE_BYTES = 256

_SLOTS: dict[Slot, dict[str, Any]] = {
    "storage": {"buffer": {"type": "read-only-storage"}},
    "uniform": {"buffer": {"type": "uniform"}},
    "texture": {"texture": {}},
    "sampler": {"sampler": {}},
    "scene": {"buffer": {"type": "uniform", "has_dynamic_offset": True}},
}
_SHARED: tuple[Slot, ...] = ("scene", "texture", "sampler", "sampler")
# The factors of a premultiplied source and of what is there.
_FACTORS: dict[Blend, tuple[str, str]] = {
    "alpha": ("one", "one-minus-src-alpha"),
    "add": ("one", "one"),
    "multiply": ("dst", "one-minus-src-alpha"),
    "screen": ("one", "one-minus-src"),
}


@cache
def wgsl(file: str) -> str:
    return (Path(__file__).parent / file).read_text(encoding="utf-8")


class Table(Instances):
    """A buffer that is written only when its rows change."""

    def __init__(self, gpu: Gpu, usage: str = "STORAGE") -> None:
        super().__init__(gpu, usage)
        self._held = b""

    def write(self, rows: np.ndarray) -> None:
        if (data := rows.tobytes()) != self._held:
            super().write(rows)
            self._held = data


class Program(NamedTuple):
    """WGSL that may use scene.wgsl, with the entry points `place` and `paint`. It draws quads."""

    code: str
    # The formats of each instance's attributes, which have four bytes a number.
    attributes: tuple[str, ...] = ()
    # What group 1 binds.
    slots: tuple[Slot, ...] = ()


class Draw(NamedTuple):
    """The quads from `start` up to `end`."""

    program: Program
    # For each of the program's slots: a buffer, a texture view or a sampler.
    resources: tuple[Any, ...]
    instances: Instances | None
    start: int
    end: int
    first_vertex: int = 0
    blend: Blend = "alpha"
    # In pixels, within the target. None is the whole of the camera's pane, or of the picture.
    scissor: Box | None = None


class Batch(NamedTuple):
    """Draws that share one of the scenes, and a part of the target."""

    scene: int
    box: Box
    draws: Iterable[Draw]


class Canvas:
    def __init__(self, gpu: Gpu, pixel_art: bool) -> None:
        self._gpu = gpu
        self._smooth = gpu.device.create_sampler(mag_filter="linear", min_filter="linear")
        self._image_sampler = gpu.device.create_sampler() if pixel_art else self._smooth
        self._scenes = Instances(gpu, "UNIFORM")
        self._layouts: dict[tuple[Slot, ...], Any] = {}
        self._shaders: dict[str, Any] = {}
        self._pipelines: dict[tuple[Program, Blend, str], Any] = {}
        # Those of this picture and of the last, so that a replaced buffer is let go.
        self._groups: dict[tuple[Any, ...], Any] = {}
        self._old_groups: dict[tuple[Any, ...], Any] = {}
        self._shared: Any = None
        self.draw_count = 0

    def begin(self, scenes: Sequence[Sequence[float]], atlas: Any) -> Any:
        """An encoder for one picture. Each scene has the numbers of `Scene` in scene.wgsl."""
        rows = np.zeros((len(scenes), SCENE_BYTES // 4), "f4")
        with np.errstate(over="ignore"):  # a camera may be further off than a float32 of pixels
            rows[:, : len(scenes[0])] = scenes
        self._scenes.write(rows)
        self._old_groups, self._groups, self.draw_count = self._groups, {}, 0
        shared = self._scenes.buffer, atlas, self._image_sampler, self._smooth
        self._shared = self._group(_SHARED, shared)
        return self._gpu.device.create_command_encoder()

    def record(self, encoder: Any, target: Texture, clear: int, batches: Iterable[Batch]) -> None:
        red, green, blue, _ = clear.to_bytes(4, "big")
        color = red / 255, green / 255, blue / 255, 1.0
        with closing(RenderEncoder(encoder, [target.create_view()], clear=color)) as drawing:
            self._draw(drawing, target.format, batches)

    def _draw(self, drawing: RenderEncoder, target_format: str, batches: Iterable[Batch]) -> None:
        set_last: dict[str, tuple[Any, ...]] = {}

        def put(setter: str, *arguments: Any) -> None:
            """Most draws change little."""
            if set_last.get(setter) != arguments:
                getattr(drawing, setter)(*arguments)
                set_last[setter] = arguments

        for scene, box, draws in batches:
            drawing.set_bind_group(0, self._shared, [scene * SCENE_BYTES])
            for draw in draws:
                scissor = _overlap(box, draw.scissor) if draw.scissor else box
                if draw.end <= draw.start or min(scissor[2:]) <= 0:
                    continue
                put("set_scissor_rect", *scissor)
                drawing.set_pipeline(self.pipeline(draw.program, draw.blend, target_format))
                put("set_bind_group", 1, self._group(draw.program.slots, draw.resources))
                if draw.instances is not None:
                    put("set_vertex_buffer", 0, draw.instances.buffer)
                drawing.draw(4, draw.end - draw.start, draw.first_vertex, draw.start)
                self.draw_count += 1

    def pipeline(self, program: Program, blend: Blend, target_format: str) -> Any:
        key = program, blend, target_format
        if key not in self._pipelines:
            self._pipelines[key] = self._make_pipeline(*key)
        return self._pipelines[key]

    def _make_pipeline(self, program: Program, blend: Blend, target_format: str) -> Any:
        device = self._gpu.device
        if program.code not in self._shaders:
            code = program.code + wgsl("scene.wgsl")
            self._shaders[program.code] = device.create_shader_module(code=code)
        shader, attributes, offset = self._shaders[program.code], [], 0
        for location, kind in enumerate(program.attributes):
            attributes.append({"format": kind, "offset": offset, "shader_location": location})
            offset += 4 * int(kind.partition("x")[2] or 1)
        instances = {"array_stride": offset, "step_mode": "instance", "attributes": attributes}
        factors = {"color": _component(blend), "alpha": _component("alpha")}
        layouts = [self._layout(_SHARED), self._layout(program.slots)]
        return device.create_render_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=layouts),
            vertex={
                "module": shader,
                "entry_point": "place",
                "buffers": [instances] * (offset > 0),
            },
            primitive={"topology": "triangle-strip"},
            fragment={
                "module": shader,
                "entry_point": "paint",
                "targets": [{"format": target_format, "blend": factors}],
            },
        )

    def _layout(self, slots: tuple[Slot, ...]) -> Any:
        if slots not in self._layouts:
            entries = [
                {"binding": index, "visibility": "VERTEX|FRAGMENT", **_SLOTS[slot]}
                for index, slot in enumerate(slots)
            ]
            self._layouts[slots] = self._gpu.device.create_bind_group_layout(entries=entries)
        return self._layouts[slots]

    def _group(self, slots: tuple[Slot, ...], resources: tuple[Any, ...]) -> Any:
        key = slots, resources
        if key not in self._groups:
            self._groups[key] = self._old_groups.get(key) or self._make_group(slots, resources)
        return self._groups[key]

    def _make_group(self, slots: tuple[Slot, ...], resources: tuple[Any, ...]) -> Any:
        entries = []
        for index, (slot, resource) in enumerate(zip(slots, resources, strict=True)):
            if "buffer" in _SLOTS[slot]:
                size = SCENE_BYTES if slot == "scene" else resource.size
                resource = {"buffer": resource, "size": size}
            entries.append({"binding": index, "resource": resource})
        return self._gpu.device.create_bind_group(layout=self._layout(slots), entries=entries)


def _component(blend: Blend) -> dict[str, str]:
    source, there = _FACTORS[blend]
    return {"src_factor": source, "dst_factor": there, "operation": "add"}


def _overlap(a: Box, b: Box) -> Box:
    left, top = max(a[0], b[0]), max(a[1], b[1])
    right, bottom = min(a[0] + a[2], b[0] + b[2]), min(a[1] + a[3], b[1] + b[3])
    return left, top, right - left, bottom - top
