"""From a field's rules to the function that checks one value, and gives its one form."""

import math
import re
import struct
from base64 import b64decode, b64encode
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from tickwork.content.worlds.document import Problem
from tickwork.content.worlds.rules import FieldRules
from tickwork.content.worlds.text import shown
from tickwork.messages.drawing import pack_color
from tickwork.messages.errors import suggest

Convert = Callable[[Any], Any]
F32_MAX = 3.4028234663852886e38
_F32_OVERFLOW = 2.0**128 - 2.0**103
_pack, _unpack = struct.Struct("<f").pack, struct.Struct("<f").unpack
_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def converter(rules: FieldRules, refer: Convert) -> Convert:
    """`refer` gives the id that a reference stands for."""
    convert = refer if rules.kind == "entity" else _MAKERS[rules.kind](rules)
    if rules.choices:
        convert = _among(convert, rules)
    return _listed(convert, rules.length) if rules.length else convert


def to_f32(exact: Any) -> float:
    """The nearest float32, or infinity. Going by way of a float64 alone would round twice."""
    near = float(exact)
    if not -F32_MAX <= near <= F32_MAX:
        return math.copysign(F32_MAX if -_F32_OVERFLOW < exact < _F32_OVERFLOW else math.inf, near)
    rounded: float = _unpack(_pack(near))[0]
    if rounded != near:
        other = near + (near - rounded)
        is_tie = _unpack(_pack(other))[0] == other
        if is_tie and exact != near:
            return max(rounded, other) if exact > near else min(rounded, other)
    return rounded


def _number(value: Any, wanted: str) -> Any:
    if isinstance(value, bool) or not isinstance(value, Decimal | Real):
        is_quoted = isinstance(value, str) and re.fullmatch(r"\s*-?[0-9.]+\s*", value)
        raise Problem(
            f"it is {shown(value)}. Write {wanted}{', without quotes' * bool(is_quoted)}."
        )
    if value != value or value in (math.inf, -math.inf):
        raise Problem(f"it cannot be {shown(value)}. Write an ordinary number.")
    return value


def _out_of_range(value: object, low: object, high: object) -> Problem:
    return Problem(f"{shown(value)} is out of range. Write a number from {low} to {high}.")


def _float(rules: FieldRules) -> Convert:
    is_short = np.dtype(rules.dtype) == "f4"
    rounded: Convert = to_f32 if is_short else float
    largest = float(np.finfo(rules.dtype).max)
    low = -largest if rules.min is None else max(rounded(rules.min), -largest)
    high = largest if rules.max is None else min(rounded(rules.max), largest)

    def convert(value: Any) -> float:
        if type(value) is not Decimal or not value.is_finite():
            if rules.infinite and value in ("inf", "-inf", math.inf, -math.inf):
                return float(value)
            _number(value, "a number")
            value = Decimal(value if isinstance(value, int) else float(value))
        number: float = rounded(value)
        if not low <= number <= high:
            raise _out_of_range(value, f"{low:.7g}", f"{high:.7g}")
        return number

    return convert


def _int(rules: FieldRules) -> Convert:
    limits = np.iinfo(rules.dtype)
    low = limits.min if rules.min is None else max(math.ceil(rules.min), limits.min)
    high = limits.max if rules.max is None else min(math.floor(rules.max), limits.max)
    return lambda value: whole(value, low, high)


def whole(value: Any, low: int, high: int) -> int:
    if type(value) is not Decimal or not value.is_finite():
        _number(value, "a whole number")
    if not low <= value <= high:
        raise _out_of_range(value, low, high)
    if (number := int(value)) != value:
        raise Problem(f"{shown(value)} is not whole. Write a whole number.")
    return number


def _bool(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise Problem(f"it is {shown(value)}. Write true or false, without quotes.")
    return bool(value)


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise Problem(f"it is {shown(value)}. Write text, in double quotes.")
    if not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise Problem("it has half of a surrogate pair, which is no character. Remove that.")
    return str(value)


def uuid(value: Any) -> str:
    if not (isinstance(value, str) and _UUID.fullmatch(value)):
        raise Problem(f"{shown(value)} is not a UUID. Write 32 hex digits, as 8-4-4-4-12.")
    return value.lower()


def _text(rules: FieldRules) -> Convert:
    if rules.uint64:
        return _uint64
    return matching(rules.pattern) if rules.pattern else text


def matching(pattern: str) -> Convert:
    fits = re.compile(pattern).fullmatch

    def convert(value: Any) -> str:
        if not fits(found := text(value)):
            raise Problem(f"{shown(value)} is not allowed here. Write text that matches {pattern}")
        return found

    return convert


def _uint64(value: Any) -> str:
    found = re.fullmatch("0*([0-9]{1,20})", value) if isinstance(value, str) else None
    if not found or int(found[1]) >= 2**64:
        raise Problem(
            f"it is {shown(value)}. Write a whole number from 0 to {2**64 - 1} in double quotes, "
            'such as "42".'
        )
    return found[1]


def _enum(value: Any) -> Any:
    return value.name if isinstance(value, Enum) else text(value)


def _color(value: Any) -> str:
    """A name stays a name, and all else becomes "#rrggbb" or "#rrggbbaa"."""
    if isinstance(value, list | tuple):
        if len(value) not in (3, 4):
            raise Problem(f"it is {shown(value)}. Write [red, green, blue], each from 0 to 255.")
        value = [whole(channel, 0, 255) for channel in value]
    elif not isinstance(value, str):
        value = whole(_number(value, 'a colour, such as "red" or "#ff8000"'), 0, 2**32 - 1)
    try:
        digits = f"#{pack_color(value):08x}"
    except ValueError as error:
        raise Problem(str(error)[-300:]) from None
    is_name = isinstance(value, str) and "#" not in value
    return str(value).strip().lower() if is_name else digits.removesuffix("ff")


def _bytes(value: Any) -> str:
    try:
        data = value if isinstance(value, bytes) else b64decode(text(value), validate=True)
    except ValueError:
        raise Problem(f"{shown(value)} is not base64. Write its bytes in base64.") from None
    return b64encode(data).decode()


def _among(convert: Convert, rules: FieldRules) -> Convert:
    choices = frozenset(rules.choices)

    def chosen(value: Any) -> Any:
        if (found := convert(value)) not in choices:
            raise Problem(f"{shown(value)} is not a choice. {suggest(found, map(str, choices))}")
        return found

    return chosen


def _listed(convert: Convert, length: int) -> Convert:
    def items(value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple) or length not in (-1, len(value)):
            raise Problem(f"it is {shown(value)}. Write a list{f' of {length}' * (length > 0)}.")
        found: list[Any] = []
        try:
            for item in value:
                found.append(convert(item))
        except Problem as problem:
            raise problem.under(len(found)) from None
        return tuple(found)

    return items


def anything(value: Any) -> Any:
    """For a field whose schema is not at hand. It is left as it is."""
    if isinstance(value, list | dict):
        for item in value if isinstance(value, list) else (*value, *value.values()):
            anything(item)
    elif isinstance(value, str):
        text(value)
    elif isinstance(value, Decimal):
        _number(value, "a number")
    return value


_MAKERS: dict[str, Callable[[FieldRules], Convert]] = {
    "float": _float,
    "int": _int,
    "str": _text,
    "name": _text,
    "bool": lambda _: _bool,
    "enum": lambda _: _enum,
    "color": lambda _: _color,
    "bytes": lambda _: _bytes,
}
