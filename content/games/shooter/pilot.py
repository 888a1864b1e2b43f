"""The autopilot's flying."""

import design
import numpy as np
from design import HEIGHT, WIDTH
from ships import HALF_HEIGHT, HALF_WIDTH, Ship
from things import Thing

import tickwork as tw

rules = tw.Plugin()
WAYS = np.array([(x, y) for x in (0.0, -1.0, 1.0) for y in (0.0, -1.0, 1.0)])
AHEAD_S = np.array([0.06, 0.15, 0.26, 0.4, 0.6])[:, None, None]
# Where each way leads, for each time ahead, if it is held for up to a quarter of a second.
_REACH = (
    design.SHIP_SPEED * np.minimum(AHEAD_S, 0.26) / np.maximum(1, tw.math.hypot(*WAYS.T))[:, None]
)
STEPS_X, STEPS_Y = _REACH * WAYS[:, :1], _REACH * WAYS[:, 1:]


@rules.autopilot
def fly(world: tw.World, player: int) -> dict[str, object]:
    """Thinks ten times a second, and in between holds the stick where it is."""
    keys = world.input[player]
    if world.tick % 6:
        return {"x": keys.axis("x"), "y": keys.axis("y"), "fire": keys.held("fire")}
    for ship, pos in world.each(Ship, tw.Pos):
        if ship.player == player:
            x, y = _best_way(world, pos, home_x=300 + 160 * player)
            return {"x": x, "y": y, "fire": True}
    return {"x": 0, "y": 0, "fire": False}


def _best_way(world: tw.World, pos: tw.Pos, home_x: float) -> list[float]:
    """Of nine ways, the one that runs into least and ends nearest to a power-up or a target."""
    thing, at = world.query(Thing, tw.Pos)
    x, y = np.clip(pos.x + STEPS_X, 50, WIDTH - 50), np.clip(pos.y + STEPS_Y, 30, HEIGHT - 30)
    meets = abs(at.x + thing.vx * AHEAD_S - x) < thing.half_width + HALF_WIDTH + 36
    meets &= abs(at.y + thing.vy * AHEAD_S - y) < thing.half_height + HALF_HEIGHT + 22
    danger = (meets * (thing.damage * thing.touches) / AHEAD_S).sum(axis=(0, 2))
    goal_x, goal_y = home_x, HEIGHT / 2
    power = thing.touches & ~thing.stops_bolts & (thing.damage == 0) & (at.x < 1000)
    wanted = power | ((thing.health > 0) & (at.x > pos.x + 150) & (at.x < WIDTH))
    if wanted.any():
        costs = abs(at.y - pos.y) + at.x / 3 - 600 * power - thing.points / 4
        best = np.argmin(np.where(wanted, costs, np.inf))
        goal_x, goal_y = at.x[best] if power[best] else home_x, at.y[best] + thing.vy[best] / 4
    away = abs(x[0, :, 0] - goal_x) / 2 + abs(y[0, :, 0] - goal_y)
    return list(map(float, WAYS[np.argmin(danger * 10 + away)]))
