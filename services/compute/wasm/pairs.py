"""Two gangs at once, through the short loops of an interior block, where nothing could tell.

Their sums then overlap in the processor, and they share their scalar work. They must not part or
fail, and the only order among their effects must be that of one store, which is the threads' own.
Where a pair is a whole row, as in the usual block of 16 by 16, two rows can go together likewise.
Those share whatever they load by column alone.
"""

from collections.abc import Iterator
from itertools import combinations

from tickwork.content.kernels import ir, walking
from tickwork.services.compute.wasm.code import get, i32
from tickwork.services.compute.wasm.divergence import Divergence
from tickwork.services.compute.wasm.expressions import divides
from tickwork.services.compute.wasm.interior import Promises
from tickwork.services.compute.wasm.layout import LANES
from tickwork.services.compute.wasm.tree import copied, size_of

# With more, two gangs' values no longer fit in registers.
_NODES_MAX = 80
_X, _Y = ir.Place("threadIdx", 0), ir.Place("threadIdx", 1)
# What the second threads have in the stead of a place, and of each variable that follows from it.
_Seconds = dict[ir.Expression, ir.Expression]


def paired(body: ir.Block, promises: Promises) -> Iterator[tuple[str, ir.Block, Promises]]:
    """From an interior body, fastest first: a further test, a body, and what holds there."""
    if size_of(body) > _NODES_MAX or not promises.counted:
        return
    statements = list(walking.statements(body))
    expressions = [each for statement in statements for each in walking.expressions(statement)]
    stores = [statement for statement in body if isinstance(statement, ir.Store)]
    loads = [each for each in expressions if isinstance(each, ir.Load)]
    accesses: list[ir.Store | ir.Load] = [*stores, *loads]
    written = [store.array for store in stores]
    arrays = [access.array for access in accesses]
    if (
        Divergence(body, rows=True).joins
        or any(map(divides, expressions))
        or any(id(each) not in promises.inside or each.array.space == "local" for each in accesses)
        or any(array.space != "buffer" or arrays.count(array) > 1 for array in written)
        or not all(
            isinstance(each, ir.Assign) or id(each) in {*promises.counted, *map(id, stores)}
            for each in statements
        )
    ):
        return
    test = f"(i32.eqz (i32.and {get('$width')} {i32(2 * LANES - 1)}))"
    for pair in combinations(dict.fromkeys(a for a in arrays if a.space == "buffer"), 2):
        if any(array in written for array in pair):
            first, second = (get(f"${array.name}.address") for array in pair)
            test = f"(i32.and {test} (i32.ne {first} {second}))"
    has_rows = _Y in expressions and _shares_columns(body)
    if has_rows and (square := _doubled(_doubled(body, _Y, 1), _X, LANES)):
        is_row = f"(i32.eq {get('$width')} {i32(2 * LANES)})"
        is_even = f"(i32.eqz (i32.and {get('$blockDim.y')} {i32(1)}))"
        yield f"(i32.and {test} (i32.and {is_row} {is_even}))", square, _promised(square, rows=2)
    if doubled := _doubled(body, _X, LANES):
        yield test, doubled, _promised(doubled, rows=1)


def _promised(body: ir.Block, rows: int) -> Promises:
    statements = walking.statements(body)
    everything = {id(node) for each in statements for node in (each, *walking.expressions(each))}
    return Promises(True, inside=everything, counted=everything, gangs=2, rows=rows)


def _shares_columns(body: ir.Block) -> bool:
    """Whether a loop loads by column alone. Otherwise two rows only crowd the registers."""
    by_column, by_row = _seconds(body, _X, LANES), _seconds(body, _Y, 1)
    return any(
        isinstance(each, ir.Load) and _differs(each, by_column) and not _differs(each, by_row)
        for statement in walking.statements(loop for loop in body if isinstance(loop, ir.Loop))
        for each in walking.expressions(statement)
    )


def _seconds(body: ir.Block, place: ir.Place, apart: int) -> _Seconds:
    seconds: _Seconds = {place: ir.Binary("uint32", "+", place, ir.Const("uint32", apart))}
    while found := [
        each.target
        for each in walking.statements(body)
        if isinstance(each, ir.Assign) and each.target not in seconds and _differs(each, seconds)
    ]:
        for variable in found:
            seconds[variable] = ir.Var(variable.type, f"{variable.name}.second{place.axis}")
    return seconds


def _differs(node: ir.Statement | ir.Expression, seconds: _Seconds) -> bool:
    return any(each in seconds for each in walking.expressions(node))


def _doubled(body: ir.Block, place: ir.Place, apart: int) -> ir.Block:
    """With the work of the threads that much further on. Empty if their loops would differ."""
    seconds = _seconds(body, place, apart)
    loops = [each for each in walking.statements(body) if isinstance(each, ir.Loop)]
    return () if any(_differs(loop, seconds) for loop in loops) else _interleaved(body, seconds)


def _interleaved(block: ir.Block, seconds: _Seconds) -> ir.Block:
    result: list[ir.Statement] = []
    for each in block:
        if isinstance(each, ir.Loop):
            result.append(
                ir.Loop(each.condition, _interleaved(each.body, seconds), each.step, each.line)
            )
        elif isinstance(each, ir.Assign) and each.target not in seconds:
            result.append(each)
        else:
            result += each, copied(each, seconds)
    return tuple(result)
