"""One of a file's primitives, as indexed triangles with every attribute."""

from dataclasses import dataclass, replace

import numpy as np

from tickwork.content.models.gltf import schema
from tickwork.content.models.gltf.accessors import Accessors
from tickwork.content.models.gltf.document import EXPORT_AGAIN, Document
from tickwork.content.models.matrices import applied, for_normals
from tickwork.content.models.model import Floats, Indices, Material
from tickwork.content.models.surfaces import any_tangents, flat_normals, mapped_tangents, unit
from tickwork.content.reading import Flaw, at

_TRIANGLES, _STRIP = 4, 5
_MORPHED = ("POSITION", "NORMAL", "TANGENT")


@dataclass(frozen=True)
class Piece:
    positions: Floats
    normals: Floats
    tangents: Floats
    uvs: Floats
    colors: Floats
    triangles: Indices
    material: Material
    # (vertices, targets, 3, 3): of the position, the normal and the tangent.
    offsets: Floats
    # The four that weigh most on each vertex, if it is skinned.
    joints: Indices | None
    weights: Floats | None

    def moved(self, matrices: Floats) -> "Piece":
        """By one matrix, or each vertex by its own."""
        turns, signs = for_normals(matrices)
        normals = unit(applied(turns, self.normals), self.normals)
        along = unit(applied(matrices, self.tangents[:, :3]), self.tangents[:, :3])
        # A mirror turns a triangle's front away, unless its corners change places.
        is_mirrored = signs[self.triangles[:, 0]] < 0 if matrices.ndim > 2 else signs < 0
        return replace(
            self,
            positions=applied(matrices, self.positions) + matrices[..., :3, 3],
            normals=normals,
            tangents=np.hstack((along, self.tangents[:, 3:] * signs)),
            triangles=np.where(is_mirrored, self.triangles[:, ::-1], self.triangles),
        )

    def morphed(self, weights: Floats) -> "Piece":
        if not weights.any():
            return self
        moves, bends, turns = np.einsum("t,vtki->kvi", weights, self.offsets)
        tangents = np.hstack((self.tangents[:, :3] + turns, self.tangents[:, 3:]))
        positions, normals = self.positions + moves, unit(self.normals + bends)
        return replace(self, positions=positions, normals=normals, tangents=tangents)

    def repeated(self, matrices: Floats) -> "Piece":
        """A copy at each of `matrices`."""
        count, copies = len(self.positions), len(matrices)
        again, each = np.tile(np.arange(count), copies), np.repeat(matrices, count, axis=0)
        starts = np.arange(copies, dtype=np.uint32)[:, None, None] * np.uint32(count)
        offsets = self.offsets[again]
        for part, turns in enumerate((each, for_normals(each)[0], each) if offsets.size else ()):
            offsets[:, :, part] = applied(turns[:, None], offsets[:, :, part])
        arrays = (self.positions, self.normals, self.tangents, self.uvs, self.colors)
        positions, normals, tangents, uvs, colors = (array[again] for array in arrays)
        triangles = (self.triangles + starts).reshape(-1, 3)
        return Piece(
            positions, normals, tangents, uvs, colors, triangles, self.material, offsets, None, None
        ).moved(each)


