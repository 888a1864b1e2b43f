"""Numbers as C spells them."""

import re
import struct
from fractions import Fraction
from math import inf, isinf, nextafter

from tickwork.content.kernels import ir
from tickwork.content.kernels.folding import constant, single
from tickwork.content.kernels.mistakes import Mistake, Spot

_WHOLE = re.compile(r"(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|ll?u)")
_DECIMAL = re.compile(r"((?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)([fl]?)")
_HEXADECIMAL = re.compile(r"(0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)p([-+]?\d+))([fl]?)")


def whole_number(text: str) -> tuple[int, str] | None:
    """Its value and its suffix."""
    if not (match := _WHOLE.fullmatch(text.lower().replace("'", ""))):
        return None
    digits, suffix = match.groups()
    return int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0), suffix


def literal(text: str, spot: Spot) -> ir.Const:
    if whole := whole_number(text):
        return _whole(text, *whole, spot)
    plain = text.lower().replace("'", "")
    if not (match := _DECIMAL.fullmatch(plain) or _HEXADECIMAL.fullmatch(plain)):
        remedy = "Write it as 12, 0xff, 12u, 1.5 or 1.5f."
        if re.fullmatch(r"\d+f", plain):
            remedy = f"Write {plain[:-1]}.0f."
        elif plain.isdigit():
            remedy = "A leading 0 means octal: remove it."
        raise Mistake(f"`{text}` is not a number. {remedy}", spot)
    suffix = match.groups()[-1]
    if suffix == "l":
        raise Mistake(f"`{text}` is a `long double`, which kernels lack. Remove the L.", spot)
    try:
        value = float.fromhex(match[1]) if match.re is _HEXADECIMAL else float(match[1])
    except OverflowError:
        value = inf
    if suffix:
        value = _rounded_once(value, match)
    if isinf(value):
        raise Mistake(f"`{text}` is too large for its type. Use `INFINITY` or `FLT_MAX`.", spot)
    return ir.Const("float32" if suffix else "float64", value)


def _whole(text: str, value: int, suffix: str, spot: Spot) -> ir.Const:
    if value >= 2**32:
        remedy = "Use a smaller one, or a float."
    elif "l" in suffix:
        remedy = "Remove the L."
    elif value >= 2**31 and not suffix and text[0] != "0":
        remedy = f"Write {text}u" + (", or `INT_MIN`." if value == 2**31 else ".")
    else:
        return constant("uint32" if suffix or value >= 2**31 else "int32", value)
    raise Mistake(f"`{text}` is a 64-bit number, and those of kernels have 32. {remedy}", spot)


def _rounded_once(double: float, match: re.Match[str]) -> float:
    """Rounding to a double first can make a tie between two floats where there was none."""
    if single(double) == double or struct.unpack("<Q", struct.pack("<d", double))[0] % 2**28:
        return single(double)
    if match.re is _HEXADECIMAL:
        exact = int(match[2] + match[3], 16) * Fraction(2) ** (int(match[4]) - 4 * len(match[3]))
    else:
        exact = Fraction(match[1])
    return single(double if exact == double else nextafter(double, inf if exact > double else 0))
