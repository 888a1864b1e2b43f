"""Sound, drawing, menus, saves, Playtest, compute, `Num` and rules, as Python uses them."""

from collections.abc import Callable, Iterator

import numpy as np

import tickwork as tw
from tickwork.ops.bench.scaling.python_core import Bag, Heal, Hit, Item, Unit, crowd
from tickwork.ops.bench.scaling.sweep import Work, case

ADD = """
__global__ void add(float* values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] += 1.0f;
}
"""
RULES = """
pool Health max 1000000 damage
archetype Fighter { grants Strike }
ability Strike { target actor Fighter; do { deal 1 to target } }
effect Chill { lasts 1s }
"""


class Purse(tw.Component):
    gold: tw.Num


def drawn(size: int, draw: Callable[..., None]) -> Work:
    game = tw.Game("scaling")
    game.draw(draw)

    @game.order
    def heal(order: Heal) -> None:
        order.unit[Unit].health += 1

    play = tw.Playtest(game)
    play.world.spawn_many(size, Unit(), tw.Pos(np.arange(size) % 600, 9), tw.Box(4, 4))
    return lambda: (play.step(), play.shapes())


def fighters(size: int, system: Callable[..., None]) -> tw.World:
    game = tw.Game("scaling")
    game.rules(RULES)
    game.system(system)
    world = game.world()
    for number in range(size):
        tw.Rules(world).create("Fighter", at=(number % 40, number // 40))
    return world


@case(2)
def loops_that_follow(size: int) -> Iterator[Work]:
    def drive(world: tw.World, pos: tw.Columns[tw.Pos]) -> None:
        pos.x = (pos.x + 1) % 600
        for loop in loops:
            tw.audio.adjust(loop, pitch=1 + world.tick % 9 / 9)

    world, cars = crowd(size, drive, tw.audio.follow)
    loops = [tw.audio.stream(world, "engine", source=car) for car in cars]
    yield world.step


@case(10)
def sounds_at_places(size: int) -> Iterator[Work]:
    def clank(world: tw.World) -> None:
        for unit in units:
            tw.audio.play(world, "clank", at=unit)

    world, units = crowd(size, clank)
    yield world.step


@case(20)
def health_bars(size: int) -> Iterator[Work]:
    def bars(screen: tw.Screen, world: tw.World) -> None:
        for entity, unit in world.each(tw.Entity, Unit):
            with screen.in_world(entity):
                screen.rect((-10, -18), (unit.health, 2), "lime")
                screen.text(f"{unit.health} hp", (0, -20), 8, anchor="bottom")

    yield drawn(size, bars)


@case(20)
def measured_texts(size: int) -> Iterator[Work]:
    def log(screen: tw.Screen, world: tw.World) -> None:
        for number in range(size):
            screen.measure(f"Line {number} of tick {world.tick}, which wraps.", width=90)

    yield drawn(0, log)


@case(100)
def grid_drawn(size: int) -> Iterator[Work]:
    grid = tw.Grid(size // 10, 10, "#")

    def cells(screen: tw.Screen) -> None:
        screen.grid(grid, (0, 0), 0.5, {"#": "#808080"})

    yield drawn(0, cells)


@case(5)
def menu_of_buttons(size: int) -> Iterator[Work]:
    def shop(screen: tw.Screen, world: tw.World) -> None:
        menu = screen.menu("Shop")
        for number, (entity, _) in enumerate(world.each(tw.Entity, Unit)):
            menu.button(f"Heal {number}", Heal(entity))

    yield drawn(size, shop)


@case(20)
def saved_and_loaded(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")
    game.declare(Unit, Bag)
    play = tw.Playtest(game)
    for number in range(size):
        play.world.spawn(Unit(title=f"unit {number}", kind=f"kind {number}"), tw.Pos(number, 0))
    play[Bag].items = [Item("arrow", number, (number, 1)) for number in range(size)]
    yield lambda: play.load(play.save())


@case(20)
def playtest_watched(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")

    @game.system
    def strike(world: tw.World) -> None:
        for _ in range(10):
            world.emit("footstep")
        if world.tick == size:
            world.emit(Hit(world.spawn(Unit()), 1))

    def wait() -> None:
        play = tw.Playtest(game)
        play.until(lambda: play.events(Hit))

    yield wait


@case(2)
def dispatches(size: int) -> Iterator[Work]:
    add = tw.Kernel(ADD)

    def launch(world: tw.World) -> None:
        for buffer in buffers:
            add.dispatch(world, buffer, 64, threads=64)

    world, _ = crowd(0, launch)
    buffers = [tw.Buffer(world, 64) for _ in range(size)]
    yield world.step
    assert buffers[-1].download(stale=True)[0]


@case(2_000)
def dispatch_over_a_column(size: int) -> Iterator[Work]:
    add = tw.Kernel(ADD)

    def launch(world: tw.World) -> None:
        add.dispatch(world, tw.Pos.x, tw.Kernel.ROWS)
        world.destroy(world.spawn(tw.Pos(0, 0)))

    world, units = crowd(size, launch)
    yield world.step
    assert units[0][tw.Pos].x > 1


@case(50)
def exact_numbers(size: int) -> Iterator[Work]:
    rate = tw.Num("0.000001")

    def earn(world: tw.World) -> None:
        for purse in world.each(Purse):
            purse.gold += purse.gold * rate + 1

    world, _ = crowd(0, earn)
    world.spawn_many(size, Purse(tw.Num(1)))
    yield lambda: (world.step(), world.hash())


@case(10)
def rules_read(size: int) -> Iterator[Work]:
    def look(rules: tw.Rules) -> None:
        for actor in rules.actors():
            rules.get(actor, "Health"), rules.has(actor, "Chill"), rules.abilities(actor)

    yield fighters(size, look).step


@case(10)
def rules_nearest(size: int) -> Iterator[Work]:
    def look(rules: tw.Rules) -> None:
        for actor in rules.having("Fighter"):
            assert rules.nearest(actor, 3, having="Fighter")

    yield fighters(size, look).step


@case(10)
def rules_ordered(size: int) -> Iterator[Work]:
    def fight(rules: tw.Rules) -> None:
        actors = rules.having("Fighter")
        for number, actor in enumerate(actors):
            assert rules.activate(actor, "Strike", actors[number - 1])
            assert rules.apply(actor, "Chill")

    yield fighters(size, fight).step


@case(5)
def rules_previewed(size: int) -> Iterator[Work]:
    def weigh(rules: tw.Rules) -> None:
        actors = rules.having("Fighter")
        for number, actor in enumerate(actors):
            assert rules.check(tw.rules.Activate(actor, "Strike", actors[number - 1]))

    yield fighters(size, weigh).step


@case(20)
def buffer_by_elements(size: int) -> Iterator[Work]:
    def poke(world: tw.World) -> None:
        for at in range(size):
            buffer.upload([buffer[at] + 1], at=at)

    world, _ = crowd(0, poke)
    buffer = tw.Buffer(world, 100 * size)
    yield world.step


@case(10)
def rules_read_between_orders(size: int) -> Iterator[Work]:
    def raid(rules: tw.Rules) -> None:
        for actor in rules.having("Fighter"):
            place = rules.place(actor)
            rules.destroy(actor)
            made = rules.create("Fighter", at=place).actor
            assert made and rules.within(made, 1) and not rules.holds(made)

    yield fighters(size, raid).step


@case(20)
def rules_seen_by_a_side(size: int) -> Iterator[Work]:
    def look(rules: tw.Rules) -> None:
        hero = rules.actors()[0]
        assert rules.seen_by(hero, sees=lambda actor: True).actors()
        assert rules.forecast(tw.rules.Activate(hero, "Strike", hero)).outcome

    yield fighters(size, look).step
