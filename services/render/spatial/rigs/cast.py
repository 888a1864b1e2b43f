"""Which entities have a pose, and the clips that their names mean. These seldom change."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tickwork.messages.errors import suggest
from tickwork.messages.notices import Notices
from tickwork.services.render.spatial.rigs.packing import PackedRig

_NO_KEY = 2**62


class Repertoire:
    """The loaded rigs, laid end to end, in tables that go by the indices of `names`."""

    def __init__(self, rigs: Mapping[str, PackedRig], names: Sequence[str]) -> None:
        self._rigs, self._names = rigs, names
        self.starts, self.pose_rows = np.zeros((2, len(names) + 1), np.int64)
        index_of = {name: index for index, name in enumerate(names)} if rigs else {}
        clips, start = [(_NO_KEY, 0, 0.0)], 0
        for name, rig in rigs.items():
            if (model := index_of.get(name)) is not None:
                self.starts[model], self.pose_rows[model] = start, rig.pose_rows
                named = rig.clips.keys() & index_of.keys()
                clips += [(model << 32 | index_of[clip], *rig.clips[clip]) for clip in named]
            start += len(rig.rows)
        self._keys, self._tracks, self._seconds = map(np.array, zip(*sorted(clips), strict=True))

    def clips(
        self, models: np.ndarray, clips: np.ndarray, notices: Notices
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where each one's tracks are, and its seconds. One that is not there is the rest pose."""
        keys = models.astype(np.int64)[:, None] << 32 | clips
        found = self._keys.searchsorted(keys)
        found[missing := self._keys[found] != keys] = -1
        for key in np.unique(keys[missing & (clips != 0)])[:4].tolist():
            model, clip = self._names[key >> 32], self._names[key & 0xFFFFFFFF]
            if notices.is_new(subject := f"clip {clip} of {model}"):
                remedy = suggest(clip, self._rigs[model].clips)
                notices.say(f"the model {model!r} has no clip named {clip!r}. {remedy}", subject)
        return self._tracks[found], self._seconds[found]


class Cast(NamedTuple):
    """The instances that have a rig, and a `Pose` or a `Morph`."""

    # For each row of the view of models, where its pose begins, or 0.
    of_models: np.ndarray
    # For each instance, its model's name and where its pose begins.
    models: np.ndarray
    poses: np.ndarray
    # The instances that have the component, and their rows in its view.
    posed: tuple[np.ndarray, np.ndarray]
    morphed: tuple[np.ndarray, np.ndarray]
    pose_rows: int
    left_out: int


def cast_of(
    repertoire: Repertoire,
    ids: np.ndarray,
    models: np.ndarray,
    pose_ids: np.ndarray,
    morph_ids: np.ndarray,
    rows_max: int,
) -> Cast:
    rows = repertoire.pose_rows[models].nonzero()[0]
    rows = rows[np.isin(ids[rows], np.concatenate((pose_ids, morph_ids)))]
    # Row 0 is nobody's, as it means no pose.
    ends = 1 + repertoire.pose_rows[models[rows]].cumsum()
    count = int(ends.searchsorted(rows_max, "right"))
    edges, kept = np.concatenate(([1], ends[:count])), rows[:count]
    of_models = np.zeros(len(ids), np.uint32)
    of_models[kept] = edges[:-1]
    posed, morphed = (
        np.intersect1d(ids[kept], own, True, return_indices=True)[1:]
        for own in (pose_ids, morph_ids)
    )
    return Cast(
        of_models, models[kept], edges[:-1], posed, morphed, int(edges[-1]), len(rows) - count
    )
