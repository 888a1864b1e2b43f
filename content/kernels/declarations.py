"""Lowers types, and the declarations of variables, arrays and constants."""

from dataclasses import replace
from math import prod

from pycparser import c_ast

from tickwork.content.kernels import ir
from tickwork.content.kernels.dialect import TYPES
from tickwork.content.kernels.expressions import Expressions, Meaning
from tickwork.content.kernels.folding import constant
from tickwork.content.kernels.limits import CONSTANT_BYTES_MAX, DIMENSIONS_MAX
from tickwork.content.kernels.memory import NULL, Cell, Location, Pointer, PointerVariable, Value
from tickwork.content.kernels.types import CType
from tickwork.content.kernels.walking import can_fail, expressions

_CONSTANT_NODES_MAX = 64
_POINTER_TO_POINTER = (
    "pointers to pointers and arrays of pointers are not supported. Index one buffer as "
    "`a[y * width + x]`, or choose between pointers with `?:`."
)
_NOT_CONSTANT = "this must be known before the kernel runs. Use numbers, macros and `const`s."


class Declarations(Expressions):
    def __init__(self) -> None:
        super().__init__()
        # By the id of their declarations: a function that is inlined twice needs its arrays once.
        self.arrays: dict[int, ir.Array] = {}
        self.dynamic: ir.Array | None = None
        self.array_nodes: dict[str, c_ast.Node] = {}

    def type_of(self, node: c_ast.Node) -> CType:
        self.enter(node)
        type = self._type_of(node)
        self.leave()
        return type

    def _type_of(self, node: c_ast.Node) -> CType:
        match node:
            case c_ast.Typename() | c_ast.Decl() | c_ast.Typedef():
                return self.type_of(node.type)
            case c_ast.TypeDecl():
                return _qualified(self.type_of(node.type), node.quals or [])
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
        if not isinstance(type := self.scope.get(name), CType):
            self.fail(f"`{' '.join(words)}` is not a type. Use one of its words, or add a `;`.")
        return type

    def _pointer_type(self, node: c_ast.PtrDecl) -> CType:
        type = self.type_of(node.type)
        if type.scalar is None:
            self.fail("`void*` is not supported. Give the pointer its type, as in `float*`.")
        if "&" in node.quals:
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
            self.fail(_NOT_CONSTANT.replace("this", what), node)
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

    def declare(self, node: c_ast.Node) -> None:
        self.at(node)
        if isinstance(node, c_ast.StaticAssert):
            if not self.known_whole(node.cond, "an assertion"):
                self.fail(
                    f"this assertion fails. {ascii(node.message.value)[1:-1][:200] if node.message else ''}"
                )
        elif isinstance(node, c_ast.Typedef):
            if self.scope.maps[0].get(node.name) != (type := self.type_of(node)):
                self.bind(node, type)
        elif not node.name:
            self.type_of(node)
        else:
            type = None if _is_auto(node) else self.type_of(node)
            self.bind(node, None)
            self.scope[node.name] = self._declared(node, type)

    def _declared(self, node: c_ast.Decl, type: CType | None) -> Meaning:
        words = {*node.storage, *node.funcspec}
        outside = len(self.scope.maps) == 1
        if type is None:
            return self._inferred(node, outside)
        self.at(node)
        if type.scalar is None or "__global__" in words:
            self.fail("only a function can be `void` or `__global__`. Add its parameters.")
        if "__shared__" in words:
            return self._shared(node, type, type.scalar)
        lasting = outside or bool(words & {"static", "extern", "__constant__", "__device__"})
        if words & {"constexpr", "__constant__"}:
            type = _qualified(type, ["const"])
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
            return self._array(node, type, type.scalar, lasting)
        with self.aside() as effects:
            value = self.assignable(self._initial(node.init, type), type)
        if lasting:
            return self._lasting(value, effects)
        self.emit(*effects)
        if type.const and isinstance(value, ir.Const):
            return value
        return self.variable(node.name, type, value)

    def _inferred(self, node: c_ast.Decl, outside: bool) -> Meaning:
        with self.aside() as effects:
            value = self.value(node.init)
        const = "const" in node.quals or "constexpr" in node.storage
        if outside or "static" in node.storage or (const and isinstance(value, ir.Const)):
            if not isinstance(value, ir.Const) or not effects:
                return self._lasting(value, effects)
        self.emit(*effects)
        if isinstance(value, Pointer):
            return self.variable(node.name, replace(value.to, pointer=True, fixed=const), value)
        value = self.number(value)
        return self.variable(node.name, CType(value.type, const), value)

    def _lasting(self, value: Value, effects: list[ir.Statement]) -> ir.Expression:
        """It may be left for each use to work out, as `acosf(-1)` is."""
        parts = [value := self.number(value), *expressions(value)]
        varies = any(isinstance(part, ir.Var | ir.Place | ir.Load) for part in parts)
        if effects or varies or can_fail(value) or len(parts) > _CONSTANT_NODES_MAX:
            self.fail(_NOT_CONSTANT)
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
            self.fail(f"`{name}` refers to a `{type}`. Give it a variable of just that type.")
        return self.variable(name, type, self.assignable(self.loaded(term), type))

    def _shared(self, node: c_ast.Decl, type: CType, scalar: ir.Type) -> Cell:
        if node.init or type.pointer or type.reference:
            self.fail(
                "a `__shared__` variable holds numbers, and starts as zero. Declare it without "
                "`*` or `=`, and assign to it afterwards."
            )
        if ("extern" in node.storage) == bool(type.length):
            self.fail("write `__shared__ float a[256]`, or `extern __shared__ float a[]`.")
        if type.length:
            return self.cell(self._made(node, scalar, "shared", type.length), type)
        self.dynamic = self.dynamic or self._made(node, scalar, "shared", 0)
        if self.dynamic.type != scalar:
            self.fail("all `extern __shared__` arrays are one memory. Give them one type.")
        return self.cell(self.dynamic, type)

    def _made(
        self, node: c_ast.Decl, scalar: ir.Type, space: ir.Space, length: int, *values: float
    ) -> ir.Array:
        if id(node) not in self.arrays:
            array = ir.Array(scalar, self.unique(node.name), space, length, values)
            self.arrays[id(node)], self.array_nodes[array.name] = array, node
        return self.arrays[id(node)]

    def _array(self, node: c_ast.Decl, type: CType, scalar: ir.Type, lasting: bool) -> Cell:
        given: dict[int, c_ast.Node] = {}
        if isinstance(node.init, c_ast.InitList):
            self._lay_out(node.init, type.dimensions, 0, given)
        elif node.init:
            self.fail("an array's values go in braces. Write `= {1, 2, 3}`.", node.init)
        if not type.length:
            if not given:
                self.fail(f"`{node.name}` has no size. Give one, or its values in braces.", node)
            rows = max(given) // prod(type.dimensions[1:]) + 1
            type = replace(type, dimensions=(rows, *type.dimensions[1:]))
        if type.length > CONSTANT_BYTES_MAX:
            self.fail(
                f"`{node.name}` is too large, at {type.length:,} elements. Use a buffer.", node
            )
        values = [self.converted(v, CType(scalar)) for v in self.values(given.values())]
        known = {
            at: v.value for at, v in zip(given, values, strict=True) if isinstance(v, ir.Const)
        }
        if lasting or (type.const and len(known) == len(given)):
            for at in sorted(given.keys() - known.keys()):
                self.fail(_NOT_CONSTANT, given[at])
            self.spend(type.length // 8)
            zero = constant(scalar, 0).value
            table = (known.get(at, zero) for at in range(type.length))
            return self.cell(self._made(node, scalar, "constant", type.length, *table), type)
        array = self._made(node, scalar, "local", type.length)
        if len(given) < type.length:
            self.emit(ir.Clear(array))
        for at, value in zip(given, values, strict=True):
            self.emit(
                ir.Store(array, ir.Const("int32", at), self.number(value), self.at(given[at]))
            )
        return self.cell(array, type)

    def _lay_out(
        self, node: c_ast.InitList, shape: tuple[int, ...], start: int, given: dict[int, c_ast.Node]
    ) -> None:
        """Finds the flat index of each value. Inner braces may be left out, as in C."""
        at = 0
        for item in node.exprs:
            self.enter(item)
            if isinstance(item, c_ast.NamedInitializer):
                self.fail("values cannot be given by index. List them in order.", item.expr)
            if at >= prod(shape) > 0:
                self.fail("there are more values than the array holds. Remove some, or enlarge it.")
            if isinstance(item, c_ast.InitList):
                inner = shape[1:]
                while at % prod(inner):
                    inner = inner[1:]
                self._lay_out(item, inner, start + at, given)
                at += prod(inner)
                given.setdefault(start + at - 1, c_ast.Constant("int", "0", node.coord))
            else:
                given[start + at] = item
                at += 1
            self.leave()


def _is_auto(node: c_ast.Decl) -> bool:
    return isinstance(getattr(node.type, "type", None), c_ast.InferredType)


def _qualified(type: CType, qualifiers: list[str]) -> CType:
    if "volatile" in qualifiers:
        type = replace(type, volatile=True)
    if "const" not in qualifiers:
        return type
    return replace(type, fixed=True) if type.pointer else replace(type, const=True)
