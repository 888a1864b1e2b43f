"""Identity, the commit, and the life of rows and columns."""

from contextlib import suppress

import numpy as np
import pytest

import tickwork as tw


class Health(tw.Component):
    points: int = 3
    title: tw.Name = ""


class Tag(tw.Component):
    pass


def world_with(*systems):
    """Four entities in two tables."""
    game = tw.Game("test")
    for system in systems:
        game.system(system)
    world = game.world()
    world.spawn_many(2, Health([1, 2]))
    world.spawn_many(2, Health([3, 4]), Tag())
    return world


def points(world):
    return [health.points for health in world.each(Health)]


USES = [
    lambda world, entity: world.get(entity, Health),
    lambda world, entity: world.has(entity, Health),
    lambda world, entity: world.add(entity, Health(title="new")),
    lambda world, entity: world.remove(entity, Health),
    lambda world, entity: world.destroy(entity),
]


@pytest.mark.parametrize("use", USES)
def test_stale_and_foreign_ids_are_refused_and_change_nothing(use):
    world, other = world_with(), world_with()
    old = world.first(Health)
    old.destroy()
    world.step()
    heir = world.spawn(Health())
    assert heir.id & 0xFFFFFFFF == old.id & 0xFFFFFFFF
    before = world.hash()
    for stale in (old, *map(world.entity, (0, -1, 2**63, heir.id + 2**32, heir.id + 99))):
        assert not stale.alive
        with pytest.raises(tw.StaleEntity):
            use(world, stale)
    with pytest.raises(tw.ForeignEntity):
        use(world, other.first(Tag))
    assert world.hash() == before


def test_one_stale_id_refuses_a_whole_bulk_destroy():
    world = tw.World()
    made = world.spawn_many(3, Tag())
    made[1].destroy()
    before = world.hash()
    with pytest.raises(tw.StaleEntity):
        world.destroy(made)
    assert world.hash() == before


def test_a_slot_retires_rather_than_wraps():
    world, issued = tw.World(entities_max=2, generation_max=3), []
    for _ in range(6):
        issued.append(world.spawn(Tag()))
        issued[-1].destroy()
        world.step()
    assert len(set(issued)) == 6
    assert not any(entity.alive for entity in issued)
    with pytest.raises(tw.WorldError, match="full"):
        world.spawn(Tag())


@pytest.mark.parametrize(
    "spawn",
    [
        lambda world: world.spawn_many(3, Health(title="new")),
        lambda world: world.spawn_many(-1, Tag()),
        lambda world: world.spawn_many(1.5, Tag()),
        lambda world: world.spawn_many(2, Health([1, 2, 3])),
        lambda world: world.spawn(Health(title="new"), tw.Pos("left")),
        lambda world: world.spawn(Health(title="new"), Health()),
        lambda world: world.spawn(Health),
    ],
)
def test_a_refused_spawn_changes_nothing(spawn):
    world = tw.World(entities_max=2)
    before = world.hash()
    with pytest.raises(tw.WorldError):
        spawn(world)
    assert world.hash() == before


def test_a_count_may_be_a_numpy_integer():
    world, plain = tw.World(), tw.World()
    world.spawn_many(np.int64(3), Tag())
    plain.spawn_many(3, Tag())
    assert world.spawn(Tag()).id == plain.spawn(Tag()).id
    assert type(world.spawn(Tag()).id) is int


def test_a_doomed_entity_drops_out_at_once_and_can_be_read_until_the_commit():
    seen, victims = [], []

    def strike(world):
        for health in world.each(Health):
            seen.append(health.points)
            victims[0].destroy()

    def later(world, health: tw.Read[Health]):
        seen.append((health.points.tolist(), victims[0].alive, victims[0][Health].points))

    world = world_with(strike, later)
    victims.append(world.first(Tag))
    world.step()
    assert seen == [1, 2, 4, ([1, 2, 4], False, 3)]
    with pytest.raises(tw.StaleEntity):
        victims[0][Health]


def test_a_spawn_can_be_changed_at_once_and_first_simulates_next_tick():
    def spawn(world):
        if world.tick == 1:
            world.spawn(Health(0))[Health].points = 50

    def age(health: tw.Columns[Health]):
        health.points += 1

    world = world_with(spawn, age)
    world.step()
    assert points(world) == [2, 3, 50, 4, 5]
    world.step()
    assert points(world) == [3, 4, 51, 5, 6]


def test_a_tag_returns_with_a_rollback():
    world = world_with()
    tagged, saved = world.first(Tag), world.snapshot()
    tagged.destroy()
    world.step()
    world.restore(saved)
    assert tagged.alive and Tag in tagged


def test_rows_and_columns_expire_with_their_system():
    kept = []

    def keep(world, health: tw.Columns[Health]):
        kept.extend([next(world.each(Health)), world.first(Tag)[Health], health, health.points])

    world = world_with(keep)
    world.step()
    for view in kept[:3]:
        with pytest.raises(tw.ExpiredView):
            _ = view.points
        with pytest.raises(tw.ExpiredView):
            view.points = 9
    with pytest.raises(ValueError, match="read-only"):
        kept[3][0] = 9
    assert points(world) == [1, 2, 3, 4]


