"""A player that knows no level: it heads right, and jumps for the furthest safe footing."""

from dataclasses import dataclass

import numpy as np

import tickwork as tw

pilot = tw.Plugin()

# As in game.toml and scripts/hero.lua.
GROUND, CRATES = 1, 4
RUN_SPEED, JUMP_SPEED, GRAVITY, FALL_GRAVITY = 120, 318, 900, 1170
FOES = ("slime", "urchin", "moth")
NOTICED = (*FOES, "crate", "ball", "mushroom")
LOOKS = np.arange(-48, 132, 4)


@dataclass
class Seen:
    kind: str
    x: float
    y: float
    speed: float


@pilot.autopilot
def play(world: tw.World) -> dict[str, object]:
    if tw.scenes.current(world) == "title":
        return {"menu": "Play"}
    wick = tw.find(world, "wick")
    if wick is None or not wick.has(tw.Character):
        return {}
    body, x, y = wick[tw.Character], wick[tw.Pos].x, wick[tw.Pos].y
    near = nearby(world, x)
    if not body.on_floor:
        goal = furthest_footing(world, near, x, y, body.vy, daring=1)
        return {"move": tw.math.clamp((goal[0] - x) / 8, -1, 1) if goal else 1, "jump": body.vy < 0}
    if any(each.kind == "ball" and each.speed > 30 and 0 < each.x - x < 40 for each in near):
        return {}  # let it do its work
    safe, floor = footing(world, np.array([x + 7]), y - 9)
    at_edge = not safe[0] or floor[0] > y + 36
    if at_edge or is_blocked(world, x, y) or is_threatened(near, x, y):
        goal = furthest_footing(world, near, x, y, -JUMP_SPEED, daring=0.85)
        if goal and (goal[0] > x + 12 or goal[1] < y - 12):
            return {"move": 1, "jump": not world.input[0].held("jump")}
    return {"move": 0 if at_edge else 1}


def nearby(world: tw.World, x: float) -> list[Seen]:
    """The foes, crates, balls and mushrooms about him."""
    pos, sprite, _ = world.query(tw.Pos, tw.Sprite, tw.Collider)
    near = []
    for row in np.flatnonzero(np.abs(pos.x - x - 45) < 105).tolist():
        if (kind := sprite.image[row].partition("#")[0]) in NOTICED:
            speed = pos.entities()[row][tw.Body].vx if kind == "ball" else 0
            near.append(Seen(kind, pos.x[row], pos.y[row], speed))
    return near


def footing(world: tw.World, xs: np.ndarray, top: float) -> tuple[np.ndarray, np.ndarray]:
    """Whether what lies under each x is safe to land on, and its y."""
    starts = np.column_stack((xs, np.full(len(xs), top)))
    ends = starts + np.array([0, 240])
    solid = tw.physics.raycast_many(world, starts, ends, mask=GROUND | CRATES)
    first = tw.physics.raycast_many(world, starts, ends, mask=GROUND | CRATES, sensors=True)
    return solid.hit & (first.y >= solid.y), solid.y


def furthest_footing(
    world: tw.World, near: list[Seen], x: float, y: float, vy: float, daring: float
) -> tuple[float, float] | None:
    rise_s = max(-vy, 0) / GRAVITY
    top, fallen_s = y + vy * rise_s / 2, max(vy, 0) / FALL_GRAVITY
    xs = (x // 4) * 4 + LOOKS
    safe, floor = footing(world, xs, top + (1 - daring) * 50 - 1)
    drop = np.maximum(floor - top, 0)
    seconds = rise_s + np.sqrt(fallen_s * fallen_s + 2 * drop / FALL_GRAVITY) - fallen_s
    safe[1:-1] &= safe[2:] & safe[:-2] & (np.abs(floor[1:-1] - floor[2:]) < 6)
    if wall := tw.physics.raycast(world, (x, top - 1), (xs[-1], top - 1), mask=GROUND):
        safe &= xs < wall.point[0]
    for each in near:
        if each.kind in FOES and each.y > y - 8:
            safe &= np.abs(xs - each.x) > 22
        elif each.kind == "mushroom" and top > each.y - 62 and x < each.x + 16:
            safe &= xs <= each.x
        elif each.kind in ("crate", "ball") and each.x > x and can_move_on(world, each):
            safe &= xs < each.x - 16
    shortfall = np.abs(xs - x) - RUN_SPEED * seconds * daring
    within = np.flatnonzero(safe & (shortfall <= 2))
    if len(within):
        best = within[-1]
    elif daring == 1 and safe.any():
        best = np.where(safe, shortfall, np.inf).argmin()  # a fall has to make for something
    else:
        return None
    return float(xs[best]), float(floor[best])


def can_move_on(world: tw.World, thing: Seen) -> bool:
    start, end = (thing.x, thing.y), (thing.x + (12 if thing.kind == "crate" else 30), thing.y)
    return not tw.physics.raycast(world, start, end, mask=GROUND)


def is_blocked(world: tw.World, x: float, y: float) -> bool:
    """By a wall, or by a crate or a ball that has come up against one."""
    hit = tw.physics.raycast(world, (x, y - 6), (x + 12, y - 6), mask=~2)
    if hit and hit.entity.has(tw.Body):
        pos = hit.entity[tw.Pos]
        return not can_move_on(world, Seen(hit.entity[tw.Sprite].image, pos.x, pos.y, 0))
    return hit is not None and hit.normal[1] > -0.5


def is_threatened(near: list[Seen], x: float, y: float) -> bool:
    foes = (each for each in near if each.kind in FOES)
    return any(0 < foe.x - x < 40 and -44 < foe.y - y < 8 for foe in foes)
