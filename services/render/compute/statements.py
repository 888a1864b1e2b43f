"""One function's statements. WGSL can only break out of one construct at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from tickwork.content.kernels import ir, walking
from tickwork.services.render.compute.arrays import Arrays
from tickwork.services.render.compute.counting import Counted, counted
from tickwork.services.render.compute.expressions import Expressions
from tickwork.services.render.compute.module import Module, Site


@dataclass(slots=True)
class _Construct:
    """What a `break` leaves. For a longer way out, `jump` holds the last one's number."""

    # A `Scope`'s label, "loop", or "turn" for a loop's body where `continue` will not do.
    name: int | str
    number: int
    is_reached: bool = False
    is_crossed: bool = False


class Statements:
    """Loops take their turns from the variable `turns`. Only a kernel's report running out."""

    def __init__(
        self, module: Module, arrays: Arrays, expressions: Expressions, is_kernel: bool
    ) -> None:
        self._module, self._arrays, self._expressions = module, arrays, expressions
        self._write, self._is_kernel = expressions.write, is_kernel
        self._open: list[_Construct] = []
        self._numbers = count(1)
        self._depth = 1
        self.lines: list[str] = []

    def function(self, body: ir.Block) -> None:
        self.block(body)

    def block(self, block: ir.Block) -> None:
        before = None
        for statement in block:
            self._statement(statement, before)
            if isinstance(statement, ir.Break | ir.Continue | ir.Leave | ir.Return):
                return
            before = statement

    def _say(self, line: str) -> None:
        self._depth -= line.startswith("}")
        self.lines.append("    " * self._depth + line)
        self._depth += line.endswith("{")

    def _statement(self, statement: ir.Statement, before: ir.Statement | None) -> None:
        match statement:
            case ir.Assign(target, value):
                self._say(f"{self._write(target)} = {self._write(value)};")
            case ir.Store(array, index, value, line):
                place = self._expressions.index(array, index, line)
                self._say(self._arrays.store(array, place, self._write(value)))
            case ir.Clear(array):
                self._say(f"{self._arrays.name(array)} = {self._arrays.type(array)}();")
            case ir.Atomic(_, array, index, value, target, line):
                place = self._expressions.index(array, index, line)
                call = self._arrays.atomic(statement, place, self._write(value))
                self._say(f"{self._write(target) if target else '_'} = {call};")
            case ir.If():
                self._if(statement)
            case ir.Loop():
                self._loop(statement, before)
            case ir.Scope(label, body):
                self._scope(label, body, ir.Leave(label) in walking.statements(body))
            case ir.Leave(label):
                self._jump(self._innermost(label))
            case ir.Break():
                self._jump(self._innermost("loop"))
            case ir.Continue():
                construct = self._innermost("loop", "turn")
                self._say("continue;") if construct.name == "loop" else self._jump(construct)
            case ir.Return():
                self._return()

    def _return(self) -> None:
        self._say("return;")

    def _if(self, branch: ir.If, opening: str = "if") -> None:
        self._say(f"{opening} {self._write(branch.condition)} {{")
        self.block(branch.then)
        match branch.otherwise:
            case (ir.If() as other,):
                return self._if(other, "} else if")
            case (_, *_):
                self._say("} else {")
                self.block(branch.otherwise)
        self._say("}")

    def _scope(self, name: int | str, body: ir.Block, is_left: bool) -> None:
        if not is_left:
            return self.block(body)
        with self._construct(name):
            self._say("switch 0u { default {")
            self.block(body)
            self._say("} }")

    def _loop(self, loop: ir.Loop, before: ir.Statement | None) -> None:
        self._module.has_loops = True
        with self._construct("loop") as construct:
            if self._is_kernel and (counting := counted(loop, before)):
                self._counted_loop(loop, counting, construct.number)
            else:
                self._turns(loop, self._write(loop.condition), pays_each=True)

    def _counted_loop(self, loop: ir.Loop, counting: Counted, number: int) -> None:
        """It ends early rather than take more turns than are left, and pays afterwards."""
        counter, end = self._write(counting.counter), self._write(counting.end)
        self._say(f"let first{number} = {counter};")
        if not counting.is_short:
            within = self._module.helper("within", counting.counter.type, counter, end, "turns")
            self._say(f"let end{number} = {within};")
            end = f"end{number}"
        others = map(self._write, counting.others)
        self._turns(loop, " & ".join([f"({counter} < {end})", *others]), pays_each=False)
        self._charge(loop, f"i32({counter} - first{number})")

    def _charge(self, loop: ir.Loop, turns: str) -> None:
        self._say(f"turns -= {turns};")
        self._say("if turns <= 0i {")
        if self._is_kernel:
            self._say(f"fail_if(true, {self._module.site(Site('turns', loop.line))}, 0u, 0u);")
            self._return()
        else:
            self._say("break;")
        self._say("}")

    def _turns(self, loop: ir.Loop, condition: str, pays_each: bool) -> None:
        self._say("loop {")
        self._say(f"if !({condition}) {{ break; }}")
        if pays_each:
            self._charge(loop, "1i")
        if all(isinstance(statement, ir.Assign | ir.Store) for statement in loop.step):
            self.block(loop.body)
            if loop.step:
                self._say("continuing {")
                self.block(loop.step)
                self._say("}")
        else:  # nothing may jump out of `continuing`
            self._scope("turn", loop.body, ir.Continue() in walking.statements(loop.body))
            self.block(loop.step)
        self._say("}")

    @contextmanager
    def _construct(self, name: int | str, breaks: bool = True) -> Iterator[_Construct]:
        """If it `breaks`, a jump that crosses it goes on out of the next."""
        self._open.append(construct := _Construct(name, next(self._numbers)))
        yield construct
        self._open.pop()
        if construct.is_reached:
            self._say(f"if jump == {construct.number}u {{ jump = 0u; }}")
        if construct.is_crossed and breaks:
            self._say("if jump != 0u { break; }")

    def _innermost(self, *names: int | str) -> _Construct:
        return next(construct for construct in reversed(self._open) if construct.name in names)

    def _jump(self, target: _Construct) -> None:
        for crossed in self._open[self._open.index(target) + 1 :]:
            crossed.is_crossed = target.is_reached = True
        self._say("break;" if target is self._open[-1] else f"jump = {target.number}u; break;")
