"""Lowers statements."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from pycparser import c_ast

from tickwork.content.kernels import ir
from tickwork.content.kernels.declarations import Declarations
from tickwork.content.kernels.folding import FALSE, TRUE, binary, constant, unary
from tickwork.content.kernels.memory import Location
from tickwork.content.kernels.types import CType
from tickwork.content.kernels.walking import always_jumps


@dataclass(slots=True)
class Frame:
    """The function that is being lowered."""

    returns: CType
    result: Location | None
    exit: ir.Statement
    # What `break` and `continue` mean, innermost last.
    jumps: list[tuple[ir.Statement, ir.Statement | None]] = field(default_factory=list)


class Statements(Declarations):
    def __init__(self) -> None:
        super().__init__()
        self.frame = Frame(CType(None), None, ir.Return())
        self.labels = count(1)

    @contextmanager
    def scoped(self) -> Iterator[None]:
        self.scope = self.scope.new_child()
        yield
        self.scope = self.scope.parents

    def statements(self, nodes: Iterable[c_ast.Node] | None) -> None:
        for node in nodes or ():
            self.enter(node)
            self._statement(node)
            self.leave()

    def _body(self, node: c_ast.Node | None) -> ir.Block:
        with self.aside() as block, self.scoped():
            self.statements(
                node.block_items if isinstance(node, c_ast.Compound) else node and [node]
            )
        return tuple(block)

    def _statement(self, node: c_ast.Node) -> None:
        match node:
            case c_ast.EmptyStatement() | c_ast.Decl(type=c_ast.FuncDecl()):
                pass
            case c_ast.Decl() | c_ast.Typedef() | c_ast.StaticAssert():
                self.declare(node)
            case c_ast.DeclList():
                self.statements(node.decls)
            case c_ast.Compound():
                self.emit(*self._body(node))
            case c_ast.If():
                condition = self.condition(node.cond)
                self.emit(ir.If(condition, self._body(node.iftrue), self._body(node.iffalse)))
            case c_ast.For():
                with self.scoped():
                    self.statements([node.init] if node.init else [])
                    self._loop(node, node.next)
            case c_ast.While():
                self._loop(node, None)
            case c_ast.DoWhile():
                self._do(node)
            case c_ast.Switch():
                self._switch(node)
            case c_ast.Break() | c_ast.Continue():
                jumps = self.frame.jumps[-1] if self.frame.jumps else (None, None)
                jump = jumps[isinstance(node, c_ast.Continue)]
                self.emit(jump or self.fail("this is not inside a loop. Use `return`."))
            case c_ast.Return():
                self._return(node)
            case c_ast.Case() | c_ast.Default():
                self.fail("this label is not directly inside a `switch`. Move it there.")
            case c_ast.Label():
                self.fail("labels are not supported. Remove it.")
            case _:
                self.effect(node)

    def _turn(self, node: c_ast.Node, out: ir.Statement, on: ir.Statement) -> ir.Block:
        self.frame.jumps.append((out, on))
        body = self._body(node)
        self.frame.jumps.pop()
        return body

    def _loop(self, node: c_ast.For | c_ast.While, next: c_ast.Node | None) -> None:
        line = self.at(node)
        with self.aside() as test:
            condition = self.condition(node.cond) if node.cond else TRUE
        body = self._turn(node.stmt, ir.Break(), ir.Continue())
        if test:
            condition, body = TRUE, (*test, _unless(condition), *body)
        self.emit(ir.Loop(condition, body, self._body(next), line))

    def _do(self, node: c_ast.DoWhile) -> None:
        line = self.at(node)
        if isinstance(node.cond, c_ast.Constant) and node.cond.value in ("0", "false"):
            leave = ir.Leave(next(self.labels))
            self.emit(ir.Scope(leave.label, self._turn(node.stmt, leave, leave)))
            return
        body = self._turn(node.stmt, ir.Break(), ir.Continue())
        with self.aside() as test:
            self.emit(_unless(self.condition(node.cond)))
        self.emit(ir.Loop(TRUE, body, tuple(test), line))

    def _switch(self, node: c_ast.Switch) -> None:
        """One `If` for each run of statements, entered by its labels or from the run before."""
        subject = self.held(self.whole(self.value(node.cond), "what `switch` tests"))
        labels = node.stmt.block_items if isinstance(node.stmt, c_ast.Compound) else [node.stmt]
        matches = self._matches(subject, labels)
        leave = ir.Leave(next(self.labels))
        self.frame.jumps.append((leave, self.frame.jumps[-1][1] if self.frame.jumps else None))
        entered: ir.Expression = FALSE
        with self.aside() as block:
            for label, match in zip(labels, matches, strict=True):
                entered = self.shallow(binary("|", entered, match))
                if body := self._body(c_ast.Compound(label.stmts)):
                    entered = entered if always_jumps(body) else self.held(entered)
                    self.emit(ir.If(entered, body))
                    entered = FALSE if always_jumps(body) else entered
        self.frame.jumps.pop()
        self.emit(ir.Scope(leave.label, tuple(block)))

    def _matches(self, subject: ir.Expression, labels: list[c_ast.Node]) -> list[ir.Expression]:
        tests: dict[float | None, ir.Expression] = {}
        for label in labels:
            if not isinstance(label, c_ast.Case | c_ast.Default):
                self.fail("this comes before any `case`. Move it above the `switch`.", label)
            number = None
            if isinstance(label, c_ast.Case):
                number = constant(subject.type, self.known_whole(label.expr, "a `case`")).value
            if number in tests:
                self.fail("the `switch` has this label already. Remove one.", label)
            tests[number] = (
                FALSE if number is None else binary("==", subject, constant(subject.type, number))
            )
        if None in tests:
            other: ir.Expression = FALSE
            for test in tests.values():
                other = self.shallow(binary("|", other, test))
            tests[None] = unary("!", other)
        return list(tests.values())

    def _return(self, node: c_ast.Return) -> None:
        frame = self.frame
        value = self.value(node.expr) if node.expr else None
        if frame.result is None and value is not None:
            self.fail("a `void` function returns no value. Write it to a buffer.")
        if frame.result is not None:
            if value is None:
                self.fail(f"this function returns `{frame.returns}`. Give a value.")
            self.write(frame.result, self.assignable(value, frame.returns))
        self.emit(frame.exit)


def _unless(condition: ir.Expression) -> ir.If:
    return ir.If(unary("!", condition), (ir.Break(),))
