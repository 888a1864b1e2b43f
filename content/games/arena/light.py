"""The fog's picture: what the viewer's own lanterns light, with the shadows of the pillars."""

import numpy as np
from design import FLOOR, HEIGHT, WIDTH
from numpy.typing import NDArray

import tickwork as tw

Floats = NDArray[np.float64]
CELL, RAYS = 6, 360
COLUMNS, ROWS = WIDTH // CELL, HEIGHT // CELL
WALLS = (14, 58), (WIDTH - 14, 464)
ANGLES = (np.arange(RAYS) + 0.5) * (tw.math.tau / RAYS) - tw.math.pi
WAYS = np.stack((tw.math.cos(ANGLES), tw.math.sin(ANGLES)), 1)
XS, YS = ((np.arange(count, dtype=np.float32) + 0.5) * CELL for count in (COLUMNS, ROWS))
# The floor is multiplied by these, from the dark to the lantern itself.
RAMP = np.array(
    [
        sum(
            round(np.interp(level, (0, 90, 255), channel)) << shift
            for shift, channel in ((24, (44, 160, 255)), (16, (50, 154, 240)), (8, (88, 168, 205)))
        )
        | 0xFF
        for level in range(256)
    ],
    np.uint32,
)
Disc = tuple[float, float, float]


class Lantern:
    def __init__(self, eye: Disc, pillars: tuple[Disc, ...]) -> None:
        self.x, self.y, self.sight = eye
        discs = np.array(pillars).reshape(-1, 3)
        offsets = discs[:, :2] - eye[:2]
        ahead = WAYS @ offsets.T
        meets = (ahead > 0) & ((offsets**2).sum(1) - ahead**2 < discs[:, 2] ** 2)
        # How far each ray goes.
        self.reach = np.where(meets, ahead, self.sight).min(1, initial=self.sight)
        self.rim = np.clip(WAYS * self.reach[:, None] + eye[:2], *WALLS)

    def depth(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """How far each point is inside the light, and how far it is from the lantern."""
        x, y = x - self.x, y - self.y
        ray = ((np.arctan2(y, x) + np.pi) * (RAYS / 2 / np.pi)).astype(int) % RAYS
        away = np.sqrt(x * x + y * y)
        return self.reach[ray] - away, away

    def shine(self, levels: Floats) -> None:
        rows, columns = (
            slice(max(int((middle - self.sight) / CELL), 0), int((middle + self.sight) / CELL) + 1)
            for middle in (self.y, self.x)
        )
        depth, away = self.depth(XS[None, columns], YS[rows, None])
        level = np.clip(depth / CELL + 0.5, 0, 1) * (255 - 165 * (away / self.sight) ** 2)
        np.maximum(levels[rows, columns], level, out=levels[rows, columns])


def discs(view: tw.Rules, actors: list[tw.Entity], stat: str) -> tuple[Disc, ...]:
    radii = view.values(actors, stat).tolist()
    return tuple((each[tw.Pos].x, each[tw.Pos].y, r) for each, r in zip(actors, radii, strict=True))


def draw(screen: tw.Screen, view: tw.Rules, sides: list[tw.Entity]) -> None:
    eyes = [eye for eye in view.having("Eye") if view.side(eye) in sides]
    pillars = discs(view, view.having("Pillar"), "Girth")
    lanterns = [Lantern(eye, pillars) for eye in discs(view, eyes, "Sight")]
    levels = np.zeros((ROWS, COLUMNS))
    for lantern in lanterns:
        lantern.shine(levels)
    with screen.in_world():
        with screen.blend("multiply"):
            colors = RAMP[levels.astype(int)].ravel()
            screen.pixels(colors, (COLUMNS, ROWS), size=(WIDTH, HEIGHT), smooth=True, layer=FLOOR)
        for lantern in lanterns:
            screen.segments(edge(lantern, lanterns), "#ffe2a838", width=1.5)


def edge(lantern: Lantern, lanterns: list[Lantern]) -> Floats:
    """The parts of its rim that no other lights."""
    lines = np.hstack((lantern.rim, np.roll(lantern.rim, 1, 0)))
    for other in lanterns:
        if other is not lantern:
            middles = (lines[:, :2] + lines[:, 2:]) / 2
            lines = lines[other.depth(middles[:, 0], middles[:, 1])[0] < 0]
    return lines
