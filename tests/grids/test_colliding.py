"""Bodies, characters and rays against a grid that is being edited."""

import numpy as np
import pytest

import tickwork as tw
from tickwork.kernel.systems.grids import colliders
from tickwork.kernel.systems.physics import stepping

LEGEND = {
    "#": tw.Tile(solid=True, friction=0),
    "=": tw.Tile(one_way=True),
    "~": tw.Tile(sensor=True),
}
game = tw.Game("colliding")
game.physics()


class Ground(tw.State):
    cells: tw.TileGrid | None = None


def flat(row=20, size=16, of=game):
    world = of.world()
    grid = world[Ground].cells = tw.TileGrid(140, 70, ".", LEGEND, cell_size=size)
    grid.fill("#", (0, row))
    return world, grid


def run(world, ticks):
    """The contacts that begin or end meanwhile."""
    events = [event for _ in range(ticks) for event in world.step().events]
    return [event.name for event in events]


def crate(world, x, y, shape=None, **body):
    return world.spawn(
        tw.Pos(x, y), shape or tw.Collider.box(14, 14, reports=True), tw.Body(**body)
    )


@pytest.mark.parametrize("through_array", [False, True])
def test_a_sleeper_falls_when_its_tile_goes(through_array):
    world, grid = flat()
    box = crate(world, *grid.center_of((5, 19)))
    run(world, 90)
    assert box[tw.Body].asleep
    if through_array:
        grid.array[20, 5] = "."
    else:
        grid[5, 20] = "."
    assert run(world, 60) == ["contact_end", "contact_begin"]
    assert grid.cell_at(box[tw.Pos].x, box[tw.Pos].y) == (5, 20)


@pytest.mark.parametrize("can_sleep", [False, True])
def test_an_edit_elsewhere_is_no_news(can_sleep):
    world, grid = flat()
    box = crate(world, *grid.center_of((20, 19)), can_sleep=can_sleep)
    assert run(world, 90) == ["contact_begin"]
    grid[100, 20] = "."
    assert (run(world, 1), box[tw.Body].asleep) == ([], can_sleep)
    for cell in [(2, 3), (4, 20), (31, 20), (32, 20), (22, 20), (9, 9)] * 2:
        grid[cell] = "#" if grid[cell] == "." else "."
        assert run(world, 40) == []
    assert box[tw.Pos].y == pytest.approx(313, abs=0.3)


@pytest.mark.parametrize("row", [20, 32])
@pytest.mark.parametrize("size", [16, 12.3])
@pytest.mark.parametrize("shape", [tw.Collider.box(14, 14), tw.Collider.circle(7)])
def test_nothing_snags_or_is_reported_between_chunks(row, size, shape):
    world, _ = flat(row, size)
    shape.reports = True
    box = crate(world, 30, row * size - 7, shape, vx=400)
    run(world, 3)
    for _ in range(200):
        assert run(world, 1) == []
        assert box[tw.Body].vx == pytest.approx(400, abs=0.01)
        assert abs(box[tw.Body].vy) < 3
    assert len(tw.physics.contacts(world, box, tw.GridPart)) == 1


def test_a_character_walks_over_chunks_and_gets_out_when_buried():
    world, grid = flat(32)
    hero = world.spawn(tw.Pos(30, 32 * 16 - 12), tw.Collider.box(12, 24), tw.Character())
    for _ in range(240):
        hero[tw.Character].vx = 300
        world.step()
        assert hero[tw.Pos].y == pytest.approx(500, abs=0.2)
    assert hero[tw.Pos].x == pytest.approx(1230, abs=0.5)
    hero[tw.Character].vx = 0
    grid.fill("#", (0, 0))
    grid.fill(".", (96, 25), (5, 7))
    hero[tw.Pos].x = 95 * 16
    run(world, 5)
    assert grid.cell_at(hero[tw.Pos].x, hero[tw.Pos].y)[0] == 96


def test_each_one_way_tile_of_a_stack_has_a_top_and_sensors_stop_nothing():
    world, grid = flat(60)
    grid.fill("=", (30, 31), (4, 2))
    grid.fill("~", (30, 40), (4, 1))
    small = tw.Collider.box(4, 4)
    inside, rising = crate(world, 500, 509, small), crate(world, 520, 560, small, vy=-260)
    diver = crate(world, 500, 600)
    assert run(world, 150)[:2] == ["contact_begin", "contact_end"]
    heights = [each[tw.Pos].y for each in (inside, rising, diver)]
    assert heights == pytest.approx([510, 494, 953], abs=0.4)


