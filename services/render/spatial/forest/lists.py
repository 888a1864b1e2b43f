"""What each view draws of the forest, which the GPU works out afresh for every picture."""

import numpy as np

from tickwork.services.render.spatial.forest.records import FOLDER, constant, record, uploaded
from tickwork.services.render.spatial.forest.species import Tables
from tickwork.services.render.spatial.passes import Computing, Drawing
from tickwork.services.render.spatial.programs import Kernel, Shader
from tickwork.services.render.spatial.studio import Resources, Studio
from tickwork.services.render.spatial.views import VIEWS_MAX, Phase, View

# Of all views together. Past it, the last views lose their farthest.
LISTED_MAX = 2**20
_CHUNKS, _PLANTS, _ALLOT, _DRAWS = (
    Kernel(FOLDER, name) for name in ("pick_chunks", "pick_plants", "allot", "write_draws")
)
_CUT_DEPTH = Shader(FOLDER, "cut_vertex", "cut_depth", cull="none")
_CUT_SHADOW = Shader(FOLDER, "cut_vertex", "cut_shadow", cull="none")
_SOLID_SHADOW = Shader(FOLDER, "solid_shadow", cull="none")
_CARD_DEPTH = Shader(FOLDER, "card_vertex", "card_depth", cull="none")
_SURFACES = (
    Shader(FOLDER, "plant_vertex", "solid_surface"),
    Shader(FOLDER, "leaf_vertex", "leaf_surface", cull="none"),
    Shader(FOLDER, "plant_vertex", "cut_surface", cull="none", depth="equal"),
    Shader(FOLDER, "card_vertex", "card_surface", cull="none"),
)
_INDIRECT = "STORAGE|INDIRECT|COPY_SRC"


class Lists:
    def __init__(
        self,
        studio: Studio,
        woods: np.ndarray,
        tables: Tables,
        has_cards: bool,
        last: "Lists | None",
    ) -> None:
        self._studio, self.tables, self._has_cards = studio, tables, has_cards
        chunks, runs = len(tables.chunks), len(tables.runs)
        groups = tables.groups + constant("CARD_GROUPS")
        # A placement is at two levels at most in each view.
        room = min(2 * VIEWS_MAX * tables.plant_count, LISTED_MAX)
        woods["chunks"], woods["runs"], woods["groups"], woods["room"] = chunks, runs, groups, room
        bands, entry_bytes = VIEWS_MAX * groups * constant("BANDS") + 1, record("Stance").itemsize
        listed, nowhere = last and last.resources["stances"], studio.buffer(entry_bytes)
        if not listed or listed.size != room * entry_bytes:
            listed = studio.buffer(room * entry_bytes, "STORAGE|COPY_SRC")
        self.resources: Resources = {
            **{
                name: uploaded(studio, getattr(tables, name))
                for name in ("species", "chunks", "runs")
            },
            **{name: studio.buffer(4 * bands) for name in ("counts", "starts", "cursors")},
            "picked": studio.buffer(4 * chunks),
            "picked_count": uploaded(studio, np.array([0, 1, 1], np.uint32), _INDIRECT),
            "stances": listed,
            "cards": listed,
            "mesh_draws": studio.buffer(
                VIEWS_MAX * runs * record("IndexedDraw").itemsize, _INDIRECT
            ),
            "card_draws": studio.buffer(VIEWS_MAX * 16, _INDIRECT),
        }
        self._surfaces = [each._replace(glows=tables.glows) for each in _SURFACES]
        own = self.resources
        self._counting = own | {"tallies": own["counts"], "stances": nowhere, "cards": nowhere}
        self._filling = own | {"tallies": own["cursors"]}

    @property
    def has_prepass(self) -> bool:
        return self.tables.solid_runs + self.tables.leaf_runs < len(self.tables.runs)

    @property
    def has_leaves(self) -> bool:
        return self.tables.solid_runs < len(self.tables.runs) or self._has_cards

    def fill(self, work: Computing) -> None:
        own, tables = self.resources, self.tables
        work.run(_CHUNKS, (len(tables.chunks),), **own)
        work.run_indirect(_PLANTS, own["picked_count"], 0, **self._counting)
        work.run(_ALLOT, (1,), **own)
        work.run_indirect(_PLANTS, own["picked_count"], 0, **self._filling)
        work.run(_DRAWS, (len(tables.runs), VIEWS_MAX), **own)

    def draw(self, drawing: Drawing, view: View, phase: Phase) -> None:
        solid, runs = self.tables.solid_runs, len(self.tables.runs)
        plain = solid + self.tables.leaf_runs
        if phase == "shadow":
            self._draw_meshes(drawing, view, _SOLID_SHADOW, 0, solid)
        elif phase == "prepass":
            self._draw_meshes(drawing, view, _CUT_DEPTH, plain, runs)
        elif phase == "surface":
            solids, leaves, cut_outs, cards = self._surfaces
            self._draw_meshes(drawing, view, solids, 0, solid)
            self._draw_meshes(drawing, view, leaves, solid, plain)
            self._draw_meshes(drawing, view, cut_outs, plain, runs)
            self._draw_cards(drawing, view, cards)

    def draw_leaf_shadows(self, drawing: Drawing, view: View) -> None:
        self._draw_meshes(drawing, view, _CUT_SHADOW, self.tables.solid_runs, len(self.tables.runs))
        self._draw_cards(drawing, view, _CARD_DEPTH)

    def _draw_meshes(self, drawing: Drawing, view: View, how: Shader, first: int, end: int) -> None:
        if first < end:
            drawing.use(how, stances=self.resources["stances"])
            drawing.raw.set_index_buffer(self._studio.resources["stored_indices"], "uint32")
            start = view.index * len(self.tables.runs) + first
            drawing.indexed_indirect(self.resources["mesh_draws"], start, end - first)

    def _draw_cards(self, drawing: Drawing, view: View, how: Shader) -> None:
        if self._has_cards:
            drawing.use(how, cards=self.resources["cards"])
            drawing.indirect(self.resources["card_draws"], view.index)
