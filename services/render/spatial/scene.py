"""The order of the 3D picture's passes."""

from collections.abc import Callable
from math import cos, sin
from typing import Any

import numpy as np

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.notices import Notices
from tickwork.messages.quality import Quality
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.loader import Loader
from tickwork.services.render.playback import Moment
from tickwork.services.render.spatial.forest.part import Forest
from tickwork.services.render.spatial.grass.part import Grass
from tickwork.services.render.spatial.land.part import Land
from tickwork.services.render.spatial.light.part import Light
from tickwork.services.render.spatial.meshes.part import Meshes
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Drawing, Passes
from tickwork.services.render.spatial.pins import pinned_shares
from tickwork.services.render.spatial.post.part import Post
from tickwork.services.render.spatial.shadows.part import Shadows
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
from tickwork.services.render.spatial.water.part import Water
from tickwork.services.render.viewport import Size

# Shaders get the seconds of play less whole multiples of this, which keeps them precise.
_CLOCK_SECONDS = 3600
_CALM = {"strength": 0.3, "yaw": 0.0}


class Scene:
    def __init__(
        self, gpu: Gpu, loader: Loader, notices: Notices, beat: Callable[[], None], quality: Quality
    ) -> None:
        self.studio = studio = Studio(gpu, loader, notices, beat, quality)
        self._frame, self._views = studio.uniform("shared", "frame"), make_views(studio)
        self.light, self.land, self.water = Light(studio), Land(studio), Water(studio)
        self.shadows, self.meshes, self.forest = Shadows(studio), Meshes(studio), Forest(studio)
        self.grass, self.post = Grass(studio), Post(studio)
        # Each may use what those before it share.
        self._all: list[Part] = [self.light, self.land, self.water, self.shadows]
        self._all += [self.meshes, self.forest, self.grass, self.post]
        # What is likely to hide the most comes first.
        self._drawn: list[Part] = [self.meshes, self.forest, self.grass, self.land]
        # Of the last picture, by pass.
        self.draws: dict[str, int] = {}
        self._stopwatch = Stopwatch(gpu)
        self._firsts: dict[str, Any] = {}

    def update(self, moment: Moment, camera_row: int, size: Size) -> None:
        camera, quality = camera_of(moment, camera_row), self.studio.quality
        seconds, self._firsts = moment.exact_tick / TICKS_PER_SECOND, self._firsts.copy()
        self._sight = sight = Sight(moment, camera, self._views, seconds, firsts=self._firsts)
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

    def paint(self, encoder: Any) -> Any:
        """The view of a texture of sRGB bytes, which the encoder's commands will fill."""
        sight, passes = self._sight, Passes(self.studio, self._stopwatch, encoder)
        with passes.computing("prepare") as work:
            for part in self._all:
                part.prepare(work, sight)
        self.shadows.record(passes, sight, self._draw)
        self.forest.record(passes, sight)
        if (mirror := self._views[MIRROR]).is_on:
            self._draw_surfaces(passes, mirror, "mirror", "mirror")
        main = self._views[MAIN]
        self._draw_surfaces(passes, main, "prepass", "surfaces")
        if mirror.is_on:
            with passes.computing("mirror", mirror) as work:
                self.light.shade(work, sight)
        self.post.occlude(passes, sight)
        with passes.computing("light", main) as work:
            self.light.shade(work, sight)
        lit = self.water.cover(passes, sight)
        if self._has_any("blended"):
            with passes.drawing("blended", main, [lit], keeps=[lit]) as drawing:
                self._draw(drawing, main, "blended")
        lit = self.meshes.rims.record(passes, main, self._drawn, lit)
        picture = self.post.finish(passes, sight, lit)
        self._stopwatch.stop(passes.encoder)
        self.studio.upload()
        self.draws = passes.draws
        return picture

    def rehearse(self, compiled: Callable[[], None]) -> None:
        """Paint for nobody, with every pass that play may need, and a call for each new shader."""
        self.studio.compiled = compiled
        self.water.rehearse(self._sight)
        self.paint(encoder := self.studio.device.create_command_encoder())
        self.studio.submit(encoder)
        self.studio.compiled = None

    def times_ms(self) -> dict[str, float]:
        """The GPU's time by pass, for the first picture after the last call."""
        times = self._stopwatch.read()
        self._stopwatch.start()
        return times

    def shares_of(self, ids: np.ndarray, points: np.ndarray) -> np.ndarray:
        return pinned_shares(self._sight, ids, points)

    def _draw_surfaces(self, passes: Passes, view: View, prepass: str, name: str) -> None:
        depths, colors = view.resources["depths"], [view.resources[each] for each in SURFACES]
        # Clearing can cost as much as drawing, and the depth says which samples are stale.
        keeps = [*colors]
        if view.index == MAIN and self.land.lay(passes, view):
            keeps.append(depths)
        if self._has_any("prepass"):
            with passes.drawing(prepass, view, depth=depths, keeps=keeps) as drawing:
                self._draw(drawing, view, "prepass")
            keeps.append(depths)
        with passes.drawing(name, view, colors, depths, keeps) as drawing:
            self._draw(drawing, view, "surface")

    def _has_any(self, phase: Phase) -> bool:
        return self.studio.is_rehearsing or any(part.draws_in(phase) for part in self._drawn)

    def _draw(self, drawing: Drawing, view: View, phase: Phase) -> None:
        drawing.view = view
        for part in self._drawn:
            part.draw(drawing, view, phase)
