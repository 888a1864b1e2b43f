"""The order of the 3D picture's passes."""

from collections.abc import Callable
from importlib import import_module
from math import cos, sin
from typing import Any

import numpy as np

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.notices import Notices
from tickwork.messages.quality import Quality
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.loader import Loader
from tickwork.services.render.playback import Moment
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Drawing, Passes
from tickwork.services.render.spatial.pins import pinned_shares
from tickwork.services.render.spatial.sight import Sight, camera_of
from tickwork.services.render.spatial.stopwatch import Stopwatch
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import (
    MAIN,
    MIRROR,
    SURFACES,
    Phase,
    View,
    make_views,
    perspective,
)
from tickwork.services.render.viewport import Size

# Shaders get the seconds of play less whole multiples of this, which keeps them precise.
_CLOCK_SECONDS = 3600
_CALM = {"strength": 0.3, "yaw": 0.0}
_ORDER = "light land water shadows meshes forest grass post"


class Scene:
    def __init__(
        self, gpu: Gpu, loader: Loader, notices: Notices, beat: Callable[[], None], quality: Quality
    ) -> None:
        self.studio = studio = Studio(gpu, loader, notices, beat, quality)
        self._frame, self._views = studio.uniform("shared", "frame"), make_views(studio)
        self.parts: dict[str, Any] = {}
        for name in _ORDER.split():
            try:
                module = import_module(f"{__package__}.{name}.part")
            except ModuleNotFoundError as error:
                if not f"{__package__}.{name}.part".startswith(error.name or "?"):
                    raise
                continue
            self.parts[name] = getattr(module, name.title())(studio)
        self._all: list[Part] = list(self.parts.values())
        self._drawn = [
            self.parts[n] for n in ("meshes", "forest", "grass", "land") if n in self.parts
        ]
        # Of the last picture, by pass.
        self.draws: dict[str, int] = {}
        self._stopwatch = Stopwatch(gpu)

    def update(self, moment: Moment, camera_row: int, size: Size) -> None:
        camera, quality = camera_of(moment, camera_row), self.studio.quality
        self._sight = sight = Sight(
            moment, camera, self._views, moment.exact_tick / TICKS_PER_SECOND
        )
        for view in self._views:
            view.is_on = False
        width, height = (max(round(side * quality.scale), 1) for side in size)
        to_clip = perspective(camera.eye, camera.turn, camera.fov, size[0] / size[1], camera.near)
        sight.main.aim(to_clip, camera.eye, (width, height))
        sight.main.fit_textures(self.studio, quality.samples)
        for part in self._all:
            part.update(sight)
        wind, frame = sight.first("Wind") or _CALM, self._frame
        frame["eye"], frame["seconds"] = camera.eye, sight.seconds % _CLOCK_SECONDS
        frame["wind"] = sin(wind["yaw"]), cos(wind["yaw"]), min(max(wind["strength"], 0.0), 4.0)
        frame["views_on"] = sum(view.is_on << view.index for view in self._views)
        frame["lag"], frame["ticks"], frame["detail"] = moment.lag, moment.ticks, quality.detail

    def paint(self) -> Any:
        """The view of a texture of sRGB bytes, which the GPU is now filling."""
        sight, passes, parts = self._sight, Passes(self.studio, self._stopwatch), self.parts
        with passes.computing("prepare") as work:
            for part in self._all:
                part.prepare(work, sight)
        if "shadows" in parts:
            parts["shadows"].record(passes, sight, self._draw)
        if (mirror := self._views[MIRROR]).is_on:
            self._draw_surfaces(passes, mirror, "mirror", "mirror")
            with passes.computing("mirror", mirror) as work:
                parts["light"].shade(work, sight)
        main = self._views[MAIN]
        self._draw_surfaces(passes, main, "prepass", "surfaces")
        parts["post"].occlude(passes, sight)
        with passes.computing("light", main) as work:
            parts["light"].shade(work, sight)
        lit = parts["water"].cover(passes, sight) if "water" in parts else main.resources["lit"]
        if self._has_any("blended"):
            with passes.drawing("blended", main, [lit], keeps=[lit]) as drawing:
                self._draw(drawing, main, "blended")
        lit = parts["meshes"].rims.record(passes, main, self._drawn, lit)
        picture = parts["post"].finish(passes, sight, lit)
        self._stopwatch.stop(passes.encoder)
        self.studio.submit(passes.encoder)
        self.draws = passes.draws
        return picture

    def rehearse(self, compiled: Callable[[], None]) -> None:
        """Paint for nobody, with a call after each shader that it has to compile."""
        self.studio.compiled = compiled
        self.paint()
        self.studio.compiled = None

    def times_ms(self) -> dict[str, float]:
        """The GPU's time by pass, for the first picture after the last call."""
        times = self._stopwatch.read()
        self._stopwatch.start()
        return times

    def shares_of(self, ids: np.ndarray, points: np.ndarray) -> np.ndarray:
        return pinned_shares(self._sight, ids, points)

    def _draw_surfaces(self, passes: Passes, view: View, prepass: str, name: str) -> None:
        depths, keeps = view.resources["depths"], []
        if self._has_any("prepass"):
            keeps = [depths]
            with passes.drawing(prepass, view, depth=depths) as drawing:
                self._draw(drawing, view, "prepass")
        colors = [view.resources[each] for each in SURFACES]
        with passes.drawing(name, view, colors, depths, keeps) as drawing:
            self._draw(drawing, view, "surface")

    def _has_any(self, phase: Phase) -> bool:
        return any(part.draws_in(phase) for part in self._drawn)

    def _draw(self, drawing: Drawing, view: View, phase: Phase) -> None:
        drawing.view = view
        if view.scissor:
            drawing.raw.set_scissor_rect(*view.scissor)
        for part in self._drawn:
            part.draw(drawing, view, phase)
