"""What all parts of the 3D picture share: the device, uniforms, and resources by name."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.messages.notices import Notices
from tickwork.messages.quality import Quality
from tickwork.services.render.gpu import Buffer, Gpu
from tickwork.services.render.loader import Loader
from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.programs import Formats, Kernel, Program, Shader

Resources = dict[str, Any]
_UNIFORM_BYTES = 2**16
# Every adapter accepts multiples of this as an offset.
_ALIGNMENT = 256


class Span(NamedTuple):
    """A part of a buffer, which can be bound as a whole one can."""

    buffer: Buffer
    offset: int
    size: int


class Studio:
    def __init__(
        self, gpu: Gpu, loader: Loader, notices: Notices, beat: Callable[[], None], quality: Quality
    ) -> None:
        self.gpu, self.device, self.queue = gpu, gpu.device, gpu.queue
        self.loader, self.notices, self.beat = loader, notices, beat
        self.compiled: Callable[[], None] | None = None
        # Buffers, spans, texture views and samplers, by their names in WGSL.
        self.resources: Resources = {
            "smooth_clamp": self.device.create_sampler(**_SMOOTH),
            "nearest_clamp": self.device.create_sampler(),
        }
        self._uniforms, self._uniforms_end = np.zeros(_UNIFORM_BYTES, np.uint8), 0
        self._uniform_buffer = self.buffer(_UNIFORM_BYTES, "UNIFORM|STORAGE")
        self._programs: dict[tuple[Shader | Kernel, Formats], Program] = {}
        # Those of this picture and of the last, so that a replaced resource is let go.
        self._groups: dict[tuple[Any, ...], Any] = {}
        self._old_groups: dict[tuple[Any, ...], Any] = {}
        self.set_quality(quality)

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
        if (program := self._programs.get((shader, formats))) is None:
            program = self._programs[shader, formats] = Program(self.device, shader, formats)
            self.beat()
            if self.compiled:
                self.compiled()
        return program

    def group(self, program: Program, resources: Resources) -> Any:
        """`x_out` is bound to `x` unless it is given, for a shader that writes what others read."""
        bound = [
            resources.get(name) or resources[name.removesuffix("_out")] for name in program.names
        ]
        key = program, *bound
        if (group := self._groups.get(key)) is None:
            group = self._groups[key] = self._old_groups.get(key) or self._bind(program, bound)
        return group

    def submit(self, encoder: Any) -> None:
        """Ends a picture."""
        self.queue.write_buffer(self._uniform_buffer, 0, self._uniforms[: self._uniforms_end])
        self.queue.submit([encoder.finish()])
        self._old_groups, self._groups = self._groups, {}

    def _bind(self, program: Program, bound: list[Any]) -> Any:
        entries = [
            {"binding": index, "resource": each._asdict() if isinstance(each, Span) else each}
            for index, each in enumerate(bound)
        ]
        return self.device.create_bind_group(layout=program.layout, entries=entries)


_SMOOTH = {"mag_filter": "linear", "min_filter": "linear", "mipmap_filter": "linear"}
