"""The pictures behind each level, from the back. Each repeats from side to side."""

from random import Random

import numpy as np

from tickwork.ops.assets.pixels import (
    Pixels,
    blank,
    fill,
    grid,
    puffs,
    rgba,
    shaded,
    stamp,
    waves,
)

WIDTH, HEIGHT = 512, 216
# How fast each of a backdrop's five pictures goes by.
PARALLAX = (0, 0.06, 0.14, 0.28, 0.48)
X, Y = grid(blank(WIDTH, HEIGHT))


def sky(colors: str, horizon: int, stars: int = 0) -> Pixels:
    image, random = shaded(Y / horizon, colors, 0.45), Random(1)
    for number in range(stars):
        x, y = int(random.random() * (WIDTH - 2)) + 1, int(random.random() ** 1.7 * 105) + 1
        if number % 11 == 0:
            image[y, x - 1 : x + 2] = image[y - 1 : y + 2, x] = rgba("8f86c9")
        image[y, x] = rgba("w" if number % 3 == 0 or number % 11 == 0 else "a79fdb")
    return image


def sun(image: Pixels, x: int, y: int, radius: int, color: str) -> Pixels:
    away = np.hypot(X - x, Y - y)
    for reach, share in ((2.5, 0.07), (1.8, 0.1), (1.3, 0.18), (1, 1)):
        halo = away < radius * reach
        image[halo] = image[halo] * (1 - share) + rgba(color) * share + 0.5
    return image


def clouds(colors: str, seed: int, top: int, bottom: int, flat: float = 1) -> Pixels:
    image, random = blank(WIDTH, HEIGHT), Random(seed)
    for number in range(6):
        size = 0.5 + random.random() * 0.7
        discs = []
        for place in (0, -1, 1, -2, 2, -3, 3, -0.5, 1.4):
            radius = (17 - abs(place) * 3.6) * size * (0.75 + random.random() * 0.35) * flat
            discs.append((70 + place * 14 * size * flat**0.6, 39 - radius * 0.55, radius))
        cloud = puffs(140, 40, discs, colors)
        stamp(image, cloud, number * 85, int(top + (number * 0.618 % 1) * (bottom - top)) - 40)
    return image


def mountains(lit: str, dark: str, seed: int, top: int) -> Pixels:
    """Each ramp runs from the snow to the haze."""
    image, random = blank(WIDTH, HEIGHT), Random(seed)
    for number in (0, 2, 4, 6, 1, 3, 5):
        peak_x, peak_y = number * 73 + random.random() * 30, top + random.random() * 26
        peak_y += number % 2 * 16
        dx = (X - peak_x + WIDTH / 2) % WIDTH - WIDTH / 2
        slope = peak_y + np.abs(dx) * 0.85 + 3 * waves(X, WIDTH, number, (19, 37, 71))
        ridge = (Y - peak_y) * (0.15 + 0.2 * waves(Y, 200, number, (6, 13, 29)))
        snow = top + 27 + 5 * waves(X, WIDTH, seed, (41, 67))
        share = np.where(snow > Y, 0, 0.26 + np.maximum(Y - top - 30, 0) / 110)
        fill(image, (slope < Y) & (dx < ridge), shaded(share, lit, 0.4))
        fill(image, (slope < Y) & (dx >= ridge), shaded(share, dark, 0.4))
    return image


def pine(height: int, colors: str) -> Pixels:
    image = blank(height, height)
    x, y = grid(image)
    dx = x - height // 2
    half = y * 0.2 + y % 6 * 0.42 * np.minimum(y / 10, 1) + 0.4
    fill(image, np.abs(dx) < half, shaded(0.6 + dx / half * 0.5, colors, 0))
    return image


