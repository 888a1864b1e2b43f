"""A player that fights the nearest guard until none is left, then walks to the exit."""

from rules import REACH, Exit, Guard, Hero, towards

import tickwork as tw

pilot = tw.Plugin()


@pilot.autopilot
def play(world: tw.World) -> dict[str, float]:
    hero = world.first(Hero)
    goals = [pos for _, pos in world.each(Guard, tw.Pos)]
    fighting = bool(goals)
    goals = goals or [pos for _, pos in world.each(Exit, tw.Pos)]
    if hero is None or not goals:
        return {}
    x, y, distance = min((towards(hero[tw.Pos], goal) for goal in goals), key=lambda way: way[2])
    if fighting and distance < REACH - 2:
        # A swing needs a fresh press, so let go in between.
        return {"attack": not hero[Hero].rest and not world.input[0].held("attack")}
    # Every key that gets closer at all, so that it slides round a pillar rather than sticking.
    return {"move_x": (x > 0.02) - (x < -0.02), "move_y": (y > 0.02) - (y < -0.02)}
