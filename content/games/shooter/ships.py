"""The players' ships: flying, firing, and all that they run into."""

import design
import numpy as np
from design import HEIGHT, PIXEL, WIDTH
from things import Run, Thing, shake, spawn, strike

import tickwork as tw

rules = tw.Plugin()
SOLID = ("static", "destructible")
HALF_WIDTH, HALF_HEIGHT = design.SHIP_HALF


class Ship(tw.Component):
    player: int
    health: float = design.HEALTH
    spread: int = 0
    # Ticks of the run.
    next_shot: int = 0
    rapid_until: int = 0
    shield_until: int = 0
    mercy_until: int = 0


class Crew(tw.State):
    players: int = 1
    waiting: list[int] = []  # those with no ship, who may take one


def launch(world: tw.World, run: Run, player: int) -> None:
    ship = Ship(player, shield_until=run.ticks + 180)
    sprite = tw.Sprite(f"ship_{player}", scale=PIXEL, layer=5)
    world.spawn(ship, tw.Pos(240, 480 + 140 * player), sprite)


@rules.system(phase="intent")
def fly(world: tw.World, run: Run, crew: Crew, thing: tw.Read[Thing], at: tw.Read[tw.Pos]) -> None:
    x, y = at.x, at.y
    reach_x, reach_y = thing.half_width + HALF_WIDTH, thing.half_height + HALF_HEIGHT
    for entity, ship, pos in world.each(tw.Entity, Ship, tw.Pos):
        # A player who is alone may steer with the other's keys too.
        _steer(world, pos, [ship.player] if crew.players > 1 else [0, 1])
        if run.ticks >= ship.next_shot and world.input[ship.player].held("fire"):
            _fire(world, run, ship, pos)
        near = (abs(x - pos.x) < reach_x) & (abs(y - pos.y) < reach_y)
        if np.count_nonzero(near):
            for other in thing.entities(near & thing.touches):
                _touch(world, run, ship, pos, other)
        if ship.health <= 0:
            _lose(world, run, entity)


def _steer(world: tw.World, pos: tw.Pos, players: list[int]) -> None:
    x = y = 0.0
    for player in players:
        keys = world.input[player]
        x, y = x + keys.axis("x"), y + keys.axis("y")
    step = design.SHIP_SPEED * world.dt / tw.math.sqrt(max(1.0, x * x + y * y))
    pos.x = min(max(pos.x + x * step, 50), WIDTH - 50)
    pos.y = min(max(pos.y + y * step, 30), HEIGHT - 30)


def _fire(world: tw.World, run: Run, ship: Ship, pos: tw.Pos) -> None:
    ship.next_shot = run.ticks + (5 if run.ticks < ship.rapid_until else 10)
    for number in range(ship.spread + 1):
        side = number - ship.spread / 2
        bolt = Thing("bolt", 0, 0, design.BOLT_SPEED, side * 85, touches=False, is_bolt=True)
        spawn(world, bolt, tw.Pos(pos.x + 44, pos.y + side * 22), "bolt", layer=4)
    world.play("shot", pitch=world.random.uniform(0.95, 1.05))


def _touch(world: tw.World, run: Run, ship: Ship, pos: tw.Pos, other: tw.Entity) -> None:
    thing = other[Thing]
    if not other.alive:
        return
    if thing.kind in design.POWERS:
        _collect(world, run, ship, thing.kind)
        world.spawn(pos, design.explosion(30, design.MINT))
        other.destroy()
        return
    if thing.kind in SOLID:
        _push_out(pos, thing, other[tw.Pos])
    if thing.kind == "orb":
        other.destroy()
    if run.ticks < ship.mercy_until:
        return
    if thing.kind != "boss":
        strike(world, run, other, 3 * design.BOLT_DAMAGE)
    if thing.damage > 0 and run.ticks >= ship.shield_until:
        ship.health -= thing.damage
        ship.mercy_until = run.ticks + 40
        world.spawn(pos, design.explosion(24, design.ROSE))
        world.play("hurt")
        shake(world, 14)


def _push_out(pos: tw.Pos, thing: Thing, at: tw.Pos) -> None:
    """By the shortest way."""
    depth_x = thing.half_width + HALF_WIDTH - abs(pos.x - at.x)
    depth_y = thing.half_height + HALF_HEIGHT - abs(pos.y - at.y)
    if depth_x < depth_y:
        pos.x = max(50, pos.x + (depth_x if pos.x > at.x else -depth_x))
    else:
        pos.y += depth_y if pos.y > at.y else -depth_y


def _collect(world: tw.World, run: Run, ship: Ship, power: str) -> None:
    match power:
        case "repair":
            ship.health = min(design.HEALTH, ship.health + 40)
        case "rapid":
            ship.rapid_until = run.ticks + 12 * 60
        case "shield":
            ship.shield_until = run.ticks + 7 * 60
        case "spread":
            ship.spread = min(2, ship.spread + 1)
    run.score += 50
    world.play("power")


def _lose(world: tw.World, run: Run, entity: tw.Entity) -> None:
    world.spawn(entity[tw.Pos], design.explosion(90, design.SKY))
    world.play("blast")
    shake(world, 28)
    world.after(1.5, "wrecked", player=entity[Ship].player)
    entity.destroy()


@rules.system
def shoot(world: tw.World, run: Run) -> None:
    """Tests every bolt against every thing at once, as a table with a row for each bolt."""
    if run.ticks % 2:
        return
    thing, at = world.query(Thing, tw.Pos)
    x, y = at.x, at.y
    bolts = np.flatnonzero(thing.is_bolt & (x < WIDTH))
    reach = design.BOLT_SPEED * world.dt  # half of the way that a bolt flies between two tests
    hits = (abs(x[bolts, None] - x) < thing.half_width + reach) & thing.stops_bolts
    hits &= abs(y[bolts, None] - y) < thing.half_height + 8
    if np.count_nonzero(hits):
        landed = hits.any(axis=1)
        spent, struck = at.entities(bolts[landed]), at.entities(hits[landed].argmax(axis=1))
        world.destroy(spent)
        for entity in struck:
            strike(world, run, entity, design.BOLT_DAMAGE)
