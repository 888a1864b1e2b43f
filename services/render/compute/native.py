"""Calls straight to wgpu's C library, where its Python layer lacks one or is slow."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from wgpu.backends.wgpu_native import _api as api

from tickwork.messages.compute import Size
from tickwork.services.render.gpu import Gpu

_NULL, _lib = api.ffi.NULL, api.lib


@dataclass(slots=True)
class Command:
    compiled: Any
    bind_group: Any
    immediates: bytes
    groups: Size


def module_with_bounded_loops(device: Any, code: str) -> Any:
    """The public call counts every loop's turns again, which can halve its speed."""
    source = api.new_struct_p("WGPUShaderSourceWGSL *", code=api.to_c_string_view(code))
    source.chain.sType = _lib.WGPUSType_ShaderSourceWGSL
    descriptor = api.new_struct_p(
        "WGPUShaderModuleDescriptor *",
        nextInChain=api.ffi.cast("WGPUChainedStruct *", source),
        label=api.to_c_string_view(""),
    )
    checks = _lib.WGPUShaderRuntimeChecks_BoundsChecks
    module = api.libf.wgpuDeviceCreateShaderModuleTrusted(device._internal, descriptor, checks)
    return api.GPUShaderModule("", module, device)


def record(encoder: Any, commands: Iterable[Command]) -> None:
    """In one compute pass. Any error is raised when the encoder is finished."""
    _record(encoder._internal, commands)


def submit(gpu: Gpu, commands: Iterable[Command]) -> None:
    encoder = _lib.wgpuDeviceCreateCommandEncoder(gpu.device._internal, _NULL)
    try:
        _record(encoder, commands)
        finished = api.libf.wgpuCommandEncoderFinish(encoder, _NULL)
    finally:
        _lib.wgpuCommandEncoderRelease(encoder)
    api.libf.wgpuQueueSubmit(gpu.queue._internal, 1, [finished])
    _lib.wgpuCommandBufferRelease(finished)


def _record(encoder: Any, commands: Iterable[Command]) -> None:
    compute = _lib.wgpuCommandEncoderBeginComputePass(encoder, _NULL)
    for command in commands:
        _lib.wgpuComputePassEncoderSetPipeline(compute, command.compiled._internal)
        _lib.wgpuComputePassEncoderSetBindGroup(compute, 0, command.bind_group._internal, 0, _NULL)
        if data := command.immediates:
            _lib.wgpuComputePassEncoderSetImmediates(compute, 0, data, len(data))
        _lib.wgpuComputePassEncoderDispatchWorkgroups(compute, *command.groups)
    _lib.wgpuComputePassEncoderEnd(compute)
    _lib.wgpuComputePassEncoderRelease(compute)
