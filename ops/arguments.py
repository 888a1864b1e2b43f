"""Every command, with its flags and the function that carries it out."""

import argparse
from collections.abc import Callable
from functools import cache

from tickwork.hosts.batches.flags import add_batch_flags
from tickwork.hosts.monitoring.flags import add_monitoring_flags
from tickwork.hosts.supervision.flags import (
    add_join_flags,
    add_mod_flags,
    add_output_flags,
    add_pack_trust,
    add_run_flags,
    add_trust_flags,
    whole_number,
)
from tickwork.hosts.tracing.flags import add_trace_flags
from tickwork.messages.quality import LEVELS
from tickwork.ops.soak.flags import add_soak_flags

_GAME = "a Python file, a folder, a pack or a sample"


@cache
def shared_parser() -> argparse.ArgumentParser:
    """Making one takes longer than many commands do."""
    return make_parser()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tickwork", description="A deterministic game runtime.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        added.set_defaults(handler=handler)
        return added

    def live(name: str, handler: str, summary: str) -> argparse.ArgumentParser:
        added = command(name, f"ops.live:{handler}", summary)
        added.add_argument("--name", metavar="RUN", help="which run, where there are several")
        added.add_argument("--json", action="store_true", help="print the result as JSON")
        return added

    new = command("new", "ops.new:run", "make a game to start from")
    new.add_argument("folder", metavar="DIR", help="a folder, which need not exist")
    new.add_argument("--template", default="python", metavar="NAME", help="python or lua")
    new.add_argument("--rules", action="store_true", help="a game whose rules are text files")
    new.add_argument("--turns", action="store_true", help="the same, played in turns")
    new.add_argument("--space", choices=("plane", "own"), help="the same; own answers what is seen")

    run = command("run", "hosts.supervision.launcher:run", "play a game")
    run.add_argument("game", metavar="GAME", help=_GAME)
    add_run_flags(run)

    _add_edit_flags(command("edit", "ops.edit:run", "open a game or a recording in the editor"))
    _add_serve_flags(command("serve", "ops.serve:run", "host a game's online matches"))
    join = command("join", "ops.join:run", "play a game online")
    join.add_argument("game", metavar="GAME", help="your own copy of the server's game")
    join.add_argument("code", nargs="+", metavar="CODE", help="the invitation that it printed")
    add_join_flags(join)

    check = command("check", "ops.check:run", "validate games, or single files")
    check.add_argument("paths", nargs="+", metavar="PATH", help="a game, or a file of any kind")
    check.add_argument("--json", action="store_true", help="end with the results as JSON")

    play = command("play", "ops.plays:run", "run a game's plays, and show what happened")
    play.add_argument("game", metavar="GAME", help=_GAME)
    play.add_argument("name", nargs="?", default="", metavar="NAME", help="in a play or its file")
    play.add_argument("--journal", action="store_true", help="print every event")
    play.add_argument("--why", action="store_true", help="print the receipt of every sort")

    annotate = command("annotate", "ops.annotations.command:run", "write a game's types for Lua")
    annotate.add_argument("game", metavar="GAME", help="its folder, or its Python file")
    annotate.add_argument("--watch", action="store_true", help="and again whenever it changes")

    _add_view_flags(command("view", "ops.view:run", "show a map, a sheet, an image or a model"))

    replay = command(
        "replay", "hosts.supervision.launcher:replay", "verify a recording, or watch it"
    )
    replay.add_argument("file", metavar="FILE", help="a recording")
    replay.add_argument(
        "--window", action="store_true", help="watch it, with pause, speed and seek"
    )
    replay.add_argument("--profile", help="a profile with the services that it needs")
    replay.add_argument("--seek", type=whole_number(0), default=0, metavar="N", help="skip N ticks")
    replay.add_argument("--pdb", action="store_true", help="debug it: stop where it fails")
    add_trust_flags(replay)
    add_output_flags(replay)
    synctest = command("synctest", "ops.synctest:run", "test that a game is deterministic")
    synctest.add_argument("game", metavar="GAME", help=_GAME)
    synctest.add_argument(
        "--ticks", type=whole_number(1), default=600, metavar="N", help="default: 600"
    )
    synctest.add_argument("--level", metavar="FILE", help="start in that level")
    synctest.add_argument("--seed", type=whole_number(0), default=0, metavar="N", help="default: 0")
    synctest.add_argument("--profile", default="server", help="one with your lockstep services")
    synctest.add_argument("--json", action="store_true", help="print the result as JSON")
    pins = command("pins", "ops.pins:run", "test that this machine gives the samples' hashes")
    pins.add_argument("names", nargs="*", metavar="SAMPLE", help="default: all")
    pins.add_argument("--json", action="store_true", help="print the result as JSON")
    add_batch_flags(command("batch", "ops.batch:run", "play many worlds into a table"))
    add_soak_flags(command("soak", "ops.soak.command:run", "test a game under seeded faults"))
    diff = command("diff", "ops.diff:run", "name what differs first in two saves or recordings")
    diff.add_argument("files", nargs=2, metavar="FILE", help="two saves, or two recordings")
    diff.add_argument("--profile", default="server", help="one with the services that they need")
    diff.add_argument("--json", action="store_true", help="print the result as JSON")
    add_trust_flags(diff)

    _add_world_commands(command("world", "", "format or migrate world files"))
    _add_kernel_commands(command("kernel", "", "run or print a compute kernel"))

    controls = command("controls", "ops.controls:run", "list or change your bindings for a game")
    controls.add_argument("game", metavar="GAME", help=_GAME)
    controls.add_argument(
        "control", nargs="?", metavar="CONTROL", help="the one to change or reset"
    )
    for flag, what in (("--keys", "keys"), ("--pad", "gamepad inputs")):
        controls.add_argument(
            flag, nargs="*", metavar="NAME", help=f"its {what}; for an axis, NEGATIVE,POSITIVE"
        )
    controls.add_argument("--player", type=whole_number(0), metavar="N", help="counted from 0")
    controls.add_argument("--reset", action="store_true", help="go back to the game's bindings")
    controls.add_argument("--json", action="store_true", help="print the result as JSON")

    pack = command("pack", "ops.pack:run", "put a game in one file")
    pack.add_argument("--out", metavar="FILE", help="default: NAME.twpack, here")
    export = command("export", "ops.export.command:run", "make a game run without Python")
    export.add_argument("--out", metavar="DIR", help="default: dist/NAME")
    export.add_argument(
        "--with",
        dest="forced",
        action="append",
        default=[],
        metavar="NAME",
        help="carry a module too, or lua, kernels, 3d, physics, rules, paths, near or all",
    )
    mods = command("mods", "ops.mods:run", "show your mod folder for a game, and what loads")
    for each in (pack, export, mods):
        each.add_argument("game", metavar="GAME", help=_GAME)
        each.add_argument("--json", action="store_true", help="print the result as JSON")
    for each in (mods, synctest):
        add_mod_flags(each)
    for each in (check, play, synctest, controls, pack, export, mods):
        add_pack_trust(each)

    live("ps", "list_processes", "list a live run's processes")
    live("top", "top", "show each process's frame times")
    restart = live("restart", "replace", "start a service or the kernel afresh")
    restart.add_argument("service", metavar="SERVICE", help="a name that ps lists")
    restart.set_defaults(spec=[])
    swap = live("swap", "replace", "replace a service, once its replacement is ready")
    swap.add_argument("service", metavar="SERVICE", help="a name that ps lists")
    swap.add_argument(
        "spec",
        nargs="+",
        metavar="SPEC",
        help="process, inline, MODULE:CLASS, FILE.py:CLASS, a .toml file, or a command in quotes",
    )
    live("pause", "act", "pause a live run")
    step = live("step", "act", "pause a live run and advance it")
    step.add_argument(
        "count", nargs="?", type=whole_number(1), default=1, metavar="TICKS", help="default: 1"
    )
    live("resume", "act", "let a paused run go on")
    live("stop", "act", "end a live run")
    for name, summary in (("save", "save a live run's world"), ("load", "load into a live run")):
        live(name, "act", summary).add_argument(
            "target", nargs="?", default="", metavar="SLOT|FILE", help="default: the quick slot"
        )
    level = live("level", "act", "put a live run into a level")
    level.add_argument(
        "target", metavar="FILE|NAME", help="a level's file, or one of the game's by name"
    )
    rewind = live("rewind", "act", "take back a live run's last ticks")
    rewind.add_argument("count", type=whole_number(1), metavar="TICKS", help="how many")
    seek = live("seek", "act", "move a replay to so many ticks from its start")
    seek.add_argument("count", type=whole_number(0), metavar="TICKS", help="how many")

    service = command("service", "ops.remote:serve", "run one service for a kernel elsewhere")
    service.add_argument("name", metavar="NAME", help="its name in the kernel's profile")
    service.add_argument("--connect", required=True, metavar="ADDRESS", help="tcp://HOST:PORT")
    service.add_argument("--key", metavar="FILE", help="this machine's .key_secret")
    service.add_argument("--server-key", metavar="FILE", help="the kernel's .key")
    service.add_argument(
        "--handler",
        dest="service_class",
        metavar="CLASS",
        help="MODULE:CLASS or FILE.py:CLASS, unless it is built in",
    )
    keys = command("keys", "ops.remote:make_keys", "make key pairs for remote services")
    keys.add_argument(
        "names", nargs="+", metavar="NAME", help="writes NAME.key and NAME.key_secret"
    )

    bench = command("bench", "ops.bench.suite:run", "measure Tickwork beside its peers")
    bench.add_argument("names", nargs="*", metavar="NAME", help="default: all but the longest")
    bench.add_argument("--json", action="store_true", help="end with the rows as JSON")
    return parser


