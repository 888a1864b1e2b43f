"""All that flies past the ships: obstacles, enemies, power-ups and every shot.

They have the same components, so they lie in one table and a few lines of numpy move them all.
Places are those of the picture, so they are as exact after a day's scrolling as at the start.
"""

import design
from design import HEIGHT, PIXEL, SCROLL_SPEED, WIDTH

import tickwork as tw

rules = tw.Plugin()
NEVER = 2**62


class Thing(tw.Component):
    kind: tw.Name  # a breed, a power, a type of obstacle, "orb" or "bolt"
    half_width: float
    half_height: float
    vx: float = -SCROLL_SPEED
    vy: float = 0
    x: float = 0  # `tw.Pos` has 32 bits, in which rounding would add up
    home_y: float = 0
    spring: float = 0  # how hard it is drawn towards `home_y`, about which it then swings
    touches: bool = True  # a ship
    stops_bolts: bool = False
    damage: float = 0
    health: float = 0  # 0: it cannot be destroyed
    points: int = 0
    is_bolt: bool = False
    next_turn: int = NEVER  # the tick of the run on which an enemy next acts
    turns: int = 0


class Run(tw.State):
    course: str = ""  # "campaign", "endless", "level:UUID" or "frame:UUID"
    title: str = ""
    stage: int = 0
    ticks: int = 0
    score: int = 0
    spares: int = design.SPARE_SHIPS
    pace: float = 1  # how fast enemies act and their shots fly
    generator: tw.Entity | None = None
    finish_x: float | None = None
    boss: tw.Entity | None = None
    boss_health_max: float = 0
    news: tuple[str, int] = ("", 0)  # and its tick


def spawn(world: tw.World, thing: Thing, pos: tw.Pos, image: str, layer: int) -> tw.Entity:
    thing.x, sprite = pos.x, tw.Sprite(image, scale=PIXEL, layer=layer)
    return world.spawn(thing, pos, sprite, tw.Style(shader="thing", params=(1, 1, 0, -1)))


def spawn_power(world: tw.World, kind: str, x: float, y: float) -> None:
    thing = Thing(kind, 44, 44, vy=60, home_y=y, spring=9)
    spawn(world, thing, tw.Pos(x, y), f"powers/{kind}", layer=2)


def shake(world: tw.World, strength: float) -> None:
    for camera, _ in world.each(tw.Entity, tw.Camera):
        camera.add(tw.Shake(strength=strength, seconds=strength / 40))


def strike(world: tw.World, run: Run, entity: tw.Entity, damage: float) -> None:
    thing = entity[Thing]
    if not entity.alive or thing.health <= 0:
        return
    thing.health -= damage
    if thing.health <= 0:
        _destroy(world, run, entity)
    else:
        style = entity[tw.Style]
        style.params = (*style.params[:3], world.time)
        world.play("hit")


def _destroy(world: tw.World, run: Run, entity: tw.Entity) -> None:
    thing, pos = entity[Thing], entity[tw.Pos]
    run.score += thing.points
    world.spawn(pos, design.explosion(min(thing.half_width, thing.half_height, 170)))
    if thing.kind == "boss":
        run.spares += 1
        shake(world, 40)
        world.play("blast")
    else:
        world.play("boom", pitch=world.random.uniform(0.8, 1.3), pan=pos.x / WIDTH - 0.5)
    if world.random.chance(thing.points / 3000 - 0.05):
        spawn_power(world, world.random.choice(design.POWERS, [4, 2, 1, 3]), pos.x, pos.y)
    entity.destroy()


@rules.system(phase="motion")
def move(world: tw.World, run: Run, thing: tw.Columns[Thing], pos: tw.Columns[tw.Pos]) -> None:
    x, y, vy = thing.x, pos.y, thing.vy
    vy += (thing.home_y - y) * thing.spring * world.dt
    x += thing.vx * world.dt
    y += vy * world.dt
    pos.x[:] = x
    if run.ticks % 12 == 0:
        astray = (abs(y - HEIGHT / 2) > HEIGHT + thing.half_height) | ((x > WIDTH) & (thing.vx > 0))
        world.destroy(pos.entities((x + thing.half_width < -64) | astray))
