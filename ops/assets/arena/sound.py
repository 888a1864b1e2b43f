"""The tune and the effects, on the platformer's synthesiser."""

from tickwork.ops.assets.music import Score, run_up
from tickwork.ops.assets.signals import Signal, hiss, layered, note

SCORES = {
    "hunt": Score(
        138,
        "Em Em C D Em Em Am B C D Em G Am C B B",
        """
        E5 -  .  E5 G5 -  F#5 E5  B4 -  -  -  .  .  .  .    C5 -  .  E5 G5 -  A5 G5
        F#5 - -  D5 A4 -  .  .    E5 -  .  E5 G5 -  A5 B5   G5 -  E5 -  .  .  B4 .
        C5 -  E5 -  A5 -  G5 E5   F#5 - D#5 - B4 -  .  .    G5 -  -  E5 G5 -  C6 -
        A5 -  -  F#5 A5 - D6 -    B5 -  G5 -  E5 -  G5 A5   B5 -  -  -  D5 -  .  .
        C6 -  B5 A5 E5 -  A5 -    G5 -  E5 C5 E5 -  G5 -    F#5 - -  -  D#5 - F#5 -
        B4 -  -  -  .  .  .  .
        """,
        "harp",
        "0 0 . 0 0 . 2 0",
        ". 2 3 . 2 3 . 4",
        "k h s k k h s h",
        0.3,
    ),
}


def effects() -> dict[str, Signal]:
    glass = [
        (n * 0.025, note(hertz, 0.25, bright=0.1)) for n, hertz in enumerate((2637, 1976, 3136))
    ]
    return {
        "move": layered(0.1, (0, note(660, 0.05))),
        "bolt": layered(0.2, (0, note(990, 0.13, glide=0.4)), (0, hiss(0.06, 3200, 1500, 0.002))),
        "hit": layered(0.42, (0, note(240, 0.14, glide=0.3)), (0, hiss(0.07, 3000, 800, 0.001))),
        "tap": layered(0.12, (0, hiss(0.06, 1900, 700, 0.001))),
        "lob": layered(0.25, (0, hiss(0.3, 300, 1500, 0.08)), (0, note(165, 0.25, glide=2) / 2)),
        "boom": layered(0.5, (0, hiss(0.7, 1300, 120, 0.004)), (0, note(110, 0.45, glide=0.35))),
        "burn": layered(
            0.16, *((n * 0.04, hiss(0.05, 2400 - n * 400, 900, 0.002)) for n in (0, 1))
        ),
        "frost": layered(0.22, (0, hiss(0.3, 2500, 4600, 0.03)), (0, note(1319, 0.3, glide=1.5))),
        "freeze": layered(0.36, *glass, (0, hiss(0.1, 4600, 3000, 0.001))),
        "drain": layered(0.2, (0, note(247, 0.3, glide=1.6)), (0, note(251, 0.3, glide=1.6))),
        "mirror": layered(0.22, (0, note(494, 0.4, glide=1.5)), (0.03, note(988, 0.4, bright=0.1))),
        "reflect": layered(0.4, (0, note(1480, 0.4, bright=0.15)), (0, note(2217, 0.3) / 2)),
        "dash": layered(0.24, (0, hiss(0.2, 600, 3200, 0.05))),
        "gift": layered(0.3, *run_up("E5 B5 E6", 0.05, 0.35)),
        "fall": layered(0.5, (0, note(494, 0.55, glide=0.15)), (0, hiss(0.5, 2200, 200, 0.004))),
        "arrive": layered(0.22, (0, hiss(0.25, 400, 2400, 0.12)), (0.1, note(330, 0.3, glide=2))),
        "score": layered(0.26, *run_up("B4 E5 G5 B5", 0.06, 0.4)),
        "count": layered(0.3, (0, note(494, 0.25))),
        "begin": layered(0.4, (0, note(988, 0.7)), (0, note(659, 0.7)), (0, note(165, 0.7))),
        "win": layered(0.45, *run_up("E5 G#5 B5 E6 B5 E6 G#6", 0.11, 1.1)),
    }
