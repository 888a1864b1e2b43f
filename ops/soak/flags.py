"""The flags of `tickwork soak`."""

import argparse
import re

from tickwork.hosts.cluster.flags import add_cluster_flags
from tickwork.hosts.supervision.flags import add_mod_flags, add_pack_trust, whole_number

KINDS = ("fast", "net", "full")
TICKS_MAX = 10_000_000
_UNITS_S = {"d": 86400, "h": 3600, "m": 60, "s": 1, "": 1}
_PART = r"(\d{1,9}(?:\.\d+)?)([dhms]|$)"
_DURATION_MAX_S = 366 * 86400


def duration(text: str) -> float:
    spelled = text.lower().replace(" ", "")
    if re.fullmatch(f"(?:{_PART})+", spelled):
        seconds = sum(float(count) * _UNITS_S[unit] for count, unit in re.findall(_PART, spelled))
        if seconds <= _DURATION_MAX_S:
            return seconds
    raise argparse.ArgumentTypeError(
        f"{text!r} is not a time such as 90s, 10m or 1h30m, up to 366d"
    )


def _some_time(text: str) -> float:
    if not (seconds := duration(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is no time at all")
    return seconds


def _kinds(text: str) -> tuple[str, ...]:
    named = {each.strip() for each in text.lower().split(",")}
    if not named <= {*KINDS}:
        raise argparse.ArgumentTypeError(f"{text!r} is not some of {','.join(KINDS)}")
    return tuple(kind for kind in KINDS if kind in named)


def add_soak_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help="a Python file, a folder, a pack or a sample")
    add("--trials", type=whole_number(1), metavar="N", help="run so many (default: 20)")
    add("--time", type=_some_time, metavar="TIME", help="start trials for so long, such as 10m")
    add("--seed", type=whole_number(0), default=0, metavar="N", help="of all trials (default: 0)")
    add("--ticks", type=whole_number(1, TICKS_MAX), metavar="N", help="in each (default: 600)")
    add("--faults", type=whole_number(1, TICKS_MAX), metavar="N", help="in each fast trial")
    add(
        "--kinds",
        type=_kinds,
        metavar="LIST",
        help="some of fast,net,full (default: all that suit)",
    )
    add("--out", metavar="DIR", help="for the ledger and reports (default: among your game data)")
    add(
        "--shrink", type=duration, default=60.0, metavar="TIME", help="for each cause (default: 1m)"
    )
    add("--stall", type=_some_time, metavar="TIME", help="a trial that takes longer has hung")
    add("--repeat", metavar="TRIAL", help="run one trial in this process, as a failure says to")
    add("--debug", action="store_true", help="with --repeat, stop at breakpoints and errors")
    add("--json", action="store_true", help="print the result as JSON, on the last line")
    add_mod_flags(parser)
    add_pack_trust(parser)
    add_cluster_flags(parser)
