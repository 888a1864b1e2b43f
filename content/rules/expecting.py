"""A syntax error in plain words."""

from typing import Any

from lark import Lark, Token, UnexpectedInput

from tickwork.content.rules.catalog import Site
from tickwork.content.rules.syntax import File, Mistake, Node, either
from tickwork.messages.errors import suggest

WORD_LENGTH_MAX = 4096
_END = "the end of the line"
_TERMINALS = {"NAME": "a name", "NUMBER": "a number", "TEXT": "text in quotes", "_END": _END}
# Each is named in place of the many words that can start it, by the first of which it is known.
_GROUPS = {"archetype": "a declaration", "cooldown": "a clause", "destroy": "a step"}
_FORMULA = {"`(`", "`-`", "`not`", "`if`", "a name", "a number", "text in quotes"}
_GOING_ON = {
    f"`{sign}`"
    for sign in ("+", "-", "*", "/", "mod", "and", "or", "==", "!=", "<", "<=", ">", ">=")
} | {"`.`", "`(`", "`in`"}
# What can follow a name at the start of each.
_OPENERS = {"clause": {"`.`", "`=`"}, "step": {"`(`", "`}`", _END}}
_CHOICES_MAX = 12
_ADVICE = {
    '"': "Close the text with another on the same line.",
    "%": "Write `50%` with no space, or `mod` for a remainder.",
    "^": "There are no powers: multiply, or use `repeat`.",
    "&": "Write `and`.",
    "|": "Write `or`.",
    "!": "Write `not`.",
    **dict.fromkeys(
        "'\u201c\u201d\u201e\u2018\u2019", 'Put text in straight double quotes: "...".'
    ),
    **dict.fromkeys("\u2212\u2013\u2014", "Write a plain `-`."),
}


def explained(error: UnexpectedInput, file: File, lark: Lark) -> Mistake:
    start, message = _cause(error, file.text, lark)
    line = file.text.count("\n", 0, start) + 1
    site = Site(file.path, line, start - file.text.rfind("\n", 0, start))
    return Mistake(message, Node("error", [], [], [], file, site, start, start))


def _cause(error: Any, text: str, lark: Lark) -> tuple[int, str]:
    """Where it is in the text, and what is wrong."""
    token = getattr(error, "token", None)
    if token is None:
        found = error.char
        shown = f"`{found}`" if found.isascii() and found.isprintable() else ascii(found)
        advice = _ADVICE.get(found, "Take it out.")
        return error.pos_in_stream, f"{shown} does not belong here. {advice}"
    if len(token) > WORD_LENGTH_MAX and token.type != "_END":
        return token.start_pos, f"this is over {WORD_LENGTH_MAX:,} characters long. Shorten it."
    expected = _expected(error.interactive_parser, lark)
    if token.type == "$END":
        return len(text.rstrip()), _ended(expected)
    start, last = token.start_pos, error.interactive_parser.parser_state.value_stack[-1:]
    for what, after_a_name in _OPENERS.items():
        if expected == after_a_name and (first := _lone_name(last[0])):
            return first[0], _not_a(what, first[1], token.value, lark)
    found = _END if token.value[0] == "\n" else f"`{token.value[:40].split()[0]}`"
    message = f"expected {_listed(expected)}, but found {found}."
    return start, f"{message} {_remedy(found, expected, text[start : start + 2])}".rstrip()


def _expected(parser: Any, lark: Lark) -> set[str]:
    """What could really come next: a state's own list is that of every place that shares it."""
    names = parser.accepts() - {"$END"}
    return {_TERMINALS.get(name) or f"`{lark.get_terminal(name).pattern.value}`" for name in names}


def _lone_name(last: Any) -> tuple[int, str] | None:
    if isinstance(last, Token):
        return last.start_pos or 0, last.value
    return (last.start, last.words[0]) if isinstance(last, Node) and last.kind == "name" else None


def _not_a(what: str, word: str, following: str, lark: Lark) -> str:
    """For a line whose first word is no keyword, and so was taken for a name."""
    starts = {}
    for kind, opening in (("clause", "effect A {"), ("step", "start {")):
        parser = lark.parse_interactive(opening)
        parser.exhaust_lexer()
        starts[kind] = _words(_expected(parser, lark))
    if what == "step" and following in (".", "=", "+=", "-=", "*="):
        remedy = "To change something, begin with `set`."
    elif what == "step" and word == "while":
        remedy = "Every loop has a bound: write `repeat N { if ... { } }`."
    elif what == "clause" and word in starts["step"]:
        remedy = "A step goes in the braces of `do`, `on`, `every` or a rule."
    elif what == "step" and word in starts["clause"]:
        remedy = "It is a clause. See that each `{` above it is closed."
    elif word in _words(_expected(lark.parse_interactive(""), lark)):
        remedy = "It is a declaration. See that each `{` above it is closed."
    else:
        remedy = suggest(word, starts[what])
    return f"`{word}` does not begin a {what}. {remedy}"


def _words(expected: set[str]) -> list[str]:
    return [word for word in (each.strip("`") for each in expected) if word.isidentifier()]


def _ended(expected: set[str]) -> str:
    if "`}`" in expected:
        return "the file ends before a `{` is closed. Add the `}` that is missing."
    return f"expected {_listed(expected)}, but the file ends."


def _remedy(found: str, expected: set[str], ahead: str) -> str:
    word = found.strip("`")
    if ahead in ("//", "/*"):
        return "A comment starts with `#`."
    if word == "=" and expected & {_END, "`{`", "`)`", "`then`"}:
        return "Compare with `==`."
    if word in ("elif", "elseif"):
        return "Write `else if`."
    if word in ("turn", "turns") and "`{`" in expected:
        return "A beat counts ticks. For each turn, write `before TurnEnded { }`."
    if word == "," and expected == {"`)`"}:
        return "A point is `point(x, y)`, and decimals are written `1.5`."
    if word == "," and ahead[1:].isdigit():
        return "Write decimals with a point."
    if word.isidentifier() and "a name" in expected:
        return "It is a keyword, so it cannot be a name here."
    if word.isidentifier() and (close := suggest(word, _words(expected))).startswith("Did you"):
        return close
    return ""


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
        return either([*signs, "one of its options"], quote="")
    return either(sorted(expected), quote="")
