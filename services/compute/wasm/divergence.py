"""How values differ across a gang's lanes, and where its lanes part.

A value's stride is 0 if every lane that is on has the same one, n if each lane has n more than the
lane before (wrapping), and None if it just varies. With a stride, lane 0's scalar stands for all.
A variable keeps its stride inside divergent code as long as no waiting lane will read it.
"""

from dataclasses import dataclass

from tickwork.content.kernels import ir
from tickwork.content.kernels.walking import operands
from tickwork.services.compute.wasm.liveness import Liveness, Target, target_of
from tickwork.services.compute.wasm.scalars import WHOLE

Stride = int | None
# A chain of variables in a loop can take a pass for each. After this many, all are taken to vary.
_PASSES_MAX = 16


@dataclass(frozen=True, slots=True)
class _Join:
    """A place ahead where lanes may be waiting, and the variables that they will read."""

    target: Target | None
    key: int
    live: int


class Divergence:
    """`rows` says that no gang spans two rows of its block."""

    def __init__(self, body: ir.Block, rows: bool, varying: tuple[ir.Var, ...] = ()) -> None:
        self.liveness = Liveness(body)
        # By a statement's id: the variables that waiting lanes will read.
        self.held: dict[int, int] = {}
        # The ids of the jumps whose lanes must wait for others, and the places where they do.
        self.waiting_jumps: set[int] = set()
        self.joins: set[tuple[Target | None, int]] = set()
        # Whether some lanes can come to a barrier while others wait elsewhere.
        self.splits_at_barriers = False
        self._rows = rows
        self._variables: dict[str, Stride] = {variable.name: None for variable in varying}
        before, passes = None, 0
        while before != (self._variables, len(self.joins)):
            if (passes := passes + 1) == _PASSES_MAX:
                self._variables = dict.fromkeys(self._variables)
            before = dict(self._variables), len(self.joins)
            self._strides: dict[int, Stride] = {}
            self._block(body, (_Join("return", 0, 0),), 0)

    def stride(self, expression: ir.Expression) -> Stride:
        if isinstance(expression, ir.Var):
            return self._variables.get(expression.name, 0)
        if id(expression) not in self._strides:
            self._strides[id(expression)] = self._stride(expression)
        return self._strides[id(expression)]

    def _stride(self, expression: ir.Expression) -> Stride:
        strides = [self.stride(operand) for operand in operands(expression)]
        match expression, strides:
            case ir.Place("threadIdx", axis), _:
                return int(axis == 0) if self._rows else None
            case ir.Load(array=ir.Array(space="local")), _:
                return None
            case _ if all(stride == 0 for stride in strides):
                return 0
            case _ if expression.type not in WHOLE:
                return None
            case ir.Convert(), [int(a)]:
                return a
            case ir.Binary(op="+"), [int(a), int(b)]:
                return (a + b) % 2**32
            case ir.Binary(op="-"), [int(a), int(b)]:
                return (a - b) % 2**32
            case ir.Binary(op="*", right=ir.Const(value=factor)), [int(a), _]:
                return a * int(factor) % 2**32
            case ir.Binary(op="*", left=ir.Const(value=factor)), [_, int(a)]:
                return a * int(factor) % 2**32
            case ir.Binary(op="<<", right=ir.Const(value=count)), [int(a), _]:
                return (a << int(count) % 32) % 2**32
        return None

    def _block(self, block: ir.Block, joins: tuple[_Join, ...], held: int) -> None:
        for statement in block:
            self.held[id(statement)] = held
            self._statement(statement, joins, held)

    def _inside(self, block: ir.Block, joins: tuple[_Join, ...], held: int, *added: _Join) -> None:
        for join in added:
            held |= join.live if (join.target, join.key) in self.joins else 0
        self._block(block, joins + added, held)

    def _any_waiting(self, joins: tuple[_Join, ...]) -> bool:
        return any((join.target, join.key) in self.joins for join in joins)

    def _statement(self, statement: ir.Statement, joins: tuple[_Join, ...], held: int) -> None:
        key, live = id(statement), self.liveness
        match statement:
            case ir.Assign(target, value):
                stride = None if held & live.bit(target) else self.stride(value)
                if self._variables.setdefault(target.name, stride) != stride:
                    self._variables[target.name] = None
            case ir.Atomic(target=ir.Var(name=name)):
                self._variables[name] = None
            case ir.If(condition, then, otherwise):
                if self.stride(condition) != 0:
                    self.joins.add((None, key))
                self._inside(then, joins, held, _Join(None, key, live.midway[key]))
                self._inside(otherwise, joins, held, _Join(None, key, live.after[key]))
            case ir.Loop(condition, body, step):
                if self.stride(condition) != 0:
                    self.joins.add(("break", key))
                out = _Join("break", key, live.after[key])
                self._inside(body, joins, held, out, _Join("continue", key, live.midway[key]))
                self._inside(step, joins, held, out)
            case ir.Scope(label, body):
                self._inside(body, joins, held, _Join(label, key, live.after[key]))
            case ir.Barrier():
                self.splits_at_barriers |= self._any_waiting(joins[1:])
            case ir.Break() | ir.Continue() | ir.Leave() | ir.Return():
                goal = target_of(statement)
                at = max(at for at, join in enumerate(joins) if join.target == goal)
                if self._any_waiting(joins[at + 1 :]):
                    self.waiting_jumps.add(key)
                    self.joins.add((goal, joins[at].key))
