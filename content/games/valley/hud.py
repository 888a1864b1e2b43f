"""The few words that are drawn over the valley."""

from places import FIRE, distance
from supper import NAMES, WANTED, Basket, can_cook, lacking
from viewpoints import Tour
from walker import Party

import tickwork as tw

rules = tw.Plugin()
CREAM, GOLD, SHADOW = (246, 240, 226), (255, 214, 130), (10, 14, 10)
KEYS = "W A S D  walk     Shift  run     Mouse  look     E  gather     V  views     Esc  menu"


def write(
    screen: tw.Screen,
    words: str,
    at: tuple[float, float],
    size: float = 20,
    color: tuple[int, int, int] = CREAM,
    anchor: str = "center",
    opacity: float = 1,
) -> None:
    """With a shadow, so that it reads against snow and sky."""
    if opacity > 0:
        alpha = round(255 * min(opacity, 1))
        screen.text(words, (at[0] + 1, at[1] + 1), size, (*SHADOW, alpha * 2 // 3), anchor)
        screen.text(words, at, size, (*color, alpha), anchor)


@rules.draw
def errand(screen: tw.Screen, world: tw.World, basket: Basket, party: Party, tour: Tour) -> None:
    if tour.viewpoint:
        return
    at, middle = party.walker[tw.Transform], screen.width / 2
    write(screen, KEYS, (middle, screen.height - 30), 17, opacity=12 - world.time)
    if basket.cooked_at is not None:
        since = world.time - basket.cooked_at
        opacity = min(since / 2, (12 - since) / 2)
        write(screen, "Supper by the fire", (middle, 150), 46, opacity=opacity)
        write(screen, "The valley is yours to wander", (middle, 196), opacity=opacity)
        return
    for row, (layer, name) in enumerate(NAMES.items()):
        count = basket.picked[layer]
        words = f"{name.capitalize()}  {min(count, WANTED)} / {WANTED}"
        write(screen, words, (28, 58 + 25 * row), 18, GOLD if count >= WANTED else CREAM, "left")
    goal = "Gather supper in the wood and the meadow"
    if not lacking(basket):
        goal = f"Bring it to the fire, {distance(at, FIRE):.0f} m away"
    write(screen, goal, (28, 30), anchor="left")
    if can_cook(basket, at):
        write(screen, "E  Cook supper", (middle, screen.height - 110), 24, GOLD)
    elif basket.layer in NAMES:
        write(screen, f"E  Pick {NAMES[basket.layer]}", (middle, screen.height - 110), 24, GOLD)
