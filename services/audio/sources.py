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
# A voice is rendered this far at a time. 0.16 s is a whole number of frames at every usual rate.
CHUNK_FRAMES = 7680
# Half a cent, which no ear tells.
DETUNE_MAX = 0.0003
# 5 ms: long enough not to click, and short enough to pass for an instant.
FADE_FRAMES = 240
TONE_PEAK = 0.5


class Source(Protocol):
    """A signal at `RATE_HZ` that can be read from any place, so that it needs no state."""

    frames: int

    def read(self, first: int, last: int) -> Samples:
        """The frames from `first` up to `last`, in one channel or two."""


class Resampled:
    """A decoded file, interpolated linearly. `pitch` scales its speed, as on a tape.

    The speed is rounded so that a chunk spans a whole number of the file's frames. Every chunk
    then reads the same places in its span, and they are worked out once.
    """

    def __init__(self, samples: Samples, rate_hz: int, pitch: float) -> None:
        self._samples = samples
        span = rate_hz * pitch * CHUNK_FRAMES / RATE_HZ
        self._span = round(span) if abs(round(span) - span) <= span * DETUNE_MAX else 0
        self._step = (self._span or span) / CHUNK_FRAMES
        self.frames = math.ceil(samples.shape[1] / self._step)
        self._places: Places | None = None

    def read(self, first: int, last: int) -> Samples:
        chunk, into = divmod(first, CHUNK_FRAMES)
        count = last - first
        if not self._span or into + count > CHUNK_FRAMES:
            return interpolate(self._samples, *split(np.arange(first, last) * self._step))
        if self._places is None:
            self._places = split(np.arange(min(self.frames, CHUNK_FRAMES)) * self._step)
        indices, fractions = self._places
        base = min(chunk * self._span, self._samples.shape[1] - 1)
        window = self._samples[:, base : base + self._span + 2]
        return interpolate(window, indices[into : into + count], fractions[into : into + count])


def split(places: NDArray[np.floating]) -> Places:
    """The whole and the fractional parts of places that are not negative."""
    indices = places.astype(np.intp)
    return indices, (places - indices).astype(np.float32)


def interpolate(
    samples: Samples, indices: NDArray[np.intp], fractions: NDArray[np.float32]
) -> Samples:
    """Past the end, the last frame is held."""
    mixed = np.empty((len(samples), len(indices)), np.float32)
    # A row at a time, as `take` would first copy the whole of a slice that has two.
    for channel, out in zip(samples, mixed, strict=True):
        before = channel.take(indices, mode="clip")
        (channel[1:] if len(channel) > 1 else channel).take(indices, mode="clip", out=out)
        out -= before
        out *= fractions
        out += before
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
