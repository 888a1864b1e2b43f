"""Plain Lua, where the sandbox differs from Lua's own. Each is a tick."""

from collections.abc import Iterator

from tickwork.ops.bench.scaling.scripted import ticks
from tickwork.ops.bench.scaling.sweep import Work, case


@case(500)
def appends(size: int) -> Iterator[Work]:
    yield from ticks(size, "local t = {} for i = 1, N do t[#t + 1] = i end")


@case(300)
def inserts_and_removes(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local t = {} for i = 1, N do table.insert(t, i) end while #t > 0 do table.remove(t) end
        """,
    )


@case(100)
def sorts(size: int) -> Iterator[Work]:
    yield from ticks(size, "local t = {} for i = 1, N do t[i] = i * 7919 % 10007 end table.sort(t)")


@case(200)
def pairs_of_small_tables(size: int) -> Iterator[Work]:
    yield from ticks(size, "for i = 1, N do for _ in pairs{x = i, y = 2, hp = 3} do end end")


@case(500)
def pairs_of_a_list(size: int) -> Iterator[Work]:
    yield from ticks(size, "local t = {} for i = 1, N do t[i] = i end for _ in pairs(t) do end")


@case(20)
def an_open_set(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local open = {} for i = 1, N do open[i * 7] = true end
        while next(open) do open[next(open)] = nil end
        """,
    )


@case(100)
def strings(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local t = {} for i = 1, N do t[i] = ('%d: %s'):format(i, 'hp ' .. i) end
        for word in table.concat(t, ' '):gmatch('%a+') do word:upper() end
        """,
    )


@case(100)
def patterns(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local text = ('key = value, '):rep(N)
        for _ in text:gmatch('(%w+)%s*=%s*([^,]+)') do end
        text:gsub('%s+', ' ') text:match('^%s*(.-)%s*$')
        """,
    )


@case(200)
def maths(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for i = 1, N do local _ = math.sin(i) + math.atan(i, 3) + (i ^ 2 + 1) ^ 0.5 end
        """,
    )


@case(500)
def random_numbers(size: int) -> Iterator[Work]:
    yield from ticks(size, "for i = 1, N do math.random(10) end")


@case(200)
def vectors(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "local v = vector(0, 0) for i = 1, N do v = v + vector(i, 1) end",
        top="""
        local V = {} V.__index = V
        local function vector(x, y) return setmetatable({x = x, y = y}, V) end
        function V.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
        """,
    )


@case(200)
def constants(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "assert(DATA[world:tick() % N + 1].hp)",
        top="""
        local DATA = {} for i = 1, N do DATA[i] = {hp = i, use = function() return i end} end
        """,
    )


@case(100)
def coroutines(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local walk = coroutine.wrap(function() for i = 1, N do coroutine.yield(i) end end)
        for _ in walk do pcall(math.abs, 1) end
        """,
    )
