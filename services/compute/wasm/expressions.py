"""An expression as one scalar, as lanes, or as a bit for each lane."""

from tickwork.content.kernels import ir, walking
from tickwork.services.compute.wasm import calls, scalars, vectors
from tickwork.services.compute.wasm.arrays import Access, Arrays
from tickwork.services.compute.wasm.code import ON, UNLIKELY, Function, Site, get, i32
from tickwork.services.compute.wasm.divergence import Divergence
from tickwork.services.compute.wasm.layout import ALL, STRIDE_MAX
from tickwork.services.compute.wasm.scalars import BITWISE, KINDS, ROUNDINGS, WHOLE
from tickwork.services.compute.wasm.vectors import Lanes

# A function of the maths library, and its first argument's type.
RoutineKey = tuple[str, ir.Type]


def divides(expression: ir.Expression) -> bool:
    """Whether it is a division that can fail."""
    match expression:
        case ir.Binary("int32" | "uint32", "/" | "%", _, right):
            return not (isinstance(right, ir.Const) and right.value)
    return False


class Expressions:
    """Checks and loads are added to the code at once. What is returned has no effects."""

    def __init__(
        self, code: Function, divergence: Divergence, arrays: Arrays, inside: set[int]
    ) -> None:
        self.routines: set[RoutineKey] = set()
        self._code, self._arrays, self._inside = code, arrays, inside
        self.stride = divergence.stride

    def locals_of(self, variable: ir.Var) -> list[tuple[str, str]]:
        """Their names and kinds."""
        if self.stride(variable) is None:
            count = vectors.parts(variable.type)
            return [
                (self._code.local(f"${variable.name}:{at}", "v128"), "v128") for at in range(count)
            ]
        kind = KINDS[variable.type]
        return [(self._code.local(f"${variable.name}:", kind), kind)]

    def scalar(self, expression: ir.Expression) -> str:
        """Lane 0's value, of an expression that has a stride."""
        match expression:
            case ir.Const(type, value):
                return scalars.constant(type, value)
            case ir.Var():
                return get(self.locals_of(expression)[0][0])
            case ir.Place(name, axis):
                return get(f"${name}.{'xyz'[axis]}")
            case ir.Unary(type, op, operand):
                return scalars.unary(op, type, self.scalar(operand))
            case ir.Binary():
                return self._scalar_binary(expression)
            case ir.Convert(type, operand):
                return scalars.convert(operand.type, type, self.scalar(operand))
            case ir.Select(_, condition, then, otherwise):
                return f"(select {' '.join(map(self.scalar, (then, otherwise, condition)))})"
            case ir.Call(type, function, (argument,)) if function in ROUNDINGS:
                return f"({KINDS[type]}.{ROUNDINGS[function]} {self.scalar(argument)})"
            case ir.Call(type, "min" | "max" as function, (a, b)):
                return scalars.extreme(self._code, function, type, self.scalar(a), self.scalar(b))
            case ir.Call(type):
                return vectors.lane(type, self._call(expression), 0)
            case ir.Load(type):
                address = self.access(expression).first
                return self._code.keep(scalars.load(type, address), KINDS[type])

    def lanes(self, expression: ir.Expression) -> Lanes:
        code, stride = self._code, self.stride(expression)
        match expression:
            case ir.Const(type, value):
                return vectors.constant(type, value)
            case _ if stride is not None:
                return vectors.spread(code, expression.type, self.scalar(expression), stride)
            case ir.Var():
                return [get(name) for name, _ in self.locals_of(expression)]
            case ir.Place(name, axis, type):
                return [get(f"${name}.{'xyz'[axis]}:{at}") for at in range(vectors.parts(type))]
            case ir.Unary(type, op, operand):
                return vectors.unary(op, type, self.lanes(operand))
            case ir.Binary():
                return self._binary(expression)
            case ir.Convert(type, operand):
                return vectors.convert(code, operand.type, type, self.lanes(operand))
            case ir.Select(type, condition, then, otherwise):
                return vectors.select(code, type, *map(self.lanes, (condition, then, otherwise)))
            case ir.Call():
                return self._call(expression)
            case ir.Load():
                return self._arrays.load(self.access(expression))

    def bits(self, condition: ir.Expression) -> str:
        """Those of lanes that are off mean nothing."""
        match condition:
            case _ if self.stride(condition) == 0:
                return f"(i32.sub {i32(0)} {self.scalar(condition)})"
            case ir.Unary(_, _, operand):
                return f"(i32.xor {self.bits(operand)} {i32(ALL)})"
            case ir.Binary(_, op, left, right) if op in BITWISE and 0 in (
                self.stride(left),
                self.stride(right),
            ):
                return f"(i32.{BITWISE[op]} {self.bits(left)} {self.bits(right)})"
        return vectors.bits_of(self.lanes(condition))

    def access(self, node: ir.Load | ir.Store | ir.Atomic) -> Access:
        array, index, stride = node.array, node.index, self.stride(node.index)
        if stride is not None and stride > (0 if array.space == "local" else STRIDE_MAX):
            stride = None
        site: Site | None = Site("index", node.line, array, index.type == "int32", stride)
        promised = id(node) in self._inside and (stride is not None or self._arrays.all_on)
        if promised or walking.surely_inside(array, index):
            site = None
        if stride is None:
            return self._arrays.scattered(array, self.lanes(index), site)
        return self._arrays.strided(array, self.scalar(index), stride, site)

    def _scalar_binary(self, expression: ir.Binary) -> str:
        op, type, right = expression.op, expression.left.type, expression.right
        a, b = self.scalar(expression.left), self.scalar(right)
        if divides(expression):
            b = self._code.keep(b, "i32")
            self._refuse_zero(f"(i32.eqz {b})", ON, expression.line)
        if (op, type) == ("/", "int32") and not (isinstance(right, ir.Const) and right.value > 0):
            return scalars.wrapping_quotient(a, b)
        return scalars.binary(op, type, a, b)

    def _binary(self, expression: ir.Binary) -> Lanes:
        code, op, type, right = self._code, expression.op, expression.left.type, expression.right
        a = self.lanes(expression.left)
        if op in ("<<", ">>") and self.stride(right) == 0:
            return vectors.shift(op, type, a, code.keep(self.scalar(right), "i32"))
        if op in ("/", "%") and type in WHOLE and isinstance(right, ir.Const):
            divisor = int(right.value)
            if divisor > 0 and divisor.bit_count() == 1:
                return vectors.by_power_of_two(code, op, type, a, divisor)
        b = self.lanes(right)
        if divides(expression):
            b = vectors.keep(code, b)
            zeros = vectors.bits_of(vectors.each("i32x4.eq", b, vectors.constant(type, 0)))
            failing = code.keep(f"(i32.and {zeros} {ON})", "i32")
            self._refuse_zero(failing, failing, expression.line)
        if op in ("/", "%") and type in WHOLE:
            return vectors.divide(code, op, type, a, b, alike=self.stride(right) == 0)
        return vectors.binary(code, op, type, a, b)

    def _refuse_zero(self, condition: str, lanes: str, line: int) -> None:
        with self._code.when(condition, UNLIKELY):
            self._code.fail(self._code.site(Site("division", line)), lanes)

    def _call(self, call: ir.Call) -> Lanes:
        code, type = self._code, call.arguments[0].type
        arguments = [self.lanes(argument) for argument in call.arguments]
        if result := calls.in_place(code, call.function, type, arguments):
            return result
        self.routines.add((call.function, type))
        # A scalar result is taken from lane 0, whichever are on.
        on = i32(1) if self.stride(call) == 0 else ON
        passed = " ".join(part for argument in arguments for part in argument)
        names = [code.temporary("v128") for _ in range(vectors.parts(call.type))]
        code.add(f"(call ${call.function}.{type} {on} {passed})")
        code.add(*(f"local.set {name}" for name in reversed(names)))
        return [get(name) for name in names]
