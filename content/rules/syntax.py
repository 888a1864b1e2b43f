"""The tree that a file is parsed to, and a mistake at some place in it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tickwork.content.rules.catalog import Site
from tickwork.messages.errors import suggest

NESTING_MAX = 64
MISTAKES_MAX = 100
_TEXT_OR_GAP = re.compile(r'("(?:[^"\\\n]|\\.)*")|(?:\s|#[^\n]*)+')


@dataclass(frozen=True, slots=True, eq=False)
class File:
    path: str
    text: str


@dataclass(slots=True, eq=False)
class Node:
    """`kind` is its rule in the grammar. Nothing changes one, as parses are kept between loads."""

    kind: str
    # Its own keywords, names and signs.
    words: list[str]
    parts: list["Node"]
    # Those of its parts that start with a word and may come in any order.
    extras: list["Node"]
    file: File
    site: Site
    start: int
    end: int
    _written: str = ""

    @property
    def written(self) -> str:
        """Its text on one line, without comments."""
        if not self._written:
            text = self.file.text[self.start : self.end]
            self._written = _TEXT_OR_GAP.sub(lambda found: found[1] or " ", text)
        return self._written

    def part(self, kind: str) -> "Node | None":
        return next((part for part in self.parts if part.kind == kind), None)

    def options(self, *allowed: str) -> dict[str, "Node"]:
        """Its extras by their first word, or by both for `per`."""
        found: dict[str, Node] = {}
        for extra in self.extras:
            word = extra.written if extra.words[0] == "per" else extra.words[0]
            if word not in allowed:
                remedy = f"It takes {either(allowed)}." if allowed else "Take it out."
                raise Mistake(f"`{word}` does not go with `{self._label}`. {remedy}", extra)
            if word in found:
                raise Mistake(f"`{word}` is written twice. Take one out.", extra)
            found[word] = extra
        return found

    def operands(self, *allowed: str, needs: str = "") -> dict[str, "Node"]:
        """As `options`, but what follows each word, if that is one thing and not a list."""
        found = self.options(*allowed)
        for word in needs.split():
            if word not in found:
                raise Mistake(f"`{self._label}` needs `{word}` here. Add it.", self)
        return {
            word: extra.parts[0] if extra.parts and word not in _LISTS else extra
            for word, extra in found.items()
        }

    @property
    def _label(self) -> str:
        return self.words[0] if self.words else self.parts[0].written


_LISTS = frozenset(("with", "tagged", "applies", "sorted"))


class Mistake(Exception):
    """A cause and a remedy. It gathers the uses of templates and macros on its way out."""

    def __init__(self, message: str, node: Node) -> None:
        super().__init__(message)
        self.node = node
        self.uses: list[Node] = []


class GivingUp(Exception):
    """Ends the whole compile, with one last mistake."""

    def __init__(self, mistake: Mistake) -> None:
        self.mistake = mistake


@contextmanager
def noting(mistakes: list[Mistake], uses: tuple[Node, ...] = ()) -> Iterator[None]:
    """Go on after a mistake, so that several can be told at once."""
    try:
        yield
    except Mistake as mistake:
        mistake.uses += uses
        if len(mistakes) >= MISTAKES_MAX:
            raise GivingUp(mistake) from None
        mistakes.append(mistake)


def unknown(what: str, name: str, known: Iterable[str], node: Node, advice: str = "") -> Mistake:
    """`advice` is for when no known name is close."""
    remedy = suggest(name, known)
    if advice and not remedy.startswith("Did you mean"):
        remedy = advice
    return Mistake(f"there is {f'no {what}' if what else 'nothing'} named {name!r}. {remedy}", node)


def either(words: Iterable[str], quote: str = "`") -> str:
    *rest, last = (f"{quote}{word}{quote}" for word in words)
    return f"{', '.join(rest)} or {last}" if rest else last
