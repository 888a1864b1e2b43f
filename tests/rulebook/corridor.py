"""A turn-based game with no rules: each step of the hero's is followed by one of the rat's."""

import tickwork as tw

game = tw.Game("corridor", size=(200, 100))
game.button("right", keys="right")
game.pointer()
game.host_key("backspace", "rewind")
RAT_TICKS, GLOW_S, EXIT = 5, 0.5, 4


class Hall(tw.State):
    hero: int = 0
    rat_ticks_left: int = 0
    moved_at: int = -1000


class Stride(tw.Order):
    cells: int = 1


def move(world: tw.World, hall: Hall, cells: int) -> None:
    hall.hero, hall.rat_ticks_left, hall.moved_at = hall.hero + cells, RAT_TICKS, world.tick


@game.order
def stride(world: tw.World, hall: Hall, order: Stride) -> None:
    move(world, hall, order.cells)


@game.system
def turn(world: tw.World, hall: Hall) -> None:
    hall.rat_ticks_left = max(hall.rat_ticks_left - 1, 0)
    if world.input[0].pressed("right"):
        move(world, hall, 1)


@game.waits
def heros_turn(hall: Hall) -> bool:
    return not hall.rat_ticks_left


@game.draw
def show(screen: tw.Screen, world: tw.World, hall: Hall) -> None:
    is_over = world.input[0].pointer.x > 100
    screen.rect((100, 0), (100, 100), "#00ff00" if is_over else "#0000ff")
    if screen.since(hall.moved_at, GLOW_S) < GLOW_S:
        screen.text("step", (0, 0))
    screen.text(f"at {hall.hero}", (0, 20))
    screen.text("over" if is_over else "away", (0, 40))


@game.autopilot
def walk(hall: Hall) -> Stride | None:
    return Stride() if hall.hero < EXIT and not hall.rat_ticks_left else None
