"""`python -m tickwork.ops.annotations.reference` writes the manual's three references."""

from collections.abc import Callable
from pathlib import Path

from tickwork.ops.annotations.commands_page import commands_page
from tickwork.ops.annotations.comments import read_api
from tickwork.ops.annotations.lua_page import lua_page
from tickwork.ops.annotations.python_page import python_page

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES: dict[str, Callable[[], str]] = {
    "lua-api.md": lambda: lua_page(read_api()),
    "python-api.md": python_page,
    "commands.md": commands_page,
}

if __name__ == "__main__":
    for name, write in PAGES.items():
        (DOCS / name).write_text(write(), "utf-8")
