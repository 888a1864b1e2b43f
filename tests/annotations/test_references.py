"""The generated pages are current and whole, and the manual's contents list every page."""

import re

import pytest

import tickwork as tw
from tickwork.ops.annotations.commands_page import commands
from tickwork.ops.annotations.markdown import COMMAND
from tickwork.ops.annotations.python_page import TOPICS, public_entries
from tickwork.ops.annotations.reference import DOCS, PAGES
from tickwork.ops.arguments import make_parser


@pytest.mark.parametrize("name", PAGES)
def test_a_reference_is_current(name):
    is_current = (DOCS / name).read_text("utf-8") == PAGES[name]()
    assert is_current, f"run `{COMMAND}`"


def test_each_export_is_imported_and_has_one_topic():
    exports = sorted([*tw.__all__, "Env"])
    assert sorted(tw._homes()) == exports
    assert sorted(name for _, names in TOPICS.values() for name in names.split()) == exports


def test_each_public_name_has_a_docstring():
    bare = []
    for path, entry in public_entries():
        bare += [path] * (not entry.summary)
        bare += [f"{path}.{member.name}" for member in entry.members if not member.summary]
    assert bare == []


def test_each_argument_has_help():
    found = commands(make_parser())
    assert [(name, each.dest) for name, _, given in found for each in given if not each.help] == []


def test_the_contents_list_every_page():
    listed = set(re.findall(r"\]\(([^)#]+\.md)", (DOCS / "README.md").read_text("utf-8")))
    pages = {page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")}
    assert listed == pages - {"README.md"}
