"""Movement, combat and picking. The Lua scenes say what follows from the events."""

import numpy as np

import tickwork as tw

rules = tw.Plugin()

METRE = 32
BODY = 0.4 * METRE  # half the width of anyone
HERO_REACH, GUARD_REACH = 2 * METRE, 0.9 * METRE
REST_TICKS = 30  # between two blows
GRAZE = 0.25  # places are rounded, so one who touches a wall may be this far into it


class Hero(tw.Component):
    speed: float
    hearts: int
    hearts_max: int
    rest: int = 0
    hurt: int = 0  # ticks of blinking


class Guard(tw.Component):
    target: tw.Entity
    speed: float
    health: int
    rest: int = 0
    stunned: int = 0


class Velocity(tw.Component):
    x: float = 0.0
    y: float = 0.0


class Wall(tw.Component):
    half_x: float
    half_y: float


class Exit(tw.Component):
    half_x: float
    half_y: float
    next_level: str
    open: bool = True
    entered: bool = True  # so a hero who starts in it has to step out first


class Slash(tw.Component):
    ticks_left: int = 9


class Bag(tw.State):
    herbs: int = 0
    wanted: int = 15


def towards(start: tw.Pos, end: tw.Pos) -> tuple[float, float, float]:
    """The direction, of length 1, and the distance."""
    distance = max(tw.math.hypot(end.x - start.x, end.y - start.y), 0.001)
    return (end.x - start.x) / distance, (end.y - start.y) / distance, distance


@rules.system(phase="intent")
def steer_hero(world: tw.World) -> None:
    x, y = world.input[0].axis("move_x"), world.input[0].axis("move_y")
    for hero, velocity, sprite in world.each(Hero, Velocity, tw.Sprite):
        speed = hero.speed / max(tw.math.hypot(x, y), 1.0)
        velocity.x, velocity.y = x * speed, y * speed
        sprite.flip_x = x < 0 if x else sprite.flip_x


@rules.system(phase="intent")
def steer_guards(world: tw.World) -> None:
    for guard, pos, velocity, sprite in world.each(Guard, tw.Pos, Velocity, tw.Sprite):
        guard.stunned, guard.rest = max(guard.stunned - 1, 0), max(guard.rest - 1, 0)
        sprite.color = "#ffffff70" if guard.stunned % 4 > 1 else "white"
        if guard.stunned or not guard.target.alive:
            velocity.x, velocity.y = velocity.x * 0.85, velocity.y * 0.85
            continue
        x, y, distance = towards(pos, guard.target[tw.Pos])
        speed = guard.speed * (distance > 2 * BODY)
        velocity.x, velocity.y, sprite.flip_x = x * speed, y * speed, x < 0
        for _, other in world.each(Guard, tw.Pos):
            x, y, distance = towards(other, pos)
            if other is not pos and distance < 2 * BODY:
                velocity.x, velocity.y = velocity.x + x * 60, velocity.y + y * 60


def allowed(step: float, along: float, across: float, walls: list[list[float]]) -> float:
    """How much of a step along one axis can be taken. A wall is its centre and its reach."""
    way, length = (1, step) if step > 0 else (-1, -step)
    for wall_along, wall_across, half_along, half_across in walls:
        if abs(wall_across - across) < half_across - GRAZE:
            gap = (wall_along - along) * way - half_along
            length = max(gap, 0) if -GRAZE < gap < length else length
    return way * length


@rules.system(phase="motion")
def move(world: tw.World) -> None:
    """One axis at a time, so that a body slides along a wall, and at any speed stops at one."""
    at, wall = world.query(tw.Pos, Wall)
    by_x = np.array([at.x, at.y, wall.half_x + BODY, wall.half_y + BODY]).T.tolist()
    by_y = [[y, x, half_y, half_x] for x, y, half_x, half_y in by_x]
    for pos, velocity in world.each(tw.Pos, Velocity):
        pos.x += allowed(velocity.x * world.dt, pos.x, pos.y, by_x)
        pos.y += allowed(velocity.y * world.dt, pos.y, pos.x, by_y)


@rules.system
def swing(world: tw.World) -> None:
    for hero, at in world.each(Hero, tw.Pos):
        hero.rest = max(hero.rest - 1, 0)
        if hero.rest or not world.input[0].pressed("attack"):
            continue
        hero.rest = REST_TICKS
        world.spawn(Slash(), tw.Pos(at.x, at.y), tw.Sprite("slash", scale=3.5, layer=3))
        world.play("swing", pitch=world.stream("sound").uniform(0.9, 1.15))
        for entity, guard, pos, velocity in world.each(tw.Entity, Guard, tw.Pos, Velocity):
            x, y, distance = towards(at, pos)
            if distance <= HERO_REACH:
                guard.health, guard.stunned = guard.health - 1, 18
                velocity.x, velocity.y = x * 240, y * 240
                world.play("hit" if guard.health else "defeat", pan=x / 2)
                if not guard.health:
                    entity.destroy()


@rules.system
def hurt_hero(world: tw.World) -> None:
    for entity, hero, at, sprite in world.each(tw.Entity, Hero, tw.Pos, tw.Sprite):
        hero.hurt = max(hero.hurt - 1, 0)
        sprite.color = "#ffffff60" if hero.hurt % 8 > 3 else "white"
        for guard, pos in world.each(Guard, tw.Pos):
            if not (guard.rest or guard.stunned) and towards(at, pos)[2] <= GUARD_REACH:
                hero.hearts, hero.hurt, guard.rest = hero.hearts - 1, REST_TICKS, REST_TICKS
                world.emit("hero_hurt")
        if hero.hearts <= 0:
            entity.destroy()
            world.emit("hero_fell")


@rules.system
def pick(world: tw.World, bag: Bag) -> None:
    for _, at in world.each(Hero, tw.Pos):
        feet = at.x - BODY, at.y - BODY, at.x + BODY, at.y + BODY
        if herbs := tw.scatter.in_box(world, *feet, harvestable=True):
            bag.herbs += len(tw.scatter.harvest(world, herbs))


@rules.system
def use_exit(world: tw.World) -> None:
    for door, at in world.each(Exit, tw.Pos):
        for _, pos in world.each(Hero, tw.Pos):
            is_in = max(abs(pos.x - at.x) - door.half_x, abs(pos.y - at.y) - door.half_y) < BODY
            if door.open and is_in and not door.entered:
                world.emit("exit_entered", next_level=door.next_level)
            door.entered = door.open and is_in


@rules.system
def fade_slashes(world: tw.World) -> None:
    for entity, slash, sprite in world.each(tw.Entity, Slash, tw.Sprite):
        slash.ticks_left -= 1
        sprite.angle += 0.5
        sprite.color = (255, 255, 255, 28 * slash.ticks_left)
        if not slash.ticks_left:
            entity.destroy()


@rules.invariant
def hearts_stay_in_bounds(world: tw.World) -> bool:
    return all(hero.hearts <= hero.hearts_max for hero in world.each(Hero))
