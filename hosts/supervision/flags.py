"""The flags of `tickwork run` and of `game.run()`."""

import argparse
from collections.abc import Callable

from tickwork.hosts.monitoring.flags import add_monitoring_flags, host_and_port
from tickwork.hosts.tracing.flags import add_trace_flags
from tickwork.messages.quality import LEVELS


def whole_number(low: int, high: int = 2**63 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.replace("_", "").isdigit() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return parse


def add_run_flags(parser: argparse.ArgumentParser) -> None:
    _add_player_flags(parser)
    add = parser.add_argument
    add("--seed", type=whole_number(0), default=0, metavar="N", help="the world's seed (default 0)")
    add("--generated-input", action="store_true", help="play at random, by the seed, as soaks do")
    add("--level", metavar="FILE", help="start in that level, or one of the game's by name")
    add("--load", metavar="FILE", help="start from a save")
    add("--slot", metavar="SLOT", help="start from the save in a slot, such as quick")
    add("--watch", action="store_true", help="reload the game's files when they change")
    add("--state", metavar="FOLDER", help="keep the world there, and resume from it")
    add_monitoring_flags(parser)
    add_output_flags(parser)


def add_join_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--player-name", default="", metavar="NAME", help="what the others call you")
    add("--spectate", action="store_true", help="watch, and take no seat")
    add("--wait", action="store_true", help="stay in the lobby until you press Ready")
    _add_player_flags(parser)
    _add_shown_flags(parser)


def _add_player_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--profile", default="desktop", help="desktop (default), browser, offscreen, server or FILE"
    )
    add("--autopilot", action="store_true", help="let the game's own scripted player play")
    add("--record", metavar="FILE", help="write a recording")
    add("--full", action="store_true", help="record so that a replay needs no service")
    add("--debug", action="store_true", help="run the game in this process, for a debugger")
    add("--user", metavar="NAME", help="play with another user's settings and progress")
    add("--no-user", action="store_true", help="read and write nobody's settings or progress")
    add_mod_flags(parser)
    add_pack_trust(parser)


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    """Those that a replay takes too."""
    add = parser.add_argument
    add("--ticks", type=whole_number(0), metavar="N", help="stop after N more ticks")
    add("--unpaced", action="store_true", help="run ticks as fast as they go")
    add("--save", metavar="FILE", help="save the world at the end")
    _add_shown_flags(parser)


def _add_shown_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--fullscreen", action="store_true", help="fill the monitor (F11 switches)")
    add("--frame-rate", type=whole_number(1, 1000), metavar="N", help="draw at most N a second")
    add("--quality", choices=LEVELS, type=str.lower, help="of a 3D picture (default: auto)")
    add("--listen", type=host_and_port, metavar="[HOST:]PORT", help="for the browser profile")
    add("--screenshot", metavar="PNG", help="write the last frame to a file")
    add("--wav", metavar="FILE", help="record the sound to a file instead of playing it")
    add("--name", metavar="RUN", help="a name for this run (default: the game's)")
    add("--json", action="store_true", help="print the result as JSON, on the last line")
    add_trace_flags(parser)


def add_mod_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--mods", action="append", default=[], metavar="DIR", help="take mods from there too")
    add("--no-mods", action="store_true", help="leave out every mod")


def add_pack_trust(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trust", action="store_true", help="run whatever Python a pack holds")


def add_trust_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--game", metavar="GAME", help="your copy of the game, whose Python a recording may run")
    add("--trust", action="store_true", help="run whatever Python the recording holds")
