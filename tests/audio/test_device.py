"""The real sounddevice path, against an ALSA device that writes to a pipe."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from audio.rig import feed, record, started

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
