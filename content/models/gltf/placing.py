"""Putting each mesh where the scene's nodes say."""

from typing import NamedTuple

import numpy as np

from tickwork.content.models.gltf import schema
from tickwork.content.models.gltf.accessors import Accessors
from tickwork.content.models.gltf.document import EXPORT_AGAIN, Document, pick
from tickwork.content.models.gltf.materials import Materials
from tickwork.content.models.gltf.nodes import Tree
from tickwork.content.models.gltf.pieces import Piece, PieceReader
from tickwork.content.models.matrices import NO_TURN, composed
from tickwork.content.models.model import Floats
from tickwork.content.reading import Flaw, at

# Squares of distances must fit in float32.
REACH_MAX = 1e12
_INSTANCE_PARTS = {"TRANSLATION": (0, 0, 0), "ROTATION": NO_TURN, "SCALE": (1, 1, 1)}


class Placed(NamedTuple):
    # As the file has it, and in the model's space at rest.
    unposed: Piece
    at_rest: Piece
    level: int | None
    is_skinned: bool
    # Where its own begin, among all the model's.
    first_joint: int
    first_weight: int


class Placing:
    def __init__(self, document: Document, accessors: Accessors, tree: Tree) -> None:
        self._document, self._accessors, self._tree = document, accessors, tree
        self._materials = Materials(document)
        self._meshes: dict[int, tuple[list[Piece], list[str]]] = {}
        self._skins: dict[int, tuple[int, Floats]] = {}
        self.placed: list[Placed] = []
        self.joint_nodes: list[int] = []
        self.inverse_binds: list[Floats] = []
        self.weight_names: list[str] = []
        self.weights: list[float] = []
        # By the file's index of a node.
        self.weights_of: dict[int, range] = {}
        for index, level in tree.shown.items():
            with at(f"nodes[{index}]"):
                self._place(index, level)

    def _place(self, index: int, level: int | None) -> None:
        node, place = self._document.gltf.nodes[index], self._tree.places[index]
        if node.mesh is None:
            return
        mesh = pick(self._document.gltf.meshes, node.mesh, "meshes")
        pieces, names = self._mesh(node.mesh, mesh)
        first_weight, weights = len(self.weights), self._add_weights(index, mesh, names)
        instances = self._instances(node)
        own_joint = self._add_joints([place], np.eye(4, dtype=np.float32)[None])
        for piece in pieces:
            self._spend(piece, 1 if instances is None else len(instances))
            if instances is not None:
                piece = piece.repeated(instances)
            first_joint, matrices = own_joint, self._tree.nodes[place].rest
            if node.skin is not None and piece.joints is not None:
                first_joint, joints = self._skin(node.skin)
                matrices = _blended(joints, piece)
            at_rest = piece.morphed(weights).moved(matrices)
            if not np.abs(at_rest.positions).max(initial=0) < REACH_MAX:
                raise Flaw(f"it reaches past {REACH_MAX:g} metres. Scale the model down.")
            if len(piece.triangles):
                self.placed.append(
                    Placed(piece, at_rest, level, matrices.ndim > 2, first_joint, first_weight)
                )

    def _spend(self, piece: Piece, copies: int) -> None:
        self._document.spend("primitives", 1)
        self._document.spend("vertices", len(piece.positions) * copies)
        self._document.spend("triangles", len(piece.triangles) * copies)
        self._document.spend("morph offsets", piece.offsets.size // 9 * copies)

    def _mesh(self, index: int, mesh: schema.Mesh) -> tuple[list[Piece], list[str]]:
        if index not in self._meshes:
            targets, pieces = max((len(each.targets) for each in mesh.primitives), default=0), []
            self._document.check("primitives", len(mesh.primitives))
            self._document.check("morph targets", targets)
            for number, found in enumerate(mesh.primitives):
                with at(f"meshes[{index}].primitives[{number}]"):
                    reader = PieceReader(self._document, self._accessors, found)
                    if piece := reader.read(self._materials.get(found.material), targets):
                        # Many primitives can name the same accessors.
                        self._document.spend("numbers", piece.offsets.size + piece.uvs.size * 2)
                        pieces.append(piece)
            self._meshes[index] = pieces, _target_names(mesh, targets)
        return self._meshes[index]

    def _add_weights(self, index: int, mesh: schema.Mesh, names: list[str]) -> Floats:
        self._document.spend("morph targets", len(names))
        given = (self._document.gltf.nodes[index].weights or mesh.weights)[: len(names)]
        weights = [*given, *[0.0] * (len(names) - len(given))]
        self.weights_of[index] = range(len(self.weights), len(self.weights) + len(names))
        self.weights += weights
        self.weight_names += names
        return np.array(weights, np.float32)

    def _add_joints(self, places: list[int], inverse_binds: Floats) -> int:
        self._document.spend("joints", len(places))
        self.joint_nodes += places
        self.inverse_binds.append(inverse_binds)
        return len(self.joint_nodes) - len(places)

    def _skin(self, index: int) -> tuple[int, Floats]:
        """Its first joint, and each one's matrix at rest."""
        if index not in self._skins:
            gltf, tree = self._document.gltf, self._tree
            skin = pick(gltf.skins, index, "skins")
            with at(f"skins[{index}]"):
                pick(gltf.nodes, max(skin.joints), "nodes")
                places = [tree.places[joint] for joint in skin.joints]
                self._document.check("joints", len(places))
                binds = np.tile(np.eye(4, dtype=np.float32), (len(places), 1, 1))
                if skin.inverse_bind_matrices is not None:
                    given = self._accessors.floats(skin.inverse_bind_matrices, "MAT4")
                    if len(given) < len(places):
                        cause = f"it has {len(given)} matrices for {len(places)} joints"
                        raise Flaw(f"{cause}. {EXPORT_AGAIN}")
                    binds[:, :3] = given[: len(places)].reshape(-1, 4, 4).swapaxes(1, 2)[:, :3]
                rests = np.array([tree.nodes[place].rest for place in places])
                self._skins[index] = self._add_joints(places, binds), rests @ binds
        return self._skins[index]

    def _instances(self, node: schema.Node) -> Floats | None:
        given = node.extensions.instancing.attributes if node.extensions.instancing else {}
        with at("EXT_mesh_gpu_instancing"):
            parts = {
                name: self._accessors.floats(given[name], f"VEC{len(default)}")
                for name, default in _INSTANCE_PARTS.items()
                if name in given
            }
            if len(counts := set(map(len, parts.values()))) > 1:
                raise Flaw(f"its attributes differ in length. {EXPORT_AGAIN}")
            if not counts:
                return None
            self._document.spend("numbers", 32 * (count := counts.pop()))
        defaults = {
            name: np.tile(np.array(row, "f4"), (count, 1)) for name, row in _INSTANCE_PARTS.items()
        }
        return composed(*(defaults | parts).values())


def _blended(joints: Floats, piece: Piece) -> Floats:
    assert piece.joints is not None and piece.weights is not None
    if (highest := piece.joints.max()) >= len(joints):
        raise Flaw(
            f"its mesh names joint {highest}, and its skin has {len(joints)}. {EXPORT_AGAIN}"
        )
    blended = np.zeros((len(piece.joints), 3, 4), np.float32)
    for named, weights in zip(piece.joints.T, piece.weights.T, strict=True):
        if weights.any():
            blended += joints[named, :3] * weights[:, None, None]
    return blended


def _target_names(mesh: schema.Mesh, count: int) -> list[str]:
    given = mesh.extras.get("targetNames") if isinstance(mesh.extras, dict) else None
    if isinstance(given, list) and len(given) == count and len(set(map(str, given))) == count:
        return list(map(str, given))
    return list(map(str, range(count)))
