"""A batch's rows, as columns, as files and as a summary."""

import csv
import io
import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tickwork.content.user_files import write_file
from tickwork.hosts.arrays import as_npz
from tickwork.hosts.batches.intervals import Estimate, mean_of, rate_of
from tickwork.hosts.playtest.playtest import Playtest
from tickwork.hosts.tables import aligned
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.wording import escaped

Row = dict[str, Any]
FORMATS = (".csv", ".jsonl", ".npz")
_KINDS_MAX = 6


class Group(msgspec.Struct):
    """The rows that share some parameters' values. Those that failed are in no estimate."""

    parameters: Row
    worlds: int
    failed: int
    columns: dict[str, Estimate]


class Table(dict[str, np.ndarray]):
    """Each column as an array, by its name. `rows` has the same as a dict for each world."""

    def __init__(
        self,
        names: Sequence[str],
        rows: list[Row],
        parameters: list[str],
        asked: list[str],
        planned: int,
        repeat: Callable[[int, str | Path | None], Playtest],
    ) -> None:
        super().__init__({name: _array([row[name] for row in rows]) for name in names})
        self.rows, self.parameters, self.planned = rows, parameters, planned
        self._asked, self._repeat = asked, repeat

    @property
    def failures(self) -> list[Row]:
        return [row for row in self.rows if row["error"]]

    @property
    def is_whole(self) -> bool:
        """False after Ctrl-C."""
        return len(self.rows) == self.planned

    def repeat(self, row: int, *, record: str | Path | None = None) -> Playtest:
        """Play that row again in this process. The game's own exception comes out as itself."""
        return self._repeat(row, record)

    def summary(self, by: str | Iterable[str] | None = None) -> list[Group]:
        """For each set of values of the parameters `by`, or of all, with 95% intervals."""
        names = self.parameters if by is None else [by] if isinstance(by, str) else [*by]
        check_grouping(names, self)
        groups: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
        for row in self.rows:
            groups[tuple(row[name] for name in names)].append(row)
        shown = [name for name in (*self._asked, "tick", "ended") if name not in names]
        kinds = {name: self._kinds(name) for name in shown}
        if len(kinds.get("ended") or ()) < 2:
            kinds.pop("ended", None)
        return [
            _group(dict(zip(names, key, strict=True)), rows, kinds) for key, rows in groups.items()
        ]

    def report(self, by: str | Iterable[str] | None = None) -> str:
        """The summary, as text."""
        groups = self.summary(by)
        if not groups:
            return "no rows"
        names = list(dict.fromkeys(name for group in groups for name in group.columns))
        fails = any(group.failed for group in groups)
        lines: list[list[Any]] = [[*groups[0].parameters, "worlds", *["failed"] * fails, *names]]
        for group in groups:
            values = ["-" if value is None else value for value in group.parameters.values()]
            estimates = [group.columns.get(name, "-") for name in names]
            lines.append([*values, group.worlds, *[group.failed] * fails, *estimates])
        return aligned([[escaped(str(each)) for each in line] for line in lines], str.rjust)

    def save(self, path: str | Path) -> None:
        """As CSV, lines of JSON or numpy's arrays, by its suffix."""
        suffix = check_output(path := Path(path).expanduser())
        writer = {".csv": self._csv, ".jsonl": self._jsonl, ".npz": self._npz}[suffix]
        write_file(path, writer())

    def __repr__(self) -> str:
        return self.report()

    def _kinds(self, name: str) -> list[str] | None:
        """A column of texts has a rate for each, if they are few."""
        if self[name].dtype.kind != "U":
            return None
        found = Counter(str(row[name]) for row in self.rows if row[name] and not row["error"])
        return sorted(found) if len(found) <= _KINDS_MAX else []

    def _csv(self) -> bytes:
        text = io.StringIO()
        lines = [list(self), *(row.values() for row in self.rows)]
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_as_text, line) for line in lines)
        # Without the mark, a spreadsheet takes other letters for those of its own code page.
        return text.getvalue().encode(
            "utf-8" if text.getvalue().isascii() else "utf-8-sig", "replace"
        )

    def _jsonl(self) -> bytes:
        return msgspec.json.Encoder().encode_lines(self.rows)

    def _npz(self) -> bytes:
        return as_npz(self, compress=True)


def check_output(path: Path) -> str:
    """Returns its suffix. It is asked before the batch too, so that no result is lost."""
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise ContentError(f"{path}: end the table's name in one of {', '.join(FORMATS)}")
    if path.is_dir() or not os.access(path.absolute().parent, os.W_OK | os.X_OK):
        raise ContentError(f"{path}: cannot write it. Name a file in a folder of yours.")
    return suffix


def check_grouping(names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise ContentError(f"the table has no column {name!r}. {suggest(name, known)}")


def _as_text(value: Any) -> Any:
    """A spreadsheet would run a text that starts as a formula does."""
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith((*"=+-@\t\r\n",))
    return f"'{value}" if is_formula else value


def _array(values: list[Any]) -> np.ndarray:
    """What is missing is NaN among numbers, and empty among texts."""
    kinds = set(map(type, values))
    if str in kinds:
        return np.array(["" if value is None else str(value) for value in values])
    if type(None) in kinds or (array := np.array(values)).dtype == object:
        return np.array([math.nan if value is None else value for value in values], float)
    return array


def _group(parameters: Row, rows: list[Row], kinds: dict[str, list[str] | None]) -> Group:
    good, columns = [row for row in rows if not row["error"]], dict[str, Estimate]()
    for name, texts in kinds.items() if good else ():
        values = [row[name] for row in good]
        known = [value for value in values if value is not None and value == value]
        if texts is not None:
            columns |= {f"{name}={t}": rate_of([str(v) == t for v in values]) for t in texts}
        elif known:
            is_rate = all(type(value) is bool for value in known)
            columns[name] = rate_of(known) if is_rate else mean_of(known)
    return Group(parameters, len(rows), len(rows) - len(good), columns)
