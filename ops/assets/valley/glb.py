"""Writes meshes, materials and a rig as one binary glTF file."""

import json
import struct
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tickwork.ops.assets.valley.mesh import Array, Mesh
from tickwork.ops.assets.valley.rig import Clip, Move, Rig

Json = dict[str, Any]

COMPONENT_TYPES = {"u1": 5121, "<u2": 5123, "<f4": 5126}
ELEMENT_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


@dataclass(frozen=True)
class Material:
    name: str
    # PNG or JPEG files.
    image: bytes = b""
    normal_map: bytes = b""
    roughness: float = 0.9
    metallic: float = 0.0
    alpha: str = "OPAQUE"
    # The share of light that passes through. What lets any through has two sides.
    translucency: float = 0.0
    # Its normals are those of a whole crown, and so are the same from behind.
    bent_normals: bool = False
    # It gives out its image, or else white, times this, and reflects nothing.
    glow: tuple[float, float, float] | None = None


Parts = list[tuple[Mesh, Material]]


@dataclass(frozen=True)
class Model:
    # From the nearest to the furthest.
    levels: list[Parts]
    rig: Rig | None = None


class Document:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.binary = bytearray()

    def add(self, kind: str, item: object) -> int:
        """Its index, which is that of an equal one if there is one."""
        if item not in self.lists[kind]:
            self.lists[kind].append(item)
        return self.lists[kind].index(item)

    def view(self, data: bytes) -> int:
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values: ArrayLike, dtype: str = "<f4", **more: object) -> int:
        rows = np.asarray(values).astype(dtype)
        rows = rows.reshape(len(rows), -1)
        accessor = {
            "bufferView": self.view(rows.tobytes()),
            "componentType": COMPONENT_TYPES[dtype],
            "type": ELEMENT_TYPES[rows.shape[1]],
            "count": len(rows),
        }
        if dtype == "<f4":
            accessor |= {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        return self.add("accessors", accessor | more)

    def texture(self, image: bytes) -> Json:
        kind = "image/png" if image.startswith(b"\x89PNG") else "image/jpeg"
        source = self.add("images", {"bufferView": self.view(image), "mimeType": kind})
        return {"index": self.add("textures", {"source": source})}

    def material(self, given: Material) -> int:
        surface: Json = {"metallicFactor": given.metallic, "roughnessFactor": given.roughness}
        made: Json = {"name": given.name, "alphaMode": given.alpha, "pbrMetallicRoughness": surface}
        made["doubleSided"] = bool(given.translucency) or given.alpha != "OPAQUE"
        image = self.texture(given.image) if given.image else None
        if image:
            surface["baseColorTexture"] = image
        if given.normal_map:
            made["normalTexture"] = self.texture(given.normal_map)
        if given.bent_normals:
            made["extras"] = {"bentNormals": True}
        if given.translucency:
            through = {"diffuseTransmissionFactor": given.translucency}
            tint = {"diffuseTransmissionColorTexture": image} if image else {}
            self.extend(made, "KHR_materials_diffuse_transmission", through | tint)
        if given.glow:
            strength = max(given.glow)
            surface["baseColorFactor"] = [0, 0, 0, 1]
            made["emissiveFactor"] = [channel / strength for channel in given.glow]
            made |= {"emissiveTexture": image} if image else {}
            self.extend(made, "KHR_materials_emissive_strength", {"emissiveStrength": strength})
        return self.add("materials", made)

    def extend(self, item: Json, extension: str, settings: Json) -> None:
        self.add("extensionsUsed", extension)
        item.setdefault("extensions", {})[extension] = settings

    def primitive(self, mesh: Mesh, material: int, textured: bool, skinned: bool) -> Json:
        used, indices = np.unique(mesh.triangles.ravel(), return_inverse=True)
        assert len(used) < 65_535
        colors = np.pad(mesh.colors[used].clip(0, 1), ((0, 0), (0, 1)), constant_values=1)
        attributes = {
            "POSITION": self.accessor(mesh.positions[used]),
            "NORMAL": self.accessor(mesh.normals[used]),
            "COLOR_0": self.accessor(np.rint(colors * 65_535), "<u2", normalized=True),
        }
        if textured:
            attributes["TEXCOORD_0"] = self.accessor(mesh.uvs[used])
        if skinned:
            joints, weights = joints_and_weights(mesh.skin[used])
            attributes["JOINTS_0"] = self.accessor(joints, "u1")
            attributes["WEIGHTS_0"] = self.accessor(weights, "u1", normalized=True)
        corners = self.accessor(indices, "<u2")
        return {"attributes": attributes, "indices": corners, "material": material}

    def skeleton(self, rig: Rig) -> None:
        """Its bones become the first nodes, so that a bone's index is its node's."""
        nodes = self.lists["nodes"]
        for index, (name, (parent, _)) in enumerate(rig.bones.items()):
            nodes.append({"name": name, "translation": rest(rig, name).tolist()})
            if parent:
                nodes[rig.index(parent)].setdefault("children", []).append(index)
        unbind = np.tile(np.eye(4), (len(nodes), 1, 1))
        unbind[:, 3, :3] = [-place for _, place in rig.bones.values()]
        joints = list(range(len(nodes)))
        self.add("skins", {"joints": joints, "inverseBindMatrices": self.accessor(unbind)})
        for name, clip in rig.clips.items():
            self.add("animations", {"name": name} | self.animation(rig, clip))

    def animation(self, rig: Rig, clip: Clip) -> Json:
        shares = np.linspace(0, 1, clip.keys)
        times, poses = self.accessor(shares * clip.seconds), [clip.moves(s) for s in shares]
        samplers: list[Json] = []
        channels = []
        for node, name in enumerate(rig.bones):
            moves = [pose.get(name, Move()) for pose in poses]
            tracks: dict[str, tuple[ArrayLike, ArrayLike]] = {
                "rotation": ([move.quaternion() for move in moves], (0, 0, 0, 1)),
                "translation": ([rest(rig, name) + move.shift for move in moves], rest(rig, name)),
                "scale": ([move.scale for move in moves], (1, 1, 1)),
            }
            for path, (values, still) in tracks.items():
                if not np.allclose(values, still):
                    target = {"node": node, "path": path}
                    channels.append({"sampler": len(samplers), "target": target})
                    samplers.append({"input": times, "output": self.accessor(values)})
        return {"samplers": samplers, "channels": channels}


def rest(rig: Rig, name: str) -> Array:
    parent, place = rig.bones[name]
    return place - rig.bones[parent][1] if parent else place


def joints_and_weights(skin: Array) -> tuple[Array, Array]:
    # A bone may be named only once, and an unused place names bone 0.
    second = np.rint(skin[:, 2] * 255) * (skin[:, 0] != skin[:, 1])
    weights = np.stack([255 - second, second, 0 * second, 0 * second], -1)
    return np.pad(skin[:, :2], ((0, 0), (0, 2))) * (weights > 0), weights


def glb(name: str, model: Model) -> bytes:
    document, roots = Document(), []
    if model.rig:
        document.skeleton(model.rig)
        roots.append(0)
    used = dict.fromkeys(material for parts in model.levels for _, material in parts)
    materials = {material: document.material(material) for material in used}
    for level, parts in enumerate(model.levels):
        primitives = [
            document.primitive(mesh, materials[look], bool(look.image), bool(model.rig))
            for mesh, look in parts
        ]
        node = {
            "name": f"{name}_LOD{level}" if len(model.levels) > 1 else name,
            "mesh": document.add("meshes", {"primitives": primitives}),
        }
        roots.append(document.add("nodes", node | ({"skin": 0} if model.rig else {})))
    document.add("scenes", {"nodes": roots})
    document.add("buffers", {"byteLength": len(document.binary)})
    whole = {"asset": {"version": "2.0"}, "scene": 0, **document.lists}
    text = json.dumps(whole, separators=(",", ":")).encode()
    chunks = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": bytes(document.binary)}
    body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks.items())
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body
