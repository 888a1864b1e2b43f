"""The fire, the tent and the jetty, with their lights and sounds."""

from places import FIRE, JETTY, TENT, on_ground

import tickwork as tw

rules = tw.Plugin()
DECK_HEIGHT = 0.5
SEAT = (-1.72, -17.1)
# Each model's place, its yaw, and the radius and height that it blocks.
FURNITURE = (
    ("hearth", FIRE, 0.0, 0.8, 1.8),
    ("tent", TENT, -1.0, 1.6, 2.0),
    ("seat", (-1.9, -17.0), 0.48, 0.0, 0.0),
    ("seat", (-1.6, -19.45), -0.74, 0.0, 0.0),
    ("friend", (-1.45, -19.31), 0.83, 0.35, 1.3),
    ("woodpile", (3.0, -21.9), -1.3, 0.5, 0.5),
)


def hang_lantern(world: tw.World, on: tw.Entity, x: float, y: float, z: float) -> None:
    light = tw.PointLight("#ffb868", 0.3, reach=9, height=-0.2, flicker=0.08)
    lantern = tw.Model("lantern", casts_shadow=False)
    world.spawn(tw.Transform(), tw.Mount(on, x, y, z), lantern, light)


@rules.start
def pitch_camp(world: tw.World) -> None:
    for model, place, yaw, radius, height in FURNITURE:
        thing = world.spawn(on_ground(world, place, yaw=yaw), tw.Model(model))
        if radius:
            thing.add(tw.Cylinder(radius, height, fixed=True))
        if model == "friend":
            thing.add(tw.Pose("sit"))
        if model == "tent":
            hang_lantern(world, thing, 0, 2.02, 1.63)
            thing.add(tw.PointLight("#ffa850", 0.5, reach=3, height=0.6))
    fire = world.spawn(
        on_ground(world, FIRE),
        tw.Model("flames", casts_shadow=False),
        tw.Pose("burn"),
        tw.PointLight("#ff9c50", 0.8, reach=16, height=0.75, flicker=0.3),
    )
    tw.audio.stream(world, "fire", bus="effects", source=fire, reach=22)


@rules.start
def build_jetty(world: tw.World) -> None:
    x, z = JETTY
    jetty = world.spawn(tw.Transform(x, DECK_HEIGHT, z, yaw=tw.math.pi), tw.Model("jetty"))
    hang_lantern(world, jetty, 0.3, 1.78, 8.7)
    for step in range(17):  # the deck is a row of cylinders to stand on
        at = tw.Transform(x, DECK_HEIGHT - 2, z - 0.3 - step / 2)
        world.spawn(at, tw.Cylinder(0.7, 2, fixed=True))
    world.spawn(tw.Transform(x + 1.7, 0, z - 6, yaw=-0.22), tw.Model("canoe"))
    shallows = world.spawn(tw.Transform(x, 0, z - 10))
    tw.audio.stream(world, "water", bus="effects", source=shallows, reach=40)
