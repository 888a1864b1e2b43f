"""The flags of `tickwork batch`."""

import argparse

from tickwork.hosts.cluster.flags import add_cluster_flags
from tickwork.hosts.supervision.flags import add_mod_flags, add_pack_trust, whole_number


def add_batch_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help="a Python file, a folder, a pack or a sample")
    add("--list", action="store_true", help="show what can be set, and play nothing")
    add("--seeds", default="100", metavar="N|A..B", help="a count (default 100), or which ones")
    add("--set", action="append", default=[], metavar="NAME=VALUES", help="as 1,2,3 or 10..50:5")
    add("--cases", metavar="FILE", help="CSV or JSON, with the parameters of a case in each row")
    add("--ticks", type=whole_number(1), metavar="N", help="default: 3600, or 36000 with --until")
    add("--until", metavar="CONDITION", help="as 'Match.score[0] >= 5' or events.won")
    add("--idle", action="store_true", help="leave the autopilot off")
    add("--timeout", type=whole_number(1), default=600, metavar="S", help="for a world (600)")
    add = parser.add_argument_group("the table").add_argument
    add("--column", action="append", default=[], metavar="[NAME=]READING", help="one more column")
    add("--by", action="append", metavar="NAME", help="sum up by that (default: every parameter)")
    add("--out", action="append", default=[], metavar="FILE", help=".csv, .jsonl or .npz")
    add("--json", action="store_true", help="print the summary and the rows as JSON")
    add("--row", type=whole_number(0), metavar="N", help="play that row alone, in this process")
    add("--record", metavar="FILE", help="write a recording of that row")
    add_cluster_flags(parser, workers_min=0)
    add_mod_flags(parser)
    add_pack_trust(parser)
