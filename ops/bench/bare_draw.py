"""The least that wgpu needs to draw still sprites: one instanced draw, with nothing uploaded."""

import time
from collections.abc import Callable

import numpy as np

from tickwork.services.render.gpu import Gpu
from tickwork.services.render.target import Offscreen

_SHADER = """
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;

struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) center: vec2f) -> Corner {
    let uv = vec2f(f32(vertex & 1u), f32(vertex >> 1u));
    let clip = (center + (uv - 0.5) * SIDE) / SIZE * 2.0 - 1.0;
    return Corner(vec4f(clip.x, -clip.y, 0.0, 1.0), uv);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    return textureSample(image, nearest, in.uv);
}
"""
_OVER = {"src_factor": "src-alpha", "dst_factor": "one-minus-src-alpha", "operation": "add"}


def bare_draw(
    gpu: Gpu, centers: np.ndarray, pixels: np.ndarray, size: tuple[int, int]
) -> Callable[[int], float]:
    """A function from a number of frames to the milliseconds that each took."""
    device, side, target = gpu.device, len(pixels), Offscreen(gpu, size).texture.create_view()
    image = device.create_texture(
        size=(side, side, 1), format="rgba8unorm", usage="TEXTURE_BINDING|COPY_DST"
    )
    gpu.queue.write_texture({"texture": image}, pixels, {"bytes_per_row": 4 * side}, image.size)
    instances = device.create_buffer_with_data(data=np.ascontiguousarray(centers), usage="VERTEX")
    shader = device.create_shader_module(
        code=f"const SIDE = {side}.0; const SIZE = vec2f{size};{_SHADER}"
    )
    center = {"format": "float32x2", "offset": 0, "shader_location": 0}
    buffers = [{"array_stride": 8, "step_mode": "instance", "attributes": [center]}]
    targets = [{"format": "rgba8unorm", "blend": {"color": _OVER, "alpha": _OVER}}]
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={"module": shader, "entry_point": "place", "buffers": buffers},
        primitive={"topology": "triangle-strip"},
        fragment={"module": shader, "entry_point": "paint", "targets": targets},
    )
    resources = image.create_view(), device.create_sampler()
    group = device.create_bind_group(
        layout=pipeline.get_bind_group_layout(0),
        entries=[{"binding": at, "resource": each} for at, each in enumerate(resources)],
    )
    cleared = {"view": target, "clear_value": (0, 0, 0, 1), "load_op": "clear", "store_op": "store"}

    def frame_ms(frames: int) -> float:
        began_s = time.perf_counter()
        for _ in range(frames):
            encoder = device.create_command_encoder()
            drawing = encoder.begin_render_pass(color_attachments=[cleared])
            drawing.set_pipeline(pipeline)
            drawing.set_bind_group(0, group)
            drawing.set_vertex_buffer(0, instances)
            drawing.draw(4, len(centers))
            drawing.end()
            gpu.queue.submit([encoder.finish()])
        gpu.wait()
        return 1000 * (time.perf_counter() - began_s) / frames

    return frame_ms
