"""Voices summed to stereo.

The mix is a function of the voices and the frame's number alone, whatever blocks it is taken in.
That is what lets a recording ignore pacing, and a replacement carry one on exactly.
"""

import math
from collections.abc import Collection

import numpy as np
from msgspec import Struct

from tickwork.services.audio.cues import Cue
from tickwork.services.audio.sources import FADE_FRAMES, Samples, Source, Stereo

VOICES_MAX = 256
# A voice is rendered this far at a time, so that a device's small blocks cost only an addition.
CHUNK_FRAMES = 4096
# The mix is untouched up to this level, and above it bends toward full scale.
KNEE = 0.75

_NOTHING: Stereo = np.zeros((0, 2), np.float32)


class Booking(Struct, array_like=True):
    """All that decides a voice's samples. From frame `cut`, if there is one, it fades out."""

    cue: Cue
    start: int
    cut: int | None = None
    # Its event's, by which a rollback takes it back.
    key: int = 0


class Voice:
    def __init__(self, booking: Booking, source: Source) -> None:
        self.booking = booking
        self.end = booking.start + source.frames
        self._source = source
        self._chunk = _NOTHING
        self._chunk_start = self._chunk_end = 0
        if booking.cut is not None:
            self.cut(booking.cut)

    def cut(self, frame: int) -> None:
        """Fade out from `frame`. A voice that has not begun by then is never heard."""
        self.booking.cut = frame
        self.end = min(self.end, frame + FADE_FRAMES) if frame > self.booking.start else 0
        self._chunk_end = 0

    def add_to(self, block: Stereo, first: int, last: int) -> None:
        """Add this voice to `block`, which holds the frames from `first` up to `last`."""
        if self._chunk_start <= first and last <= self._chunk_end:
            block += self._chunk[first - self._chunk_start : last - self._chunk_start]
            return
        at, until = max(first, self.booking.start), min(last, self.end)
        while at < until:
            if at >= self._chunk_end:
                self._render(at)
            piece = self._chunk[at - self._chunk_start : until - self._chunk_start]
            block[at - first : at - first + len(piece)] += piece
            at += len(piece)

    def _render(self, frame: int) -> None:
        start, cut = self.booking.start, self.booking.cut
        first = frame - (frame - start) % CHUNK_FRAMES
        last = min(first + CHUNK_FRAMES, self.end)
        self._chunk = _placed(self._source.read(first - start, last - start), self.booking.cue)
        if cut is not None:
            fade = np.minimum((cut + FADE_FRAMES - np.arange(first, last)) / FADE_FRAMES, 1)
            self._chunk *= fade.astype(np.float32)[:, np.newaxis]
        self._chunk_start, self._chunk_end = first, last


class Mixer:
    """`position` is the number of the next frame to be mixed."""

    def __init__(self, position: int = 0) -> None:
        self.position = position
        self.voices: list[Voice] = []
        # Those that count against `VOICES_MAX`, oldest first.
        self._uncut: list[Voice] = []

    def play(self, booking: Booking, source: Source) -> None:
        """Add a voice. Bookings come in the order of their starts."""
        voice = Voice(booking, source)
        if voice.end <= max(booking.start, self.position):
            return
        self.voices.append(voice)
        if booking.cut is None:
            self._make_room(booking.start)
            self._uncut.append(voice)

    def stop_all(self) -> None:
        while self._uncut:
            self._cut(self._uncut.pop(), self.position)

    def take_back(self, keys: Collection[int]) -> None:
        for voice in [voice for voice in self._uncut if voice.booking.key in keys]:
            self._uncut.remove(voice)
            self._cut(voice, self.position)

    def end(self) -> int:
        """The frame from which all is silent."""
        return max((voice.end for voice in self.voices), default=self.position)

    def mix(self, frames: int) -> Stereo:
        block = np.zeros((frames, 2), np.float32)
        first, last = self.position, self.position + frames
        self.position = last
        if self.voices:
            for voice in self.voices:
                voice.add_to(block, first, last)
            self.voices = [voice for voice in self.voices if voice.end > last]
            self._uncut = [voice for voice in self._uncut if voice.end > last]
            _soften(block)
        return block

    def _make_room(self, frame: int) -> None:
        if len(self._uncut) == VOICES_MAX:
            self._uncut = [voice for voice in self._uncut if voice.end > frame]
        if len(self._uncut) == VOICES_MAX:
            self._cut(self._uncut.pop(0), frame)

    def _cut(self, voice: Voice, frame: int) -> None:
        voice.cut(frame)
        if voice.end <= self.position:
            self.voices.remove(voice)


def _placed(signal: Samples, cue: Cue) -> Stereo:
    """Apply gain and pan. Mono pans at constant power; stereo by turning one side down."""
    pan = min(max(cue.pan, -1), 1)
    if len(signal) == 1:
        left, right = math.sin((1 - pan) * math.pi / 4), math.sin((1 + pan) * math.pi / 4)
    else:
        left, right = min(1 - pan, 1), min(1 + pan, 1)
    stereo = np.empty((signal.shape[1], 2), np.float32)
    np.multiply(signal[0], left * cue.gain, out=stereo[:, 0])
    np.multiply(signal[-1], right * cue.gain, out=stereo[:, 1])
    return stereo


def _soften(block: Stereo) -> None:
    """Bend levels above `KNEE` toward 1. The curve meets the straight part with the same slope."""
    loud = np.abs(block) > KNEE
    if loud.any():
        levels = block[loud]
        excess = np.abs(levels) - KNEE
        block[loud] = np.copysign(KNEE + excess * (1 - KNEE) / (excess + (1 - KNEE)), levels)
