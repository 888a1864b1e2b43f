"""The graphics device, of which a process has one."""

import logging
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import wgpu
from wgpu.backends import wgpu_native

from tickwork.messages.errors import ContentError
from tickwork.services.render.fast_types import skip_parsing_simple_types

# wgpu ships no type information.
Buffer = Any
Pipeline = Any
Texture = Any

_OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha", "operation": "add"}
_BINDINGS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("VERTEX", {"buffer": {"type": "uniform"}}),
    ("VERTEX", {"buffer": {"type": "read-only-storage"}}),
    ("FRAGMENT", {"texture": {}}),
    ("FRAGMENT", {"sampler": {}}),
    ("FRAGMENT", {"texture": {}}),
    ("FRAGMENT", {"sampler": {}}),
)
# Each vertex shader, to the format and size in bytes of its instance attributes.
_ATTRIBUTES = {
    "entity": (("uint32", 4),),
    "shape": (("float32x4", 16), ("float32x4", 16), ("uint32", 4), ("uint32", 4)),
    "tile": (("float32x4", 16), ("float32", 4), ("uint32x4", 16)),
}


class Gpu:
    def __init__(self, adapter: Any) -> None:
        self.adapter = adapter
        self.is_software: bool = adapter.info["adapter_type"] == "CPU"
        self.device = adapter.request_device_sync()
        self.queue = self.device.queue
        self.bindings = self.device.create_bind_group_layout(
            entries=[
                {"binding": index, "visibility": stage, **kind}
                for index, (stage, kind) in enumerate(_BINDINGS)
            ]
        )
        self._shader = self._compile("quads.wgsl")
        self._pipelines: dict[tuple[str, str], Pipeline] = {}

    def pipeline(self, entry_point: str, target_format: str) -> Pipeline:
        key = entry_point, target_format
        if key not in self._pipelines:
            self._pipelines[key] = self._make_pipeline(*key)
        return self._pipelines[key]

    def is_busy(self) -> bool:
        """Whether submitted work is still running. wgpu's public call can only wait for it."""
        device = self.device._internal
        return not wgpu_native.lib.wgpuDevicePoll(device, False, wgpu_native.ffi.NULL)

    def _compile(self, *files: str) -> Any:
        sources = (Path(__file__).with_name(file).read_text(encoding="utf-8") for file in files)
        return self.device.create_shader_module(code="".join(sources))

    def _make_pipeline(self, entry_point: str, target_format: str) -> Pipeline:
        is_tile = entry_point == "tile"
        shader = self._compile("quads.wgsl", "tiles.wgsl") if is_tile else self._shader
        attributes, offset = [], 0
        for location, (kind, size) in enumerate(_ATTRIBUTES[entry_point]):
            attributes.append({"format": kind, "offset": offset, "shader_location": location})
            offset += size
        instances = {"array_stride": offset, "step_mode": "instance", "attributes": attributes}
        target = {"format": target_format, "blend": {"color": _OVER, "alpha": _OVER}}
        return self.device.create_render_pipeline(
            layout=self.device.create_pipeline_layout(bind_group_layouts=[self.bindings]),
            vertex={"module": shader, "entry_point": entry_point, "buffers": [instances]},
            primitive={"topology": "triangle-strip"},
            fragment={"module": shader, "entry_point": "shade", "targets": [target]},
        )


class Instances:
    """A buffer of rows, usually one for each quad, which grows to fit."""

    def __init__(self, gpu: Gpu, usage: str = "VERTEX") -> None:
        self._gpu, self._usage = gpu, f"{usage}|COPY_DST"
        self.buffer: Buffer = None
        self.count = 0

    def write(self, rows: np.ndarray) -> None:
        self.count = len(rows)
        if not self.count:
            return
        if self.buffer is None or self.buffer.size < rows.nbytes:
            size = 2 * rows.nbytes
            self.buffer = self._gpu.device.create_buffer(size=size, usage=self._usage)
        self._gpu.queue.write_buffer(self.buffer, 0, rows)


@cache
def open_gpu() -> Gpu:
    skip_parsing_simple_types(wgpu_native.ffi)
    _prepare_drivers()
    try:
        adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    except RuntimeError:
        raise ContentError(
            "render: no graphics adapter was found. Install a Vulkan, Metal or Direct3D 12 driver "
            "(on Debian: apt install mesa-vulkan-drivers), or run with --profile server."
        ) from None
    return Gpu(adapter)


def _prepare_drivers() -> None:
    # wgpu warns of things that a player cannot act on, such as a "suboptimal" surface.
    wgpu.logger.setLevel(logging.ERROR)
    if "XDG_RUNTIME_DIR" not in os.environ:
        # Mesa's device-select layer would look for Wayland there, and complain on stderr.
        os.environ.setdefault("NODEVICE_SELECT", "1")
    # Mesa's software rasteriser takes every core unless told otherwise.
    os.environ.setdefault("LP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // 2)))
    # Probing OpenGL is slow and noisy. This fails only if the process already uses wgpu.
    with suppress(RuntimeError):
        wgpu_native.extras.set_instance_extras(backends=["Primary"])
