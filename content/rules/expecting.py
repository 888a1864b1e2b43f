"""A syntax error in plain words."""

from typing import Any

from lark import Lark, UnexpectedInput

from tickwork.content.rules.catalog import Site
from tickwork.content.rules.syntax import File, Mistake, Node, either
from tickwork.messages.errors import suggest

_END = "the end of the line"
_TERMINALS = {"NAME": "a name", "NUMBER": "a number", "TEXT": "text in quotes", "_END": _END}
# Each is named in place of the many words that can start it, by the first of which it is known.
_GROUPS = {"archetype": "a declaration", "cooldown": "a clause", "destroy": "a step"}
_FORMULA = {"`(`", "`-`", "`not`", "`if`", "a name", "a number", "text in quotes"}
_GOING_ON = {
    f"`{sign}`"
    for sign in ("+", "-", "*", "/", "mod", "and", "or", "==", "!=", "<", "<=", ">", ">=")
} | {"`.`", "`(`", "`in`"}
_CHOICES_MAX = 8
_ADVICE = {
    '"': "Close the text with another on the same line.",
    "%": "Write `50%` with no space, or `mod` for a remainder.",
    "&": "Write `and`.",
    "|": "Write `or`.",
    "!": "Write `not`.",
    **dict.fromkeys(
        "'\u201c\u201d\u201e\u2018\u2019", 'Put text in straight double quotes: "...".'
    ),
    **dict.fromkeys("\u2212\u2013\u2014", "Write a plain `-`."),
}


def explained(error: UnexpectedInput, file: File, lark: Lark) -> Mistake:
    failure: Any = error
    token = getattr(error, "token", None)
    if token is None:
        found, start = failure.char, failure.pos_in_stream
        shown = f"`{found}`" if found.isascii() and found.isprintable() else ascii(found)
        message = f"{shown} does not belong here. {_ADVICE.get(found, 'Take it out.')}"
    elif token.type == "$END":
        start = len(file.text.rstrip())
        message = _ended(_expected(failure, lark))
    else:
        start = token.start_pos
        found = _END if token.value[0] == "\n" else f"`{token.value[:40].split()[0]}`"
        message = _unexpected(found, _expected(failure, lark), file.text[start : start + 2])
    line = file.text.count("\n", 0, start) + 1
    site = Site(file.path, line, start - file.text.rfind("\n", 0, start))
    return Mistake(message, Node("error", [], [], [], file, site, start, start))


def _expected(error: Any, lark: Lark) -> set[str]:
    """What could really come next: a state's own list is that of every place that shares it."""
    names = error.interactive_parser.accepts() - {"$END"}
    return {_TERMINALS.get(name) or f"`{lark.get_terminal(name).pattern.value}`" for name in names}


def _ended(expected: set[str]) -> str:
    if "`}`" in expected:
        return "the file ends before a `{` is closed. Add the `}` that is missing."
    return f"expected {_listed(expected)}, but the file ends."


def _unexpected(found: str, expected: set[str], ahead: str) -> str:
    message = f"expected {_listed(expected)}, but found {found}."
    if ahead in ("//", "/*"):
        return f"{message} A comment starts with `#`."
    if found == "`=`" and "`==`" in expected:
        return f"{message} Compare with `==`."
    if found.strip("`").isidentifier():
        words = [word for word in (each.strip("`") for each in expected) if word.isidentifier()]
        if (remedy := suggest(found.strip("`"), words)).startswith("Did you mean"):
            return f"{message} {remedy}"
    return message


def _listed(expected: set[str]) -> str:
    for word, group in _GROUPS.items():
        if f"`{word}`" in expected:
            return group + " or `}`" * ("`}`" in expected)
    if "a number" in expected:
        expected = expected - _FORMULA | {"a formula"}
    elif "`mod`" in expected:
        expected = expected - _GOING_ON
    if len(expected) > _CHOICES_MAX:
        signs = sorted(each for each in expected if not each.strip("`").isidentifier())
        return either([*signs, "another of its words"], quote="")
    return either(sorted(expected), quote="")
