"""Turning a loud mix down rather than letting it clip."""

import numpy as np

from tickwork.services.audio.sources import RATE_HZ, Samples

CEILING = np.float32(0.98)
# The bits of a positive float32 rise by 2**23 with each doubling, nearly as a logarithm does. The
# envelope is kept in them, as whole numbers come out the same in whatever blocks they are summed.
_CEILING_BITS = int(CEILING.view(np.int32))
# 6 dB in 0.15 s: slow enough not to follow the waves of a bass note.
_RELEASE_BITS = round(2**23 / (0.15 * RATE_HZ))


def limit(block: Samples, excess: int) -> int:
    """Scale both rows alike, in place, so that none passes `CEILING`.

    `excess` is how far the envelope is above the ceiling: 0 at first, and then what the last call
    returned. The attack is instant, because looking ahead would delay every sound.
    """
    peaks = np.maximum(np.abs(block[0]), np.abs(block[1]))
    if not peaks.size or (not excess and peaks.max() <= CEILING):
        return excess
    release = np.arange(1, len(peaks) + 1, dtype=np.int64) * _RELEASE_BITS
    held = np.maximum.accumulate(np.maximum(peaks.view(np.int32) + release, _CEILING_BITS + excess))
    envelope = np.maximum(held - release, _CEILING_BITS).astype(np.int32)
    block *= CEILING / envelope.view(np.float32)
    return int(envelope[-1]) - _CEILING_BITS