def _add_edit_flags(edit: argparse.ArgumentParser) -> None:
    add = edit.add_argument
    add("game", nargs="?", metavar="GAME|RECORDING", help="a file, a folder or a sample")
    add("--level", metavar="FILE", help="edit that level, or one of the game's by name")
    add("--attach", action="store_true", help="join a live run, and leave it running")
    add("--name", metavar="RUN", help="the run to attach to, or a name for the new one")
    add("--seed", type=whole_number(0), default=0, metavar="N", help="the world's seed (default 0)")
    add("--profile", default="editor", help="a file that extends editor, with your own services")
    add("--game", dest="own_game", metavar="GAME", help="your copy, for a recording's Python")
    add("--trust", action="store_true", help="run whatever Python a pack or a recording holds")
    add_mod_flags(edit)


def _add_view_flags(view: argparse.ArgumentParser) -> None:
    add = view.add_argument
    add("file", metavar="FILE", help="what to show")
    add("--level", default="", metavar="NAME", help="one level of an LDtk project")
    add("--screenshot", metavar="PNG", help="write it to a file, with no window")
    add = view.add_argument_group("for a model or a sky").add_argument
    add("--clip", metavar="NAME", help="default: the first; '' is the pose at rest")
    add("--time", type=_between(0, 1e9), metavar="SECONDS", help="pause so far into the clip")
    add("--camera", metavar="NAME", help="look through one of the file's own")
    angle, side = _between(-360, 360), whole_number(1, 4096)
    add("--turn", type=angle, nargs=2, metavar=("YAW", "PITCH"), help="in degrees from the front")
    add("--sky", metavar="HDR", help="light it by that, in place of the studio")
    add("--quality", choices=LEVELS, help="default: auto, or high for a screenshot")
    add("--size", type=side, nargs=2, metavar=("WIDTH", "HEIGHT"), help="default: 1280 720")


