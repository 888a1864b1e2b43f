"""Telling the operator what has happened: as a line of text, or as a record with fields."""

import sys
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from tickwork.hosts.monitoring.records import Records

Level = Literal["info", "warning", "error"]

# Set under `--log-format json`. Like the standard streams that it replaces, it is the process's.
records: "Records | None" = None


def tell(event: str, text: str, level: Level = "info", prefix: str = "", /, **fields: Any) -> None:
    """`prefix` is for the text form, and says what a record has in its fields."""
    if records:
        records.write(event, text, level, **fields)
    else:
        # One write, as an inline kernel on another thread ends any line that it finds open.
        sys.stderr.write(f"{prefix}{text}\n")


def note(event: str, text: str, level: Level = "info", /, **fields: Any) -> None:
    """For what the text form leaves out, or says on standard output."""
    if records:
        records.write(event, text, level, **fields)


def relay(source: str, line: str) -> None:
    """A line that a child process wrote."""
    if records:
        records.relay(source, line)
    else:
        sys.stderr.write(f"[{source}] {line}\n")


def is_record(data: bytes) -> bool:
    return records is not None and data.startswith(records.mark.encode())


def result(text: str) -> None:
    """A line of `--json`, which is for standard output whatever the log's format."""
    print(text, file=records.stdout if records else sys.stdout, flush=True)
