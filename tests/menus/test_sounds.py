import sys
from types import SimpleNamespace

import numpy as np
from audio.rig import started

from tickwork.messages.protocol import Frame


def test_a_menus_sound_reaches_the_device_in_a_pause(monkeypatch):
    callbacks = []

    def stream(callback, **_):
        callbacks.append(callback)
        return SimpleNamespace(start=list, close=list, active=True, latency=0)

    monkeypatch.setitem(sys.modules, "sounddevice", SimpleNamespace(OutputStream=stream))
    audio, block = started(), np.zeros((256, 2), np.float32)
    audio.handle(Frame(paused=True, tick=9, sounds=[{"hertz": 440, "seconds": 0.04}]))
    callbacks[0](block, 256, None, None)
    assert block.any()
