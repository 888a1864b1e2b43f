"""The few words that are drawn over the valley."""

from typing import Literal

from places import FIRE, distance
from supper import NAMES, WANTED, Basket, can_cook, lacking
from viewpoints import Tour
from walker import Party

import tickwork as tw

rules = tw.Plugin()
CREAM, GOLD, SHADOW = (246, 240, 226), (255, 214, 130), (10, 14, 10)
GLINT_REACH = 24
KEYS = "W A S D  walk     Shift  run     Mouse  look     E  gather     V  views     Esc  menu"


def write(
    screen: tw.Screen,
    words: str,
    at: tuple[float, float],
    size: float = 20,
    color: tuple[int, int, int] = CREAM,
    anchor: Literal["center", "left"] = "center",
    opacity: float = 1,
) -> None:
    """With a shadow, so that it reads against snow and sky."""
    if opacity > 0:
        alpha = round(255 * min(opacity, 1))
        screen.text(words, (at[0] + 1, at[1] + 1), size, (*SHADOW, alpha * 2 // 3), anchor)
        screen.text(words, at, size, (*color, alpha), anchor)


@rules.draw
def glints(screen: tw.Screen, world: tw.World, basket: Basket, party: Party, tour: Tour) -> None:
    """Over what is still wanted, since ferns and flowers hide it."""
    at = party.walker[tw.Transform]
    for layer in () if tour.viewpoint else lacking(basket):
        for plant in tw.scatter.in_circle(world, (at.x, at.z), GLINT_REACH, layer=layer)[:3]:
            nearness = max(0, 1 - distance(at, (plant.x, plant.y)) / GLINT_REACH)
            # In steps, since a drawing that has not changed costs nothing to send or lay out.
            alpha = 17 * round(15 * nearness)
            height = tw.spatial.ground_height(world, plant.x, plant.y) + 1.1
            with screen.pinned((plant.x, height, plant.y)):
                screen.rect((0, 0), (8, 8), (*GOLD, alpha), "center", angle=0.785)


@rules.draw
def errand(screen: tw.Screen, world: tw.World, basket: Basket, party: Party, tour: Tour) -> None:
    if tour.viewpoint:
        return
    at, middle = party.walker[tw.Transform], screen.width / 2
    write(screen, KEYS, (middle, screen.height - 30), 17, opacity=12 - world.time)
    if basket.cooked_at is not None:
        since = world.time - basket.cooked_at
        opacity = min(since / 2, (12 - since) / 2)
        write(screen, "Supper by the fire", (middle, screen.height - 120), 46, opacity=opacity)
        write(
            screen, "The valley is yours to wander", (middle, screen.height - 76), opacity=opacity
        )
        return
    screen.rect((14, 12), (384, 88), (*SHADOW, 120), radius=8)
    for row, (layer, name) in enumerate(NAMES.items()):
        count = basket.picked[layer]
        words = f"{name.capitalize()}  {min(count, WANTED)} / {WANTED}"
        write(screen, words, (28, 58 + 25 * row), 18, GOLD if count >= WANTED else CREAM, "left")
    goal = "Gather supper in the wood and the meadow"
    if not lacking(basket):
        goal = f"Bring it to the fire, {distance(at, FIRE):.0f} m away"
    write(screen, goal, (28, 31), 19, anchor="left")
    if can_cook(basket, at):
        write(screen, "E  Cook supper", (middle, screen.height - 110), 24, GOLD)
    elif basket.layer in NAMES:
        write(screen, f"E  Pick {NAMES[basket.layer]}", (middle, screen.height - 110), 24, GOLD)
