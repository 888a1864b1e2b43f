"""Two gangs at once, through the short loops of an interior block, where nothing could tell.

Their sums then overlap in the processor, and they share their scalar work. They must not part or
fail, and the only order among their effects must be that of one store, which is the threads' own.
"""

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
_X = ir.Place("threadIdx", 0)
_SECOND_X = ir.Binary("uint32", "+", _X, ir.Const("uint32", LANES))


def paired(body: ir.Block, promises: Promises) -> tuple[str, ir.Block, Promises] | None:
    """From an interior body: a further test, the body for two gangs, and what holds there."""
    if size_of(body) > _NODES_MAX or not promises.counted:
        return None
    divergence = Divergence(body, rows=True)
    statements = list(walking.statements(body))
    expressions = [each for statement in statements for each in walking.expressions(statement)]
    stores = [statement for statement in body if isinstance(statement, ir.Store)]
    loads = [each for each in expressions if isinstance(each, ir.Load)]
    accesses: list[ir.Store | ir.Load] = [*stores, *loads]
    written = [store.array for store in stores]
    arrays = [access.array for access in accesses]
    if (
        divergence.joins
        or any(map(divides, expressions))
        or any(id(each) not in promises.inside or each.array.space == "local" for each in accesses)
        or any(array.space != "buffer" or arrays.count(array) > 1 for array in written)
        or not all(
            isinstance(each, ir.Assign) or id(each) in {*promises.counted, *map(id, stores)}
            for each in statements
        )
    ):
        return None
    test = f"(i32.eqz (i32.and {get('$width')} {i32(2 * LANES - 1)}))"
    for pair in combinations(dict.fromkeys(a for a in arrays if a.space == "buffer"), 2):
        if any(array in written for array in pair):
            first, second = (get(f"${array.name}.address") for array in pair)
            test = f"(i32.and {test} (i32.ne {first} {second}))"
    seconds: dict[ir.Expression, ir.Expression] = {_X: _SECOND_X}
    for variable in walking.assigned(body):
        if divergence.stride(variable) != 0:
            seconds[variable] = ir.Var(variable.type, f"{variable.name}.second")
    body = _doubled(body, seconds)
    statements = list(walking.statements(body))
    everything = {id(node) for each in statements for node in (each, *walking.expressions(each))}
    return test, body, Promises(True, inside=everything, counted=everything, gangs=2)


def _doubled(block: ir.Block, seconds: dict[ir.Expression, ir.Expression]) -> ir.Block:
    result: list[ir.Statement] = []
    for each in block:
        if isinstance(each, ir.Loop):
            result.append(
                ir.Loop(each.condition, _doubled(each.body, seconds), each.step, each.line)
            )
        elif isinstance(each, ir.Assign) and each.target not in seconds:
            result.append(each)
        else:
            result += each, copied(each, seconds)
    return tuple(result)
