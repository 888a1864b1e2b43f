"""One run gives one file, whatever happens to the service."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from audio.rig import FakeHost, busy_script, feed, finish, frame, heard, read, record, started

from tickwork.messages.errors import ContentError
from tickwork.messages.protocol import Finish
from tickwork.services.audio import recorder
from tickwork.services.audio.wavfile import WavFile

SCRIPT = busy_script()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "out.wav"
    record(path, SCRIPT, range(91))
    return path.read_bytes()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.wav"


@pytest.mark.parametrize("ticks", [[90], range(6, 91, 7), [0, 0, 40, 41, 41, 90]])
def test_batching_changes_nothing(path, whole, ticks):
    record(path, SCRIPT, ticks)
    assert path.read_bytes() == whole
    assert os.listdir(path.parent) == ["out.wav"]


@pytest.mark.parametrize(("handled", "seen"), [(0, -1), (17, 17), (42, 40), (43, 43), (90, 88)])
def test_a_replacement_writes_the_same_file(path, whole, handled, seen):
    old = started(wav=str(path))
    feed(old, SCRIPT, range(handled + 1))
    old.close()
    assert len(read(path)) == handled * 800
    new = started(wav=str(path), late=True)
    feed(new, SCRIPT, [min(handled + 20, 90), 90], after=seen)
    finish(new)
    assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("owner", "step"), [(WavFile, "append"), (WavFile, "_declare"), (Path, "replace")]
)
def test_a_death_inside_a_frame_changes_nothing(path, whole, monkeypatch, owner, step):
    old = started(wav=str(path))
    feed(old, SCRIPT, [40])
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(owner, step, lambda *_: sys.exit())
        old.handle(frame(SCRIPT, 40, 50))
    old.close()
    assert len(read(path)) == 40 * 800
    new = started(wav=str(path), late=True)
    feed(new, SCRIPT, [90], after=40)
    finish(new)
    assert path.read_bytes() == whole


@pytest.mark.parametrize("handled", [9, 200])
def test_a_replacement_finds_the_limiter_as_it_was(path, tmp_path, handled):
    script = [(1, {"hertz": 30, "seconds": 4, "gain": 5}), (2, {"name": "hit", "gain": 16})]
    old = started(wav=str(path))
    feed(old, script, range(handled + 1))
    old.close()
    new = started(wav=str(path), late=True)
    feed(new, script, [240], after=handled)
    finish(new)
    assert np.array_equal(read(path), record(tmp_path / "straight.wav", script, [240]))


VICTIM = """
import sys
from audio.rig import busy_script, frame, started
audio, script = started(wav=sys.argv[1]), busy_script()
for tick in range(91):
    audio.handle(frame(script, tick - 1, tick))
    print(tick, flush=True)
input()
"""


def test_a_real_kill_leaves_a_valid_file_to_carry_on(path, whole):
    command = [sys.executable, "-c", VICTIM, str(path)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], **pipes) as victim:
        next(line for line in victim.stdout if int(line) == 41)
        victim.kill()
        seen = max([41, *map(int, victim.stdout)])
    assert victim.returncode == -signal.SIGKILL
    assert len(read(path)) >= seen * 800
    new = started(wav=str(path), late=True)
    feed(new, SCRIPT, [90], after=seen)
    finish(new)
    assert path.read_bytes() == whole


def test_a_swap_waits_for_the_old_writer(path, whole):
    old = started(wav=str(path))
    feed(old, SCRIPT, [20])
    host, waiting = FakeHost(), threading.Event()
    host.beat = waiting.set
    new = started(wav=str(path), late=True, host=host)
    serving = threading.Thread(target=feed, args=(new, SCRIPT, [90], 20))
    serving.start()
    assert waiting.wait(5)
    feed(old, SCRIPT, [45], after=20)
    old.close()
    serving.join()
    finish(new)
    assert path.read_bytes() == whole


def test_starting_again_carries_on_quietly(path, whole, capsys):
    audio = started(wav=str(path))
    feed(audio, SCRIPT, [30, 45])
    started(audio, wav=str(path), late=True)
    feed(audio, SCRIPT, [35, 90], after=30)
    finish(audio)
    assert path.read_bytes() == whole
    assert capsys.readouterr().err == ""


def test_a_death_just_after_the_last_write_loses_nothing(path, whole):
    old = started(wav=str(path))
    feed(old, SCRIPT, [90])
    old.handle(Finish())
    old._sink._wav.close()
    finish(started(wav=str(path), late=True))
    assert path.read_bytes() == whole


@pytest.mark.parametrize("replaced_at", [None, "before", "after"])
def test_a_new_timeline_stops_voices_and_carries_on_at_the_end(path, replaced_at):
    def replaced(audio, moment):
        return started(audio.close(), wav=str(path), late=True) if moment == replaced_at else audio

    audio = started(wav=str(path))
    feed(audio, [(1, {"hertz": 100, "seconds": 5, "pan": -1})], [10])
    audio = replaced(audio, "before")
    again = [(3, {"name": "hit", "pan": 1})]
    feed(audio, again, [1], timeline=1)
    audio = replaced(audio, "after")
    feed(audio, again, [20], after=1, timeline=1)
    finish(audio)
    samples = read(path)
    assert len(samples) == 30 * 800
    assert 8000 < heard(samples[:, :1])[1] <= 8240
    assert heard(samples[:, 1:])[0] == 12 * 800


@pytest.mark.parametrize(("late", "run"), [(False, "one"), (True, "two")])
def test_what_another_run_left_is_overwritten(path, late, run):
    abandoned = started(wav=str(path))
    feed(abandoned, SCRIPT, [60])
    abandoned.close()
    audio = started(wav=str(path), late=late, run=run)
    feed(audio, [], [10])
    finish(audio)
    assert np.array_equal(read(path), np.zeros((8000, 2)))


def test_two_runs_cannot_share_a_file(path, monkeypatch):
    monkeypatch.setattr(recorder, "HANDOVER_S_MAX", 0)
    first = started(wav=str(path))
    feed(first, SCRIPT, [10])
    second = started(wav=str(path))
    with pytest.raises(ContentError, match="another process is recording"):
        feed(second, [], [1])
    assert len(read(path)) == 8000
    first.close()
    second.close()


def test_a_full_file_ends_the_recording_and_not_the_run(path, monkeypatch, capsys):
    monkeypatch.setattr(recorder, "FRAMES_MAX", 5000)
    assert len(record(path, SCRIPT, [5, 10, 20])) == 5000
    assert capsys.readouterr().err.count("the recording ends there") == 1


def test_a_finished_file_outlasts_the_kernel(path, tmp_path):
    audio = started(wav=str(path))
    feed(audio, SCRIPT, [90])
    audio.handle(Finish())
    started(audio, wav=str(path), late=True)
    feed(audio, SCRIPT, [90], after=90)
    finish(audio)
    assert np.array_equal(read(path), record(tmp_path / "straight.wav", SCRIPT, [90]))


def test_a_sound_whose_file_was_being_read_when_the_kernel_died_is_played(path, tmp_path):
    class DyingHost(FakeHost):
        def ask(self, query):
            raise ConnectionError

    audio = started(wav=str(path), host=DyingHost())
    with pytest.raises(ConnectionError):
        feed(audio, SCRIPT, [90])
    started(audio, wav=str(path), late=True)
    feed(audio, SCRIPT, [90])
    finish(audio)
    assert np.array_equal(read(path), record(tmp_path / "straight.wav", SCRIPT, [90]))
