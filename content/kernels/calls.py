"""Lowers calls: built-in functions become IR, and the file's own are inlined."""

import re
from collections import ChainMap
from dataclasses import dataclass, replace
from math import inf, nan
from typing import Any

from pycparser import c_ast

from tickwork.content.kernels import folding, ir
from tickwork.content.kernels.functions import FUNCTIONS, PAIRS, Signature
from tickwork.content.kernels.memory import NULL, Cell, Location, Pointer, Target, Value, describe
from tickwork.content.kernels.statements import Frame, Statements
from tickwork.content.kernels.types import FLOATS, CType, promoted
from tickwork.messages.wording import counted

_ATOMICS: dict[str, Any] = {
    "atomicAdd": "add",
    "atomicSub": "add",
    "atomicMin": "min",
    "atomicMax": "max",
    "atomicAnd": "and",
    "atomicOr": "or",
    "atomicXor": "xor",
    "atomicExch": "exchange",
}
_CONSTANTS = {"__builtin_inff": inf, "__builtin_nanf": nan}
_BUILT_IN = {*FUNCTIONS, *PAIRS, *_ATOMICS, "__syncthreads"}


@dataclass(frozen=True, slots=True, eq=False)
class Function:
    node: c_ast.FuncDef
    returns: CType
    parameters: list[tuple[c_ast.Node, CType]]
    is_kernel: bool
    # Those of its last parameters.
    defaults: list[c_ast.Node]

    @property
    def name(self) -> str:
        return str(self.node.decl.name)


