"""Tiling pictures of ground, for covers that have no image."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from tickwork.content.land.noise import mixed, ramp

SIDE = 512
# Linear colours, heights from 0 to 1, and the pixels that a height of 1 stands for.
Pattern = tuple[np.ndarray, np.ndarray, float]


def clouds(seed: int, coarsest: float, finest: float, squash: float = 1.0) -> np.ndarray:
    """Noise with a deviation of 1, whose features come between so many times to a side."""
    across, down = np.fft.rfftfreq(SIDE, 1 / SIDE), np.fft.fftfreq(SIDE, 1 / SIDE)[:, None]
    rate = np.hypot(across, down / squash).astype(np.float32) + 1e-3
    strength = np.exp(-((rate / finest) ** 2) - (coarsest / rate) ** 2) / rate
    parts = np.random.default_rng(seed).standard_normal((2, *rate.shape), np.float32)
    field: np.ndarray = np.fft.irfft2(strength * (parts[0] + 1j * parts[1]))
    field /= field.std()
    return field


def _cells(seed: int, count: int, bend: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Breaks the square into pieces: the distance to an edge, a tilted face, and a chance each."""
    sites = np.random.default_rng(seed).random((5, count * count), np.float32)
    line = np.arange(SIDE, dtype=np.float32) * count / SIDE
    x = line + bend * clouds(seed + 1, count / 2, 4 * count)
    y = line[:, None] + bend * clouds(seed + 2, count / 2, 4 * count)
    column, row = np.floor(x), np.floor(y)
    x, y = x - column, y - row
    own = (row % count * count + column % count).astype(np.intp)
    nearest, second, face, chance = np.full((4, SIDE, SIDE), 9, np.float32)
    for down, right in np.ndindex(3, 3):
        beside = np.roll(sites.reshape(5, count, count), (1 - down, 1 - right), (1, 2))
        at_x, at_y, tilt_x, tilt_y, luck = beside.reshape(5, -1).take(own, axis=1)
        off_x, off_y = x - at_x - (right - 1), y - at_y - (down - 1)
        away = np.sqrt(off_x * off_x + off_y * off_y)
        is_nearer = away < nearest
        second, nearest = np.minimum(second, np.maximum(away, nearest)), np.minimum(nearest, away)
        face = np.where(is_nearer, off_x * (tilt_x - 0.5) + off_y * (tilt_y - 0.5), face)
        chance = np.where(is_nearer, luck, chance)
    return second - nearest, face, chance


