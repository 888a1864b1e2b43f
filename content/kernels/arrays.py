"""Lowers the declarations of local, constant and shared arrays."""

from dataclasses import replace
from math import prod

from pycparser import c_ast

from tickwork.content.kernels import ir
from tickwork.content.kernels.folding import constant
from tickwork.content.kernels.limits import CONSTANT_BYTES_MAX
from tickwork.content.kernels.memory import Cell
from tickwork.content.kernels.typenames import NOT_CONSTANT, Typenames
from tickwork.content.kernels.types import CType


class Arrays(Typenames):
    def __init__(self) -> None:
        super().__init__()
        # By the id of their declarations: a function that is inlined twice needs its arrays once.
        self.arrays: dict[int, ir.Array] = {}
        self.dynamic: ir.Array | None = None
        self.array_nodes: dict[str, c_ast.Node] = {}

    def shared(self, node: c_ast.Decl, type: CType, scalar: ir.Type) -> Cell:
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

    def array(self, node: c_ast.Decl, type: CType, scalar: ir.Type, lasting: bool) -> Cell:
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
                self.fail(NOT_CONSTANT, given[at])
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
