"""A net trial from start to verdict."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from tickwork.hosts.authoring import loading
from tickwork.ops.soak.fast.surroundings import Surroundings, surroundings
from tickwork.ops.soak.net.agreement import check_offline
from tickwork.ops.soak.net.evening import Evening
from tickwork.ops.soak.net.holdings import sizes_at
from tickwork.ops.soak.trial import Trial, Verdict
from tickwork.ops.soak.watching.failures import Broken, failure_of
from tickwork.ops.soak.watching.growth import GrowthWatch


def run(entry: Path, trial: Trial) -> Verdict:
    verdict = Verdict(trial)
    with surroundings(trial, is_disturbed=True) as around:
        matches = _play_online(entry, verdict, around)
    for recording, last_hash in matches:
        if not verdict.failure:
            _play_offline(entry, verdict, recording, last_hash)
    verdict.shorten_paths(entry)
    return verdict


def _play_online(entry: Path, verdict: Verdict, around: Surroundings) -> list[tuple[bytes, str]]:
    """Returns the recording and the last hash of each match that ended."""
    trial, growth = verdict.trial, GrowthWatch(verdict.trial.ticks)
    try:
        evening = Evening(loading.load(entry), trial, around)
    except Exception as error:
        verdict.failure = failure_of(error, 0)
        return []
    try:
        _play(evening, growth)
    except Exception as error:
        verdict.failure = failure_of(error, min(evening.now, trial.ticks))
    finally:
        with suppress(Exception):  # whatever has failed may fail again
            evening.table.server.close()
    verdict.ticks, verdict.memory = evening.served, growth.bytes_in_use()
    verdict.faults = dict(evening.mischief.done)
    verdict.recoveries_ms = dict(evening.attendance.recoveries_ms)
    if verdict.failure and evening.recording and evening.recording.exists():
        verdict.recording = evening.recording.read_bytes()
    return [(path.read_bytes(), last_hash) for path, last_hash in evening.finished.items()]


def _play(evening: Evening, growth: GrowthWatch) -> None:
    """Past the trial's ticks, while something keeps growing."""
    evening.begin()
    while evening.now < growth.goal:
        evening.play_tick()
        if leak := growth.ticked(evening.now, partial(sizes_at, evening.table)):
            raise Broken("memory", leak.told, leak.holder.name)
    evening.end()


def _play_offline(entry: Path, verdict: Verdict, recording: bytes, last_hash: str) -> None:
    with surroundings(verdict.trial, is_disturbed=False) as around:
        (path := around.folder / "match.rec").write_bytes(recording)
        try:
            verdict.ticks += check_offline(loading.load(entry), path, last_hash)
        except Exception as error:
            verdict.failure, verdict.recording = failure_of(error, verdict.trial.ticks), recording
