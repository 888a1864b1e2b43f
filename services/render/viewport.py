"""Where the game's area lies in a target of another size."""

from typing import NamedTuple

from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import PICTURE_SIDE_MAX

Size = tuple[int, int]
# In pixels: left, top, width and height.
Box = tuple[int, int, int, int]


class Viewport(NamedTuple):
    """All in pixels. `scale` is the pixels to a world unit."""

    target: Size
    x: int
    y: int
    width: int
    height: int
    scale: float

    def bars(self) -> list[Box]:
        """The boxes around the game's area."""
        (width, height), right, bottom = self.target, self.x + self.width, self.y + self.height
        sides = (0, 0, self.x, height), (right, 0, width - right, height)
        ends = (0, 0, width, self.y), (0, bottom, width, height - bottom)
        return [bar for bar in (*sides, *ends) if bar[2] and bar[3]]


def fit(game: GameInfo, target: Size) -> Viewport:
    scale = min(target[0] / game.size[0], target[1] / game.size[1])
    if game.scaling == "expand":
        return Viewport(target, 0, 0, *target, scale)
    # In a target too small for one whole copy, all of the game is better than a part of it.
    if game.scaling == "pixel" and scale > 1:
        scale = float(int(scale))
    width, height = (max(round(side * scale), 1) for side in game.size)
    x, y = (target[0] - width) // 2, (target[1] - height) // 2
    return Viewport(target, x, y, width, height, scale)


def expanded_size(game: GameInfo, target: Size) -> tuple[float, float] | None:
    """The picture's size in the game's units, if the target has a say in it."""
    if game.scaling != "expand":
        return None
    scale = fit(game, target).scale
    width, height = (min(max(side / scale, 1), PICTURE_SIDE_MAX) for side in target)
    return width, height