def test_rays_find_what_one_whole_collider_would():
    random = np.random.default_rng(5)
    solid = random.random((70, 75)) < 0.3
    ours, theirs = game.world(), game.world()
    grid = ours[Ground].cells = tw.TileGrid(75, 70, False, {True: tw.Tile(solid=True)}, at=(-9, 4))
    ours.step()
    grid.array = solid
    theirs.spawn(tw.Pos(-9, 4), tw.Collider.tiles(solid, 16))
    for start, end in random.uniform(-40, 1250, (300, 2, 2)).tolist():
        if not grid.get(grid.cell_at(*start)):
            a, b = (tw.physics.raycast(world, start, end) for world in (ours, theirs))
            assert (a and (*a.point, *a.normal)) == (
                b and pytest.approx((*b.point, *b.normal), abs=0.01)
            )
        assert bool(tw.physics.overlap_point(ours, start)) == bool(grid.get(grid.cell_at(*start)))


def test_a_query_sees_an_edit_of_its_own_system():
    digging, seen = tw.Game("digging"), []
    digging.physics()

    @digging.system
    def dig(world: tw.World, ground: Ground):
        ground.cells[0, 19 + world.tick] = "."
        seen.append(tw.physics.raycast(world, (8, 0), (8, 900)).point[1])

    run(flat(of=digging)[0], 2)
    assert seen == pytest.approx([336, 352], abs=0.01)


def test_colliders_follow_the_grid_as_it_moves_changes_and_goes():
    world, grid = flat()

    def floor():
        hit = tw.physics.raycast(world, (8, 0), (8, 2000))
        return hit and round(hit.point[1])

    assert floor() == 320
    grid.at = (0, 100)
    assert floor() == 420
    for entity in world.each(tw.Entity, tw.GridPart):
        entity[0].destroy()
    world.step()
    assert floor() == 420
    grid.legend = {".": tw.Tile(solid=True)}
    assert floor() == 100
    world[Ground].cells = None
    world.step()
    assert (floor(), world.count()) == (None, 0)


def test_rewinds_and_lost_caches_change_nothing(tmp_path):
    busy = tw.Game("busy")
    busy.physics()

    @busy.system
    def churn(world: tw.World, ground: Ground):
        cell = world.random.randint(26, 38), world.random.randint(29, 35)
        ground.cells[cell] = world.random.choice("..##=~")

    def begin():
        world, _ = flat(32, of=busy)
        for number in range(12):
            crate(world, 420 + 15 * number, 440)
        world.spawn(tw.Pos(510, 400), tw.Collider.capsule(12, 24), tw.Character())
        return world

    steady, shaken = begin(), begin()
    for tick in range(150):
        steady.step()
        if tick % 7 == 0:
            with shaken.preview():
                run(shaken, 5)
        if tick % 11 == 0:
            colliders.forget(shaken)
            stepping.forget(shaken)
        if tick % 50 == 0:
            busy.save(shaken, tmp_path / "a.twsave")
            shaken = busy.load(tmp_path / "a.twsave")
        shaken.step()
        assert shaken.hash() == steady.hash(), tick


def test_a_scene_s_grid_freezes_and_ends_with_it():
    staged, cave, pause = tw.Game("staged", scene="cave"), tw.Scene("cave"), tw.Scene("pause")
    staged.physics()
    cave.state(Ground)

    @cave.enter
    def enter(world: tw.World, ground: Ground):
        ground.cells = tw.TileGrid(4, 4, "#", LEGEND)
        tw.grids.put(world, "more", tw.TileGrid(4, 4, "#", LEGEND, at=(64, 0)))
        crate(world, 20, -7), crate(world, 90, -7)

    staged.use(cave), staged.use(pause)
    world = staged.world()
    for order in (None, tw.scenes.Push("pause"), tw.scenes.Pop()):
        world.step([order] if order else [])
        run(world, 30)
        assert [pos.y for pos, _ in world.each(tw.Pos, tw.Body)] == pytest.approx([-7, -7], abs=0.3)
        assert world.count(tw.GridPart) == 6
    world.step([tw.scenes.Switch("pause")])
    world.step()
    assert (tw.grids.names(world), world.count()) == ([], 0)
