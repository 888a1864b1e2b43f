"""The viewer's shapes: those in the world through each camera, then those on the picture.

Clips, cameras and pins are looked up by the shader, so they neither split a draw nor, when they
move, make the quads again.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tickwork.messages import drawing
from tickwork.messages.drawing import AnyShape
from tickwork.messages.game import GameInfo
from tickwork.messages.notices import Notices
from tickwork.services.render import figures, panels
from tickwork.services.render.atlas import Region
from tickwork.services.render.camera import Framing
from tickwork.services.render.canvas import Draw, Program, Table, wgsl
from tickwork.services.render.gpu import Gpu, Instances
from tickwork.services.render.images import Images
from tickwork.services.render.loader import Loader
from tickwork.services.render.playback import Moment
from tickwork.services.render.quads import (
    ATTRIBUTES,
    BOX,
    COLOR,
    KIND,
    Quads,
    column,
    joined,
    quads,
)
from tickwork.services.render.staging import BLENDS, SETTING_SHIFT, Layer, Project, Staging
from tickwork.services.render.viewport import Box, Viewport

if TYPE_CHECKING:
    from tickwork.services.render.computed.showing import Showing, Shown
    from tickwork.services.render.text import Typesetter

VIEWS: dict[str, list[str]] = {}
_PROGRAM = Program(
    wgsl("panes.wgsl") + wgsl("shapes.wgsl"),
    ATTRIBUTES,
    ("texture", "storage", "storage", "storage"),
)
_BLACK = 0x000000FF


class _Run(NamedTuple):
    """Quads in drawing order, and for each its index in `BLENDS`.

    One that stands in for a shape drawn from buffers has -1 less that shape's place instead.
    """

    rows: np.ndarray
    blends: np.ndarray


class _Span(NamedTuple):
    start: int
    end: int
    blend: int


class Overlay:
    def __init__(
        self,
        gpu: Gpu,
        game: GameInfo,
        images: Images,
        loader: Loader,
        notices: Notices,
        beat: Callable[[], None],
    ) -> None:
        self._gpu, self._loader, self._notices, self._beat = gpu, loader, notices, beat
        self._is_pixel_art = game.pixel_art
        self._showing: Showing | None = None
        self._regions: Mapping[str, Region] = {}
        self._images, self._lease = images, images.lease()
        self._panels = panels.Panels(loader, notices)
        self._typesetter: Typesetter | None = None
        self._staging = Staging((), notices)
        self._instances = Instances(gpu)
        self._panes, self._settings, self._edges = (Table(gpu) for _ in range(3))
        self._edge_parts: list[np.ndarray] = []
        self._built_for: object = None
        # For each scale of the world, and under None for the picture.
        self._spans: dict[float | None, list[_Span]] = {}
        self.draws: list[Draw] = []
        # By camera, those that lie among the entities, each with the layer that it goes over.
        self.layered: dict[int, list[tuple[int, Draw]]] = {}

    @property
    def is_animated(self) -> bool:
        return self._showing is not None and self._showing.is_animated

    def update(self, moment: Moment, framing: Framing, project: Project) -> None:
        if moment.drawing is not self._staging.shapes:
            self._staging, self._built_for = Staging(moment.drawing, self._notices), None
        viewport = framing.viewport
        shots = framing.shots if self._staging.world else []
        scales = list(dict.fromkeys(shot.scale for shot in shots))
        with np.errstate(all="ignore"):  # the shader leaves out what is not finite
            if (wanted := (viewport, scales, self._revisions())) != self._built_for:
                self._build(viewport, scales)
                self._built_for = wanted
            # `Pane` in shapes.wgsl. The picture is last, and covers no camera's.
            panes = [
                (*shot.box, *shot.origin, shot.scale, len(shots), *shot.slip, 0, 0)
                for shot in shots
            ]
            panes.append(
                (0, 0, 0, 0, viewport.x, viewport.y, viewport.scale, len(shots), 0, 0, 0, 0)
            )
            self._panes.write(np.array(panes, np.float32))
            settings = self._staging.settings(moment, framing.move_max, project)
            self._settings.write(settings)
            from_buffers = self._from_buffers(moment, settings)
        self.draws, self.layered = [], {}
        for pane, shot in enumerate(shots):
            self._add_draws(self._spans[shot.scale], pane, shot.box, from_buffers)
        self._add_draws(self._spans[None], len(shots), None, from_buffers)

    def close(self) -> None:
        if self._showing:
            self._showing.close()

    def look_for_faults(self) -> None:
        if self._showing:
            self._showing.look_for_faults()

    def load_font(self, name: str) -> None:
        self._open_typesetter().fonts.family((name,))

    def _from_buffers(self, moment: Moment, settings: np.ndarray) -> Mapping[int, "Shown"]:
        staging = self._staging
        if self._showing is None:
            if not staging.uses_buffers:
                return {}
            from tickwork.services.render.computed.showing import Showing  # few games need it

            self._showing = Showing(self._gpu, self._is_pixel_art, self._notices, self._beat)
        rows = settings.take(staging.setting_numbers.take(staging.from_buffers), axis=0)
        wanted = dict(zip(staging.from_buffers, rows, strict=True))
        return self._showing.update(moment, wanted, self._regions, self._panes.buffer)

    def _add_draws(
        self, spans: list[_Span], pane: int, box: Box | None, from_buffers: Mapping[int, "Shown"]
    ) -> None:
        glyphs = (self._typesetter or self._images).atlas.view
        resources = glyphs, self._panes.buffer, self._settings.buffer, self._edges.buffer
        for start, end, blend in spans:
            if blend >= 0:
                quads = self._instances, start, end, 4 * pane
                self.draws.append(Draw(_PROGRAM, resources, *quads, BLENDS[blend], box))
            elif shown := from_buffers.get(-1 - blend):
                draw = shown.draw._replace(first_vertex=4 * pane, scissor=box)
                if shown.layer is None or box is None:
                    self.draws.append(draw)
                else:
                    self.layered.setdefault(pane, []).append((shown.layer, draw))

    def _revisions(self) -> tuple[int, ...]:
        fonts = self._typesetter.fonts.revision if self._typesetter else 0
        return self._images.revision, self._panels.revision, fonts

    def _build(self, viewport: Viewport, scales: list[float]) -> None:
        regions = self._regions = self._lease.hold(self._staging.image_names)
        layers = self._layers(viewport, scales, regions)
        if self._typesetter and self._typesetter.overflowed:
            self._typesetter.clear()  # the atlas keeps only what this drawing needs
            layers = self._layers(viewport, scales, regions)
        if self._typesetter and self._typesetter.overflowed:
            self._notices.say(
                "Some text is left out, as its glyphs do not fit. Use fewer large sizes."
            )
        self._spans, start = {}, 0
        for scale, (_, blends) in layers.items():
            cuts = [0, *(np.flatnonzero(blends[1:] != blends[:-1]) + 1).tolist(), len(blends)]
            self._spans[scale] = [
                _Span(start + first, start + last, int(blends[first]))
                for first, last in pairwise(cuts)
                if last > first
            ]
            start += len(blends)
        rows = [run.rows for run in layers.values()]
        self._instances.write(np.concatenate(rows) if scales else rows[0])
        self._edges.write(np.concatenate(self._edge_parts))

    def _layers(
        self, viewport: Viewport, scales: list[float], regions: Mapping[str, Region]
    ) -> dict[float | None, _Run]:
        staging, self._edge_parts = self._staging, [np.zeros((1, 4), np.float32)]
        layers: dict[float | None, _Run] = {
            scale: self._layer(staging.world, scale, regions) for scale in scales
        }
        layers[None] = self._layer(staging.picture, viewport.scale, regions)
        if viewport.bars():  # last, so that they hide whatever pokes out of the game's area
            both = zip(layers[None], _bars(viewport), strict=True)
            layers[None] = _Run._make(map(np.concatenate, both))
        return layers

    def _layer(self, layer: Layer, scale: float, regions: Mapping[str, Region]) -> _Run:
        parts = []
        for kind, (indices, shapes) in layer.items():
            self._beat()
            owners, rows = self._quads(kind, shapes, scale, regions)
            rows.view(np.uint32)[:, COLOR] = column(shapes, "color", np.uint32).take(owners)
            parts.append(Quads(indices.take(owners), rows))
        owners, rows = joined(parts)
        if (owners[1:] < owners[:-1]).any():
            order = owners.argsort(kind="stable")
            owners, rows = owners.take(order), rows.take(order, axis=0)
        settings = self._staging.setting_numbers.take(owners)
        rows.view(np.uint32)[:, KIND] |= settings << SETTING_SHIFT
        blends = self._staging.blends.take(settings)
        if self._staging.from_buffers:
            blends = np.where(np.isin(owners, self._staging.from_buffers), -1 - owners, blends)
        return _Run(rows, blends)

    def _quads(
        self,
        kind: type[AnyShape],
        shapes: Sequence[Any],
        scale: float,
        regions: Mapping[str, Region],
    ) -> Quads:
        match kind:
            case drawing.Text:
                return self._open_typesetter().quads(shapes, scale)
            case drawing.Rect:
                return figures.rects(shapes, scale)
            case drawing.Circle:
                return figures.circles(shapes, scale)
            case drawing.Lines:
                return figures.lines(shapes, scale)
            case drawing.Image:
                return panels.images(shapes, scale, regions)
            case drawing.Panel:
                return self._panels.quads(shapes, scale, regions)
            case drawing.Points | drawing.Pixels:
                return quads(np.arange(len(shapes)), BOX, 0)
        bands, edges = figures.polygons(shapes, scale, sum(map(len, self._edge_parts)))
        self._edge_parts.append(edges)
        return bands

    def _open_typesetter(self) -> "Typesetter":
        if self._typesetter is None:
            from tickwork.services.render.text import Typesetter  # font libraries are slow to load

            self._typesetter = Typesetter(self._gpu, self._loader, self._notices, self._beat)
        return self._typesetter


def _bars(viewport: Viewport) -> _Run:
    boxes = np.array(viewport.bars())
    near = boxes[:, :2] - (viewport.x, viewport.y)
    bars = quads(np.zeros(len(boxes), np.intp), BOX, np.hstack((near, near + boxes[:, 2:])))
    bars.rows.view(np.uint32)[:, COLOR] = _BLACK
    return _Run(bars.rows, np.zeros(len(boxes), np.intp))
