"""A game of 16x16 sprites that all bounce about a 1280x720 picture."""

from pathlib import Path

import numpy as np
from PIL import Image

import tickwork as tw
from tickwork.content.files import Content

SIZE = WIDTH, HEIGHT = 1280, 720
SIDE = 16


class Velocity(tw.Component):
    x: tw.f32
    y: tw.f32


def ball() -> np.ndarray:
    """Soft at the edge, so that it must be blended."""
    reach = np.hypot(*np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j])
    return np.dstack(np.broadcast_arrays(255, 160, 60, 255 * np.clip(2 - 2 * reach, 0, 1))).astype(
        np.uint8
    )


def places(count: int) -> np.ndarray:
    """Rows of x, y, and velocity along each."""
    random = np.random.default_rng(0)
    return random.uniform((0, 0, -100, -100), (*SIZE, 100, 100), (count, 4)).astype(np.float32).T


def make_game(count: int, folder: Path, y_sort: bool = False) -> tw.Game:
    (folder / "images").mkdir(exist_ok=True)
    Image.fromarray(ball()).save(folder / "images" / "ball.png")
    game = tw.Game("swarm", SIZE, y_sort=[0] * y_sort)
    game.content = Content(folder)

    @game.start
    def start(world: tw.World) -> None:
        x, y, vx, vy = places(count)
        world.spawn_many(count, tw.Pos(x, y), Velocity(vx, vy), tw.Sprite("ball"))

    @game.system
    def move(world: tw.World, pos: tw.Columns[tw.Pos], velocity: tw.Columns[Velocity]) -> None:
        for at, speed, side in ((pos.x, velocity.x, WIDTH), (pos.y, velocity.y, HEIGHT)):
            at += speed * world.dt
            np.negative(speed, out=speed, where=(at < 0) | (at > side))

    return game
