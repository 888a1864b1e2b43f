"""From a player's controls to walking and orders."""

from dataclasses import field
from functools import partial
from typing import Literal

import tickwork as tw

Point = tuple[float, float]
# The bar's rows in order. The first is cast by the fire button, which repeats while it is held.
KEYS = (None, "mouse_right", "q", "e", "space", "left_shift", "f", "c", "x", "z")
PADS = (None, "left_trigger", "right_shoulder", "x", "left_shoulder", "a", "b", "y")
FULL_THROW = 220


class Grip(tw.State):
    """For each player, whether they last aimed with a pad, and not with the mouse."""

    pads: list[bool] = field(default_factory=lambda: [False] * 4)


def has_keys(world: tw.World, player: int) -> bool:
    """Online, each player has a keyboard and a mouse of their own."""
    return player == 0 or tw.net.is_online(world)


def has_mouse(world: tw.World, player: int) -> bool:
    return has_keys(world, player) and not world[Grip].pads[player]


def mage_of(rules: tw.Rules, player: int) -> tw.Entity | None:
    """A bot's mage answers to no controls."""
    side = rules.seated(player)
    mage = rules.link(side, "champion") if side else None
    return mage if mage and rules.exists(mage) and not rules.has(mage, "Mind") else None


def stick(world: tw.World, player: int, name: str) -> Point:
    """No longer than 1, so that a diagonal is no faster."""
    x, y = (world.input[player].axis(f"{name}_{axis}") for axis in "xy")
    length = max(tw.math.hypot(x, y), 1)
    return x / length, y / length


def walk(world: tw.World, rules: tw.Rules) -> None:
    """Each player's step needs only their own controls and mage. The rules keep it out of walls."""
    for player in range(len(world.input)):
        x, y = stick(world, player, "move")
        if (x or y) and (mage := mage_of(rules, player)):
            stride = float(rules.get(mage, "Speed")) * world.dt
            mage[tw.Pos].x += x * stride
            mage[tw.Pos].y += y * stride


def is_down(world: tw.World, player: int, name: str) -> bool:
    """A tap that is over within the tick counts too."""
    return world.input[player].held(name) or world.input[player].pressed(name)


def fire(world: tw.World, rules: tw.Rules, grip: Grip) -> None:
    for player in range(len(world.input)):
        if is_down(world, player, "fire"):
            grip.pads[player] = False
        elif is_down(world, player, "trigger") or any(stick(world, player, "aim")):
            grip.pads[player] = True
        is_firing = is_down(world, player, "fire") or is_down(world, player, "trigger")
        mage = mage_of(rules, player) if is_firing else None
        spells = rules.abilities(mage) if mage else []
        if mage and spells and not spells[0].cooldown:
            read = tw.kit.Readings(world, player=player)
            for row in read.rows(mage, abilities=[spells[0].ability], aim=partial(aim, read))[:1]:
                if row.usable:
                    rules.give(read.order(row, row.target), player=player)


def aim(read: tw.kit.Readings, row: tw.kit.Row) -> Point | Literal["nearest"]:
    """By the mouse or the right stick. A stick at rest leaves it to the nearest foe in sight."""
    if row.aim == "actor":
        return "nearest"
    world, player, here = read.world, read.player, row.caster[tw.Pos]
    walking, pointing = stick(world, player, "move"), stick(world, player, "aim")
    if "Stride" in row.tags and any(walking):
        x, y = (FULL_THROW * each for each in walking)
    elif has_mouse(world, player):
        pointer = world.input[player].pointer
        x, y = pointer.x - here.x, pointer.y - here.y
    elif not any(pointing) and (foe := nearest_foe(read, row.caster)):
        x, y = foe[tw.Pos].x - here.x, foe[tw.Pos].y - here.y
    else:
        x, y = (FULL_THROW * each for each in (pointing if any(pointing) else walking))
    if not (x or y):
        x = -FULL_THROW if row.caster[tw.Sprite].flip_x else FULL_THROW
    # Short of its reach by more than a step, as the order may come a tick or two later.
    share = min(0.95 * row.reach / tw.math.hypot(x, y), 1) if row.reach else 1
    return here.x + x * share, here.y + y * share


def nearest_foe(read: tw.kit.Readings, mage: tw.Entity) -> tw.Entity | None:
    return read.view.nearest(mage, having="Mage")
