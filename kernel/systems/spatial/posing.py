"""Moving on the clips that models play."""

from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.files import Content
from tickwork.content.models.library import find_model
from tickwork.content.models.shapes import SHAPES
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.animation.access import Stored, Targets, bounded, groups
from tickwork.kernel.systems.animation.components import SPEED_MAX
from tickwork.kernel.systems.game_files import assets_of
from tickwork.kernel.systems.spatial.models import POSE_END_EVENT, Model, Pose
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError, suggest

# A pose holds two clips, so a third waits for the fade under way, which takes at most so long.
_HURRIED_TICKS = 4
# By a model's name: the lengths of its clips, or what is wrong with it.
_LENGTHS: WeakKeyDictionary[Content, dict[str, dict[str, float] | str]] = WeakKeyDictionary()


def clip_seconds(world: World, model: str, clip: str) -> float:
    """How long one of a model's animations lasts, at a speed of 1."""
    content = assets_of(world)
    known = _LENGTHS.setdefault(content, {})
    if model not in known:
        known[model] = _read_lengths(content, model)
    if isinstance(lengths := known[model], str):
        raise WorldError(lengths)
    if clip not in lengths:
        raise WorldError(f"the model {model!r} has no clip {clip!r:.80}. {suggest(clip, lengths)}")
    return lengths[clip]


def _read_lengths(content: Content, model: str) -> dict[str, float] | str:
    from tickwork.content.models.gltf import reader  # clips that loop do not pay for it

    try:
        path = find_model(model, content.hashes)
        return {} if path in SHAPES else reader.clip_seconds(path, content.read)
    except ContentError as error:
        return str(error)


def step(world: World) -> None:
    poses = Stored(world, Pose)
    is_asked = (poses["clip"] != poses["playing"]) | poses["restart"]
    if np.count_nonzero(is_asked):
        _begin(poses, is_asked)
    if np.count_nonzero(poses["loops"] != poses["playing_loops"]):
        _change_looping(poses, (poses["loops"] != poses["playing_loops"]) & ~is_asked)
    seconds = bounded(poses["speed"].astype(np.float64), -SPEED_MAX, SPEED_MAX) * world.dt
    if np.count_nonzero(poses["fading_share"]):
        _fade(poses, seconds, is_asked)
    time = poses["time"] + seconds * (poses["playing"] != 0)
    time[~np.isfinite(time)] = 0.0
    if np.count_nonzero(poses["playing_loops"]) < poses.count:
        _end(poses, time, seconds, is_asked)
    poses.put(slice(None), time=time)


def _begin(poses: Stored, is_asked: np.ndarray) -> None:
    """Those that begin are cleared in `is_asked`, and the rest are left waiting."""
    poses.put(is_asked, finished=False)
    is_fading, fades = poses["fading_share"] > 0, poses["fade"] > 0
    resumes = is_fading & fades & (poses["clip"] == poses["fading"]) & ~poses["restart"]
    resumes &= poses["loops"] & poses["fading_loops"]
    rows = (is_asked & (resumes | ~is_fading | ~fades)).nonzero()[0]
    is_asked[rows], resumes = False, resumes[rows]
    old, time = poses["playing"][rows], np.where(resumes, poses["fading_time"][rows], 0.0)
    # A first clip starts at the time that it was given, which keeps a herd out of step.
    time = np.where(old == 0, poses["time"][rows], time)
    share = np.where(resumes, 1 - poses["fading_share"][rows], fades[rows] & (old != 0))
    poses.put(rows, fading=old * (share > 0), fading_share=share, fading_time=poses["time"][rows])
    poses.put(rows, fading_loops=poses["playing_loops"][rows], playing_loops=poses["loops"][rows])
    poses.put(rows, playing=poses["clip"][rows], restart=False)
    runs_back = (poses["speed"][rows] < 0) & ~poses["loops"][rows] & (time == 0)
    time[runs_back] = _lengths(poses, rows[runs_back])
    poses.put(rows, time=time)


def _change_looping(poses: Stored, is_changed: np.ndarray) -> None:
    """One that is no longer to loop plays out the cycle that it is in."""
    rows = is_changed.nonzero()[0]
    with np.errstate(all="ignore"):
        into = np.nan_to_num(poses["time"][rows] % _lengths(poses, rows))
    poses.put(rows, time=into, playing_loops=poses["loops"][rows], finished=False)


def _fade(poses: Stored, seconds: np.ndarray, is_hurried: np.ndarray) -> None:
    rows = poses["fading_share"].nonzero()[0]
    lost = World.dt / np.fmax(poses["fade"][rows].astype(np.float64), World.dt)
    lost = np.maximum(lost, is_hurried[rows] / _HURRIED_TICKS)
    share = bounded(poses["fading_share"][rows], 0, 1) - lost
    goes_on = share > 1e-4
    poses.put(
        rows, fading_share=np.where(goes_on, share, 0), fading=poses["fading"][rows] * goes_on
    )
    poses.put(rows, fading_time=np.where(goes_on, poses["fading_time"][rows] + seconds[rows], 0))


def _end(poses: Stored, time: np.ndarray, seconds: np.ndarray, is_waiting: np.ndarray) -> None:
    """Holds `time` within the clips that do not loop, and tells of those that reach their ends."""
    rows = (~poses["playing_loops"] & (poses["playing"] != 0)).nonzero()[0]
    lengths = _lengths(poses, rows)
    time[rows] = now = np.minimum(np.maximum(time[rows], 0), lengths)
    # A clip's length has only 32 bits, and the sum of its ticks may fall just short.
    is_over = np.where(seconds[rows] < 0, now <= 1e-5, now >= lengths - 1e-5) & ~is_waiting[rows]
    ended, world = rows[is_over & ~poses["finished"][rows]], poses.world
    poses.put(rows, finished=is_over)
    clips = poses["playing"][ended].tolist()
    for entity, clip in sorted(zip(poses.ids(ended).tolist(), clips, strict=True)):
        world.emit(POSE_END_EVENT, entity=world.entity(entity), clip=world.names.texts[clip])


def _lengths(poses: Stored, rows: np.ndarray) -> np.ndarray:
    """0 for a clip that its model lacks, so that nothing waits for it for ever."""
    world, lengths = poses.world, np.zeros(len(rows))
    if not len(rows):
        return lengths
    owners, texts = Targets(world, poses.slots()[rows]), world.names.texts
    models = owners.stored("Model.name") * owners.having(Model)
    for key, chosen in groups(models.astype(np.int64) << 32 | poses["playing"][rows]):
        with suppress(WorldError):  # the renderer says so
            lengths[chosen] = clip_seconds(world, texts[key >> 32], texts[key & 0xFFFFFFFF])
    return lengths
