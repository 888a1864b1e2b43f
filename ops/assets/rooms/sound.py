"""The sound effects."""

from tickwork.ops.assets.signals import Signal, hiss, layered, note


def effects() -> dict[str, Signal]:
    c5, e5, g5, c6 = 523.25, 659.26, 783.99, 1046.5
    run_up = [(0.11 * index, note(hertz, 0.3)) for index, hertz in enumerate((c5, e5, g5))]
    chord = [(0.36, 0.6 * note(hertz, 0.9)) for hertz in (c5, e5, g5, c6)]
    chime = (0.02, note(880, 0.12, bright=0.15)), (0.08, note(1318.5, 0.22, bright=0.15))
    return {
        "swing": layered(0.3, (0, hiss(0.16, 500, 2600, 0.06))),
        "hit": layered(0.6, (0, note(320, 0.14, glide=0.25)), (0, hiss(0.06, 2400, 900, 0.001))),
        "hurt": layered(
            0.55,
            (0, note(294, 0.14, glide=0.8, bright=0.6)),
            (0.08, note(208, 0.22, glide=0.6, bright=0.6)),
        ),
        "defeat": layered(
            0.55, (0, note(520, 0.36, glide=0.2, bright=0.45)), (0, hiss(0.32, 1800, 200, 0.004))
        ),
        "door": layered(0.45, (0, note(392, 0.3)), (0.09, note(587.33, 0.5, bright=0.2))),
        "win": layered(0.6, *run_up, *chord),
        "pick": layered(0.4, (0, 0.5 * hiss(0.05, 3000, 1800, 0.002)), *chime),
    }
