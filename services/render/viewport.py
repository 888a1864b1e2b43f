"""Where the game's area lies in a target of another size."""

from typing import NamedTuple

from tickwork.messages.game import GameInfo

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
    return letterbox(game.size, target)


def letterbox(game: Size, target: Size) -> Viewport:
    scale = min(target[0] / game[0], target[1] / game[1])
    width, height = round(game[0] * scale), round(game[1] * scale)
    x, y = (target[0] - width) // 2, (target[1] - height) // 2
    return Viewport(target, x, y, width, height, scale)
