"""20,000 starlings at dusk, steered by the kernels in kernels/flock.cu. You are the hawk."""

import numpy as np

import tickwork as tw

game = tw.Game("flock", size=(1280, 720), pixel_art=False)
game.axis("x", keys=("left", "right"), pad="left_x")
game.axis("y", keys=("up", "down"), pad="left_y")
game.host_key("backspace", "rewind")

BIRDS, FLIES = 20_000, 200
SIGHT, COLUMNS, ROWS = 16, 82, 47  # the grid, as in flock.cu
COUNT, SCAN, SORT, STEER = (tw.Kernel.load("flock", k) for k in ("count", "scan", "sort", "steer"))
FIREFLIES = tw.Kernel.load("fireflies")
# One side of the hawk, from beak to tail.
WING = [(12, 0), (7, 2), (7, 9), (3, 17), (-7, 25), (-2, 11), (-3, 3), (-14, 5), (-15, 0)]


class Bird(tw.Component):
    vx: tw.f32
    vy: tw.f32


class Hawk(tw.Component):
    vx: float = 120
    vy: float = 0


class Cells(tw.State):
    tally: tw.Buffer | None = None
    start: tw.Buffer | None = None
    sorted: tw.Buffer | None = None


@game.start
def start(world: tw.World, cells: Cells) -> None:
    def around(middle: float, spread: float) -> np.ndarray:
        return np.asarray(world.random.gauss(middle, spread, size=BIRDS))

    world.spawn(tw.Pos(640, 360), tw.Box(1280, 720, layer=-1), tw.Style(shader="dusk"))
    world.spawn(Hawk(), tw.Pos(80, 120), tw.Circle(1, "transparent"))
    world.spawn_many(
        BIRDS,
        Bird(tw.many(around(0, 60)), tw.many(around(0, 60))),
        tw.Pos(around(640, 200), around(300, 80)),
        tw.Box(3, 1.3, "#241a33c8"),
    )
    cells.tally = tw.Buffer(world, COLUMNS * ROWS, int)
    cells.start = tw.Buffer(world, COLUMNS * ROWS + 1, int)
    cells.sorted = tw.Buffer(world, 4 * BIRDS)


@game.system
def fly(world: tw.World, cells: Cells) -> None:
    for hawk, at in world.each(Hawk, tw.Pos):
        hawk.vx += (world.input[0].axis("x") * 520 - hawk.vx * 1.8) * world.dt
        hawk.vy += (world.input[0].axis("y") * 520 - hawk.vy * 1.8) * world.dt
        at.x = tw.math.clamp(at.x + hawk.vx * world.dt, 0, 1280)
        at.y = tw.math.clamp(at.y + hawk.vy * world.dt, 0, 600)

    # Each kernel sees what the one before wrote, and all of it lands as the next tick begins.
    birds, n = (tw.Pos.x, tw.Pos.y, Bird.vx, Bird.vy), tw.Kernel.ROWS
    COUNT.dispatch(world, tw.Pos.x, tw.Pos.y, n, cells.tally, over=Bird)
    SCAN.dispatch(world, cells.tally, cells.start, threads=1, block=1)
    SORT.dispatch(world, *birds, n, cells.tally, cells.start, cells.sorted)
    STEER.dispatch(
        world, *birds, tw.Box.angle, n, cells.start, cells.sorted, world.time, at.x, at.y
    )


@game.draw
def scenery(screen: tw.Screen, world: tw.World) -> None:
    place, size = screen.buffer("place", 2 * FLIES), screen.buffer("size", FLIES)
    screen.dispatch(FIREFLIES, place, size, FLIES, world.time, threads=FLIES)
    with screen.blend("add"):
        screen.points(place, size=size, color="#ffe08a", shape="soft")
    for entity, hawk in world.each(tw.Entity, Hawk):
        heading, beat = tw.math.atan2(hawk.vy, hawk.vx), 0.8 + 0.2 * tw.math.sin(7 * world.time)
        cos, sin = tw.math.cos(heading), tw.math.sin(heading)
        outline = [(x, y * beat) for x, y in WING] + [(x, -y * beat) for x, y in WING[-2:0:-1]]
        with screen.in_world(entity):
            screen.polygon([(x * cos - y * sin, x * sin + y * cos) for x, y in outline], "#5c1f24")


@game.draw
def hud(screen: tw.Screen, world: tw.World) -> None:
    screen.text(f"{world.count(Bird):,} starlings", (24, 18), 26, "#fff4e6")
    screen.text("Arrows fly the hawk. Hold Backspace to rewind.", (24, 52), 16, "#fff4e6c0")


@game.autopilot
def hunt(world: tw.World, cells: Cells) -> dict[str, float]:
    """Makes for the thick of the flock, by the grid that the kernels last built."""
    assert cells.start
    row, column = divmod(int(np.diff(cells.start.download(stale=True)).argmax()), COLUMNS)
    _, at = next(iter(world.each(Hawk, tw.Pos)))
    dx, dy = (column - 0.5) * SIGHT - at.x, (row - 0.5) * SIGHT - at.y
    distance = tw.math.hypot(dx, dy) + 1
    return {"x": dx / distance, "y": dy / distance}


if __name__ == "__main__":
    game.run()
