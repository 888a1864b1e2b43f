"""Exact numbers: whole counts of millionths, which give the same bits on every machine."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from math import isqrt
from numbers import Integral
from typing import Any, TypeAlias, overload

PLACES = 6
SCALE: int = 10**PLACES
# The range is the same on both sides of 0, so that negation never fails.
RAW_MAX: int = 2**63 - 1
TEXT_LENGTH_MAX = 400

NumLike: TypeAlias = "Num | int | float | str | Fraction | Decimal"

_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:[eE]([+-]?\d{1,4}))?", re.ASCII)
_RANGE = "a Num is between -9223372036854.775807 and 9223372036854.775807"
# Under this many millionths, a float times `SCALE` is within 2**-13 of the true product.
_QUICK_FLOAT_MAX = 2.0**40


def raw_of(value: NumLike) -> int:
    """The count of millionths nearest to `value`, half to even."""
    if type(value) is Num:
        return value._raw
    if type(value) is int:
        return _checked(value * SCALE)
    if isinstance(value, float):
        return _raw_of_float(value)
    if isinstance(value, str):
        return _raw_of_text(value)
    if isinstance(value, Integral):
        return _checked(int(value) * SCALE)
    if isinstance(value, Decimal):
        return _raw_of_decimal(value)
    if hasattr(value, "as_integer_ratio"):
        top, bottom = value.as_integer_ratio()
        return _checked(divide_rounded(top * SCALE, bottom))
    raise TypeError(f"{repr(value)[:80]} is not a number, so it cannot be a Num")


def divide_rounded(top: int, bottom: int) -> int:
    """The whole number nearest to `top / bottom`, half to even."""
    if bottom <= 0:
        if not bottom:
            raise ZeroDivisionError("a Num cannot be divided by zero")
        top, bottom = -top, -bottom
    whole, rest = divmod(top, bottom)
    return whole + 1 if 2 * rest + (whole & 1) > bottom else whole


def _checked(raw: int) -> int:
    if -RAW_MAX <= raw <= RAW_MAX:
        return raw
    size = f"{Decimal(raw).scaleb(-PLACES):.6g}" if raw.bit_length() < 2000 else "the number"
    raise OverflowError(f"{size} is out of range: {_RANGE}")


def _raw_of_float(value: float) -> int:
    scaled = float(value) * SCALE
    if -_QUICK_FLOAT_MAX < scaled < _QUICK_FLOAT_MAX:
        raw = round(scaled)
        if -0.499 < scaled - raw < 0.499:  # too far from a tie for the product's error to matter
            return raw
    if value - value != 0:
        raise ValueError(f"{value} cannot be a Num, which is finite")
    top, bottom = value.as_integer_ratio()
    return _checked(divide_rounded(top * SCALE, bottom))


def _raw_of_text(text: str) -> int:
    found = _DECIMAL.fullmatch(text.strip()) if len(text) <= TEXT_LENGTH_MAX else None
    if not found:
        raise ValueError(f"{repr(text)[:80]} is not a number. Write one such as 3, -1.25 or 2e3")
    sign, whole, fraction, exponent = found.groups()
    digits, shift = int(sign + whole + fraction), PLACES + int(exponent or 0) - len(fraction)
    return _checked(digits * 10**shift if shift >= 0 else divide_rounded(digits, 10**-shift))


def _raw_of_decimal(value: Decimal) -> int:
    if not value.is_finite():
        raise ValueError(f"{value} cannot be a Num, which is finite")
    # The exponent is looked at first, as the ratio of 1e999999999 would take minutes.
    if not value or value.adjusted() < -PLACES - 1:
        return 0
    if value.adjusted() > 19:
        raise OverflowError(f"{value:.6g} is out of range: {_RANGE}")
    return raw_of(Fraction(value))


def _remainder(a: int, b: int) -> int:
    if not b:
        raise ZeroDivisionError("a Num cannot be divided by zero")
    return a % abs(b) if a >= 0 else -(-a % abs(b))


def _operators(work: Callable[[int, int], int]) -> tuple["_Operator", "_Operator"]:
    """An operator and its reflection, from what it does to two counts."""

    def forward(self: "Num", other: "Num | int") -> "Num":
        raw = other._raw if type(other) is Num else _operand(other)
        return NotImplemented if raw is None else _made(work(self._raw, raw))

    def reflected(self: "Num", other: "Num | int") -> "Num":
        raw = _operand(other)
        return NotImplemented if raw is None else _made(work(raw, self._raw))

    return forward, reflected


_Operator = Callable[["Num", "Num | int"], "Num"]


def _operand(other: object) -> int | None:
    if type(other) is int or isinstance(other, Integral):
        return int(other) * SCALE
    if isinstance(other, float):
        raise TypeError(f"a Num and a float do not mix. Round it once, with Num({float(other)})")
    return None


def _comparison(test: Callable[[Any, Any], bool]) -> Callable[["Num", object], bool]:
    def compare(self: "Num", other: object) -> bool:
        if type(other) is Num:
            return test(self._raw, other._raw)
        if type(other) is int or isinstance(other, Integral):
            return test(self._raw, int(other) * SCALE)
        if isinstance(other, float | Fraction | Decimal):
            return bool(test(Fraction(self._raw, SCALE), other))
        return NotImplemented  # type: ignore[no-any-return]

    return compare


class Num:
    """A whole count of millionths. Sums are exact, and a product or a quotient is rounded once."""

    __slots__ = ("_raw",)
    _raw: int

    def __new__(cls, value: NumLike = 0) -> "Num":
        return _made(raw_of(value))

    def __init_subclass__(cls) -> None:
        raise TypeError("Num cannot be derived from")

    @staticmethod
    def from_raw(raw: int) -> "Num":
        """The number that is so many millionths."""
        return _made(operator.index(raw))

    @staticmethod
    def ratio(top: "Num | int", bottom: "Num | int") -> "Num":
        """`top / bottom`, rounded once. Whole numbers may be of any size."""
        return _made(divide_rounded(_wide(top) * SCALE, _wide(bottom)))

    @property
    def raw(self) -> int:
        """Its value in millionths."""
        return self._raw

    __add__, __radd__ = _operators(operator.add)
    __sub__, __rsub__ = _operators(operator.sub)
    __mul__, __rmul__ = _operators(lambda a, b: divide_rounded(a * b, SCALE))
    __truediv__, __rtruediv__ = _operators(lambda a, b: divide_rounded(a * SCALE, b))
    __floordiv__, __rfloordiv__ = _operators(lambda a, b: (a - _remainder(a, b)) // b * SCALE)
    __mod__, __rmod__ = _operators(_remainder)
    __eq__ = _comparison(operator.eq)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)

    def __neg__(self) -> "Num":
        return _made(-self._raw)

    def __pos__(self) -> "Num":
        return self

    def __abs__(self) -> "Num":
        return _made(abs(self._raw))

    def sqrt(self) -> "Num":
        """Rounded down to the millionth."""
        if self._raw < 0:
            raise ValueError(f"{self} is negative, so it has no square root")
        return _made(isqrt(self._raw * SCALE))

    def mul_div(self, times: NumLike, over: NumLike) -> "Num":
        """`self * times / over`, rounded once. Only the result need be in range."""
        return _made(divide_rounded(self._raw * _wide(times), _wide(over)))

    def clamp(self, low: NumLike, high: NumLike) -> "Num":
        """The nearest number from `low` to `high`. Raises `ValueError` if they are reversed."""
        least, most = raw_of(low), raw_of(high)
        if least > most:
            raise ValueError(f"clamp's low bound, {low}, is above its high one, {high}")
        return _made(min(max(self._raw, least), most))

    @overload
    def __round__(self, places: None = None) -> int: ...
    @overload
    def __round__(self, places: int) -> "Num": ...
    def __round__(self, places: int | None = None) -> "int | Num":
        if places is None:
            return divide_rounded(self._raw, SCALE)
        return _made(round(self._raw, max(places, -20) - PLACES))

    def __floor__(self) -> int:
        return self._raw // SCALE

    def __ceil__(self) -> int:
        return -(-self._raw // SCALE)

    def __trunc__(self) -> int:
        return self.__floor__() if self._raw >= 0 else self.__ceil__()

    __int__ = __trunc__

    def __index__(self) -> int:
        """A whole one serves as a count, an index or a cell."""
        whole, rest = divmod(self._raw, SCALE)
        if rest:
            raise TypeError(f"{self} is not a whole number. Use round() or math.floor() first.")
        return whole

    def __float__(self) -> float:
        return self._raw / SCALE

    def __bool__(self) -> bool:
        return self._raw != 0

    def is_integer(self) -> bool:
        """Whether it is whole."""
        return not self._raw % SCALE

    def as_integer_ratio(self) -> tuple[int, int]:
        """Its exact value, as a fraction in lowest terms."""
        return Fraction(self._raw, SCALE).as_integer_ratio()

    def plain(self) -> float | str:
        """As a message carries it: a float, or its text from 1e9 up, where a float loses digits."""
        near = self._raw / SCALE
        return near if abs(self._raw) < 10**15 else str(self)

    def __hash__(self) -> int:
        whole, rest = divmod(self._raw, SCALE)
        return hash(Fraction(self._raw, SCALE) if rest else whole)

    def __str__(self) -> str:
        whole, rest = divmod(abs(self._raw), SCALE)
        return f"{'-' * (self._raw < 0)}{whole}.{rest:06}".rstrip("0").rstrip(".")

    def __repr__(self) -> str:
        return f"Num({self})" if self.is_integer() else f"Num('{self}')"

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        return format(round(self) if spec.endswith("d") else Decimal(str(self)), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return Num, (str(self),)


def _made(raw: int) -> Num:
    made = object.__new__(Num)
    made._raw = raw if -RAW_MAX <= raw <= RAW_MAX else _checked(raw)
    return made


def _wide(value: NumLike) -> int:
    return value * SCALE if type(value) is int else raw_of(value)
