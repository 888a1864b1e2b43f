"""The forward pass: puts constants and copies where they are used, and drops dead branches."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from tickwork.content.kernels import folding, ir
from tickwork.content.kernels.walking import always_jumps, assigned, statements

# How many early exits in a row become `else`, each of which nests the rest one deeper.
_ELSES_MAX = 6


def propagated(body: ir.Block) -> ir.Block:
    return _without_last(_Propagation(body).block(body), ir.Return(), 0)


class _Propagation:
    def __init__(self, body: ir.Block) -> None:
        self._fixed = _fixed(body)
        # What a variable holds; and if that is another variable, which version of it.
        self._known: dict[str, tuple[ir.Expression, int]] = {}
        self._versions: Counter[str] = Counter()
        self._learnt: list[str] = []

    def block(self, block: ir.Block) -> ir.Block:
        done: list[ir.Statement] = []
        for statement in block:
            done += self._statement(statement)
            if always_jumps(done):
                break
        return tuple(done)

    def _branch(self, block: ir.Block) -> ir.Block:
        """A block that may not run, or not to its end."""
        start = len(self._learnt)
        done = self.block(block)
        self._unlearn(start)
        return done

    def _unlearn(self, start: int) -> None:
        for name in self._learnt[start:]:
            self._known.pop(name, None)
        del self._learnt[start:]

    def _forget(self, variables: Iterable[ir.Var]) -> None:
        for variable in variables:
            self._known.pop(variable.name, None)
            self._versions[variable.name] += 1

    def _statement(self, statement: ir.Statement) -> ir.Block:
        match statement:
            case ir.Assign(target, value):
                return self._assign(target, self._value(value))
            case ir.Store(array, index, value, line):
                return (ir.Store(array, self._value(index), self._value(value), line),)
            case ir.Atomic(op, array, index, value, old, line):
                index, value = self._value(index), self._value(value)
                self._forget([old] if old else [])
                return (ir.Atomic(op, array, index, value, old, line),)
            case ir.If(condition, then, otherwise):
                if isinstance(condition := self._value(condition), ir.Const):
                    return self.block(then if condition.value else otherwise)
                return (ir.If(condition, self._branch(then), self._branch(otherwise)),)
            case ir.Loop(condition, body, step, line):
                if self._value(condition) == folding.FALSE:
                    return ()
                self._forget(assigned(body + step))
                condition = self._value(condition)
                return (ir.Loop(condition, self._branch(body), self._branch(step), line),)
            case ir.Scope(label, body):
                return self._scope(label, body)
        return (statement,)

    def _assign(self, target: ir.Var, value: ir.Expression) -> ir.Block:
        if value == target:
            return ()
        self._forget([target])
        if isinstance(value, ir.Const | ir.Place | ir.Var):
            version = self._versions[value.name] if isinstance(value, ir.Var) else 0
            self._known[target.name] = value, version
            self._learnt.append(target.name)
        return (ir.Assign(target, value),)

    def _scope(self, label: int, body: ir.Block) -> ir.Block:
        start, leave = len(self._learnt), ir.Leave(label)
        body = self.block(body)
        if leave in statements(body[:-1] if body[-1:] == (leave,) else body):
            self._unlearn(start)
        body = _without_last(body, leave, _ELSES_MAX)
        return (ir.Scope(label, body),) if leave in statements(body) else body

    def _value(self, node: ir.Expression) -> ir.Expression:
        value = self._value
        match node:
            case ir.Var() if node.name in self._fixed:
                return self._fixed[node.name]
            case ir.Var() if node.name in self._known:
                known, version = self._known[node.name]
                stale = isinstance(known, ir.Var) and self._versions[known.name] != version
                return node if stale else known
            case ir.Binary():
                return folding.binary(node.op, value(node.left), value(node.right), node.line)
            case ir.Convert():
                return folding.convert(node.type, value(node.operand))
            case ir.Load():
                return folding.load(node.array, value(node.index), node.line)
            case ir.Unary():
                return folding.unary(node.op, value(node.operand))
            case ir.Select():
                return folding.select(*map(value, (node.condition, node.then, node.otherwise)))
            case ir.Call():
                return folding.call(node.type, node.function, tuple(map(value, node.arguments)))
        return node


def _fixed(body: ir.Block) -> dict[str, ir.Expression]:
    """Whole variables that only ever hold one number, as the offsets of swapped pointers do."""
    names = {variable.name for variable in assigned(body)}
    copies: defaultdict[str, list[str]] = defaultdict(list)
    news: list[tuple[str, ir.Expression | None]] = []
    for statement in statements(body):
        match statement:
            case ir.Assign(target, ir.Var(_, source)) if source in names:
                copies[source].append(target.name)
            case ir.Assign(target, ir.Const("int32") as value):
                news.append((target.name, value))
            case ir.Assign(target=target) | ir.Atomic(target=ir.Var() as target):
                news.append((target.name, None))
    held: dict[str, ir.Expression | None] = {}
    for name, given in news:
        if name not in held or held[name] not in (None, given):
            held[name] = None if name in held else given
            news += ((copy, held[name]) for copy in copies[name])
    return {name: value for name, value in held.items() if value}


def _without_last(block: ir.Block, jump: ir.Statement, elses: int) -> ir.Block:
    """Drops `jump` where the block ends anyway, and makes `if (a) jump; b` into `if (!a) b`."""
    for at, statement in enumerate(block[:-1] if elses else ()):
        if isinstance(statement, ir.If) and statement.then[-1:] == (jump,):
            rest = _without_last(statement.otherwise + block[at + 1 :], jump, elses - 1)
            then = _without_last(statement.then, jump, elses - 1)
            return (*block[:at], ir.If(statement.condition, then, rest))
    if block[-1:] == (jump,):
        return block[:-1]
    if block and isinstance(last := block[-1], ir.If):
        then, otherwise = (_without_last(b, jump, elses) for b in (last.then, last.otherwise))
        return (*block[:-1], ir.If(last.condition, then, otherwise))
    return block
