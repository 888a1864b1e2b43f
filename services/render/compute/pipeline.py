"""One variant of a kernel, compiled for the device."""

import re
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
import wgpu

from tickwork.content.kernels import ir
from tickwork.messages.compute import KernelFault
from tickwork.services.render.compute.module import Site, refusal
from tickwork.services.render.compute.native import module_with_bounded_loops
from tickwork.services.render.compute.variant import (
    LOCAL_BYTES_MAX,
    SOFTWARE_TURNS_MAX,
    Abilities,
    Variant,
)
from tickwork.services.render.compute.wgsl import translate
from tickwork.services.render.gpu import Buffer, Gpu

_REPORT_BYTES = 44


class Pipeline:
    def __init__(self, gpu: Gpu, kernel: ir.Kernel, variant: Variant, abilities: Abilities) -> None:
        self._gpu, self.kernel, self._variant = gpu, kernel, variant
        self.shader = shader = translate(kernel, variant, abilities)
        device = gpu.device
        kinds = ["storage" if one.written else "read-only-storage" for one in shader.buffers]
        self._own: list[Buffer] = []
        if shader.tables:
            kinds.append("read-only-storage")
            # A struct that starts with doubles is padded to their size.
            tables = shader.tables + bytes(-len(shader.tables) % 8)
            self._own.append(device.create_buffer_with_data(data=tables, usage="STORAGE"))
        if shader.sites:
            kinds.append("storage")
            usage = "STORAGE|COPY_SRC|COPY_DST"
            self._own.append(device.create_buffer(size=_REPORT_BYTES, usage=usage))
        self._check_limits(len(kinds) - len(shader.buffers), abilities.local_items_max)
        try:
            self._compile(kinds + ["uniform"] * (not shader.is_immediate))
        except wgpu.GPUError as error:
            causes = re.findall(r"(?:error:|^\s*=) (.+)", str(error), re.MULTILINE)
            cause = ("; ".join(causes) or " ".join(str(error).split()))[:300]
            remedy = "Make it smaller or less deeply nested."
            raise refusal(
                kernel, kernel.line, f"was refused by this GPU's compiler ({cause}). {remedy}"
            ) from None

    def bind(self, buffers: Sequence[Buffer], uniform: Sequence[Buffer] = ()) -> Any:
        # Without a size, a binding would take in wgpu's padding too.
        entries = [
            {"binding": number, "resource": {"buffer": buffer, "size": buffer.size}}
            for number, buffer in enumerate([*buffers, *self._own, *uniform])
        ]
        return self._gpu.device.create_bind_group(layout=self._layout, entries=entries)

    def take_fault(self, turns: int) -> KernelFault | None:
        """The first since it was last asked. Waits for the device."""
        report = self._own[-1]
        words = np.frombuffer(self._gpu.queue.read_buffer(report), np.uint32).tolist()
        _, taken, number, index, length = words[:5]
        if not taken:
            return None
        self._gpu.queue.write_buffer(report, 0, bytes(_REPORT_BYTES))
        site, kernel = self.shader.sites[number], self.kernel
        block, thread = tuple(words[5:8]), tuple(words[8:])
        return KernelFault(
            f"{kernel.file}: line {site.line}: kernel {kernel.name!r}, thread {thread} of block "
            f"{block}: {_cause(site, index, length, turns)}"
        )

    def _check_limits(self, own_buffers: int, local_items_max: int) -> None:
        limits, shader = self._gpu.device.limits, self.shader
        threads = min(
            limits["max-compute-invocations-per-workgroup"], limits["max-compute-workgroup-size-x"]
        )
        buffers = limits["max-storage-buffers-per-shader-stage"] - own_buffers
        shared = limits["max-compute-workgroup-storage-size"]
        local = [array for array in self.kernel.arrays if array.space == "local"]
        for amount, most, what, remedy in (
            (prod(self._variant.block), threads, "threads in a block", "Use smaller blocks."),
            (len(shader.buffers), buffers, "buffers", "Put several arrays in one buffer."),
            (shader.shared_bytes, shared, "bytes of shared memory", "Use smaller arrays."),
            (shader.local_bytes, LOCAL_BYTES_MAX, "bytes of local arrays", "Use a buffer."),
            *[
                (one.length, local_items_max, f"items in its array {one.name!r}", "Use a buffer.")
                for one in local
            ],
        ):
            if amount > most:
                cause = f"has {amount:,} {what}, and this GPU allows {most:,}. {remedy}"
                raise refusal(self.kernel, self.kernel.line, cause)

    def _compile(self, kinds: list[str]) -> None:
        device, shader = self._gpu.device, self.shader
        self._layout = device.create_bind_group_layout(
            entries=[
                {"binding": number, "visibility": "COMPUTE", "buffer": {"type": kind}}
                for number, kind in enumerate(kinds)
            ]
        )
        layout = device.create_pipeline_layout(
            bind_group_layouts=[self._layout],
            immediate_size=shader.launch.size if shader.is_immediate else 0,
        )
        module = module_with_bounded_loops(device, shader.code)
        self.compiled = device.create_compute_pipeline(layout=layout, compute={"module": module})


def _cause(site: Site, index: int, length: int, turns: int) -> str:
    if site.array:
        index -= 2**32 if site.signed and index >= 2**31 else 0
        return f"index {index} is outside {site.array.name!r}, which has {length:,} items."
    if site.kind == "divisor":
        return "a whole number is divided by zero."
    if site.kind == "cut":
        return (
            f"its loops took more than the {SOFTWARE_TURNS_MAX:,} turns that the software adapter "
            "allows. Check that they end, or share the work among more threads."
        )
    return (
        f"its loops took more than the {turns - 1:,} turns that a thread has on the GPU. "
        "Check that this one ends, or share the work among more threads."
    )
