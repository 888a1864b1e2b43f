"""Which variables may still be read, at the places where threads wait."""

from collections.abc import Iterator

from tickwork.content.kernels import ir
from tickwork.content.kernels.walking import expressions

# Where a jump goes: "break", "continue", "return", or a scope's label.
Target = str | int


def target_of(jump: ir.Break | ir.Continue | ir.Leave | ir.Return) -> Target:
    return jump.label if isinstance(jump, ir.Leave) else type(jump).__name__.lower()


class Liveness:
    """A set of variables is an int, with a bit for each. The tables are by a statement's `id`."""

    def __init__(self, body: ir.Block) -> None:
        self.after: dict[int, int] = {}
        # Before an `If`'s `otherwise`, or a `Loop`'s `step`.
        self.midway: dict[int, int] = {}
        # Before a `Loop`'s condition.
        self.head: dict[int, int] = {}
        self._bits: dict[ir.Var, int] = {}
        self._reads: dict[int, int] = {}
        before = None
        while before != self.head:
            before = dict(self.head)
            self._block(body, 0, {"return": 0})

    def bit(self, variable: ir.Var) -> int:
        return self._bits.get(variable) or self._bits.setdefault(variable, 1 << len(self._bits))

    def members(self, live: int) -> Iterator[ir.Var]:
        return (variable for variable, bit in self._bits.items() if live & bit)

    def _block(self, block: ir.Block, live: int, targets: dict[Target, int]) -> int:
        for statement in reversed(block):
            live = self._before(statement, live, targets) | self._read_by(statement)
        return live

    def _read_by(self, statement: ir.Statement) -> int:
        if id(statement) not in self._reads:
            read = {self.bit(e) for e in expressions(statement) if isinstance(e, ir.Var)}
            self._reads[id(statement)] = sum(read)
        return self._reads[id(statement)]

    def _before(self, statement: ir.Statement, live: int, targets: dict[Target, int]) -> int:
        key = id(statement)
        match statement:
            case ir.Assign() | ir.Atomic():
                return live & ~self.bit(statement.target) if statement.target else live
            case ir.Break() | ir.Continue() | ir.Leave() | ir.Return():
                return targets[target_of(statement)]
            case ir.If(_, then, otherwise):
                self.after[key] = live
                self.midway[key] = self._block(otherwise, live, targets)
                return self._block(then, live, targets) | self.midway[key]
            case ir.Loop(_, body, step):
                self.after[key] = live
                head = self.head.get(key, 0) | live | self._read_by(statement)
                targets = {**targets, "break": live}
                targets["continue"] = self.midway[key] = self._block(step, head, targets)
                self.head[key] = head | self._block(body, self.midway[key], targets)
                return self.head[key]
            case ir.Scope(label, body):
                self.after[key] = live
                return self._block(body, live, {**targets, label: live})
            case ir.Barrier():
                self.after[key] = live
        return live
