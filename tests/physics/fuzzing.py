"""A seeded scene of everything, edited at random, and several ways to run it that must agree.

`python tests/physics/fuzzing.py SEED TICKS` prints each tick's hash.
"""

import sys
from random import Random

import numpy as np

import tickwork as tw
from tickwork.kernel.systems.physics import system
from tickwork.kernel.systems.physics.components import ShapeKind

WAYS = ("warm", "cold", "peeking", "detours", "moved")
PENS = 4


class Scenery(tw.Component):
    """It is never dynamic, so it may have an outline."""


class Tag(tw.Component):
    pass


class Filler(tw.Component):
    pass


def options(random):
    return {
        "friction": random.choice((0.0, 0.6, 0.6, 1.0)),
        "restitution": random.choice((0.0, 0.0, 0.0, 0.5)),
        "density": random.choice((0.0, 1.0, 1.0, 5.0)),
        "sensor": random.random() < 0.1,
        "one_way": random.random() < 0.1,
        "reports": random.random() < 0.3,
        "category": random.choice((1, 1, 1, 2)),
        "mask": random.choice((1, 3, 3, 3)),
    }


def convex(random, **more):
    size, other = random.uniform(0.4, 1.5), random.uniform(0.4, 1.5)
    make, *sizes = random.choice(
        (
            (tw.Collider.box, size, other),
            (tw.Collider.box, 1, 1),
            (tw.Collider.box, size, other, 0.1),
            (tw.Collider.circle, size / 2),
            (tw.Collider.capsule, size, other),
            (tw.Collider.polygon, [(-size, 0.3), (0, -other), (size, 0.3)]),
        )
    )
    return make(*sizes, **options(random), **more)


def outline(random):
    line = [(x, random.choice((0, 0, -0.5))) for x in range(-6, 7, 2)]
    cells = np.array([[random.random() < 0.3 + row for _ in range(12)] for row in range(2)])
    return random.choice(
        (
            lambda: tw.Collider.chain(line, **options(random)),
            lambda: tw.Collider.chain([*line, (0, 3)], loop=True, **options(random)),
            lambda: tw.Collider.tiles(cells, 1, x=-6, y=-1, **options(random)),
            lambda: tw.Collider.terrain([[*line, (0, 3)]], **options(random)),
        )
    )()


def place(random):
    return 20 * random.randrange(PENS) + random.uniform(-3, 3), random.uniform(-3, 0)


def new_body(random, kinds=("dynamic",) * 8 + ("kinematic", "static")):
    return tw.Body(
        random.choice(kinds),
        angle=random.choice((0.0, -0.0, random.uniform(-7, 7))),
        damping=random.choice((0, 3, 3)),
        spin_damping=5,
        bullet=random.random() < 0.15,
        fixed_rotation=random.random() < 0.2,
    )


def pick(world, random, *having, without=()):
    found = [row[0] for row in world.each(tw.Entity, *having, without=without) if row[0].alive]
    return random.choice(found) if found else None


def spawn(world, random):
    body = world.spawn(tw.Pos(*place(random)), new_body(random), convex(random))
    for _ in range(random.choice((0, 0, 0, 1, 2))):
        world.spawn(convex(random, body=body, x=random.uniform(-1, 1), angle=random.random()))


def join(world, random):
    if (b := pick(world, random, tw.Body)) is None:
        return
    near = [
        entity
        for entity, pos, _ in world.each(tw.Entity, tw.Pos, tw.Collider)
        if entity != b and entity.alive and abs(pos.x - b[tw.Pos].x) < 4
    ]
    a, given = random.choice([None, *near]), {"collide": random.random() < 0.3}
    given |= random.choice(({}, {}, {"hertz": 3}, {"limits": (0, 1)}, {"motor_speed": 0.0}))
    make, *arguments = random.choice(
        (
            (tw.physics.distance, a, b, None if a else (b[tw.Pos].x, -4)),
            (tw.physics.revolute, a, b),
            (tw.physics.weld, a, b),
            (tw.physics.prismatic, a, b, (1, 1)),
            (tw.physics.wheel, a, b),
            (tw.physics.drag, b),
        )
    )
    world.spawn(make(*arguments, **given))


