"""Pictures of each model from all sides, which its cards show. One is baked in a step."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tickwork.services.render.loader import Steps
from tickwork.services.render.spatial.forest.records import FOLDER, constant, record, uploaded
from tickwork.services.render.spatial.meshes.store import Kind, Stored
from tickwork.services.render.spatial.passes import Passes
from tickwork.services.render.spatial.programs import Kernel, Shader
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import MAIN, SURFACES, View
from tickwork.services.render.submitting import submit

# Further models stay meshes at any distance.
SHEETS_MAX = 64
# As `SHEET` in cards.wgsl.
_COLUMNS, _ROWS = 8, 5
# A cell's width, for much detail and for little, and its levels. It is twice as tall.
_CELLS = {True: (80, 5), False: (40, 4)}
_NAMES = "colors", "shapes"
_SAMPLES = 4
_SIT = Shader(FOLDER, "sitter_vertex", "sitter_surface", cull="none", glows=True)
_RESOLVE, _HALVE, _FINISH = (Kernel(FOLDER, f"{n}_sheet") for n in ("resolve", "halve", "finish"))
_SURVEY_BYTES = 4 * (8 + _ROWS * constant("STRIPS"))


class Sheets:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        studio.resources["finishes"] = studio.buffer(SHEETS_MAX * record("Finish").itemsize)
        self._cell = 0, 0
        self._capacity, self._is_baking = 0, False
        self._waiting: list[Stored] = []
        # The layer of each that has one, baked or not.
        self.layers: dict[Stored, int] = {}
        # Replaced at each change.
        self.baked: dict[Stored, int] = {}

    def want(self, models: Iterable[Stored], is_fine: bool) -> None:
        models = list(models)[:SHEETS_MAX]
        if self._cell != _CELLS[is_fine]:
            self._cell, self._capacity, self.layers = _CELLS[is_fine], 0, {}
        self.layers = {each: self.layers[each] for each in models if each in self.layers}
        if self.baked.keys() - self.layers.keys():
            self.baked = {each: self.baked[each] for each in self.baked if each in self.layers}
        free = (layer for layer in range(SHEETS_MAX) if layer not in self.layers.values())
        self.layers |= {each: next(free) for each in models if each not in self.layers}
        self._waiting = [each for each in models if each not in self.baked]
        self._fit(max(self.layers.values(), default=-1) + 1)
        if self._waiting and not self._is_baking:
            self._is_baking = True
            self._studio.loader.spread(self._bake_all())

    @property
    def cell_texels(self) -> int:
        return 2 * self._cell[0] ** 2

    @property
    def _size(self) -> tuple[int, int]:
        return _COLUMNS * self._cell[0], _ROWS * 2 * self._cell[0]

    def _fit(self, count: int) -> None:
        if count <= self._capacity <= 2 * count and count:
            return
        studio, levels = self._studio, self._cell[1]
        kept, self._capacity = min(self._capacity, count), min(count + count // 3, SHEETS_MAX)
        encoder = studio.device.create_command_encoder()
        for name in (f"sheet_{each}" for each in _NAMES):
            old = studio.resources.pop(name, None)
            if not count:
                continue
            size = *self._size, self._capacity
            made = studio.texture(size, "rgba8unorm", mip_level_count=levels).texture
            studio.resources[name] = made.create_view(dimension="2d-array")
            for level in range(levels if kept else 0):
                ends = ({"texture": each, "mip_level": level} for each in (old.texture, made))
                encoder.copy_texture_to_texture(*ends, (size[0] >> level, size[1] >> level, kept))
        submit(studio.gpu, encoder, studio.beat)

    def _bake_all(self) -> Steps:
        easel = View(MAIN, np.empty(0), self._studio.resources["views"])
        while self._waiting:
            model, easel.size = self._waiting.pop(0), self._size
            easel.fit_textures(self._studio, _SAMPLES)
            self._bake(easel, model, self.layers[model])
            self.baked = self.baked | {model: self.layers[model]}
            yield True
        self._is_baking = False

    def _bake(self, easel: View, model: Stored, layer: int) -> None:
        studio, passes = self._studio, Passes(self._studio)
        bounds, survey = model.bounds, studio.buffer(_SURVEY_BYTES)
        sitter = np.array([(bounds.low[1], bounds.high[1], model.girth, layer)], record("Sitter"))
        easel.resources |= {
            "sitter": uploaded(studio, sitter, "UNIFORM|STORAGE"),
            "survey": survey,
        }
        colors = [easel.resources[each] for each in SURFACES]
        with passes.drawing("sheets", easel, colors, easel.resources["depths"]) as drawing:
            drawing.raw.set_index_buffer(studio.resources["stored_indices"], "uint32")
            # What the card takes over from.
            for piece in model.levels[-1]:
                drawing.use(_SIT._replace(cull="back") if piece.kind <= Kind.SOLID else _SIT)
                drawing.raw.draw_indexed(piece.count, _COLUMNS * _ROWS, piece.first)
        with passes.computing("sheets", easel) as work:
            finer: dict[str, Any] = {}
            for level in range(self._cell[1]):
                views = {name: self._level(name, layer, level) for name in _NAMES}
                outs = {f"{name}_out": view for name, view in views.items()}
                size = [side >> level for side in easel.size]
                work.run(_HALVE if level else _RESOLVE, size, **outs, **finer)
                finer = {f"finer_{name}": view for name, view in views.items()}
            work.run(_FINISH, (1,))
        submit(studio.gpu, passes.encoder, studio.beat)

    def _level(self, name: str, layer: int, level: int) -> Any:
        return self._studio.resources[f"sheet_{name}"].texture.create_view(
            dimension="2d",
            base_mip_level=level,
            mip_level_count=1,
            base_array_layer=layer,
            array_layer_count=1,
        )
