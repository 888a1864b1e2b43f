"""Recording a picture's passes, each with a name by which its draws and time are reported."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from wgpu.backends.wgpu_native import extras

from tickwork.services.render.gpu import Buffer
from tickwork.services.render.spatial.programs import Formats, Kernel, Shader
from tickwork.services.render.spatial.stopwatch import Stopwatch
from tickwork.services.render.spatial.studio import Resources, Studio
from tickwork.services.render.spatial.views import View

_CLEAR = 0.0, 0.0, 0.0, 0.0


class _Pass:
    def __init__(self, studio: Studio, raw: Any, formats: Formats, view: View | None) -> None:
        self._studio, self._formats = studio, formats
        # wgpu's own encoder.
        self.raw = raw
        # Its resources come after a call's own, and before the studio's.
        self.view = view

    def _use(self, shader: Shader | Kernel, own: Resources) -> Any:
        studio = self._studio
        program = studio.program(shader, self._formats)
        resources = studio.resources | (self.view.resources if self.view else {}) | own
        self.raw.set_pipeline(program.pipeline)
        self.raw.set_bind_group(0, studio.group(program, resources))
        return program


class Drawing(_Pass):
    count = 0

    def use(self, shader: Shader, **resources: Any) -> None:
        self._use(shader, resources)

    def draw(self, vertices: int, instances: int = 1) -> None:
        self.raw.draw(vertices, instances)
        self.count += 1

    def indirect(self, records: Buffer, first: int = 0, count: int = 1) -> None:
        """Each record is four words: vertices, instances, first vertex, first instance."""
        extras.multi_draw_indirect(self.raw, records, offset=16 * first, count=count)
        self.count += 1

    def indexed_indirect(self, records: Buffer, first: int = 0, count: int = 1) -> None:
        """Each is five words: indices, instances, first index, base vertex, first instance."""
        extras.multi_draw_indexed_indirect(self.raw, records, offset=20 * first, count=count)
        self.count += 1


class Computing(_Pass):
    def run(self, kernel: Kernel, threads: Sequence[int], **resources: Any) -> None:
        """At least so many threads along each axis. Each run sees what the one before wrote."""
        sides = self._use(kernel, resources).workgroup
        groups = [-(-count // side) for count, side in zip(threads, sides, strict=False)]
        self.raw.dispatch_workgroups(*groups)

    def run_indirect(self, kernel: Kernel, groups: Buffer, offset: int, **resources: Any) -> None:
        self._use(kernel, resources)
        self.raw.dispatch_workgroups_indirect(groups, offset)


class Passes:
    def __init__(self, studio: Studio, stopwatch: Stopwatch | None = None) -> None:
        self._studio, self._stopwatch = studio, stopwatch
        self.encoder = studio.device.create_command_encoder()
        self.draws: Counter[str] = Counter()

    @contextmanager
    def drawing(
        self,
        name: str,
        view: View | None,
        colors: Sequence[Any] = (),
        depth: Any = None,
        keeps: Sequence[Any] = (),
        slope_bias: float = 0.0,
    ) -> Iterator[Drawing]:
        """Into those texture views, each of which is cleared to zero unless it is among `keeps`."""
        attachments = [
            {
                "view": each,
                "clear_value": _CLEAR,
                "load_op": _load(each, keeps),
                "store_op": "store",
            }
            for each in colors
        ]
        depths = depth and {
            "view": depth,
            "depth_clear_value": 0.0,
            "depth_load_op": _load(depth, keeps),
            "depth_store_op": "store",
        }
        raw = self.encoder.begin_render_pass(
            color_attachments=attachments,
            depth_stencil_attachment=depths,
            timestamp_writes=self._stamps(name),
        )
        samples = (depth or colors[0]).texture.sample_count
        kinds = tuple(each.texture.format for each in colors)
        formats = Formats(kinds, bool(depth), samples, view.samples if view else 1, slope_bias)
        yield (drawing := Drawing(self._studio, raw, formats, view))
        raw.end()
        self.draws[name] += drawing.count

    @contextmanager
    def computing(self, name: str, view: View | None = None) -> Iterator[Computing]:
        raw = self.encoder.begin_compute_pass(timestamp_writes=self._stamps(name))
        yield Computing(self._studio, raw, Formats(read_samples=view.samples if view else 1), view)
        raw.end()
        self.draws[name] += 0

    def _stamps(self, name: str) -> dict[str, Any] | None:
        return self._stopwatch.stamps(name) if self._stopwatch else None


def _load(attachment: Any, keeps: Sequence[Any]) -> str:
    return "load" if attachment in keeps else "clear"
