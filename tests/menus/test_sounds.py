import sys
from types import SimpleNamespace

import numpy as np
import pytest
from audio.rig import started

from tickwork.messages.protocol import Frame


@pytest.fixture
def callbacks(monkeypatch):
    callbacks = []

    def stream(callback, **_):
        callbacks.append(callback)
        return SimpleNamespace(start=list, close=list, active=True, latency=0)

    monkeypatch.setitem(sys.modules, "sounddevice", SimpleNamespace(OutputStream=stream))
    return callbacks


def test_a_menus_sound_reaches_the_device_in_a_pause(callbacks):
    audio, block = started(), np.zeros((256, 2), np.float32)
    audio.handle(Frame(paused=True, tick=9, sounds=[{"hertz": 440, "seconds": 0.04}]))
    callbacks[0](block, 256, None, None)
    assert block.any()


def test_a_cues_sound_is_taken_back_or_begins_at_its_age(callbacks):
    audio, tone = started(), {"hertz": 1000, "seconds": 1}
    audio.handle(Frame(tick=40, sounds=[tone | {"pan": -1, "key": 7, "age": 0}]))
    late = [tone | {"pan": 1, "key": 8, "age": 30}]
    audio.handle(Frame(tick=40, timeline=1, rolled_back=True, undone=[7], sounds=late))
    out = np.zeros((200, 256, 2), np.float32)
    for block in out:
        callbacks[0](block, 256, None, None)
        audio.poll(0)
    left, right = (np.flatnonzero(abs(side) > 1e-4) for side in out.reshape(-1, 2).T)
    assert left[-1] < 4000 and right[-1] - right[0] == pytest.approx(24_000, abs=10)
