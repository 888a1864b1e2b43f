import math
from itertools import pairwise

import numpy as np
import pytest
from physics.kit import body, floor, make_world, run

import tickwork as tw
from tickwork.content.files import Content
from tickwork.hosts.authoring.loading import load_content
from tickwork.kernel.systems.physics import stepping

C, approx = tw.Collider, pytest.approx


class Stage:
    """Takes and gives metres, whatever the world's unit. The hero is a metre tall."""

    def __init__(self, shape="box", meter=1):
        self.world, self.m = make_world((0, 10 * meter), meter), meter
        self.shape = {
            "box": C.box(0.6 * meter, meter),
            "capsule": C.capsule(0.6 * meter, meter),
            "circle": C.circle(0.5 * meter),
        }[shape]
        self.half = 0.5 if shape == "circle" else 0.3

    def block(self, left, top, right, bottom, *more, **options):
        m = self.m
        place = tw.Pos(m * (left + right) / 2, m * (top + bottom) / 2)
        return self.world.spawn(
            place, C.box(m * (right - left), m * (bottom - top), **options), *more
        )

    def lift(self, *sides, vx=0, vy=0, spin=0, **options):
        moving = tw.Body(kind="kinematic", vx=vx * self.m, vy=vy * self.m, spin=spin)
        return self.block(*sides, moving, **options)

    def ground(self, *points):
        outline = [*points, (points[-1][0], 50), (points[0][0], 50)]
        return self.world.spawn(tw.Pos(), C.terrain([np.array(outline) * self.m]))

    def enter(self, x=0, feet=0, ticks=2, **fields):
        place = tw.Pos(x * self.m, (feet - 0.5) * self.m)
        self.hero = self.world.spawn(place, self.shape, tw.Character(**fields))
        run(self.world, ticks)

    def go(self, speed, ticks):
        """Returns x, feet and on_floor for each tick."""
        rows = []
        for _ in range(ticks):
            self.it.vx = speed * self.m
            self.world.step()
            rows.append((self.x, self.feet, self.it.on_floor))
        return np.array(rows).T

    it = property(lambda self: self.hero[tw.Character])
    x = property(lambda self: self.hero[tw.Pos].x / self.m)
    feet = property(lambda self: self.hero[tw.Pos].y / self.m + 0.5)


@pytest.fixture(params=[("box", 1), ("box", 32), ("capsule", 32), ("circle", 1)], ids=str)
def stage(request):
    return Stage(*request.param)


def test_it_lands_jumps_and_meets_walls_and_ceilings(stage):
    ground = stage.block(-9, 0, 9, 1)
    stage.block(3, -9, 4, 0)
    stage.block(2, -3, 3, -1.5)
    stage.enter(feet=-2, ticks=60)
    it = stage.it
    assert (it.on_floor, it.floor, it.vy, it.floor_normal_y) == (True, ground, 0, -1)
    assert stage.feet == approx(0, abs=1e-5)
    stage.it.vy = -5 * stage.m
    assert stage.go(0, 70)[1].min() == approx(-1.25, abs=1e-3)
    stage.go(4, 60)
    assert (stage.it.on_wall, stage.it.wall_normal_x, stage.it.vx) == (True, -1, 0)
    assert stage.x == approx(3 - stage.half, abs=1e-4)
    stage.it.vy = -60 * stage.m
    stage.go(4, 1)
    assert stage.it.on_ceiling and stage.it.vy == 0 and stage.feet == approx(-0.5, abs=1e-4)


def test_seams_and_a_corridor_of_its_own_height_do_not_slow_it(stage):
    for n in range(-2, 24):
        stage.block(n / 2, 0, n / 2 + 0.5, 0.5)
        stage.block(n / 2 + 3, -1.5, n / 2 + 3.5, -1)
        stage.block(-2, -n / 2 - 0.5, -1, -n / 2)
    stage.enter()
    x, feet, on_floor = stage.go(5, 120)
    assert np.diff(x) == approx(5 / 60, abs=1e-5) and abs(feet).max() < 1e-5 and on_floor.all()
    stage.go(-6, 120)
    stage.it.vy = -10 * stage.m
    assert stage.go(-6, 125)[1].min() == approx(-5, abs=1e-3) and stage.it.on_floor


