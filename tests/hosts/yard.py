"""A small game for tests of the hosts. It fails on the tick that YARD_FAULT or YARD_HANG names."""

import os
import time

import tickwork as tw

game = tw.Game("yard", size=(64, 64))
game.button("fire", keys="space")


class Crate(tw.Component):
    owner: str = ""
    weight: float = 0.0


class Tally(tw.State):
    presses: int = 0
    held: bool = False


class Wind(tw.State):
    speed: float = 0.0


@game.start
def start(world):
    world.spawn(Crate("game"), tw.Pos(0, 0))


@game.system
def blow(world, wind: Wind, tally: Tally):
    wind.speed = world.random.uniform(0, 1)
    tally.presses += world.input[0].pressed("fire")
    tally.held = world.input[0].held("fire")
    for _, pos in world.each(Crate, tw.Pos):
        pos.x += 1
    world.emit("gust", number=world.tick)


@game.system
def misbehave(world):
    if os.environ.get("YARD_FAULT") == str(world.tick):
        raise ValueError("the yard is flooded")
    if os.environ.get("YARD_HANG") == str(world.tick):
        print("hanging", flush=True)
        time.sleep(1000)