class PieceReader:
    def __init__(self, document: Document, accessors: Accessors, found: schema.Primitive) -> None:
        self._document, self._accessors, self._found = document, accessors, found

    def read(self, material: Material, targets: int) -> Piece | None:
        """None if it has no triangles."""
        given = self._found.attributes
        if self._found.mode < _TRIANGLES:
            self._document.note("points and lines are not drawn")
        if self._found.mode < _TRIANGLES or "POSITION" not in given:
            return None
        with at("POSITION"):
            stored = self._accessors.floats(given["POSITION"], "VEC3")
        self._count = len(stored)
        if not len(triangles := self._triangles()):
            return None
        triangles = self._choose_vertices(triangles)
        positions = stored[self._kept]
        self._document.check("vertices", len(positions))
        self._document.check("morph offsets", len(positions) * targets)
        uvs, colors = self._uvs(), np.ones((len(positions), 4), np.float32)
        if "COLOR_0" in given:
            painted = self._floats(given, "COLOR_0", "VEC3", "VEC4")
            colors[:, : painted.shape[1]] = painted.clip(0, 1)
        is_flat = "NORMAL" not in given
        normals = (
            flat_normals(positions) if is_flat else unit(self._floats(given, "NORMAL", "VEC3"))
        )
        tangents = self._tangents(positions, normals, uvs, triangles, material)
        offsets = self._offsets(positions, normals, targets)
        return Piece(
            positions, normals, tangents, uvs, colors, triangles, material, offsets, *self._skin()
        )

    def _triangles(self) -> Indices:
        with at("indices"):
            if self._found.indices is None:
                self._document.spend("numbers", self._count)
                order = np.arange(self._count, dtype=np.uint32)
            else:
                order = self._accessors.whole(self._found.indices, "SCALAR")[:, 0]
            if len(order) and order.max() >= self._count:
                raise Flaw(f"they name vertex {order.max()} of {self._count}. {EXPORT_AGAIN}")
        is_list = self._found.mode == _TRIANGLES
        self._document.check("triangles", len(order) // 3 if is_list else len(order) - 2)
        if is_list or len(order) < 3:
            return order[: len(order) // 3 * 3].reshape(-1, 3)
        triangles = np.stack((order[:-2], order[1:-1], order[2:]), axis=1)
        if self._found.mode == _STRIP:
            triangles[1::2] = triangles[1::2, ::-1].copy()
        else:
            triangles[:, 0] = order[0]
        return triangles

    def _choose_vertices(self, triangles: Indices) -> Indices:
        """Primitives may share one long list of vertices, and flat triangles can share none."""
        self._kept: slice | Indices = slice(None)
        if "NORMAL" not in self._found.attributes:
            self._kept = triangles.ravel()
            return np.arange(triangles.size, dtype=np.uint32).reshape(-1, 3)
        if triangles.size >= self._count:
            return triangles
        self._kept, renumbered = np.unique(triangles, return_inverse=True)
        return renumbered.reshape(-1, 3).astype(np.uint32)

    def _floats(self, given: dict[str, int], name: str, *types: str) -> Floats:
        with at(name):
            values = self._accessors.floats(given[name], *types, mends=name != "POSITION")
            self._check_count(len(values))
        return values[self._kept]

    def _check_count(self, count: int) -> None:
        if count != self._count:
            raise Flaw(f"it has {count:,} elements for {self._count:,} vertices. {EXPORT_AGAIN}")

    def _uvs(self) -> Floats:
        given = self._found.attributes
        count = self._count if isinstance(self._kept, slice) else len(self._kept)
        uvs = np.zeros((count, 2, 2), np.float32)
        for number in range(2):
            if (name := f"TEXCOORD_{number}") in given:
                uvs[:, number:] = self._floats(given, name, "VEC2")[:, None]
        return uvs

    def _tangents(
        self, positions: Floats, normals: Floats, uvs: Floats, triangles: Indices, of: Material
    ) -> Floats:
        if {"NORMAL", "TANGENT"} <= self._found.attributes.keys():
            given = self._floats(self._found.attributes, "TANGENT", "VEC4")
            along = unit(given[:, :3], any_tangents(normals)[:, :3])
            return np.hstack((along, np.where(given[:, 3:] < 0, -1, 1)), dtype=np.float32)
        if not (texture := of.normal_texture):
            return any_tangents(normals)
        mapped = uvs[:, texture.uv_set] @ np.array(texture.transform, "f4").reshape(2, 3)[:, :2].T
        return mapped_tangents(positions, normals, mapped, triangles)

    def _offsets(self, positions: Floats, normals: Floats, targets: int) -> Floats:
        offsets = np.zeros((len(positions), targets, 3, 3), np.float32)
        for number, target in enumerate(self._found.targets):
            for part, name in enumerate(_MORPHED):
                if name in target and name in self._found.attributes:
                    with at(f"targets[{number}]"):
                        offsets[:, number, part] = self._floats(target, name, "VEC3")
            if "NORMAL" not in self._found.attributes:
                offsets[:, number, 1] = flat_normals(positions + offsets[:, number, 0]) - normals
        return offsets

    def _skin(self) -> tuple[Indices, Floats] | tuple[None, None]:
        given, all_joints, all_weights = self._found.attributes, [], []
        for number in range(4):
            if {name := f"JOINTS_{number}", f"WEIGHTS_{number}"} <= given.keys():
                with at(name):
                    joints = self._accessors.whole(given[name], "VEC4")
                    self._check_count(len(joints))
                all_joints.append(joints[self._kept])
                all_weights.append(self._floats(given, f"WEIGHTS_{number}", "VEC4"))
        if not all_joints:
            return None, None
        joints, weights = np.hstack(all_joints), np.hstack(all_weights).clip(0, 1e6)
        if len(all_joints) > 1:
            self._document.note("only the four strongest joints move a vertex")
            strongest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
            joints = np.take_along_axis(joints, strongest, axis=1)
            weights = np.take_along_axis(weights, strongest, axis=1)
        weights[~weights.any(axis=1), 0] = 1
        # A joint with no weight may be any number.
        return joints * (weights > 0), weights / weights.sum(axis=1, keepdims=True)
