"""Lowers the names of types, and the constants in them."""

from dataclasses import replace

from pycparser import c_ast

from tickwork.content.kernels import ir
from tickwork.content.kernels.assignments import Assignments
from tickwork.content.kernels.dialect import REFERENCE, TYPES
from tickwork.content.kernels.expressions import Meaning
from tickwork.content.kernels.folding import constant
from tickwork.content.kernels.limits import DIMENSIONS_MAX
from tickwork.content.kernels.types import CType

_POINTER_TO_POINTER = (
    "pointers to pointers and arrays of pointers are not supported. Index one buffer as "
    "`a[y * width + x]`, or choose between pointers with `?:`."
)
NOT_CONSTANT = "this must be known before the kernel runs. Use numbers, macros and `const`s."


class Typenames(Assignments):
    def type_of(self, node: c_ast.Node) -> CType:
        self.enter(node)
        type = self._type_of(node)
        self.note(type.scalar)
        self.leave()
        return type

    def _type_of(self, node: c_ast.Node) -> CType:
        match node:
            case c_ast.Typename() | c_ast.Decl() | c_ast.Typedef():
                return self.type_of(node.type)
            case c_ast.TypeDecl():
                return qualified(self.type_of(node.type), node.quals or [])
            case c_ast.IdentifierType():
                return self._named_type(node.names)
            case c_ast.Enum():
                self._enumerate(node)
                return CType("int32")
            case c_ast.PtrDecl():
                return self._pointer_type(node)
            case c_ast.ArrayDecl():
                return self._array_type(node)
            case c_ast.FuncDecl():
                self.fail("a function cannot be declared or pointed at here. Call it by its name.")
        self.fail("this type is not supported. Use int, unsigned, float, double or bool.")

    def _named_type(self, words: list[str]) -> CType:
        if (name := " ".join(sorted(words))) in TYPES:
            return CType(TYPES[name])
        if name == "auto":
            self.fail("`auto` is only for a variable that is given a value. Name the type.")
        if not isinstance(type := self.scope.get(name), CType):
            self.fail(f"`{' '.join(words)}` is not a type. Use one of its words, or add a `;`.")
        return type

    def _pointer_type(self, node: c_ast.PtrDecl) -> CType:
        type = self.type_of(node.type)
        if type.scalar is None:
            self.fail("`void*` is not supported. Give the pointer its type, as in `float*`.")
        if REFERENCE in node.quals:
            return replace(type, reference=True)
        if type.pointer or type.reference or 0 in type.dimensions:
            self.fail(_POINTER_TO_POINTER, node)
        return replace(type, pointer=True, fixed="const" in node.quals)

    def _array_type(self, node: c_ast.ArrayDecl) -> CType:
        type = self.type_of(node.type)
        if type.pointer or type.reference:
            self.fail(_POINTER_TO_POINTER, node)
        if 0 in type.dimensions:
            self.fail("only an array's first size can be left out. Give the others.", node)
        size = self.known_whole(node.dim, "an array's size") if node.dim else 0
        if node.dim and not 0 < size * type.length < 2**28:
            self.fail(f"an array cannot have {size * type.length:,} elements. Change its size.")
        if len(type.dimensions) == DIMENSIONS_MAX:
            self.fail(f"an array has at most {DIMENSIONS_MAX} dimensions. Join some.", node)
        return replace(type, dimensions=(size, *type.dimensions))

    def known_whole(self, node: c_ast.Node, what: str) -> int:
        with self.aside() as effects:
            value = self.whole(self.value(node), what)
        if effects or not isinstance(value, ir.Const):
            self.fail(NOT_CONSTANT.replace("this", what), node)
        return int(value.value)

    def _enumerate(self, node: c_ast.Enum) -> None:
        number = -1
        for member in node.values.enumerators if node.values else ():
            self.spend(1)
            number = self.known_whole(member.value, "its value") if member.value else number + 1
            value = constant("int32", number)
            # `enum {A} x, y;` comes here once for each variable.
            if self.scope.maps[0].get(member.name) != value:
                self.bind(member, value)

    def bind(self, node: c_ast.Node, meaning: Meaning) -> None:
        if node.name in self.scope.maps[0]:
            self.fail(f"`{node.name}` is already declared here. Rename one of them.", node)
        self.scope[node.name] = meaning


def qualified(type: CType, qualifiers: list[str]) -> CType:
    if "volatile" in qualifiers:
        type = replace(type, volatile=True)
    if "const" not in qualifiers:
        return type
    return replace(type, fixed=True) if type.pointer else replace(type, const=True)
