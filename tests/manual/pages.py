"""The one reader of the manual. A page is named by its path under docs/, less the `.md`."""

import re
import shlex
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
README = "../README"
PAGES = [README, *sorted(str(path.relative_to(DOCS))[:-3] for path in DOCS.glob("**/*.md"))]
PAGES = [page for page in PAGES if "node_modules" not in page]


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str
    # The paragraph just above it, if there is one.
    lead: str
    heading: str

    def __str__(self):
        return f"{path_of(self.page).relative_to(ROOT)}:{self.line}"


def path_of(page):
    return (DOCS / f"{page}.md").resolve()


def text_of(page):
    return path_of(page).read_text("utf-8")


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(text_of(page))


def blocks(page):
    """Every block of code, in order. One that is only indented has no language."""
    found, tokens, heading = [], _tokens(page), ""
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = tokens[number + 1].content
        elif token.type in ("fence", "code_block"):
            lead = tokens[number - 2].content * (tokens[number - 1].type == "paragraph_close")
            found.append(Block(page, token.map[0] + 1, token.info, token.content, lead, heading))
    return found


def snippets(page, language):
    """The text of each block in that language."""
    return [block.text for block in blocks(page) if block.language == language]


def commands_in(text):
    """The words of each. What is optional, in brackets, is given."""
    text = re.sub(r"\[(--?\w[^]]*|[A-Z]+)\]", r"\1", text.replace("\\\n", " "))
    lines = (part for line in text.splitlines() for part in line.split(" && "))
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def _inline(page):
    return [part for token in _tokens(page) for part in token.children or ()]


def quoted(page):
    """What the prose has between backticks."""
    return [part.content for part in _inline(page) if part.type == "code_inline"]


def links(page):
    """Where its links and images lead."""
    parts = (part for part in _inline(page) if part.type in ("link_open", "image"))
    return [part.attrs.get("href") or part.attrs["src"] for part in parts]


@cache
def anchors(page):
    """Those of its headings, as GitHub makes them."""
    made = []
    for opening, heading in pairwise(_tokens(page)):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children).lower()
            made.append(re.sub(r"[^\w\- ]", "", words).replace(" ", "-"))
    repeats = (made[:number].count(anchor) for number, anchor in enumerate(made))
    return {f"{anchor}-{n}" if n else anchor for anchor, n in zip(made, repeats, strict=True)}
