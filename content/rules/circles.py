"""Finding a stat that is worked out from itself, which would else fail only when read."""

from collections import defaultdict
from collections.abc import Iterator

from tickwork.content.rules.catalog import Catalog, Formula
from tickwork.content.rules.operations import Op
from tickwork.content.rules.program import Program, Quantity
from tickwork.content.rules.syntax import Mistake


def check_circles(program: Program) -> None:
    """Two effects that read each other's stats pass, as they may never be on one actor."""
    catalog = program.catalog
    always: dict[Quantity, set[Quantity]] = defaultdict(set)
    for quantity, formula, _, is_always in program.workings:
        if is_always:
            always[quantity].update(_read(formula, catalog))
    for quantity, formula, node, _ in program.workings:
        seen, waiting = set(), [*_read(formula, catalog)]
        while waiting and quantity not in seen:
            program.spend(node)
            if (each := waiting.pop()) not in seen:
                seen.add(each)
                waiting += always[each]
        if quantity in seen:
            op, place = quantity
            name = (
                catalog.stats[place].name if op is Op.STAT else f"{catalog.pools[place].name}.max"
            )
            remedy = "Scale it with `modify ... *`, or read it into a `var`."
            program.mistakes.append(Mistake(f"{name} is worked out from itself. {remedy}", node))


def _read(formula: Formula, catalog: Catalog) -> Iterator[Quantity]:
    """The holder's stats and maxima that it reads before its first branch, and so always."""
    code, place = catalog.code, formula // 2
    while formula > 0 and formula % 2 and code[place][0] not in (Op.RETURN, Op.JUMP_UNLESS):
        op = Op(code[place][0])
        if op in (Op.STAT, Op.POOL_MAX) and code[place - 2][0] == Op.HOLDER:
            yield op, code[place - 1][1]
        place += 1
