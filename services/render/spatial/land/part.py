"""Follows the world's terrain, and bakes again whatever a change has left stale."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tickwork.content.land import description
from tickwork.content.land.forms import COVERS_MAX
from tickwork.content.land.ground import Ground, ground_of
from tickwork.messages.errors import suggest
from tickwork.services.render.latest import Latest
from tickwork.services.render.loader import Read
from tickwork.services.render.playback import Columns
from tickwork.services.render.spatial.land.covers import WHITE, Cover, Source, covers_of
from tickwork.services.render.spatial.land.maps import Maps, no_ground
from tickwork.services.render.spatial.land.palette import Palette, load_swatches
from tickwork.services.render.spatial.land.patches import Patches, node_bounds
from tickwork.services.render.spatial.land.patterns import PATTERNS
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Computing, Drawing, Passes
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.sight import Sight, transforms
from tickwork.services.render.spatial.studio import Resources, Studio
from tickwork.services.render.spatial.views import MAIN, Phase, View
from tickwork.services.render.spatial.wanted import Wanted

_KINDS = "Terrain", "Landform", "Cover", "Grass"
# The shade is baked for the light's direction rounded to one part in this many.
_SUN_STEPS = 1024
_OVERHEAD = 0.0, 1.0, 0.0
_DRESS = Kernel("land", "dress_land")


class _Asked(NamedTuple):
    land: description.Land
    covers: tuple[Cover, ...]
    sources: tuple[Source, ...]
    blades: int


class _Held(NamedTuple):
    ground: Ground
    maps: Maps
    patches: Patches


class Land(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._form = studio.uniform("shared", "terrain")
        self._numbers = studio.uniform("land", "palette")
        self._asked = Latest(partial(_asked, studio))
        self._shape = Wanted(studio.loader, partial(_load, studio), partial(_hold, studio))
        self._palette: Wanted[tuple[Source, ...], Any, Palette] = Wanted(
            studio.loader,
            lambda sources, read: load_swatches(sources, studio.loader.files, read),
            partial(Palette, studio),
        )
        self._nothing: Resources = no_ground(studio)
        studio.resources["land_surfaces"] = _surfaces(studio, (1, 1, 2))
        self._bound: Resources = {}
        self.held: _Held | None = None
        # What the covers and the shade are baked for, or will be in this picture.
        self._dress: tuple[Any, ...] = ()
        self._shores: bytes | None = None
        self._shade: tuple[Any, ...] = ()
        self._show(None, {})

    def update(self, sight: Sight) -> None:
        asked = self._asked(sight.moment.names, *map(sight.columns, _KINDS))
        self._shape.want(asked and asked.land)
        self._palette.want(asked and asked.sources)
        held, palette = self._shape.value, self._palette.value
        if not (asked and held and palette):
            if self.held:
                self._show(None, {})
        elif self._palette.key == asked.sources and self._dress != (held, palette, asked[1:]):
            self._show(held, held.maps.resources | palette.resources)
            palette.fill(self._numbers, asked.covers, list(held.ground.paint), asked.blades)
            self._dress = held, palette, asked[1:]
        sight.shared["ground"] = self.held and self.held.ground
        sight.shared["ground_is_loading"] = self._shape.is_loading or self._palette.is_loading

    def _show(self, held: _Held | None, resources: Resources) -> None:
        for name in self._bound:
            del self.studio.resources[name]
        self._bound = self._nothing | resources
        self.studio.resources.update(self._bound)
        self.held, self._dress, self._shores, self._shade = held, (), None, ()
        self._form[...] = 1.0, 0.0, 0.0, 1.0, _OVERHEAD, False
        if held:
            ground, form = held.ground, self._form
            lowest = min(ground.lowest, ground.surroundings.lowest)
            form["size"], form["cells"], form["lowest"] = ground.size, ground.cells, lowest
            form["span"] = max(ground.highest, ground.surroundings.highest, lowest + 1) - lowest

    def prepare(self, work: Computing, sight: Sight) -> None:
        if not self.held:
            return
        maps, light = self.held.maps, sight.light_direction
        maps.bake_outline(work)
        if (shores := _shores(sight)) != self._shores:
            self._shores = shores
            maps.bake_covers(work)
        self._form["has_shade"] = has_shade = light is not None and self.studio.quality.cascades > 0
        way = _OVERHEAD if light is None else light.tolist()
        self._form["sun"] = sun = [round(part * _SUN_STEPS) / _SUN_STEPS for part in way]
        if has_shade and (shade := (sun, self.studio.quality.shadow_size)) != self._shade:
            self._shade = shade
            maps.bake_shade(work)
        self.held.patches.choose(work)

    def draw(self, drawing: Drawing, view: View, phase: Phase) -> None:
        if self.held and view.index != MAIN and phase in ("surface", "shadow"):
            self.held.patches.draw(drawing, view, phase)

    def lay(self, passes: Passes, view: View) -> bool:
        """Begin the main view's depths with the land, if there is any, and work out its surface."""
        if not self.held:
            view.resources.pop("land_surfaces", None)
            return False
        size, old = (*view.size, min(view.samples, 2)), view.resources.get("land_surfaces")
        if not old or old.texture.size != size:
            view.resources["land_surfaces"] = _surfaces(self.studio, size)
        with passes.drawing("land", view, depth=view.resources["depths"]) as drawing:
            self.held.patches.draw(drawing, view, "prepass")
        with passes.computing("land", view) as work:
            work.run(_DRESS, view.size)
        return True


