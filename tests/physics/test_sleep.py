"""What sleeps, what wakes it, and what does not."""

import pytest
from physics.kit import GRAVITY, body, floor, make_world, run

import tickwork as tw
from tickwork.kernel.systems.physics import system


class Stack:
    """Three crates asleep on a kinematic lift, and one far off on the floor."""

    def __init__(self, **settings):
        self.world = world = make_world(**settings)
        self.floor = floor(world)
        self.lift = body(world, 0, -1.5, tw.Collider.box(8, 1), kind="kinematic")
        self.crates = [body(world, 0, -2.5 - level) for level in range(3)]
        self.low, _, self.top = self.crates
        self.joint = world.spawn(tw.physics.distance(None, self.top, (0, -9), limits=(0, 9)))
        self.ghost = body(world, -3, -2.5, tw.Collider.box(1, 1, mask=2), gravity_scale=0)
        self.far = body(world, 50, -0.5)
        run(world, 90)

    def asleep(self):
        return [crate[tw.Body].asleep for crate in self.crates]

    def wall(self, x, y, **options):
        self.world.spawn(tw.Pos(x, y), tw.Collider.box(1, 1, **options))


def put(row, **fields):
    for name, value in fields.items():
        setattr(row, name, value)


def put_back(stack):
    stack.top[tw.Body].vx = 5
    system.space_of(stack.world)
    stack.top[tw.Body].vx = -0.0


WAKING = {
    "hit": lambda s: body(s.world, -1.5, -4.5, vx=10),
    "impulse": lambda s: tw.physics.apply_impulse(s.top, 0.01, 0),
    "force": lambda s: tw.physics.apply_force(s.top, 0.01, 0),
    "torque": lambda s: put(s.top[tw.Body], torque=0.01),
    "velocity": lambda s: put(s.top[tw.Body], vx=0.01),
    "teleport": lambda s: put(s.top[tw.Pos], x=0.1),
    "reshaped": lambda s: s.top.add(tw.Collider.circle(0.5)),
    "another collider": lambda s: s.world.spawn(tw.Collider.circle(0.2, body=s.top)),
    "support changed": lambda s: put(s.lift[tw.Collider], friction=0),
    "support filtered": lambda s: put(s.lift[tw.Collider], mask=0),
    "support moved": lambda s: put(s.lift[tw.Pos], x=20),
    "support destroyed": lambda s: s.lift.destroy(),
    "support starts": lambda s: put(s.lift[tw.Body], vx=0.01),
    "support falls": lambda s: put(s.lift[tw.Body], kind="dynamic"),
    "wall": lambda s: s.wall(0.95, -3.5),
    "pusher": lambda s: body(s.world, -1.5, -3.5, kind="kinematic", vx=5),
    "joint made": lambda s: s.world.spawn(tw.physics.revolute(None, s.low)),
    "joint changed": lambda s: put(s.joint[tw.Joint], upper=8),
    "joint destroyed": lambda s: s.joint.destroy(),
    "cleared": lambda s: put(s.low[tw.Body], asleep=False),
    "forbidden": lambda s: put(s.low[tw.Body], can_sleep=False),
}
HARMLESS = {
    "far wall": lambda s: s.wall(-30, -0.5),
    "far floor": lambda s: put(s.floor[tw.Collider], friction=0.1),
    "far body": lambda s: body(s.world, 3, -2.6),
    "passing sensor": lambda s: body(s.world, -2, -3, tw.Collider.circle(1, sensor=True), vx=20),
    "still sensor": lambda s: s.wall(0, -3, sensor=True),
    "wall it cannot meet": lambda s: s.wall(0, -3, category=2, mask=2),
    "body it cannot meet": lambda s: put(s.ghost[tw.Body], vx=20),
    "another table": lambda s: s.top.add(tw.Box(1, 1)),
    "undone": put_back,
    "same gravity": lambda s: s.world.spawn(tw.Gravity(0, GRAVITY)),
}


@pytest.mark.parametrize("is_cold", [False, True])
@pytest.mark.parametrize("name", [*WAKING, *HARMLESS])
def test_what_wakes_a_stack_wakes_it_all_and_no_other(name, is_cold):
    stack = Stack()
    assert all(stack.asleep())
    (WAKING | HARMLESS)[name](stack)
    if is_cold:
        system.load().forget(stack.world)
    run(stack.world, 12)
    assert stack.asleep() == [name in HARMLESS] * 3
    assert stack.far[tw.Body].asleep == (name != "far floor")


