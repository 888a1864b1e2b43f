"""A model as the shaders read it, though with no place in the store yet.

This runs on a loader's thread.
"""

from enum import IntEnum
from typing import NamedTuple, get_args

import numpy as np

from tickwork.content.models.model import (
    Bounds,
    Floats,
    Image,
    Material,
    Model,
    Primitive,
    Texture,
    Wrap,
)
from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.meshes.store.texels import SIDES, Recipe, Texels, texels_of
from tickwork.services.render.spatial.rigs.packing import PackedRig, pack_rig

FOLDER = "meshes/store"
VERTEX, MATERIAL = (dtype_of(library(FOLDER), name) for name in ("PackedVertex", "Material"))
# The most that the surfaces' half floats hold.
_EMISSION_MAX = 6e4


class Kind(IntEnum):
    """What a material asks of a pipeline."""

    # Opaque, one-sided and with no texture.
    PLAIN = 0
    # Opaque, with one side or two.
    SOLID = 1
    SHEET = 2
    CUT = 3
    BLEND = 4


class Piece(NamedTuple):
    """A run of indices."""

    kind: Kind
    first: int
    count: int  # type: ignore[assignment]
    center: Floats
    # Whether all of it is cut out by a smooth, repeating map of colour, and has no other map.
    is_leaf: bool


class Parcel(NamedTuple):
    vertices: np.ndarray
    # All the triangles, and then all of them again turned over.
    indices: np.ndarray
    materials: np.ndarray
    # Until it is stored, a map's `layer` is its place here.
    textures: list[Texels]
    levels: list[list[Piece]]
    bounds: Bounds
    moving_bounds: Bounds
    rig: PackedRig | None


def pack(model: Model) -> Parcel:
    numbers = {id(each.material): each.material for each in model.primitives}
    number_of = {key: number for number, key in enumerate(numbers)}
    textures: dict[tuple[Image, Recipe], tuple[int, Texels]] = {}
    materials = np.zeros(len(numbers), MATERIAL)
    for record, material in zip(materials, numbers.values(), strict=True):
        _fill_material(record, material, textures)
    blocks = [_vertices(each, number_of[id(each.material)]) for each in model.primitives]
    triangles, levels = _levels(model)
    return Parcel(
        np.concatenate([np.zeros(0, VERTEX), *blocks], dtype=VERTEX),
        np.concatenate((triangles, triangles[:, ::-1])).ravel(),
        materials,
        [texels for _, texels in textures.values()],
        levels,
        model.bounds,
        model.moving_bounds,
        pack_rig(model) if model.rig else None,
    )


def _kind(material: Material) -> Kind:
    if material.alpha != "opaque":
        return Kind.CUT if material.alpha == "mask" else Kind.BLEND
    if material.double_sided:
        return Kind.SHEET
    return Kind.SOLID if any(material.textures) else Kind.PLAIN


def _is_leaf(material: Material) -> bool:
    color, *others = material.textures
    is_cut = material.alpha == "mask" and material.alpha_cutoff > 1e-6 and not any(others)
    return bool(is_cut and color and color.smooth and set(color.wrap) == {"repeat"})


def _levels(model: Model) -> tuple[np.ndarray, list[list[Piece]]]:
    """Primitives of one kind make one piece, except blended ones, which are sorted one by one."""
    sizes = [len(each.positions) for each in model.primitives]
    starts = dict(zip(model.primitives, np.cumsum([0, *sizes], dtype=np.uint32), strict=False))
    runs, first = [np.zeros((0, 3), np.uint32)], 0
    levels: list[list[Piece]] = []
    for primitives in model.levels:
        pieces: list[Piece] = []
        levels.append(pieces)
        for each in sorted(primitives, key=lambda each: _kind(each.material)):
            kind, count = _kind(each.material), each.triangles.size
            is_leaf = _is_leaf(each.material)
            if pieces and pieces[-1].kind == kind != Kind.BLEND:
                last = pieces[-1]
                pieces[-1] = last._replace(
                    count=last.count + count, is_leaf=last.is_leaf and is_leaf
                )
            else:
                center = Bounds.around(each.positions).center
                pieces.append(Piece(kind, first, count, center, is_leaf))
            runs.append(each.triangles + starts[each])
            first += count
    return np.concatenate(runs, dtype=np.uint32), levels


def _vertices(primitive: Primitive, material: int) -> np.ndarray:
    records = np.zeros(len(primitive.positions), VERTEX)
    records["position"], records["material"] = primitive.positions, material
    records["uvs"] = primitive.uvs.reshape(-1, 4)
    facing = np.hstack((primitive.normals, primitive.tangents[:, :3]))
    records["facing"] = np.rint(facing * 32767).astype(np.int16, order="C").view(np.uint32)
    records["material"] |= (primitive.tangents[:, 3] < 0).astype(np.uint32) << 31
    # Roots spend the bytes where the eye can tell them apart.
    roots = np.rint(np.sqrt(primitive.colors.clip(0, 1)) * 255)
    records["color"] = roots.astype(np.uint8, order="C").view(np.uint32)[:, 0]
    return records


def _fill_material(
    record: np.ndarray, material: Material, textures: dict[tuple[Image, Recipe], tuple[int, Texels]]
) -> None:
    for name in ("color", "metallic", "roughness", "translucency", "occlusion_strength"):
        record[name] = getattr(material, name)
    for name in ("double_sided", "unlit", "bent_normals"):
        record[name] = getattr(material, name)
    record["emissive"] = np.minimum(material.emissive, _EMISSION_MAX)
    record["normal_scale"] = min(max(material.normal_scale, -1e3), 1e3)
    record["cutoff"] = min(max(material.alpha_cutoff, 0), 2) if material.alpha == "mask" else 0
    record["blends"] = material.alpha == "blend"
    for slot, texture in enumerate(material.textures):
        if texture:
            key = texture.image, _recipe(material, texture, slot)
            if key not in textures:
                textures[key] = len(textures), texels_of(*key)
            record["mapped"] |= 1 << slot
            _fill_map(record["maps"][slot], texture, *textures[key])


def _recipe(material: Material, texture: Texture, slot: int) -> Recipe:
    has_alpha = slot == 0 and material.alpha != "opaque"
    is_cut = has_alpha and material.alpha == "mask"
    cutoff = material.alpha_cutoff / max(material.color[3], 1e-6) if is_cut else 0.0
    return Recipe(slot in (0, 4), texture.wrap, texture.smooth, has_alpha, cutoff)


def _fill_map(record: np.ndarray, texture: Texture, number: int, texels: Texels) -> None:
    rows = np.clip(texture.transform, -1e6, 1e6).reshape(2, 3)
    sets = slice(2 * texture.uv_set, 2 * texture.uv_set + 2)
    record["u"][sets], record["v"][sets], record["offset"] = rows[0, :2], rows[1, :2], rows[:, 2]
    record["wrap"] = [get_args(Wrap).index(wrap) for wrap in texture.wrap]
    record["blocks"] = (0, 0) if texture.smooth else texels.size
    record["span"] = np.divide(1, texels.copies)
    record["layer"], record["size"] = number, texels.array % len(SIDES)
