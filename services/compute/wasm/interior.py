"""A second, faster body for the blocks that lie wholly inside their data, as nearly all do.

As a block begins, the ranges of its indices show whether every thread passes guards such as
`i < n` and keeps within its arrays. If so it runs without those tests, to the same effect.
Which way a guard goes is a guess, and a wrong guess only means that blocks take the general body.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

from tickwork.content.kernels import ir, walking
from tickwork.services.compute.wasm.code import Function, get
from tickwork.services.compute.wasm.layout import LANES
from tickwork.services.compute.wasm.ranges import Range, Ranges, gap, i64
from tickwork.services.compute.wasm.scalars import COMPARISONS, WHOLE
from tickwork.services.compute.wasm.tree import copied, size_of

# A larger body would gain little, and take twice as long to compile.
_NODES_MAX = 400
# A loop that is charged for in advance cannot be interrupted, so it must be short.
_TURNS_MAX = 2**16
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


@dataclass(slots=True)
class Promises:
    """What holds in a body. Nodes are known by their ids."""

    # Every gang begins with all its lanes on.
    whole_gangs: bool = False
    # The loads, stores and atomics that stay inside their arrays.
    inside: set[int] = field(default_factory=set)
    # The loops `while (k < limit) { ...; k++; }` with no other way out, and not too many turns.
    counted: set[int] = field(default_factory=set)
    # The body does the work of this many gangs along a row, in each of this many rows.
    gangs: int = 1
    rows: int = 1


def interior_of(
    code: Function, kernel: ir.Kernel, body: ir.Block
) -> tuple[str, ir.Block, Promises] | None:
    """The test that a block is such a one, its body, and what holds there."""
    if size_of(body) > _NODES_MAX:
        return None
    guesser = _Guesser(code, kernel, body)
    body = guesser.block(copied(body, {}), guarded=False)
    ragged = f"(i64.extend_i32_u (i32.and {get('$width')} (i32.const {LANES - 1})))"
    code.set("$needs", gap(ragged, i64(0)), "i64")
    for need in sorted(guesser.needs):
        code.set("$needs", f"(i64.or {get('$needs')} {need})", "i64")
    return f"(i64.lt_u {get('$needs')} {i64(2**31)})", body, guesser.promises


class _Guesser:
    def __init__(self, code: Function, kernel: ir.Kernel, body: ir.Block) -> None:
        # Each must be from 0 to 2**31 - 1.
        self.needs: set[str] = set()
        self.promises = Promises(whole_gangs=True)
        self._ranges = Ranges(code, kernel.parameters)
        self._assignments = Counter(walking.assigned(body))
        # Of variables with two assignments, the range of the first.
        self._initial: dict[ir.Var, Range | None] = {}

    def block(self, block: ir.Block, guarded: bool) -> ir.Block:
        """`guarded` says that a test which stays may be what keeps an index inside."""
        result: list[ir.Statement] = []
        waiting = list(reversed(block))
        while waiting:
            statement = waiting.pop()
            if isinstance(statement, ir.If) and (taken := self._usual_side(statement)) is not None:
                waiting += reversed(taken)
                continue
            if not guarded:
                self._promise_inside(statement)
            result.append(self._statement(statement, guarded))
            if isinstance(statement, ir.If) and walking.always_jumps(statement.then):
                guarded = guarded or _may_guard(statement.condition)
        return tuple(result)

    def _statement(self, statement: ir.Statement, guarded: bool) -> ir.Statement:
        match statement:
            case ir.Assign(target, value) if self._assignments[target] == 1:
                if found := self._ranges.of(value):
                    self._ranges.known[target] = found
            case ir.Assign(target, value) if target not in self._initial:
                self._initial[target] = self._ranges.of(value)
            case ir.If(condition, then, otherwise):
                guarded = guarded or _may_guard(condition)
                return ir.If(condition, self.block(then, guarded), self.block(otherwise, guarded))
            case ir.Scope(label, body):
                return ir.Scope(label, self.block(body, guarded))
            case ir.Loop():
                return self._loop(statement, guarded)
        return statement

    def _promise_inside(self, statement: ir.Statement) -> None:
        for node in (statement, *walking.expressions(statement)):
            if isinstance(node, ir.Load | ir.Store | ir.Atomic) and (
                index := self._ranges.of(node.index)
            ):
                array = node.array
                length = f"(i64.extend_i32_u {get(f'${array.name}.length')})"
                length = i64(array.length) if array.length else length
                self.needs |= index.exact | {gap(index.high, length, 1)}
                self.promises.inside.add(id(node))

    def _usual_side(self, branch: ir.If) -> ir.Block | None:
        for outcome in (False, True) if walking.always_jumps(branch.then) else (True, False):
            if (needs := self._needs_for(branch.condition, outcome)) is not None:
                self.needs |= needs
                return branch.then if outcome else branch.otherwise
        return None

    def _needs_for(self, condition: ir.Expression, outcome: bool) -> frozenset[str] | None:
        match condition:
            case ir.Unary(_, "!", operand):
                return self._needs_for(operand, not outcome)
            case ir.Binary(_, op, left, right) if op == "|&"[outcome]:
                first, second = self._needs_for(left, outcome), self._needs_for(right, outcome)
                return None if first is None or second is None else first | second
            case ir.Binary(_, op, left, right) if op in COMPARISONS:
                a, b = self._ranges.of(left), self._ranges.of(right)
                holds = op if outcome else _OPPOSITES[op]
                if a and b and (a.by_block or b.by_block) and holds != "==":
                    least = holds not in ("<=", ">=")
                    below, above = gap(a.high, b.low, least), gap(b.high, a.low, least)
                    apart = f"(i64.shr_s (i64.and {below} {above}) {i64(63)})"
                    return a.exact | b.exact | {{"<": below, ">": above, "!": apart}[holds[0]]}
        return None

    def _loop(self, loop: ir.Loop, guarded: bool) -> ir.Loop:
        counter = self._counter(loop)
        if counter:
            self._ranges.known[counter[0]] = counter[1]
        body = self.block(loop.body, guarded)
        loop = replace(loop, body=body)
        if counter:
            variable, values = counter[0], self._ranges.known.pop(counter[0])
            if _is_counted(loop, variable) and not guarded:
                turns = gap(values.low, values.high)
                self.needs |= values.needs | {gap(turns, i64(_TURNS_MAX))}
                self.promises.counted.add(id(loop))
        return loop

    def _counter(self, loop: ir.Loop) -> tuple[ir.Var, Range] | None:
        """A variable that only the loop's step raises, and its range inside the body."""
        match loop.condition, loop.step:
            case ir.Binary(_, "<" | "<=" as op, ir.Var() as variable, limit), (
                ir.Assign(target, value),
            ) if target == variable and self._assignments[variable] == 2:
                first, last = self._initial.get(variable), self._ranges.of(limit)
                if first and last and (step := self._ranges.of(_increase(variable, value))):
                    # A signed counter may start a little below zero, as over a cell's neighbours.
                    slack = i64(-_TURNS_MAX if variable.type == "int32" else 0)
                    needs = first.needs | last.exact | step.exact
                    needs |= {gap(slack, first.low), gap(slack, first.high)}
                    needs |= {f"(i64.add {last.high} {step.high})"}
                    high = gap(i64(op == "<"), last.high)
                    return variable, Range(first.low, high, needs)
        return None


def _increase(variable: ir.Var, value: ir.Expression) -> ir.Expression:
    """What `value` adds to the variable, or else the variable, which has no range here."""
    match value:
        case ir.Convert(_, operand) if operand.type in WHOLE:
            return _increase(variable, operand)
        case ir.Binary(_, "+", left, right) if left in (variable, ir.Convert(left.type, variable)):
            return right
    return variable


def _is_counted(loop: ir.Loop, variable: ir.Var) -> bool:
    one_more = ir.Binary(variable.type, "+", variable, ir.Const(variable.type, 1))
    match loop.condition, loop.step:
        case ir.Binary(op="<"), (ir.Assign(_, ir.Binary() as value),):
            return replace(value, line=0) == one_more and not any(
                isinstance(statement, (ir.Loop, ir.Barrier, ir.Break, ir.Leave, ir.Return))
                for statement in walking.statements(loop.body)
            )
    return False


def _may_guard(condition: ir.Expression) -> bool:
    """Anything may, except a comparison of floats."""
    match condition:
        case ir.Binary(_, "&" | "|", left, right):
            return _may_guard(left) or _may_guard(right)
        case ir.Binary(left=left):
            return left.type in (*WHOLE, "bool")
    return True
