"""Lowers `=`, `+=`, `++` and their like. `wanted` says whether their value is used."""

from pycparser import c_ast

from tickwork.content.kernels import ir
from tickwork.content.kernels.expressions import Expressions
from tickwork.content.kernels.folding import ONE
from tickwork.content.kernels.memory import (
    Cell,
    Location,
    Pointer,
    PointerVariable,
    Value,
)
from tickwork.content.kernels.types import CType


class Assignments(Expressions):
    def _writable(self, node: c_ast.Node, again: bool) -> tuple[Location, CType]:
        """`again` says that it will be used more than once."""
        term = self.term(node)
        if isinstance(term, PointerVariable) and not term.type.fixed:
            return term, term.type
        if isinstance(term, Cell) and term.address.to.dimensions:
            self.fail("an array cannot be assigned whole. Assign its elements in a loop.")
        if isinstance(term, Cell) and not term.address.to.const:
            self.scalar_type(term.address)
            return Cell(self.kept_pointer(term.address)) if again else term, term.address.to
        if isinstance(term, Location) or isinstance(node, c_ast.ID):
            self.fail(
                "this is `const`, so it cannot be changed. Remove the `const`, or use a copy."
            )
        self.fail("this cannot be assigned to. Assign to a variable or to an array's element.")

    def assignment(self, node: c_ast.Assignment, wanted: bool) -> Value:
        # The right side first, as in C++.
        value = self.value(node.rvalue)
        with self.aside() as effects:
            location, type = self._writable(node.lvalue, again=node.op != "=")
            old = self.read(location) if node.op != "=" else None
        if effects and not _only_temporaries(effects):
            value = self.kept(value)
        self.emit(*effects)
        self.at(node.rvalue)
        new = self.assignable(self.operate(node.op[:-1], old, value) if old else value, type)
        return self._put(node, location, new, wanted)

    def increment(self, node: c_ast.UnaryOp, wanted: bool) -> Value:
        location, type = self._writable(node.expr, again=True)
        after = wanted and node.op[0] == "p"
        old = self.kept(self.read(location)) if after else self.read(location)
        new = self.converted(self.operate(node.op[-1], old, ONE), type)
        result = self._put(node, location, new, wanted and not after)
        return old if after else result

    def _put(
        self, node: c_ast.Node, location: Location, value: ir.Expression | Pointer, wanted: bool
    ) -> Value:
        if wanted:
            value = self.kept_pointer(value) if isinstance(value, Pointer) else self.held(value)
        self.at(node)
        self.write(location, value)
        return value if wanted else None


def _only_temporaries(effects: list[ir.Statement]) -> bool:
    return all(isinstance(s, ir.Assign) and s.target.name.startswith("tmp_") for s in effects)
