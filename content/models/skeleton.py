"""A model's nodes, cut down to those that its clips move."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwork.content.models.model import Floats, Model


class Skeleton(NamedTuple):
    """A bone is a node that moves. Its matrix is its parent's, times `before`, times its own.

    A joint's matrix is its bone's times `after`. Bone -1 is the model itself.
    """

    # By a node's index.
    bone_of: dict[int, int]
    parents: NDArray[np.int32]
    before: Floats
    # (bones, 3, 4): the translation, rotation and scale of each at rest.
    rest: Floats
    joint_bones: NDArray[np.int32]
    after: Floats


PARTS = ("translation", "rotation", "scale")


def skeleton_of(model: Model) -> Skeleton:
    assert model.rig
    channels = (channel for clip in model.clips for channel in clip.channels)
    moved = sorted({channel.index for channel in channels if channel.target != "weights"})
    bone_of = {node: bone for bone, node in enumerate(moved)}
    # For each node, its nearest bone and the way there. The last is for the parent of a root.
    bones = np.full(len(model.nodes) + 1, -1, np.int32)
    ways = np.tile(np.eye(4, dtype=np.float32), (len(bones), 1, 1))
    rest = np.zeros((len(moved), 3, 4), np.float32)
    for index, node in enumerate(model.nodes):
        if index in bone_of:
            bones[index] = bone = bone_of[index]
            rest[bone, 0, :3], rest[bone, 1], rest[bone, 2, :3] = (getattr(node, p) for p in PARTS)
        else:
            bones[index], ways[index] = bones[node.parent], ways[node.parent] @ node.local
    above, skin = [model.nodes[index].parent for index in moved], model.rig.skin
    after = ways[skin.nodes] @ skin.inverse_binds
    return Skeleton(bone_of, bones[above], ways[above], rest, bones[skin.nodes], after)
