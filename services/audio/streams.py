"""Files that are decoded a piece at a time as they play, and loops over them."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, Future

import numpy as np

from tickwork.content.sounds import Header, decode_piece
from tickwork.messages.errors import ContentError
from tickwork.messages.notices import Notices
from tickwork.services.audio.cues import Loop
from tickwork.services.audio.sources import RATE_HZ, Samples, interpolate, split

# Under three seconds at 48 kHz.
PIECE_FRAMES = 2**17
PIECES_KEPT = 16
ENDLESS_FRAMES = 2**60


class Stream:
    """Pieces are decoded on `pool`'s thread. `finish` waits for one."""

    def __init__(
        self,
        data: bytes,
        header: Header,
        pool: Executor,
        finish: Callable[[Future[Samples]], Samples],
        notices: Notices,
    ) -> None:
        self.data, self.header = data, header
        self._pool, self._finish, self._notices = pool, finish, notices
        self._pieces: dict[int, Future[Samples]] = {}
        frames_kept = min(header.frames, PIECES_KEPT * PIECE_FRAMES)
        self.size_bytes_max = len(data) + 4 * header.channels * frames_kept

    def prepare(self, frame: int) -> Future[Samples]:
        """Begin to decode the piece that holds `frame`."""
        first = frame - frame % PIECE_FRAMES
        piece = self._pieces.pop(first, None) or self._pool.submit(
            decode_piece, self.data, self.header, first, PIECE_FRAMES
        )
        self._pieces[first] = piece
        if len(self._pieces) > PIECES_KEPT:
            del self._pieces[next(iter(self._pieces))]
        return piece

    def some(self, first: int, last: int) -> Samples:
        """The frames from `first`, up to `last` or the end of their piece."""
        try:
            piece = self._finish(self.prepare(first))
        except ContentError as error:
            self._notices.say(str(error))
            piece = np.zeros((self.header.channels, PIECE_FRAMES), np.float32)
        return piece[:, first % PIECE_FRAMES :][:, : last - first]


class Looped:
    """A stream as one long tape: its beginning, and then the loop again and again."""

    def __init__(self, stream: Stream, loop: Loop) -> None:
        header = stream.header
        self.channels = header.channels
        self._stream, self._repeat = stream, loop.repeats
        self._end = min((loop.repeats and loop.loop_end) or header.frames, header.frames)
        self._start = loop.loop_start if loop.loop_start < self._end else 0
        self._step = header.rate_hz * loop.pitch / RATE_HZ
        self._offset = loop.offset * header.rate_hz
        self.frames = math.ceil((self._end - self._offset) / self._step)
        if loop.repeats and self._end:
            self.frames = ENDLESS_FRAMES

    def read(self, first: int, last: int) -> Samples:
        indices, fractions = split(np.arange(first, last) * self._step + self._offset)
        base, top = int(indices[0]), int(indices[-1]) + 2
        window = self._tape(base, top)
        self._prepare(top)
        return interpolate(window, indices - base, fractions)

    def _in_file(self, frame: int) -> int:
        if frame < self._end or not self._repeat:
            return min(frame, self._end - 1)
        return self._start + (frame - self._start) % (self._end - self._start)

    def _tape(self, first: int, last: int) -> Samples:
        parts, at, period = [], first, self._end - self._start
        # One lap is enough of a short loop: the rest are copies.
        until = min(last, max(first, self._start) + period) if self._repeat else last
        while at < until:
            frame = self._in_file(at)
            parts.append(self._stream.some(frame, min(frame + until - at, self._end)))
            at += parts[-1].shape[1]
        tape = np.concatenate(parts, axis=1)
        if until < last:
            laps = np.tile(tape[:, -period:], math.ceil((last - until) / period))
            return np.concatenate((tape, laps), axis=1)
        return tape

    def _prepare(self, frame: int) -> None:
        """Have the next piece ready before it is due, be it past the seam."""
        here = self._in_file(frame)
        boundary = min(here - here % PIECE_FRAMES + PIECE_FRAMES, self._end)
        self._stream.prepare(self._in_file(boundary))
