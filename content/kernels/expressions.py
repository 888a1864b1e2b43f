"""Lowers expressions. Their effects become statements, in order from left to right."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NoReturn

from pycparser import c_ast

from tickwork.content.kernels import ir
from tickwork.content.kernels.folding import FALSE, TRUE, binary, convert, unary
from tickwork.content.kernels.literals import literal
from tickwork.content.kernels.memory import (
    NULL,
    Cell,
    Location,
    Pointer,
    PointerVariable,
    Value,
    describe,
)
from tickwork.content.kernels.operators import Operators
from tickwork.content.kernels.prelude import PRELUDE
from tickwork.content.kernels.refusals import refusal
from tickwork.content.kernels.types import BYTES, CType, promoted
from tickwork.content.kernels.walking import can_fail, expressions
from tickwork.messages.errors import suggest

# A `CType` is a typedef's, and None a variable's whose initial value is being lowered.
Meaning = Location | ir.Expression | CType | None
_PLACES: tuple[Any, ...] = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_WORDS: dict[str, Value] = {"true": TRUE, "false": FALSE, "nullptr": NULL}


class Expressions(Operators, ABC):
    def __init__(self) -> None:
        super().__init__()
        self.scope: ChainMap[str, Meaning] = ChainMap()

    @abstractmethod
    def call(self, node: c_ast.FuncCall) -> Value: ...

    @abstractmethod
    def type_of(self, node: c_ast.Node) -> CType: ...

    @abstractmethod
    def assignment(self, node: c_ast.Assignment, wanted: bool) -> Value: ...

    @abstractmethod
    def increment(self, node: c_ast.UnaryOp, wanted: bool) -> Value: ...

    def value(self, node: c_ast.Node) -> Value:
        return self.loaded(self.term(node))

    def loaded(self, term: Value | Location) -> Value:
        return self.read(term) if isinstance(term, Location) else term

    def effect(self, node: c_ast.Node) -> None:
        self.discard(self.loaded(self.term(node, wanted=False)))

    def condition(self, node: c_ast.Node) -> ir.Expression:
        return self.truth(self.value(node))

    def values(self, nodes: Iterable[c_ast.Node]) -> list[Value]:
        values: list[Value] = []
        safe = 0
        for node in nodes:
            with self.aside() as effects:
                value = self.value(node)
            if effects:
                values[safe:], safe = map(self.kept, values[safe:]), len(values)
                self.emit(*effects)
            values.append(value)
        return values

    def term(self, node: c_ast.Node, wanted: bool = True) -> Value | Location:
        """What `node` stands for: a location where it has one."""
        self.enter(node)
        term: Value | Location = self._cut(self._term(node, wanted))
        self.leave()
        self.at(node)
        return term

    def _cut(self, term: Any) -> Any:
        if isinstance(term, Location | None):
            return term
        if isinstance(term, Pointer):
            return Pointer(term.to, term.aims, term.number, self.shallow(term.offset))
        return self.shallow(term)

    def _term(self, node: c_ast.Node, wanted: bool) -> Value | Location:
        match node:
            case c_ast.ID():
                return self._named(node.name)
            case c_ast.BinaryOp():
                return self._chain(node)
            case c_ast.Constant(type="string"):
                self.fail("strings are not supported. Use numbers.")
            case c_ast.Constant():
                return (
                    _WORDS[node.value] if node.value in _WORDS else literal(node.value, self.spot)
                )
            case c_ast.ArrayRef():
                return self._element(node)
            case c_ast.StructRef():
                return self._member(node)
            case c_ast.Assignment():
                return self.assignment(node, wanted)
            case c_ast.UnaryOp(op="++" | "--" | "p++" | "p--"):
                return self.increment(node, wanted)
            case c_ast.UnaryOp():
                return self._unary(node)
            case c_ast.FuncCall():
                return self.call(node)
            case c_ast.TernaryOp():
                return self._choice(node)
            case c_ast.Cast():
                return self._cast(node)
            case c_ast.ExprList():
                for part in node.exprs[:-1]:
                    self.effect(part)
                return self.term(node.exprs[-1], wanted)
        self.fail("braces cannot be used as a value here. Declare a variable or an array first.")

    def _named(self, name: str) -> Value | Location:
        try:
            meaning = self.scope[name]
        except KeyError:
            if name in _PLACES:
                self.fail(f"`{name}` has three parts. Write `{name}.x`, `.y` or `.z`.")
            self.unknown("variable", name, [*self.scope, *_PLACES, *filter(str.isupper, PRELUDE)])
        if meaning is None or isinstance(meaning, CType):
            self.fail(f"`{name}` has no value yet. Give the new variable another name.")
        if meaning is self.scope.maps[-1].get(name) and not isinstance(meaning, PointerVariable):
            self.note(meaning.address.to.scalar if isinstance(meaning, Cell) else meaning.type)
        if not isinstance(meaning, Location):
            self.spend(len(expressions(meaning)))
        return meaning

    def unknown(self, kind: str, name: str, known: Iterable[str]) -> NoReturn:
        remedy = suggest(name, known)
        remedy = remedy if remedy.startswith("Did") else "Declare it before it is used."
        self.fail(refusal(name) or f"there is no {kind} {name!r}. {remedy}")

    def _member(self, node: c_ast.StructRef) -> ir.Place:
        name: Any = node.name.name if isinstance(node.name, c_ast.ID) else None
        if name not in _PLACES or name in self.scope:
            self.term(node.name)
            self.fail("only `threadIdx` and its like have members: there are no structs. Use `[]`.")
        if node.type != "." or node.field.name not in ("x", "y", "z"):
            self.fail(f"`{name}` has no such part. Write `{name}.x`, `.y` or `.z`.", node.field)
        return ir.Place(name, "xyz".index(node.field.name))

    def _element(self, node: c_ast.ArrayRef) -> Cell:
        base, index = self.values((node.name, node.subscript))
        if isinstance(index, Pointer) and not isinstance(base, Pointer):
            base, index = index, base
        if not isinstance(base, Pointer):
            self.fail(
                f"this is {describe(base)}, which cannot be indexed. A buffer has one dimension: "
                "write `a[y * width + x]`.",
                node,
            )
        return Cell(self.moved(base, "+", self.whole(index, "an index")))

    def _chain(self, node: c_ast.BinaryOp) -> Value:
        """A long sum leans left, and is not to count as nesting."""
        links = [node]
        while isinstance(links[-1].left, c_ast.BinaryOp):
            links.append(links[-1].left)
        left = self.value(links[-1].left)
        for link in reversed(links):
            self.spend(1)
            logical = link.op in ("&&", "||")
            left = self.truth(left) if logical else left
            with self.aside() as effects:
                right = self.condition(link.right) if logical else self.value(link.right)
            if logical:
                left = self._logical(link.op, self.number(left), effects, self.number(right))
            else:
                left = self.kept(left) if effects else left
                self.emit(*effects)
                left = self.operate(link.op, left, right)
            left = self._cut(left)
        return left

    def _logical(
        self, op: str, left: ir.Expression, effects: list[ir.Statement], right: ir.Expression
    ) -> ir.Expression:
        if not effects and not can_fail(right):
            return binary(op[0], left, right)
        if op == "&&":
            return self.chosen(left, (effects, []), (right, FALSE))[0]
        return self.chosen(left, ([], effects), (TRUE, right))[0]

    def _choice(self, node: c_ast.TernaryOp) -> Value:
        condition = self.condition(node.cond)
        with self.aside() as first:
            a = self.value(node.iftrue)
        with self.aside() as second:
            b = self.value(node.iffalse)
        if a is None and b is None:
            self.chosen(condition, (first, second))
            return None
        if isinstance(a, Pointer) or isinstance(b, Pointer):
            a, b = self.pointer(a), self.pointer(b)
            to = replace((a if a.to.scalar else b).to, const=a.to.const or b.to.const)
            for side in a, b:
                self.assignable(side, replace(to, pointer=True))
            pairs = (a.number, b.number), (a.offset, b.offset)
            return Pointer(to, a.aims | b.aims, *self.chosen(condition, (first, second), *pairs))
        a, b = self.number(a), self.number(b)
        type = a.type if a.type == b.type else promoted(a.type, b.type)
        return self.chosen(condition, (first, second), (convert(type, a), convert(type, b)))[0]

    def _cast(self, node: c_ast.Cast) -> Value:
        type = self.type_of(node.to_type)
        if type.scalar is None:
            self.effect(node.expr)
            return None
        value = self.value(node.expr)
        self.at(node)
        return self.converted(value, type)

    def _unary(self, node: c_ast.UnaryOp) -> Value | Location:
        match node.op, node.expr:
            case "sizeof", operand:
                return ir.Const("uint32", self._size(operand))
            case "-", c_ast.Constant(value="2147483648"):
                return ir.Const("int32", -(2**31))
            case "&", operand:
                return self.address(self.term(operand))
            case "*", operand:
                return Cell(self.pointer(self.value(operand)))
            case "!", operand:
                return unary("!", self.condition(operand))
            case "~", operand:
                return unary("~", self.whole(self.value(operand), "what follows `~`"))
            case "+" | "-", operand:
                number = self.number(self.value(operand))
                number = convert(promoted(number.type), number)
                return unary("-", number) if node.op == "-" else number
        self.fail(f"`{node.op}` is not supported. Use `sizeof`.")

    def address(self, term: Value | Location) -> Pointer:
        if isinstance(term, PointerVariable):
            self.fail("pointers to pointers are not supported. Use a reference: `float*& p`.")
        if not isinstance(term, Cell):
            self.fail("this has no address. Put it in a variable that is not `const`.")
        return term.address

    def _size(self, node: c_ast.Node) -> int:
        with self.aside():
            sized = self.type_of(node) if isinstance(node, c_ast.Typename) else self.term(node)
        if isinstance(sized, Pointer | PointerVariable):
            return 8
        if isinstance(sized, Cell):
            sized = sized.address.to
        type = sized if isinstance(sized, CType) else CType(self.number(sized).type)
        if not type.pointer and not (type.scalar and type.length):
            self.fail(f"the size of `{type}` is not known here. Pass it as a parameter.")
        return 8 if type.pointer or not type.scalar else BYTES[type.scalar] * type.length
