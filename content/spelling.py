"""Texts and names, made the same however their author's tools wrote them."""

import re


def plain_source(text: str) -> str:
    """The same text, and so the same hash, whatever line ends an editor or git gave it."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").encode(errors="replace").decode()


def plain_lines(text: str) -> str:
    """For a parser, to which a bare CR ends a line too."""
    return plain_source(text).replace("\r", "\n")


def folded(name: str) -> str:
    """`One way`, `one_way` and `OneWay` are one name."""
    return re.sub(r"[\s_-]", "", name).casefold()
