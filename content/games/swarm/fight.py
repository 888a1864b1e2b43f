"""The scene `play`: the hero, the swarm, weapons and gems."""

import design
import numpy as np
from design import BREEDS, UPGRADES, WALLS

import tickwork as tw

play = tw.Scene("play")


class Foe(tw.Component):
    health: float
    speed: float
    radius: float


class Weapon(tw.Component):
    """Hurts whatever it touches, on every tick."""

    radius: float


class Flight(tw.Component):
    ticks_left: int
    vx: float = 0
    vy: float = 0


class Gem(tw.Component):
    pass


class Progress(tw.Profile):
    """It outlasts the run: no load or restart takes an unlock back."""

    best: int = 0
    unlocked: list[str] = []


@play.state
class Run(tw.State):
    ticks: int = 0
    health: float = 100
    kills: int = 0
    gems: int = 0
    level: int = 1
    ranks: dict[str, int] = dict.fromkeys(UPGRADES, 0)
    offers: list[str] = []
    news: tuple[str, int] = ("Move with the arrows or W, A, S, D", 0)  # and its tick

    @property
    def health_max(self) -> int:
        return 100 + 25 * self.ranks["Heart"]

    @property
    def gems_needed(self) -> int:
        return 2 + 2 * self.level + self.level * self.level // 3


def named(world: tw.World, name: str) -> tw.Entity:
    entity = tw.find(world, name)
    assert entity, name
    return entity


@play.enter
def begin(world: tw.World) -> None:
    hero = world.spawn(tw.Named("hero"), design.MIDDLE, tw.Sprite("hero", layer=4), design.GLOW)
    world.spawn(tw.Named("camera"), design.MIDDLE, design.CAMERA, tw.Follow(hero))
    world.spawn(tw.Named("hub"), tw.Child(hero, upright=True))  # the blades turn with it


@play.uncover
def arm(world: tw.World, run: Run) -> None:
    """After each menu, which may have added blades."""
    hub, count = named(world, "hub"), 2 * run.ranks["Blades"]
    world.destroy(tw.family.children(hub))
    for number in range(count):
        angle = tw.math.tau * number / count
        place = tw.Child(hub, 36 * tw.math.cos(angle), 36 * tw.math.sin(angle), angle)
        world.spawn(place, Weapon(12), tw.Sprite("blades", layer=3))


@play.system(phase="intent")
def steer(world: tw.World, run: Run) -> None:
    run.ticks += 1
    keys, hero = world.input[0], named(world, "hero")
    x, y, pos = keys.axis("x"), keys.axis("y"), hero[tw.Pos]
    step = (90 + 5 * run.ranks["Haste"]) * world.dt / max(1, tw.math.hypot(x, y))
    pos.x, pos.y = WALLS.slide(pos, (x * step, y * step), radius=6)
    if x:
        hero[tw.Sprite].flip_x = x < 0
    if keys.pressed("pause"):
        tw.scenes.push(world, "pause")


