"""Grids, paths and neighbours, from Lua. Each is a tick."""

from collections.abc import Iterator

from tickwork.ops.bench.scaling.scripted import CROWD, ticks
from tickwork.ops.bench.scaling.sweep import Work, case

_TOP = "local board, W = grids.get('board'), math.floor(N ^ 0.5)"
_MAKE = "grids.make('board', {size = {W, W}, fill = 0})"
_WAYS = "local ways = paths.over(grids.get('board'), {walls = 1})"
_FIELD = "grids.make('board', {size = {40, 40}, fill = 0})"


@case(400)
def every_cell(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for y = 0, W - 1 do for x = 0, W - 1 do board:set(x, y, 1 - board:get(x, y)) end end
        """,
        top=_TOP,
        init=_MAKE,
    )


@case(20)
def scattered_cells(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for i = 1, N do board:get(math.random(0, 999), math.random(0, 999)) end",
        top=_TOP,
        init="grids.make('board', {size = {1000, 1000}, fill = 0})",
    )


@case(50)
def neighbors(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for i = 1, N do board:neighbors(i % W, i // W) board:center_of(i, i) end",
        top=_TOP,
        init=_MAKE,
    )


@case(5)
def edits_between_counts(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for i = 1, N do board:set(i % W, 0, world:tick() % 9) board:count(1) end",
        top=_TOP,
        init=_MAKE,
    )


@case(400)
def rows(size: int) -> Iterator[Work]:
    yield from ticks(size, "board:paste(board:rows()) board:find(0)", top=_TOP, init=_MAKE)


@case(200)
def undo_steps(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "history:mark() state.list[1] = world:tick() history:undo()",
        top="local history = undo.history{'state.list'}",
        init="state.list = {} for i = 1, N do state.list[i] = i end",
    )


@case(3)
def routes(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for i = 1, N do assert(ways:find(i % 30, 0, 39, i % 40)[2]) end",
        top=_WAYS,
        init=_FIELD,
    )


@case(10)
def sight(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "for i = 1, N do assert(ways:sees(i % 30, 0, 39, i % 40)) end", top=_WAYS, init=_FIELD
    )


@case(10)
def slides(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "for i = 1, N do ways:slide(i % 300 + 20, 50, 1, 1, 4) end", top=_WAYS, init=_FIELD
    )


@case(10)
def directions(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local flow = ways:flow(world:tick() % 40, 0)
        for i = 1, N do flow:direction(i % 300 + 20, i % 77 + 50) end
        """,
        top=_WAYS,
        init=_FIELD,
    )


@case(10)
def closest(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "for _, e in ipairs(state.units) do near.closest(e, 'Unit', 60) end", init=CROWD
    )


@case(10)
def near_while_moving(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(state.units) do e:move_by(#near.entities(e, 30, 'Unit') / 64, 0) end
        """,
        init=CROWD,
    )


@case(100)
def pairs(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "game.done = near.entity_pairs('Unit', 'Unit', 15)[1] ~= nil", init=CROWD, counts=True
    )


@case(100)
def flocks(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local pos = world:columns('Pos')
        near.flock({x = pos.x, y = pos.y}, {x = pos.x, y = pos.y}, 30)
        """,
        init=CROWD,
    )


@case(2500)
def fifty_looks_over_a_board(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for i = 1, 50 do assert(ways:sees(i - 1, 0, 9, 9)) end",
        top=_TOP + " local ways = paths.over(board, {open = 0})",
        init=_MAKE,
    )
