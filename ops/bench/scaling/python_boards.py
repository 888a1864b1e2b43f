"""Grids, undo, paths and neighbours, as a game in Python uses them."""

from collections.abc import Callable, Iterator
from math import isqrt

import numpy as np

import tickwork as tw
from tickwork.ops.bench.scaling.python_core import Unit, crowd
from tickwork.ops.bench.scaling.sweep import Work, case

LEGEND = {"#": tw.Tile(color="gray", solid=True)}


class Board(tw.State):
    tiles: tw.TileGrid = tw.TileGrid(1, 1, ".", LEGEND)
    plain: tw.Grid = tw.Grid(1, 1, ".")
    moves: list[int] = []


def caves(cells: int) -> np.ndarray:
    """A square of that many cells, a tenth of them walls, with its first and last rows open."""
    side = isqrt(cells)
    rows = np.where(np.random.default_rng(1).random((side, side)) < 0.1, "#", ".")
    rows[[0, -1]] = "."
    return rows


def board(cells: int, *systems: Callable[..., None], physics: bool = False) -> tw.World:
    game = tw.Game("scaling")
    if physics:
        game.physics()
    for system in systems:
        game.system(system)
    world = game.world()
    world[Board].tiles = tw.TileGrid.of(caves(cells), LEGEND)
    return world


def dig(world: tw.World, board: Board) -> None:
    board.tiles[5, 5] = "#."[world.tick % 2]


def scattered(size: int, *systems: Callable[..., None]) -> tw.World:
    """Units at one density, whatever their number."""
    world, _ = crowd(0, *systems)
    places = np.random.default_rng(1).random((2, size)) * 20 * isqrt(size)
    world.spawn_many(size, Unit(), tw.Pos(*places))
    return world


@case(10_000)
def one_cell_a_tick(size: int) -> Iterator[Work]:
    world = board(size, dig)
    yield lambda: (world.step(), world.hash(), world.snapshot())


@case(2_500)
def one_solid_cell_a_tick(size: int) -> Iterator[Work]:
    world = board(size, dig, physics=True)
    yield world.step
    assert world.count(tw.GridPart)


@case(400)
def every_cell(size: int) -> Iterator[Work]:
    def flip(board: Board) -> None:
        for y in range(isqrt(size)):
            for x in range(isqrt(size)):
                board.tiles[x, y] = "." if board.tiles[x, y] == "#" else "#"

    yield board(size, flip).step


@case(100)
def neighbours_of_every_cell(size: int) -> Iterator[Work]:
    grid = tw.Grid.of(caves(size))
    yield lambda: [[grid[n] for n in grid.neighbors(cell, True)] for cell in grid.find(".")]


@case(5)
def rays_between_digs(size: int) -> Iterator[Work]:
    def drill(world: tw.World, board: Board) -> None:
        for x in range(size):
            board.tiles[x % 99, 5 + x // 99] = "#."[world.tick % 2]
            tw.physics.raycast(world, (16 * x, 8), (16 * x, 200))

    yield board(10_000, drill, physics=True).step


@case(5)
def many_grids(size: int) -> Iterator[Work]:
    def edit(world: tw.World) -> None:
        tw.grids.get(world, "room 0")[1, 1] = "#."[world.tick % 2]

    world = board(4, edit, physics=True)
    for number in range(size):
        room = tw.TileGrid.of(caves(256), LEGEND, at=(300 * number, 0))
        tw.grids.put(world, f"room {number}", room)
    yield lambda: (world.step(), world.hash())


@case(10_000)
def undo_of_a_large_grid(size: int) -> Iterator[Work]:
    history = tw.Undo("Board.tiles")

    def move(world: tw.World, board: Board) -> None:
        history.mark(world)
        dig(world, board)
        if world.tick % 3 == 2:
            assert history.undo(world)

    world = board(size, move)
    yield lambda: [world.step() for _ in range(3)]


@case(20)
def undo_of_a_long_game(size: int) -> Iterator[Work]:
    history = tw.Undo("Board.moves")

    def move(world: tw.World, board: Board) -> None:
        history.mark(world)
        board.moves = [world.tick]

    world = board(4, move)
    for _ in range(size):
        world.step()
    yield lambda: (world.step(), world.hash(), world.snapshot())
    assert history.depth(world) > size


@case(2_500)
def route_after_an_edit(size: int) -> Iterator[Work]:
    def seek(world: tw.World, board: Board) -> None:
        board.tiles[world.tick % 50, 1 + world.tick // 50 % 40] = "."
        board.tiles[(world.tick + 1) % 50, 1 + world.tick // 50 % 40] = "#"
        assert tw.Paths(board.tiles).find((0, 0), (20, 0))

    yield board(size, seek).step


@case(10)
def route_for_each(size: int) -> Iterator[Work]:
    def seek(board: Board) -> None:
        for number in range(size):
            assert tw.Paths(board.tiles).find((number % 200, 0), (number % 200 + 20, 0))

    yield board(256 * 256, seek).step


@case(2_500)
def short_questions_of_a_large_grid(size: int) -> Iterator[Work]:
    paths = tw.Paths(caves(size))
    yield lambda: (paths.find((0, 0), (9, 0)), paths.reachable((0, 0), 5), paths.visible((9, 0), 8))


@case(2_500)
def flow_to_a_moving_goal(size: int) -> Iterator[Work]:
    def chase(world: tw.World, board: Board) -> None:
        tw.Paths(board.tiles).flow((world.tick % 50, world.tick // 50 % 50)).step((0, 0))

    yield board(size, chase).step


@case(20)
def walkers_one_by_one(size: int) -> Iterator[Work]:
    paths = tw.Paths(caves(10_000), cell_size=16)

    def walk(world: tw.World) -> None:
        flow = paths.flow_to((8, 8))
        for pos in world.each(tw.Pos):
            pos.x, pos.y = paths.slide(pos, flow.direction(pos), radius=4)
            paths.sees(paths.cell(pos), (0, 0))

    yield scattered(size, walk).step


@case(20)
def closest_of_each(size: int) -> Iterator[Work]:
    def aim(world: tw.World) -> None:
        for entity, unit in world.each(tw.Entity, Unit):
            unit.target = tw.near.closest(world, entity, Unit)
            assert unit.target

    yield scattered(size, aim).step


@case(10)
def around_each(size: int) -> Iterator[Work]:
    def huddle(world: tw.World) -> None:
        for entity, unit, pos in world.each(tw.Entity, Unit, tw.Pos):
            unit.health = len(tw.near.entities(world, entity, 30, Unit))
            pos.x += 0.01

    yield scattered(size, huddle).step


@case(200)
def pairs_of_entities(size: int) -> Iterator[Work]:
    def pair(world: tw.World) -> None:
        assert tw.near.entity_pairs(world, Unit, Unit, 20)
        assert tw.near.closest_pairs(world, Unit, Unit)

    yield scattered(size, pair).step


@case(500)
def neighbours_in_two_far_crowds(size: int) -> Iterator[Work]:
    points = np.random.default_rng(1).random((size, 2)) * 20 * isqrt(size)
    points[::2] += 1e6
    yield lambda: (tw.near.separation(points, 20), tw.near.nearest(points))
