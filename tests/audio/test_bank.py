"""When sounds are loaded, how long they are kept, and what is heard meanwhile."""

import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from audio.rig import FILES, FakeHost, feed, started

from tickwork.content import sounds
from tickwork.messages.notices import Notices
from tickwork.services.audio import bank


@pytest.fixture
def callbacks(monkeypatch):
    found = []

    def stream(callback, **_):
        found.append(callback)
        return SimpleNamespace(start=list, close=list, active=True, latency=0)

    monkeypatch.setitem(sys.modules, "sounddevice", SimpleNamespace(OutputStream=stream))
    return found


@pytest.mark.timeout(10)
def test_what_is_playing_plays_on_while_a_file_is_decoded(monkeypatch, callbacks):
    monkeypatch.setattr(bank, "PRELOAD_BYTES", 0)
    decode, pause = sounds.decode_sound, threading.Event().wait

    def slowly(data, path):
        """Lasts until the device has had far more than was mixed ahead."""
        block, heard = np.zeros((256, 2), np.float32), 0
        for _ in range(2000):
            callbacks[0](block, 256, None, None)
            if (heard := heard + block.any()) == 30:
                return decode(data, path)
            pause(0.001)
        raise AssertionError("the tone fell silent")

    monkeypatch.setattr(sounds, "decode_sound", slowly)
    feed(started(), [(1, {"hertz": 440, "seconds": 9}), (2, {"name": "hit"})], [1, 2])


def test_short_sounds_are_decoded_ahead_and_in_silence(callbacks, capsys):
    audio = started(host=(host := FakeHost()))
    feed(audio, [], [1])
    while audio.due_ns() is not None:
        audio.poll(0)
    assert len(host.reads) == len(FILES)
    feed(audio, [(2, {"name": "hit"}), (2, {"name": "duet"})], [2], after=1)
    assert (len(host.reads), capsys.readouterr().err) == (len(FILES), "")


@pytest.mark.parametrize(("room", "reads"), [(2**30, 40), (0, 80)])
def test_streams_stay_while_they_loop_and_then_within_a_budget(monkeypatch, room, reads):
    monkeypatch.setattr(bank, "STREAM_BYTES_MAX", room)
    files = {f"sounds/{number}.wav": "hash of sounds/hit.wav" for number in range(40)}
    store = bank.Bank(files, host := FakeHost(), Notices())
    loops = [SimpleNamespace(name=str(number)) for number in range(40)]
    for playing in (loops, loops, [], loops):
        store.hold(playing)
    assert len(host.reads) == reads
