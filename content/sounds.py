"""A sound file's bytes in, samples out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import soundfile
from numpy.typing import NDArray

from tickwork.messages.errors import ContentError

FILE_BYTES_MAX = 64 * 2**20
CHANNELS_MAX = 8
RATE_HZ_MIN = 1_000
RATE_HZ_MAX = 192_000
# Over all channels: 128 MiB once decoded, or nearly six minutes of 48 kHz stereo.
SAMPLES_MAX = 2**25
# Float files may pass full scale, but an infinity would poison a whole mix.
LEVEL_MAX = 16.0
# An MP3 frame leans on those before it, so a piece is decoded from this far back.
RUN_UP_FRAMES = 16_384


@dataclass(frozen=True, slots=True)
class Sound:
    """`samples` has a row for each of one or two channels, with full scale at 1."""

    samples: NDArray[np.float32]
    rate_hz: int


@dataclass(frozen=True, slots=True)
class Header:
    """`channels` counts those that decoding gives: one or two."""

    path: str
    frames: int
    channels: int
    rate_hz: int


def decode_sound(data: bytes, path: str) -> Sound:
    """Decode WAV, Ogg, FLAC or MP3. `path` names the file in a `ContentError`."""
    with _opened(data, path) as file:
        _check_length(file, path)
        return Sound(_read(file, -1), file.samplerate)


def read_header(data: bytes, path: str) -> Header:
    with _opened(data, path) as file:
        return Header(path, file.frames, min(file.channels, 2), file.samplerate)


def decode_piece(data: bytes, header: Header, first: int, frames: int) -> NDArray[np.float32]:
    """So many frames from `first`, or up to the end. What a file lacks of its length is silent.

    The file is opened afresh, so that the samples do not depend on what was decoded before.
    """
    run_up = min(first, RUN_UP_FRAMES)
    with _opened(data, header.path) as file:
        if first > run_up:
            file.seek(first - run_up)
        samples = _read(file, run_up + frames)[:, run_up:]
    wanted = min(frames, header.frames - first)
    return np.pad(samples, ((0, 0), (0, max(wanted - samples.shape[1], 0))))


@contextmanager
def _opened(data: bytes, path: str) -> Iterator[soundfile.SoundFile]:
    if len(data) > FILE_BYTES_MAX:
        raise ContentError(
            f"{path}: the file has {len(data):,} bytes, and the limit is {FILE_BYTES_MAX:,}. "
            "Shorten it, or save it as Ogg."
        )
    try:
        with soundfile.SoundFile(BytesIO(data)) as file:
            _check_header(file, path)
            yield file
    except soundfile.LibsndfileError as error:
        raise ContentError(
            f"{path}: this is not a readable sound ({error.error_string.rstrip('.')}). "
            "Save it again as WAV, Ogg, FLAC or MP3."
        ) from None


def _read(file: soundfile.SoundFile, frames: int) -> NDArray[np.float32]:
    channels = file.read(frames, dtype="float32", always_2d=True).T
    np.clip(np.nan_to_num(channels, copy=False), -LEVEL_MAX, LEVEL_MAX, out=channels)
    return np.ascontiguousarray(_at_most_stereo(channels))


def _check_header(file: soundfile.SoundFile, path: str) -> None:
    if file.channels > CHANNELS_MAX:
        raise ContentError(
            f"{path}: the sound has {file.channels} channels, and the limit is {CHANNELS_MAX}. "
            "Save it as mono or stereo."
        )
    if not RATE_HZ_MIN <= file.samplerate <= RATE_HZ_MAX:
        raise ContentError(
            f"{path}: the sample rate is {file.samplerate:,} Hz, outside {RATE_HZ_MIN:,} to "
            f"{RATE_HZ_MAX:,}. Resample it to 48,000 Hz."
        )


def _check_length(file: soundfile.SoundFile, path: str) -> None:
    if file.frames * file.channels > SAMPLES_MAX:
        raise ContentError(
            f"{path}: the header gives {file.frames * file.channels:,} samples, and the limit is "
            f"{SAMPLES_MAX:,}. Stream it, or save it again if it was cut off."
        )


def _at_most_stereo(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    """Channels past the first two are averaged and heard in the middle."""
    if len(channels) <= 2:
        return channels
    return np.asarray(channels[:2] + channels[2:].mean(axis=0) * 0.5**0.5, np.float32)
