"""Expressions, with the IR's meaning wherever WGSL's differs."""

from collections.abc import Callable
from math import frexp

from tickwork.content.kernels import ir, walking
from tickwork.content.kernels.types import FLOATS
from tickwork.services.render.compute.arrays import Arrays
from tickwork.services.render.compute.module import Module, Site, refusal

_BUILT_IN = {
    **{name: name + "({})" for name in ("floor", "ceil", "trunc", "abs", "min", "max", "fma")},
    "fabs": "abs({})",
    "rint": "round({})",
    "rsqrt": "inverseSqrt({})",
    "float_as_int": "bitcast<i32>({})",
    "float_as_uint": "bitcast<u32>({})",
    "int_as_float": "bitcast<f32>({})",
    "uint_as_float": "bitcast<f32>({})",
    "popc": "i32(countOneBits({}))",
    "clz": "i32(countLeadingZeros({}))",
    "ffs": "(i32(firstTrailingBit({})) + 1i)",
    "brev": "reverseBits({})",
}
_ONLY_OF_DOUBLES = {"high_word", "low_word", "join_words"}


class Expressions:
    """`routine` adds a function of the maths library to the module, and gives its name.

    If `strict`, sums are rounded as they are written, which that library relies on.
    """

    def __init__(
        self, module: Module, arrays: Arrays, routine: Callable[[str, ir.Type], str], strict: bool
    ) -> None:
        self._module, self._arrays, self._routine = module, arrays, routine
        self._strict = strict

    def write(self, expression: ir.Expression) -> str:
        match expression:
            case ir.Const(type, value):
                return self._module.literal(type, value)
            case ir.Var(_, name):
                return f"v_{name}"
            case ir.Place(name, axis):
                return f"{name}.{'xyz'[axis]}"
            case ir.Unary(type, op, operand):
                [inner] = self._operands(operand)
                return f"(0u - {inner})" if (type, op) == ("uint32", "-") else f"({op}{inner})"
            case ir.Binary():
                return self._binary(expression)
            case ir.Convert(type, operand):
                return self._convert(type, operand)
            case ir.Select(_, condition, then, otherwise):
                return f"select({', '.join(self._operands(otherwise, then, condition))})"
            case ir.Call():
                return self._call(expression)
            case ir.Load(_, array, index, line):
                return self._arrays.load(array, self.index(array, index, line))

    def index(self, array: ir.Array, index: ir.Expression, line: int) -> str:
        if isinstance(index, ir.Const) and walking.surely_inside(array, index):
            return f"{index.value}u"
        is_plain = isinstance(index, ir.Const) and 0 <= index.value < 2**16
        written = f"u32({self.write(index)})" if is_plain else self._convert("uint32", index)
        return self._arrays.index(array, written, line, index.type == "int32")

    def _operands(self, *operands: ir.Expression) -> list[str]:
        """Not all constant: WGSL would work that out itself, and refuse any overflow."""
        written = [self.write(operand) for operand in operands]
        if all(isinstance(operand, ir.Const) for operand in operands):
            written[0] = self._module.helper("keep", operands[0].type, written[0])
        return written

    def _binary(self, binary: ir.Binary) -> str:
        op, type = binary.op, binary.left.type
        left, right = self._operands(binary.left, binary.right)
        if op in ("<<", ">>"):
            if isinstance(binary.right, ir.Const):
                return f"({left} {op} {int(binary.right.value) & 31}u)"
            return f"({left} {op} (u32({right}) & 31u))"
        if type in FLOATS:
            if op in ("==", "!=") and left == right:
                return f"({'!' * (op == '==')}{self._module.helper('isnan', type, left)})"
            if op in ("+", "-") and self._strict:
                return self._module.helper("rounded", type, f"{left} {op} {right}")
            if op in ("<", "<=", ">", ">=") and self._strict:
                # Or a driver makes a `min` of it, which loses a NaN.
                left = self._module.helper("rounded", type, left)
            if op == "!=":  # WGSL's is false for a NaN
                return f"(!({left} == {right}))"
            if op == "/" and not _is_power_of_two(binary.right):
                return self._exactly("divide", type, left, right)
        elif op in ("/", "%"):
            return self._whole_division(binary, left, right)
        elif type == "bool" and op not in ("&", "|", "==", "!="):
            return f"({left} != {right})" if op == "^" else f"(u32({left}) {op} u32({right}))"
        return f"({left} {op} {right})"

    def _whole_division(self, binary: ir.Binary, left: str, right: str) -> str:
        module, divisor = self._module, binary.right
        if module.variant.checked and not (isinstance(divisor, ir.Const) and divisor.value):
            site = module.site(Site("divisor", binary.line))
            right = module.helper("divisor", binary.type, right, site)
        return module.helper(
            "divide" if binary.op == "/" else "remainder", binary.type, left, right
        )

    def _exactly(self, function: str, type: ir.Type, *arguments: str) -> str:
        rough = self._module.abilities.rough and self._module.actual(type) == "float32"
        return self._module.helper("refined_" * rough + function, type, *arguments)

    def _convert(self, type: ir.Type, operand: ir.Expression) -> str:
        module = self._module
        [value] = self._operands(operand)
        if module.actual(type) == module.actual(operand.type):
            return value
        if operand.type not in FLOATS or type in FLOATS:
            return f"{module.type(type)}({value})"
        if type == "bool":
            return f"(!({value} == 0.0))"
        return module.helper(f"to_{type}", operand.type, value)

    def _call(self, call: ir.Call) -> str:
        module, function, type = self._module, call.function, call.arguments[0].type
        arguments = self._operands(*call.arguments)
        if function in _ONLY_OF_DOUBLES and not module.has_doubles:
            cause = "takes a double's bits, but computes in floats on the GPU. Declare a `double`."
            raise refusal(module.kernel, module.kernel.line, cause)
        if function in ("sqrt", "divide"):
            return self._exactly(function, type, *arguments)
        if module.has_helper(function, type):
            return module.helper(function, type, *arguments)
        if function in _BUILT_IN:
            return _BUILT_IN[function].format(", ".join(arguments))
        return f"{self._routine(function, module.actual(type))}({', '.join(arguments)})"


def _is_power_of_two(expression: ir.Expression) -> bool:
    if not isinstance(expression, ir.Const):
        return False
    fraction, exponent = frexp(expression.value)
    return abs(fraction) == 0.5 and abs(exponent) < 100
