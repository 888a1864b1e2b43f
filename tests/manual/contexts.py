"""What a page takes for granted, as contexts.toml states it."""

from pathlib import Path

import msgspec
from msgspec import Struct


class BlockContext(Struct, forbid_unknown_fields=True):
    # The file that it belongs in, where the page does not say.
    file: str = ""
    # Code that goes before it and after it in its file.
    top: str = ""
    then: str = ""
    # Statements that go before a fragment in its function, or commands that go before commands.
    given: str = ""
    # Files that are there from this block on.
    files: dict[str, str] = {}
    props: list[str] = []
    # Its commands that are left running, by their first words.
    stays: list[str] = []


class PageContext(Struct, forbid_unknown_fields=True):
    # A sample whose files the page's folder starts with.
    sample: str = ""
    # Files that it starts with, and artists' files for which any will do. A text such as
    # "first json of rooms" is that block.
    files: dict[str, str] = {}
    props: list[str] = []
    # Words in its blocks, and what is put in their place. {port} is a free port.
    fill: dict[str, str] = {}
    # Each by some words that only its block has.
    at: dict[str, BlockContext] = {}


CONTEXTS = msgspec.toml.decode(
    Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, PageContext]
)
