"""The signals that voices play: a resampled file, or a tone."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

# A row for each channel, and a column for each frame.
Samples = NDArray[np.float32]
# A row for each frame, holding left and right: the order that devices and files take.
Stereo = NDArray[np.float32]

RATE_HZ = 48_000
# 5 ms: long enough not to click, and short enough to pass for an instant.
FADE_FRAMES = 240
TONE_PEAK = 0.5


class Source(Protocol):
    """A signal at `RATE_HZ` that can be read from any place, so that it needs no state."""

    frames: int

    def read(self, first: int, last: int) -> Samples:
        """The frames from `first` up to `last`, in one channel or two."""


class Resampled:
    """A decoded file, interpolated linearly. `pitch` scales its speed, as on a tape."""

    def __init__(self, samples: Samples, rate_hz: int, pitch: float) -> None:
        self._samples = samples
        self._step = rate_hz * pitch / RATE_HZ
        self.frames = math.ceil(samples.shape[1] / self._step)

    def read(self, first: int, last: int) -> Samples:
        places = np.arange(first, last, dtype=np.float64)
        places *= self._step
        whole = np.floor(places)
        fractions = (places - whole).astype(np.float32)
        indices = whole.astype(np.intp)
        before = self._samples.take(indices, axis=1, mode="clip")
        indices += 1
        mixed = self._samples.take(indices, axis=1, mode="clip")
        mixed -= before
        mixed *= fractions
        mixed += before
        return mixed


class Tone:
    """A sine wave that fades in and out."""

    def __init__(self, hertz: float, seconds: float) -> None:
        self._radians_per_frame = 2 * math.pi * hertz / RATE_HZ
        # From half the rate up, a tone would fold back down and be heard at the wrong pitch.
        self.frames = round(seconds * RATE_HZ) if hertz < RATE_HZ / 2 else 0

    def read(self, first: int, last: int) -> Samples:
        places = np.arange(first, last, dtype=np.float64)
        envelope = np.minimum(np.minimum(places, self.frames - places) / FADE_FRAMES, 1)
        wave = np.sin(places * self._radians_per_frame) * envelope * TONE_PEAK
        return np.asarray(wave[np.newaxis], np.float32)
