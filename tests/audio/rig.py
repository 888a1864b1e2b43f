"""A stand-in host and a script of sounds, for driving the audio service by plain calls."""

import io
import wave

import numpy as np
import soundfile

from tickwork.messages.game import GameInfo
from tickwork.messages.orders import Event
from tickwork.messages.protocol import Finish, Frame, Welcome
from tickwork.services.audio.service import Audio


def encode(samples, rate=22_050, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, **{"format": "WAV", **options})
    return file.getvalue()


def cosine(hertz, seconds, rate=22_050):
    """It starts at its peak, so that its onset shows in the very first sample."""
    return 0.5 * np.cos(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


FILES = {
    "sounds/hit.wav": encode(cosine(1000, 0.2)),
    "sounds/duet.flac": encode(np.c_[cosine(500, 0.2), cosine(1500, 0.2)], format="FLAC"),
    "sounds/torn.wav": b"RIFF and no more",
}


class FakeHost:
    def __init__(self):
        self.reads = []

    def ask(self, query):
        self.reads.append(query.hash)
        return FILES[query.hash.removeprefix("hash of ")]

    def beat(self):
        pass


def started(audio=None, *, late=False, host=None, run="one", **options):
    audio = audio or Audio()
    game = GameInfo(name="test", files={path: f"hash of {path}" for path in FILES})
    audio.start(Welcome(game, 1, options=options, late=late, run=run), host or FakeHost())
    return audio


def frame(script, after, tick, timeline=0):
    """The frame that covers the ticks past `after` up to `tick`, of (tick, data) in order."""
    events = [Event("sound", data, at, number) for number, (at, data) in enumerate(script)]
    return Frame(
        events=[event for event in events if after < event.tick <= tick],
        events_from=sum(event.tick <= after for event in events),
        events_to=sum(event.tick <= tick for event in events),
        tick=tick,
        timeline=timeline,
    )


def feed(audio, script, ticks, after=-1, timeline=0):
    for tick in ticks:
        audio.handle(frame(script, after, tick, timeline))
        after = tick


def finish(audio):
    audio.handle(Finish())
    audio.close()


def record(path, script, ticks):
    audio = started(wav=str(path))
    feed(audio, script, ticks)
    finish(audio)
    return read(path)


def read(path):
    with wave.open(str(path)) as file:
        assert file.getparams()[:3] == (2, 2, 48_000)
        data = file.readframes(file.getnframes())
        assert len(data) == 4 * file.getnframes()
    return np.frombuffer(data, "<i2").reshape(-1, 2) / 32767


def heard(samples):
    """The first frame that is not silent, and the one past the last."""
    loud = np.flatnonzero(samples.any(axis=1))
    return loud[0], loud[-1] + 1


def hertz_of(channel):
    return np.abs(np.fft.rfft(channel, 48_000)).argmax()


def busy_script(ticks=90):
    """Overlapping files and tones, loud enough to be limited, with a crowd that steals voices."""
    script = [(0, {"name": "duet"})]
    for tick in range(1, ticks, 4):
        script.append((tick, {"name": "hit", "pitch": 0.5 + tick / 70, "pan": tick / 45 - 1}))
        script.append((tick, {"hertz": 200 + tick, "seconds": 0.25}))
    script += [(40 + index // 100, {"name": "hit", "gain": 0.01}) for index in range(300)]
    return sorted(script, key=lambda entry: entry[0])
