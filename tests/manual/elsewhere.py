"""Commands that are too slow to run twice, or need more than a folder: other tests run them.

Such a test is marked `@runs(PATTERN, ...)` and takes their words from `documented`. A page's reader
leaves out only what a mark names, and a marked test fails unless it started all that it names.
"""

import ast
import os
import re
import subprocess
from fnmatch import fnmatchcase
from functools import cache, wraps
from pathlib import Path

import pytest

from manual.pages import PAGES, ROOT, blocks, commands_in, quoted

# Prose gives these whole. Of other commands it gives fragments, which test_prose.py checks.
_WHOLE_IN_PROSE = re.compile(r"pip install [^-]|python3 ops/dev.py \w+$")
# For the test in progress: each command that it took, as it was filled in.
_taken = {}


@cache
def _commands():
    lines = []
    for page in PAGES:
        lines += filter(_WHOLE_IN_PROSE.match, quoted(page))
        for block in blocks(page):
            if block.language == "sh":
                lines.append(block.text)
            elif block.language == "console":
                lines += re.findall(r"^\$ (.*)", block.text, re.M)
    return list(dict.fromkeys(tuple(words) for line in lines for words in commands_in(line)))


@cache
def _marked_patterns():
    texts = (file.read_text("utf-8") for file in ROOT.glob("tests/**/test_*.py"))
    return [pattern for text in texts if "@runs(" in text for pattern in patterns_in(text)]


def patterns_in(source):
    """Those that its tests are marked with. One that is to be skipped, or to fail, has none."""
    patterns = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
            marks = {ast.unparse(each): each for each in node.decorator_list}
            if not any(re.match(r"pytest\.mark\.(skip|xfail)", text) for text in marks):
                calls = (each for text, each in marks.items() if text.startswith("runs("))
                patterns += (word.value for each in calls for word in each.args)
    return patterns


def _matches(words, patterns):
    return any(fnmatchcase(" ".join(words), pattern) for pattern in patterns)


def is_run_elsewhere(words):
    return _matches(words, _marked_patterns())


def all_documented(*patterns, fill=None):
    """The words of the manual's commands, in order and once each. `fill` replaces whole words."""
    found = [words for words in _commands() if _matches(words, patterns)]
    for words in found:
        _taken[words] = tuple(str((fill or {}).get(word, word)) for word in words)
    return [list(words) for words in dict.fromkeys(_taken[words] for words in found)]


def documented(pattern, fill=None):
    found = all_documented(pattern, fill=fill)
    assert len(found) == 1, f"the manual should have one command like {pattern!r}: {found}"
    return found[0]


def runs(*patterns):
    """Give it plain strings, with `*` for anything: the pages' reader finds them in the source."""

    def mark(test):
        @wraps(test)
        def watched(*arguments, **options):
            _taken.clear()
            with pytest.MonkeyPatch.context() as patch:
                started = _note_processes(patch)
                test(*arguments, **options)
            for pattern in patterns:
                named = [words for words in _commands() if _matches(words, [pattern])]
                assert named, f"the manual has no command like {pattern!r}"
                for words in named:
                    is_run = words in _taken and any(_is(_taken[words], *each) for each in started)
                    assert is_run, f"the manual's `{' '.join(words)}` was not run"

        return watched

    return mark


def _note_processes(patch):
    started, start = [], subprocess.Popen.__init__

    def noting(process, command, *arguments, **options):
        start(process, command, *arguments, **options)
        started.append(([*map(str, command)], Path(options.get("cwd") or os.curdir)))

    patch.setattr(subprocess.Popen, "__init__", noting)
    return started


def _is(words, command, folder):
    """A test may give the program's path, start it through another, and add words anywhere."""
    program, *rest = words
    if program == "cd":
        return folder.match(*rest)
    given = iter(command)
    return any(program in word for word in given) and all(word in given for word in rest)
