"""The tunes and the effects, on the platformer's synthesiser."""

from tickwork.ops.assets.music import Score, run_up
from tickwork.ops.assets.signals import Signal, hiss, layered, note

SCORES = {
    "title": Score(
        84,
        "Em C G D Em C Am B",
        """
        B4 -  -  E5 G5 -  -  -    E5 -  -  G5 C6 -  B5 -    B5 -  -  G5 D5 -  -  -
        F#5 - -  -  A5 -  -  -    G5 -  -  B5 E6 -  -  -    E6 -  D6 -  C6 -  G5 -
        A5 -  -  C6 E5 -  -  -    F#5 - -  -  D#5 - -  .
        """,
        "bell",
        "0 - - - - - 2 -",
        "0 2 3 2 4 2 3 2",
        ". . . . . . . .",
        0.45,
    ),
    "flight": Score(
        152,
        "Em Em C D Em G Am B C D G Em Am C B B",
        """
        E5 -  -  B4 E5 F#5 G5 -   B5 -  A5 G5 F#5 - G5 -    E5 -  -  C5 E5 G5 C6 -
        A5 -  -  F#5 D5 -  .  .   E5 -  -  B4 E5 F#5 G5 -   D6 -  B5 -  G5 A5 B5 -
        C6 -  B5 A5 E5 -  A5 -    F#5 - -  -  D#5 - B4 -    G5 -  .  G5 C6 -  G5 -
        A5 -  .  A5 D6 -  A5 -    B5 -  D6 -  B5 A5 G5 A5   B5 -  -  -  E5 -  .  .
        A5 -  C6 -  E6 -  C6 A5   G5 -  C6 -  E6 -  D6 C6   B5 -  -  F#5 - -  A5 -
        B5 -  -  -  .  B4 C#5 D#5
        """,
        "reed",
        "0 0 3 0 0 3 0 2",
        "3 2 0 2 4 2 0 2",
        "k h s h k k s h",
        0.25,
    ),
    "boss": Score(
        176,
        "Cm Cm Db Cm Fm Ab G G",
        """
        C5 .  C5 Eb5 . C5 F#5 G5  C6 -  G5 -  F#5 - Eb5 -   Db5 . Db5 F5 . Db5 G5 Ab5
        G5 -  -  Eb5 C5 -  .  .   F5 .  F5 Ab5 . F5 B5 C6   Eb6 - C6 -  Ab5 - C6 -
        B5 -  Ab5 G5 B5 -  Ab5 G5 D6 -  B5 -  G5 F5 Eb5 D5
        """,
        "reed",
        "0 0 0 3 0 0 3 0",
        "0 . 3 0 . 3 2 1",
        "k k s h k k s s",
        0.15,
    ),
}


def effects() -> dict[str, Signal]:
    return {
        "shot": layered(0.09, (0, note(1300, 0.08, glide=0.35, bright=0.4))),
        "spit": layered(0.12, (0, note(340, 0.12, glide=0.55, bright=0.7))),
        "hit": layered(0.12, (0, hiss(0.04, 3600, 1800, 0.001))),
        "boom": layered(0.4, (0, hiss(0.4, 1500, 120, 0.003)), (0, note(130, 0.25, glide=0.35))),
        "blast": layered(0.6, (0, hiss(1.5, 1100, 50, 0.004)), (0, note(85, 1.1, glide=0.35))),
        "hurt": layered(
            0.5, (0, note(260, 0.25, glide=0.4, bright=0.8)), (0, hiss(0.2, 2600, 500, 0.002))
        ),
        "power": layered(0.36, *run_up("E5 B5 E6 G#6", 0.05, 0.3)),
        "alarm": layered(
            0.35, *((n * 0.4, note(330, 0.45, glide=1.6, bright=0.7)) for n in range(3))
        ),
        "clear": layered(0.45, *run_up("E5 G#5 B5 E6 B5 E6 G#6", 0.1, 0.9)),
        "over": layered(0.45, *run_up("B4 G4 F#4 E4", 0.22, 1.0)),
    }
