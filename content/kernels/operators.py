"""C's conversions and binary operators, on values that are already lowered."""

from dataclasses import replace

from tickwork.content.kernels import ir
from tickwork.content.kernels.folding import COMPARISONS, ZERO, binary, convert, unary
from tickwork.content.kernels.memory import NULL, Memory, Pointer, Value, describe
from tickwork.content.kernels.types import FLOATS, CType, promoted

_FOR_WHOLES = ("%", "<<", ">>", "&", "|", "^")


class Operators(Memory):
    def number(self, value: Value) -> ir.Expression:
        if isinstance(value, Pointer):
            self.fail(f"this is {describe(value)}, where a number is needed. Index it: `p[i]`.")
        return value or self.fail("this gives no value. Make the function return one.")

    def whole(self, value: Value, what: str) -> ir.Expression:
        if (number := self.number(value)).type in FLOATS:
            self.fail(f"{what} must be a whole number, not {describe(number)}. Cast it: `(int)x`.")
        return convert(promoted(number.type), number)

    def pointer(self, value: Value) -> Pointer:
        if isinstance(value, Pointer):
            return value
        if value != ZERO:
            self.fail(f"this is {describe(value)}, where a pointer is needed. Use an array or `&`.")
        return NULL

    def truth(self, value: Value) -> ir.Expression:
        if isinstance(value, Pointer):
            self.discard(value)
            value = value.number
        return convert("bool", self.number(value))

    def converted(self, value: Value, type: CType) -> ir.Expression | Pointer:
        if not type.pointer:
            if type.scalar is None or type.dimensions:
                self.fail(f"nothing can be converted to `{type}`. Use a number or a pointer type.")
            return (
                self.truth(value)
                if type.scalar == "bool"
                else convert(type.scalar, self.number(value))
            )
        pointer = self.pointer(value)
        if pointer.to.scalar not in (None, type.scalar):
            self.fail(
                f"{describe(pointer)} cannot become `{type}`: memory keeps its type. Use an "
                "array of each type, or `__float_as_int` and its like for the bits of a number."
            )
        if pointer.to.const and not type.const:
            self.fail(f"{describe(pointer)} cannot become `{type}`. Add or remove a `const`.")
        to = CType(type.scalar, type.const, type.dimensions, volatile=type.volatile)
        return replace(pointer, to=to)

    def assignable(self, value: Value, type: CType) -> ir.Expression | Pointer:
        """As `converted`, but only a cast may change the length of rows."""
        if type.pointer and isinstance(value, Pointer) and value.to.scalar:
            self._check_rows(value, type)
        return self.converted(value, type)

    def _check_rows(self, pointer: Pointer, type: CType) -> None:
        if pointer.to.dimensions != type.dimensions:
            other = replace(type, pointer=True)
            self.fail(f"{describe(pointer)} is not `{other}`. Cast it, or use `&a[0][0]`.")

    def operate(self, op: str, left: Value, right: Value) -> ir.Expression | Pointer:
        if isinstance(left, Pointer) or isinstance(right, Pointer):
            return self._on_pointers(op, left, right)
        left, right = self.number(left), self.number(right)
        type = promoted(left.type, right.type)
        if op in _FOR_WHOLES and type in FLOATS:
            remedy = "Use `fmodf(a, b)`." if op == "%" else "Cast them: `(int)x`."
            self.fail(f"`{op}` takes whole numbers, not floats. {remedy}")
        if op in ("<<", ">>"):
            type = promoted(left.type)
        if op in ("&", "|", "^") and left.type == right.type == "bool":
            return convert(type, binary(op, left, right))
        return binary(op, convert(type, left), convert(type, right), self.spot.line)

    def _on_pointers(self, op: str, left: Value, right: Value) -> ir.Expression | Pointer:
        if op == "+" and not isinstance(left, Pointer):
            left, right = right, left
        if op in ("+", "-") and isinstance(left, Pointer) and not isinstance(right, Pointer):
            return self.moved(left, op, self.whole(right, "an index"))
        if op not in COMPARISONS and op != "-":
            self.fail(f"`{op}` cannot be used on a pointer. Index it: `p[i]`.")
        left, right = self.pointer(left), self.pointer(right)
        if left.to.scalar and right.to.scalar and left.to.scalar != right.to.scalar:
            self.fail(f"{describe(left)} and {describe(right)} cannot be compared. Use indices.")
        if op in ("==", "!="):
            same = binary("==", left.number, right.number)
            same = binary("&", same, binary("==", left.offset, right.offset))
            return same if op == "==" else unary("!", same)
        if left.to.scalar and right.to.scalar:
            self._check_rows(left, right.to)
        result = binary(op, left.offset, right.offset)
        return binary("/", result, ir.Const("int32", left.to.length)) if op == "-" else result
