"""The errors that users are meant to read."""

from collections.abc import Iterable


class TickworkError(Exception):
    """A failure whose message says all that its reader needs."""


class ContentError(TickworkError):
    """A mistake in a game's files, a profile or a command line. Exit status 2."""


class GameFault(TickworkError):
    """A game's own code failed while it ran. Exit status 1."""


class WorldError(TickworkError):
    """A request that the world cannot carry out."""


class ProtocolError(TickworkError):
    """A message that breaks the protocol."""


def suggest(name: object, known: Iterable[str]) -> str:
    """The remedy for a name that is not among `known`."""
    from difflib import get_close_matches  # slow to import, and only failures need it

    choices = sorted(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(str(name)[:200].casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    if not choices:
        return "There are none."
    return f"Use one of: {', '.join(choices[:24])}{', ...' if len(choices) > 24 else '.'}"