def _surfaces(studio: Studio, size: tuple[int, int, int]) -> Any:
    return studio.texture(size, "rgba32uint").texture.create_view(dimension="2d-array")


def _shores(sight: Sight) -> bytes:
    """It changes when the water does, which may be between ticks."""
    water = sight.columns("Water")
    if not len(water["id"]):
        return b""
    parts = transforms(sight.moment, "Water"), water["Water.radius_x"], water["Water.radius_z"]
    return b"".join(part.tobytes() for part in parts)


def _load(studio: Studio, land: description.Land, read: Read) -> tuple[Ground, np.ndarray]:
    ground = ground_of(land, studio.loader.files, read)
    return ground, node_bounds(ground)


def _hold(studio: Studio, loaded: tuple[Ground, np.ndarray]) -> _Held:
    return _Held(loaded[0], Maps(studio, loaded[0]), Patches(studio, loaded[1]))


def _asked(studio: Studio, names: Sequence[str], *views: Columns) -> _Asked | None:
    terrains, forms, cover_rows, grass = views
    if (land := description.land_of(terrains, forms, names)) is None:
        return None
    covers = covers_of(cover_rows, names, land.relief)
    for fault in _faults(land, covers, len(forms["id"]), len(cover_rows["id"])):
        studio.notices.say(fault)
    blades = int(grass["Grass.color"][grass["id"].argmin()]) if len(grass["id"]) else WHITE
    return _Asked(land, covers, tuple(cover.source for cover in covers), blades)


def _faults(
    land: description.Land, covers: Sequence[Cover], form_count: int, cover_count: int
) -> list[str]:
    limits = (
        (form_count, description.LANDFORMS_MAX, "landforms"),
        (cover_count, COVERS_MAX, "covers"),
    )
    names = [cover.name for cover in covers]
    return [
        *(f"Only the first {most} {what} count." for count, most, what in limits if count > most),
        *(
            f"Landform: there is no cover named {name[:200]!r}. {suggest(name, names)}"
            for name in sorted({form.cover for form in land.forms} - {"", *names})
        ),
        *(
            f"Cover: there is no pattern {name[:200]!r}. {suggest(name, PATTERNS)}"
            for name in sorted({cover.pattern for cover in covers} - {"", *PATTERNS})
        ),
    ]
