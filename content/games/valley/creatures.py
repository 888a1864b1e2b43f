"""Deer, rabbits and ducks that graze, wander and flee, and birds that wheel overhead."""

from typing import NamedTuple

from places import GLADE, Place, bearing, distance, on_ground
from walker import RUN_SPEED, Party

import tickwork as tw

rules = tw.Plugin()
THINKING_TICKS = 12


class Kind(NamedTuple):
    walk_speed: float
    run_speed: float
    # It flees from a walker this near, or from twice as far if they run.
    shyness: float
    # It keeps within about this far of home.
    roam: float
    swims: bool = False


DEER = Kind(0.9, 7.5, 8, 5)
KINDS = {
    "doe": DEER,
    "stag": DEER,
    "rabbit": Kind(0.6, 5, 4, 4),
    "duck": Kind(0.35, 1.6, 4, 5, swims=True),
}
# Each one's home, the way that its first member faces, and its members.
HERDS: tuple[tuple[Place, float, str], ...] = (
    ((GLADE[0] + 1, GLADE[1] + 1), 1.7, "stag doe doe"),
    ((-44, 47.5), 1.4, "stag doe doe"),
    ((-14, 6), 2.0, "rabbit rabbit"),
    ((-36, 30), 0.0, "rabbit rabbit"),
    ((-5, -37), 2.2, "duck duck duck"),
    ((24, -82), 0.0, "duck duck"),
)


class Creature(tw.Component):
    """Its model names its kind, and the clip that it plays is what it is doing."""

    home: tuple[float, float]
    until: float = 0.0


class Soaring(tw.Component):
    """Circles a place."""

    x: float
    z: float
    radius: float


@rules.start
def release(world: tw.World) -> None:
    random = world.stream("creatures")
    for home, yaw, herd in HERDS:
        for number, name in enumerate(herd.split()):
            place = home[0] + 2.2 * number - 2, home[1] + 1.5 * (number % 2)
            at = on_ground(world, place, yaw=yaw + 2.9 * number, scale=1.1 - 0.1 * number)
            if KINDS[name].swims:
                at.y, body = 0, tw.Walker(gravity=0, turn_speed=2)
            else:
                body = tw.Walker(deepest=0.1, turn_speed=5)
            pose = tw.Pose("graze" if number == 1 else "idle", fade=0.5, time=random.uniform(0, 3))
            creature = Creature(home, until=random.uniform(4, 9))
            world.spawn(at, tw.Model(name), pose, body, tw.Cylinder(0.25, 1), creature)
    for number in range(7):
        at = tw.Transform(y=26 + 3 * number, yaw=number * 0.5, roll=-0.25, scale=1.5)
        circle = Soaring(-30 + 4 * number, -110, radius=30 + 3 * number)
        world.spawn(at, tw.Model("bird"), tw.Pose("fly", time=number * 0.7), circle)


@rules.system(phase="intent")
def think(world: tw.World, party: Party) -> None:
    if world.tick % THINKING_TICKS:
        return
    random, walker, pace = (
        world.stream("creatures"),
        party.walker[tw.Transform],
        party.walker[tw.Walker],
    )
    threat, noise = (walker.x, walker.z), 1 + tw.math.hypot(pace.vx, pace.vz) / RUN_SPEED
    for creature, model, pose, body, at in world.each(
        Creature, tw.Model, tw.Pose, tw.Walker, tw.Transform
    ):
        kind = KINDS[model.name]
        if distance(at, threat) < kind.shyness * noise:
            if kind.swims and pose.clip != "run":
                tw.audio.play(world, "quack", at=(at.x, at.y, at.z), reach=40)
            pose.clip, creature.until = "run", world.time + 1.5
            set_off(body, bearing(at, threat) + tw.math.pi, kind.run_speed)
        elif world.time >= creature.until:
            is_astray = distance(at, creature.home) > kind.roam
            pose.clip = random.choice(("idle", "graze", "walk"), (1, 2, 6 if is_astray else 1.5))
            creature.until = world.time + random.uniform(2.5, 6)
            yaw = bearing(at, creature.home) if is_astray else at.yaw + random.uniform(-1.5, 1.5)
            set_off(body, yaw, kind.walk_speed * (pose.clip == "walk"))
        if kind.swims and tw.spatial.water_depth(world, at.x + body.vx, at.z + body.vz) < 0.25:
            set_off(body, bearing(at, creature.home), kind.walk_speed)


def set_off(body: tw.Walker, yaw: float, speed: float) -> None:
    body.vx, body.vz = tw.spatial.heading(yaw, 0, 1)
    body.vx, body.vz = body.vx * speed, body.vz * speed


@rules.system(phase="motion")
def soar(world: tw.World, circle: tw.Read[Soaring], at: tw.Columns[tw.Transform]) -> None:
    at.yaw = (at.yaw + 8 * world.dt / circle.radius) % tw.math.tau
    at.x = circle.x - circle.radius * tw.math.cos(at.yaw)
    at.z = circle.z + circle.radius * tw.math.sin(at.yaw)