@play.system
def hatch(world: tw.World, run: Run) -> None:
    """Tops the swarm up, just out of sight. It grows until it is full, and toughens for ever."""
    age = run.ticks * world.dt / design.FULL_AT_S
    wanted = min(design.SWARM_MAX, 40 + int(design.SWARM_MAX * (age * age * age)))
    count = min(wanted - world.count(Foe), 4 + wanted // 16)
    if count <= 0 or run.ticks % 6:
        return
    eye, (xs, ys) = named(world, "camera")[tw.Pos], design.NESTS
    away = np.maximum(abs(xs - eye.x) / 320, abs(ys - eye.y) / 180)
    nests = np.flatnonzero((away > 1.1) & (away < 1.5))
    breeds = [breed for breed in BREEDS if breed.from_s <= run.ticks * world.dt]
    breed = world.random.choice(breeds, [breed.share for breed in breeds])
    at = nests[world.random.randint(0, len(nests) - 1, size=count)]
    speeds = breed.speed * world.random.uniform(0.8, 1.2, size=count)
    foe = Foe(breed.health * (1 + 3 * age * age), tw.many(speeds), breed.radius)
    world.spawn_many(count, foe, tw.Pos(xs[at], ys[at]), tw.Sprite(breed.image, layer=2))


@play.system(phase="motion")
def chase(world: tw.World, foe: tw.Read[Foe], pos: tw.Columns[tw.Pos]) -> None:
    step = foe.speed * world.dt
    to_x, to_y = WALLS.flow_to(named(world, "hero")).directions(pos)
    push_x, push_y = tw.near.separation(pos, 12)
    move = (to_x + 2 * push_x) * step, (to_y + 2 * push_y) * step
    pos.x, pos.y = WALLS.slide_many(pos, move, radius=4)


@play.system
def fire(world: tw.World, run: Run, _: tw.Read[Foe], pos: tw.Read[tw.Pos]) -> None:
    hero, ranks = named(world, "hero")[tw.Pos], run.ranks
    if run.ticks % (6 + 90 // (3 + ranks["Haste"])) == 0:
        (target,), _distances = tw.near.nearest([hero], pos, radius=200)
        if target >= 0:
            aim = tw.math.atan2(pos.y[target] - hero.y, pos.x[target] - hero.x)
            count, size = 2 + ranks["Bolts"], 1 + ranks["Comet"] / 2
            fan = aim + 0.2 * (np.arange(count) - count // 2)
            flight = Flight(int(40 * size), 300 * tw.math.cos(fan), 300 * tw.math.sin(fan))
            look = tw.Sprite("bolt", scale=size, angle=fan, layer=3)
            world.spawn_many(count, Weapon(6 * size), flight, hero, look)
            world.play("shot", pitch=world.random.uniform(0.9, 1.1))
    if ranks["Nova"] and run.ticks % (30 + 300 // (1 + ranks["Nova"])) == 0:
        world.spawn(Weapon(100), Flight(8), hero)
        world.spawn(hero, design.BLAST)
        world.play("nova")
    named(world, "hub")[tw.Child].angle += 4 * world.dt


@play.system(phase="motion")
def fly(world: tw.World, flight: tw.Columns[Flight], pos: tw.Columns[tw.Pos]) -> None:
    pos.x += flight.vx * world.dt
    pos.y += flight.vy * world.dt
    flight.ticks_left -= 1
    world.destroy(pos.entities(flight.ticks_left <= 0))


@play.system
def strike(
    world: tw.World,
    run: Run,
    foe: tw.Columns[Foe],
    pos: tw.Columns[tw.Pos],
    sprite: tw.Columns[tw.Sprite],
) -> None:
    weapon, at = world.query(Weapon, tw.Pos)
    struck, _ = tw.near.overlaps(pos, foe.radius, at, weapon.radius)
    hits = np.bincount(struck, minlength=len(foe))
    foe.health -= hits * (1 + run.ranks["Power"] / 2)
    sprite.color = np.where(hits, 0xFF6060FF, 0xFFFFFFFF)
    dead = np.flatnonzero(foe.health <= 0)
    if len(dead):
        run.kills += len(dead)
        world.destroy(pos.entities(dead))
        some = dead[:3]
        world.spawn_many(len(some), tw.Pos(pos.x[some], pos.y[some]), design.SPLAT)
        rich = dead[world.random.chance(40 / (40 + len(foe)) + 0.03, size=len(dead))]
        world.spawn_many(len(rich), Gem(), tw.Pos(pos.x[rich], pos.y[rich]), design.GEM)
        world.play("pop", pitch=world.random.uniform(0.7, 1.3))


@play.system
def suffer(world: tw.World, run: Run, foe: tw.Read[Foe], pos: tw.Read[tw.Pos]) -> None:
    biters, _ = tw.near.overlaps(pos, foe.radius, [named(world, "hero")], 4)
    if len(biters) and run.ticks % 12 == 0:
        run.health -= 3 + min(len(biters), 9)
        named(world, "camera").add(tw.Shake(strength=4, seconds=0.2))
        world.play("hurt")
        if run.health <= 0:
            tw.scenes.push(world, "over")


@play.system
def collect(world: tw.World, run: Run, _: tw.Read[Gem], pos: tw.Columns[tw.Pos]) -> None:
    hero = named(world, "hero")[tw.Pos]
    dx, dy = hero.x - pos.x, hero.y - pos.y
    distance = tw.math.hypot(dx, dy)
    pull = (distance < 60 + 35 * run.ranks["Magnet"]) * 4 / (distance + 1)
    pos.x += dx * pull
    pos.y += dy * pull
    if taken := pos.entities(distance < 10):
        world.destroy(taken)
        run.gems += len(taken)
        world.play("gem", pitch=1 + run.gems / run.gems_needed)
    if run.gems >= run.gems_needed and run.health > 0:
        tw.scenes.push(world, "level_up")


@play.system
def achieve(world: tw.World, run: Run, progress: Progress) -> None:
    progress.best = max(progress.best, run.kills)
    for name, upgrade in UPGRADES.items():
        if 0 < upgrade.kills_to_unlock <= run.kills and name not in progress.unlocked:
            progress.unlocked.append(name)
            run.news = f"{name} unlocked, for this run and every other", run.ticks
            world.play("unlock")