def destroy(world, random):
    if entity := pick(world, random, random.choice((tw.Body, tw.Collider, tw.Joint, tw.Gravity))):
        entity.destroy()


def change(world, random):
    """An entity, a component and new values for some of its fields."""
    x, y = place(random)
    speed, flag = random.choice((0.0, -0.0, 1.0, -3.0, 90.0)), random.random() < 0.5
    field = random.choice(("vx", "vy", "spin", "angle", "force_x", "impulse_y", "torque"))
    component, fields = random.choice(
        (
            (tw.Pos, {"x": x, "y": y}),
            (tw.Pos, {"y": -0.0}),
            (tw.Body, {field: speed}),
            (tw.Body, {field: speed}),
            (tw.Body, {"vx": 0.0, "vy": -0.0, "spin": 0.0}),
            (tw.Body, {"kind": random.choice(("static", "kinematic", "dynamic", "dynamic"))}),
            (tw.Body, {random.choice(("asleep", "can_sleep", "bullet", "fixed_rotation")): flag}),
            (tw.Body, {random.choice(("mass", "gravity_scale")): random.choice((-0.0, 1.0, 3.0))}),
            (tw.Collider, dict([random.choice(list(options(random).items()))])),
            (tw.Collider, {random.choice(("x", "y", "angle")): random.choice((-0.0, 0.5))}),
            (tw.Joint, {random.choice(("rest", "ax", "motor_speed", "strength")): 1.0 * flag}),
            (tw.Joint, {random.choice(("collide", "limited")): flag}),
            (tw.Joint, {"kind": random.choice(("weld", "distance", "wheel"))}),
            (tw.Gravity, {"x": random.choice((-0.0, 1.0))}),
        )
    )
    without = (Scenery,) if fields.get("kind") == "dynamic" else ()
    return pick(world, random, component, without=without), component, fields


def edit_row(world, random, undone=False):
    entity, component, fields = change(world, random)
    if entity:
        before = {name: getattr(entity[component], name) for name in fields}
        for values in (fields, before) if undone else (fields,):
            for name, value in values.items():
                setattr(entity[component], name, value)
            weigh(world, random)


def edit_and_undo(world, random):
    edit_row(world, random, undone=True)


def edit_columns(world, random):
    written = (tw.Body, tw.Collider)
    body, collider = world.query(*written, write=written)
    vx, density = body.vx, collider.density
    for _ in range(2 * bool(len(body))):
        vx[random.randrange(len(body))] = random.choice((0.0, -0.0, 2.0))
        density[random.randrange(len(body))] = random.choice((1.0, 2.0))
        system.space_of(world)
    vx[:1], density[:1] = 0.0, random.choice((1.0, 2.0))


def lull(world, random):
    for body in world.each(tw.Body):
        if not body.asleep:
            body.vx = body.vy = body.spin = 0.0
            body.still_ticks = 29


def weigh(world, random):
    """What the cache says goes into the world, so that the hash shows it."""
    masses = [tw.physics.mass_of(entity) for entity, _ in world.each(tw.Entity, tw.Body)]
    world.emit("weighed", masses=repr(masses))


def reshape(world, random):
    if entity := pick(world, random, tw.Collider, tw.Pos):
        is_outline = entity.has(Scenery) and random.random() < 0.8
        entity.add(outline(random) if is_outline else convex(random))


def rehome(world, random):
    entity = pick(world, random, tw.Collider, without=(Scenery,))
    if entity and (owner := pick(world, random, tw.Pos)):
        collider = entity[tw.Collider]
        if owner != entity or entity.has(tw.Pos):
            collider.body = owner
        if collider.shape == ShapeKind.box:
            collider.shape = ShapeKind.capsule


