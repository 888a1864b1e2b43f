"""Tables for a terminal."""

from collections.abc import Callable, Sequence

from tickwork.messages.wording import blanked


def aligned(table: Sequence[Sequence[str]], pad: Callable[[str, int], str] = str.ljust) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(pad, line, widths)).rstrip() for line in table)


def plain(name: str) -> str:
    """A name of the game's, made fit for one cell."""
    return blanked(name[:60])
