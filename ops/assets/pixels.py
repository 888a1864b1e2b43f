"""The palette, and the few brushes that all the pictures are painted with."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Field = NDArray[np.float64]
Disc = tuple[float, float, float]

INK = "1d1429"
PALETTE = {
    "#": INK,
    **dict(zip("wct", ("fff8e7", "f7e0b5", "d9a988"), strict=True)),
    **dict(zip("yYo", ("ffe873", "ffb938", "f5762a"), strict=True)),
    **dict(zip("irR", ("ffa3b8", "e8434f", "9c2a4d"), strict=True)),
    **dict(zip("lbB", ("dba15e", "a8683f", "6e4034"), strict=True)),
    **dict(zip("gGe", ("a5e35b", "54b34d", "2a7550"), strict=True)),
    **dict(zip("aAn", ("9cf0f5", "45aee6", "2f62b8"), strict=True)),
    **dict(zip("pPv", ("d9a3f7", "9460d1", "533487"), strict=True)),
    **dict(zip("sSk", ("c3cce0", "828cb0", "4a4d73"), strict=True)),
}
# Clear, the outline and the shadow on the ground.
_COMMON_COLORS = {".": "00000000", "#": "120f1c", ":": "00000059"}
_BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) + 0.5) / 16


def rgba(color: str) -> Pixels:
    """From a letter of the palette, or from hex digits."""
    return np.frombuffer(bytes.fromhex(PALETTE.get(color, color).ljust(8, "f")), np.uint8)


def paint(art: str, colors: dict[str, str]) -> Pixels:
    """RGBA pixels from rows of letters, each of which names a colour."""
    palette = {letter: rgba(color) for letter, color in (_COMMON_COLORS | colors).items()}
    return np.array([[palette[letter] for letter in row] for row in art.split()], np.uint8)


def drawn(art: str, **recolored: str) -> Pixels:
    return paint(art, PALETTE | recolored)


def blank(width: int, height: int) -> Pixels:
    return np.zeros((height, width, 4), np.uint8)


def grid(image: Pixels) -> tuple[Field, Field]:
    """The x and the y of each pixel."""
    y, x = np.indices(image.shape[:2], float)
    return x, y


def stamp(image: Pixels, part: Pixels, left: int, top: int) -> Pixels:
    """Paint what is not clear in `part`. It wraps round the sides, so that backdrops repeat."""
    y, x = np.nonzero(part[..., 3])
    inside = (y + top >= 0) & (y + top < len(image))
    y, x = y[inside], x[inside]
    image[y + top, (x + left) % image.shape[1]] = part[y, x]
    return image


def standing(part: Pixels, width: int, height: int) -> Pixels:
    """`part` at the bottom middle of a frame."""
    return stamp(blank(width, height), part, (width - part.shape[1]) // 2, height - len(part))


def shifted(mask: Mask, right: int, down: int) -> Mask:
    reach = max(abs(right), abs(down))
    height, width = mask.shape
    return np.pad(mask, reach)[reach - down :, reach - right :][:height, :width]


def grown(mask: Mask) -> Mask:
    sides = [shifted(mask, *way) for way in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    return np.asarray(np.any([mask, *sides], axis=0))


def outlined(image: Pixels, color: str = INK) -> Pixels:
    """A pixel larger on every side."""
    image = np.pad(image, ((1, 1), (1, 1), (0, 0)))
    solid = image[..., 3] > 0
    image[grown(solid) & ~solid] = rgba(color)
    return image


def shaded(share: Field, colors: str, dither: float = 1.0) -> Pixels:
    """The colour at each share from 0 to 1 of the way along `colors`, dithered where two meet."""
    ramp = np.array([rgba(color) for color in colors.split()])
    y, x = np.indices(share.shape)
    steps = share * (len(ramp) - 1) + 0.5 + (_BAYER[y % 4, x % 4] - 0.5) * dither
    return np.asarray(ramp[np.clip(steps, 0, len(ramp) - 1).astype(int)])


def fill(image: Pixels, mask: Mask, ink: Pixels) -> None:
    image[mask] = ink[mask]


def waves(x: Field, period: int, seed: int, cycles: Sequence[int]) -> Field:
    """A wandering line, from about -1 to 1, that repeats after `period`."""
    random = Random(seed)
    parts = [np.sin(2 * np.pi * (x * n / period + random.random())) / n**0.9 for n in cycles]
    return np.asarray(np.sum(parts, axis=0) * cycles[0] ** 0.9 / 1.5)


def puffs(width: int, height: int, discs: Sequence[Disc], colors: str, ragged: float = 0) -> Pixels:
    """Overlapping balls that are lit from the top left, for clouds and leaves."""
    image = blank(width, height)
    x, y = grid(image)
    for middle_x, middle_y, radius in discs:
        dx, dy = x - middle_x, y - middle_y
        rim = radius + ragged * np.sin(np.arctan2(dy, dx) * round(radius * 1.3) + middle_x)
        away = np.hypot(dx + radius * 0.35, dy + radius * 0.5) / radius
        leaves = ragged * 0.1 * np.sin(x * 1.4 + 2 * np.sin(y * 1.1)) * np.sin(y * 1.5)
        share = away * 0.5 + y / height * 0.55 - 0.2 + leaves
        fill(image, np.hypot(dx, dy) < rim, shaded(share, colors, 0.15))
    return image


def glow(size: int, color: str) -> Pixels:
    """A light that dies away towards its rim, to be added to the picture."""
    image = blank(size, size)
    x, y = grid(image)
    away = np.hypot(x - size / 2 + 0.5, y - size / 2 + 0.5) / (size / 2)
    image[:] = rgba(color)
    image[..., 3] = np.round(np.clip(1 - away, 0, 1) ** 2 * 24) * 10
    return image