def _between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"{text!r} is not a number from {low:g} to {high:g}")
        return float(text)

    return number


def _add_serve_flags(serve: argparse.ArgumentParser) -> None:
    add = serve.add_argument
    add("game", metavar="GAME", help=_GAME)
    add("--port", type=whole_number(0, 65535), metavar="N", help="UDP; default 47600, 0 for any")
    add("--host", "--address", default="", metavar="ADDRESS", help="listen there alone")
    add("--advertise", metavar="HOST[:PORT]", help="where players reach it, as behind a router")
    add("--rooms", type=whole_number(1), default=1, metavar="N", help="each has its own code")
    add("--players", type=whole_number(1), metavar="N", help="a match waits for so many")
    add("--mode", choices=("rollback", "authority"), help="default: as the game says")
    add("--seed", type=whole_number(0), metavar="N", help="the first match's; default: at random")
    add("--ticks", type=whole_number(1), metavar="N", help="end each match after N ticks")
    add_trace_flags(serve)
    add("--matches", type=whole_number(1), metavar="N", help="exit once each room has played N")
    add("--record", metavar="FILE", help="write a recording of each match")
    add("--state", metavar="FOLDER", help="keep the codes and matches there, and resume from it")
    add("--json", action="store_true", help="print the codes, then each result, as lines of JSON")
    add_monitoring_flags(serve)
    add_mod_flags(serve)
    add_pack_trust(serve)


