"""Entities, prefabs and families, from Lua. Each is a tick."""

from collections.abc import Iterator

from tickwork.ops.bench.scaling.scripted import CROWD, ticks
from tickwork.ops.bench.scaling.sweep import Work, case

_BAT = {
    "prefabs/bat.toml": "Pos = {}\nUnit = {}\n[children.wing]\nPos = {x = 4}\nCircle = {radius = 3}"
}


@case(100)
def get_and_set(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(world:each('Unit')) do
          local pos = e:get('Pos')
          e:set('Pos', {x = pos.x + 1, y = pos.y})
        end
        """,
        init=CROWD,
    )


@case(30)
def text_fields(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(world:each('Unit')) do
          e:set('Unit', {title = 'hp ' .. e:get('Unit').health + world:tick()})
        end
        """,
        init=CROWD,
    )


@case(200)
def columns(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local pos, _, n, who = world:columns('Pos', 'Unit')
        for i = 1, n do pos.x[i] = pos.x[i] + (who[i]:has('Burning') and 2 or 1) end
        """,
        init=CROWD,
    )


@case(20)
def spawns_and_destroys(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(world:each('Unit')) do e:destroy() end
        for i = 1, N do world:spawn{Unit = {}, Pos = {x = i}, Circle = {radius = 2}} end
        """,
    )


@case(200)
def spawns_many(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "world:destroy(world:each('Unit')) world:spawn_many(N, {Unit = {}, Pos = {}})"
    )


@case(200)
def one_spawn_in_a_crowd(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        world:find('Unit'):destroy() world:spawn{Unit = {}, Pos = {}} world:each('Unit')
        """,
        init=CROWD,
    )


@case(10)
def spawns_up_to_a_count(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        world:destroy(world:each('Unit'))
        while world:count('Unit') < N do world:spawn{Unit = {}, Pos = {}} end
        """,
    )


@case(10)
def finds_while_spawning(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        world:destroy(world:each('Unit'))
        for i = 1, N do world:spawn{Unit = {}, Pos = {x = (world:find('Burning'):position())}} end
        """,
        init="world:spawn{Burning = {}, Pos = {}}",
    )


@case(10)
def finds_while_destroying(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        while world:find('Unit') do world:find('Unit'):destroy() end
        world:spawn_many(N, {Unit = {}, Pos = {}})
        """,
    )


@case(20)
def adds_and_removes(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(world:each('Unit')) do
          if e:has('Burning') then e:remove('Burning') else e:add('Burning') end
        end
        """,
        init=CROWD,
    )


@case(10)
def prefabs(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(world:each('Unit')) do e:destroy() end
        for i = 1, N do world:spawn('bat', i, 0) end
        """,
        files=_BAT,
    )


@case(5)
def turned_prefabs(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(world:each('Unit')) do e:destroy() end
        for i = 1, N do world:spawn('bat', i, 0, {angle = math.random()}) end
        """,
        files=_BAT,
    )


@case(5)
def children_of_new_prefabs(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(world:each('Unit')) do e:destroy() end
        for i = 1, N do world:spawn('bat', i, 0):child('wing'):set('Circle', {radius = 2}) end
        """,
        files=_BAT,
    )


@case(10)
def children(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(world:each('Unit')) do assert(e:child('wing'):parent() == e) end
        """,
        init="for i = 1, N do world:spawn('bat', i, 0) end",
        files=_BAT,
    )


@case(10)
def names(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for i = 1, N do assert(world:find('bat' .. i)) end",
        init="for i = 1, N do world:spawn('bat', i, 0, {name = 'bat' .. i}) end",
        files=_BAT,
    )


@case(5)
def attaches(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(world:each('Unit')) do
          if e:parent() then e:detach() else e:attach(state.ship) end
        end
        """,
        init=CROWD + "state.ship = world:spawn{Pos = {}}",
    )
