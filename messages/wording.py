"""Counts, times and other people's text, as the engine's messages show them."""

import re
from typing import TextIO

_UNUSUAL = re.compile("[^ -~]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


def escaped(text: str, keep: str = "") -> str:
    """What is unprintable is spelled as in Python, since a terminal would obey it."""

    def spelled(found: re.Match[str]) -> str:
        return found[0] if found[0].isprintable() or found[0] in keep else ascii(found[0])[1:-1]

    return _UNUSUAL.sub(spelled, text)


def fit_for(stream: TextIO, text: str) -> str:
    """What its encoding lacks is escaped. A file's name need not even be text."""
    encoding = stream.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def blanked(text: str, keep: str = "") -> str:
    """What is unprintable becomes a space, so the length stays."""
    return "".join(letter if letter.isprintable() or letter in keep else " " for letter in text)
