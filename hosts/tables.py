"""Tables for a terminal."""

from collections.abc import Sequence


def aligned(table: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in table)


def plain(name: str) -> str:
    """A name of the game's, made fit for one cell."""
    return "".join(letter if letter.isprintable() else " " for letter in name[:60])
