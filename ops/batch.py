"""`tickwork batch`."""

import argparse
import sys
from pathlib import Path
from time import perf_counter

import msgspec

from tickwork.hosts.authoring.modding import chosen_mods
from tickwork.hosts.batches.batch import Batch
from tickwork.hosts.batches.table import Table, check_grouping, check_output
from tickwork.hosts.batches.values import listed, literal
from tickwork.hosts.cluster.flags import where_of
from tickwork.messages.errors import ContentError
from tickwork.messages.wording import escaped

_FAILURES_SHOWN = 3


def run(flags: argparse.Namespace) -> int:
    _check_files(flags)
    batch = Batch(flags.game, chosen_mods(flags), flags.trust)
    if flags.list:
        return _list(batch.player.parameters.listing(), flags.json)
    seeds = [literal(seed) for seed in listed(flags.seeds)]
    is_count = flags.seeds.strip().isdecimal()
    batch.plan(
        *(seeds[0] if is_count else seeds, _grid(flags.set), flags.cases),
        *(flags.ticks, flags.until, flags.column),
        autopilot=False if flags.idle else None,
    )
    check_grouping(flags.by or (), batch.names)
    started = perf_counter()
    if flags.row is None:
        table = batch.run(where_of(flags), None, flags.timeout, shows_progress=True)
    else:
        table = batch.one_row(flags.row, flags.record)
    try:
        for path in flags.out if table.rows else ():
            table.save(path)
    finally:
        _show(table, flags, perf_counter() - started)
    return 130 if not table.is_whole else 1 if table.failures else 0


def _check_files(flags: argparse.Namespace) -> None:
    if flags.record and flags.row is None:
        raise ContentError("--record is for one world. Say which, with --row N.")
    for path in (Path(each).expanduser() for each in flags.out):
        check_output(path)
        if flags.cases and path.resolve() == Path(flags.cases).expanduser().resolve():
            raise ContentError(f"{path}: the table would replace the cases. Name another file.")
        if flags.row is not None and path.exists():
            raise ContentError(f"{path}: one row would replace that table. Leave out --out.")


def _grid(settings: list[str]) -> dict[str, list[str]]:
    grid: dict[str, list[str]] = {}
    for name, sign, values in (each.partition("=") for each in settings):
        if not sign:
            raise ContentError(f"--set {name}: give its values, as in {name}=1,2,3 or 10..50:5")
        if name in grid:
            raise ContentError(f"{name} is set twice. List its values with commas.")
        grid[name] = listed(values)
    return grid


def _list(listing: dict[str, str], as_json: bool) -> int:
    width = max(map(len, listing), default=0)
    lines = [escaped(f"{name:{width}}  {value[:60]}") for name, value in sorted(listing.items())]
    print(msgspec.json.encode(listing).decode() if as_json else "\n".join(lines) or "nothing")
    return 0


def _show(table: Table, flags: argparse.Namespace, seconds: float) -> None:
    _tell_failures(table, flags)
    if flags.json:
        result = {
            "worlds": len(table.rows),
            "planned": table.planned,
            "failures": len(table.failures),
            "seconds": round(seconds, 3),
            "summary": table.summary(flags.by),
            "rows": table.rows,
        }
        print(msgspec.json.encode(result).decode())
    elif flags.row is not None:
        shown = {name: value for name, value in table.rows[0].items() if name != "error"}
        print("\n".join(escaped(f"{name}: {value}") for name, value in shown.items()))
    else:
        print(f"{table.report(flags.by)}\n{len(table.rows):,} worlds in {seconds:.1f} s")


def _tell_failures(table: Table, flags: argparse.Namespace) -> None:
    """The first row of each kind of error."""
    firsts = {row["error"].split("\non tick")[0]: row for row in reversed(table.failures)}
    for row in sorted(firsts.values(), key=lambda row: row["row"])[:_FAILURES_SHOWN]:
        print(f"row {row['row']} (seed {row['seed']}) failed: {row['error']}", file=sys.stderr)
    if table.failures and flags.row is None:
        first = table.failures[0]["row"]
        print(
            f"{len(table.failures):,} failed. To play one again, give the same command"
            f"{' without --out, and' * bool(flags.out)} with --row {first} --record row.twrec",
            file=sys.stderr,
        )
