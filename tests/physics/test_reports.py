"""Contacts as a game reads them, and as events."""

from itertools import groupby

import numpy as np
import pytest
from physics.fuzzing import Script
from physics.kit import GRAVITY, body, floor, make_world, run

import tickwork as tw
from tickwork.kernel.systems.looking import reading
from tickwork.kernel.systems.physics.pair_index import PairIndex

PHASES = ("begin", "stay", "end")


class Coin(tw.Component):
    pass


def story(world, ticks, *sides):
    """The phases in turn, with each run of "stay" as one."""
    told = []
    for _ in range(ticks):
        world.step()
        for phase in PHASES:
            told += [phase] * len(tw.physics.contacts(world, *sides, phase=phase))
    return [
        each for phase, same in groupby(told) for each in ([phase] if phase == "stay" else same)
    ]


def test_a_contact_begins_stays_through_sleep_and_ends_once():
    world = make_world()
    ground, crate = floor(world), body(world, 3, -1, mass=2)
    assert story(world, 45) == ["begin", "stay"]
    for is_asleep in (False, True):
        assert crate[tw.Body].asleep == is_asleep
        (contact,) = tw.physics.contacts(world, crate)
        assert (contact.a, contact.b, contact.phase) == (crate, ground, "stay")
        assert contact.normal == pytest.approx((0, 1), abs=1e-3)
        assert contact.point == pytest.approx((3, 0), abs=0.51)
        assert contact.impulse == pytest.approx(2 * GRAVITY * world.dt, rel=0.01)
        for _ in range(40):
            world.step()
            assert [each.phase for each in tw.physics.contacts(world)] == ["stay"]
    crate[tw.Body].vy = -5
    assert story(world, 20) == ["stay", "end"]


@pytest.mark.parametrize("ticks", [10, 31, 90])
def test_a_destroyed_one_s_contact_ends_and_its_slot_s_next_begins(ticks):
    world = make_world()
    ground, old = floor(world, reports=True), body(world, 0, -0.5)
    run(world, ticks)
    old.destroy()
    world.hash()
    new = body(world, 0, -0.5)
    world.step()
    assert new.id == old.id + 2**32
    for phase, crate in (("end", old), ("begin", new)):
        assert [each.b for each in tw.physics.contacts(world, ground, phase=phase)] == [crate]
        assert [(e["a"], e["b"]) for e in world.events(f"contact_{phase}")] == [(ground, crate)]


def test_a_chain_is_one_contact_across_its_seams():
    world = make_world()
    world.spawn(tw.Pos(0, 0), tw.Collider.chain([(x, 0) for x in range(-2, 30)], friction=0))
    crate = body(world, 0, -0.5, tw.Collider.box(2.5, 1), vx=8, mass=1)
    assert story(world, 100) == ["begin", "stay"]
    (contact,) = tw.physics.contacts(world, crate)
    assert contact.impulse == pytest.approx(GRAVITY * world.dt, rel=0.05)


def test_a_child_collider_reports_its_body_and_either_finds_it():
    world = make_world()
    ground, cart = floor(world), world.spawn(tw.Pos(0, -0.5), tw.Body())
    wheels = [world.spawn(tw.Collider.circle(0.5, x=x, body=cart)) for x in (-1, 1)]
    run(world, 5)
    found = [(each.a, each.collider_a, each.b) for each in tw.physics.contacts(world, cart)]
    assert found == [(cart, wheel, ground) for wheel in wheels]
    assert [each.collider_b for each in tw.physics.contacts(world, ground, wheels[1])] == wheels[1:]


TARGETS = {
    "sleeper": lambda: (tw.Collider.box(1, 1), tw.Body()),
    "static": lambda: (tw.Collider.box(1, 1),),
    "sensor": lambda: (tw.Collider.circle(0.5, sensor=True),),
    "tiles": lambda: (tw.Collider.tiles(np.tri(4, 4, 2, bool), 1, x=-2, y=-2),),
}


@pytest.mark.parametrize("target", TARGETS)
def test_a_sensor_passes_through_with_one_begin_and_one_end(target):
    world = make_world((0, 0))
    other = world.spawn(tw.Pos(0, 0), *TARGETS[target]())
    run(world, 40)
    probe = body(world, -4, 0, tw.Collider.circle(0.2, sensor=True), vx=6)
    assert story(world, 40, probe, other) == ["begin", "stay"]
    assert [(each.sensor, each.impulse) for each in tw.physics.contacts(world)] == [(True, 0)]
    assert story(world, 40, probe, other) == ["stay", "end"]
    assert (probe[tw.Body].vx, other[tw.Pos].x) == (6, 0)