class Calls(Statements):
    def __init__(self) -> None:
        super().__init__()
        self.functions: dict[str, list[Function]] = {}
        self.prototypes: dict[str, list[c_ast.Decl]] = {}
        self.inlined: set[Function] = set()
        self._running: list[Function] = []

    def call(self, node: c_ast.FuncCall) -> Value:
        if not isinstance(node.name, c_ast.ID) or node.name.name in self.scope:
            self.fail("this is not a function. Is an operator missing before the `(`?")
        name = node.name.name
        nodes = node.args.exprs if node.args else []
        if name in self.functions:
            return self._own(node, name, nodes)
        if name in _CONSTANTS:
            return ir.Const("float32", _CONSTANTS[name])
        name = re.sub(r"^(atomic\w+)_(block|system)$", r"\1", name)
        if name not in _BUILT_IN:
            if name in self.prototypes:
                self.fail(f"`{name}` has no body in this file. Define it here.")
            self.unknown("function", name, [*self.functions, *_BUILT_IN])
        arguments = self.values(nodes)
        self.at(node)
        return self._built_in(name, arguments)

    def _count(self, name: str, wanted: int, given: int) -> None:
        if given != wanted:
            self.fail(f"`{name}` takes {counted(wanted, 'argument')}, not {given}.")

    def _built_in(self, name: str, arguments: list[Value]) -> Value:
        if name in FUNCTIONS:
            return self._maths(name, arguments)
        self._count(name, 3 if name in PAIRS else 2 if name in _ATOMICS else 0, len(arguments))
        if name in _ATOMICS:
            return self._atomic(name, self._out(arguments[0]), self.number(arguments[1]))
        if name in PAIRS:
            angle, *outs = map(self.kept, arguments)
            for part, out in zip(PAIRS[name], map(self._out, outs), strict=True):
                self.write(Cell(out), self.converted(self._maths(part, [angle]), out.to))
        else:
            self.unsynced = None
            self.emit(ir.Barrier(self.spot.line))
        return None

    def _out(self, value: Value) -> Pointer:
        if not isinstance(value, Pointer) or value.to.const or value.to.dimensions:
            self.fail(f"this needs an address to write to, not {describe(value)}. Use `&a[i]`.")
        return value

    def _maths(self, name: str, arguments: list[Value]) -> ir.Expression:
        self._count(name, len(FUNCTIONS[name][0].parameters), len(arguments))
        numbers = [self.number(argument) for argument in arguments]
        signature = self._overload(name, [number.type for number in numbers])
        converted = tuple(map(folding.convert, signature.parameters, numbers))
        return folding.call(signature.result, signature.function, converted)

    def _overload(self, name: str, types: list[ir.Type]) -> Signature:
        by_type = {signature.parameters[0]: signature for signature in FUNCTIONS[name]}
        if len(by_type) == 1:
            return FUNCTIONS[name][0]
        if FUNCTIONS[name][0].function == "ldexp":
            types = types[:1]
        common = promoted(*types)
        if name == "abs" and common == "uint32":
            self.fail("this is `unsigned`, so it is never negative. Cast it: `abs((int)x)`.")
        # C++ takes a whole number as a double, but CUDA has these for floats too.
        if name not in ("min", "max", "abs", "pow") and not {*types} <= {*FLOATS}:
            common = "float64"
        return by_type.get(common) or by_type["float64"]

    def _atomic(self, name: str, pointer: Pointer, value: ir.Expression) -> ir.Var:
        op, type = _ATOMICS[name], self.scalar_type(pointer)
        if type == "bool" or (type in FLOATS and op not in ("add", "exchange")):
            self.fail(
                f"`{name}` cannot work on {describe(pointer)}. Use `int`s: `__float_as_int` "
                "keeps the order of floats that are not negative."
            )
        value = folding.convert(type, value)
        value = folding.unary("-", value) if name == "atomicSub" else value
        value = self.held(value) if len(pointer.aims) > 1 else value
        old = self.temporary(type)

        def access(target: Target, index: ir.Expression) -> ir.Statement:
            if not isinstance(target, ir.Array) or target.space == "local":
                self.fail(
                    f"`{name}` works on buffers and `__shared__` memory. Use plain `+=` here."
                )
            return ir.Atomic(op, target, index, value, old, self.spot.line)

        self.emit(ir.Assign(old, folding.constant(type, 0)))
        self.through(pointer, access)
        return old

    def _own(self, node: c_ast.FuncCall, name: str, nodes: list[c_ast.Node]) -> Value:
        overloads = self.functions[name]
        self.spend(len(overloads) * (1 + len(nodes)))
        candidates = [
            f for f in overloads if 0 <= len(f.parameters) - len(nodes) <= len(f.defaults)
        ]
        if not candidates and name not in _BUILT_IN:
            self._count(name, len(overloads[0].parameters), len(nodes))
        arguments: list[Value | Location] = []
        for at, argument in enumerate(nodes):
            term = self.term(argument)
            if not any(function.parameters[at][1].reference for function in candidates):
                term = self.kept(self.loaded(term))
            elif isinstance(term, Cell):
                term = Cell(self.kept_pointer(term.address))
            arguments.append(term if isinstance(term, Location) else self.kept(term))
        self.at(node)
        function = self._best(name, candidates, arguments)
        if function is None:
            return self._built_in(name, [self.loaded(argument) for argument in arguments])
        if function.is_kernel:
            self.fail(f"`{name}` is a kernel, which only the game launches. Make it `__device__`.")
        if function in self._running:
            self.fail(f"`{name}` calls itself, and recursion is not supported. Write a loop.")
        defaults = function.defaults[
            len(nodes) - len(function.parameters) + len(function.defaults) :
        ]
        scope, self.scope = self.scope, ChainMap({}, self.scope.maps[-1])
        arguments += [self.kept(self.value(default)) for default in defaults]
        self.scope = scope
        return self.inline(function, arguments, nodes + defaults)

    def _best(
        self, name: str, candidates: list[Function], arguments: list[Value | Location]
    ) -> Function | None:
        """The overload that fits no argument worse than another does. None is the built-in one."""
        if len(candidates) == 1 and name not in _BUILT_IN:
            return candidates[0]
        with self.aside():
            values = [self.loaded(argument) for argument in arguments]
        costs = {f: [*map(_cost, values, (type for _, type in f.parameters))] for f in candidates}
        costs = {f: cost for f, cost in costs.items() if inf not in cost}
        least = [min(column) for column in zip(*costs.values(), strict=True)]
        best = [function for function, cost in costs.items() if cost == least]
        if name in _BUILT_IN and (not best or max(least, default=0) >= 1):
            return None
        if len(best) != 1:
            given = ", ".join(map(describe, values))
            self.fail(f"no one `{name}` fits ({given}) best. Cast the arguments.")
        return best[0]

    def inline(
        self, function: Function, arguments: list[Value | Location], nodes: list[c_ast.Node]
    ) -> Value:
        outer = self.scope, self.frame
        self.scope = ChainMap({}, self.scope.maps[-1])
        for (parameter, type), term, node in zip(
            function.parameters, arguments, nodes, strict=True
        ):
            self.at(node)
            self.note(type.scalar)
            name = parameter.name or "unnamed"
            if type.reference:
                location = self.referred(name, type, term)
            else:
                location = self.variable(name, type, self.assignable(self.loaded(term), type))
            if parameter.name:
                self.bind(parameter, location)
        result = self._result(function)
        leave = ir.Leave(next(self.labels))
        self.frame = Frame(function.returns, result, ir.Return() if function.is_kernel else leave)
        self.inlined.add(function)
        self._running.append(function)
        with self.aside() as body:
            self.statements(function.node.body.block_items)
        self._running.pop()
        self.emit(*body if function.is_kernel else [ir.Scope(leave.label, tuple(body))])
        self.scope, self.frame = outer
        return self.loaded(result)

    def _result(self, function: Function) -> Location | None:
        """Zero, if the function reaches its end."""
        type = replace(function.returns, fixed=False)
        if type.scalar is None:
            return None
        self.note(type.scalar)
        start = self.converted(NULL if type.pointer else folding.ZERO, type)
        return self.variable(function.name + "_result", type, start)


def _cost(value: Value, type: CType) -> float:
    """How C++ ranks the conversion: none, a promotion, any other, impossible."""
    if isinstance(value, Pointer):
        fits = value.to.scalar in (None, type.scalar) and (type.const or not value.to.const)
        return (
            (type.const != value.to.const) / 2
            if fits and (type.pointer or type.dimensions)
            else inf
        )
    if value is None or type.pointer:
        return inf
    promotes = (value.type, type.scalar) in (("bool", "int32"), ("float32", "float64"))
    return 0 if value.type == type.scalar else 1 if promotes else 2
