"""The mountains, the lake, and what the ground is made of."""

from itertools import pairwise
from typing import Any

from places import FIRE, GLADE, ISLAND, JETTY, MEADOW, START, TENT, WOOD, Place, bearing, distance

import tickwork as tw

rules = tw.Plugin()
SNOW = "#f0f4fa"
TRAILS = [
    [FIRE, START, (-10, 8), (-24, 18), (-33, 34), (-50, 46), (-62, 68), (-84, 84)],
    [START, (14, 2), (32, 4), (48, 14), (62, 17), (84, 20), (104, 36), (128, 40)],
]


def pictured(name: str, image: str, **where: Any) -> tw.Cover:
    return tw.Cover(name, albedo=image, normal=f"{image}_normal", **where)


def shape(world: tw.World, place: Place, height: float = 0, **form: Any) -> None:
    world.spawn(tw.Transform(place[0], height, place[1]), tw.Landform(**form))


def strip(world: tw.World, start: Place, end: Place, height: float = 0, **form: Any) -> None:
    at = tw.Transform(start[0], height, start[1])
    at.yaw = bearing(at, end)
    world.spawn(at, tw.Landform(length=distance(at, end), **form))


@rules.start
def raise_mountains(world: tw.World) -> None:
    world.spawn(tw.Terrain(seed=7, size=2048, height=340, base=-14, mountains=0.6, valley=400))
    for cover in (
        pictured("heath", "meadow", color="#d2dcc0", tile=3, roughness=1, grass=0.8),
        pictured("meadow", "meadow", tile=3, roughness=1, coverage=0, grass=1),
        pictured("forest floor", "forest_floor", tile=3, coverage=0, grass=0.2),
        pictured("earth", "earth", tile=2.5, shore=0.25),
        pictured("scree", "rock", color="#e0d8cc", tile=14, low=165),
        pictured("rock", "rock", tile=30, slope_min=0.78),
        # Drifts break up the snow line.
        tw.Cover("drifts", SNOW, "snow", low=195, slope_max=0.8, coverage=0.4, patch=55),
        tw.Cover("snow", SNOW, low=255, slope_max=0.95),
    ):
        world.spawn(cover)
    world.spawn(tw.Grass(height=0.42, flowers=0.004))


@rules.start
def fill_lake(world: tw.World) -> None:
    strip(world, (-10, -110), (-90, -520), -5, radius=48, edge=45, level=1)
    shape(world, (-70, -120), -3, radius=35, edge=35, level=1)
    shape(world, ISLAND, 2.5, radius=7, edge=16, level=1)
    # A cove, shallow enough to wade, for the jetty.
    strip(world, (JETTY[0], -42), (-8, -70), -0.85, radius=11, edge=8, level=1, ragged=0.2)
    shape(world, FIRE, 0.6, radius=7.5, edge=5, level=1, ragged=0)
    lake = tw.Water(radius_x=520, radius_z=600, color="#123c42", clarity=2.2, ripples=0.35)
    world.spawn(tw.Transform(-60, 0, -480), lake)


@rules.start
def paint_ground(world: tw.World) -> None:
    """What grows in each place goes by this paint."""
    shape(world, WOOD, radius=62, edge=14, cover="forest floor")
    shape(world, ISLAND, radius=11, edge=3, cover="forest floor")
    # Open ground, down which the evening sun reaches the meadow.
    strip(world, MEADOW, (5, 190), radius=38, edge=10, cover="heath")
    shape(world, MEADOW, radius=52, edge=14, cover="meadow")
    strip(world, FIRE, MEADOW, radius=19, edge=8, cover="meadow")
    strip(
        world,
        (GLADE[0] + 1, GLADE[1] + 3),
        (GLADE[0], GLADE[1] - 22),
        radius=4,
        edge=3,
        cover="heath",
    )
    strip(world, FIRE, JETTY, radius=1.2, edge=1, cover="earth")
    shape(world, FIRE, radius=2.4, edge=1.2, cover="earth")
    shape(world, TENT, radius=1.6, edge=1, cover="earth")
    for trail in TRAILS:
        for start, end in pairwise(trail):
            strip(world, start, end, radius=1, edge=1, ragged=0.3, cover="earth")
