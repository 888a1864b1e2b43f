"""Poses every animated instance with one dispatch, for `deform` in shared/deform.wgsl."""

from collections.abc import Sequence

import numpy as np

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.services.render.gpu import Buffer
from tickwork.services.render.latest import Latest
from tickwork.services.render.playback import Columns
from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.passes import Computing
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.rigs.cast import Cast, Repertoire, cast_of
from tickwork.services.render.spatial.rigs.packing import ROW_BYTES, PackedRig
from tickwork.services.render.spatial.sight import Sight, tamed
from tickwork.services.render.spatial.studio import Span, Studio

_POSE = Kernel("rigs", "pose_instances")
_THREADS, _GROUPS_MAX = 32, 2**15
# For the rigs, and as much again for the poses. Every adapter can bind this.
BYTES_MAX = 128 * 2**20
_CLIPS = "Pose.playing", "Pose.mix", "Pose.fading"
_TIMES, _SHARES = ("Pose.time", "Pose.fading_time"), ("Pose.mix_share", "Pose.fading_share")
_NUMBER_MAX, _WEIGHT_MAX = 1e12, 1e3


class Rigs:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        # Replaced at each change, so that what follows from it is made again.
        self._rigs: dict[str, PackedRig] = {}
        self._records: np.ndarray = np.zeros(0, dtype_of(library("rigs"), "Playing"))
        self._upload_rigs, self._repertoire = Latest(self._upload_rigs_now), Latest(Repertoire)
        self._cast, self._clips = Latest(self._cast_now), Latest(self._clips_now)
        self._upload, self._count = Latest(self._upload_now), 0
        self._nobody = Latest(lambda ids: np.zeros(len(ids), np.uint32))
        self._upload_rigs(self._rigs)

    def add(self, name: str, rig: PackedRig) -> None:
        """`name` is the model's, as its entities spell it."""
        if sum(each.rows.nbytes for each in (rig, *self._rigs.values())) > BYTES_MAX:
            self._studio.notices.say(
                f"the model {name!r} stands still, as the animated models in the world are over "
                f"the limit of {BYTES_MAX >> 20} MiB. Use fewer vertices, morph targets or keys."
            )
        else:
            self._rigs = self._rigs | {name: rig}

    def remove(self, name: str) -> None:
        if name in self._rigs:
            self._rigs = {other: rig for other, rig in self._rigs.items() if other != name}

    def update(self, sight: Sight) -> np.ndarray:
        """The `pose` of each row of the view of models. It is the same object until one changes."""
        models, poses, morphs = map(sight.columns, ("Model", "Pose", "Morph"))
        self._upload_rigs(self._rigs)
        if not self._rigs or not len(models["id"]):
            self._count = 0
            nobody: np.ndarray = self._nobody(models["id"])
            return nobody
        repertoire = self._repertoire(self._rigs, sight.moment.names)
        cast = self._cast(repertoire, models["id"], models["Model.name"], poses["id"], morphs["id"])
        self._clips(repertoire, cast, *map(poses.get, (*_CLIPS, "Pose.clip")))
        before = sight.moment.before.get("Pose", poses)
        self._upload(cast, poses, before, sight.moment.ticks, morphs)
        self._count = len(cast.poses)
        return cast.of_models

    def prepare(self, work: Computing) -> None:
        if count := self._count:
            across = min(count, _GROUPS_MAX)
            work.run(_POSE, (across * _THREADS, -(-count // across)))

    def _upload_rigs_now(self, rigs: dict[str, PackedRig]) -> None:
        resources = self._studio.resources
        rows = np.concatenate([rig.rows for rig in rigs.values()] or [np.zeros((1, 4), np.uint32)])
        resources["rig_data"] = self._studio.buffer(rows.nbytes)
        self._studio.queue.write_buffer(resources["rig_data"], 0, rows)
        resources["rig_poses"], self._playings = map(self._studio.buffer, (ROW_BYTES, ROW_BYTES))
        resources.pop("playings", None)

    def _cast_now(self, repertoire: Repertoire, *columns: np.ndarray) -> Cast:
        ids, models, pose_ids, morph_ids = columns
        cast = cast_of(repertoire, ids, models, pose_ids, morph_ids, BYTES_MAX // ROW_BYTES)
        if cast.left_out:
            cause = f"poses are over the limit of {BYTES_MAX >> 20} MiB"
            text = f"{cast.left_out} models stand still, as {cause}. Animate fewer at once."
            self._studio.notices.say(text, "poses")
        self._records = np.zeros(len(cast.poses), self._records.dtype)
        records = self._records
        records["rig"], records["pose"] = repertoire.starts[cast.models], cast.poses
        resources = self._studio.resources
        resources["rig_poses"] = self._fitted(resources["rig_poses"], cast.pose_rows * ROW_BYTES)
        self._playings = self._fitted(self._playings, records.nbytes)
        resources["playings"] = Span(self._playings, 0, records.nbytes)
        return cast

    def _fitted(self, buffer: Buffer, size: int) -> Buffer:
        if size <= buffer.size <= max(4 * size, 2**16):
            return buffer
        return self._studio.buffer(min(2 * size, BYTES_MAX))

    def _clips_now(self, repertoire: Repertoire, cast: Cast, *columns: np.ndarray) -> None:
        instances, rows = cast.posed
        if len(rows):
            names = np.stack([column[rows] for column in columns], axis=1)
            # Until the kernel has begun a clip, the one that is asked for shows.
            names[:, 0] = np.where(names[:, 0], names[:, 0], names[:, 3])
            found = repertoire.clips(cast.models[instances], names[:, :3], self._studio.notices)
            self._records["clips"][instances], self._records["seconds"][instances] = found

    def _upload_now(
        self, cast: Cast, poses: Columns, before: Columns, ticks: int, morphs: Columns
    ) -> None:
        if len(cast.posed[0]):
            _fill_times(self._records, *cast.posed, poses, before, ticks)
        instances, rows = cast.morphed
        if len(rows):
            self._records["morph"][instances] = tamed(morphs["Morph.weights"][rows], _WEIGHT_MAX)
        if len(self._records):
            self._studio.queue.write_buffer(self._playings, 0, self._records.view(np.uint8))


def _pairs(view: Columns, keys: Sequence[str], rows: np.ndarray) -> np.ndarray:
    return tamed(np.array([view[key][rows] for key in keys], float).T, _NUMBER_MAX)


def _fill_times(
    records: np.ndarray,
    instances: np.ndarray,
    rows: np.ndarray,
    poses: Columns,
    before: Columns,
    ticks: int,
) -> None:
    """The GPU goes back by the lag, so that a picture between two ticks uploads nothing."""
    now = _pairs(poses, (*_TIMES, *_SHARES, "Pose.speed"), rows)
    times, shares, step = now[:, :2], now[:, 2:4].clip(0, 1), now[:, 4:] * -ticks / TICKS_PER_SECOND
    if before["id"] is poses["id"]:
        old = _pairs(before, (*_TIMES, *_SHARES), rows)
        is_same = np.array([before[key][rows] == poses[key][rows] for key in _CLIPS[1:]]).T
        # No more than a step, so a clip that starts again does not rush back through itself.
        times_back = (old[:, :2] - times).clip(np.minimum(step, 0), np.maximum(step, 0))
        records["shares_back"][instances] = (old[:, 2:].clip(0, 1) - shares) * is_same
    else:
        times_back = step
    loops = np.array([poses["Pose.playing_loops"][rows], poses["Pose.fading_loops"][rows]]).T
    # Wrapped here, as a float32 is too coarse for a clip that has played for hours.
    lengths = records["seconds"][instances, ::2]
    records["times"][instances] = np.where(loops, times % np.maximum(lengths, 1e-6), times)
    records["times_back"][instances], records["shares"][instances] = times_back, shares
    records["loops"][instances] = loops[:, 0] + 2 * loops[:, 1]
