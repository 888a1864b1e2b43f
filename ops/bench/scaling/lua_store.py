"""`game` and `state`, saved and restored. Each is a tick, unless it says otherwise."""

from collections.abc import Iterator

from tickwork.ops.bench.scaling.scripted import CROWD, playing, ticks
from tickwork.ops.bench.scaling.sweep import Work, case

_LIST = "state.list = {} for i = 1, N do state.list[i] = i * 3 end"
_MAP = "state.map = {} for i = 1, N do state.map['k' .. i] = i end"
_RECORDS = """
state.foes = {}
for i = 1, N do state.foes[i] = {x = math.random(), y = math.random(), hp = 3, kind = "bat"} end
"""


@case(500)
def one_of_a_list(size: int) -> Iterator[Work]:
    yield from ticks(size, "state.list[world:tick() % N + 1] = world:tick()", init=_LIST)


@case(500)
def all_of_a_list(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "local list = state.list for i = 1, N do list[i] = list[i] + 0.5 end", init=_LIST
    )


@case(200)
def one_of_a_map(size: int) -> Iterator[Work]:
    yield from ticks(size, "state.map['k' .. world:tick() % N + 1] = world:tick()", init=_MAP)


@case(200)
def keys_that_come_and_go(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "state.map['k' .. world:tick()], state.map['k' .. N + world:tick()] = nil, 1",
        init=_MAP,
    )


@case(100)
def keyed_by_entities(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        state.seen[state.units[world:tick() % N + 1]] = nil
        state.seen[state.units[(world:tick() + 5) % N + 1]] = true
        """,
        init=CROWD + "state.seen = {} for _, e in ipairs(state.units) do state.seen[e] = true end",
    )


@case(200)
def one_of_many_records(size: int) -> Iterator[Work]:
    yield from ticks(size, "state.foes[world:tick() % N + 1].x = world:tick()", init=_RECORDS)


@case(100)
def all_records(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, foe in ipairs(state.foes) do foe.x, foe.y = foe.x + 0.5, foe.y + 0.25 end
        """,
        init=_RECORDS,
    )


@case(100)
def records_that_come_and_go(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for i = 1, N // 20 do
          table.remove(state.foes, i * 7)
          table.insert(state.foes, {x = 1.5, y = 2.5, hp = 3, kind = 'bat'})
        end
        """,
        init=_RECORDS,
    )


@case(200)
def a_queue(size: int) -> Iterator[Work]:
    yield from ticks(size, "table.insert(state.list, table.remove(state.list, 1))", init=_LIST)


@case(500)
def a_growing_log(size: int) -> Iterator[Work]:
    yield from ticks(size, "state.list[#state.list + 1] = 'line'", init=_LIST)


@case(200)
def a_filtered_list(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        local kept = {}
        for _, foe in ipairs(state.foes) do if foe.hp > 0 then kept[#kept + 1] = foe end end
        state.foes = kept
        """,
        init=_RECORDS,
    )


@case(50)
def a_sorted_list(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        state.foes[1].y = math.random() table.sort(state.foes, function(a, b) return a.y < b.y end)
        """,
        init=_RECORDS,
    )


@case(100)
def a_deep_chain(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "state.head = {next = state.head.next}",
        init="for i = 1, N do state.head = {next = state.head} end",
    )


@case(200)
def pairs_of_a_map(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "local sum = 0 for _, value in pairs(state.map) do sum = sum + value end", init=_MAP
    )


@case(20)
def emptied_by_next(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for i = 1, N do state.open[i * 7] = true end
        while next(state.open) do state.open[next(state.open)] = nil end
        """,
        init="state.open = {}",
    )


@case(10000)
def a_long_string(size: int) -> Iterator[Work]:
    yield from ticks(size, "state.turn = world:tick()", init="state.text = ('x'):rep(N)")


@case(100)
def classes(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for _, bat in ipairs(state.bats) do bat:fly() end state.bats[1] = Bat.new()",
        top="""
        local Bat = {} Bat.__index = Bat
        function Bat.new() return setmetatable({x = 0}, Bat) end
        function Bat:fly() self.x = self.x + 1 end
        """,
        init="state.bats = {} for i = 1, N do state.bats[i] = Bat.new() end",
    )


@case(100)
def saves_and_hashes(size: int) -> Iterator[Work]:
    with playing(size, init=_RECORDS, update="state.turn = world:tick()") as play:
        yield lambda: (play.step(), play.save(), play.world.hash())


@case(100)
def loads(size: int) -> Iterator[Work]:
    with playing(size, init=_RECORDS, update="state.turn = world:tick()") as play:
        save = play.save()
        yield lambda: (play.load(save), play.step())
