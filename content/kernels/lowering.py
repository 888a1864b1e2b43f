"""Lowers a whole file to its kernels."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from pycparser import c_ast

from tickwork.content.kernels import ir
from tickwork.content.kernels.calls import Calls, Function
from tickwork.content.kernels.cells import cells_for, with_cells
from tickwork.content.kernels.limits import (
    CONSTANT_BYTES_MAX,
    LOCAL_BYTES_MAX,
    NESTING_MAX,
    PARAMETERS_MAX,
    SHARED_BYTES_MAX,
)
from tickwork.content.kernels.memory import Location, Target, Value
from tickwork.content.kernels.parsing import TOO_DEEP
from tickwork.content.kernels.propagation import propagated
from tickwork.content.kernels.pruning import pruned
from tickwork.content.kernels.refusals import HOST_CODE
from tickwork.content.kernels.types import BYTES, CType
from tickwork.content.kernels.walking import assigned, depth, expressions, statements

_BYTES_MAX = {"local": LOCAL_BYTES_MAX, "shared": SHARED_BYTES_MAX, "constant": CONSTANT_BYTES_MAX}


class Lowering(Calls):
    """Each class beneath adds one part of the language to those beneath it."""

    def kernels(self, nodes: list[c_ast.Node], file: str) -> dict[str, ir.Kernel]:
        # Kernels' parameters keep their names, so the file's arrays must give way.
        definitions = [node.decl for node in nodes if isinstance(node, c_ast.FuncDef)]
        taken = {p.name for decl in definitions for p in _parameters(decl) if hasattr(p, "name")}
        self.names = dict.fromkeys(taken, 1)
        for node in nodes:
            self._top_level(node)
        names = {name: last for name, last in self.names.items() if name not in taken}
        self._outside = names, self.arrays, self.dynamic
        functions = [function for alike in self.functions.values() for function in alike]
        kernels = {f.name: self._kernel(f, file) for f in functions if f.is_kernel}
        for function in reversed(functions):
            if function not in self.inlined:
                # Only for its mistakes.
                self._body_of(function)
        if not kernels:
            self.fail("this file has no kernel. Write one: `__global__ void name(float* a) {}`.")
        return kernels

    def _top_level(self, node: c_ast.Node) -> None:
        if isinstance(node, c_ast.FuncDef):
            self._define(node)
        elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            self.prototypes.setdefault(node.name, []).append(node)
        elif isinstance(node, c_ast.Decl | c_ast.Typedef | c_ast.StaticAssert):
            self.declare(node)
        else:
            self.fail("this cannot come outside a function. Remove it.", node)

    def _define(self, node: c_ast.FuncDef) -> None:
        decl = node.decl
        self.at(decl)
        if not isinstance(decl.type, c_ast.FuncDecl) or node.param_decls:
            self.fail("this is no function, yet a body follows. Is a `;` or an `=` missing?")
        words = {*decl.funcspec, *decl.storage}
        if not words & {"__global__", "__device__", "constexpr"}:
            self.fail(f"without `__device__` or `__global__`, `{decl.name}` {HOST_CODE}")
        is_kernel = "__global__" in words
        returns = self.type_of(decl.type.type)
        if is_kernel and returns.scalar:
            self.fail("a kernel returns `void`. Write its results to a buffer.")
        if returns.reference or (returns.dimensions and not returns.pointer):
            self.fail("a function cannot return a reference or an array. Return a pointer.")
        parameters = [(p, self._parameter_type(p, is_kernel)) for p in _parameters(decl)]
        if len(parameters) > PARAMETERS_MAX:
            self.fail(f"this is over the limit of {PARAMETERS_MAX} parameters. Use a buffer.", decl)
        function = Function(node, returns, parameters, is_kernel, self._defaults(decl))
        if is_kernel and function.defaults:
            self.fail("a launch gives every argument. Remove this default.", function.defaults[0])
        for other in self.functions.setdefault(decl.name, []):
            self.spend(1 + len(parameters))
            if is_kernel or other.is_kernel or _types(other.parameters) == _types(parameters):
                self.fail(f"`{decl.name}` is already defined. Rename one of them.", decl)
        self.functions[decl.name].append(function)

    def _defaults(self, decl: c_ast.Decl) -> list[c_ast.Node]:
        """They may stand in a prototype."""
        for other in (decl, *self.prototypes.get(decl.name, ())):
            defaults = [getattr(parameter, "init", None) for parameter in _parameters(other)]
            self.spend(1 + len(defaults))
            if given := list(filter(None, defaults)):
                if defaults[-len(given) :] != given:
                    self.fail("only the last parameters can have defaults. Move this.", given[0])
                if self._stated(other) == self._stated(decl):
                    return given
        return []

    def _stated(self, decl: c_ast.Decl) -> list[str]:
        return _types((p, self._parameter_type(p, False)) for p in _parameters(decl))

    def _parameter_type(self, node: c_ast.Node, of_kernel: bool) -> CType:
        if isinstance(node, c_ast.EllipsisParam):
            self.fail("`...` is not supported. List the parameters.", node)
        type = CType(None) if isinstance(node, c_ast.ID) else self.type_of(node)
        if type.scalar is None:
            self.fail("this parameter needs a type and a name, as in `int n`.", node)
        if of_kernel and (type.reference or not node.name):
            self.fail("a kernel takes numbers and pointers, each with a name. Use `T* name`.", node)
        if type.dimensions and not type.pointer and not type.reference:
            return replace(type, dimensions=type.dimensions[1:], pointer=True)
        return type

    def _body_of(self, function: Function) -> tuple[tuple[Target, ...], ir.Block]:
        """Starts again while some pointer turns out to have aims that a use of it did not know."""
        self.aims = {}
        while True:
            names, arrays, self.dynamic = self._outside
            self.spend(len(names) // 16)
            self.names, self.arrays, self.aims_used = dict(names), dict(arrays), {}
            self.labels, self.unsynced, self.double_line = count(1), None, 0
            parameters = [self._parameter(*parameter) for parameter in function.parameters]
            nodes = [node for node, _ in function.parameters]
            with self.aside() as body:
                self.inline(function, [argument for _, argument in parameters], nodes)
            if all(self.aims[name] == aims for name, aims in self.aims_used.items()):
                return tuple(target for target, _ in parameters), tuple(body)

    def _parameter(self, node: c_ast.Node, type: CType) -> tuple[Target, Value | Location]:
        assert type.scalar
        name = node.name or "unnamed"
        self.names[name] = 1
        buffer = ir.Array(type.scalar, name, "buffer")
        if not type.pointer:
            variable = ir.Var(type.scalar, name)
            return variable, self.cell(buffer, type) if type.reference else variable
        address = self.cell(buffer, replace(type, pointer=False)).address
        return buffer, self.variable(name, type, address) if type.reference else address

    def _kernel(self, function: Function, file: str) -> ir.Kernel:
        parameters, body = self._body_of(function)
        body = propagated(body)
        if cells := cells_for(body, self.arrays.values(), self.unique):
            body = propagated(with_cells(body, cells))
        if depth(body) > NESTING_MAX:
            self.fail(TOO_DEEP, function.node.decl)
        body = pruned(body)
        arrays: dict[str, ir.Array] = {}
        writes = set()
        variables = {variable.name: variable for variable in assigned(body)}
        for statement in statements(body):
            if isinstance(statement, ir.Store | ir.Atomic) and statement.array.space == "buffer":
                writes.add(statement.array.name)
            for part in (statement, *expressions(statement)):
                if isinstance(part, ir.Load | ir.Store | ir.Atomic | ir.Clear):
                    arrays[part.array.name] = part.array
                elif isinstance(part, ir.Var) and part not in parameters:
                    variables[part.name] = part
        own = tuple(array for array in arrays.values() if array.space != "buffer")
        self._check_sizes(function, own)
        line = self.at(function.node.decl)
        return ir.Kernel(
            function.name,
            file,
            line,
            parameters,
            frozenset(writes),
            (*variables.values(),),
            own,
            body,
            self.double_line,
        )

    def _check_sizes(self, function: Function, arrays: tuple[ir.Array, ...]) -> None:
        totals = dict.fromkeys(_BYTES_MAX, 0)
        for array in arrays:
            totals[array.space] += array.length * BYTES[array.type]
            if totals[array.space] > _BYTES_MAX[array.space]:
                self.fail(
                    f"this gives `{function.name}` {totals[array.space]:,} bytes of {array.space} "
                    f"arrays, and the limit is {_BYTES_MAX[array.space]:,}. Use a buffer.",
                    self.array_nodes.get(array.name),
                )


def _parameters(decl: c_ast.Decl) -> list[c_ast.Node]:
    match getattr(getattr(decl.type, "args", None), "params", []):
        case [c_ast.Typename(type=c_ast.TypeDecl(type=c_ast.IdentifierType(names=["void"])))]:
            return []
        case parameters:
            return list(parameters)


def _types(parameters: Iterable[tuple[c_ast.Node, CType]]) -> list[str]:
    return [
        str(type if type.pointer or type.reference else CType(type.scalar))
        for _, type in parameters
    ]
