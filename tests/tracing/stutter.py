"""A game that is slow on tick 20, and fails on tick 30 in the way that FAILURE names."""

import os

import tickwork as tw

game = tw.Game("stutter")
FAILURE = ""


class Buy(tw.Order):
    price: int


@game.start
def begin(world: tw.World):
    world.spawn(tw.Pos(10, 10), tw.Box(8, 8))


@game.order
def buy(order: Buy, world: tw.World):
    if order.price % 2:
        raise tw.Refusal("no change\ntick 999")
    world.emit("bought", price=order.price)


@game.autopilot
def shop(world: tw.World):
    return [Buy(world.tick + 1)]


@game.system(phase="motion")
def drift(world: tw.World):
    for pos in world.each(tw.Pos):
        pos.x += 1


@game.system
def think(world: tw.World):
    with tw.span("pondering"):
        sum(range(8_000_000 if world.tick == 20 else 10))
    if world.tick == 30:
        if FAILURE == "raise":
            raise ValueError("out of ideas")
        if FAILURE == "die":
            os.kill(os.getpid(), 9)
        while FAILURE == "hang":
            pass


@game.draw
def score(screen: tw.Screen):
    screen.text("score", (0, 0))
