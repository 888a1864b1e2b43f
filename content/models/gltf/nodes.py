"""The tree of nodes, put in order."""

import re
from typing import NamedTuple

import numpy as np

from tickwork.content.models.gltf import schema
from tickwork.content.models.gltf.document import EXPORT_AGAIN, Document, pick
from tickwork.content.models.matrices import composed, decomposed
from tickwork.content.models.model import Camera, Node
from tickwork.content.reading import Flaw, at

DEPTH_MAX = 256
LEVELS_MAX = 8
# An editor adds a number such as .001 to a copy's name.
_LEVEL = re.compile(r"_LOD([0-9]{1,3})(\.[0-9]+)?$", re.IGNORECASE)


class Tree(NamedTuple):
    nodes: tuple[Node, ...]
    # By the file's index: where each lies in `nodes`.
    places: dict[int, int]
    # The file's indices of those in the scene, and the level of detail of each.
    shown: dict[int, int | None]


def read_tree(document: Document) -> Tree:
    found = document.gltf.nodes
    document.spend("nodes", len(found))
    parents = _parents(found)
    order = _in_order(found, parents)
    places = {index: place for place, index in enumerate(order)}
    translations, rotations, scales = (
        np.array([getattr(node, part) for node in found], np.float32).reshape(-1, width)
        for part, width in (("translation", 3), ("rotation", 4), ("scale", 3))
    )
    matrices = composed(translations, rotations, scales)
    nodes: list[Node] = []
    for index in order:
        local, parts = matrices[index], (translations[index], rotations[index], scales[index])
        if matrix := found[index].matrix:
            local[:3] = np.reshape(matrix, (4, 4)).T[:3]
            parts = decomposed(local)
        parent = places[parents[index]] if index in parents else -1
        rest = nodes[parent].rest @ local if parent >= 0 else local
        nodes.append(Node(found[index].name, parent, *parts, local, rest))
    return Tree(tuple(nodes), places, _shown(document, order, parents))


def _parents(found: tuple[schema.Node, ...]) -> dict[int, int]:
    parents: dict[int, int] = {}
    for index, node in enumerate(found):
        for child in node.children:
            with at(f"nodes[{index}].children"):
                pick(found, child, "nodes")
                if child in parents:
                    raise Flaw(f"nodes[{child}] already has a parent. {EXPORT_AGAIN}")
            parents[child] = index
    return parents


def _in_order(found: tuple[schema.Node, ...], parents: dict[int, int]) -> list[int]:
    order, waiting = [], [(index, 1) for index in range(len(found)) if index not in parents][::-1]
    while waiting:
        index, depth = waiting.pop()
        if depth > DEPTH_MAX:
            cause = f"it lies deeper than the limit of {DEPTH_MAX} nodes"
            raise Flaw(f"{cause}. Flatten the hierarchy.", f"nodes[{index}]")
        order.append(index)
        waiting += [(child, depth + 1) for child in found[index].children[::-1]]
    if unreached := parents.keys() - order:
        raise Flaw(f"its parents form a circle. {EXPORT_AGAIN}", f"nodes[{min(unreached)}]")
    return order


def _shown(document: Document, order: list[int], parents: dict[int, int]) -> dict[int, int | None]:
    gltf, roots = document.gltf, set(order) - parents.keys()
    if gltf.scenes:
        with at("scene"):
            roots = set(pick(gltf.scenes, gltf.scene, "scenes").nodes)
        for root in roots:
            with at(f"scenes[{gltf.scene}].nodes"):
                pick(gltf.nodes, root, "nodes")
    if len(gltf.scenes) > 1:
        document.note(f"only scene {gltf.scene} of its {len(gltf.scenes)} is shown")
    shown: dict[int, int | None] = {}
    for index in order:
        if index in roots or parents.get(index) in shown:
            named = _LEVEL.search(gltf.nodes[index].name[-20:])
            shown[index] = int(named[1]) if named else shown.get(parents.get(index, -1))
    return shown


def read_cameras(document: Document, tree: Tree) -> tuple[Camera, ...]:
    cameras = []
    for index in tree.shown:
        if (node := document.gltf.nodes[index]).camera is not None:
            with at(f"nodes[{index}].camera"):
                found = pick(document.gltf.cameras, node.camera, "cameras")
            fov, height = found.perspective.yfov, 2 * abs(found.orthographic.ymag)
            cameras.append(Camera(found.name or node.name, tree.places[index], fov, height))
    return tuple(cameras)
