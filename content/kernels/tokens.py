"""Text to lines of the preprocessor's tokens, each of which knows its place."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tickwork.content.kernels.mistakes import Mistake, Spot

_TOKEN = re.compile(
    r"""(?P<space>[ \t\f\v\xa0]+|//[^\n]*|/\*.*?\*/)
    |(?P<name>[A-Za-z_]\w*)
    |(?P<end>\n)
    |(?P<number>\.?\d(?:[eEpP][+-]|'?\w|\.)*)
    |(?P<unclosed>/\*)
    |(?P<mark><<<|<<=|>>=|\.\.\.|\+\+|--|->|&&|\|\||<<|>>|\#\#|::|[-+*/%&|^<>=!]=
        |[-+*/%&|^~<>=!?:;,.(){}\[\]\#])
    |(?P<string>"(?:[^"\\\n]|\\[^\n])*+"?)
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_SPLICE = re.compile(r"\\[ \t]*$")


class Token(NamedTuple):
    # The name of a group of `_TOKEN`.
    kind: str
    text: str
    spot: Spot
    after_space: bool = True
    # The macros that made it, which it cannot call again.
    hidden: frozenset[str] = frozenset()


def lines_of(text: str) -> Iterator[list[Token]]:
    spliced, starts = _spliced(text)
    tokens: list[Token] = []
    after_space = True
    for match in _TOKEN.finditer(spliced):
        kind = match.lastgroup or ""
        if kind == "end" and tokens:
            yield tokens
            tokens = []
        elif kind not in ("space", "end"):
            line = bisect_right(starts, match.start())
            spot = Spot(line, match.start() - starts[line - 1] + 1)
            if kind == "unclosed":
                raise Mistake("this comment never ends. Close it with `*/`.", spot)
            tokens.append(Token(kind, match[0], spot, after_space))
        after_space = kind in ("space", "end")
    if tokens:
        yield tokens


def kind_of(text: str) -> str | None:
    """If `text` is exactly one token."""
    match = _TOKEN.match(text)
    whole = match and match[0] == text and match.lastgroup not in ("space", "unclosed")
    return match.lastgroup if match and whole else None


def _spliced(text: str) -> tuple[str, list[int]]:
    """With the lines that end in a backslash joined; and where each of the file's lines starts."""
    pieces, starts, length = [], [], 0
    for line in text.split("\n"):
        splice = _SPLICE.search(line)
        pieces.append(line[: splice.start()] if splice else line + "\n")
        starts.append(length)
        length += len(pieces[-1])
    return "".join(pieces), starts
