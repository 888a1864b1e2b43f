"""Grids as containers, and how a `TileGrid` is stored."""

import copy

import numpy as np
import pytest

import tickwork as tw
from tickwork.hosts.saves.compare import first_difference
from tickwork.hosts.saves.save import Save
from tickwork.kernel.systems.extraction import Feed
from tickwork.kernel.systems.looking import reading
from tickwork.messages.grids import pack_chunk, unpack_chunk
from tickwork.messages.protocol import Subscription

game = tw.Game("cells")


class Land(tw.State):
    cells: tw.TileGrid = tw.TileGrid(70, 45, 0, {1: "#ff0000"})
    other: object = None


@pytest.mark.parametrize("kind", [tw.Grid, tw.TileGrid])
def test_helpers(kind):
    grid = kind.of("....\n....\n....")
    grid.fill("#", (-2, 1), (4, 9))
    grid.paste(tw.Grid.of("ab\ncd"), (3, -1))
    assert str(grid) == "...c\n##..\n##.."
    assert kind.of(str(grid)) == grid == grid.copy()
    assert (grid.count("#"), grid.get((9, 0), "?"), grid.get((3, 0))) == (4, "?", "c")
    assert grid.neighbors((0, 0)) == [(1, 0), (0, 1)]
    assert len(grid.neighbors((1, 1), diagonal=True)) == 8
    assert str(grid.crop((1, 1), (2, 5))) == "#.\n#."
    grid.copy().fill("x")
    grid.paste(grid, (50, 50))
    for wrong in (lambda: grid.fill(5), lambda: grid.paste(tw.Grid(1, 1, 7))):
        with pytest.raises(tw.WorldError, match="cannot hold"):
            wrong()
    with pytest.raises(tw.WorldError, match="whole numbers"):
        grid.fill("#", (0.5, 0))
    with pytest.raises(ValueError, match="read-only"):
        grid.view()[0, 0] = "x"
    assert str(grid) == "...c\n##..\n##.."


def test_points_and_cells():
    grid = tw.TileGrid(4, 4, cell_size=(10, 20), at=(100, -40))
    assert [grid.cell_at(*at) for at in ((100, -40), (99.9, 0), (135, 39))] == [
        (0, 0),
        (-1, 2),
        (3, 3),
    ]
    assert (grid.corner_of((1, 2)), grid.center_of((1, 2))) == ((110, 0), (115, 10))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: tw.TileGrid(0, 1), "cells a side"),
        (lambda: tw.TileGrid(60_000, 60_000), "cells a side"),
        (lambda: tw.TileGrid(1, 1, 0.5), "whole numbers"),
        (lambda: tw.TileGrid.of([[2**40]]), "32 bits"),
        (lambda: tw.TileGrid(1, 1, ".", {1: "wall"}), "cannot hold 1"),
        (lambda: tw.TileGrid(1, 1, 0, {1: (255, 0, 0)}), "Give a tw.Tile"),
        (lambda: tw.TileGrid(1, 1, cell_size=0), "cell's size"),
        (lambda: tw.TileGrid(1, 1, at=(float("nan"), 0)), "place"),
        (lambda: tw.Tile(color="blurple"), "colour"),
    ],
)
def test_what_is_wrong_is_named(make, cause):
    with pytest.raises(tw.WorldError, match=cause):
        make()


@pytest.mark.parametrize("distinct", [1, 2, 3, 17, 2**31])
def test_a_chunk_comes_back(distinct):
    random = np.random.default_rng(distinct)
    for shape in ((32, 32), (5, 3), (1, 1)):
        cells, back = random.integers(-1, distinct - 1, shape, np.int32), np.empty(shape, np.int32)
        unpack_chunk(pack_chunk(cells), back)
        assert (back == cells).all()


def test_any_mix_of_edits_and_restores_agrees_with_a_plain_array():
    world, random = game.world(), np.random.default_rng(3)
    expected, past, held = np.zeros((45, 70), int), [], None
    for _ in range(400):
        grid, (x, y, value) = world[Land].cells, random.integers(0, (70, 45, 4)).tolist()
        match random.integers(7):
            case 0:
                grid[x, y] = expected[y, x] = value
            case 1:
                grid.fill(value, (x, y), (40, 3))
                expected[y : y + 3, x : x + 40] = value
            case 2:
                grid.array[y, x:] = expected[y, x:] = value
            case 3:  # a view that is kept across hashes
                held = grid.array[:, 1:] if held is None else held
                held[y, x - 1] = expected[y, x or -1] = value
            case 4:
                past.append((world.snapshot(), expected.copy()))
            case 5 if past:
                snapshot, cells = past[random.integers(len(past))]
                world.restore(snapshot)
                expected, held = cells.copy(), None
            case _:
                held = None
        assert world[Land].cells[x, y] == expected[y, x]
        assert world[Land].cells.chunks() == tw.TileGrid.of(expected).chunks()


def test_a_draw_function_cannot_edit_one_and_a_state_cannot_hold_its_array():
    world = game.world()
    before = world.hash()
    with pytest.raises(tw.WorldError, match="only read"), reading(world):
        world[Land].cells.array[40, 60] = 1
    assert world.hash() == before
    world[Land].other = world[Land].cells.array
    with pytest.raises(tw.WorldError, match="view"):
        world.hash()


def test_only_what_changed_travels():
    world = game.world()
    feed = Feed(world, "render", Subscription(grids=True))
    assert len(feed.changes().grids["Land.cells"].chunks) == 6
    before = world.snapshot()
    world[Land].cells[40, 3] = 1
    world[Land].cells[0, 0] = 0
    change = feed.changes().grids["Land.cells"]
    assert (list(change.chunks), list(change.looks), feed.changes()) == ([1], [1], None)
    world.restore(before)
    assert list(feed.changes().grids["Land.cells"].chunks) == [1]


def test_saves_migrations_and_differences(tmp_path):
    world = game.world()
    world[Land].cells[50, 40] = 1
    world[Land].other = [world[Land].cells]
    game.save(world, tmp_path / "a.twsave")
    loaded = game.load(tmp_path / "a.twsave")
    assert loaded.hash() == world.hash()
    assert loaded[Land].other[0] is loaded[Land].cells

    def edited(land):
        land["cells"][2, 3] = 7
        return copy.deepcopy(land["cells"])

    later = tw.Game("cells", version=2)
    later.migration(1)(lambda saved: saved.set("Land.other", edited))
    moved = later.load(tmp_path / "a.twsave")
    assert moved[Land].cells.find(7) == moved[Land].other.find(7) == [(2, 3)]
    saves = (Save.of(game, each.snapshot(), "") for each in (world, moved))
    assert str(first_difference(*saves)) == "Land.cells[2, 3]: 0 against 7"


def test_a_constant_grid_may_be_read_and_not_written(tmp_path):
    source = """import tickwork as tw
game = tw.Game("constant")
PLAN = tw.TileGrid(40, 40, 1).copy()
@game.system
def use(world: tw.World):
    assert PLAN[35, 35] == PLAN.copy().array[0, 0]
    if world.tick == 3:
        PLAN[0, 0] = 2
"""
    (tmp_path / "main.py").write_text(source)
    play = tw.Playtest(tmp_path)
    play.step(2)
    with pytest.raises(tw.DesyncError, match="PLAN"):
        play.step(60)


def test_rows_may_be_strings():
    assert str(tw.Grid.of(["#.#", " ."])) == "#.#\n . "
    assert tw.TileGrid.of(("#.", ".#"), {}).find("#") == [(0, 0), (1, 1)]