def _sizes(text: str) -> list[int]:
    return [whole_number(0)(side.strip()) for side in text.lower().replace("x", ",").split(",")]


def _add_world_commands(world: argparse.ArgumentParser) -> None:
    verbs = world.add_subparsers(dest="verb", required=True, metavar="VERB")
    tidy = verbs.add_parser("format", help="rewrite them in their canonical form")
    migrate = verbs.add_parser("migrate", help="rewrite them in the other version")
    for verb, handler in ((tidy, "format_files"), (migrate, "migrate_files")):
        verb.set_defaults(handler=f"ops.worlds:{handler}")
        verb.add_argument("paths", nargs="+", metavar="PATH", help="a file, or a folder of them")
        verb.add_argument("--game", metavar="GAME", help="default: the game around each file")
    tidy.add_argument("--check", action="store_true", help="write nothing; exit 1 if any differs")
    add = migrate.add_argument
    add("--to", type=int, choices=(1, 2), default=2, help="the version; default: 2")
    add("--identities", metavar="FILE", help="default: levels/identity-migration.json")
    add("--out", metavar="FILE", help="write this, and leave the original as it is")


def _add_kernel_commands(kernel: argparse.ArgumentParser) -> None:
    verbs = kernel.add_subparsers(dest="verb", required=True, metavar="VERB")
    run = verbs.add_parser("run", help="run it on the arrays of an .npz file")
    show = verbs.add_parser("print", help="print its IR, WAT or WGSL")
    for verb, handler in ((run, "run"), (show, "show")):
        verb.set_defaults(handler=f"ops.kernels:{handler}")
        verb.add_argument("file", metavar="FILE.cu", help="its source")
        verb.add_argument("--kernel", metavar="NAME", help="which, where the file has several")
    add = run.add_argument
    add("--grid", type=_sizes, required=True, metavar="G", help="blocks: X, X,Y or X,Y,Z")
    add("--block", type=_sizes, required=True, metavar="B", help="threads in each, likewise")
    add("--args", metavar="IN.npz", help="an array or a number for each parameter, by name")
    add("--out", required=True, metavar="OUT.npz", help="gets the same, as the kernel leaves them")
    add("--backend", choices=("wasm", "gpu"), default="wasm", help="default: wasm")
    add("--budget", type=whole_number(1), metavar="N", help="the steps that it may take")
    add("--json", action="store_true", help="print the result as JSON")
    show.add_argument(
        "--as", dest="form", choices=("ir", "wat", "wgsl"), default="ir", help="default: ir"
    )
    show.add_argument("--block", type=_sizes, default=[256], metavar="B", help="default: 256")
    for verb in (run, show):
        verb.add_argument(
            "--shared-bytes",
            type=whole_number(0),
            default=0,
            metavar="N",
            help="for an extern array",
        )
