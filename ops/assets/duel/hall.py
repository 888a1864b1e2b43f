"""The hall in which they fight. The game draws each pixel three units wide."""

import numpy as np

from tickwork.ops.assets.pixels import Pixels, blank, fill, grid, shaded, waves

WIDTH, HEIGHT, HORIZON, EDGE = 320, 180, 76, 118
STONE = "0d0a18 161228 211b38 2e2749 40355c 5a4870"
NIGHT = "141238 24215a 3f3478 70478a b0608c"


def hall() -> Pixels:
    image = blank(WIDTH, HEIGHT)
    x, y = grid(image)
    light = np.clip(1.05 - np.hypot((x - 160) / 210, (y - 88) / 105), 0, 1)
    course = y // 8
    brick = (x + course % 2 * 8) // 16
    mortar = (y % 8 == 0) | ((x + course % 2 * 8) % 16 == 0)
    wall = light * 0.62 + 0.06 * np.sin(brick * 12.9 + course * 78.2) - 0.16 * mortar
    fill(image, y < HORIZON, shaded(wall, STONE, 0.5))

    depth = 900 / np.maximum(y - 30, 1)
    slab = np.floor((x - 160) * depth / 420) + np.floor(depth / 1.9)
    floor = light * 0.85 + 0.09 * (slab % 2) - 0.3 * np.exp((HORIZON - y) / 5)
    ring = np.abs(np.hypot((x - 160) / 148, (y - 97) / 17) - 1) < 0.035
    fill(image, y >= HORIZON, shaded(floor + 0.22 * ring, STONE, 0.5))
    table = light * 0.3 + 0.45 * (y == EDGE) - 0.2 * (y > EDGE) * np.exp((EDGE - y) / 4)
    fill(image, y >= EDGE, shaded(table, STONE, 0.5))

    hills = 56 + 5 * waves(x, WIDTH, 3, (4, 9, 17))
    for middle in (96, 160, 224):
        away = np.hypot(x - middle + 0.5, np.minimum(y - 36, 0))
        fill(image, (away < 20) & (y < 69), shaded(light * 0.8 + 0.1, STONE, 0.3))
        pane = (away < 17) & (y < 66)
        fill(image, pane, shaded((y - 18) / 44, NIGHT))
        image[pane & ((x * 73 + y * y * 31) % 97 == 0) & (y < 44)] = (220, 215, 255, 255)
        image[pane & (y > hills)] = (26, 20, 56, 255)
    image[(np.hypot(x - 165, y - 33) < 6) & (np.hypot(x - 162, y - 31) > 5)] = (255, 240, 200, 255)
    return image


def images() -> dict[str, Pixels]:
    return {"hall": hall()}
