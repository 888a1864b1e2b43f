"""Rigid bodies to drag, stack and rewind."""

import tickwork as tw

WIDTH, HEIGHT, FLOOR = 960, 540, 510
BODIES_MAX = 1500
COLORS = ("#e4572e", "#f3a712", "#76b041", "#17bebb", "#4d9de0", "#b07be0")
HELP = (
    "Drag with the mouse. 1 and 2 drop a box and a ball, Space blasts, A and D drive. "
    "Tab shows the physics."
)

game = tw.Game("sandbox", size=(WIDTH, HEIGHT), background="#1b1f2a", pixel_art=False)
game.physics(gravity=(0, 600), meter=40)
game.netplay(players=(2, 4))
game.pointer()
game.button("grab", keys="mouse_left")
game.button("box", keys=("1", "mouse_right"))
game.button("ball", keys="2")
game.button("blast", keys="space")
game.button("outlines", keys="tab")
game.axis("drive", keys=("a", "d"), pad="left_x")
game.host_key("backspace", "rewind")
game.may_grow(tw.Body)  # players drop as many as they like


class Driven(tw.Component):
    """On a wheel's joint."""


class Hand(tw.Component):
    """On the joint by which another player than the first holds a body."""

    player: int


class Sandbox(tw.State):
    # The joint by which the first player's pointer holds a body.
    hand: tw.Entity | None = None
    shows_outlines: bool = False


def box(world: tw.World, x: float, y: float, width: float, height: float) -> tw.Entity:
    look = tw.Box(width, height, world.random.choice(COLORS))
    return world.spawn(tw.Pos(x, y), look, tw.Collider.box(width, height), tw.Body())


def ball(world: tw.World, x: float, y: float, radius: float, density: float = 1) -> tw.Entity:
    shape = tw.Collider.circle(radius, density=density, restitution=0.3, friction=0.9)
    look = tw.Circle(radius, world.random.choice(COLORS))
    return world.spawn(tw.Pos(x, y), look, shape, tw.Body(spin_damping=0.2))


def wall(world: tw.World, x: float, y: float, width: float, height: float) -> tw.Entity:
    look = tw.Box(width, height, "#3b4256")
    return world.spawn(tw.Pos(x, y), look, tw.Collider.box(width, height))


@game.start
def build_room(world: tw.World) -> None:
    wall(world, WIDTH / 2, FLOOR + 100, WIDTH, 200)
    wall(world, WIDTH / 2, -100, WIDTH, 200)
    for x in (-100, WIDTH + 100):
        wall(world, x, HEIGHT / 2, 200, HEIGHT + 400)
    for row in range(9):
        for column in range(9 - row):
            box(world, 470 + 27 * column + 13.5 * row, FLOOR - 13 - 26 * row, 26, 26)


@game.start
def build_toys(world: tw.World) -> None:
    wrecker = ball(world, 380, 420, 30, density=6)
    world.spawn(tw.physics.distance(None, wrecker, (380, 60), limits=(0, 360)))

    plank = box(world, 840, FLOOR - 34, 200, 8)
    wall(world, 840, FLOOR - 12, 10, 24)
    world.spawn(tw.physics.revolute(None, plank))
    ball(world, 770, FLOOR - 60, 12)

    links: list[tw.Entity] = []
    for link in range(10):
        piece = box(world, 700 + 24 * link, 200, 24, 8)
        world.spawn(
            tw.physics.revolute(links[-1] if links else None, piece, (688 + 24 * link, 200))
        )
        links.append(piece)
    world.spawn(tw.physics.revolute(None, links[-1], (928, 200)))
    box(world, 810, 150, 24, 24)

    car = box(world, 150, FLOOR - 36, 90, 20)
    for x in (120, 180):
        axle = tw.physics.wheel(car, ball(world, x, FLOOR - 16, 16), strength=30_000)
        world.spawn(axle, Driven())


def hand_of(world: tw.World, player: int) -> tw.Entity | None:
    if player == 0:
        return world[Sandbox].hand
    return next((joint for joint, own in world.each(tw.Entity, Hand) if own.player == player), None)


@game.system(phase="intent")
def drag(world: tw.World, sandbox: Sandbox) -> None:
    # Also those who have left, whose buttons have come up.
    for seat in tw.net.seats(world):
        controls, hand = world.input[seat.player], hand_of(world, seat.player)
        at = controls.pointer.x, controls.pointer.y
        if hand and not controls.held("grab"):
            hand.destroy()
            hand = None
        if hand:
            hand[tw.Joint].ax, hand[tw.Joint].ay = at
        elif controls.pressed("grab"):
            hand = grab(world, seat.player, at)
        if seat.player == 0:
            sandbox.hand = hand


