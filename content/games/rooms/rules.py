"""Movement and combat. The Lua scenes build the rooms and say what follows from the events."""

import numpy as np

import tickwork as tw

rules = tw.Plugin()

HERO_SPEED = 150
REACH = 44
BODY = 12  # half the width of anyone
WALL = 16  # half the width of a wall


class Hero(tw.Component):
    hearts: int = 5
    rest: int = 0  # ticks until the next swing
    safe: int = 0  # ticks until anything can hurt again


class Guard(tw.Component):
    target: tw.Entity
    speed: float
    health: int = 2
    stunned: int = 0


class Velocity(tw.Component):
    x: float = 0.0
    y: float = 0.0


class Wall(tw.Component):
    pass


class Exit(tw.Component):
    open: bool = False
    entered: bool = False


class Slash(tw.Component):
    ticks_left: int = 9


def towards(start: tw.Pos, end: tw.Pos) -> tuple[float, float, float]:
    """The direction, of length 1, and the distance."""
    distance = max(tw.math.hypot(end.x - start.x, end.y - start.y), 0.001)
    return (end.x - start.x) / distance, (end.y - start.y) / distance, distance


@rules.system(phase="intent")
def steer_hero(world: tw.World) -> None:
    x, y = world.input[0].axis("move_x"), world.input[0].axis("move_y")
    speed = HERO_SPEED / max(tw.math.hypot(x, y), 1.0)
    for _, velocity, sprite in world.each(Hero, Velocity, tw.Sprite):
        velocity.x, velocity.y = x * speed, y * speed
        sprite.flip_x = x < 0 if x else sprite.flip_x


@rules.system(phase="intent")
def steer_guards(world: tw.World) -> None:
    for guard, pos, velocity, sprite in world.each(Guard, tw.Pos, Velocity, tw.Sprite):
        guard.stunned = max(guard.stunned - 1, 0)
        sprite.color = "#ffffff70" if guard.stunned % 4 > 1 else "white"
        if guard.stunned or not guard.target.alive:
            velocity.x, velocity.y = velocity.x * 0.85, velocity.y * 0.85
            continue
        x, y, _ = towards(pos, guard.target[tw.Pos])
        velocity.x, velocity.y, sprite.flip_x = x * guard.speed, y * guard.speed, x < 0
        for _, other in world.each(Guard, tw.Pos):
            x, y, distance = towards(other, pos)
            if other is not pos and distance < 2 * BODY:
                velocity.x, velocity.y = velocity.x + x * 60, velocity.y + y * 60


@rules.system(phase="motion")
def move(world: tw.World, pos: tw.Columns[tw.Pos], velocity: tw.Read[Velocity]) -> None:
    """One axis at a time, so that a body slides along a wall."""
    walls, _ = world.query(tw.Pos, Wall)

    def blocked(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        near_x, near_y = abs(x[:, None] - walls.x), abs(y[:, None] - walls.y)
        return np.asarray(((near_x < BODY + WALL) & (near_y < BODY + WALL)).any(axis=1))

    step_x, step_y = velocity.x * world.dt, velocity.y * world.dt
    pos.x += step_x * ~blocked(pos.x + step_x, pos.y)
    pos.y += step_y * ~blocked(pos.x, pos.y + step_y)


@rules.system
def swing(world: tw.World) -> None:
    for hero, at in world.each(Hero, tw.Pos):
        hero.rest = max(hero.rest - 1, 0)
        if hero.rest or not world.input[0].pressed("attack"):
            continue
        hero.rest = 12
        world.spawn(Slash(), tw.Pos(at.x, at.y), tw.Sprite("slash", scale=2.5, layer=3))
        world.play("swing", pitch=world.stream("sound").uniform(0.9, 1.15))
        for entity, guard, pos, velocity in world.each(tw.Entity, Guard, tw.Pos, Velocity):
            x, y, distance = towards(at, pos)
            if distance < REACH:
                guard.health, guard.stunned = guard.health - 1, 18
                velocity.x, velocity.y = x * 380, y * 380
                world.play("hit" if guard.health else "defeat", pan=(pos.x - 320) / 400)
                if not guard.health:
                    entity.destroy()
                    world.emit("guard_fell")


@rules.system
def hurt_hero(world: tw.World) -> None:
    for entity, hero, at, sprite in world.each(tw.Entity, Hero, tw.Pos, tw.Sprite):
        hero.safe = max(hero.safe - 1, 0)
        sprite.color = "#ffffff60" if hero.safe % 8 > 3 else "white"
        for guard, pos in world.each(Guard, tw.Pos):
            if not (hero.safe or guard.stunned) and towards(at, pos)[2] < 2 * BODY - 4:
                hero.hearts, hero.safe = hero.hearts - 1, 60
                world.play("hurt")
        if not hero.hearts:
            entity.destroy()
            world.emit("hero_fell")


@rules.system
def use_exit(world: tw.World) -> None:
    for door, at in world.each(Exit, tw.Pos):
        for _, pos in world.each(Hero, tw.Pos):
            if door.open and not door.entered and towards(at, pos)[2] < BODY + WALL + 6:
                door.entered = True
                world.emit("exit_entered")


@rules.system
def fade_slashes(world: tw.World) -> None:
    for entity, slash, sprite in world.each(tw.Entity, Slash, tw.Sprite):
        slash.ticks_left -= 1
        sprite.angle += 0.5
        sprite.color = (255, 255, 255, 28 * slash.ticks_left)
        if not slash.ticks_left:
            entity.destroy()
