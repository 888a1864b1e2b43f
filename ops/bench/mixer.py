"""The audio mixer with every voice in use, against the time that its sound lasts."""

from collections.abc import Iterator

import numpy as np

from tickwork.ops.bench.measure import Row, race, row
from tickwork.services.audio.cues import Cue
from tickwork.services.audio.device import BLOCK_FRAMES
from tickwork.services.audio.mixer import VOICES_MAX, Mixer
from tickwork.services.audio.sources import RATE_HZ, Resampled
from tickwork.services.audio.voices import Booking

_FILES = 16
_FILE_RATE_HZ = 44_100
_SECONDS = 2
_CORE_SHARE_MAX = 0.1


def mixer() -> Iterator[Row]:
    """Milliseconds for a second of sound, so 10 is 1% of a core. Starting the voices counts."""
    random = np.random.default_rng(0)
    # Long enough that no voice ends, even at twice the speed.
    shape = (_FILES, 1, 3 * _SECONDS * _FILE_RATE_HZ)
    files = random.uniform(-1, 1, shape).astype(np.float32)

    def play() -> None:
        mix = Mixer()
        for index in range(VOICES_MAX):
            pitch, pan = random.uniform(0.5, 2), random.uniform(-1, 1)
            booking = Booking(Cue("noise", gain=0.05, pitch=pitch, pan=pan), -37 * index)
            mix.play(booking, Resampled(files[index % _FILES], _FILE_RATE_HZ, pitch))
        for _ in range(_SECONDS * RATE_HZ // BLOCK_FRAMES):
            mix.mix(BLOCK_FRAMES)
        assert len(mix.voices) == VOICES_MAX

    (ours_ms,) = race(play)
    yield row("mixer", ours_ms / _SECONDS, "playback", 1000, limit_ms=1000 * _CORE_SHARE_MAX)
