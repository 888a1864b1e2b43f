"""Text in, a tree of `Node` out."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from lark import Lark, Token, UnexpectedInput, UnexpectedToken
from lark.lark import PostLex
from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

from tickwork.content.rules.catalog import Site
from tickwork.content.rules.expecting import WORD_LENGTH_MAX, explained
from tickwork.content.rules.syntax import File, Mistake, Node

Explain = Callable[[UnexpectedInput, File, Lark], Mistake]
# How tightly each operator binds.
_PREFIXES = {"not": 3, "-": 7}
_COMPARING = 4
_OPERATORS = {
    "or": 1,
    "and": 2,
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    "mod": 6,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _COMPARING),
}
_UNFINISHED = frozenset((*_OPERATORS, ",", "=", "+=", "-=", "*=", "then", "else", "where"))


class _Lines(PostLex):
    """Drops the ends of lines that go on."""

    # With NAME, a keyword is never read from the front of a longer word.
    always_accept = ("_END", "NAME")

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        depth, last = 0, ""
        for token in stream:
            text = token.value
            if token.type == "_END":
                if (depth or last in _UNFINISHED) and text[0] != ";":
                    continue
            elif len(text) > WORD_LENGTH_MAX:
                raise UnexpectedToken(token, set())  # type: ignore[no-untyped-call]
            elif text == "(":
                depth += 1
            elif text == ")":
                depth -= 1
            last = text
            yield token


class Parser:
    """With `more` rules after the grammar's own, it reads a language that is built on this one."""

    def __init__(self, more: str = "", start: str = "start", explain: Explain = explained) -> None:
        grammar = Path(__file__).with_name("grammar.lark").read_text("utf-8") + more
        self._file, self._explain = File("", ""), explain
        self._lock = Lock()
        self._lark = Lark(
            grammar,
            parser="lalr",
            start=start,
            postlex=_Lines(),
            keep_all_tokens=True,
            maybe_placeholders=False,
            transformer=self,
            cache=_tables_file(grammar),
        )

    def parse(self, file: File) -> list[Node]:
        with self._lock:
            self._file = file
            try:
                tree: Any = self._lark.parse(file.text)
            except UnexpectedInput as error:
                raise self._explain(error, file, self._lark) from None
            declarations: list[Node] = tree
            return declarations

    # lark calls the method that has a rule's name, or else `__default__`.

    def start(self, children: list[Any]) -> list[Node]:
        return [child for child in children if type(child) is Node]

    def __default__(self, kind: str, children: list[Any], meta: object = None) -> Any:
        if kind[0] == "_":
            return _Spliced(children)
        words, parts, extras = [], [], []
        for child in children:
            if type(child) is not Node:
                words.append(child.value)
            elif child.kind == "option":
                extras.append(child)
            else:
                parts.append(child)
        first, last = children[0], children[-1]
        if type(first) is Node:
            site, start = first.site, first.start
        else:
            site, start = Site(self._file.path, first.line, first.column), first.start_pos
        end = last.end if type(last) is Node else last.end_pos
        return Node(str(kind), words, parts, extras, self._file, site, start, end)

    def formula(self, children: list[Any]) -> Node:
        """Nests a run of operands and operators by precedence."""
        operands: list[Node] = []
        waiting: list[tuple[int, Token, bool]] = []

        def settle(least: int) -> None:
            while waiting and waiting[-1][0] >= least:
                level, sign, is_prefix = waiting.pop()
                right = operands.pop()
                joined = [sign, right] if is_prefix else [operands.pop(), sign, right]
                operands.append(self.__default__("prefix" if is_prefix else "binary", joined))
                if level == least == _COMPARING:
                    raise Mistake("comparisons do not chain. Join them with `and`.", right)

        follows_operand = False
        for child in children:
            if type(child) is Node:
                operands.append(child)
            elif follows_operand:
                settle(_OPERATORS[child])
                waiting.append((_OPERATORS[child], child, False))
            else:
                waiting.append((_PREFIXES[child], child, True))
            follows_operand = type(child) is Node
        settle(0)
        return operands[0]


class _Spliced:
    """What a rule with a leading `_` makes. lark moves its children into their parent."""

    __slots__ = ("children",)

    def __init__(self, children: list[Any]) -> None:
        self.children = children


def _tables_file(grammar: str) -> str | bool:
    """Where lark keeps its tables between runs, if anywhere can be written."""
    with suppress(OSError, RuntimeError):
        folder = user_cache_path("tickwork")
        folder.mkdir(parents=True, exist_ok=True)
        return str(folder / f"rules-grammar-{xxh3_64_hexdigest(grammar.encode())}")
    return False


@cache
def _parser() -> Parser:
    return Parser()


@lru_cache(maxsize=4096)
def _parser_of(path: str) -> Callable[[str], list[Node]]:
    """It keeps only the file's latest text, or a day of edits would fill the memory."""
    return lru_cache(maxsize=1)(lambda text: _parser().parse(File(path, text)))


def parse(path: str, text: str) -> list[Node]:
    """A file's declarations. A reload parses only the files that have changed."""
    return _parser_of(path)(text)
