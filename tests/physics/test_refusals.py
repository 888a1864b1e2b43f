"""Bad input is refused by name, or harms nothing else."""

import math
from random import Random

import numpy as np
import pytest
from physics.kit import body, floor, make_world, run

import tickwork as tw
from tickwork.kernel.component import fields_of
from tickwork.kernel.systems.physics import stored, system

VALUES = (math.nan, math.inf, -math.inf, 3e38, 9e29, -9e17, 9e8, 9e6, -1.0, 0.0, 2e-6, 1e-44)
FIELDS = [
    (component, field.name)
    for component in (tw.Pos, tw.Body, tw.Collider, tw.Joint, tw.Gravity)
    for field in fields_of(component)
    if field.codec.kind == "float"
]


def is_finite(world):
    columns = [column for table in world.snapshot().tables.values() for column in table.items()]
    moved = ("Pos.x", "Pos.y", "Body.vx", "Body.vy", "Body.spin", "Body.angle")
    found = tw.physics.contacts(world)
    arrays = [found.impulse, found.x, found.y, found.normal_x, found.normal_y]
    return all(np.isfinite(a).all() for a in arrays + [c for key, c in columns if key in moved])


def by_row(world, entity, component, name, value):
    setattr(entity[component], name, value)


def by_column(world, entity, component, name, value):
    (columns,) = world.query(component, write=[component])
    values = list(getattr(columns, name))
    values[list(columns.entities()).index(entity)] = value
    setattr(columns, name, values)


def by_constructor(world, entity, component, name, value):
    given = {field.name: getattr(entity[component], field.name) for field in fields_of(component)}
    entity.add(component(**given | {name: value}))


def by_order(world, entity, component, name, value):
    return [tw.orders.SetFields(entity.id, component.__name__, {name: value})]


@pytest.mark.parametrize(("component", "name"), FIELDS, ids=lambda x: getattr(x, "__name__", x))
def test_any_number_in_any_field_is_refused_or_contained(component, name):
    world = make_world()
    floor(world)
    shape = tw.Collider.polygon([(-1, 0.5), (0, -1), (1, 0.5)])
    victim = body(world, 0, -0.5, shape if name == "points" else None, vx=2, vy=3, mass=1e-9)
    neighbour = body(world, 1, -0.5)
    joint = world.spawn(tw.physics.wheel(neighbour, victim, limits=(-1, 1), motor_speed=1))
    holder = world.spawn(tw.Gravity(0, 10))
    # On a floor of its own, which nothing can reach.
    floor(world, category=2, mask=2)
    bystander = body(world, 50, -0.5, tw.Collider.box(1, 1, category=2, mask=2), vx=5)
    saved = world.snapshot()
    run(world, 4)
    sound, slid = world.hash(), bystander[tw.Pos].x
    entity = {tw.Joint: joint, tw.Gravity: holder}.get(component, victim)
    ways = (by_row, by_column, by_constructor, by_order)
    # Each field meets every value and every way, and four fields in a row meet every pair.
    for number, value in enumerate(VALUES, FIELDS.index((component, name))):
        world.restore(saved)
        way = ways[number % len(ways)]
        given = {"impulses": (value,) * 6, "points": (value, 0, 0, -1, 1, 1)}.get(name, value)
        try:
            world.step(way(world, entity, component, name, given) or ())
        except tw.WorldError as error:
            assert repr(entity).strip("<>") in str(error)
            assert component.__name__ in str(error) or name == "angle"
            continue
        assert value == value or name == "impulses"
        for _ in range(3):
            assert is_finite(world), value
            system.load().forget(world)
            world.step()
        assert component is tw.Gravity or bystander[tw.Pos].x == slid, value
    world.restore(saved)
    run(world, 4)
    assert world.hash() == sound


