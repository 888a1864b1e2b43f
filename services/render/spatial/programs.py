"""Shaders as plain values, and the pipelines that are made of them."""

import re
from typing import Any, Literal, NamedTuple

from wgpu.backends.wgpu_native import _api

from tickwork.services.render.spatial import linking
from tickwork.services.render.spatial.layouts import binding_of

DEPTH_FORMAT = "depth32float"
# Half the bytes fill sooner. It has few steps to spare, so what is nearer than 1 is drawn at 1.
SHADOW_FORMAT = "depth16unorm"
# Nearer is greater in every view, which spreads a float's precision evenly over distance.
_DEPTH_TESTS = {"write": ("greater", True), "equal": ("equal", False)}
_FACTORS = {
    "over": (("one", "one-minus-src-alpha"), ("zero", "one-minus-src-alpha")),
    "add": (("one", "one"), ("zero", "one")),
}


class Shader(NamedTuple):
    """Entry points in `folder`, or in several with spaces between. A depth pass needs no second."""

    folder: str
    vertex: str
    fragment: str = ""
    cull: Literal["back", "front", "none"] = "back"
    # "equal" is for what the prepass drew. Both its shaders need an @invariant position.
    depth: Literal["write", "equal"] = "write"
    # Of premultiplied colour.
    blend: Literal["", "over", "add"] = ""
    topology: str = "triangle-list"
    # For each vertex buffer: its step mode, its stride, and each attribute's format and offset.
    buffers: tuple[tuple[str, int, tuple[tuple[str, int], ...]], ...] = ()
    # Declarations that come before the folder's, such as the constants of a variant.
    prelude: str = ""
    # Whether a surface may have emission. If not, the second attachment is left alone.
    glows: bool = False


class Kernel(NamedTuple):
    """A compute entry point. Its @workgroup_size must be plain numbers."""

    folder: str
    entry: str
    prelude: str = ""


class Formats(NamedTuple):
    """What a pass draws into. `read_samples` is the count of the textures of type `Samples`."""

    colors: tuple[str, ...] = ()
    depth: str = ""
    samples: int = 1
    read_samples: int = 1
    # Pushes depth away by this many times its slope.
    slope_bias: float = 0.0


class Program:
    def __init__(self, device: Any, shader: Shader | Kernel, formats: Formats) -> None:
        known = linking.library(shader.folder, _prelude(formats) + shader.prelude)
        stages = {stage: linking.reached(known, entry) for stage, entry in _entries(shader).items()}
        is_software = device.adapter.info["adapter_type"] == "CPU"
        stored = _safer_as_storage(known, stages) if is_software else set()
        code, resources = linking.link(known, set().union(*stages.values()), stored)
        self.names = [each.name for each in resources]
        entries = [
            {
                "binding": index,
                "visibility": "|".join(stage for stage in stages if each.name in stages[stage]),
                **binding_of(known, each),
            }
            for index, each in enumerate(resources)
        ]
        label = f"{shader.folder}: {shader[1]}"
        self.layout = device.create_bind_group_layout(label=label, entries=entries)
        module = device.create_shader_module(label=label, code=code)
        layout = device.create_pipeline_layout(bind_group_layouts=[self.layout])
        if isinstance(shader, Kernel):
            self.workgroup = _workgroup(known[shader.entry].text)
            stage = {"module": module, "entry_point": shader.entry}
            self.pipeline = device.create_compute_pipeline(
                label=label, layout=layout, compute=stage
            )
        else:
            state = {"label": label, "layout": layout} | _render_state(module, shader, formats)
            self.pipeline = _render_pipeline(device, state, formats.depth == SHADOW_FORMAT)


def _render_pipeline(device: Any, state: dict[str, Any], clamps_depth: bool) -> Any:
    """As `create_render_pipeline`, which accepts `unclipped_depth` but does not pass it on."""
    about, _pointed_to = device._create_render_pipeline_descriptor(**state)
    about.primitive.unclippedDepth = clamps_depth
    made = _api.libf.wgpuDeviceCreateRenderPipeline(device._internal, about)
    return _api.GPURenderPipeline(state["label"], made, device)


def _safer_as_storage(known: linking.Library, stages: dict[str, set[str]]) -> set[str]:
    """Mesa 22.3's lavapipe compiles a shader that branches on a uniform again at each use, and
    crashes if that is in a fourth buffer. Storage causes neither, but reads as 0 just outside a
    triangle, which spoils derivatives: so a fragment shader keeps its uniforms if they are few.
    """
    uniforms = {name for name in set().union(*stages.values()) if known[name].space == "uniform"}
    kept = uniforms & stages.get("FRAGMENT", set())
    return uniforms - kept if len(kept) <= 3 else uniforms


def _entries(shader: Shader | Kernel) -> dict[str, str]:
    if isinstance(shader, Kernel):
        return {"COMPUTE": shader.entry}
    return {"VERTEX": shader.vertex} | ({"FRAGMENT": shader.fragment} if shader.fragment else {})


def _prelude(formats: Formats) -> str:
    texture = "texture_multisampled_2d" if formats.read_samples > 1 else "texture_2d"
    count = max(formats.samples, formats.read_samples)
    aliases = f"alias Samples = {texture}<f32>; alias SampledBits = {texture}<u32>;"
    return f"const SAMPLES = {count}; {aliases}"


def _workgroup(text: str) -> tuple[int, ...]:
    sides = re.findall(r"\d+", text.partition("@workgroup_size(")[2].partition(")")[0])
    return (*map(int, sides), 1, 1)[:3]


def _render_state(module: Any, shader: Shader, formats: Formats) -> dict[str, Any]:
    state: dict[str, Any] = {
        "vertex": {"module": module, "entry_point": shader.vertex, "buffers": _buffers(shader)},
        "primitive": {"topology": shader.topology, "cull_mode": shader.cull},
        "multisample": {"count": formats.samples},
        "depth_stencil": None,
        "fragment": None,
    }
    if formats.depth:
        compare, writes = _DEPTH_TESTS[shader.depth]
        state["depth_stencil"] = {
            "format": formats.depth,
            "depth_compare": compare,
            "depth_write_enabled": writes,
            "depth_bias_slope_scale": -formats.slope_bias,
        }
    if shader.fragment:
        targets = [
            {"format": each, "blend": _blend(shader.blend), "write_mask": 15 * writes}
            for each, writes in zip(formats.colors, (True, shader.glows), strict=False)
        ]
        state["fragment"] = {"module": module, "entry_point": shader.fragment, "targets": targets}
    return state


def _buffers(shader: Shader) -> list[dict[str, Any]]:
    buffers, location = [], 0
    for step, stride, fields in shader.buffers:
        attributes = [
            {"format": kind, "offset": offset, "shader_location": index}
            for index, (kind, offset) in enumerate(fields, location)
        ]
        buffers.append({"step_mode": step, "array_stride": stride, "attributes": attributes})
        location += len(fields)
    return buffers


def _blend(name: str) -> dict[str, Any] | None:
    if not name:
        return None
    color, alpha = (
        {"src_factor": source, "dst_factor": there, "operation": "add"}
        for source, there in _FACTORS[name]
    )
    return {"color": color, "alpha": alpha}
