"""Ships, enemies, shots and power-ups. The game draws each pixel four units wide."""

import numpy as np
from PIL import Image, ImageDraw

from tickwork.ops.assets.pixels import (
    Pixels,
    blank,
    drawn,
    fill,
    grid,
    outlined,
    puffs,
    rgba,
    shaded,
    shifted,
    stamp,
)

# Its colours from light to dark, and its corners as x, y, x, y and so on.
Plate = tuple[str, tuple[int, ...]]
STEEL, IRON, FIRE, GLASS = "w s S k", "s S k #", "w y Y o", "w a A n"
RED, VIOLET, GREEN, BRASS = "i r r R", "p P P v", "g G G e", "y Y o B"


def hull(width: int, half_height: int, *plates: Plate) -> Pixels:
    """Plates laid one on another, lit from above. Each is mirrored about y = 0."""
    image = blank(width, 2 * half_height + 1)
    _, y = grid(image)
    for colors, corners in plates:
        stencil = Image.new("1", (width, len(image)))
        for side in (1, -1):
            points = zip(corners[::2], half_height + side * np.array(corners[1::2]), strict=True)
            ImageDraw.Draw(stencil).polygon([(x, int(y)) for x, y in points], fill=1)
        mask = np.array(stencil)
        top, bottom = y[mask].min(), y[mask].max()
        share = 0.2 + 0.6 * (y - top) / (bottom - top + 1)
        share += 0.4 * ~shifted(mask, 0, -1) - 0.4 * ~shifted(mask, 0, 1)
        shadow = shifted(mask, 0, 1) & ~mask
        image[shadow, :3] = image[shadow, :3] * 0.55
        fill(image, mask, shaded(share, colors, 0.3))
    return outlined(image)


def ship(paint: str) -> Pixels:
    return hull(
        24,
        7,
        (IRON, (0, 0, 0, 2, 5, 2, 5, 0)),
        (paint, (4, 1, 1, 7, 6, 7, 14, 2)),
        (STEEL, (7, 6, 12, 6)),
        (STEEL, (3, 0, 3, 2, 14, 3, 23, 0)),
        (paint, (4, 0, 9, 0)),
        ("a n n #", (11, 0, 12, 1, 15, 1, 18, 0)),
    )


def enemies() -> dict[str, Pixels]:
    return {
        "weaver": hull(
            20,
            8,
            ("a A n n", (11, 0, 19, 5, 17, 0)),
            (GREEN, (2, 8, 10, 7, 14, 2, 6, 2)),
            (GREEN, (0, 0, 3, 3, 9, 4, 15, 0)),
            (FIRE, (3, 0, 5, 1, 7, 0)),
        ),
        "dart": hull(
            19,
            5,
            (RED, (10, 0, 18, 5, 15, 0)),
            (RED, (5, 2, 11, 5, 10, 1)),
            (BRASS, (0, 0, 6, 3, 14, 0)),
            ("w R R #", (4, 0, 6, 1, 7, 0)),
        ),
        "raider": hull(
            26,
            12,
            (IRON, (2, 6, 2, 7, 16, 7, 16, 6)),
            (VIOLET, (5, 12, 17, 11, 25, 4, 16, 3, 14, 8)),
            (RED, (0, 0, 8, 4, 20, 4, 23, 0)),
            (IRON, (13, 0, 14, 2, 19, 2, 20, 0)),
            (FIRE, (5, 0, 8, 2, 11, 0)),
        ),
        "hulk": hull(
            32,
            14,
            (IRON, (0, 8, 0, 10, 14, 10, 14, 8)),
            (IRON, (4, 0, 8, 8, 31, 8, 31, 0)),
            ("l b b B", (8, 6, 10, 13, 24, 14, 29, 10, 27, 6)),
            (STEEL, (2, 0, 6, 5, 20, 5, 24, 0)),
            (BRASS, (14, 9, 14, 11, 22, 11, 22, 9)),
            (RED, (7, 0, 9, 3, 13, 3, 15, 0)),
            (FIRE, (10, 0, 11, 1, 12, 0)),
        ),
        "spinner": hull(
            19,
            9,
            (BRASS, (9, 9, 12, 3, 18, 0, 0, 0, 6, 3)),
            (IRON, (3, 0, 3, 6, 15, 6, 15, 0)),
            (VIOLET, (4, 0, 7, 4, 11, 4, 14, 0)),
            (GLASS, (7, 0, 9, 2, 11, 0)),
        ),
        "drone": hull(
            17,
            8,
            (IRON, (2, 8, 14, 8, 11, 5, 9, 0, 7, 0, 5, 5)),
            (STEEL, (0, 0, 4, 4, 12, 4, 16, 0)),
            (RED, (3, 0, 5, 2, 8, 2, 10, 0)),
        ),
        "boss": hull(
            88,
            44,
            (FIRE, (78, 6, 87, 10, 78, 14)),
            (IRON, (8, 25, 8, 28, 50, 28, 50, 25)),
            (IRON, (30, 0, 36, 30, 70, 30, 81, 16, 81, 0)),
            (VIOLET, (10, 40, 44, 44, 72, 38, 84, 24, 60, 22, 40, 32)),
            (STEEL, (26, 39, 44, 41, 64, 37, 46, 36)),
            (RED, (0, 9, 20, 20, 56, 21, 72, 10, 72, 0, 26, 0, 18, 9)),
            *((IRON, (x, 4, x, 15, x + 2, 15, x + 2, 4)) for x in (52, 57, 62)),
            *((FIRE, (x, 26, x + 2, 26, x + 2, 27, x, 27)) for x in (60, 66, 72)),
            (STEEL, (4, 10, 20, 17, 34, 17, 20, 12)),
            (IRON, (20, 0, 27, 11, 41, 11, 48, 0)),
            (GLASS, (25, 0, 30, 7, 38, 7, 43, 0)),
            ("w w w a", (31, 0, 34, 3, 37, 0)),
        ),
    }


ICONS = {
    "repair": ("g G e", "..www.. ..www.. wwwwwww wwwwwww wwwwwww ..www.. ..www.."),
    "rapid": ("y Y o", "....ww. ...ww.. ..ww... .wwwww. ...ww.. ..ww... .ww...."),
    "shield": ("a A n", "wwwwwww ww...ww ww...ww ww...ww .ww.ww. ..www.. ...w..."),
    "spread": ("p P v", "....www ..ww... ww..... wwwwwww ww..... ..ww... ....www"),
}


def capsule(colors: str, icon: str) -> Pixels:
    ball = puffs(15, 15, [(7, 7, 7.5)], colors)
    return outlined(stamp(ball, outlined(drawn(icon)), 3, 3), "w")


def bubble() -> Pixels:
    image = blank(34, 34)
    x, y = grid(image)
    away = np.hypot(x - 16.5, y - 16.5) / 17
    image[:] = rgba("a")
    image[..., 3] = np.where(away < 1, 20 + 200 * away**8, 0)
    return image


def images() -> dict[str, Pixels]:
    return {
        "ship_0": ship("a A A n"),
        "ship_1": ship(BRASS),
        "bolt": drawn("..nAAaaw. nAaawwwww ..nAAaaw."),
        "orb": outlined(drawn(".rrr. riwir rwwwr riwir .rrr.")),
        "bubble": bubble(),
        **{f"enemies/{name}": pixels for name, pixels in enemies().items()},
        **{f"powers/{name}": capsule(*look) for name, look in ICONS.items()},
    }
