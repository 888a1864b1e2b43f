"""How far a model's vertices go as it moves.

A skinned vertex lies between the places where each of its joints would put it. So it is enough to
follow a box for each joint, around the vertices that it pulls.
"""

from itertools import product

import numpy as np

from tickwork.content.models.matrices import composed
from tickwork.content.models.model import Bounds, Channel, Clip, Floats, Indices, Model, Rig
from tickwork.content.models.skeleton import PARTS, Skeleton, skeleton_of
from tickwork.content.models.surfaces import dots

# Of the radius. It is for the poses between samples, and between two clips.
MARGIN = 0.15
_SAMPLES_MAX = 512
# Matrices over all of a model's clips. A very large rig gets fewer samples.
_WORK_MAX = 2**20
_FAR = 1e12
_CORNERS = np.array(list(product((False, True), repeat=3)))


def moving_bounds(model: Model) -> Bounds:
    low, high, radius = Bounds.around(swept_points(model))
    margin = MARGIN * radius
    return Bounds(low - margin, high + margin, radius + margin)


@np.errstate(all="ignore")
def swept_points(model: Model) -> Floats:
    """Whose hull holds it. Morph weights are taken as far as the clips go, and to at least 1."""
    assert model.rig
    skeleton = skeleton_of(model)
    joints, corners = _joint_boxes(model.rig, _morph_reach(model))
    corners = skeleton.after[joints] @ corners
    bones = skeleton.joint_bones[joints]
    work = (len(model.clips) + 1) * (len(skeleton.parents) + len(joints))
    samples = min(max(_WORK_MAX // work, 2), _SAMPLES_MAX)
    points = []
    for clip in (Clip("", 0, ()), *model.clips):
        matrices = _bone_matrices(skeleton, clip, _times(clip, samples))
        points.append((matrices[:, bones, :3] @ corners).swapaxes(2, 3).reshape(-1, 3))
    swept: Floats = np.nan_to_num(np.concatenate(points)).clip(-_FAR, _FAR)
    return swept


def _morph_reach(model: Model) -> Floats:
    """How far each vertex can be moved along each axis."""
    assert model.rig
    morphs = model.rig.morphs
    most = np.abs(morphs.rest) + 1
    for channel in (channel for clip in model.clips for channel in clip.channels):
        if channel.target == "weights":
            most[channel.index] = max(most[channel.index], np.abs(_values(channel)).max())
    moves = np.abs(morphs.offsets[:, 0]) * most[morphs.weight_of, None]
    sums = np.vstack((np.zeros(3), moves.cumsum(axis=0, dtype=np.float64)))
    return np.diff(sums[morphs.starts], axis=0).astype(np.float32)


def _joint_boxes(rig: Rig, reach: Floats) -> tuple[Indices, Floats]:
    """The joints that pull anything, and the corners of each one's box as columns."""
    vertices, slots = rig.skin.weights.nonzero()
    pulling = rig.skin.joints[vertices, slots]
    order = pulling.astype(np.uint16).argsort(kind="stable")
    joints, starts = np.unique(pulling[order], return_index=True)
    low = np.minimum.reduceat((rig.positions - reach)[vertices[order]], starts)
    high = np.maximum.reduceat((rig.positions + reach)[vertices[order]], starts)
    corners = np.ones((len(joints), 4, 8), np.float32)
    corners[:, :3] = np.where(_CORNERS.T, high[..., None], low[..., None])
    return joints, corners


def _times(clip: Clip, most: int) -> Floats:
    """The keys, with steps between them where they are few."""
    shared = {id(channel.times): channel.times for channel in clip.channels}
    keys = np.unique(np.concatenate([np.zeros(1, np.float32), *shared.values()]))
    steps = min(max(48 // len(keys), 1), 16)
    places = np.linspace(0, len(keys) - 1, min((len(keys) - 1) * steps + 1, most))
    return np.asarray(np.interp(places, np.arange(len(keys)), keys), np.float32)


def _bone_matrices(skeleton: Skeleton, clip: Clip, times: Floats) -> Floats:
    """At each time, with the model's own after them."""
    parts = np.tile(skeleton.rest, (len(times), 1, 1, 1))
    for channel in clip.channels:
        if channel.target != "weights":
            bone, part = skeleton.bone_of[channel.index], PARTS.index(channel.target)
            parts[:, bone, part, : channel.values.shape[2]] = _sampled(channel, times)
    own = skeleton.before @ composed(parts[:, :, 0, :3], parts[:, :, 1], parts[:, :, 2, :3])
    matrices = np.tile(np.eye(4, dtype=np.float32), (len(times), len(skeleton.parents) + 1, 1, 1))
    for bone, parent in enumerate(skeleton.parents):
        matrices[:, bone] = matrices[:, parent] @ own[:, bone]
    return matrices


def _values(channel: Channel) -> Floats:
    return channel.values[:, channel.values.shape[1] // 2]


def _sampled(channel: Channel, times: Floats) -> Floats:
    """Rotations keep to their arcs, if not to their pace along them."""
    keys, values = channel.times, _values(channel)
    if len(keys) == 1:
        return values
    early = np.maximum(keys.searchsorted(times, "right") - 1, 0)
    if channel.interpolation == "step":
        return values[early]
    late = np.minimum(early + 1, len(keys) - 1)
    first, second, gap = values[early], values[late], (keys[late] - keys[early])[:, None]
    share = ((times - keys[early])[:, None] / np.maximum(gap, 1e-9)).clip(0, 1)
    if channel.interpolation == "linear":
        if channel.target == "rotation":
            second = np.where(dots(first, second) < 0, -second, second)
        straight: Floats = first + (second - first) * share
        return straight
    slopes = channel.values[early, 2] * (1 - share) - channel.values[late, 0] * share
    eased = share * share * (3 - 2 * share)
    curved: Floats = first + (second - first) * eased + slopes * gap * share * (1 - share)
    return curved
