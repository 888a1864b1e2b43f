"""Rules and kernels, from Lua. Each is a tick."""

from collections.abc import Iterator

from tickwork.ops.bench.scaling.scripted import ticks
from tickwork.ops.bench.scaling.sweep import Work, case

_RULES = {"rules/fight.rules": "pool Health max 1000000 damage\narchetype Fighter {}"}
_FIGHTERS = """
state.units = {}
for i = 1, N do state.units[i] = rules.create("Fighter", {at = {20 * i, 0}}) end
"""


@case(10)
def reads(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for _, e in ipairs(state.units) do assert(rules.get(e, 'Health') > 0) end",
        init=_FIGHTERS,
        files=_RULES,
    )


@case(10)
def many_reads(size: int) -> Iterator[Work]:
    yield from ticks(
        size, "assert(rules.get_many(state.units, 'Health')[N] > 0)", init=_FIGHTERS, files=_RULES
    )


@case(3)
def orders(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for _, e in ipairs(state.units) do assert(rules.deal(e, 1)) end",
        init=_FIGHTERS,
        files=_RULES,
        on_rules="game.done = true",
        counts=True,
    )


@case(3)
def reads_between_orders(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        """
        for _, e in ipairs(state.units) do
          if rules.get(e, 'Health') > 0 then rules.deal(e, 1) end
        end
        """,
        init=_FIGHTERS,
        files=_RULES,
    )


@case(10)
def one_order_in_a_crowd(size: int) -> Iterator[Work]:
    yield from ticks(size, "assert(rules.deal(state.units[1], 1))", init=_FIGHTERS, files=_RULES)


@case(3)
def nearest(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "for _, e in ipairs(state.units) do assert(rules.nearest(e, 30)) end",
        init=_FIGHTERS,
        files=_RULES,
    )


@case(500)
def buffers(size: int) -> Iterator[Work]:
    yield from ticks(
        size,
        "buffer.upload(state.numbers, buffer.download(state.numbers))",
        init="state.numbers = buffer.create(N)",
    )
