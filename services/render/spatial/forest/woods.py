"""From the world's scatters, by way of their models and sheets, to what can be drawn."""

from collections.abc import Mapping
from math import dist

from tickwork.messages.scatter import SentScatter
from tickwork.services.render.latest import Latest
from tickwork.services.render.playback import Columns
from tickwork.services.render.spatial.forest.lists import Lists
from tickwork.services.render.spatial.forest.marks import Marks
from tickwork.services.render.spatial.forest.plots import Plot, Plots
from tickwork.services.render.spatial.forest.sheets import Sheets
from tickwork.services.render.spatial.forest.species import tables_of, wants_card
from tickwork.services.render.spatial.meshes.store import Stored
from tickwork.services.render.spatial.sight import TRANSFORM, Sight
from tickwork.services.render.spatial.studio import Studio

# With less detail, cards are nearer, but the machine is likely to be short of memory and time.
_FINE_DETAIL = 0.5
_ORBIT = "Orbit.target", "Orbit.distance", "Orbit.drawn_in", *TRANSFORM[:3]
# In metres. The camera is drawn part of the way from its last place.
_SAME_PLACE, _FOCUS_MAX = 4.0, 50.0


class Woods:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._record = studio, studio.uniform("forest", "woods")
        studio.resources["leaf_sampler"] = studio.device.create_sampler(
            mag_filter="linear",
            min_filter="linear",
            address_mode_u="repeat",
            address_mode_v="repeat",
        )
        self._plots, self._sheets = Plots(studio), Sheets(studio)
        self._models, self._lists = Latest(self._own_models), Latest(self._make_lists)
        self._marks = Latest(self._make_marks)
        self._held: dict[str, Stored] = {}
        self._last: Lists | None = None

    def follow(self, sight: Sight) -> tuple[Lists | None, Marks | None]:
        plots, self._names = self._plots, sight.moment.names
        plots.follow(sight.moment.scatters)
        self._record["focus"] = _focus(sight)
        stored = sight.shared["store"].hold("forest", plots.models)
        models = self._models(plots.models, stored, self._studio.quality.detail > _FINE_DETAIL)
        lists = self._last = self._lists(plots.shown, models, self._sheets.baked)
        marks = self._marks(lists, sight.columns("PlacementOutline"), sight.moment.scatters)
        return (None, None) if sight.shared.get("ground_is_loading") else (lists, marks)

    def _own_models(
        self, names: frozenset[str], stored: Mapping[str, Stored], is_fine: bool
    ) -> dict[str, Stored]:
        models = {name: stored[name] for name in sorted(names) if name in stored}
        self._sheets.want(filter(wants_card, models.values()), is_fine)
        self._record["texels"] = self._sheets.cell_texels
        # Another part's models come and go too.
        self._held = self._held if models == self._held else models
        return self._held

    def _make_lists(
        self, plots: list[Plot], models: dict[str, Stored], baked: dict[Stored, int]
    ) -> Lists | None:
        # Without its sheet, a forest would be drawn as meshes to the horizon.
        waiting = self._sheets.layers.keys() - baked.keys()
        ready = {name: model for name, model in models.items() if model not in waiting}
        if not (plots and ready):
            return None
        tables = tables_of(plots, ready, baked)
        if not (len(tables.chunks) and len(tables.runs)):
            return None
        return Lists(self._studio, self._record, tables, bool(baked), self._last)

    def _make_marks(
        self, lists: Lists | None, outlines: Columns, _scatters: Mapping[int, SentScatter]
    ) -> Marks | None:
        if not (lists and len(outlines["id"])):
            return None
        marks = Marks(self._studio, lists, self._plots.shown, outlines, self._names)
        self._record["marks"] = marks.count
        return marks if marks.count else None


def _focus(sight: Sight) -> float:
    """How far ahead the camera's target is, if it orbits one."""
    orbits, eye = sight.columns("Orbit"), sight.camera.eye.tolist()
    columns = (orbits[key].tolist() for key in _ORBIT if len(orbits["id"]))
    for target, metres, drawn_in, *place in zip(*columns, strict=True):
        if target >= 0 and dist(place, eye) < _SAME_PLACE and metres - drawn_in > 0:
            return float(min(metres - drawn_in, _FOCUS_MAX))
    return 0.0