def test_those_above_fall_when_a_crate_is_destroyed_though_its_slot_is_used_again():
    stack = Stack()
    stack.low.destroy()
    stack.world.hash()
    newcomer = body(stack.world, -20, -5)
    run(stack.world, 120)
    assert stack.top[tw.Pos].y == pytest.approx(-3.5, abs=0.03)
    assert newcomer[tw.Pos].y == pytest.approx(-0.5, abs=0.03)


def test_a_change_of_gravity_wakes_everything():
    stack = Stack()
    holder = stack.world.spawn(tw.Gravity(0, 0))
    shapeless = stack.world.spawn(tw.Pos(0, -50), tw.Body())
    run(stack.world, 90)
    sleepers = stack.far, shapeless
    assert all(entity[tw.Body].asleep for entity in sleepers)
    holder[tw.Gravity].y = -GRAVITY
    stack.world.step()
    assert max(entity[tw.Body].vy for entity in sleepers) < 0


def test_a_stack_sleeps_as_one_and_wakes_with_its_impulses():
    world = make_world()
    ground, crates = floor(world), [body(world, 0, -0.5 - level) for level in range(8)]
    for _ in range(200):
        world.step()
        assert len({crate[tw.Body].asleep for crate in crates}) == 1
    assert crates[0][tw.Body].asleep
    crates[0][tw.Body].asleep = False
    world.step()
    (contact,) = tw.physics.contacts(world, ground)
    assert contact.impulse == pytest.approx(8 * GRAVITY * world.dt, rel=0.02)
    assert max(abs(crate[tw.Body].vy) for crate in crates) < 0.01


def test_one_that_cannot_sleep_keeps_its_island_awake():
    stack = Stack()
    stack.top[tw.Body].can_sleep = False
    run(stack.world, 90)
    assert not any(stack.asleep())
    stack.top[tw.Body].can_sleep = True
    run(stack.world, 40)
    assert all(stack.asleep())


def test_a_game_without_sleep_has_none_and_wakes_those_of_a_save():
    sleepless = Stack(sleep=False)
    assert not any(sleepless.asleep())
    sleepless.world.restore(Stack().world.snapshot())
    sleepless.world.step()
    assert not any(sleepless.asleep())


def test_a_slow_lift_keeps_its_load_awake():
    stack = Stack()
    stack.lift[tw.Body].vy = -0.01
    run(stack.world, 120)
    assert not any(stack.asleep())


def test_a_sleeping_world_s_tick_changes_no_column():
    stack = Stack()
    stack.lift[tw.Body].kind = "static"
    stack.world.spawn(tw.Gravity(0, GRAVITY))
    run(stack.world, 60)
    before = stack.world.snapshot()
    stack.world.step()
    after = stack.world.snapshot()
    assert all(a is b for a, b in zip(before.arrays(), after.arrays(), strict=True))
    assert before.stores == after.stores


def test_a_fast_bat_does_not_pass_a_sleeping_ball():
    world = make_world()
    floor(world)
    ball = body(world, 0, -0.1, tw.Collider.circle(0.1))
    run(world, 60)
    assert ball[tw.Body].asleep
    bat = body(world, -3.5, -0.3, tw.Collider.box(0.1, 0.5), kind="kinematic", vx=60)
    run(world, 8)
    assert ball[tw.Pos].x > bat[tw.Pos].x


def test_the_contacts_of_some_sleepers_are_those_of_them_among_all():
    world = make_world()
    ground = floor(world, 2000)
    crates = [body(world, 2 * (n // 2), -0.5 - n % 2) for n in range(600)]
    crates[3].add(tw.Box(1, 1))
    run(world, 90)
    everything = list(tw.physics.contacts(world))
    assert crates[3][tw.Body].asleep and len(everything) == 600
    for side, entity in ((crates[2], crates[2]), (tw.Box, crates[3]), (ground, ground)):
        wanted = [{each.a, each.b} for each in everything if entity in (each.a, each.b)]
        assert [{each.a, each.b} for each in tw.physics.contacts(world, side)] == wanted
