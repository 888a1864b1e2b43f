"""A play file's bytes in, its plays out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

from lark import Lark, Token, UnexpectedInput

from tickwork.content.kernels import mistakes
from tickwork.content.rules.actions import ACTIONS
from tickwork.content.rules.catalog import Site
from tickwork.content.rules.expecting import explained
from tickwork.content.rules.formulas import unquoted
from tickwork.content.rules.loading import FILE_BYTES_MAX
from tickwork.content.rules.parsing import Parser
from tickwork.content.rules.syntax import NESTING_MAX, File, Mistake, Node
from tickwork.content.spelling import plain_lines
from tickwork.messages.documents import decode_text
from tickwork.messages.errors import ContentError, suggest

OPENINGS = ("without", "seed")
_ORDER = "ACTOR ABILITY [at P, ...] [toward F, F] [using ITEM] [with X = F, ...]"
_USAGE = {
    "play": 'play "name" { LINES }',
    "without": "without start",
    "seed": "seed N",
    "fact": "fact NAME ACTOR [ACTOR | X Y] [= F]",
    "wait": "wait TICKS, or wait until CONDITION [or fail after TICKS]",
    "act": f"act {_ORDER}",
    "check": f"check {_ORDER}",
    "forecast": f"forecast {_ORDER} {{ LINES }}",
    "cancel": "cancel ACTOR [ABILITY]",
    "report": "report PROJECTILE [met ACTOR] [with Var = F, ...]",
    "reschedule": "reschedule EFFECT on ACTOR for TIME",
    "preview": "preview [as SIDE] { LINES }",
}
VERBS = (*_USAGE, *ACTIONS, "expect", "forget", "let", "set", "repeat", "for")
# What the parser takes after a name that begins a line, as it may be that of some `steps`.
_AFTER_A_NAME = {"LPAR", "RBRACE", "_END", "$END"}


@dataclass(frozen=True, slots=True)
class Play:
    name: str
    node: Node
    setup: list[Node]
    lines: list[Node]


def read_plays(data: bytes, shown: str) -> list[Play]:
    """`shown` is the file's name for messages."""
    if len(data) > FILE_BYTES_MAX:
        raise ContentError(f"{shown}: it has over {FILE_BYTES_MAX:,} bytes. Split it up.")
    text = plain_lines(decode_text(data, shown))
    try:
        plays = _plays(cast(Node, _parser().parse(File(shown, text))).parts if text.strip() else [])
    except Mistake as mistake:
        raise ContentError(located(mistake)) from None
    if not plays:
        raise ContentError(f'{shown}: it has no play. Write play "name" {{ ... }} round its lines.')
    return plays


def located(mistake: Mistake) -> str:
    """With its file, line and column, and that line."""
    site, file = mistake.node.site, mistake.node.file
    placed = mistakes.Mistake(str(mistake), mistakes.Spot(site.line, site.column))
    return str(placed.shown(file.text, file.path))


class _Parser(Parser):
    def plays(self, children: list[Any]) -> Node:
        parts = self.start(children)
        return Node("plays", [], parts, [], File("", ""), Site("", 0), 0, 0)


@cache
def _parser() -> Parser:
    return _Parser(Path(__file__).with_name("grammar.lark").read_text("utf-8"), "plays", _explained)


def _plays(nodes: list[Node]) -> list[Play]:
    setup = [node for node in nodes if node.kind != "play"]
    _check_lines(setup, may_end=False)
    plays: dict[str, Play] = {}
    for node in (node for node in nodes if node.kind == "play"):
        name, lines = unquoted(node.words[1], node), node.parts[0].parts
        if name in plays:
            first = plays[name].node.site.line
            raise Mistake(f"the play on line {first} has this name too. Rename one.", node)
        if not any(line.words[0] == "expect" for line in _check_lines(lines, may_end=True)):
            raise Mistake("this play expects nothing, so it cannot fail. Add an `expect`.", node)
        plays[name] = Play(name, node, setup, lines)
    return list(plays.values())


def _check_lines(lines: list[Node], may_end: bool) -> list[Node]:
    """It gives them with all that are within them."""
    found = list(_within(lines, may_end, 0))
    for before, line in pairwise(found):
        if line.kind in OPENINGS and before.kind not in OPENINGS:
            raise Mistake(f"`{line.words[0]}` comes before all other lines. Move it up.", line)
    return found


def _within(lines: list[Node], may_end: bool, depth: int) -> Iterator[Node]:
    for line in lines:
        if depth > NESTING_MAX:
            raise Mistake(f"this nests deeper than the limit of {NESTING_MAX}. Split it up.", line)
        if line.words[1:] == ["fault"] and not (may_end and line is lines[-1]):
            raise Mistake("nothing runs after a fault. End a play or a preview with this.", line)
        yield line
        if block := line.part("lines"):
            yield from _within(block.parts, line.kind in ("preview", "forecast"), depth + 1)


def _explained(error: UnexpectedInput, file: File, lark: Lark) -> Mistake:
    parser = getattr(error, "interactive_parser", None)
    last = parser.parser_state.value_stack[-1:] if parser else []
    word = last[0] if last and isinstance(last[0], Token) and last[0].type == "NAME" else None
    if word and parser and {"LPAR", "_END"} <= parser.accepts() <= _AFTER_A_NAME:
        site, start = Site(file.path, word.line or 1, word.column or 1), word.start_pos or 0
        node = Node("error", [], [], [], file, site, start, start)
        remedy = "Write a play for each case." if word == "if" else suggest(word, VERBS)
        return Mistake(f"`{word}` does not begin a line. {remedy}", node)
    mistake = explained(error, file, lark)
    line = file.text[file.text.rfind("\n", 0, mistake.node.start) + 1 : mistake.node.start]
    verb = re.split("[{;]", line)[-1].split()[:1]
    usage = f" Write: {_USAGE[verb[0]]}" if verb and verb[0] in _USAGE else ""
    return Mistake(str(mistake).replace("a step", "a line") + usage, mistake.node)
