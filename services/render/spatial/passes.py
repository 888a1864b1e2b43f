"""Recording a picture's passes, each with a name by which its draws and time are reported."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

from tickwork.services.render.encoders import ComputeEncoder, RenderEncoder, Stamps
from tickwork.services.render.gpu import Buffer
from tickwork.services.render.spatial.programs import Formats, Kernel, Program, Shader
from tickwork.services.render.spatial.stopwatch import Stopwatch
from tickwork.services.render.spatial.studio import Named, Resources, Studio
from tickwork.services.render.spatial.views import View

_NO_VIEW = Named()


class _Pass:
    def __init__(self, studio: Studio, raw: Any, formats: Formats, view: View | None) -> None:
        self._studio, self._formats, self.raw = studio, formats, raw
        self._programs = studio.programs[formats]
        # Its resources come after a call's own, and before the studio's.
        self.view = view

    def __enter__(self) -> Self:
        return self

    def expect(self, *shaders: Shader | Kernel) -> None:
        """Play may come to use these in this pass, so a rehearsal compiles them."""
        if self._studio.is_rehearsing:
            for shader in shaders:
                self._studio.program(shader, self._formats)

    def _use(self, shader: Shader | Kernel, own: Resources) -> Program:
        studio = self._studio
        program = self._programs.get(shader) or studio.program(shader, self._formats)
        group = studio.groups.get(program, own, self.view.resources if self.view else _NO_VIEW)
        self.raw.use(program.pipeline, group)
        return program


class Drawing(_Pass):
    raw: RenderEncoder
    count = 0

    def __exit__(self, *_: object) -> None:
        self.raw.close()

    def use(self, shader: Shader, **resources: Any) -> None:
        self._use(shader, resources)

    def draw(self, vertices: int, instances: int = 1) -> None:
        self.raw.draw(vertices, instances)
        self.count += 1

    def indirect(self, records: Buffer, index: int) -> None:
        """Each record is four words: vertices, instances, first vertex, first instance."""
        self.raw.draw_indirect(records, 16 * index, 1)
        self.count += 1

    def indexed_indirect(self, records: Buffer, first: int = 0, count: int = 1) -> None:
        """Each is five words: indices, instances, first index, base vertex, first instance."""
        self.raw.draw_indexed_indirect(records, 20 * first, count)
        self.count += 1


class Computing(_Pass):
    raw: ComputeEncoder

    def __exit__(self, *_: object) -> None:
        """It is left open for the next, as each of wgpu's passes costs as much as three runs."""

    def run(self, kernel: Kernel, threads: Sequence[int], **resources: Any) -> None:
        """At least so many threads along each axis. Each run sees what the one before wrote."""
        wide, high, deep = self._use(kernel, resources).workgroup
        x, y, z = (*threads, 1, 1)[:3]
        self.raw.dispatch(-(-x // wide), -(-y // high), -(-z // deep))

    def run_indirect(self, kernel: Kernel, groups: Buffer, offset: int, **resources: Any) -> None:
        self._use(kernel, resources)
        self.raw.dispatch_indirect(groups, offset)


class Passes:
    def __init__(
        self, studio: Studio, stopwatch: Stopwatch | None = None, encoder: Any = None
    ) -> None:
        self._studio, self._stopwatch = studio, stopwatch
        self._encoder = encoder or studio.device.create_command_encoder()
        self._computing: ComputeEncoder | None = None
        self._named: list[tuple[str, Drawing | None]] = []

    @property
    def encoder(self) -> Any:
        """With no pass open."""
        if self._computing:
            self._computing.close()
            self._computing = None
        return self._encoder

    @property
    def draws(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for name, drawing in self._named:
            counts[name] += drawing.count if drawing else 0
        return counts

    def drawing(
        self,
        name: str,
        view: View | None,
        colors: Sequence[Any] = (),
        depth: Any = None,
        keeps: Sequence[Any] = (),
        slope_bias: float = 0.0,
    ) -> Drawing:
        """Into those texture views, each of which is cleared to zero unless it is among `keeps`."""
        samples = (depth or colors[0]).texture.sample_count
        kinds = tuple(each.texture.format for each in colors)
        depth_kind = depth.texture.format if depth else ""
        formats = Formats(kinds, depth_kind, samples, view.samples if view else 1, slope_bias)
        raw = RenderEncoder(self.encoder, colors, depth, keeps, self._stamps(name))
        if view and view.scissor:
            raw.set_scissor_rect(*view.scissor)
        self._named.append((name, drawing := Drawing(self._studio, raw, formats, view)))
        return drawing

    def computing(self, name: str, view: View | None = None) -> Computing:
        if (stamps := self._stamps(name)) or not self._computing:
            self._computing = ComputeEncoder(self.encoder, stamps)
        self._named.append((name, None))
        formats = Formats(read_samples=view.samples if view else 1)
        return Computing(self._studio, self._computing, formats, view)

    def _stamps(self, name: str) -> Stamps | None:
        return self._stopwatch.stamps(name) if self._stopwatch else None