def fractured() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A cliff of flat faces, each broken into lesser ones: their leans, and a shade, around 0."""
    right, down = 0.035 * clouds(20, 10, 150, 0.5), 0.045 * clouds(21, 10, 150, 2.5)
    # Water leaves streaks down it.
    shade = 0.07 * clouds(22, 8, 200) + 0.06 * clouds(23, 14, 90, 0.2)
    for count, size in ((6, 1.0), (17, 0.85), (46, 0.6)):
        edge, _, chance = _cells(count, count, 0.13)
        right += 0.3 * size * (chance - 0.5)
        down += 0.3 * size * (chance * 37 % 1 - 0.5)
        crack = ramp(edge, 0.012 * count**0.7 + 0.03, 0.0) * ramp(clouds(count, 5, 40), -0.2, 1.0)
        shade += size * (0.13 * (chance * 91 % 1 - 0.5) - 0.25 * crack)
    return right, down, shade - shade.mean()


def _between(dark: tuple[float, ...], light: tuple[float, ...], share: np.ndarray) -> np.ndarray:
    return mixed(np.array(dark, "f4"), np.array(light, "f4"), share.clip(0, 1)[..., None])


def _grass() -> Pattern:
    blades, chance = Image.new("L", (SIDE, SIDE), 30), np.random.default_rng(1)
    pen, count = ImageDraw.Draw(blades), 14000
    starts, runs = chance.uniform(0, SIDE, (count, 2)), chance.normal(0, 7, (count, 2))
    lines = np.hstack((starts, starts + runs))
    # Those that cross an edge come back in at the other.
    wraps = np.tile(lines[:, 2:] // SIDE * SIDE, 2)
    for n, both in enumerate(zip(lines.tolist(), (lines - wraps).tolist(), strict=True)):
        for line in both:
            pen.line(line, 60 + 195 * n // count)
    heights = np.asarray(blades, np.float32) / 255 * (1 + 0.13 * clouds(2, 6, 30))
    green = _between((0.035, 0.065, 0.014), (0.15, 0.26, 0.045), heights)
    dry = ramp(clouds(3, 8, 200), 0.6, 2.5)[..., None]
    return green * (1 + dry * np.array((0.9, 0.2, 0.5), "f4")), 0.2 + 0.6 * heights, 2.0


def _earth() -> Pattern:
    edge, _, chance = _cells(4, 44, 0.08)
    pebbles = np.sqrt(ramp(edge, 0.12, 0.8)) * (chance + 0.1 * clouds(5, 3, 9) > 0.86)
    soil = clouds(6, 4, 300)
    color = _between((0.11, 0.075, 0.045), (0.24, 0.17, 0.105), 0.5 + 0.17 * soil)
    stone = _between((0.15, 0.13, 0.11), (0.34, 0.3, 0.25), chance * 37 % 1)
    heights = 0.4 + 0.07 * clouds(6, 4, 70) + 0.01 * soil + 0.25 * pebbles
    return mixed(color, stone, ramp(pebbles, 0.1, 0.5)[..., None]), heights, 12.0


def _rock() -> Pattern:
    heights = 0.5 + 0.06 * clouds(7, 3, 14, 2.5) + 0.012 * clouds(8, 12, 150, 1.5)
    shade = 0.5 + 0.11 * clouds(9, 3, 300, 2.0)
    for count, size in ((5, 1.0), (14, 0.4)):
        edge, face, chance = _cells(10 * count, count, 0.09)
        crack = ramp(edge, 0.07, 0.0) * ramp(clouds(count, 3, 12), -0.3, 1.0)
        heights += size * (0.55 * face * ramp(edge, 0.0, 0.12) - 0.06 * crack)
        shade += 0.16 * (chance - 0.5) - 0.4 * size * crack
    color = _between((0.05, 0.05, 0.052), (0.27, 0.255, 0.235), shade)
    lichen = 0.5 * ramp(clouds(11, 7, 120), 1.0, 1.8)[..., None]
    return mixed(color, np.array((0.2, 0.21, 0.11), "f4"), lichen), heights, 55.0


def _scree() -> Pattern:
    heights, shade = np.zeros((2, SIDE, SIDE), np.float32)
    for count, share in ((44, 1.0), (13, 0.3)):
        edge, face, chance = _cells(3 * count, count, 0.05)
        top = ramp(edge, 0.0, 0.25)
        is_here = (chance < share) & (edge > 0.1 * (1 - share))
        heights = np.where(is_here, 0.25 + (0.7 - 0.45 * share) * top * (0.8 + face), heights)
        shade = np.where(is_here, top * (0.45 + 0.5 * (chance * 37 % 1)), shade)
    color = _between((0.07, 0.068, 0.064), (0.3, 0.29, 0.27), shade + 0.07 * clouds(18, 4, 200))
    return color, heights, 14.0


def _sand() -> Pattern:
    line = np.arange(SIDE, dtype=np.float32) * (2 * np.pi / SIDE)
    ripples = np.sin(17 * line[:, None] + 6 * line + 2.2 * clouds(12, 2, 6))
    grain = clouds(13, 100, 400)
    color = _between(
        (0.33, 0.26, 0.16), (0.55, 0.46, 0.31), 0.5 + 0.1 * (grain + clouds(14, 3, 40))
    )
    return color, 0.4 + 0.05 * ripples + 0.06 * clouds(15, 3, 20) + 0.008 * grain, 10.0


def _snow() -> Pattern:
    drifts = clouds(16, 2, 12, 2.0)
    color = _between((0.76, 0.79, 0.84), (0.86, 0.87, 0.89), 0.5 + 0.2 * drifts)
    return color, 0.55 + 0.1 * drifts + 0.004 * clouds(17, 60, 300), 14.0


PATTERNS: dict[str, Callable[[], Pattern]] = {
    "grass": _grass,
    "earth": _earth,
    "rock": _rock,
    "scree": _scree,
    "sand": _sand,
    "snow": _snow,
}
