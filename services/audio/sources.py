"""The signals that voices play: a resampled file, or a tone."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

# A row for each channel, and a column for each frame.
Samples = NDArray[np.float32]
# A row for each frame, holding left and right: the order that devices and files take.
Stereo = NDArray[np.float32]
Places = tuple[NDArray[np.intp], NDArray[np.float32]]

RATE_HZ = 48_000
# 40 ms is a whole number of frames at every usual rate.
PERIOD_FRAMES = 1920
# One cent, which no ear tells.
DETUNE_MAX = 0.0006
# 5 ms: long enough not to click, and short enough to pass for an instant.
FADE_FRAMES = 240
TONE_PEAK = 0.5


class Source(Protocol):
    """A signal at `RATE_HZ` that can be read from any place, so that it needs no state."""

    frames: int
    channels: int

    def read(self, first: int, last: int) -> Samples:
        """The frames from `first` up to `last`, in an array that the caller may change."""


class Resampled:
    """A decoded file, interpolated linearly. `pitch` scales its speed, as on a tape.

    The speed is rounded so that a period spans a whole number of the file's frames. Every period
    then reads the same places in its span, so they are worked out once and stay in the cache.
    """

    def __init__(self, samples: Samples, rate_hz: int, pitch: float) -> None:
        self._samples, self.channels = samples, len(samples)
        span = rate_hz * pitch * PERIOD_FRAMES / RATE_HZ
        self._span = round(span) if abs(round(span) - span) <= span * DETUNE_MAX else 0
        self._step = (self._span or span) / PERIOD_FRAMES
        self.frames = math.ceil(samples.shape[1] / self._step)
        self._places: Places | None = None

    def read(self, first: int, last: int) -> Samples:
        if not self._span:
            return interpolate(self._samples, *split(np.arange(first, last) * self._step))
        if self._places is None:
            self._places = split(np.arange(PERIOD_FRAMES) * self._step)
        indices, fractions = self._places
        period, into = divmod(first, PERIOD_FRAMES)
        shape = self.channels, -(-last // PERIOD_FRAMES) - period, self._span
        window = self._window(period * self._span, shape[1] * self._span + 1)
        before = window[:, :-1].reshape(shape).take(indices, axis=2, mode="wrap")
        after = window[:, 1:].reshape(shape).take(indices, axis=2, mode="wrap")
        mixed = _blend(before, after, fractions)
        return mixed.reshape(self.channels, -1)[:, into : into + last - first]

    def _window(self, first: int, frames: int) -> Samples:
        """Past the end, the last frame is held."""
        if first + frames <= self._samples.shape[1]:
            return self._samples[:, first : first + frames]
        return self._samples.take(np.arange(first, first + frames), axis=1, mode="clip")


def split(places: NDArray[np.floating]) -> Places:
    """The whole and the fractional parts of places that are not negative."""
    indices = places.astype(np.intp)
    return indices, (places - indices).astype(np.float32)


def interpolate(samples: Samples, indices: NDArray[np.intp], fractions: Samples) -> Samples:
    before = samples.take(indices, axis=1, mode="clip")
    return _blend(before, samples.take(indices + 1, axis=1, mode="clip"), fractions)


def _blend(before: Samples, after: Samples, fractions: Samples) -> Samples:
    after -= before
    after *= fractions
    after += before
    return after


class Tone:
    """A sine wave that fades in and out."""

    channels = 1

    def __init__(self, hertz: float, seconds: float) -> None:
        self._radians_per_frame = 2 * math.pi * hertz / RATE_HZ
        # From half the rate up, a tone would fold back down and be heard at the wrong pitch.
        self.frames = round(seconds * RATE_HZ) if hertz < RATE_HZ / 2 else 0

    def read(self, first: int, last: int) -> Samples:
        places = np.arange(first, last, dtype=np.float64)
        envelope = np.minimum(np.minimum(places, self.frames - places) / FADE_FRAMES, 1)
        wave = np.sin(places * self._radians_per_frame) * envelope * TONE_PEAK
        return np.asarray(wave[np.newaxis], np.float32)