def test_a_loop_cannot_outlive_a_step():
    world = world_with()
    with pytest.raises(tw.ExpiredView):
        for _ in world.each(Health):
            world.step()


def test_an_abandoned_loop_does_not_hold_up_later_commits():
    world = world_with()
    loop = world.each(Health)
    next(loop)
    world.step()
    world.spawn(Health())
    assert world.count(Health) == 5


def test_only_declared_writes_are_allowed():
    (health,) = world_with().query(Health)
    with pytest.raises(tw.WorldError, match="Declare the write"):
        health.points = 1
    with pytest.raises(ValueError, match="read-only"):
        health.points[0] = 1
    with pytest.raises(AttributeError, match="Did you mean 'points'"):
        _ = health.point


def test_a_refused_column_write_changes_nothing():
    world = world_with()
    before = world.hash()
    with pytest.raises(tw.WorldError, match=r"Health\.title"):
        world.query(Health, write=[Health])[0].title = ["a", "b", "c", 4]
    assert world.hash() == before


def test_good_writes_beside_a_refused_one_reach_the_snapshot():
    world, copy = world_with(), world_with()
    earlier = world.snapshot()
    row = world.first(Health)[Health]
    row.points, row.title = 9, 404
    with pytest.raises(tw.WorldError, match=r"Health\.title"):
        world.hash()
    copy.restore(world.snapshot())
    assert points(copy) == points(world)
    world.restore(earlier)
    assert points(world) == [1, 2, 3, 4]


@pytest.mark.parametrize("write", [[], [Health]])
def test_what_an_earlier_array_shows_does_not_depend_on_how_tables_lie(write):
    def overlap(world, health: tw.Columns[Health]):
        tagged = world.query(Health, Tag, write=write)[0].points
        health.points += 10
        with suppress(ValueError):
            tagged += 1
        world.emit("saw", points=tagged)

    source, copy = world_with(overlap), world_with(overlap)
    source.step()
    copy.restore(source.snapshot())
    assert source.step().events == copy.step().events
    assert source.hash() == copy.hash()


def test_a_value_changed_in_a_held_array_and_a_held_row_is_refused():
    def clash(world, health: tw.Columns[Health]):
        held = health.points
        world.first(Tag)[Health].points += 1
        held[: world.tick + 1] *= 2

    world = world_with(clash)
    world.step()
    assert points(world) == [2, 4, 4, 4]
    with pytest.raises(tw.WorldError, match=r"Health\.points was changed through both"):
        world.step()


def test_systems_run_by_phase_and_then_as_declared():
    game, plugin, ran = tw.Game("test"), tw.Plugin(), []
    game.system(phase="commit")(lambda: ran.append("last"))
    game.system(lambda: ran.append("game"))
    plugin.system(lambda: ran.append("plugin"))
    plugin.system(phase="begin")(lambda: ran.append("first"))
    game.use(plugin)
    game.use(plugin)
    game.world().step()
    assert ran == ["first", "game", "plugin", "last"]
    with pytest.raises(tw.WorldError, match="Did you mean 'motion'"):
        game.system(phase="moton")


def test_without_narrows_a_query():
    game = tw.Game("test")

    @game.system(without=[Tag])
    def heal(health: tw.Columns[Health], amount: int = 5):
        health.points += amount

    world = game.world()
    world.restore(world_with().snapshot())
    world.step()
    assert points(world) == [6, 7, 3, 4]
    assert [health.points for health in world.each(Health, without=[Tag])] == [6, 7]


def test_a_parameter_that_names_nothing_is_explained():
    def system(health: Health):
        pass

    with pytest.raises(tw.WorldError, match=r"system: .* 'health'.*tw\.Columns"):
        world_with(system).step()


def test_a_faulted_world_only_restores():
    def fail(world):
        world.first(Tag).destroy()
        world.spawn(Health(title="new"))
        world.first(Health)[Health].points = 7
        raise KeyError("oops")

    world = world_with(fail)
    saved, before = world.snapshot(), world.hash()
    with pytest.raises(KeyError):
        world.step()
    for use in (world.step, world.hash, world.snapshot):
        with pytest.raises(tw.WorldError, match="Restore"):
            use()
    world.restore(saved)
    assert (world.hash(), world.journal.ticks.end) == (before, 0)


def test_a_snapshot_of_another_game_is_refused_and_changes_nothing():
    other, world = tw.World(), world_with()
    other.spawn(type(Health)("Health", (tw.Component,), {"__annotations__": {"points": float}})(0))
    next(world.each(Health)).points = 9
    with pytest.raises(tw.WorldError, match=r"disagree on Health\.points"):
        world.restore(other.snapshot())
    assert points(world) == [9, 2, 3, 4]
