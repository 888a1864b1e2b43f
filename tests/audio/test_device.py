"""The real sounddevice path, against an ALSA device that writes to a pipe."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from audio.rig import feed, record, started

from tickwork.messages.orders import Event
from tickwork.messages.protocol import Frame

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the virtual device is ALSA's")

PIPE_DEVICE = 'pcm.default { type file; file 1; format "raw"; slave.pcm { type null } }'
NO_DEVICE = "pcm.default { type hw; card 31 }"

# A frame at tick 20, of which the first sound is too old; then a sound that a restart stops.
PLAYER = """
import sys, threading, time
from audio.rig import feed, started
def serve():
    while (due := audio.due_ns()) is not None:
        threading.Event().wait((due - time.monotonic_ns()) / 1e9)
        audio.poll(time.monotonic_ns())
audio = started()
feed(audio, [(4, {"name": "duet"}), (5, {"name": "hit", "pan": 0.5})], [20])
serve()
feed(audio, [(21, {"hertz": 100, "seconds": 60, "pan": -1})], [21], timeline=1)
feed(audio, [], [0], timeline=2)
serve()
print("served", file=sys.stderr, flush=True)
sys.stdin.read()
audio.close()
"""


def player(tmp_path, config):
    (tmp_path / "alsa.conf").write_text(config)
    return subprocess.Popen(
        [sys.executable, "-c", PLAYER],
        cwd=Path(__file__).parents[1],
        env={**os.environ, "ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")},
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )


@pytest.mark.timeout(20)
def test_the_device_gets_the_mix(tmp_path):
    expected = record(tmp_path / "out.wav", [(1, {"name": "hit", "pan": 0.5})], [1])
    with player(tmp_path, PIPE_DEVICE) as process:
        # This device has no clock, so silent blocks come between those that the service mixes.
        sound = np.zeros((0, 2))
        while len(sound) <= len(expected):
            block = np.frombuffer(process.stdout.read(256 * 8), "<f4").reshape(256, 2)
            sound = np.concatenate((sound, block)) if block.any() else sound
        rest, said = process.communicate(timeout=10)
    assert (said, process.returncode) == (b"served\n", 0)
    assert len(rest) - rest.count(0) < 48_000 * 4, "the restart did not stop the long tone"
    assert np.abs(sound[: len(expected)] - expected).max() < 1e-4


def test_no_device_is_said_once(tmp_path):
    with player(tmp_path, NO_DEVICE) as process:
        notice, last = process.communicate(timeout=10)[1].decode().splitlines()
    assert "Playing without sound: there is no output device" in notice
    assert (last, process.returncode) == ("served", 0)


def test_no_portaudio_is_said_once(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.setattr("ctypes.util.find_library", lambda name: None)
    audio = started()
    feed(audio, [(1, {"name": "hit"}), (2, {"name": "hit"})], [1, 2])
    audio.handle(Frame(timeline=1))
    (line,) = capsys.readouterr().err.splitlines()
    assert "Install PortAudio" in line
    assert audio.due_ns() is None


def test_a_rollback_takes_back_one_sound_and_starts_another_at_its_age(monkeypatch):
    callbacks = []

    def stream(callback, **_):
        callbacks.append(callback)
        return SimpleNamespace(start=list, close=list, active=True, latency=0)

    monkeypatch.setitem(sys.modules, "sounddevice", SimpleNamespace(OutputStream=stream))
    audio = started()

    def tone(tick, key, **data):
        return Event("sound", {"hertz": 1000, "seconds": 1, **data}, tick, key - 1, key)

    def play(blocks):
        out = np.zeros((blocks, 256, 2), np.float32)
        for block in out:
            callbacks[0](block, 256, None, None)
            audio.poll(0)
        return out.reshape(-1, 2)

    audio.handle(Frame(events=[tone(40, 1, pan=-1)], events_to=1, tick=40))
    assert play(10)[:, 0].any()
    found = [tone(10, 2, pan=1)]
    audio.handle(Frame(None, found, 0, 2, rolled_back=True, undone=[1], tick=40, timeline=1))
    left, right = (np.flatnonzero(abs(side) > 1e-4) for side in play(200).T)
    # Both wait behind what was mixed ahead. Half of the late one's second had passed.
    assert left[-1] - right[0] == pytest.approx(240, abs=10)
    assert right[-1] - right[0] == pytest.approx(24_000, abs=10)
