"""The numbers that are written in a game's rules, Lua and Python, and rewriting them."""

import ast
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from importlib.util import decode_source
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from tickwork.content.rules.syntax import Node
from tickwork.content.spelling import plain_lines
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.batches.values import literal
from tickwork.messages.errors import ContentError

_LUA_VALUE = re.compile(r"""-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|true|false|"[^"\\\n]*\"""")
_LUA_LOCAL = re.compile(
    rf"(?m)^local[ \t]+(\w+(?:[ \t]*,[ \t]*\w+)*)(?:[ \t]*<const>)?[ \t]*=[ \t]*"
    rf"((?:{_LUA_VALUE.pattern})(?:[ \t]*,[ \t]*(?:{_LUA_VALUE.pattern}))*)[ \t]*(?:--.*)?$"
)
_WITH_A_NUMBER = {"lasts", "cooldown", "windup", "channel", "range", "stacks", "pierces", "costs"}
_FORMULA = re.compile(r"[\w .%+*/(),<>=!-]+")


class Constant(NamedTuple):
    path: str
    # Where it is in the text that `source_of` gives.
    start: int
    end: int
    written: str

    def accept(self, name: str, value: Any) -> Any:
        """The value as the table will show it."""
        is_text = self.written[0] in "'\""
        if isinstance(value, str) and not is_text:
            value = literal(value)
        if self.path.endswith((".py", ".lua")):
            kind = str if is_text else type(literal(self.written))
            if type(value) not in ((int, float) if kind in (int, float) else (kind,)):
                raise ContentError(f"{name} is {self.written}, so it cannot be {value!r}")
            value = float(value) if kind is float else value
        elif not (type(value) in (int, float) or _FORMULA.fullmatch(str(value))):
            raise ContentError(f"{name}: {value!r} is not a number or a formula")
        return value

    def spelled(self, value: Any) -> str:
        if self.path.endswith(".py"):
            return repr(value)
        if self.path.endswith(".lua"):
            if isinstance(value, str):
                return '"' + "".join(f"\\{byte:03}" for byte in value.encode()) + '"'
            return repr(value).lower()
        return f"{Decimal(repr(value)):f}" if type(value) is float else str(value)


def constants_of(game: Game) -> dict[str, Constant]:
    found = dict(_in_rules(game))
    files = [path for path in game.content.hashes if path.endswith((".py", ".lua"))]
    stems = [PurePosixPath(path).stem for path in files]
    for path, stem in zip(files, stems, strict=True):
        prefix = stem if stems.count(stem) == 1 else path.rpartition(".")[0].replace("/", ".")
        text = source_of(game, path)
        for name, start, end in _in_lua(text) if path.endswith(".lua") else _in_python(text):
            found.setdefault(f"{prefix}.{name}", Constant(path, start, end, text[start:end]))
    return found


def rewritten(game: Game, values: Mapping[Constant, Any]) -> dict[str, str]:
    """The new text of each file that changes."""
    texts: dict[str, str] = {}
    for each in sorted(values, reverse=True):
        text = texts.get(each.path) or source_of(game, each.path)
        texts[each.path] = text[: each.start] + each.spelled(values[each]) + text[each.end :]
    return texts


def source_of(game: Game, path: str) -> str:
    if path.endswith(".py"):
        return decode_source(game.content.read(path))
    if path in game.rule_texts:
        return plain_lines(game.rule_texts[path])
    # Lua's strings may hold any bytes.
    text = game.content.read(path).decode("utf-8-sig", "surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _in_lua(text: str) -> Iterator[tuple[str, int, int]]:
    for line in _LUA_LOCAL.finditer(text):
        values = _LUA_VALUE.finditer(text, *line.span(2))
        for name, value in zip(line[1].split(","), values, strict=False):
            yield name.strip(), *value.span()


def _in_python(text: str) -> Iterator[tuple[str, int, int]]:
    lines = text.split("\n")

    def offset(line: int, column_bytes: int) -> int:
        before = sum(map(len, lines[: line - 1])) + line - 1
        return before + len(lines[line - 1].encode()[:column_bytes].decode())

    for node in ast.parse(text).body:
        if not isinstance(node, ast.Assign | ast.AnnAssign):
            continue
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        names, values = (getattr(each, "elts", [each]) for each in (target, node.value))
        if isinstance(target, ast.Name):
            values = [node.value]
        for name, value in zip(names, values, strict=False):
            unsigned = value.operand if isinstance(value, ast.UnaryOp) else value
            is_plain = isinstance(unsigned, ast.Constant) and unsigned.value is not None
            if isinstance(name, ast.Name) and is_plain:
                start = offset(value.lineno, value.col_offset)
                yield name.id, start, offset(value.end_lineno, value.end_col_offset)


def _in_rules(game: Game) -> Iterator[tuple[str, Constant]]:
    if not game.catalog:
        return
    from tickwork.content.rules.parsing import parse  # only a game with rules pays

    nodes = [node for path in game.catalog.sources for node in parse(path, source_of(game, path))]
    macros = {node.words[1]: node for node in nodes if node.kind == "macro"}
    seen = set()
    for name, node in (each for top in nodes for each in _in_declaration(top, macros)):
        if node.kind != "text" and name not in seen:
            seen.add(name)
            yield name, Constant(node.file.path, node.start, node.end, node.written)


def _in_declaration(node: Node, macros: dict[str, Node]) -> Iterator[tuple[str, Node]]:
    if node.words[0] in ("stat", "pool") and len(node.parts) == 1:
        for trait in (each for each in node.extras if each.parts):
            suffix = "" if trait.words[0] == "=" else f".{trait.words[0]}"
            yield node.parts[0].written + suffix, trait.parts[0]
    elif node.words[0] == "define":
        if not node.part("parameters") and node.parts[-1].kind in ("number", "prefix"):
            yield node.words[1], node.parts[-1]
    elif node.kind in ("definition", "macro"):
        bases, body = node.part("bases"), node.part("clauses")
        found = [each for base in (bases.parts if bases else ()) for each in _passed(base, macros)]
        found += [each for clause in (body.parts if body else ()) for each in _in_clause(clause)]
        for name, value in found:
            # A name in a template is mostly one of its own parameters, handed on.
            if not (node.kind == "macro" and value.kind == "name"):
                yield f"{node.words[1]}.{name}", value


def _passed(base: Node, macros: dict[str, Node]) -> Iterator[tuple[str, Node]]:
    if base.parts:
        listing = macros[base.words[0]].part("parameters")
        for parameter, given in zip(listing.parts if listing else (), base.parts, strict=False):
            is_named = given.kind == "argument"
            yield (given.words[0], given.parts[0]) if is_named else (parameter.words[0], given)


def _in_clause(clause: Node) -> Iterator[tuple[str, Node]]:
    word = clause.words[0]
    if clause.kind == "given" or word == "modify":
        yield clause.parts[0].written, clause.parts[1]
    elif word == "var":
        for variable in clause.parts:
            for default in (each for each in variable.extras if each.words[0] == "="):
                yield variable.words[0], default.parts[0]
    elif word in _WITH_A_NUMBER and clause.parts and clause.parts[0].kind != "clauses":
        first = clause.parts[0]
        yield word, first.parts[0] if first.kind == "amount" else first
