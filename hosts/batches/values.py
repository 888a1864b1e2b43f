"""Values as people write them: in a flag, a range, a path or a spreadsheet's cell."""

import re
from collections.abc import Mapping
from decimal import Decimal
from enum import Enum
from typing import Any

import msgspec
import numpy as np

from tickwork.kernel.entity import Entity
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.num import Num

ROWS_MAX = 1_000_000
_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?:\s*:\s*({_NUMBER}))?")


def literal(text: str) -> Any:
    """A number, a truth or, failing those, the text."""
    text = text.strip()
    if re.fullmatch(r"[-+]?\d{1,19}", text):
        return int(text)
    if re.fullmatch(_NUMBER, text):
        return float(text)
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    return {"true": True, "false": False}.get(text.lower(), text)


def listed(text: str) -> list[str]:
    """`1,2,5..20:5`. A range has both its ends, and its steps are exact in decimals."""
    values = []
    for part in filter(None, map(str.strip, text.split(","))):
        if not (found := _RANGE.fullmatch(part)):
            values.append(part)
            continue
        first, last, step = (Decimal(each or 1) for each in found.groups())
        if not step or (last - first) / step < 0:
            raise ContentError(f"{part}: that step never gets there. Write it as 10..50:5.")
        if (count := int((last - first) / step) + 1) > ROWS_MAX:
            raise ContentError(f"{part}: that is over the limit of {ROWS_MAX:,} rows")
        values += [f"{first + step * index:f}" for index in range(count)]
    return values


def steps_of(name: str) -> list[str]:
    """`Match.score[0]` and `Match.score.0` are the same."""
    return [step.strip() for step in re.sub(r"\[['\"]?(.*?)['\"]?\]", r".\1", name).split(".")]


def key_in(holder: Any, step: str, name: str) -> Any:
    """The key or the index that a step of the path `name` means in a dict or a list."""
    if not isinstance(holder, Mapping | list):
        raise ContentError(f"{name}: {holder!r} has no part {step!r}")
    keys = {
        str(key): key for key in (holder if isinstance(holder, Mapping) else range(len(holder)))
    }
    if step not in keys:
        raise ContentError(f"{name}: there is no {step!r} there. {suggest(step, keys)}")
    return keys[step]


def cell(value: Any) -> bool | int | float | str | None:
    """What a table can hold. A list or a dict becomes its JSON."""
    if value is None or type(value) in (bool, int, float, str):
        return value  # type: ignore[no-any-return]
    if isinstance(value, Num | np.generic | Enum | Entity):
        return cell(_simpler(value))
    return msgspec.json.encode(value, enc_hook=_simpler).decode()


def _simpler(value: Any) -> Any:
    if isinstance(value, Num):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Enum | Entity):
        return value.name if isinstance(value, Enum) else value.id
    raise TypeError(f"a column cannot hold a {type(value).__name__}. Give a number or a text.")