def grab(world: tw.World, player: int, at: tuple[float, float]) -> tw.Entity | None:
    for hit in tw.physics.overlap_point(world, at):
        if hit.entity.has(tw.Body) and (weight := tw.physics.mass_of(hit.entity)):
            grip = tw.physics.drag(hit.entity, at, strength=20_000 * weight.mass)
            return world.spawn(grip, Hand(player)) if player else world.spawn(grip)
    return None


@game.system(phase="intent")
def play(world: tw.World, sandbox: Sandbox) -> None:
    throttle = 0.0
    for player in tw.net.players(world):
        controls = world.input[player]
        x = tw.math.clamp(controls.pointer.x, 20, WIDTH - 20)
        y = tw.math.clamp(controls.pointer.y, 20, FLOOR - 20)
        if world.count(tw.Body) < BODIES_MAX:
            if controls.repeated("box"):
                box(world, x, y, world.random.uniform(18, 44), world.random.uniform(18, 44))
            if controls.repeated("ball"):
                ball(world, x, y, world.random.uniform(8, 20))
        if controls.pressed("blast"):
            blast(world, x, y)
        sandbox.shows_outlines ^= controls.pressed("outlines")
        throttle += controls.axis("drive")
    for _, axle in world.each(Driven, tw.Joint):
        axle.motor_speed = 16 * tw.math.clamp(throttle, -1, 1)


def blast(world: tw.World, x: float, y: float) -> None:
    for hit in tw.physics.overlap(world, tw.Collider.circle(140), (x, y)):
        if hit.entity.has(tw.Body):
            pos = hit.entity[tw.Pos]
            push = 300 / max(tw.math.hypot(pos.x - x, pos.y - y), 1)
            tw.physics.apply_impulse(hit.entity, push * (pos.x - x), push * (pos.y - y))


@game.system
def thud(world: tw.World) -> None:
    hits = tw.physics.contacts(world, phase="begin")
    if len(hits) and (hardest := float(hits.impulse.max())) > 60:
        world.beep(90, 0.04, gain=min(hardest / 1500, 0.5))


@game.draw
def show(screen: tw.Screen, world: tw.World, sandbox: Sandbox) -> None:
    with screen.in_world():
        for joint in world.each(tw.Joint):
            if joint.a is None and joint.b and joint.b.alive and joint.limited:
                end = joint.b[tw.Pos]
                screen.line((joint.ax, joint.ay), (end.x, end.y), "#8891a8", width=2)
    if sandbox.shows_outlines:
        tw.physics.draw(screen, world)
    rewinding = "" if tw.net.is_online(world) else " Hold Backspace to rewind."
    screen.text(HELP + rewinding, (WIDTH / 2, 16), 14, "#aab2c8", "center")


@game.draw
def other_pointers(screen: tw.Screen, world: tw.World) -> None:
    if not tw.net.is_online(world):
        return
    for player in tw.net.players(world):
        pointer = world.input[player].pointer
        if player != screen.net.player and pointer.inside:
            with screen.in_world():
                screen.circle((pointer.x, pointer.y), 7, "white", outline=2)
                name = tw.net.name(world, player)
                screen.text(name, (pointer.x + 12, pointer.y), 14, "white", "left")


@game.autopilot
def pilot(world: tw.World, player: int) -> dict[str, object]:
    return stir_the_heap(world, player) if player else swing_the_ball(world)


def stir_the_heap(world: tw.World, player: int) -> dict[str, object]:
    """Take a box from the bottom, lift it and let it fall, then drop a ball after it."""
    beat = (world.tick - 20 * player) % 240
    lift = tw.math.clamp((beat - 20) / 80, 0, 1)
    return {
        "pointer": (497 + 54 * player + 60 * lift, FLOOR - 13 - 300 * lift),
        "grab": 10 < beat < 130,
        "ball": beat == 160,
    }


def swing_the_ball(world: tw.World) -> dict[str, object]:
    """Haul the ball back and let it go, drop some things, and drive into the heap."""
    tick = world.tick
    haul = min(max(tick - 10, 0) / 60, 1)
    pointer = (380 - 300 * haul, 420 - 280 * haul) if tick < 110 else (640 + 2 * (tick % 90), 90)
    return {
        "pointer": pointer,
        "grab": 5 < tick < 110,
        "box": 200 < tick < 400 and tick % 30 == 0,
        "ball": 200 < tick < 400 and tick % 30 == 15,
        "drive": tick > 300,
    }


if __name__ == "__main__":
    game.run()
