"""The sound effects."""

from tickwork.ops.assets.music import run_up
from tickwork.ops.assets.signals import Signal, hiss, layered, note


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