def refit(world, random):
    if entity := pick(world, random, tw.Pos):
        kinds = ("static", "kinematic") if entity.has(Scenery) else ("dynamic",)
        component = random.choice((Tag(), tw.Box(1, 1), new_body(random, kinds), convex(random)))
        entity.remove(type(component)) if entity.has(type(component)) else entity.add(component)


def build(world, random):
    world.spawn(tw.Pos(place(random)[0], random.choice((0, -1))), Scenery(), outline(random))


def pull(world, random):
    if holder := world.first(tw.Gravity):
        holder.destroy()
    elif random.random() < 0.3:
        world.spawn(tw.Gravity(0, random.choice((10, 20))))


def grow(world, random):
    """Past the room that the cache was made with, and bodies then take the high slots."""
    if random.random() < 0.2 and world.storage.registry.slot_count < 3000:
        world.destroy(world.spawn_many(world.storage.registry.slot_count + 1100, Filler()))


EDITS = (
    *(spawn, destroy, edit_row, edit_row, lull) * 3,
    *(join, edit_and_undo, edit_columns, reshape, rehome, refit, refit, build, pull, grow),
)


class Script:
    """Its edits depend only on the seed, the tick, the world and `salt`."""

    def __init__(self, seed):
        self.seed, self.salt, self.peeks = seed, 0, None
        self.game = game = tw.Game("fuzz", guard=False)  # its systems keep notes
        game.physics((0, 10), 1)
        game.declare(Scenery, Tag, Filler, tw.Box)
        game.start(self.start)
        game.system(self.before, phase="intent")
        game.system(self.after)

    def start(self, world: tw.World):
        random = Random(self.seed)
        for pen in range(PENS):
            world.spawn(tw.Pos(20 * pen, 0), Scenery(), outline(random))
            world.spawn(tw.Pos(20 * pen, 1.5), Scenery(), tw.Collider.box(20, 2))
        for edit in (spawn,) * 16 + (join,) * 5:
            edit(world, random)

    def before(self, world: tw.World):
        self.edit(world, "before")

    def after(self, world: tw.World):
        self.edit(world, "after")

    def random(self, world, moment):
        return Random(f"{self.seed} {world.tick} {moment} {self.salt}")

    def edit(self, world, moment):
        random = self.random(world, moment)
        while random.random() < (0.5 if self.salt else 0.3 if world.tick % 60 < 20 else 0.05):
            random.choice(EDITS)(world, random)
            if self.peeks and moment != "between" and self.peeks.random() < 0.5:
                system.space_of(world)

    def step(self, world):
        self.edit(world, "between")
        world.hash()
        if self.peeks and self.peeks.random() < 0.5:
            system.space_of(world)
        random, orders = self.random(world, "orders"), []
        entity, component, fields = change(world, random)
        if entity and random.random() < 0.1:
            orders.append(tw.orders.SetFields(entity.id, component.__name__, fields))
        world.step(orders)

    def run(self, ticks, way="warm"):
        """Yields the world after each tick."""
        world, chance = self.game.world(), Random(way)
        self.peeks = chance if way in ("peeking", "detours") else None
        for _ in range(ticks):
            if way == "cold":
                system.load().forget(world)
            elif way == "detours" and chance.random() < 0.15:
                saved, self.salt = world.snapshot(), chance.randrange(3)
                for _ in range(chance.choice((1, 2, 6))):
                    self.step(world)
                world.restore(saved)
                self.salt = 0
            elif way == "moved" and chance.random() < 0.1:
                saved, world = world.snapshot(), self.game.world(start=False)
                world.restore(saved)
            self.step(world)
            yield world


def hashes(seed, ticks, way="warm"):
    return [world.hash() for world in Script(seed).run(ticks, way)]


if __name__ == "__main__":
    print(*hashes(int(sys.argv[1]), int(sys.argv[2])), sep="\n")
