"""The graphics device, of which a process has one."""

import logging
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import wgpu
from wgpu.backends import wgpu_native

from tickwork.messages.errors import ContentError
from tickwork.services.render.fast_types import skip_parsing_simple_types

# wgpu ships no type information.
Buffer = Any
Texture = Any
# Compute kernels use these where the adapter has them.
_FOR_KERNELS = {
    "immediates",
    "shader-f64",
    "shader-float32-atomic",
    "shader-int64",
    "shader-int64-atomic-all-ops",
}
_FOR_3D = {"depth-clip-control", "indirect-first-instance", "timestamp-query"}


class Gpu:
    def __init__(self, adapter: Any) -> None:
        self.adapter = adapter
        self.is_software: bool = adapter.info["adapter_type"] == "CPU"
        features = sorted((_FOR_KERNELS | _FOR_3D) & adapter.features)
        self.device = adapter.request_device_sync(required_features=features)
        self.queue = self.device.queue

    def is_busy(self) -> bool:
        """Whether submitted work is still running. wgpu's public call can only wait for it."""
        return not self._poll(False)

    def wait(self) -> None:
        """Until all that was submitted has run."""
        self._poll(True)

    def _poll(self, blocks: bool) -> bool:
        device = self.device._internal
        # It sets one byte, though its header declares four.
        return bool(wgpu_native.lib.wgpuDevicePoll(device, blocks, wgpu_native.ffi.NULL) & 0xFF)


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
    # Only our own shaders write indirect draws, and checking them costs a compute pass for each
    # render pass. But Direct3D 12 gets a draw's first vertex and instance from that check.
    flags = ["Default" if sys.platform == "win32" else "Empty"]
    # Probing OpenGL is slow and noisy. This fails only if the process already uses wgpu.
    with suppress(RuntimeError):
        wgpu_native.extras.set_instance_extras(backends=["Primary"], flags=flags)
