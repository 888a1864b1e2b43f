"""The valley's sounds. The long ones are made round a circle, so that they loop with no seam."""

import numpy as np

from tickwork.ops.assets.music import run_up
from tickwork.ops.assets.signals import RATE_HZ, Signal, hiss, layered, note
from tickwork.ops.assets.valley.mesh import TAU, Random


def band(rng: Random, seconds: float, hertz: float, octaves: float) -> Signal:
    """Noise of deviation 1 around a pitch."""
    count = round(seconds * RATE_HZ)
    pitches = np.fft.rfftfreq(count, 1 / RATE_HZ) + 1e-6
    weights = np.exp(-((np.log2(pitches / hertz) / octaves) ** 2)) / np.sqrt(pitches)
    signal = np.fft.irfft(np.fft.rfft(rng.normal(size=count)) * weights, count)
    return np.asarray(signal / signal.std())


def swell(rng: Random, seconds: float, hertz: float, depth: float) -> Signal:
    return np.exp(band(rng, seconds, hertz, 1) * depth)


def strewn(rng: Random, seconds: float, sounds: list[Signal]) -> Signal:
    track = np.zeros(round(seconds * RATE_HZ))
    for sound in sounds:
        track[(rng.integers(len(track)) + np.arange(len(sound))) % len(track)] += sound
    return track


def whistle(seconds: float, *hertz: float) -> Signal:
    """A pure tone that swells and fades as it slides through `hertz`."""
    along = np.linspace(0, 1, round(seconds * RATE_HZ))
    phase = TAU * np.cumsum(np.interp(along, np.linspace(0, 1, len(hertz)), hertz)) / RATE_HZ
    return np.asarray((np.sin(phase) + 0.08 * np.sin(2 * phase)) * np.sin(np.pi * along) ** 1.5)


def among_trees(rng: Random, peak: float, *parts: tuple[float, Signal]) -> Signal:
    dry = layered(1, *parts)
    echoes = [(delay, dry * 0.14 * np.exp(-delay * 4)) for delay in rng.uniform(0.04, 0.8, 24)]
    return layered(peak, (0, dry), *echoes)


def loops(rng: Random) -> dict[str, Signal]:
    gusts = swell(rng, 14, 0.2, 0.4)
    wind = band(rng, 14, 280, 1.5) * gusts + band(rng, 14, 2200, 1.3) * gusts**2 * 0.2
    drips = [
        note(rng.uniform(350, 1100), 0.07, glide=1.8, bright=0) * rng.random() for _ in range(50)
    ]
    laps = band(rng, 9, 600, 1.4) * swell(rng, 9, 0.55, 0.6) * swell(rng, 9, 9, 0.3)
    cracks = [
        hiss(rng.uniform(0.006, 0.04), rng.uniform(1200, 4200), 1500, 0.0005) * rng.random() ** 3
        for _ in range(170)
    ]
    crickets = np.zeros(6 * RATE_HZ)
    for hertz, chirps, level in ((4300, 14, 1), (4750, 17, 0.5), (3950, 11, 0.35)):
        chirp = np.tile(whistle(0.028, hertz, hertz * 0.98), 4)
        bar = np.pad(chirp, (0, len(crickets) // chirps - len(chirp)))
        crickets += np.roll(np.resize(np.tile(bar, chirps), len(crickets)), hertz * 7) * level
    return {
        "wind": layered(0.4, (0, wind)),
        "water": layered(0.5, (0, laps + strewn(rng, 9, drips) * 3)),
        "fire": layered(
            0.7, (0, band(rng, 7, 130, 1.6) * swell(rng, 7, 4, 0.25) + strewn(rng, 7, cracks) * 16)
        ),
        "crickets": layered(0.12, (0, crickets * swell(rng, 6, 0.4, 0.2))),
    }


def calls(rng: Random) -> dict[str, Signal]:
    warble = [(n * 0.15, whistle(0.13, *rng.uniform(1700, 3300, 4))) for n in range(7)]
    trill = [(n * 0.075, whistle(0.055, 5000 - n * 90, 3500 - n * 60) * (n + 4)) for n in range(14)]
    two_notes = [
        (n * 0.42 + k * 0.17, whistle(0.14, 4100 - k * 1000, 4000 - k * 900))
        for n in range(3)
        for k in (0, 1)
    ]
    hoots = [(0, whistle(0.55, 400, 450, 440, 390)), (1.2, whistle(0.13, 400, 430))]
    hoots.append((1.5, whistle(0.95, 410, 450, 430, 450, 425, 440, 380)))
    quack = note(270, 0.2, glide=0.8, bright=1.5) * (1 + band(rng, 0.2, 120, 1) * 0.4)
    return {
        "thrush": among_trees(rng, 0.4, *warble),
        "finch": among_trees(rng, 0.3, *trill, (1.1, whistle(0.22, 2800, 4600, 2600) * 16)),
        "tit": among_trees(rng, 0.3, *two_notes),
        "owl": among_trees(rng, 0.5, *hoots),
        "quack": among_trees(rng, 0.35, *((n * 0.24, quack * 0.75**n) for n in range(3))),
    }


def effects() -> dict[str, Signal]:
    rng = np.random.default_rng(80)
    tread = note(85, 0.08, glide=0.7, bright=0.1)
    rustle = [(n * 0.05, hiss(0.12, 3400 - n * 300, 1900, 0.02) * 0.3) for n in range(5)]
    return (
        loops(rng)
        | calls(rng)
        | {
            "step": layered(0.14, (0, tread), (0, hiss(0.16, 1500, 2600, 0.025) * 0.5)),
            "splash": layered(
                0.22, (0, hiss(0.34, 700, 2400, 0.04)), (0.08, note(500, 0.07, glide=2))
            ),
            "pick": layered(
                0.35, *rustle, (0.2, note(520, 0.06, glide=1.7)), (0.26, note(784, 0.5) / 2)
            ),
            "supper": among_trees(rng, 0.4, *run_up("G3 D4 G4 B4 D5 A4 G4", 0.24, 2)),
        }
    )
