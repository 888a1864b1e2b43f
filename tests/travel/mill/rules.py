"""A game for tests of time travel. The wheel falls on tick 20, unless it was propped up."""

import tickwork as tw

mill = tw.Plugin()
STEP = int(tw.data("step.txt"))


class Wheel(tw.Component):
    turns: int = 0


class Store(tw.State):
    sacks: int = 0
    luck: float = 0.0
    propped: bool = False


@mill.start
def start(world):
    world.spawn(Wheel(), tw.Pos(100, 100), tw.Box(40, 40, color="red"))


@mill.system
def grind(world, store: Store):
    store.sacks += STEP
    store.luck += world.random.uniform(0, 1)
    world.emit("turn", number=world.tick)
    if world.input[0].pressed("jam") or world.events("spanner"):
        raise ValueError("the mill is jammed")


@mill.system
def wear(world, store: Store):
    if world.events("prop"):
        store.propped = True
        world.beep(2000, seconds=2)
    if world.tick == 15:
        world.beep(1000, seconds=2)
    for entity, wheel in world.each(tw.Entity, Wheel):
        wheel.turns += 1
        if world.tick == 20 and not store.propped:
            world.destroy(entity)
            world.beep(500, seconds=2)


@mill.draw
def hud(screen: tw.Screen, store: Store):
    screen.text(f"python {store.sacks};", (8, 8))


@mill.autopilot
def pilot(world, player: int):
    return {"lean": 1.0 if world[Store].propped else -1.0}
