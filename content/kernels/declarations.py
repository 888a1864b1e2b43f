"""Lowers the declarations of variables, references and constants."""

from dataclasses import replace

from pycparser import c_ast

from tickwork.content.kernels import ir
from tickwork.content.kernels.arrays import Arrays
from tickwork.content.kernels.dialect import REFERENCE
from tickwork.content.kernels.expressions import Meaning
from tickwork.content.kernels.folding import constant
from tickwork.content.kernels.memory import NULL, Cell, Location, Pointer, PointerVariable, Value
from tickwork.content.kernels.typenames import NOT_CONSTANT, qualified
from tickwork.content.kernels.types import CType
from tickwork.content.kernels.walking import can_fail, expressions

_CONSTANT_NODES_MAX = 64


class Declarations(Arrays):
    def declare(self, node: c_ast.Node) -> None:
        self.at(node)
        if isinstance(node, c_ast.StaticAssert):
            said = node.message.value[1:-1][:200] if node.message else ""
            if not self.known_whole(node.cond, "an assertion"):
                self.fail(f"this assertion fails. {said if said.isprintable() else ''}", node)
        elif isinstance(node, c_ast.Typedef):
            if self.scope.maps[0].get(node.name) != (type := self.type_of(node)):
                self.bind(node, type)
        elif not node.name:
            self.type_of(node)
        else:
            stated = None if _is_auto(node) else self.type_of(node)
            self.bind(node, None)
            self.scope[node.name] = self._declared(node, stated)

    def _declared(self, node: c_ast.Decl, type: CType | None) -> Meaning:
        words = {*node.storage, *node.funcspec}
        outside = len(self.scope.maps) == 1
        if type is None:
            return self._inferred(node, outside)
        self.at(node)
        if (scalar := type.scalar) is None or "__global__" in words:
            self.fail("only a function can be `void` or `__global__`. Add its parameters.")
        if "__shared__" in words:
            return self.shared(node, type, scalar)
        lasting = outside or bool(words & {"static", "extern", "__constant__", "__device__"})
        if words & {"constexpr", "__constant__"}:
            type = qualified(type, ["const"])
        if lasting and not (type.const and node.init and not type.pointer and not type.reference):
            self.fail(
                f"`{node.name}` would outlast a launch, which only a `const` with a value can. "
                "Give it both, or pass it to the kernel as a parameter."
            )
        if type.reference:
            if not node.init:
                self.fail("a reference needs something to refer to. Add `= x`.")
            return self.referred(node.name, type, self.term(node.init))
        if type.dimensions and not type.pointer:
            return self.array(node, type, scalar, lasting)
        with self.aside() as effects:
            value = self.assignable(self._initial(node.init, type), type)
        if lasting:
            return self._lasting(value, effects)
        self.emit(*effects)
        return self._holding(node.name, type, value)

    def _inferred(self, node: c_ast.Decl, outside: bool) -> Meaning:
        with self.aside() as effects:
            term = self.term(node.init)
        with self.aside():
            value = self.loaded(term)
        if isinstance(value, Pointer):
            type = replace(value.to, pointer=True)
        else:
            type = CType(self.number(value).type)
        marks = node.type.quals if isinstance(node.type, c_ast.PtrDecl) else None
        if "const" in node.quals or "constexpr" in node.storage:
            starred = marks is not None and REFERENCE not in marks
            type = replace(type, const=True) if starred else qualified(type, ["const"])
        if outside or "static" in node.storage:
            if not type.const:
                self.fail(f"`{node.name}` would outlast a launch. Make it `const`.", node)
            return self._lasting(value, effects)
        self.emit(*effects)
        if marks and REFERENCE in marks:
            return self.referred(node.name, type, term)
        return self._holding(node.name, type, self.assignable(self.loaded(term), type))

    def _holding(self, name: str, type: CType, value: ir.Expression | Pointer) -> Meaning:
        if type.const and isinstance(value, ir.Const):
            return value
        return self.variable(name, type, value)

    def _lasting(self, value: Value, effects: list[ir.Statement]) -> ir.Expression:
        """It may be left for each use to work out, as `acosf(-1)` is."""
        parts = [value := self.number(value), *expressions(value)]
        varies = any(isinstance(part, ir.Var | ir.Place | ir.Load) for part in parts)
        if effects or varies or can_fail(value) or len(parts) > _CONSTANT_NODES_MAX:
            self.fail(NOT_CONSTANT)
        return value

    def _initial(self, node: c_ast.Node | None, type: CType) -> Value:
        if isinstance(node, c_ast.InitList) and len(node.exprs) < 2:
            node = node.exprs[0] if node.exprs else None
        return self.value(node) if node else NULL if type.pointer else constant("int32", 0)

    def variable(self, name: str, type: CType, value: ir.Expression | Pointer) -> Location:
        location: Location
        if isinstance(value, Pointer):
            number, offset = (ir.Var("int32", self.unique(name + end)) for end in ("_in", "_at"))
            location = PointerVariable(type, number, offset)
        else:
            location = self.cell(ir.Var(value.type, self.unique(name)), type)
        self.write(location, value)
        return location

    def referred(self, name: str, type: CType, term: Value | Location) -> Location:
        type = replace(type, reference=False)
        if isinstance(term, PointerVariable) and str(term.type) == str(type):
            if type.fixed or not term.type.fixed:
                return replace(term, type=type)
        elif isinstance(term, Cell) and not type.pointer:
            to = term.address.to
            alike = (to.scalar, to.dimensions) == (type.scalar, type.dimensions)
            if alike and (type.const or not to.const):
                return Cell(replace(self.kept_pointer(term.address), to=type))
        if not (type.fixed if type.pointer else type.const):
            self.fail(f"`{name}` refers to `{type}`. Give it a variable of just that type.")
        return self.variable(name, type, self.assignable(self.loaded(term), type))


def _is_auto(node: c_ast.Decl) -> bool:
    named = node.type.type if isinstance(node.type, c_ast.PtrDecl) else node.type
    return bool(node.init) and getattr(getattr(named, "type", None), "names", None) == ["auto"]
