"""What each breed does on its turn. A function returns the seconds until its next."""

from collections.abc import Callable
from typing import NamedTuple

import design
from design import HEIGHT, SCROLL_SPEED, WIDTH
from ships import Ship
from things import Run, Thing, shake, spawn

import tickwork as tw

rules = tw.Plugin()
LEFT = tw.math.pi


class Turn(NamedTuple):
    world: tw.World
    run: Run
    me: Thing
    pos: tw.Pos
    target: tw.Pos  # the nearest ship

    @property
    def aim(self) -> float:
        return tw.math.atan2(self.target.y - self.pos.y, self.target.x - self.pos.x)

    def shoot(self, angle: float, speed: float, count: int = 1, gap: float = 0.2) -> None:
        """A fan of `count` orbs about `angle`."""
        speed *= 0.5 + self.run.pace / 2
        for number in range(count):
            way = angle + gap * (number - (count - 1) / 2)
            vx, vy = speed * tw.math.cos(way), speed * tw.math.sin(way)
            orb = Thing("orb", 8, 8, vx, vy, damage=design.ORB_DAMAGE)
            spawn(self.world, orb, self.pos, "orb", layer=6)
        self.world.play("spit", pan=self.pos.x / WIDTH - 0.5)


def weaver(turn: Turn) -> float:
    """Swims in a wave, and fires straight ahead."""
    if turn.me.turns == 0:
        turn.me.vx, turn.me.vy, turn.me.spring = -280, 220, 6
        return 0.6
    turn.shoot(LEFT, 560)
    return 1.9


def dart(turn: Turn) -> float:
    """Homes in on a ship, faster and faster, until it has passed."""
    me = turn.me
    me.vx = max(-820, me.vx - 70)
    if turn.pos.x > turn.target.x + 220:
        me.vy += (tw.math.clamp(2 * (turn.target.y - turn.pos.y), -380, 380) - me.vy) / 2
    return 0.2


def raider(turn: Turn) -> float:
    """Rushes in, stands to fire aimed bursts, and leaves."""
    me = turn.me
    if me.turns == 0:
        me.vx = -440 * turn.run.pace
        return 0.9
    me.vx = 0 if me.turns < 10 else -520
    if me.turns == 1:
        me.vy, me.spring = 130, 2
    if me.turns < 10:
        turn.shoot(turn.aim, 540)
    return 0.16 if me.turns % 3 else 1.5


def spinner(turn: Turn) -> float:
    """Drifts with the scenery, and throws out rings."""
    if turn.me.turns:
        turn.shoot(turn.me.turns * 0.4, 300, 8, tw.math.tau / 8)
    return 1.7


def hulk(turn: Turn) -> float:
    """Slow and tough, with a wide fan."""
    turn.me.vx = -110
    if turn.me.turns and turn.pos.x > turn.target.x:
        turn.shoot(turn.aim, 380, 5)
    return 2.2


def drone(turn: Turn) -> float:
    """Zigzags, with an aimed shot at every third corner."""
    me = turn.me
    me.vx, me.vy = -260, -200 if me.turns % 2 else 200
    if me.turns % 3 == 2:
        turn.shoot(turn.aim, 440)
    return 0.6


def boss_phase(run: Run) -> int:
    """0, 1 or 2, by thirds of its health."""
    return min(2, int(3 - 3 * run.boss[Thing].health / run.boss_health_max))


def boss(turn: Turn) -> float:
    """Fans; then a spiral, with darts; then rings and aimed shots, as it sweeps the screen."""
    world, run, me, pos, _ = turn
    if not run.boss:
        return 1
    if pos.x > WIDTH - 330:
        return 0.1
    phase = boss_phase(run)
    me.vx, me.home_y, me.spring = 0, HEIGHT / 2, (0.5, 0.3, 1.4)[phase]
    if abs(pos.y - me.home_y) < 60:
        me.vy = (190, 110, 380)[phase] * (1 if me.vy >= 0 else -1)
    if phase == 0:
        turn.shoot(turn.aim, 460, 5 + me.turns % 2, 0.19)
        return 1.1
    if phase == 1:
        turn.shoot(me.turns * 0.23, 380, 4, tw.math.tau / 4)
        if me.turns % 16 == 0:
            for side in (-160, 160):
                hatch(world, run, "dart", pos.x, pos.y + side)
        return 0.17
    if me.turns % 4:
        turn.shoot(turn.aim, 660, 2, 0.08)
    else:
        turn.shoot(me.turns, 340, 26, tw.math.tau / 26)
        shake(world, 8)
    return 0.45


TURNS: dict[str, Callable[[Turn], float]] = {
    act.__name__: act for act in (weaver, dart, raider, spinner, hulk, drone, boss)
}


def hatch(world: tw.World, run: Run, kind: str, x: float, y: float) -> None:
    if kind == "boss" and run.boss:  # there is one health bar
        kind = "hulk"
    breed = design.BREEDS[kind]
    thing = Thing(kind, *breed.half, home_y=y, stops_bolts=True, points=breed.points)
    thing.health, thing.damage = breed.health, breed.damage
    # Its first turn comes as it scrolls into sight.
    thing.next_turn = run.ticks + max(1, int((x - WIDTH) / SCROLL_SPEED / world.dt))
    if kind == "boss":
        thing.health = run.boss_health_max = breed.health * run.pace * (1 + world.count(Ship)) / 2
    entity = spawn(world, thing, tw.Pos(x, y), f"enemies/{kind}", layer=3)
    if kind == "boss":
        run.boss = entity


@rules.system(phase="intent")
def act(world: tw.World, run: Run) -> None:
    if run.ticks % 4:
        return
    (thing,) = world.query(Thing)
    due = thing.next_turn <= run.ticks
    if not due.any():
        return
    ships = [pos for _, pos in world.each(Ship, tw.Pos)] or [tw.Pos(0, HEIGHT / 2)]
    for entity in thing.entities(due):
        me, pos = entity[Thing], entity[tw.Pos]
        target = min(ships, key=lambda ship: abs(ship.y - pos.y))
        seconds = TURNS[me.kind](Turn(world, run, me, pos, target))
        me.turns += 1
        me.next_turn = run.ticks + round(seconds / run.pace / world.dt)
