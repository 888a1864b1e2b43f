"""The spells' signs, for the bar. A spell with none has its title there."""

import numpy as np

from tickwork.ops.assets.pixels import Pixels, blank, fill, grid, outlined, shaded

SIDE = 18


def images() -> dict[str, Pixels]:
    x, y = (each - SIDE / 2 + 0.5 for each in grid(blank(SIDE, SIDE)))
    away, turn = np.hypot(x, y), np.arctan2(y, x)
    ahead, aside = (x - y) / 1.41, (x + y) / 1.41
    comet = 1 - np.hypot(np.where(ahead > 4, (ahead - 4) / 4, (ahead - 4) / 15), aside / 3.6)
    tongue = np.where(y > 3, (y - 3) / 5.5, (y - 3) / (10 + 3 * np.cos(x * 1.3)))
    spoke = np.abs(np.sin(turn * 3 + np.pi / 2)) * away / 3
    # Each is drawn where its depth is over 0, and is brighter where that is greater.
    signs = {
        "bolt": (comet, "Y y w w"),
        "firebomb": (1 - np.hypot(x / 7, tongue), "r o Y y w"),
        "frost": (((spoke < 0.9) | (np.abs(away - 5) < 0.6)) * (1 - away / 9.2), "A a w w"),
        "siphon": (np.sin(turn + away * 1.15) * (away < 9), "v P p"),
        "mirror": ((np.hypot(x / 7, y / 9) < 1) * (0.55 + 0.4 * np.cos(aside * 1.1)), "n A a w"),
        "dash": (((x + np.abs(y) + 4) % 6 < 3.5) * (np.abs(y) < 6) * (x + 10) / 18, "e G g w"),
    }
    made = {}
    for name, (depth, colors) in signs.items():
        image = blank(SIDE, SIDE)
        fill(image, depth > 0, shaded(depth, colors, 0))
        made[f"signs/{name}"] = outlined(image)
    return made
