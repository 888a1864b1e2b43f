"""Obstacles, which the game stretches to any size, and backdrops, which repeat."""

from random import Random

import numpy as np

from tickwork.ops.assets.pixels import (
    Field,
    Pixels,
    blank,
    drawn,
    fill,
    grid,
    outlined,
    puffs,
    rgba,
    shaded,
    stamp,
    waves,
)

WIDTH, HEIGHT = 480, 270


def rock(size: int, colors: str, seed: int) -> Pixels:
    image, random, radius = blank(size - 2, size - 2), Random(seed), size / 2 - 1
    x, y = (np.array(grid(image)) - radius + 0.5) / radius
    share = 0.45 + 0.22 * x + 0.33 * y
    for _ in range(size // 4):
        dx, dy = x - random.uniform(-0.7, 0.7), y - random.uniform(-0.7, 0.7)
        away = np.hypot(dx, dy) / random.uniform(0.14, 0.3)
        share += (away < 1) * (0.12 - 0.9 * (dx + dy))
    rim = 0.95 + 0.1 * waves(np.arctan2(y, x) / np.pi, 2, seed, (3, 5, 7))
    fill(image, np.hypot(x, y) < rim, shaded(share, colors, 0.4))
    return outlined(image)


def plate(colors: str, braced: bool = False) -> Pixels:
    image = blank(16, 16)
    x, y = grid(image)
    share = 0.5 - 0.35 * ((x == 0) | (y == 0)) + 0.5 * ((x == 15) | (y == 15))
    share -= 0.4 * (np.isin(x, (2, 13)) & np.isin(y, (2, 13)))
    inside = np.maximum(abs(x - 7.5), abs(y - 7.5)) < 5
    share += 0.35 * inside * (abs(abs(x - 7.5) - abs(y - 7.5)) > 1 if braced else y % 3 == 0)
    return shaded(share, colors, 0)


def energy() -> Pixels:
    x, y = grid(blank(16, 16))
    arcs = np.sin((x + y) * np.pi / 4 + 1.5 * np.sin((x - y) * np.pi / 8))
    return shaded(0.55 - 0.5 * arcs, "w ff8ad8 e23aa8e0 9c2a7db0 6c1a5d90", 0.5)


def clouds(seed: int) -> Field:
    """Noise from 0 to 1 that repeats on both axes."""
    white = np.random.PCG64(seed).random_raw((HEIGHT, WIDTH)) / 2.0**64 - 0.5
    pitch = np.hypot(np.fft.fftfreq(HEIGHT)[:, None], np.fft.fftfreq(WIDTH) * 1.6)
    noise = np.fft.ifft2(np.fft.fft2(white) / (pitch + 0.006) ** 2.3).real
    return np.asarray((noise - noise.min()) / np.ptp(noise))


def nebula(seed: int, *tints: str) -> Pixels:
    dark, middle, light = tints
    colors = f"{dark}00 {dark}30 {dark}70 {middle}80 {middle}b0 {light}b0"
    return shaded(clouds(seed) * 1.3 - 0.3, colors, 0.6)


def stars(count: int, seed: int, shape: str) -> Pixels:
    image, random = blank(WIDTH, HEIGHT), Random(seed)
    for _ in range(count):
        tint = random.choice(("c3cce0", "9cc0f5", "f7e0b5"))
        star = drawn(shape, w=f"{tint}{random.randint(50, 190):02x}", s=f"{tint}30")
        stamp(image, star, random.randrange(WIDTH), random.randrange(HEIGHT))
    return image


def planet() -> Pixels:
    image = blank(WIDTH, HEIGHT)
    x, y = grid(image)
    dx, dy = (x - 330) / 62, (y - 170) / 62
    bands = 0.1 * np.sin((dy + 0.25 * dx) * 13 + 9 * clouds(4))
    share = 0.6 * np.hypot(dx + 0.55, dy + 0.5) + bands
    ring = np.hypot(dx / 1.8, (dy + 0.25 * dx) / 0.3)
    on_ring, ink = (abs(ring - 0.88) < 0.13), shaded(ring * 9 % 1, "40507ab0 2a335880", 0)
    fill(image, on_ring, ink)
    fill(image, np.hypot(dx, dy) < 1, shaded(share, "4a7396 35547e 263962 182244 0e1229", 0.6))
    fill(image, on_ring & (dy + 0.25 * dx > 0), ink | np.array([0, 0, 0, 255], np.uint8))
    return stamp(image, puffs(20, 20, [(9.5, 9.5, 9.5)], "565a7c 363a5c 181b36"), 110, 60)


def towers() -> Pixels:
    """A station's skyline, above and below."""
    image, random = blank(WIDTH, HEIGHT), Random(3)
    for body, tallest in (("141a33", 95), ("1e2645", 55)):
        for left in range(0, WIDTH, 12):
            tower = blank(random.randint(6, 22), random.randint(12, tallest))
            x, y = grid(tower)
            tower[:] = rgba(body)
            tower[(x == 0) | (y == 0)] = rgba("28335a")
            tower[(x % 4 == 2) & (y % 6 == 4) & (np.sin(x * y + left) > 0.6)] = rgba("7a6644")
            if random.random() < 0.5:
                stamp(image, tower, left, HEIGHT - len(tower))
            else:
                stamp(image, tower[::-1], left, 0)
    return image


def belt() -> Pixels:
    image, random = blank(WIDTH, HEIGHT), Random(8)
    for seed in range(46):
        stone = rock(random.randint(5, 15), "383450 2a2740 1d1b30", seed)
        stamp(image, stone, random.randrange(WIDTH), round(random.gauss(HEIGHT / 2, 70)))
    return image


def images() -> dict[str, Pixels]:
    obstacles = {
        "pebble": rock(12, "c l b B", 1),
        "rock": rock(22, "c l b B", 2),
        "boulder": rock(34, "s S k 2c2c4a", 3),
        "wall": plate("s S k #"),
        "crate": plate("y Y o B", braced=True),
        "energy": energy(),
        "beacon": outlined(drawn("..aa.. .awwa. ..aa.. ..kk.. .kSSk. kSssSk .kSSk. ..kk..")),
    }
    backdrops = {
        "stars": stars(420, 1, "w"),
        "bright_stars": stars(46, 2, ".s. sws .s."),
        "blue_nebula": nebula(5, "16245c", "1d3f7a", "2a6a94"),
        "red_nebula": nebula(6, "3a1445", "5c1a48", "8a3040"),
        "planet": planet(),
        "belt": belt(),
        "towers": towers(),
    }
    return {f"obstacles/{name}": pixels for name, pixels in obstacles.items()} | {
        f"backdrops/{name}": pixels for name, pixels in backdrops.items()
    }
