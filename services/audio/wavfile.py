"""A 16-bit stereo WAV file that is valid at every moment while it grows."""

import os
import struct
from pathlib import Path

import numpy as np

from tickwork.messages.system.locks import lock
from tickwork.services.audio.sources import RATE_HZ, Stereo

FRAME_BYTES = 4
HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")
# The format counts bytes in 32 bits, which comes to a little over six hours.
FRAMES_MAX = (2**32 - HEADER.size) // FRAME_BYTES


class WavFile:
    """Opening changes nothing in the file, because another process may still be writing it."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            raise OSError("it is not a regular file")
        path.touch()
        self._file = path.open("r+b")
        self.frames, self._is_locked = 0, False

    def try_lock(self) -> bool:
        """Become the only writer, until `close` or this process's death."""
        try:
            if not self._is_locked:  # on Windows, even its own lock would bar it
                lock(self._file.fileno(), wait=False)
        except BlockingIOError:
            return False
        self._is_locked = True
        return True

    def stored_frames(self) -> int | None:
        """How many frames an earlier writer completed, or None if the file is not one of ours."""
        size = self._file.seek(0, os.SEEK_END)
        self._file.seek(0)
        header = self._file.read(HEADER.size)
        frames = int.from_bytes(header[-4:], "little") // FRAME_BYTES
        whole = frames <= FRAMES_MAX and size >= HEADER.size + frames * FRAME_BYTES
        return frames if whole and header == _header(frames) else None

    def truncate(self, frames: int) -> None:
        self._declare(frames)
        self._file.truncate(HEADER.size + frames * FRAME_BYTES)

    def append(self, block: Stereo) -> None:
        # Samples go first, so that the header never counts more than is there.
        self._file.seek(HEADER.size + self.frames * FRAME_BYTES)
        self._file.write(np.rint(block * 32767).astype("<i2").tobytes())
        self._declare(self.frames + len(block))

    def close(self) -> None:
        self._file.close()

    def _declare(self, frames: int) -> None:
        self._file.flush()
        self._file.seek(0)
        self._file.write(_header(frames))
        self._file.flush()
        self.frames = frames


def _header(frames: int) -> bytes:
    data_bytes = frames * FRAME_BYTES
    return HEADER.pack(
        *(b"RIFF", HEADER.size - 8 + data_bytes, b"WAVE"),
        *(b"fmt ", 16, 1, 2, RATE_HZ, RATE_HZ * FRAME_BYTES, FRAME_BYTES, 16),
        *(b"data", data_bytes),
    )
