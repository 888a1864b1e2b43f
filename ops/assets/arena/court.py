"""The courtyard by full light, and what stands in it. The game draws each pixel two units wide."""

import numpy as np

from tickwork.ops.assets.pixels import Pixels, blank, fill, glow, grid, outlined, shaded, waves

WIDTH, HEIGHT = 480, 270
LEFT, RIGHT, TOP, BOTTOM = 7, 473, 29, 231
FLAGS = "38384f 56546a 777183 978d97 b8aaa8"
MOSS = "30504a 436b55 5c8a5c 82aa66"
STONE = "1d1429 34324d 4a4d73 6b7299 929bbd b9c1d9"


def court() -> Pixels:
    image = blank(WIDTH, HEIGHT)
    x, y = grid(image)
    away, turn = np.hypot(x - 239.5, y - 128.5), np.arctan2(y - 128.5, x - 239.5)
    # Flagstones lie in rings round the middle, and in courses beyond.
    course = np.where(away < 78, away // 13, y // 14 + 9)
    along = np.where(away < 78, turn * (course * 5 + 3) / np.pi / 2, (x + course * 37) / 23)
    stone = np.floor(along) * 12.9 + course * 78.2
    joint = (stone != np.roll(stone, 1, 0)) | (stone != np.roll(stone, 1, 1))
    grain = np.sin(x * 12.99 + y * y * 7.8) ** 15 * 0.1
    tone = 0.62 + 0.1 * np.sin(stone) + grain + 0.16 * np.roll(joint, 1, 0) - 0.4 * joint
    wall_shade = 0.45 * np.exp((TOP - np.maximum(y, TOP)) / 5)
    image[:] = shaded(tone - wall_shade, FLAGS, 0.35)
    damp = waves(x + 14 * np.sin(y / 11), 480, 2, (4, 9, 23)) + waves(y + x / 3, 270, 5, (3, 8, 19))
    damp += 0.55 * joint + 2 * grain + np.minimum(away / 200, 1) - 1.55
    fill(image, damp > 0, shaded(damp * 0.6 + 0.25 + 2 * grain - wall_shade, MOSS, 0.8))
    image[(damp > 0.4) & ((x * 73 + y * y * 31) % 149 == 0)] = (240, 220, 170, 255)

    outside = np.maximum(np.maximum(LEFT - x, x - RIGHT + 1), np.maximum(TOP - y, y - BOTTOM))
    mortar = (y % 5 == 4) | ((x + y // 5 * 6) % 12 == 0)
    wall = 0.6 - outside / 22 - 0.2 * mortar + 0.2 * (outside == 1)
    fill(image, outside > 0, shaded(wall, STONE, 0.3))
    return image


def pillar() -> Pixels:
    image = blank(20, 34)
    x, y = grid(image)
    across = (x - 9.5) / 9
    shaft = np.hypot(across, np.maximum(np.abs(y - 13.5) - 5, 0) / 7) < 1
    fill(image, shaft, shaded(0.42 - across * 0.25 - 0.14 * (x % 3 == 0), STONE, 0.3))
    top = np.hypot(across, (y - 8.5) / 7)
    fill(image, top < 1, shaded(0.85 - y / 70 - 0.2 * (np.abs(top - 0.6) < 0.12), STONE, 0.3))
    fill(image, shaft & (y > 20 + 2 * np.sin(x * 1.7)), shaded(0.4 - across * 0.3, MOSS))
    return outlined(image)


def ring(size: int, spokes: int, color: tuple[int, int, int, int]) -> Pixels:
    image = blank(size, size)
    x, y = (each - size / 2 + 0.5 for each in grid(image))
    depth, turn = size / 2 - np.hypot(x, y), np.arctan2(y, x)
    dashes = (np.abs(depth - 3.5) < 0.9) & (np.cos(turn * spokes) > 0)
    image[(np.abs(depth - 0.7) < 0.6) | dashes] = color
    return image


def images() -> dict[str, Pixels]:
    return {
        "court": court(),
        "pillar": pillar(),
        "gate": ring(26, 4, (210, 205, 235, 130)),
        "shrine": ring(24, 8, (255, 215, 120, 220)),
        "glow": glow(160, "ffffff"),
    }