@pytest.mark.parametrize("speed", [3, 15])
def test_it_keeps_to_a_hill_at_full_speed_and_stands_still_on_it(stage, speed):
    stage.ground((-9, 0), (1, 0), (5, -4), (9, 0), (30, 0))
    stage.enter()
    x, feet, on_floor = stage.go(speed, 240 // speed)
    assert np.hypot(x[-1] - x[-2], feet[-1] - feet[-2]) == approx(speed / 60, rel=1e-3)
    assert stage.it.floor_normal_x == approx(-math.sqrt(0.5))
    resting = stage.go(0, 30)
    assert (resting == resting[:, :1]).all() and resting[0, 0] == x[-1]
    assert on_floor.all() and stage.go(speed, 720 // speed)[2].all() and stage.x > 11


def test_a_steep_slope_is_a_wall_and_two_hold_it_up(stage):
    stage.ground((-9, 0), (1, 0), (4, -6), (7, 0), (10, -6))
    stage.enter()
    assert stage.go(5, 60)[1].min() > -0.01 and stage.it.on_wall and stage.it.on_floor
    stage.it.vy = -4 * stage.m
    assert stage.go(5, 90)[1].min() > -0.81 and stage.feet > -0.01
    stage.enter(6, -4, ticks=90)
    assert stage.go(0, 9)[2].all() and stage.x == approx(7, abs=0.02)
    stage.block(9.5, -9, 12, 0)
    stage.block(7.5, -9, 8, -2)
    stage.enter(8.7, -8, ticks=90)
    assert stage.go(0, 9)[2].all() and stage.x == approx(8 + stage.half, abs=0.01)


@pytest.mark.parametrize("speed", [1, 6])
@pytest.mark.parametrize("joined", [False, True])
def test_stairs_up_and_down_but_no_higher_ledge(stage, speed, joined):
    treads = [(-9, 0), (1, -0.25), (1.5, -0.5), (2, -0.75), (3, -1.05), (9, 0)]
    spans = [(x, y, end) for (x, y), (end, _) in pairwise(treads)]
    if joined:
        stage.ground(*(point for x, y, end in spans for point in ((x, y), (end, y))))
    for x, y, end in spans * (not joined):
        stage.block(x, y, end, 1)
    stage.enter()
    assert stage.go(speed, int(220 / speed))[2].all()
    assert stage.feet == approx(-0.75, abs=1e-3) and stage.it.on_wall and stage.x > 2.4
    assert stage.go(-speed, int(220 / speed))[2].all() and stage.feet == approx(0, abs=1e-3)


@pytest.mark.parametrize("thin", [False, True])
def test_one_way_floors(stage, thin):
    stage.block(-9, 0, 9, 1)
    if thin:
        stage.world.spawn(
            tw.Pos(), C.chain(np.array([(1, -0.8), (4, -0.8)]) * stage.m, one_way=True)
        )
    else:
        stage.block(1, -0.8, 4, -0.5, one_way=True)
    stage.enter()
    stage.go(2, 60)
    stage.it.vy = -5 * stage.m
    stage.go(0, 70)
    assert (stage.x, stage.feet) == approx((2, -0.8), abs=1e-4)
    stage.it.drop = True
    stage.go(0, 40)
    assert stage.feet == approx(0, abs=1e-4) and not stage.it.drop


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("velocity", [(0, -4), (0, 20), (3, 0), (-9, -30)])
def test_a_platform_carries_it_exactly_on_its_very_edge(stage, velocity, one_way):
    lift = stage.lift(-2, 0, 0, 0.2, one_way=one_way)
    start = 0.28 if stage.shape.shape.name == "box" else 0
    stage.enter(start)
    for sign in (1, -1):
        lift[tw.Body].vx, lift[tw.Body].vy = (sign * speed * stage.m for speed in velocity)
        for _ in range(12):
            stage.world.step()
            place = lift[tw.Pos].x / stage.m + 1 + start, lift[tw.Pos].y / stage.m - 0.1
            assert (stage.x, stage.feet) == approx(place, abs=1e-4) and stage.it.floor == lift


def test_a_turning_platform_and_one_that_the_game_places(stage):
    plank = stage.lift(-4, 0, 4, 0.2)
    stage.enter(3)
    plank[tw.Body].spin = 0.3
    assert stage.go(0, 100)[2].all()
    assert stage.it.floor_normal_x == approx(math.sin(plank[tw.Body].angle), abs=1e-4)
    assert math.hypot(stage.x, stage.feet) == approx(3, abs=0.15)
    shelf = stage.block(20, 0, 22, 1)
    stage.enter(21)
    shelf[tw.Pos].x += 3 * stage.m
    shelf[tw.Pos].y -= 2 * stage.m
    assert stage.go(0, 1)[:, 0] == approx((24, -2, 1), abs=1e-4)


@pytest.mark.parametrize("speed", [2, 90])
def test_a_rising_one_way_platform_catches_it(stage, speed):
    lift = stage.lift(-1, 3, 1, 3.1, vy=-speed, one_way=True)
    stage.enter(ticks=60)
    assert stage.it.floor == lift
    assert stage.feet == approx(lift[tw.Pos].y / stage.m - 0.05, abs=1e-3)


@pytest.mark.parametrize("speed", [2, 120])
def test_a_kinematic_body_pushes_it_but_not_through_a_wall(stage, speed):
    stage.block(-9, 0, 19, 1)
    stage.block(6, -9, 6.01, 0)
    stage.enter()
    ram = stage.lift(-3, -3, -2, 0, vx=speed)
    stage.go(0, 360 // speed)
    assert stage.x == approx(ram[tw.Pos].x / stage.m + 0.5 + stage.half, abs=1e-3)
    was_crushed = False
    for _ in range(120 // speed + 1):
        stage.world.step()
        was_crushed |= stage.it.crushed
    assert stage.x < 6 and was_crushed


@pytest.mark.parametrize("depth", [0.2, 0.8, 7])
def test_it_gets_out_of_the_ground(stage, depth):
    stage.ground((-30, 0), (30, 0))
    stage.block(40, 0, 80, 30)
    for x in (0, 60):
        stage.enter(x, depth)
        assert (stage.x, stage.feet, stage.it.on_floor) == approx((x, 0, True), abs=1e-3)


@pytest.mark.parametrize("speed", [50, 1e4, 1e9])
def test_no_speed_takes_it_out_of_a_thin_room(stage, speed):
    corners = np.array([(-3, -3), (2, -4), (4, 1), (0, 3), (-3, 2)]) * stage.m
    stage.world.spawn(tw.Pos(), C.chain(corners, loop=True))
    stage.enter()
    for vx, vy in np.random.default_rng(0).normal(0, speed * stage.m, (100, 2)).tolist():
        stage.it.vx, stage.it.vy = vx, vy
        stage.world.step()
        assert -3 < stage.x < 4 and -3 < stage.feet < 3.01 and not stage.it.crushed


def test_crates_sensors_and_other_characters(stage):
    stage.block(-30, 0, 30, 1)
    light = stage.block(1, -1, 2, 0, tw.Body())
    heavy = stage.block(-3, -1, -2, 0, tw.Body(mass=50))
    gate = stage.block(3, -2, 3.2, 0, sensor=True)
    stage.enter(ticks=60)
    assert light[tw.Body].asleep
    entered = 0
    for _ in range(180):
        stage.go(2, 1)
        entered += len(tw.physics.contacts(stage.world, stage.hero, gate, phase="begin"))
    assert entered == 1 and stage.x > 5 and light[tw.Pos].x / stage.m > stage.x + 0.7
    stage.go(-6, 120)
    assert heavy[tw.Pos].x / stage.m == approx(-2.5, abs=0.02) and stage.it.on_wall
    first, stage.it.vx = stage.hero, 0
    stage.enter(-2.5, -2, ticks=120)
    assert stage.it.floor == heavy and heavy[tw.Body].asleep
    stage.enter(2)
    stage.go(-3, 90)
    assert stage.x == approx(first[tw.Pos].x / stage.m + 2 * stage.half, abs=0.01)
    hat = stage.block(stage.x - 0.2, -3, stage.x + 0.2, -2.6, tw.Body())
    stage.go(0, 45)
    assert hat[tw.Pos].y / stage.m == approx(-1.2, abs=0.03) and stage.feet == approx(0, abs=1e-4)


def test_it_rides_a_crate_on_a_lift(stage):
    lift, crate = stage.lift(-3, 0, 3, 1), stage.block(-0.5, -1, 0.5, 0, tw.Body())
    stage.enter(0, -1, ticks=40)
    lift[tw.Body].vy = -3 * stage.m
    assert stage.go(0, 60)[2].all() and stage.it.floor == crate
    assert (stage.x, stage.feet) == approx((0, -4), abs=0.02)


def test_it_never_stands_on_a_seam_of_a_wall(stage):
    for n in range(40):
        stage.block(1, n / 4, 2, n / 4 + 0.25)
    random = np.random.default_rng(1)
    stage.enter()
    for _ in range(300):
        pos = stage.hero[tw.Pos]
        pos.x = (1 - stage.half - random.choice((0, 0.1)) * random.random()) * stage.m
        pos.y, stage.it.vy = (3 + random.uniform(-0.01, 0.01)) * stage.m, 0
        assert not stage.go(random.uniform(0, 8), 1)[2].any()


def test_with_no_gravity_all_is_wall():
    world = make_world(gravity=(0, 0))
    floor(world)
    hero = world.spawn(tw.Pos(0, -0.98), C.circle(0.5), tw.Character(vx=3, vy=3))
    run(world, 10)
    assert hero[tw.Character].on_wall
    run(world, 50)
    assert (hero[tw.Pos].x, hero[tw.Pos].y) == approx((3, -0.5), abs=1e-4)
    assert not hero[tw.Character].on_floor


def across_two_tiles(stage):
    for n in (3, -1, 0, 2, -2, 1, -3):
        stage.block(n, 0, n + 1, 1)


def on_a_platform(stage):
    stage.lift(-4, 0, 4, 1, vx=1, vy=-1, spin=0.1, one_way=True)


def on_what_was_just_put_there(stage):
    shelf = stage.block(50, 0, 58, 1)
    run(stage.world, 3)
    shelf[tw.Pos].x = 0
    body(stage.world, 1.5, -0.5)


@pytest.mark.parametrize("build", [across_two_tiles, on_a_platform, on_what_was_just_put_there])
def test_a_save_at_any_tick_continues_identically(build, tmp_path):
    stage = Stage()
    build(stage)
    stage.enter(-0.8, ticks=0)
    stage.enter(ticks=0)
    world, game = stage.world, stage.world.blueprint

    def tick(world):
        for it in world.each(tw.Character):
            it.vx = (0, 2, -1)[world.tick // 15 % 3]
            it.vy -= 2 * (world.tick == 25)
        world.step()
        return world.hash()

    snapshots, hashes = [], []
    for n in range(60):
        snapshots.append(world.snapshot())
        if n % 10 == 0:
            game.save(world, tmp_path / f"{n}.save")
        hashes.append(tick(world))
    assert stage.it.on_floor
    for n in reversed(range(60)):
        world.restore(snapshots[n])
        assert tick(world) == hashes[n]
    for n in range(1, 60):
        stepping.forget(world)
        assert tick(world) == hashes[n]
    for n in range(0, 60, 10):
        loaded = game.load(tmp_path / f"{n}.save")
        assert [tick(loaded) for _ in hashes[n:]] == hashes[n:]


@pytest.mark.parametrize("shape", [C.box(12, 24), C.capsule(12, 24)])
def test_it_crosses_a_tiled_map(shape):
    tiles = (
        '<object width="16" height="16"/>',
        '<object><polygon points="0,16 16,0 16,16"/></object>',
    )
    down = 2**31 + 2
    rows = [
        [0] * 11 + [1],
        [0, 0, 0, 2, 1, down, 0, 0, 0, 0, 0, 1],
        [0, 0, 2, 1, 1, 1, down, 0, 0, 0, 0, 1],
        [1] * 12,
    ]
    text = f"""<map orientation="orthogonal" width="12" height="4" tilewidth="16" tileheight="16">
    <tileset firstgid="1" name="land" tilewidth="16" tileheight="16">
    <image source="land.png" width="32" height="16"/>
    {"".join(f'<tile id="{n}"><objectgroup>{t}</objectgroup></tile>' for n, t in enumerate(tiles))}
    </tileset><layer name="ground" width="12" height="4">
    <data encoding="csv">{",".join(str(gid) for row in rows for gid in row)}</data></layer></map>"""
    main = b"import tickwork as tw\ngame = tw.Game('hill')\ngame.physics((0, 900))"
    world = load_content(
        Content(None, {"main.py": main, "maps/m.tmx": text.encode()}), "main.py"
    ).world()
    tw.physics.spawn_map(world, "m")
    hero, heights = world.spawn(tw.Pos(10, 36), shape, tw.Character()), []
    for _ in range(120):
        hero[tw.Character].vx = 120
        world.step()
        assert hero[tw.Character].on_floor
        heights.append(hero[tw.Pos].y)
    assert (hero[tw.Pos].x, heights[-1], min(heights)) == approx((170, 36, 4), abs=1e-3)


@pytest.mark.parametrize(
    "parts",
    [
        [tw.Character()],
        [tw.Character(), C.box(1, 1), tw.Body()],
        [tw.Character(), C.chain([(0, 0), (1, 1)])],
        [tw.Character(vx=math.nan), C.box(1, 1)],
        [tw.Character(slope_max=45), C.box(1, 1)],
        [tw.Character(step_meters=-1), C.box(1, 1)],
        [tw.Character(foothold=(0, 0, math.inf, 0)), C.box(1, 1)],
    ],
)
def test_a_bad_character_is_refused(parts):
    world = make_world()
    world.spawn(tw.Pos(), *parts)
    with pytest.raises(tw.WorldError, match="its Character needs"):
        world.step()
