"""What all parts of the 3D picture share: the device, uniforms, and resources by name."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tickwork.messages.notices import Notices
from tickwork.messages.quality import Quality
from tickwork.services.render.gpu import Buffer, Gpu
from tickwork.services.render.loader import Loader
from tickwork.services.render.spatial.groups import Groups, Named, Resources, Span
from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.programs import Formats, Kernel, Program, Shader
from tickwork.services.render.submitting import submit

__all__ = ["Named", "Resources", "Span", "Studio"]
_UNIFORM_BYTES = 2**16
# Every adapter accepts multiples of this as an offset.
_ALIGNMENT = 256


class Studio:
    def __init__(
        self, gpu: Gpu, loader: Loader, notices: Notices, beat: Callable[[], None], quality: Quality
    ) -> None:
        self.gpu, self.device, self.queue = gpu, gpu.device, gpu.queue
        self.loader, self.notices, self.beat = loader, notices, beat
        # During a rehearsal, what to call after each shader is compiled.
        self.compiled: Callable[[], None] | None = None
        # Buffers, spans, texture views and samplers, by their names in WGSL.
        self.resources = Named(
            smooth_clamp=self.device.create_sampler(**_SMOOTH),
            nearest_clamp=self.device.create_sampler(),
        )
        self._uniforms, self._uniforms_end = np.zeros(_UNIFORM_BYTES, np.uint8), 0
        self._uniform_buffer = self.buffer(_UNIFORM_BYTES, "UNIFORM|STORAGE")
        self.programs: defaultdict[Formats, dict[Shader | Kernel, Program]] = defaultdict(dict)
        self.groups = Groups(self.device, self.resources)
        self.set_quality(quality)

    @property
    def is_rehearsing(self) -> bool:
        return self.compiled is not None

    def set_quality(self, quality: Quality) -> None:
        self.quality = quality
        repeats = {f"address_mode_{axis}": "repeat" for axis in "uvw"}
        # Lavapipe's anisotropic filter can take minutes over one picture of a terrain.
        anisotropy = 1 if self.gpu.is_software else quality.anisotropy
        self.resources["smooth_repeat"] = self.device.create_sampler(
            **_SMOOTH, **repeats, max_anisotropy=anisotropy
        )

    def uniform(self, folder: str, name: str) -> np.ndarray:
        """The record behind a `var<uniform>`. All are uploaded at once, with each picture."""
        known, start = library(folder), self._uniforms_end
        dtype = dtype_of(known, known[name].type)
        self._uniforms_end += dtype.itemsize + -dtype.itemsize % _ALIGNMENT
        assert self._uniforms_end <= _UNIFORM_BYTES
        self.resources[name] = Span(self._uniform_buffer, start, dtype.itemsize)
        return np.ndarray(dtype.shape, dtype.base, self._uniforms, start)

    def buffer(self, size: int, usage: str = "STORAGE") -> Buffer:
        """Zeroed. It is freed with its last reference."""
        return self.device.create_buffer(size=max(size + -size % 4, 4), usage=f"{usage}|COPY_DST")

    def texture(
        self, size: Sequence[int], format: str, usage: str = "STORAGE_BINDING", **options: Any
    ) -> Any:
        """The default view of a new texture, whose `.texture` is that texture."""
        # wgpu adds the flags up, so one that is named twice would become another.
        usage = "|".join({*usage.split("|"), "TEXTURE_BINDING", "COPY_SRC", "COPY_DST"})
        extent = (*size, 1)[:3]
        made = self.device.create_texture(size=extent, format=format, usage=usage, **options)
        return made.create_view()

    def fill(self, view: Any, texels: np.ndarray, layer: int = 0, level: int = 0) -> None:
        """Write rows of texels to one level of one layer."""
        place = {"texture": view.texture, "mip_level": level, "origin": (0, 0, layer)}
        rows, size = np.ascontiguousarray(texels), (texels.shape[1], len(texels), 1)
        self.queue.write_texture(place, rows, {"bytes_per_row": rows[0].nbytes}, size)

    def program(self, shader: Shader | Kernel, formats: Formats) -> Program:
        if (program := self.programs[formats].get(shader)) is None:
            program = self.programs[formats][shader] = Program(self.device, shader, formats)
            self.beat()
            if self.compiled:
                self.compiled()
        return program

    def upload(self) -> None:
        """The uniforms, once a picture's passes are recorded."""
        self.queue.write_buffer(self._uniform_buffer, 0, self._uniforms[: self._uniforms_end])

    def submit(self, encoder: Any) -> None:
        self.upload()
        submit(self.gpu, encoder, self.beat)


_SMOOTH = {"mag_filter": "linear", "min_filter": "linear", "mipmap_filter": "linear"}
