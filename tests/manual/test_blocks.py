import pytest

from manual.afterwards import AFTERWARDS
from manual.contexts import CONTEXTS
from manual.pages import PAGES, Block, blocks


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_all_of_a_page_runs(page, reader_of):
    reader = reader_of(page)
    reader.follow(blocks(page))
    if page in AFTERWARDS:
        AFTERWARDS[page](reader)
    assert reader.lines_not_run() == [], "nothing ran the code that begins on these lines"


def test_every_context_has_its_page():
    assert {*CONTEXTS, *AFTERWARDS} <= {page for page in PAGES if blocks(page)}


def new_block(language, text):
    return [Block("new", 10, language, text, lead="", heading="")]


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("", "x = 1\n", "nothing runs a block labelled ''"),
        ("js", "x = 1\n", "nothing runs a block labelled 'js'"),
        ("text", "tickwork run pong\n", "labelled as text"),
        ("sh", "make\n", "nothing runs 'make'"),
        ("sh", "tickwork run png\n", "gave 2"),
        ("console", "$ tickwork check pong\nFine\n", "0 failed"),
        ("json", "{}\n", "name its file"),
        ("toml", "backgrund = 'red'\n", "backgrund"),
        ("rules", "pool Health max\n", "gave 2"),
        ("python", "world.spwan()\n", "spwan"),
        ("python", "screen.txt('a')\n", "txt"),
        ("lua", "world:spwan {}\n", "spwan"),
    ],
)
def test_a_block_that_is_wrong_or_that_nothing_runs_fails(reader_of, language, text, words):
    with pytest.raises(Exception, match=words):
        reader_of("new").follow(new_block(language, text))


@pytest.mark.parametrize(
    ("language", "text", "lines"),
    [
        ("python", "x = 1\ndef idle():\n    pass\n", [12]),
        ("python", "# idle.py\nx = 1\n", [10]),
        ("lua", "function main.update() end\nfunction main.on_contact() end\n", [12]),
    ],
)
def test_code_that_is_never_reached_is_named(reader_of, language, text, lines):
    (reader := reader_of("new")).follow(new_block(language, text))
    assert reader.lines_not_run() == lines