@pytest.mark.parametrize(
    ("components", "cause"),
    [
        ((tw.Body(),), "no Pos"),
        ((tw.Collider.box(1, 1),), "no Pos"),
        ((tw.Pos(0, 0), tw.Collider()), "size"),
        ((tw.Pos(0, 0), tw.Collider("circle")), "size"),
        ((tw.Pos(0, 0), tw.Collider("polygon")), "different points"),
        ((tw.Pos(0, 0), tw.Collider("polygon", points=(0, 0, 1, 1, 2, 2))), "one line"),
        ((tw.Pos(0, 0), tw.Collider("chain", points=(0, 0, 1))), "x and y in turn"),
        ((tw.Pos(0, 0), tw.Collider("tiles", 1, 1, data=b"junk")), "tiles"),
        ((tw.Pos(0, 0), tw.Collider("terrain")), "terrain"),
        ((tw.Pos(0, 0), tw.Body(), tw.Collider.chain([(0, 0), (1, 0)])), "cannot be dynamic"),
        ((tw.Joint("weld", None, None),), "two different ends"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(components, cause):
    world = make_world()
    floor(world)
    world.spawn(*components)
    with pytest.raises(tw.WorldError, match=f"entity 1v1: .*{cause}"):
        world.step()


def test_a_collider_that_is_its_own_body_still_needs_a_pos():
    world = make_world()
    entity = world.spawn(tw.Collider.box(1, 1))
    entity[tw.Collider].body = entity
    with pytest.raises(tw.WorldError, match="no Pos"):
        world.step()


@pytest.mark.parametrize("owner", [None, 7, 1 << 32 | 500, 1 << 32 | 2**31, 9 << 32, -1])
def test_colliders_and_joints_go_with_a_body_that_is_dead_or_never_was(owner):
    world = make_world()
    crate, gone = body(world, 0, 0), body(world, 5, 0)
    end = gone if owner is None else world.entity(owner)
    orphans = (
        world.spawn(tw.Collider.box(9, 9, body=end)),
        world.spawn(tw.Joint("weld", end, crate)),
    )
    gone.destroy()
    world.step()
    assert not any(orphan.alive for orphan in orphans)
    assert crate[tw.Body].vy == pytest.approx(10 * world.dt)


def test_colliders_and_joints_wait_for_a_body():
    world = make_world()
    crate, bare = body(world, 0, 0), world.spawn(tw.Pos(0, 0))
    world.spawn(tw.Collider.box(9, 9, body=bare))
    world.spawn(tw.Joint("weld", bare, crate))
    run(world, 30)
    assert crate[tw.Pos].y > 1
    bare.add(tw.Body("static"))
    run(world, 30)
    assert crate[tw.Pos].y == pytest.approx(0, abs=0.01)


@pytest.mark.filterwarnings("ignore:invalid value")
def test_damage_to_the_store_is_contained():
    world, random = make_world(), Random(1)
    ground = floor(world, reports=True)
    for number in range(12):
        body(world, 2 * (number // 2), -0.5 - number % 2, can_sleep=number > 3)
    run(world, 60)
    saved = world.snapshot()
    for _ in range(150):
        world.restore(saved)
        store = world.stores[stored.STORE]
        for key, data in list(store.tables.items()):
            damaged = bytearray(data[: random.choice((None, None, -3))] * random.choice((1, 1, 3)))
            for _ in range(random.choice((0, 1, 20))):
                damaged[random.randrange(len(damaged))] = random.choice((0, 1, 0x70, 0x7F, 0xFF))
            store.write({random.choice((key, key, key, key ^ 1, key + 2**33)): bytes(damaged)})
        world.restore(world.snapshot())
        for phase in (None, "begin", "end"):
            list(tw.physics.contacts(world, tw.Body, phase=phase))
        ground[tw.Collider].friction = random.choice((0.6, 0.5))
        run(world, 2)
        assert all(math.isfinite(pos.x + pos.y) for pos in world.each(tw.Pos))


def test_a_thousand_bodies_at_one_point_are_solved():
    world = make_world()
    world.spawn_many(1000, tw.Pos(0, 0), tw.Body(), tw.Collider.circle(0.5))
    world.step()
    assert is_finite(world)


def test_too_many_pairs_are_refused_before_they_are_all_found():
    world = make_world()
    saved = world.snapshot()
    world.spawn_many(50_000, tw.Pos(0, 0), tw.Body(), tw.Collider.circle(0.5))
    with pytest.raises(tw.WorldError, match="pairs of colliders"):
        world.step()
    world.restore(saved)
    world.step()


def test_one_body_may_have_hundreds_of_contacts_and_joints():
    world = make_world()
    floor(world, 400)
    tray = body(world, 0, -0.5, tw.Collider.box(300, 1))
    x = np.arange(290) - 145.0
    load = world.spawn_many(290, tw.Pos(x, -1.4), tw.Body(), tw.Collider.box(0.8, 0.8))
    for crate in load[::2]:
        world.spawn(tw.physics.revolute(tray, crate, collide=True))
    run(world, 90)
    assert len(tw.physics.contacts(world, tray)) > 145
    assert [crate[tw.Pos].y for crate in load] == pytest.approx([-1.4] * 290, abs=0.03)


def test_a_body_that_falls_for_ever_stops_at_the_edge_of_the_world():
    world = make_world()
    crate = body(world, 0, 1e7 - 100, vy=1e6, spin=1e6)
    run(world, 30)
    system.load().forget(world)
    world.step()
    assert crate[tw.Pos].y == 1e7
    assert is_finite(world)


def test_a_body_in_a_game_without_physics_says_what_to_do():
    world = tw.Game("plain").world()
    crate = body(world, 0, 0)
    for attempt in (lambda: tw.physics.mass_of(crate), world.step):
        with pytest.raises(tw.WorldError, match=r"game\.physics\(\)"):
            attempt()


@pytest.mark.parametrize(
    "settings",
    [{"gravity": (0, math.nan)}, {"meter": 0}, {"meter": math.nan}, {"substeps": 0}],
    ids=str,
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(tw.ContentError, match=next(iter(settings))):
        make_world(**settings)


def test_a_save_takes_up_the_settings_of_the_game_that_loads_it(tmp_path):
    world = make_world()
    floor(world)
    crate = body(world, 0, -0.5)
    run(world, 60)
    world.blueprint.save(world, tmp_path / "a.twsave")
    world.blueprint.physics((0, -10), meter=2, substeps=8)
    loaded = world.blueprint.load(tmp_path / "a.twsave")
    for each in (world, loaded):
        run(each, 30)
    assert loaded.hash() == world.hash()
    assert crate[tw.Pos].y < -1


def test_a_game_without_physics_goes_on_once_its_body_is_undone():
    world = tw.Game("plain").world()
    before = world.snapshot()
    for _ in range(2):
        assert world.spawn(tw.Pos(), tw.Body())[tw.Body].kind == "dynamic"
        with pytest.raises(tw.WorldError, match="without physics"):
            world.step()
        world.restore(before)
        assert world.step().tick == 1
