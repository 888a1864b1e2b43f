"""Draws every entity that has a `Transform` and a `Model`, with a few draws for each view."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from tickwork.services.render.latest import Latest
from tickwork.services.render.playback import Columns
from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.meshes import looks, roster
from tickwork.services.render.spatial.meshes.rims import Rims
from tickwork.services.render.spatial.meshes.roster import FOLDER, RIM, Roster
from tickwork.services.render.spatial.meshes.store import Kind, Store, Stored
from tickwork.services.render.spatial.part import Part
from tickwork.services.render.spatial.passes import Computing, Drawing
from tickwork.services.render.spatial.programs import Kernel, Shader
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import VIEWS_MAX, Phase, View

ENTITIES_MAX = 2**20
_INSTANCE_BYTES, _DRAW_BYTES = dtype_of(library(FOLDER), "Instance").itemsize, 20
_PLACE, _LIST, _MEASURE, _SORT = (
    Kernel(FOLDER, entry)
    for entry in ("place_instances", "list_batches", "measure_panes", "sort_panes")
)
_LIST_THREADS = 64
_CUT = Shader(FOLDER, "masked_vertex", "cut_pixel", "none")
_MAPPED = Shader(FOLDER, "mapped_vertex", "mapped_pixel")
_PANES = Shader(FOLDER, "pane_vertex", "pane_pixel", blend="over")
# Each phase's draws: the first kind of batch, the last, and the shader.
_DRAWS: dict[Phase, list[tuple[int, int, Shader]]] = {
    "shadow": [
        (Kind.PLAIN, Kind.SHEET, Shader(FOLDER, "depth_vertex", cull="none")),
        (Kind.CUT, Kind.CUT, _CUT),
    ],
    "prepass": [(Kind.CUT, Kind.CUT, _CUT)],
    "surface": [
        (Kind.PLAIN, Kind.PLAIN, Shader(FOLDER, "bare_vertex", "bare_pixel")),
        (Kind.SOLID, Kind.SOLID, _MAPPED),
        (Kind.SHEET, Kind.SHEET, _MAPPED._replace(cull="none")),
        (Kind.CUT, Kind.CUT, _MAPPED._replace(cull="none", depth="equal")),
    ],
    "outline": [(RIM, RIM, _CUT._replace(fragment="rim_pixel"))],
}
_NO_NAMES = frozenset[str]()


class Meshes(Part):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.store, self.rims = Store(studio), Rims(studio)
        self._census = studio.uniform(FOLDER, "census")
        self._names, self._looks = Latest(_names_in), Latest(self._send_looks)
        self._keys, self._roster = Latest(self._keys_now), Latest(self._send_roster)
        self._motions = Latest(self._send_motions)
        self._last_keys = np.zeros(0, np.int64)
        self._is_posed = self._glows = False
        # The shader, first batch and count of batches of each draw that has any.
        self._draws: dict[Phase, list[tuple[Shader, int, int]]] = {}
        self.roster: Roster | None = None

    def update(self, sight: Sight) -> None:
        sight.shared["store"] = store = self.store
        store.tidy(sight.seconds)
        view, names = sight.columns("Model"), sight.moment.names
        count = len(view["id"])
        if count > ENTITIES_MAX:
            cause = f"more than {ENTITIES_MAX:,} entities have a Model"
            self.studio.notices.say(f"no models are drawn, as {cause}. Scatter them instead.")
        is_drawn = 0 < count <= ENTITIES_MAX
        wanted = self._names(view["Model.name"], names) if is_drawn else _NO_NAMES
        models, poses = store.hold("meshes", wanted), store.rigs.update(sight)
        if not is_drawn:
            self.roster = None
            return
        own, rims = map(view.get, looks.LOOK_COLUMNS), sight.columns("Outline")
        found = self._looks(poses, *own, *map(rims.get, looks.OUTLINE_COLUMNS))
        keys = self._keys(found, view["Model.name"], view["Model.hidden"], view["Transform.scale"])
        self.roster = self._roster(keys, names, models, self._is_posed, self._glows)
        self._motions(view, sight.moment.before.get("Model", view) if sight.moment.lag else view)

    def prepare(self, work: Computing, sight: Sight) -> None:
        if not self.roster or not len(self.roster.members):
            return
        work.expect(_MEASURE, _SORT)
        self.store.rigs.prepare(work)
        work.run(_PLACE, (len(self.roster.members),))
        if batches := len(self.roster.batches):
            work.run(_LIST, (batches * _LIST_THREADS, VIEWS_MAX))
        if panes := len(self.roster.panes):
            work.run(_MEASURE, (panes,))
            work.run(_SORT, (panes,))

    def draws_in(self, phase: Phase) -> bool:
        return bool(self.roster and self._draws.get(phase))

    def draw(self, drawing: Drawing, view: View, phase: Phase) -> None:
        if self.roster and self.studio.is_rehearsing:
            drawing.expect(*self._shaders(phase))
        if not self.roster or not (draws := self._draws.get(phase)):
            return
        drawing.raw.set_index_buffer(self.store.indices, "uint32")
        records, start = self.studio.resources["mesh_draws"], view.index * len(self.roster.batches)
        for shader, first, count in draws:
            drawing.use(shader)
            drawing.indexed_indirect(records, start + first, count)

    def _shaders(self, phase: Phase) -> list[Shader]:
        """For every kind of batch, since a model of another kind may be spawned."""
        assert self.roster
        glows = (self._glows or self.roster.glows) and phase == "surface"
        shaders = [_PANES] if phase == "blended" else [each[2] for each in _DRAWS[phase]]
        return [_variant(shader, self._is_posed, glows) for shader in shaders]

    def _send_looks(self, poses: np.ndarray, *columns: np.ndarray) -> np.ndarray:
        self._send("mesh_looks", found := looks.looks_of(poses, *columns))
        self._is_posed, self._glows = bool(poses.any()), bool(found["glow"].any())
        return found

    def _keys_now(self, *columns: np.ndarray) -> np.ndarray:
        """The same object if they are equal, as when only colours or sizes change."""
        if not np.array_equal(keys := looks.keys_of(*columns), self._last_keys):
            self._last_keys = keys
        return self._last_keys

    def _send_motions(self, now: Columns, before: Columns) -> None:
        self._send("mesh_motions", looks.motions_of(now, before))

    def _send_roster(
        self,
        keys: np.ndarray,
        names: Sequence[str],
        models: dict[str, Stored],
        is_posed: bool,
        glows: bool,
    ) -> Roster:
        made = roster.roster_of(keys, names, models)
        if not made.is_whole:
            self.studio.notices.say(
                f"some models are not drawn. The limits are {roster.PANES_MAX:,} see-through parts "
                f"and {roster.SLOTS_MAX:,} others. Use fewer entities, materials or levels."
            )
        for name in ("members", "groups", "batches", "panes"):
            self._send(f"mesh_{name}", getattr(made, name))
        members, batches, panes = len(made.members), len(made.batches), len(made.panes)
        self._census[...] = len(keys), members, batches, made.slots, panes
        self._fit("mesh_instances", members * _INSTANCE_BYTES)
        self._fit("mesh_marks", members * 4)
        self._fit("mesh_lists", VIEWS_MAX * made.slots * 4)
        self._fit("pane_distances", panes * 4)
        self._fit("mesh_draws", (VIEWS_MAX * batches + 2 * panes) * _DRAW_BYTES)
        self._draws = _draws_of(made, is_posed, glows or made.glows)
        return made

    def _send(self, name: str, rows: np.ndarray) -> None:
        self._fit(name, rows.nbytes)
        if rows.size:
            self.studio.queue.write_buffer(self.studio.resources[name], 0, rows.view(np.uint8))

    def _fit(self, name: str, size: int) -> None:
        old, size = self.studio.resources.get(name), max(size, 256)
        if not (old and size <= old.size <= 4 * size):
            roomy = min(size * 3 // 2, ENTITIES_MAX * _INSTANCE_BYTES)
            self.studio.resources[name] = self.studio.buffer(roomy, "STORAGE|INDIRECT|COPY_SRC")


def _names_in(column: np.ndarray, names: Sequence[str]) -> frozenset[str]:
    return frozenset(names[index] for index in np.unique(column).tolist() if index)


def _draws_of(
    made: Roster, is_posed: bool, glows: bool
) -> dict[Phase, list[tuple[Shader, int, int]]]:
    starts = made.starts
    draws = {
        phase: [
            (_variant(shader, is_posed, glows and phase == "surface"), starts[first], count)
            for first, last, shader in wanted
            if (count := starts[last + 1] - starts[first])
        ]
        for phase, wanted in _DRAWS.items()
    }
    if len(made.panes):
        first = VIEWS_MAX * len(made.batches)
        draws["blended"] = [(_variant(_PANES, is_posed), first, 2 * len(made.panes))]
    return draws


@cache
def _variant(shader: Shader, is_posed: bool, glows: bool = False) -> Shader:
    """A software adapter pays for a branch that is never taken."""
    return shader._replace(prelude=f"const IS_POSED = {str(is_posed).lower()};", glows=glows)
