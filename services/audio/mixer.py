"""Voices summed to stereo.

The mix is a function of the voices and the limiter's state alone, whatever blocks it is taken in.
That is what lets a recording ignore pacing, and a replacement carry one on exactly.
"""

from collections.abc import Collection

import numpy as np

from tickwork.services.audio.limiter import limit
from tickwork.services.audio.sources import Samples, Source, Stereo
from tickwork.services.audio.voices import Booking, Voice

VOICES_MAX = 256
# Voices are summed up to this far ahead, so that a device's small blocks cost only a copy.
# Further would be a little faster, but one sum must fit well within the margin of a device.
AHEAD_FRAMES_MAX = 3840


class Mixer:
    """`position` is the number of the next frame to be mixed, and `excess` the limiter's state."""

    def __init__(self, position: int = 0, excess: int = 0) -> None:
        self.position, self.excess = position, excess
        self.voices: list[Voice] = []
        # Those that count against `VOICES_MAX`.
        self._uncut: list[Voice] = []
        # The sum of the voices, in their order, from `position` on.
        self._ahead: Samples = np.zeros((2, 0), np.float32)
        self._ahead_frames = 0
        # No voice ends before this.
        self._soonest_end = 0

    def play(self, booking: Booking, source: Source) -> None:
        """Add a voice. Bookings come in the order in which they are first heard."""
        voice = Voice(booking, source, stagger=len(self.voices))
        if voice.end <= max(voice.first, self.position):
            return
        self.voices.append(voice)
        self._soonest_end = min(self._soonest_end, voice.end)
        if booking.cut is None and booking.loop is None:
            self._make_room(voice.first)
            self._uncut.append(voice)
        voice.add_to(self._ahead, self.position)

    def cut(self, voice: Voice, frame: int) -> None:
        """Fade a voice out from `frame`."""
        voice.cut(frame)
        if voice in self._uncut:
            self._uncut.remove(voice)
        if voice.end <= self.position:
            self.voices.remove(voice)
        self._soonest_end = min(self._soonest_end, voice.end)
        # Subtracting the voice would round otherwise than never having added it.
        self._ahead, self._ahead_frames = self._ahead[:, :0], 0

    def sounding(self, frame: int) -> list[Voice]:
        """The voices that last past `frame` and are not fading out."""
        return [voice for voice in self.voices if voice.booking.cut is None and voice.end > frame]

    def stop_all(self) -> None:
        for voice in self.sounding(self.position):
            self.cut(voice, self.position)

    def take_back(self, keys: Collection[int]) -> None:
        for voice in [voice for voice in self._uncut if voice.booking.key in keys]:
            self.cut(voice, self.position)

    def end(self) -> int:
        """The frame from which all is silent."""
        return max((voice.end for voice in self.voices), default=self.position)

    def mix(self, frames: int) -> Stereo:
        if self._ahead.shape[1] < frames:
            self._sum_ahead(frames)
        self.excess = limit(self._ahead[:, :frames], self.excess)
        block = np.empty((frames, 2), np.float32)
        block[:, 0], block[:, 1] = self._ahead[:, :frames]
        self._ahead = self._ahead[:, frames:]
        self.position += frames
        if self.position >= self._soonest_end:
            self.voices = [voice for voice in self.voices if voice.end > self.position]
            self._uncut = [voice for voice in self._uncut if voice.end > self.position]
            self._soonest_end = min((voice.end for voice in self.voices), default=0)
        return block

    def _sum_ahead(self, frames: int) -> None:
        # A cut throws the sum away, so it reaches further only while none comes.
        self._ahead_frames = max(frames, min(2 * self._ahead_frames, AHEAD_FRAMES_MAX))
        more = np.zeros((2, self._ahead_frames), np.float32)
        first = self.position + self._ahead.shape[1]
        for voice in self.voices:
            voice.add_to(more, first)
        self._ahead = np.concatenate((self._ahead, more), axis=1)

    def _make_room(self, frame: int) -> None:
        if len(self._uncut) == VOICES_MAX:
            self._uncut = [voice for voice in self._uncut if voice.end > frame]
        if len(self._uncut) == VOICES_MAX:
            self.cut(min(self._uncut, key=lambda voice: voice.booking.start), frame)
