"""A mistake in a kernel's source, and how it is shown."""

from typing import NamedTuple
from unicodedata import east_asian_width

from tickwork.messages.errors import ContentError

_SHOWN_CHARACTERS_MAX = 120


class Spot(NamedTuple):
    line: int
    column: int
    # What a macro makes is blamed on the place where the macro is used.
    macro: str = ""


class Mistake(Exception):
    """A cause and a remedy, which gain their file on the way out."""

    def __init__(self, message: str, spot: Spot) -> None:
        super().__init__(message)
        self.spot = spot

    def shown(self, text: str, file: str) -> ContentError:
        line, column, macro = self.spot
        start = max(0, column - _SHOWN_CHARACTERS_MAX + 20)
        source = text.split("\n")[line - 1][start : start + _SHOWN_CHARACTERS_MAX]
        source = "".join(c if c.isprintable() or c == "\t" else "?" for c in source)
        margin = "".join(map(_blank, source[: column - 1 - start]))
        within = f"in the macro `{macro}`: " if macro else ""
        return ContentError(f"{file}:{line}:{column}: {within}{self}\n    {source}\n    {margin}^")


def _blank(character: str) -> str:
    return "\t" if character == "\t" else "  " if east_asian_width(character) in "WF" else " "
