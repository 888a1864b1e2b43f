"""The least and the most that a whole number can be in one block, found as the block begins."""

from dataclasses import dataclass

from tickwork.content.kernels import ir
from tickwork.services.compute.wasm.code import Function, get
from tickwork.services.compute.wasm.scalars import WHOLE, sign

_BITS_MAX = 60


def i64(value: int) -> str:
    return f"(i64.const {int(value)})"


def gap(low: str, high: str, least: int = 0) -> str:
    """Not negative if `high` is at least `least` more than `low`."""
    return f"(i64.sub (i64.sub {high} {low}) {i64(least)})"


@dataclass(frozen=True, slots=True)
class Range:
    """Modulo 2**32 the value is between two int64s, if all `needs` are from 0 to 2**31 - 1."""

    low: str
    high: str
    needs: frozenset[str] = frozenset()
    by_block: bool = False
    # That the two can take, so that their sums never wrap.
    bits: int = 32

    @property
    def exact(self) -> frozenset[str]:
        """What it needs for the value itself to lie between them, with a sign or without."""
        return self.needs | {self.low, self.high}


class Ranges:
    def __init__(self, code: Function, parameters: tuple[ir.Var | ir.Array, ...]) -> None:
        self._code = code
        self.known = {
            each: _just(f"(i64.extend_i32{sign(each.type)} {get(f'${each.name}:')})")
            for each in parameters
            if isinstance(each, ir.Var) and each.type in WHOLE
        }

    def of(self, expression: ir.Expression) -> Range | None:
        match expression:
            case _ if expression.type not in WHOLE:
                return None
            case ir.Const(_, value):
                return _just(i64(int(value)))
            case ir.Var():
                return self.known.get(expression)
            case ir.Place("threadIdx", axis):
                return Range(i64(0), gap(i64(1), _place("blockDim", axis)))
            case ir.Place(name, axis):
                return Range(_place(name, axis), _place(name, axis), by_block=name == "blockIdx")
            case ir.Convert(_, operand):
                return self.of(operand)
            case ir.Binary(_, "+" | "-" | "*" as op, left, right):
                if (a := self.of(left)) and (b := self.of(right)):
                    return self._combined(op, a, b)
            case ir.Binary(_, "/" | ">>" as op, left, ir.Const(value=by)) if by > 0:
                if a := self.of(left):
                    divisor = i64(int(by) if op == "/" else 2 ** (int(by) % 32))
                    low, high = (f"(i64.div_s {end} {divisor})" for end in (a.low, a.high))
                    low, high = self._code.keep(low, "i64"), self._code.keep(high, "i64")
                    return Range(low, high, a.exact, a.by_block)
        return None

    def _combined(self, op: str, a: Range, b: Range) -> Range | None:
        name = {"+": "add", "-": "sub", "*": "mul"}[op]
        ends = (b.high, b.low) if op == "-" else (b.low, b.high)
        low, high = (f"(i64.{name} {x} {y})" for x, y in zip((a.low, a.high), ends, strict=True))
        kept = {end: self._code.keep(end, "i64") for end in dict.fromkeys((low, high))}
        low, high, by_block = kept[low], kept[high], a.by_block or b.by_block
        if op == "*":
            return Range(low, high, a.exact | b.exact | {high}, by_block)
        bits = max(a.bits, b.bits) + 1
        return Range(low, high, a.needs | b.needs, by_block, bits) if bits <= _BITS_MAX else None


def _just(value: str) -> Range:
    return Range(value, value)


def _place(name: str, axis: int) -> str:
    local = f"${name}.{'xyz'[axis]}"
    return f"(i64.extend_i32_u {get(local)})"
