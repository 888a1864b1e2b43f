"""A save or a recording replaces only another of its kind."""

from contextlib import suppress
from pathlib import Path

from tickwork.hosts.saves.container import MAGICS
from tickwork.messages.errors import ContentError


def check_replaceable(path: str | Path | None, kind: str) -> None:
    with suppress(OSError):
        if path and Path(path).is_file():
            with open(path, "rb") as file:
                start = file.read(len(MAGICS[kind]))
            if not MAGICS[kind].startswith(start):
                raise ContentError(f"{path}: it is there, and is not a {kind}. Name another file.")
