"""The autopilot, which gathers supper and cooks it."""

from places import FIRE, Place, bearing, distance
from supper import Basket, can_cook, lacking
from viewpoints import Tour
from walker import Party

import tickwork as tw

rules = tw.Plugin()
SIGHT = 200


def next_stop(world: tw.World, basket: Basket, at: tw.Transform) -> Place:
    for layer in lacking(basket):
        if len(found := tw.scatter.in_circle(world, (at.x, at.z), SIGHT, layer=layer)):
            return found[0].x, found[0].y
    return FIRE


@rules.autopilot
def forage(world: tw.World, basket: Basket, party: Party, tour: Tour) -> dict[str, object]:
    """Thinks ten times a second, and in between holds the controls where they are."""
    if basket.cooked_at is not None or tour.viewpoint:
        return {"turn": 0.04}
    if world.tick % 6:
        keys = world.input[0]
        return {name: keys.axis(name) for name in ("right", "back", "turn", "run")}
    at = party.walker[tw.Transform]
    if basket.layer in lacking(basket) or can_cook(basket, at):
        return {"use": True}
    stop = next_stop(world, basket, at)
    # The weave takes it round whatever it meets head on.
    left = bearing(at, stop) - party.camera[tw.Transform].yaw + 0.2 * tw.math.sin(world.time)
    right, back = -tw.math.sin(left), -tw.math.cos(left)
    return {"right": right, "back": back, "turn": right * 0.7, "run": distance(at, stop) > 4}
