"""A clip laid out in time: one cycle of frames and cues, and a track for each lane."""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tickwork.content.animations.declared import (
    FLICKS_PER_SECOND,
    REST,
    SECONDS_MAX,
    Declared,
    DeclaredTrack,
    Key,
    Mode,
    key_value,
)
from tickwork.content.animations.lanes import SHIFTS, Components, Lane, lanes_of
from tickwork.content.reading import Flaw, at
from tickwork.messages.game import TICKS_PER_SECOND

FLICKS_PER_TICK = FLICKS_PER_SECOND // TICKS_PER_SECOND
ENDLESS = 2**62
_USUAL_RATE = 10


class Reel(NamedTuple):
    """Frames and how they play, as a sheet's tag gives them. No `repeats` is no end."""

    images: list[str]
    durations: list[int]
    mode: Mode
    repeats: int


class Cue(NamedTuple):
    """An event's place in the cycle, as it is met going forward and going backward."""

    name: str
    forward: int
    backward: int
    # Whether it belongs to the pass that ends at its place, rather than to the next.
    closes: bool


class Track(NamedTuple):
    """Each key's point is a level and a weight: its value is `level + weight * value at rest`."""

    keys: list[Key]
    points: list[tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Clip:
    """Times are in flicks. A ping-pong's cycle is the way there and back."""

    name: str
    # Of one pass, of the cycle, of the whole clip, and of the whole when it is asked for once.
    length: int
    period: int
    total: int
    total_once: int
    images: list[str]
    starts: list[int]
    cues: list[Cue]
    tracks: dict[Lane, Track]


def lay_out(name: str, reel: Reel, given: Declared | None, components: Components) -> Clip:
    """`given` adds to the reel, and overrides it."""
    reel = _amended(reel, given) if given else reel
    images, durations = reel.images, list(reel.durations)
    length = _length(sum(durations), given)
    if length > SECONDS_MAX * FLICKS_PER_SECOND:
        raise Flaw(f"it is over the limit of {SECONDS_MAX:,} seconds. Shorten it.")
    if durations:
        durations[-1] += length - sum(durations)
    tracks = _tracks(given, components) if given else {}
    turns = reel.mode == "ping_pong" and (len(images) != 1 or bool(tracks))
    # Frames alone turn as in Aseprite, showing the frame at each end once. Tracks need a mirror.
    first, last = (durations[0], durations[-1]) if turns and images and not tracks else (0, 0)
    order = list(range(len(images)))
    if turns:
        order += order[-2:0:-1] if first else order[::-1]
    period = 2 * length - first - last if turns else length
    ends = list(accumulate(durations[frame] for frame in order))

    def total(passes: int) -> int:
        if not turns:
            return passes * length
        return passes // 2 * period + (length if passes % 2 else first)

    passes = 1 if reel.mode == "once" else reel.repeats
    cues = []
    for event, frame, time in given.events if given else ():
        if frame is None:
            cues.append(Cue(event, time, time, time == length or (turns and not time)))
            if turns and first < time < length - last:
                returning = 2 * length - last - time
                cues.append(Cue(event, returning, returning, False))
        elif 0 <= frame < len(images):
            # In a mirror, the frame at each end is shown twice running, which counts as once.
            again = turns and 0 < frame < len(images) - 1
            shown = [frame, order.index(frame, frame + 1)] if again else [frame]
            cues += [Cue(event, ends[n] - durations[frame], ends[n] - 1, False) for n in shown]
        else:
            raise Flaw(
                f"there is no frame {frame}. The clip has {len(images)}, counted from 0.",
                f"event {event!r}",
            )
    return Clip(
        name,
        length,
        period,
        min(total(passes), ENDLESS - 1) if passes else ENDLESS,
        min(total(passes or 1 + turns), ENDLESS - 1),
        [images[frame] for frame in order],
        [0, *ends][:-1],
        cues,
        tracks,
    )


def _amended(reel: Reel, given: Declared) -> Reel:
    if given.frames or not reel.images:
        reel = Reel(given.frames, [], "loop" if given.frames or given.repeats else "once", 0)
    count = len(reel.images)
    durations = given.durations or reel.durations
    if not count and (given.rate or durations):
        raise Flaw("it has a rate or durations, and no frames. List its images in `frames`.")
    if given.rate or not durations:
        rate = given.rate or _USUAL_RATE
        durations = np.diff(np.rint(np.arange(count + 1) * FLICKS_PER_SECOND / rate)).tolist()
    if len(durations) != count:
        raise Flaw(f"it has {count} frames and {len(durations)} durations. Give one for each.")
    repeats = given.repeats if given.repeats is not None else 0 if given.mode else reel.repeats
    mode = given.mode or ("loop" if given.repeats == 0 and reel.mode == "once" else reel.mode)
    return Reel(reel.images, list(map(int, durations)), mode, repeats)


def _length(of_frames: int, given: Declared | None) -> int:
    if given is None:
        return of_frames
    filled = max([of_frames, *(track.keys[-1].time for track in given.tracks.values())])
    latest = max(given.events, key=lambda event: event.time, default=None)
    if not (of_frames or given.tracks or given.events or given.length):
        raise Flaw("it is empty. Give it frames, tracks or events.")
    if given.length and given.length < filled:
        raise Flaw(f"it needs {filled / FLICKS_PER_SECOND:g} seconds. Raise `seconds` to that.")
    length = given.length or filled or (latest.time if latest else 0)
    if latest and latest.time > length:
        raise Flaw(
            f"it is after the clip's end, at {length / FLICKS_PER_SECOND:g} seconds. Move it, or "
            "lengthen the clip with `seconds`.",
            f"event {latest.name!r}",
        )
    return length if of_frames or given.length else max(length, FLICKS_PER_TICK)


def _tracks(given: Declared, components: Components) -> dict[Lane, Track]:
    tracks: dict[Lane, Track] = {}
    for path, track in given.tracks.items():
        with at(f"track {path!r}"):
            lanes = lanes_of(path, components)
            if not tracks.keys().isdisjoint(lanes):
                raise Flaw("another track has the same colour's channel. Keep one.")
            if track.relative and len(lanes) > 1:
                raise Flaw(f"a whole colour cannot be relative. Use a channel, as in '{path}.a'.")
            for lane in lanes:
                tracks[lane] = _track(track, lane.channel if len(lanes) > 1 else None)
    return tracks


def _track(given: DeclaredTrack, channel: str | None) -> Track:
    points = []
    for number, key in enumerate(given.keys, 1):
        with at(f"key {number}"):
            if isinstance(key.value, str) and key.value == REST:
                points.append((0.0, 1.0))
            elif channel:
                points.append((int(key_value(key.value, True)) >> SHIFTS[channel] & 255, 0.0))
            else:
                points.append((key_value(key.value, False), float(given.relative)))
    if given.keys[0].time:
        return Track([Key(0, REST, "linear"), *given.keys], [(0.0, 1.0), *points])
    return Track(given.keys, points)
