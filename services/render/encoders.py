"""Pass encoders that call wgpu's C library, as its Python layer takes many times as long.

They check nothing. wgpu raises any error when the command encoder is finished.
"""

from collections.abc import Sequence
from typing import Any

from wgpu.backends.wgpu_native import ffi, lib

from tickwork.services.render.gpu import Buffer

# A query set, and the indices in it for a pass's beginning and end.
Stamps = tuple[Any, int, int]
_NULL = ffi.NULL
_INDEX_FORMATS = {"uint16": lib.WGPUIndexFormat_Uint16, "uint32": lib.WGPUIndexFormat_Uint32}
_LOADS = {False: lib.WGPULoadOp_Clear, True: lib.WGPULoadOp_Load}
_STORE = lib.WGPUStoreOp_Store


class RenderEncoder:
    """Attachments are texture views. Those not in `keeps` are cleared, by default to zero."""

    def __init__(
        self,
        encoder: Any,
        colors: Sequence[Any],
        depth: Any = None,
        keeps: Sequence[Any] = (),
        stamps: Stamps | None = None,
        clear: Sequence[float] = (),
    ) -> None:
        # What the descriptor points to is freed with its last name, so each has one.
        about, writes = ffi.new("WGPURenderPassDescriptor *"), _writes(stamps)
        attachments = ffi.new("WGPURenderPassColorAttachment[]", len(colors))
        for each, view in zip(attachments, colors, strict=True):
            each.view, each.depthSlice = view._internal, lib.WGPU_DEPTH_SLICE_UNDEFINED
            each.loadOp, each.storeOp, each.clearValue = _LOADS[view in keeps], _STORE, clear
        about.colorAttachments, about.colorAttachmentCount = attachments, len(colors)
        about.timestampWrites = writes
        if depth:
            depths = ffi.new("WGPURenderPassDepthStencilAttachment *")
            depths.depthLoadOp, depths.depthStoreOp = _LOADS[depth in keeps], _STORE
            depths.view, about.depthStencilAttachment = depth._internal, depths
        self._raw = lib.wgpuCommandEncoderBeginRenderPass(encoder._internal, about)
        self._pipeline = self._indices = None

    def set_pipeline(self, pipeline: Any) -> None:
        if pipeline is not self._pipeline:
            self._pipeline = pipeline
            lib.wgpuRenderPassEncoderSetPipeline(self._raw, pipeline._internal)

    def use(self, pipeline: Any, group: Any) -> None:
        """A pipeline that has one bind group."""
        self.set_pipeline(pipeline)
        lib.wgpuRenderPassEncoderSetBindGroup(self._raw, 0, group._internal, 0, _NULL)

    def set_bind_group(self, index: int, group: Any, offsets: Sequence[int] = ()) -> None:
        lib.wgpuRenderPassEncoderSetBindGroup(
            self._raw, index, group._internal, len(offsets), offsets or _NULL
        )

    def set_vertex_buffer(self, slot: int, buffer: Buffer) -> None:
        lib.wgpuRenderPassEncoderSetVertexBuffer(self._raw, slot, buffer._internal, 0, buffer.size)

    def set_index_buffer(self, buffer: Buffer, format: str) -> None:
        """A buffer always has the same format."""
        if buffer is not self._indices:
            self._indices, kind = buffer, _INDEX_FORMATS[format]
            lib.wgpuRenderPassEncoderSetIndexBuffer(
                self._raw, buffer._internal, kind, 0, buffer.size
            )

    def set_viewport(self, *box_and_depths: float) -> None:
        lib.wgpuRenderPassEncoderSetViewport(self._raw, *box_and_depths)

    def set_scissor_rect(self, *box: int) -> None:
        lib.wgpuRenderPassEncoderSetScissorRect(self._raw, *box)

    def draw(self, vertices: int, instances: int, first: int = 0, first_instance: int = 0) -> None:
        lib.wgpuRenderPassEncoderDraw(self._raw, vertices, instances, first, first_instance)

    def draw_indexed(self, indices: int, instances: int, first: int) -> None:
        lib.wgpuRenderPassEncoderDrawIndexed(self._raw, indices, instances, first, 0, 0)

    def draw_indirect(self, records: Buffer, offset: int, count: int) -> None:
        lib.wgpuRenderPassEncoderMultiDrawIndirect(self._raw, records._internal, offset, count)

    def draw_indexed_indirect(self, records: Buffer, offset: int, count: int) -> None:
        lib.wgpuRenderPassEncoderMultiDrawIndexedIndirect(
            self._raw, records._internal, offset, count
        )

    def close(self) -> None:
        lib.wgpuRenderPassEncoderEnd(self._raw)
        lib.wgpuRenderPassEncoderRelease(self._raw)


class ComputeEncoder:
    def __init__(self, encoder: Any, stamps: Stamps | None) -> None:
        about, writes = ffi.new("WGPUComputePassDescriptor *"), _writes(stamps)
        about.timestampWrites = writes
        self._raw = lib.wgpuCommandEncoderBeginComputePass(encoder._internal, about)

    def use(self, pipeline: Any, group: Any) -> None:
        lib.wgpuComputePassEncoderSetPipeline(self._raw, pipeline._internal)
        lib.wgpuComputePassEncoderSetBindGroup(self._raw, 0, group._internal, 0, _NULL)

    def dispatch(self, x: int, y: int, z: int) -> None:
        lib.wgpuComputePassEncoderDispatchWorkgroups(self._raw, x, y, z)

    def dispatch_indirect(self, groups: Buffer, offset: int) -> None:
        lib.wgpuComputePassEncoderDispatchWorkgroupsIndirect(self._raw, groups._internal, offset)

    def close(self) -> None:
        lib.wgpuComputePassEncoderEnd(self._raw)
        lib.wgpuComputePassEncoderRelease(self._raw)


def _writes(stamps: Stamps | None) -> Any:
    if stamps is None:
        return _NULL
    queries, beginning, end = stamps
    return ffi.new("WGPUPassTimestampWrites *", (_NULL, queries._internal, beginning, end))
