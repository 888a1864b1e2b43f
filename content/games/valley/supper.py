"""The goal: gather mushrooms and berries, and bring them to the fire."""

from camp import SEAT
from daylight import DAY_SECONDS, darkness
from flora import BERRIES, MUSHROOMS
from places import FIRE, bearing, distance
from walker import Legs, Party

import tickwork as tw

rules = tw.Plugin()
# By the layer that each grows in.
NAMES, WANTED = {MUSHROOMS: "mushrooms", BERRIES: "berries"}, 3
PLANT_REACH, FIRE_REACH = 1.4, 3.0
# Supper takes until dark, however early it is begun.
EVENING_DAY_SECONDS = 80


class Basket(tw.State):
    picked: dict[int, int] = dict.fromkeys(NAMES, 0)
    # The plant that is in reach: its id, its layer and its outline.
    plant: int = -1
    layer: int = -1
    outline: tw.Entity | None = None
    cooked_at: float | None = None


def lacking(basket: Basket) -> list[int]:
    return [layer for layer, count in basket.picked.items() if count < WANTED]


def can_cook(basket: Basket, at: tw.Transform) -> bool:
    return basket.cooked_at is None and not lacking(basket) and distance(at, FIRE) < FIRE_REACH


@rules.system
def gather(world: tw.World, basket: Basket, party: Party) -> None:
    is_picking = world.input[0].pressed("use") and not party.walker[Legs].busy
    if world.tick % 4 and not is_picking:
        return
    at = party.walker[tw.Transform]
    found = tw.scatter.in_circle(world, (at.x, at.z), PLANT_REACH, harvestable=True)
    plant = found[0] if len(found) else None
    if plant and is_picking:
        tw.scatter.harvest(world, plant)
        basket.picked[plant.layer] += 1
        at.yaw, party.walker[Legs].busy = bearing(at, (plant.x, plant.y)), "gather"
        party.walker[tw.Walker].vx = party.walker[tw.Walker].vz = 0
        world.play("pick")
        plant = None
    mark(world, basket, plant)


def mark(world: tw.World, basket: Basket, plant: tw.scatter.Placement | None) -> None:
    if basket.plant == (plant.id if plant else -1):
        return
    if basket.outline and basket.outline.alive:
        basket.outline.destroy()
    basket.plant, basket.layer = (plant.id, plant.layer) if plant else (-1, -1)
    basket.outline = tw.scatter.outline(world, plant, "#ffe9a8", 0.012) if plant else None


@rules.system
def cook(world: tw.World, basket: Basket, party: Party) -> None:
    at, body, sky = party.walker[tw.Transform], party.walker[tw.Walker], party.sky[tw.Sky]
    if world.input[0].pressed("use") and can_cook(basket, at):
        basket.cooked_at, party.walker[Legs].busy = world.time, "sit"
        (at.x, at.z), body.vx, body.vz = SEAT, 0, 0
        at.yaw = bearing(at, FIRE)
        sky.day_seconds = EVENING_DAY_SECONDS
        world.play("supper")
    if sky.day_seconds == EVENING_DAY_SECONDS and darkness(sky.hour) == 1:
        sky.day_seconds = DAY_SECONDS
