"""The tune and the effects, on the platformer's synthesiser."""

from tickwork.ops.assets.music import Score, run_up
from tickwork.ops.assets.signals import Signal, hiss, layered, note

SCORES = {
    "hall": Score(
        92,
        "Dm Dm Bb C Dm F Gm A Bb C Dm Am Gm Bb A A",
        """
        D5 -  -  A4 D5 E5 F5 -    E5 -  D5 -  A4 -  -  -    Bb4 - D5 -  F5 -  E5 D5
        E5 -  -  -  G4 -  .  .    D5 -  -  A4 D5 F5 A5 -    C6 -  A5 -  F5 -  G5 A5
        Bb5 - A5 G5 D5 -  G5 -    E5 -  -  -  C#5 - .  .    F5 -  -  D5 F5 -  Bb5 -
        G5 -  -  E5 G5 -  C6 -    A5 -  F5 -  D5 -  F5 A5   E5 -  -  -  C5 -  .  .
        D5 -  G5 -  Bb5 - A5 G5   F5 -  D5 -  Bb4 - D5 F5   E5 -  -  -  C#5 - E5 -
        A4 -  -  -  .  .  .  .
        """,
        "bell",
        "0 - - 0 2 - 0 -",
        "0 2 3 2 4 2 3 2",
        "k . . h . . k h",
        0.35,
    ),
}


def effects() -> dict[str, Signal]:
    bubbles = [(n * 0.07, note(170 + n % 3 * 70, 0.09, glide=2.1, bright=0.15)) for n in range(5)]
    clang = [
        (0.0, note(hertz, 0.3, bright=0.1) / n) for n, hertz in enumerate((830, 1270, 2090), 1)
    ]
    return {
        "move": layered(0.1, (0, note(620, 0.05))),
        "refuse": layered(0.25, (0, note(150, 0.1, bright=0.7)), (0.09, note(120, 0.14))),
        "card": layered(0.22, (0, hiss(0.16, 900, 3400, 0.05))),
        "shuffle": layered(0.22, *((n * 0.045, hiss(0.05, 2800, 1700, 0.004)) for n in range(9))),
        "turn": layered(0.28, *run_up("A4 D5 A5", 0.07, 0.5)),
        "hit": layered(0.5, (0, note(210, 0.2, glide=0.3)), (0, hiss(0.12, 3000, 700, 0.001))),
        "fire": layered(0.4, (0, hiss(0.55, 350, 1900, 0.05)), (0, note(90, 0.4, glide=0.6))),
        "clang": layered(0.33, *clang, (0, hiss(0.03, 4000, 3000, 0.001))),
        "guard": layered(0.3, (0, note(196, 0.2, glide=1.5, bright=0.6)), (0.08, note(587, 0.3))),
        "poison": layered(0.3, *bubbles),
        "heal": layered(0.3, *run_up("F5 A5 C6 F6", 0.06, 0.5)),
        "boon": layered(0.3, *run_up("D5 A5 D6", 0.05, 0.35)),
        "hex": layered(0.3, (0, note(440, 0.5, glide=0.5)), (0, note(466, 0.5, glide=0.5))),
        "summon": layered(0.35, (0, hiss(0.3, 300, 2400, 0.15)), (0.15, note(294, 0.4, glide=2))),
        "snap": layered(0.5, (0, hiss(0.05, 4200, 2500, 0.001)), *run_up("Eb5 A4", 0.08, 0.45)),
        "fall": layered(0.4, (0, note(400, 0.4, glide=0.2)), (0, hiss(0.35, 1500, 200, 0.004))),
        "win": layered(0.45, *run_up("D5 F#5 A5 D6 A5 D6 F#6", 0.11, 1.0)),
        "lose": layered(0.45, *run_up("A4 F4 E4 D4", 0.24, 1.1)),
    }
