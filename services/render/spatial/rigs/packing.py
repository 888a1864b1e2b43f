"""A model's rig as the shaders read it: rows of four words, which find each other by number.

| rows | hold |
| --- | --- |
| 3 | the counts of bones, joints and weights; where those begin; where vertices and offsets do |
| 7 a bone | its parent; the matrix before it; its translation, rotation and scale at rest |
| 4 a joint | its bone; the matrix after it |
| 1 a morph weight | its value at rest, its slot and the number of its name |
| 3 a vertex | position and first offset; normal, count of offsets, tangent; joints and weights |
| 2 a morph offset | that of the position and which weight it has; those of normal and tangent |
| 1 a clip and slot | where the times and the values begin, how many keys, the interpolation |

A clip has three slots for each bone, then one for each morph weight that any clip moves.
"""

from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from tickwork.content.models.model import Clip, Floats, Interpolation, Model, Morphs, Rig
from tickwork.content.models.skeleton import PARTS, Skeleton, skeleton_of

ROW_BYTES = 16
_Rows = NDArray[np.uint32]


class PackedRig(NamedTuple):
    rows: _Rows
    # How many rows of `rig_poses` an instance needs.
    pose_rows: int
    # Where each one's tracks begin, and its seconds.
    clips: dict[str, tuple[int, float]]


class _Writer:
    def __init__(self) -> None:
        self.head = np.zeros((3, 4), np.uint32)
        self.blocks, self._end = [self.head], len(self.head)

    def add(self, block: NDArray[Any]) -> int:
        """Where it begins. It is not copied, so it can still be filled."""
        self.blocks.append(block.reshape(-1).view(np.uint32).reshape(-1, 4))
        self._end += len(self.blocks[-1])
        return self._end - len(self.blocks[-1])


def pack_rig(model: Model) -> PackedRig:
    """Slow enough for a loader's thread."""
    assert model.rig
    skeleton, morphs, writer = skeleton_of(model), model.rig.morphs, _Writer()
    bones, joints, weights = len(skeleton.parents), len(skeleton.after), len(morphs.rest)
    channels = (channel for clip in model.clips for channel in clip.channels)
    moved = sorted({channel.index for channel in channels if channel.target == "weights"})
    slots = {weight: slot for slot, weight in enumerate(moved, 3 * bones)}
    writer.head[0, :3] = bones, joints, weights
    writer.head[1, :3] = (
        writer.add(_linked(skeleton.parents, np.hstack((skeleton.before[:, :3], skeleton.rest)))),
        writer.add(_linked(skeleton.joint_bones, skeleton.after[:, :3])),
        writer.add(_weights(morphs, slots)),
    )
    writer.head[2, :2] = writer.add(_vertices(model.rig)), writer.add(_offsets(morphs))
    clips = {
        clip.name: (_add_clip(writer, clip, skeleton, slots), clip.seconds) for clip in model.clips
    }
    return PackedRig(np.concatenate(writer.blocks), 1 + 3 * joints + weights + 3 * bones, clips)


def _linked(bones: NDArray[np.int32], rows: Floats) -> Floats:
    records = np.zeros((len(rows), 1 + rows.shape[1], 4), np.float32)
    records[:, 1:] = rows
    records.view(np.int32)[:, 0, 0] = bones
    return records


def _weights(morphs: Morphs, slots: dict[int, int]) -> NDArray[np.int32]:
    records = np.full((len(morphs.rest), 4), -1, np.int32)
    records[:, 0], records[:, 2] = morphs.rest.view(np.int32), morphs.named
    records[list(slots), 1] = list(slots.values())
    return records


def _vertices(rig: Rig) -> _Rows:
    records = np.zeros((len(rig.positions), 3, 4), np.uint32)
    records[:, 0, :3], records[:, 0, 3] = rig.positions.view(np.uint32), rig.morphs.starts[:-1]
    signed, unsigned = records.view(np.int16), records.view(np.uint16)
    signed[:, 1, :3], signed[:, 1, 4:] = np.rint(rig.normals * 32767), np.rint(rig.tangents * 32767)
    unsigned[:, 1, 3] = np.diff(rig.morphs.starts)
    strongest = np.argsort(-rig.skin.weights, axis=1, kind="stable")
    unsigned[:, 2, :4] = np.take_along_axis(rig.skin.joints, strongest, axis=1)
    unsigned[:, 2, 4:] = np.rint(np.take_along_axis(rig.skin.weights, strongest, axis=1) * 65535)
    return records


def _offsets(morphs: Morphs) -> _Rows:
    records = np.zeros((len(morphs.offsets), 2, 4), np.uint32)
    records[:, 0, :3], records[:, 0, 3] = morphs.offsets[:, 0].view(np.uint32), morphs.weight_of
    halves, bends = records.view(np.float16), morphs.offsets[:, 1:].clip(-1e3, 1e3)
    halves[:, 1, :3], halves[:, 1, 4:7] = bends[:, 0], bends[:, 1]
    return records


def _add_clip(writer: _Writer, clip: Clip, skeleton: Skeleton, slots: dict[int, int]) -> int:
    tracks = np.zeros((3 * len(skeleton.parents) + len(slots), 4), np.uint32)
    start, shared_times = writer.add(tracks), dict[int, int]()
    for channel in clip.channels:
        if channel.target == "weights":
            slot = slots[channel.index]
        else:
            slot = 3 * skeleton.bone_of[channel.index] + PARTS.index(channel.target)
        count, per_key, width = channel.values.shape
        if id(channel.times) not in shared_times:
            shared_times[id(channel.times)] = writer.add(np.pad(channel.times, (0, -count % 4)))
        values = np.zeros((count, per_key, 4), np.float32)
        values[..., :width] = channel.values
        way = get_args(Interpolation).index(channel.interpolation)
        tracks[slot] = shared_times[id(channel.times)], writer.add(values), count, way
    return start
