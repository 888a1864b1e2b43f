"""A player that fights the room's guards, picks its herbs, and then takes the door."""

from rules import BODY, GRAZE, HERO_REACH, Bag, Exit, Guard, Hero, Wall, towards

import tickwork as tw

pilot = tw.Plugin()
EVERYWHERE = 1e7
CORNERS = (-1, -1), (-1, 1), (1, -1), (1, 1)


def crosses(start: tw.Pos, end: tw.Pos, at: tw.Pos, wall: Wall) -> bool:
    """Whether a body that goes straight from `start` to `end` meets the wall."""
    half_x, half_y = wall.half_x + BODY - GRAZE, wall.half_y + BODY - GRAZE
    x, y = (start.x + end.x) / 2 - at.x, (start.y + end.y) / 2 - at.y
    across, down = (end.x - start.x) / 2, (end.y - start.y) / 2
    return bool(
        abs(x) < half_x + abs(across)
        and abs(y) < half_y + abs(down)
        and abs(x * down - y * across) <= half_x * abs(down) + half_y * abs(across)
    )


def way_round(world: tw.World, here: tw.Pos, goal: tw.Pos) -> tw.Pos:
    """The goal, or else the best corner in sight of the nearest wall that hides it."""
    hiding = [
        (at, wall)
        for at, wall in world.each(tw.Pos, Wall)
        if crosses(here, goal, at, wall) and not crosses(goal, goal, at, wall)
    ]
    if not hiding:
        return goal
    at, wall = min(hiding, key=lambda each: towards(here, each[0])[2])
    out_x, out_y = wall.half_x + BODY + 4, wall.half_y + BODY + 4
    corners = [tw.Pos(at.x + x * out_x, at.y + y * out_y) for x, y in CORNERS]
    ahead = [c for c in corners if not crosses(here, c, at, wall) and towards(here, c)[2] > 3]
    return min(ahead, key=lambda corner: towards(corner, goal)[2], default=goal)


@pilot.autopilot
def play(world: tw.World, bag: Bag) -> dict[str, float]:
    hero = world.first(Hero)
    if hero is None:
        return {}
    here, guards = hero[tw.Pos], [pos for _, pos in world.each(Guard, tw.Pos)]
    goals = guards
    if not goals and bag.herbs < bag.wanted:
        herbs = tw.scatter.in_circle(world, (here.x, here.y), EVERYWHERE, harvestable=True)
        goals = [tw.Pos(herb.x, herb.y) for herb in herbs]
    goals = goals or [pos for _, pos in world.each(Exit, tw.Pos)]
    goal = min(goals, key=lambda goal: towards(here, goal)[2], default=here)
    if guards and towards(here, goal)[2] < HERO_REACH - 8:
        # A swing needs a fresh press, so let go in between.
        return {"attack": not hero[Hero].rest and not world.input[0].held("attack")}
    x, y, _ = towards(here, way_round(world, here, goal))
    return {"move_x": round(x * 16) / 16, "move_y": round(y * 16) / 16}
