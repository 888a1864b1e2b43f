"""Keeps the models that some part holds, or has held lately."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tickwork.content.models.library import find_model, read_model
from tickwork.content.models.model import Bounds, Material, Model
from tickwork.content.models.shapes import shape
from tickwork.messages.errors import ContentError
from tickwork.services.render.gpu import Buffer
from tickwork.services.render.loader import Read
from tickwork.services.render.spatial.meshes.store import maps
from tickwork.services.render.spatial.meshes.store.arena import Arena
from tickwork.services.render.spatial.meshes.store.parcel import (
    MATERIAL,
    VERTEX,
    Parcel,
    Piece,
    pack,
)
from tickwork.services.render.spatial.rigs.rigs import Rigs
from tickwork.services.render.spatial.studio import Studio

_LOADS_AT_ONCE = 4
# Of play. So a model that comes and goes, as an arrow does, need not load each time.
IDLE_SECONDS = 30.0


@dataclass(frozen=True, eq=False)
class Stored:
    # Finest first. A piece's `first` counts from the start of the store's indices.
    levels: tuple[tuple[Piece, ...], ...]
    # How many indices further on a piece's triangles are again, turned over.
    turned: int
    bounds: Bounds
    moving_bounds: Bounds
    # The farthest that a vertex is from the y axis.
    girth: float
    first_vertex: int
    first_index: int
    first_material: int
    # Each one's array and key.
    textures: tuple[tuple[int, Any], ...]
    is_stand_in: bool
    glows: bool


class Store:
    def __init__(self, studio: Studio) -> None:
        self._studio, self.rigs = studio, Rigs(studio)
        self._vertices = Arena(studio, "stored_vertices", VERTEX.itemsize)
        self._indices = Arena(studio, "stored_indices", 4, "INDEX")
        self._materials = Arena(studio, "stored_materials", MATERIAL.itemsize)
        self._arrays = maps.make_arrays(studio)
        self._wanted: dict[str, frozenset[str]] = {}
        self._loading: set[str] = set()
        # Since when nobody has held each, and the time now.
        self._idle: dict[str, float] = {}
        self._seconds = 0.0
        # Replaced at each change.
        self.models: dict[str, Stored] = {}

    @property
    def indices(self) -> Buffer:
        return self._studio.resources["stored_indices"]

    def hold(self, holder: str, names: frozenset[str]) -> dict[str, Stored]:
        """In place of what it held before. Returns all that has loaded, for any holder."""
        if names is not self._wanted.get(holder):
            self._wanted[holder] = names
            self._follow()
        return self.models

    def tidy(self, seconds: float) -> None:
        self._seconds = seconds
        for name, since in list(self._idle.items()):
            if abs(seconds - since) > IDLE_SECONDS:
                self._remove(name)

    def _follow(self) -> None:
        wanted = frozenset[str]().union(*self._wanted.values())
        unheld = sorted(self.models.keys() - wanted)
        self._idle = {name: self._idle.get(name, self._seconds) for name in unheld}
        waiting = sorted(wanted - self.models.keys() - self._loading)
        for name in waiting[: _LOADS_AT_ONCE - len(self._loading)]:
            self._loading.add(name)
            self._studio.loader.start(partial(self._load, name), partial(self._arrive, name))

    def _load(self, name: str, read: Read) -> Parcel:
        model = read_model(find_model(name, self._studio.loader.files), read)
        # Packing it would take long, and to no end.
        if sum(len(each.positions) for each in model.primitives) > self._vertices.rows_max:
            raise ContentError(self._no_room(name))
        return pack(model)

    def _arrive(self, name: str, parcel: Parcel | None) -> None:
        self._loading.remove(name)
        while parcel and self._idle and not self._has_room(parcel):
            self._remove(next(iter(self._idle)))
        if parcel and not self._has_room(parcel):
            self._studio.notices.say(self._no_room(name))
            parcel = None
        self._add(name, parcel or self._stand_in(), is_stand_in=parcel is None)
        self._follow()

    def _stand_in(self) -> Parcel:
        (box,) = shape("tw:box").primitives
        magenta = Material(color=(1.0, 0.0, 1.0, 1.0), unlit=True)
        return pack(Model("", (replace(box, material=magenta),)))

    def _has_room(self, parcel: Parcel) -> bool:
        return (
            self._vertices.has_room(len(parcel.vertices))
            and self._indices.has_room(len(parcel.indices))
            and self._materials.has_room(len(parcel.materials))
            and maps.have_room(self._arrays, parcel.textures)
        )

    def _no_room(self, name: str) -> str:
        return (
            f"there is no room for the model {name!r}. All the models in the world may have "
            f"{self._vertices.rows_max:,} vertices, {self._indices.rows_max // 6:,} triangles, "
            f"{maps.LAYERS_MAX} textures of a size and {maps.BYTES_MAX >> 30} GiB of textures. "
            "Use fewer or simpler ones."
        )

    def _add(self, name: str, parcel: Parcel, is_stand_in: bool) -> None:
        if is_stand_in and not self._has_room(parcel):
            self.models = self.models | {name: _nothing(parcel.bounds)}
            return
        if parcel.textures:
            layers = np.array([self._arrays[each.array].add(each) for each in parcel.textures])
            parcel.materials["maps"]["layer"] = layers[parcel.materials["maps"]["layer"]]
        first_material = self._materials.add(parcel.materials)
        parcel.vertices["material"] += first_material
        first_vertex = self._vertices.add(parcel.vertices)
        first_index = self._indices.add(parcel.indices + np.uint32(first_vertex))
        levels = tuple(
            tuple(piece._replace(first=piece.first + first_index) for piece in pieces)
            for pieces in parcel.levels
        )
        stored = Stored(
            levels,
            len(parcel.indices) // 2,
            parcel.bounds,
            parcel.moving_bounds,
            float(np.hypot(*parcel.vertices["position"].T[::2]).max(initial=0)),
            first_vertex,
            first_index,
            first_material,
            tuple((each.array, each.key) for each in parcel.textures),
            is_stand_in,
            bool(parcel.materials["emissive"].any()),
        )
        self.models = self.models | {name: stored}
        if parcel.rig:
            self.rigs.add(name, parcel.rig)

    def _remove(self, name: str) -> None:
        del self._idle[name]
        self.models = self.models.copy()
        stored = self.models.pop(name)
        if stored.first_vertex >= 0:
            self._vertices.remove(stored.first_vertex)
            self._indices.remove(stored.first_index)
            self._materials.remove(stored.first_material)
        for array, key in stored.textures:
            self._arrays[array].remove(key)
        self.rigs.remove(name)


def _nothing(bounds: Bounds) -> Stored:
    """For a store that is too full even for a stand-in."""
    return Stored(((),), 0, bounds, bounds, 0.0, -1, -1, -1, (), True, False)
