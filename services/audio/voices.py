"""One signal on its way into the mix: its gain, its pan and its fades."""

import math

import numpy as np
from msgspec import Struct

from tickwork.services.audio.cues import Cue, Loop
from tickwork.services.audio.sources import FADE_FRAMES, PERIOD_FRAMES, Samples, Source

# A voice is rendered up to this far at a time.
CHUNK_FRAMES = 8 * PERIOD_FRAMES
# A loop that moves gets a new voice each tick, which would waste most of a long chunk.
LOOP_CHUNK_FRAMES = PERIOD_FRAMES


class Fade(Struct, frozen=True, array_like=True):
    """A level that runs straight from `before` at frame `first` to `after` at frame `last`."""

    first: int
    last: int
    before: float
    after: float


class Booking(Struct, array_like=True):
    """All that decides a voice's samples. Its source begins at frame `start`."""

    cue: Cue
    start: int
    # From this frame it fades out.
    cut: int | None = None
    # Its event's, by which a rollback takes it back, or else its loop's entity.
    key: int = 0
    # Its bus's.
    volume: float = 1.0
    # Where it fades in, if it joins part of the way through.
    entry: int | None = None
    loop: Loop | None = None
    fade: Fade | None = None


class Voice:
    """It is heard from frame `first` up to `end`.

    Its chunks end `stagger` periods early, so that voices which start together are not all
    rendered in the same sum. That changes no sample.
    """

    def __init__(self, booking: Booking, source: Source, stagger: int) -> None:
        self.booking, self.source = booking, source
        self.first = max(booking.start, booking.start if booking.entry is None else booking.entry)
        self.end = booking.start + source.frames
        self._fades = [booking.fade] if booking.fade else []
        if booking.fade and not booking.fade.after:
            self.end = min(self.end, booking.fade.last)
        if booking.entry is not None:
            self._fades.append(Fade(booking.entry, booking.entry + FADE_FRAMES, 0, 1))
        self._chunk: Samples = np.zeros((2, 0), np.float32)
        self._chunk_start = self._chunk_end = 0
        self._chunks_origin = booking.start - stagger * PERIOD_FRAMES
        self._gains = _gains(booking, source.channels)
        if booking.cut is not None:
            self.cut(booking.cut)

    def cut(self, frame: int) -> None:
        """Fade out from `frame`. A voice that has not begun by then is never heard."""
        self.booking.cut = frame
        self.end = min(self.end, frame + FADE_FRAMES) if frame > self.first else 0
        self._fades.append(Fade(frame, frame + FADE_FRAMES, 1, 0))
        self._chunk_end = self._chunk_start

    def add_to(self, block: Samples, first: int) -> None:
        """Add this voice to `block`, whose two rows begin at frame `first`."""
        at, until = max(first, self.first), min(first + block.shape[1], self.end)
        while at < until:
            if not self._chunk_start <= at < self._chunk_end:
                self._render(at)
            piece = self._chunk[:, at - self._chunk_start : until - self._chunk_start]
            target = block[:, at - first : at - first + piece.shape[1]]
            target += piece * self._gains
            at += piece.shape[1]

    def _render(self, frame: int) -> None:
        start = self.booking.start
        size = LOOP_CHUNK_FRAMES if self.booking.loop else CHUNK_FRAMES
        first = frame - (frame - start) % PERIOD_FRAMES
        last = min(frame - (frame - self._chunks_origin) % size + size, self.end)
        self._chunk = self.source.read(first - start, last - start)
        for fade in self._fades:
            if first < fade.last:
                ends = (fade.first, fade.last), (fade.before, fade.after)
                self._chunk *= np.interp(np.arange(first, last), *ends).astype(np.float32)
            elif fade.after != 1:
                self._chunk *= np.float32(fade.after)
        self._chunk_start, self._chunk_end = first, last


def _gains(booking: Booking, channels: int) -> Samples:
    """Left over right. Mono pans at constant power; stereo by turning one side down."""
    pan, gain = min(max(booking.cue.pan, -1), 1), booking.cue.gain * booking.volume
    if channels == 1:
        left, right = math.sin((1 - pan) * math.pi / 4), math.sin((1 + pan) * math.pi / 4)
    else:
        left, right = min(1 - pan, 1), min(1 + pan, 1)
    return np.array([[left * gain], [right * gain]], np.float32)