def hills(colors: str, trees: str, seed: int, level: int, size: int, pines: bool) -> Pixels:
    image, random = blank(WIDTH, HEIGHT), Random(seed)
    crest = level + 11 * waves(X, WIDTH, seed, (2, 3, 7))
    for _ in range(90):
        x, radius = int(random.random() * WIDTH), size * (0.6 + random.random() * 0.6)
        if np.sin(x * 6 * np.pi / WIDTH + seed) < -0.3:
            continue
        side = int(radius * 4)
        discs = [(2, 2.3, 1), (1.2, 3.1, 0.85), (2.8, 3.1, 0.85)]
        crown = [(dx * radius, dy * radius, share * radius) for dx, dy, share in discs]
        tree = pine(side, trees) if pines else puffs(side, side, crown, trees, 0.5)
        stamp(image, tree, x - side // 2, int(crest[0, x]) - side + size)
    fill(image, crest < Y, shaded((Y - crest) / 60, colors, 0.4))
    return image


def sea(colors: str, glint: str, horizon: int) -> Pixels:
    image, random = blank(WIDTH, HEIGHT), Random(4)
    ripple = 0.05 * np.sin(Y * 2.1 + 3 * waves(X, WIDTH, 2, (5, 11)))
    fill(image, horizon <= Y, shaded((Y - horizon) / (HEIGHT - horizon) + ripple, colors, 0))
    for _ in range(170):
        near = random.random() ** 2
        dash = np.tile(rgba(glint), (1, int(2 + (3 + near * 10) * random.random()), 1))
        stamp(image, dash, int(random.random() * WIDTH), int(horizon + near * 60))
    return image


def stacks(colors: str, seed: int, foot: int, tall: int, count: int) -> Pixels:
    """Rocks that stand in the sea."""
    image, random = blank(WIDTH, HEIGHT), Random(seed)
    for number in range(count * 2):
        middle = (number // 2 + 0.1) * WIDTH / count + number % 2 * 20 + random.random() * 14
        top = foot - tall * (0.6 + random.random() * 0.4) / (1 + number % 2)
        dx = (X - middle + WIDTH / 2) % WIDTH - WIDTH / 2
        half = tall / 14 + (Y - top) * 0.2 + 2 * waves(Y // 3 * 3, 200, number, (7, 17))
        rock = (np.abs(dx) < half) & (top + np.abs(dx + 2) * 0.5 < Y) & (foot > Y)
        fill(image, rock, shaded(0.75 - dx / np.maximum(half, 1) * 0.7, colors, 0))
    return image


def pillars(colors: str, seed: int, count: int, thick: float, gleam: str) -> Pixels:
    image, random = blank(WIDTH, HEIGHT), Random(seed)
    teeth = np.maximum(waves(X, WIDTH, seed, (17, 29, 43)), 0) ** 2
    roof = 34 - thick + 10 * waves(X, WIDTH, seed, (3, 5)) + 30 * teeth
    floor = 150 + thick * 1.6 + 9 * waves(X, WIDTH, seed + 1, (3, 7)) - 20 * np.roll(teeth, 99)
    image[(roof > Y) | (floor < Y)] = rgba(colors.split()[-1])
    for number in range(count):
        dx = (X - (number + random.random() * 0.6) * WIDTH / count + 256) % WIDTH - 256
        waist = thick * (random.random() * 1.2 - 0.2)
        half = waist + ((Y - 85 - random.random() * 30) / 20) ** 2
        half += 1.6 * waves(Y, 200, number + seed, (8, 19))
        light = 1 + dx / np.maximum(half, 1) * 0.8 + ((Y - 100) / 75) ** 2 * 0.6
        fill(image, np.abs(dx) < np.minimum(half, 40), shaded(light, colors, 0.3))
    for _ in range(9):
        x = int(random.random() * WIDTH)
        cluster = crystals(int(10 + thick * (0.6 + random.random())), gleam)
        stamp(image, cluster, x - len(cluster) // 2, int(floor[0, x]) - len(cluster) + 5)
    return image


def crystals(size: int, colors: str) -> Pixels:
    image = blank(size, size)
    x, y = grid(image)
    for lean, length in ((-0.55, 0.62), (0.6, 0.55), (0.08, 1)):
        dx, up = x - size / 2 - lean * size * 0.12, size - y
        across, along = dx * np.cos(lean) - up * np.sin(lean), dx * np.sin(lean) + up * np.cos(lean)
        half = np.minimum(size * 0.13, (size * length - along) * 0.6)
        facet = 0.55 + np.sign(np.round(across / (size * 0.1))) * 0.3 - along / size * 0.4 + 0.2
        fill(image, np.abs(across) < half, shaded(facet, colors, 0))
    return image


def shafts() -> Pixels:
    """Daylight that falls through cracks in a cave's roof."""
    image = blank(WIDTH, HEIGHT)
    bands = np.maximum(waves(X + Y * 0.4, WIDTH, 8, (3, 7, 13)) - 0.2, 0)
    image[:] = rgba("a")
    image[..., 3] = np.round(np.minimum(bands * 2, 1) * (1 - Y / HEIGHT) * 6) * 8
    return image


def backdrops() -> dict[str, list[Pixels]]:
    day = sky("4a9be8 5aadf0 70c0f5 8dd2f7 b0e3f5 d6f0ec f7f3d7", 160)
    dusk = sky("1f1a4d 33246b 542e80 80398c b5488a e3627d fa8c6e ffb877", 150, 90)
    night = sky("0c0c29 121438 191e4a 222a5e 2d3973 3b4c87", 150, 260)
    return {
        "meadow": [
            sun(day, 84, 42, 13, "fffbe0"),
            clouds("ffffff ffffff e6f3fc c4def5", 3, 36, 100),
            mountains(
                "f7fbff a3c2e8 a8cbe8 b4d8e8 c4e5e6", "c6d9f5 84a4db 8fb3de a0c6e0 b8dde3", 5, 62
            ),
            hills("8fd1a1 7fc49e 74b89e", "8ccfab 72b8a1 62a69c", 2, 150, 6, True),
            hills("62b078 519e73 458c70", "86cc7a 62b078 4a9670 3d806b", 7, 176, 11, False),
        ],
        "cave": [
            sky("141336 1a1f4a 1f3160 24476f 2a5f7d 24476f 1a1f4a", HEIGHT),
            pillars("2c5a80 24456e 203a63", 3, 7, 5, "4f9ab3 3a7a9e 2c5a80"),
            shafts(),
            pillars("28497a 1e3260 1a2550", 11, 4, 10, "7fd4e3 459cc4 2f62a0"),
            pillars("2b2f6b 1b1c4a 14143a", 6, 3, 16, "b98ae6 7d52bd 4b3187"),
        ],
        "cliffs": [
            sun(dusk, 250, 136, 24, "ffe9a8"),
            clouds("8a4391 b5528f ed7d85 ffb085", 9, 50, 122, 0.6),
            sea("f0907a c25f87 8a4387 5c3379 3d2866 2b2057", "ffc78f", 148),
            stacks("c9638a 7d3d80 63337a", 2, 164, 44, 3),
            stacks("b5588a 693580 572e78", 5, 216, 84, 2),
        ],
        "night": [
            sun(night, 60, 44, 13, "e9edff"),
            clouds("4a5a99 35427d 28326b", 9, 60, 128, 0.6),
            sea("364a8c 283873 1e2a5e 171f4a 12173b", "7488c9", 148),
            stacks("3b4c87 1e2554 191e4a", 2, 160, 26, 2),
            blank(WIDTH, HEIGHT),
        ],
    }
