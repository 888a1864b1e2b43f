"""The notes and noises that all the sound effects are made of."""

import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.float64]
RATE_HZ = 22_050


def shaped(signal: Signal, attack_s: float) -> Signal:
    """`signal` rising over `attack_s` and dying away to nothing, so that neither end clicks."""
    rise = np.minimum(1, np.arange(len(signal)) / (attack_s * RATE_HZ))
    return np.asarray(signal * rise * np.linspace(1, 0, len(signal)) ** 2.5)


def note(hertz: float, seconds: float, *, glide: float = 1.0, bright: float = 0.3) -> Signal:
    """A plucked note that ends at `glide` times its pitch. `bright` weighs its overtones."""
    hertz_each = np.geomspace(hertz, hertz * glide, round(seconds * RATE_HZ))
    phase = 2 * np.pi * np.cumsum(hertz_each) / RATE_HZ
    partials = [bright**index * np.sin((index + 1) * phase) for index in range(4)]
    return shaped(np.sum(partials, axis=0), 0.003)


def hiss(seconds: float, from_hertz: float, to_hertz: float, attack_s: float) -> Signal:
    """Noise through a resonant band-pass filter whose centre sweeps."""
    count = round(seconds * RATE_HZ)
    # numpy promises a fixed stream only for its bit generators, not for distributions.
    noise = np.random.PCG64(7).random_raw(count) / 2.0**63 - 1
    tunings = 2 * np.sin(np.pi * np.geomspace(from_hertz, to_hertz, count) / RATE_HZ)
    low = band = 0.0
    filtered = np.zeros(count)
    for index, (sample, tuning) in enumerate(zip(noise, tunings, strict=True)):
        low += tuning * band
        band += tuning * (sample - low - 0.6 * band)
        filtered[index] = band
    return shaped(filtered, attack_s)


def layered(peak: float, *parts: tuple[float, Signal]) -> Signal:
    """The sum of signals, each given with its start in seconds, scaled to reach `peak`."""
    placed = [(round(start_s * RATE_HZ), signal) for start_s, signal in parts]
    total = np.zeros(max(start + len(signal) for start, signal in placed))
    for start, signal in placed:
        total[start : start + len(signal)] += signal
    return np.asarray(total * peak / np.abs(total).max())
