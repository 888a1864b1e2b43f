"""The backward pass: drops work whose result nothing reads, unless it can fail."""

from collections import defaultdict
from dataclasses import replace

from tickwork.content.kernels import folding, ir
from tickwork.content.kernels.walking import can_fail, expressions, statements


def pruned(body: ir.Block) -> ir.Block:
    return _Pruning(body).block(body, 0)[0]


class _Pruning:
    """A set of variables is a whole number, with a bit for each that can matter."""

    def __init__(self, body: ir.Block) -> None:
        self._reads = {
            id(statement): [e.name for e in expressions(statement) if isinstance(e, ir.Var)]
            for statement in statements(body)
        }
        self._bits = self._useful(body)
        # What is live where each jump goes.
        self._jumps: dict[ir.Statement, int] = {ir.Return(): 0}

    def _useful(self, body: ir.Block) -> dict[str, int]:
        sources: defaultdict[str, list[str]] = defaultdict(list)
        waiting: list[str] = []
        for statement in statements(body):
            if isinstance(statement, ir.Assign) and not can_fail(statement.value):
                sources[statement.target.name] += self._reads[id(statement)]
            else:
                waiting += self._reads[id(statement)]
        for name in waiting:
            waiting += sources.pop(name, ())
        return {name: bit for bit, name in enumerate(dict.fromkeys(waiting))}

    def _set(self, *names: str) -> int:
        return sum(1 << self._bits[name] for name in {*names} if name in self._bits)

    def block(self, block: ir.Block, live: int) -> tuple[ir.Block, int]:
        """Takes what is live after it, and gives what is live before."""
        kept = []
        for statement in reversed(block):
            needed, live = self._statement(statement, live)
            if needed:
                kept.append(needed)
                live |= self._set(*self._reads[id(statement)])
        return tuple(reversed(kept)), live

    def _statement(self, statement: ir.Statement, live: int) -> tuple[ir.Statement | None, int]:
        match statement:
            case ir.Assign(target, value):
                bit = self._set(target.name)
                return statement if live & bit or can_fail(value) else None, live & ~bit
            case ir.Atomic(target=ir.Var() as old):
                bit = self._set(old.name)
                return statement if live & bit else replace(statement, target=None), live & ~bit
            case ir.If():
                return self._if(statement, live)
            case ir.Loop():
                return self._loop(statement, live)
            case ir.Scope(label, body):
                self._jumps[ir.Leave(label)] = live
                body, live = self.block(body, live)
                return ir.Scope(label, body), live
            case ir.Leave() | ir.Break() | ir.Continue() | ir.Return():
                return statement, self._jumps[statement]
        return statement, live

    def _if(self, statement: ir.If, live: int) -> tuple[ir.Statement | None, int]:
        then, live_then = self.block(statement.then, live)
        otherwise, live = self.block(statement.otherwise, live)
        condition = statement.condition
        if otherwise and not then:
            condition, then, otherwise = folding.unary("!", condition), otherwise, ()
        needed = then or can_fail(condition)
        return ir.If(condition, then, otherwise) if needed else None, live | live_then

    def _loop(self, loop: ir.Loop, live: int) -> tuple[ir.Statement, int]:
        """Even an empty one stays, since its turns spend the budget."""
        # Taking all that it reads as live at its head saves going round until nothing changes.
        head = live | self._set(*(name for s in statements([loop]) for name in self._reads[id(s)]))
        outer = [self._jumps.get(jump, 0) for jump in (ir.Break(), ir.Continue())]
        for statement in statements([loop]):
            if isinstance(statement, ir.Leave):
                head |= self._jumps.get(statement, 0)
        self._jumps[ir.Break()] = live
        step, self._jumps[ir.Continue()] = self.block(loop.step, head)
        body, entry = self.block(loop.body, self._jumps[ir.Continue()])
        self._jumps[ir.Break()], self._jumps[ir.Continue()] = outer
        return ir.Loop(loop.condition, body, step, loop.line), live | entry
