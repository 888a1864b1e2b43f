"""Plays the scores on a small synthesiser, and makes the effects."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from tickwork.ops.assets.making import RATE_HZ, Signal, hiss, layered, note
from tickwork.ops.assets.platformer.scores import SCORES, Score

MUSIC_RMS = 0.085
# The weight of each overtone, and how fast a note dies away.
VOICES = {
    "reed": ((1, 0.25, 0.36, 0.1, 0.16, 0.04, 0.07), 1.6),
    "bell": ((1, 0.12, 0.04, 0.2, 0, 0.03), 2.6),
    "bass": ((1, 0.45, 0.2, 0.08), 2.2),
    "harp": ((1, 0.4, 0.15, 0.06), 7),
    "pad": ((1, 0.2, 0.08), 0.4),
}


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


def effects() -> dict[str, Signal]:
    return {
        "jump": layered(0.3, (0, note(280, 0.16, glide=2.3, bright=0.4))),
        "land": layered(0.25, (0, note(120, 0.08, glide=0.5)), (0, hiss(0.07, 900, 300, 0.002))),
        "step": layered(0.07, (0, hiss(0.04, 1300, 700, 0.002))),
        "coin": layered(0.3, *run_up("B5 E6", 0.06, 0.3)),
        "gem": layered(0.42, *run_up("E5 G#5 B5 E6 G#6 B6", 0.06, 0.7)),
        "stomp": layered(0.48, (0, note(420, 0.15, glide=0.3)), (0.05, note(300, 0.14, glide=2.5))),
        "spring": layered(0.42, (0, note(140, 0.38, glide=5.5, bright=0.5))),
        "out": layered(
            0.45, (0, hiss(0.45, 4000, 700, 0.004) / 2), (0, note(520, 0.45, glide=0.25))
        ),
        "light": layered(0.42, (0, hiss(0.3, 300, 1800, 0.08)), *run_up("G4 D5 G5", 0.08, 0.6)),
        "thud": layered(0.45, (0, note(105, 0.14, glide=0.6, bright=0.6))),
        "gate": layered(
            0.35, *((n * 0.05, note(150 + n * 14, 0.05, bright=0.8)) for n in range(7))
        ),
        "crumble": layered(0.25, *((n * 0.09, hiss(0.12, 700, 250, 0.003)) for n in range(4))),
        "clear": layered(0.5, *run_up("C5 E5 G5 C6 G5 C6 E6", 0.1, 0.9)),
        "firework": layered(0.35, (0, hiss(0.7, 1500, 150, 0.003)), (0, note(90, 0.3, glide=0.5))),
        "move": layered(0.16, (0, note(660, 0.06))),
        "accept": layered(0.25, *run_up("G5 D6", 0.05, 0.18)),
    }


def write_sounds(game: Path) -> None:
    write_oggs(game, effects(), SCORES)


def write_oggs(game: Path, sounds: dict[str, Signal], scores: dict[str, Score]) -> None:
    tunes = {f"music/{name}": music(score) for name, score in scores.items()}
    for name, signal in (sounds | tunes).items():
        path = game / "sounds" / f"{name}.ogg"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, signal, RATE_HZ, compression_level=0.7)
