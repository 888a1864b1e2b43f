"""JSON read with nothing lost: every digit is kept, and a repeated key is seen."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from tickwork.content.reading import Flaw, check_json_limits
from tickwork.content.worlds.document import Path, Problem
from tickwork.messages.documents import decode_text
from tickwork.messages.errors import ContentError, suggest

_BETWEEN = re.compile(r"[\s,:]*")
_SKIPPER = json.JSONDecoder(parse_int=len, parse_float=len)


class _Repeating(dict[str, Any]):
    key = ""


def as_text(data: bytes, place: object) -> str:
    try:
        check_json_limits(data)
    except Flaw as flaw:
        raise ContentError(f"{place}: {flaw}") from None
    return decode_text(data, place)


def decode(text: str, place: object) -> tuple[Any, Problem | None]:
    """Numbers are `Decimal`. The problem is that of the first repeated key."""
    repeats = False

    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        made = dict(pairs)
        if len(made) == len(pairs):
            return made
        repeats, made = True, _Repeating(made)
        made.key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        return made

    numbers: dict[str, Any] = dict.fromkeys(("parse_int", "parse_float", "parse_constant"), Decimal)
    try:
        tree = json.loads(text, object_pairs_hook=table, **numbers)
    except json.JSONDecodeError as error:
        where = f"{place}: line {error.lineno}, column {error.colno}"
        raise ContentError(f"{where}: this is not JSON: {_why_not(error)}") from None
    except ArithmeticError:
        raise ContentError(f"{place}: a number's exponent is far too long. Correct it.") from None
    if not repeats:
        return tree, None
    path = next(_repeats(tree, ()))
    return tree, Problem(f"{shown(path[-1])} is given twice. Keep one.").under(*path)


def _why_not(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not after.strip():
        return "it ends too soon. Restore the rest of it." if before else "it is empty."
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments. Remove this one."
    if after.startswith("```"):
        return "it is inside a Markdown fence. Remove the lines with ```."
    if before.endswith(",") and after[0] in "]}":
        return f"a comma stands before {after[0]}. Remove it."
    if after[0] in "'“”":
        return 'text goes in plain double quotes ("). Replace these.'
    cause = error.msg.removesuffix(" at")
    return f"{cause[0].lower()}{cause[1:]} at {after[:20]!r}. Correct it."


def _repeats(value: Any, path: Path) -> Iterator[Path]:
    if isinstance(value, _Repeating):
        yield (*path, value.key)
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _repeats(inner, (*path, key))


def line_of(text: str, path: Path) -> int:
    """That of the value at `path`, or of as much of the path as there is."""
    position = _next(text, 0)
    for step in path:
        found = [start for key, start in _members(text, position) if key == step]
        if not found:
            break
        position = found[-1]
    return text.count("\n", 0, position) + 1


def _members(text: str, start: int) -> Iterator[tuple[str | int, int]]:
    if text[start] not in "[{":
        return
    position, index = _next(text, start + 1), 0
    while text[position] not in "]}":
        key: str | int = index
        if text[start] == "{":
            key, end = _SKIPPER.raw_decode(text, position)
            position = _next(text, end)
        yield key, position
        position, index = _next(text, _SKIPPER.raw_decode(text, position)[1]), index + 1


def _next(text: str, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    assert gap
    return gap.end()


def blamed(problem: Problem, place: object, text: str, path: Path, id: str = "") -> ContentError:
    steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in path)
    parts = [
        str(place),
        f"line {line_of(text, path)}" if text and path else "",
        f"entity {shown(id)}" if id else "",
        steps.lstrip("."),
        str(problem),
    ]
    message = ": ".join(filter(None, parts))
    return ContentError(message.encode(errors="backslashreplace").decode())


def shown(value: object) -> str:
    """A value as its author knows it, cut short."""
    if isinstance(value, dict | list | tuple):
        return "an object" if isinstance(value, dict) else f"a list of {len(value)}"
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    text = str(value) if isinstance(value, Decimal) else repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def table_of(value: object, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> Any:
    """An object that has these keys and no others."""
    if not isinstance(value, dict):
        keys = ", ".join(required or optional)
        raise Problem(f"it is {shown(value)}. Write an object{f' with {keys}' * bool(keys)}.")
    for key in value:
        if key not in required and key not in optional:
            unused = [each for each in (*required, *optional) if each not in value]
            remedy = suggest(key, unused) if unused else "Remove it."
            raise Problem(f"there is no field {shown(key)}. {remedy}").under(str(key))
    for key in required:
        if key not in value:
            raise Problem(f"the field {key!r} is missing. Add it.")
    return value
