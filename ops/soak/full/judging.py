"""Holding what a real run recorded to the undisturbed run."""

import time
from argparse import Namespace
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.save import Save
from tickwork.messages.errors import ContentError
from tickwork.ops.diff import Comparison, Moment, moments
from tickwork.ops.soak.full.failing import Failed, place_in
from tickwork.ops.soak.full.running import RealRun
from tickwork.ops.soak.full.undisturbed import Undisturbed
from tickwork.ops.soak.trial import Trial
from tickwork.ops.soak.watching.failures import hash_failure


def read_recording(run: RealRun) -> Recording:
    try:
        return Recording(run.recording)
    except ContentError as error:
        raise Failed("data", run.tick, str(error), "recording") from None


def check_hashes(recording: Recording, undisturbed: Undisturbed, entry: Path, trial: Trial) -> None:
    every = list(moments(recording))
    last_tick = max(moment.tick for moment in every)
    undisturbed.play_to(max(last_tick, recording.length * undisturbed.uses_saves))
    for moment in every:
        if moment.hash not in undisturbed.hashes[moment.tick]:
            raise _explained(recording, moment, entry, trial)


def check_whole(recording: Recording, last_tick: int) -> None:
    """It has every tick from the first to the last that the run was seen to reach."""
    every = list(moments(recording))
    ticks = [0, *(moment.tick for moment in every)]
    for (before, tick), moment in zip(pairwise(ticks), every, strict=True):
        if tick > before + 1 and moment.stretch.segment.reason != "load":
            message = f"the recording lacks the ticks from {before + 1} to {tick}"
            raise Failed("data", before, message, "recording")
    if ticks[-1] < last_tick:
        message = f"the recording ends at tick {ticks[-1]}, and the run reached {last_tick}"
        raise Failed("data", ticks[-1], message, "recording")


def check_ending(recording: Recording, undisturbed: Undisturbed, run: RealRun) -> None:
    """Of a run that nobody stopped. Only the game itself may have ended it."""
    undisturbed.play_to(max(undisturbed.taken, recording.length) + 1)
    if not undisturbed.has_ended:
        raise run.ended_badly()


def check_replay(run: RealRun) -> None:
    replay = run.yard.start("replay", run.recording, "--trust")
    while replay.status is None:
        time.sleep(0.01)
    if replay.status:
        words = replay.last_words
        raise Failed("hash", run.tick, f"its recording does not verify:\n{words}", place_in(words))


def _explained(recording: Recording, moment: Moment, entry: Path, trial: Trial) -> Failed:
    if (ours := _world_from(recording, moment)) is None:
        return Failed("hash", moment.tick, "the hash differs from the undisturbed run's")
    with closing(Undisturbed(entry, trial)) as again:
        again.play_to(ours.head.tick)
        failure = hash_failure(again.simulation.save(), ours, moment.tick)
    when = f" (by tick {ours.head.tick})" * (ours.head.tick != moment.tick)
    return Failed("hash", moment.tick, failure.message + when, failure.place)


def _world_from(recording: Recording, moment: Moment) -> Save | None:
    """That world if a replay makes it again, and otherwise the next keyframe."""
    with suppress(ContentError):
        comparison = Comparison(Namespace(profile="server", trust=True, game=""))
        if world := comparison.world_at(recording, moment):
            return world
    later = (
        recording.keyframe(stretch, position)
        for stretch in recording.stretches[recording.stretches.index(moment.stretch) :]
        for position in stretch.keyframes
        if position >= moment.position
    )
    return next((save for save in later if save.head.tick >= moment.tick), None)
