"""The tunes."""

from tickwork.ops.assets.music import Score

SCORES = {
    "title": Score(
        88,
        "F Am Bb C F Dm Bb C Dm Am Bb F Gm C F F",
        """
        A4 -  C5 -  F5 -  -  G5   E5 -  -  C5 A4 -  -  -    D5 -  F5 -  Bb5 - A5 F5
        G5 -  -  -  -  -  .  .    A4 -  C5 -  F5 -  -  G5   A5 -  -  F5 D5 -  -  -
        D5 -  F5 -  G5 -  F5 D5   C5 -  -  -  -  -  .  .    F5 -  E5 -  D5 -  A5 -
        E5 -  -  -  C5 -  -  -    D5 -  F5 -  Bb5 - C6 Bb5  A5 -  -  -  F5 -  -  -
        G5 -  Bb5 - A5 -  G5 -    E5 -  C5 -  G5 -  -  E5   F5 -  -  -  -  -  -  -
        .  .  .  .  .  .  .  .
        """,
        "bell",
        "0 - - - 2 - - -",
        "0 2 3 4 3 2 1 2",
        ". . . . . . . .",
        0.35,
    ),
    "meadow": Score(
        132,
        "C Em F G C Am F G F G Em Am Dm G C C",
        """
        E5 -  G5 -  C6 -  G5 A5   G5 -  E5 -  B4 -  .  .    A4 C5 F5 -  A5 -  G5 F5
        G5 -  D5 -  -  -  .  .    E5 -  G5 -  C6 -  B5 C6   E6 -  C6 -  A5 -  .  G5
        A5 -  F5 A5 C6 -  A5 F5   G5 -  -  -  .  D5 E5 G5   A5 -  -  A5 G5 -  F5 -
        B5 -  -  B5 A5 -  G5 -    G5 -  E5 G5 B5 -  D6 -    C6 -  B5 -  A5 -  .  .
        F5 -  A5 -  D6 -  C6 A5   B5 -  G5 -  D5 E5 F5 D5   C5 -  E5 G5 C6 -  -  -
        .  .  .  .  .  G4 C5 D5
        """,
        "reed",
        "0 . 2 . 0 0 2 .",
        ". 1 . 2 . 1 3 2",
        "k h s h k k s h",
        0.18,
    ),
    "cave": Score(
        100,
        "Am Am F Em Am C Dm E F G Am Em Dm F E E",
        """
        E5 -  -  A5 -  -  B5 -    C6 -  B5 -  E5 -  -  -    A5 -  -  F5 -  -  C5 -
        B4 -  -  -  -  -  .  .    E5 -  -  A5 -  -  B5 -    C6 -  D6 -  E6 -  -  -
        D6 -  -  A5 -  -  F5 -    G#5 - -  -  -  -  .  .    A5 -  C6 -  A5 -  F5 -
        G5 -  B5 -  D6 -  -  -    C6 -  B5 A5 E5 -  -  -    G5 -  -  E5 B4 -  -  -
        D5 -  F5 -  A5 -  D6 -    C6 -  -  A5 -  -  F5 -    E5 -  -  G#5 - -  B5 -
        -  -  -  -  .  .  .  .
        """,
        "bell",
        "0 - - 0 - - 2 -",
        "0 2 3 . 4 . 3 2",
        "k . . h . . h .",
        0.45,
    ),
    "cliffs": Score(
        144,
        "Dm Bb F C Dm Bb Gm A Bb C Am Dm Gm Bb A A",
        """
        D5 -  -  F5 A5 -  G5 F5   F5 -  -  D5 Bb4 - D5 F5   A5 -  -  F5 C6 -  A5 F5
        G5 -  -  -  E5 -  C5 -    D5 -  -  F5 A5 -  C6 D6   D6 -  -  Bb5 F5 - Bb5 A5
        G5 -  Bb5 - D6 -  Bb5 G5  A5 -  -  -  -  -  .  .    Bb5 - -  A5 Bb5 - D6 -
        C6 -  -  G5 E5 -  G5 -    A5 -  -  G5 A5 -  C6 -    D6 -  A5 -  F5 -  D5 -
        G5 -  -  A5 Bb5 - G5 -    F5 -  -  G5 F5 -  D5 -    E5 -  A5 -  C#6 - E6 -
        -  -  -  -  .  A4 B4 C#5
        """,
        "reed",
        "0 0 . 0 0 . 2 0",
        "0 2 3 2 4 2 3 2",
        "k h s k h k s h",
        0.25,
    ),
}
