"""A small synthesiser that plays scores."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tickwork.ops.assets.signals import RATE_HZ, Signal, hiss, note

MUSIC_RMS = 0.085
# The weight of each overtone, and how fast a note dies away.
VOICES = {
    "reed": ((1, 0.25, 0.36, 0.1, 0.16, 0.04, 0.07), 1.6),
    "bell": ((1, 0.12, 0.04, 0.2, 0, 0.03), 2.6),
    "bass": ((1, 0.45, 0.2, 0.08), 2.2),
    "harp": ((1, 0.4, 0.15, 0.06), 7),
    "pad": ((1, 0.2, 0.08), 0.4),
}


class Score(NamedTuple):
    """A bar has eight steps: a note, `-` to hold the last, or `.` for a rest."""

    beats_a_minute: int
    chords: str  # one a bar
    melody: str
    voice: str
    # Steps of a bar. A digit is that note of the chord, counted upwards from its root.
    bass: str
    ripple: str
    drums: str  # kick, snare or hat
    echo: float


def semitone(name: str) -> int:
    """Its MIDI number, from a name such as `F#4` or `Bb5`."""
    sharp = name[1:].count("#") - name[1:].count("b")
    return "C.D.EF.G.A.B".index(name[0]) + sharp + 12 * (int(name[-1]) + 1)


def hertz(number: int) -> float:
    return float(440 * 2 ** ((number - 69) / 12))


def chord(name: str, octave: int) -> list[int]:
    root = semitone(f"{name.removesuffix('m')}{octave}")
    root -= 12 * (root % 12 > 6)
    third = 3 if name.endswith("m") else 4
    return [root + step for step in (0, third, 7, 12, 12 + third)]


def played(voice: str, number: int, seconds: float) -> Signal:
    weights, decay = VOICES[voice]
    attack_s, release_s = (0.25, 0.3) if voice == "pad" else (0.006, 0.08)
    time = np.arange(round((seconds + release_s) * RATE_HZ)) / RATE_HZ
    vibrato = np.sin(time * 35) * np.clip(time - 0.15, 0, 0.2) * 0.0007 * (voice == "reed")
    phase = 2 * np.pi * hertz(number) * (time + vibrato)
    partials = [
        weight * np.sin(n * phase) * np.exp(-time * decay * (1 + n / 4))
        for n, weight in enumerate(weights, 1)
        if n * hertz(number) < RATE_HZ * 0.45
    ]
    envelope = np.minimum(time / attack_s, 1) * np.minimum((time[-1] - time) / release_s, 1)
    return np.asarray(np.sum(partials, axis=0) * envelope)


def notes(steps: str) -> Iterator[tuple[int, str, int]]:
    """Each note's step, name and length in steps."""
    words = steps.split()
    for step, word in enumerate(words):
        if word not in "-.":
            held = re.match("-*", "".join(each[0] for each in words[step + 1 :]))
            yield step, word, 1 + (held.end() if held else 0)


def music(score: Score) -> Signal:
    """Tails and echoes wrap round to the start, so that it loops with no seam."""
    bars, step_s = score.chords.split(), 30 / score.beats_a_minute
    assert len(score.melody.split()) == len(bars) * 8
    wet, dry = np.zeros((2, round(len(bars) * 8 * step_s * RATE_HZ), 2))
    drums = {
        "k": note(130, 0.16, glide=0.3, bright=0.1) * 0.9,
        "s": hiss(0.13, 2600, 1500, 0.001) * 0.3,
        "h": hiss(0.04, 4600, 4400, 0.001) * 0.08,
    }

    def put(track: Signal, step: int, signal: Signal, pan: float = 0) -> None:
        frames = (round(step * step_s * RATE_HZ) + np.arange(len(signal))) % len(track)
        track[frames] += np.outer(signal, (1 - pan, 1 + pan))

    for step, name, length in notes(score.melody):
        put(wet, step, played(score.voice, semitone(name), length * step_s * 0.92) * 0.5)
    for bar, name in enumerate(bars):
        low, high = chord(name, 3), chord(name, 4)
        for step, n, length in notes(score.bass):
            put(dry, bar * 8 + step, played("bass", low[int(n)] - 12, length * step_s) * 0.42)
        for step, n, _ in notes(score.ripple):
            put(wet, bar * 8 + step, played("harp", high[int(n)], 0.4) * 0.2, step % 2 - 0.5)
        for number, pan in zip(high[:3], (-0.6, 0, 0.6), strict=True):
            put(wet, bar * 8, played("pad", number, 8 * step_s) * 0.055, pan)
        for step, drum, _ in notes(score.drums):
            put(dry, bar * 8 + step, drums[drum])
    delay = round(1.5 * step_s * RATE_HZ)
    for echo in range(4):  # each from the other side
        dry += np.roll(wet, (delay * echo, echo), axis=(0, 1)) * score.echo**echo
    return np.asarray(dry * MUSIC_RMS / np.sqrt(np.mean(dry**2)))


def run_up(names: str, gap_s: float, last_s: float) -> list[tuple[float, Signal]]:
    *first, last = (hertz(semitone(name)) for name in names.split())
    tones = [*(note(each, gap_s * 3) for each in first), note(last, last_s)]
    return [(n * gap_s, tone) for n, tone in enumerate(tones)]
