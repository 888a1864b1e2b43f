"""What pages say outside their code: links, names and commands."""

import argparse
import re
from functools import reduce
from importlib.util import find_spec
from urllib.parse import unquote, urlsplit

import pytest

import tickwork as tw
from manual.pages import PAGES, ROOT, anchors, commands_in, links, path_of, quoted, snippets
from tickwork.ops.arguments import make_parser
from tickwork.ops.bench.suite import _benchmark

PAGE_AT = {path_of(page): page for page in PAGES}
# Words in capitals stand for anything, so these are tried for one that the parser looks into.
FILLINGS = {"N": "1", "TICKS": "1", "LEVEL": "low", "G": "1", "B": "1"}
NOT_COMMANDS = {"tickwork transport 1"}


def dead_links(page):
    for link in links(page):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = path_of(page).parent / unquote(address.path) if address.path else path_of(page)
        target, anchor = target.resolve(), unquote(address.fragment)
        if not target.exists() or (anchor and anchor not in anchors(PAGE_AT[target])):
            yield link


def test_every_link_and_anchor_leads_somewhere():
    assert [(page, link) for page in PAGES for link in dead_links(page)] == []


def member(owner, name):
    """A field with no default is only annotated."""
    if any(name in getattr(kind, "__annotations__", ()) for kind in getattr(owner, "__mro__", ())):
        return None
    return getattr(owner, name)


def exists(name):
    try:
        reduce(member, name.split(".")[1:], tw)
    except AttributeError:
        return False
    return True


def test_every_name_exists():
    names = {
        (page, name)
        for page in PAGES
        for words in quoted(page) * (page != "lua-api")  # where they are the names of Lua's types
        for name in re.findall(r"(?<![\w.])tw(?:\.[A-Za-z_]\w*)+", words)
    }
    assert len(names) > 300 and exists("tw.Pos.x") and not exists("tw.Pos.w")
    assert [each for each in sorted(names) if not exists(each[1])] == []


@pytest.fixture
def mistake_in(monkeypatch):
    """What the real parser says of a command. Prose may leave out what is required."""

    def refuse(parser, message):
        raise SyntaxError(message)

    def not_required(parser):
        for action in parser._actions:
            action.required = False
            if isinstance(action, argparse._SubParsersAction):
                for each in action.choices.values():
                    not_required(each)
        return parser

    def mistake_in(line):
        (words,) = commands_in(re.sub(r"\[(\w+)[^]-]*\]", r"\1", line))
        try:
            parser.parse_args([FILLINGS.get(word, word) for word in words[1:]])
        except SyntaxError as error:
            is_cut_short = re.match(rf"argument {words[-1]}: expected", error.msg)
            return None if is_cut_short else error.msg

    parser = not_required(make_parser())
    monkeypatch.setattr(argparse.ArgumentParser, "error", refuse)
    return mistake_in


def test_every_command_in_prose_or_in_output_parses(mistake_in):
    found = {
        (page, line.strip())
        for page in PAGES
        for line in (*quoted(page), *"".join(snippets(page, "text")).splitlines())
        if re.match(r" *tickwork [a-z]", line) and line not in NOT_COMMANDS
    }
    assert len(found) > 100 and mistake_in("tickwork run --wacth") and mistake_in("tickwork ran")
    assert [(*each, why) for each in sorted(found) if (why := mistake_in(each[1]))] == []


@pytest.mark.parametrize(
    ("pattern", "is_there"),
    [
        (r"\bpython3? -m ([\w.]+)", find_spec),
        (
            r"\bpython3? -m tickwork.ops.assets (\w+)",
            lambda name: find_spec(f"tickwork.ops.assets.{name}"),
        ),
        (r"\bpytest (tests/\S+)", lambda path: (ROOT / path).exists()),
        (r"\bops/dev.py (\w+)", lambda command: command in ("play", "test", "bench")),
        (r"\btickwork bench ([a-z][\w-]*)", _benchmark),
    ],
)
def test_what_a_command_in_prose_names_is_there(pattern, is_there):
    names = {
        name for page in PAGES for words in quoted(page) for name in re.findall(pattern, words)
    }
    assert names and [name for name in sorted(names) if not is_there(name)] == []