def test_a_still_sensor_keeps_a_body_that_falls_asleep_in_it():
    world = make_world()
    floor(world)
    zone = world.spawn(tw.Pos(0, -1), tw.Collider.box(4, 4, sensor=True))
    crate = body(world, 0, -0.5)
    assert story(world, 60, zone) == ["begin", "stay"]
    assert crate[tw.Body].asleep
    zone[tw.Pos].x = 20
    assert story(world, 5, zone) == ["end"]


def test_sides_are_chosen_by_entity_or_component_and_turned_to_match():
    world = make_world()
    ground, crates = floor(world), [body(world, 3 * x, -0.5) for x in range(3)]
    crates[1].add(Coin())
    run(world, 3)
    down, up = tw.physics.contacts(world, tw.Body), tw.physics.contacts(world, ground, Coin)
    assert (list(down.a), down.normal_y.round().tolist()) == (crates, [1] * 3)
    assert (list(up.b), up.normal_y.round().tolist()) == ([crates[1]], [-1])
    assert not tw.physics.contacts(world, Coin, crates[0])
    with pytest.raises(tw.WorldError, match="begin"):
        tw.physics.contacts(world, phase="began")


def test_only_those_that_report_are_events():
    world = make_world()
    floor(world)
    body(world, 5, -1)
    ball = body(world, 0, -1, tw.Collider.circle(0.5, reports=True), mass=1)
    events = [event for _ in range(90) for event in world.step().events]
    assert [event.name for event in events] == ["contact_begin"]
    assert events[0].data["b"].id == ball.id


def test_contacts_can_be_read_while_drawing_and_after_a_load(tmp_path):
    world = make_world()
    floor(world)
    body(world, 0, -0.5)
    body(world, 5, -0.5, can_sleep=False)
    run(world, 60)
    world.blueprint.save(world, tmp_path / "a.twsave")
    loaded = world.blueprint.load(tmp_path / "a.twsave")
    with reading(loaded):
        assert len(found := list(tw.physics.contacts(loaded))) == 2
        assert tw.physics.mass_of(found[0].b).mass == pytest.approx(1)
    assert repr(found) == repr(list(tw.physics.contacts(world)))
    assert loaded.hash() == world.hash()


def pairs(world, phase):
    found = tw.physics.contacts(world, phase=phase)
    return sorted(tuple(sorted((each.collider_a.id, each.collider_b.id))) for each in found)


@pytest.mark.parametrize("seed", range(2))
def test_whatever_happens_begins_and_ends_account_for_all_that_touch(seed):
    touching = []
    for world in Script(seed).run(200):
        began, stayed, ended = (pairs(world, phase) for phase in PHASES)
        assert sorted(stayed + ended) == touching
        touching = pairs(world, None)
        assert sorted(began + stayed) == touching == sorted(set(touching))


@pytest.mark.parametrize("phase", [None, *PHASES])
def test_asking_about_each_entity_in_turn_gives_what_one_question_would(phase, monkeypatch):
    def heard(is_indexed):
        found, game = [], tw.Game("heap", guard=False)
        game.physics((0, GRAVITY), 1)
        game.declare(Coin)

        @game.system
        def ask(world: tw.World):
            for number, entity in enumerate(entities if world.tick % 10 in (1, 2) else []):
                for sides in (entity, None), (Coin, entity), (entity, entities[0]):
                    asked = tw.physics.contacts(world, *sides, phase=phase)
                    found.append(repr(list(asked)))
                if world.tick % 30 == 1 and number == world.tick // 10 + 4:
                    entity.destroy()

        with monkeypatch.context() as patch:
            if not is_indexed:
                patch.setattr(PairIndex, "is_ready", lambda *_: False)
            world = game.world()
            entities = [floor(world)]
            for number in range(8):
                entities.append(owner := body(world, number // 2 * 2, -0.5 - number % 2))
                entities.append(world.spawn(Coin(), tw.Collider.circle(0.5, x=0.3, body=owner)))
            run(world, 92)
        return found

    found = heard(True)
    assert found == heard(False) and any("Contact" in each for each in found)


def test_a_bad_side_is_refused_for_an_entity_that_touches_nothing():
    world = make_world()
    floor(world), body(world, 0, -0.5)
    alone = body(world, 0, -50)
    world.step()
    for _ in range(5):
        with pytest.raises(tw.WorldError, match="not an entity"):
            tw.physics.contacts(world, alone, "Coin")
