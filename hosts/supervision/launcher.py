"""Starting a run from its flags, and seeing it to its end."""

import argparse
import ast
import json
import os
import secrets
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from math import inf
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from tickwork.content.locate import locate_game
from tickwork.hosts.authoring.faults import TRACEBACK
from tickwork.hosts.authoring.hash_seed import pin_scripts_hashes
from tickwork.hosts.authoring.modding import chosen_mods
from tickwork.hosts.levels.naming import level_named
from tickwork.hosts.monitoring import log, stopping
from tickwork.hosts.monitoring.operated import operated
from tickwork.hosts.outside.users import DEFAULT_USER, users_of
from tickwork.hosts.saves.files import is_slot
from tickwork.hosts.saves.replacing import check_replaceable
from tickwork.hosts.supervision.flags import add_run_flags
from tickwork.hosts.supervision.plan import Ended, Joining, Plan, Settings
from tickwork.hosts.supervision.runs import RunFolder, new_run
from tickwork.hosts.supervision.supervisor import Supervisor, say
from tickwork.hosts.tracing.flags import traced_if_asked
from tickwork.hosts.tracing.last_ticks import keep_what_was_left
from tickwork.launch.profile import KERNEL, VIEWERS, Profile, load_profile
from tickwork.messages.collector import import_for_good
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game
    from tickwork.hosts.monitoring.monitor import Monitor

# Under --debug, Ctrl-C in a tick that has lasted this long opens the debugger.
_STUCK_S = 1.0


def run_from_script(game: "Game", arguments: Sequence[str]) -> NoReturn:
    from tickwork.hosts.authoring.loading import RunWhileLoading, is_loading
    from tickwork.hosts.authoring.plugin import callers_globals

    if is_loading():
        raise RunWhileLoading(game)
    parser = argparse.ArgumentParser(description=f"Play {game.name}.")
    add_run_flags(parser)
    flags = parser.parse_args(arguments)
    flags.game = str(game.file) if _loads_again(game) else ""
    try:
        if (
            not flags.game
            or flags.debug
            or load_profile(flags.profile).kernel.placement == "inline"
        ):
            pin_scripts_hashes(callers_globals(), is_only_a_game=bool(flags.game))
        sys.exit(run(flags, game))
    except ContentError as error:
        say(str(error), "fault", "error")
        sys.exit(2)


def _loads_again(game: "Game") -> bool:
    """Whether loading its file is sure to give this same game, so that another process can.

    That is so if all that the script does under its `__main__` test is to call `run`.
    """
    if game.file is None or game.file.suffix != ".py":
        return False
    if not any(value is game for value in game.namespaces[0].values()):
        return False
    script = getattr(sys.modules["__main__"], "__file__", "")
    body = ast.parse(game.file.read_bytes()).body
    guarded = [
        node for node in body if isinstance(node, ast.If) and "__main__" in ast.dump(node.test)
    ]
    return Path(script).absolute() == game.file and all(map(_only_runs, guarded))


def _only_runs(guard: ast.If) -> bool:
    match guard.body:
        case [ast.Expr(ast.Call(ast.Attribute(attr="run")))]:
            return True
    return False


def run(
    flags: argparse.Namespace, game: "Game | None" = None, joining: Joining | None = None
) -> int:
    """Returns the exit status."""
    return operated(flags, KERNEL, partial(_run, flags, game, joining))


def _run(
    flags: argparse.Namespace,
    game: "Game | None",
    joining: Joining | None,
    monitor: "Monitor | None",
) -> int:
    entry = locate_game(flags.game) if flags.game else None
    if flags.full and not flags.record:
        raise ContentError("--full says how to record, so it needs --record FILE")
    if entry is None and (flags.record or flags.watch or flags.state):
        raise ContentError(
            "--record, --watch and --state need a game that a file makes at its top level, with "
            "nothing but `game.run()` under its `__main__` test"
        )
    if flags.slot is not None and (flags.load or not is_slot(flags.slot)):
        raise ContentError("--slot takes a word, such as `quick`, and goes in place of --load")
    if (generated := getattr(flags, "generated_input", False)) and flags.autopilot:
        raise ContentError("--generated-input goes in place of --autopilot")
    settings = Settings(
        game=str(entry or ""),
        seed=flags.seed,
        autopilot=flags.autopilot or generated,
        generated=generated,
        paced=not flags.unpaced,
        load=_whole(flags.load) if flags.load else flags.slot or "",
        level=level_named(getattr(flags, "level", None)),
        record=_output("record", flags.record),
        full=flags.full,
        watch=flags.watch,
        mods=chosen_mods(flags),
        trust=flags.trust,
        debug=flags.debug,
        state=_whole(flags.state) if flags.state else "",
    )
    profile = load_profile(flags.profile)
    settings.outside, (settings.settings_of, settings.progress_of) = True, users_of(flags, profile)
    if generated and flags.user is None:
        settings.progress_of = ""  # as for an autopilot
    if entry is None:
        profile.kernel.placement = "inline"
    title = game.name if game else _title(entry)
    return _launch(settings, profile, flags, title, None if entry else game, joining, monitor)


def replay(flags: argparse.Namespace) -> int:
    """Returns the exit status."""
    shown, windowed = flags.screenshot or flags.wav, flags.window or flags.fullscreen
    profile = load_profile(
        flags.profile or ("desktop" if windowed else "offscreen" if shown else "server")
    )
    watched = profile.services.keys() & VIEWERS and (windowed or flags.profile)
    settings = Settings(
        game=str(locate_game(flags.game)) if flags.game else "",
        paced=bool(watched) and not flags.unpaced,
        replay=_whole(flags.file),
        seek=flags.seek,
        settings_of=DEFAULT_USER if watched and not shown else "",
        trust=flags.trust,
        debug=flags.pdb,
    )
    return _launch(settings, profile, flags, Path(flags.file).stem)


def _launch(
    settings: Settings,
    profile: Profile,
    flags: argparse.Namespace,
    title: str,
    game: "Game | None" = None,
    joining: Joining | None = None,
    monitor: "Monitor | None" = None,
) -> int:
    settings.ticks, settings.save = flags.ticks, _output("save", flags.save)
    _direct_output(profile, "render", "screenshot", flags.screenshot)
    _direct_output(profile, "audio", "wav", flags.wav)
    _set_window_option(profile, "fullscreen", flags.fullscreen)
    _set_window_option(profile, "frame_rate", flags.frame_rate)
    _set_window_option(profile, "quality", flags.quality)
    _set_address(profile, getattr(flags, "listen", None))
    _check_distinct(settings, flags)
    check_replaceable(settings.save, "save")
    check_replaceable(settings.record, "recording")
    if settings.debug:
        _call_off_watchdogs(profile)
    sys.stdout.flush()  # or what a script has printed would come after its kernel's lines
    seen: dict[str, object] = {}
    with (
        new_run(flags.name, title) as folder,
        traced_if_asked(flags, "supervisor", seen) as settings.trace,
    ):
        plan = make_plan(settings, profile, folder)
        plan.joining, plan.is_monitored = joining, monitor is not None
        plan.paused = "editor" in profile.services
        if log.records:
            plan.log_name, plan.log_mark = log.records.run, log.records.mark
        known_by = {"pid": os.getpid(), "name": folder.name}
        log.note("start", f"running {title}", "info", source="supervisor", **known_by)
        ended = _supervise(plan, folder, game, monitor)
    ended.details |= seen
    _report(ended, flags, _advice(ended, settings, profile, flags))
    return ended.status


def _call_off_watchdogs(profile: Profile) -> None:
    """An IDE may hold any process of the run, or slow it."""
    profile.kernel.placement = "inline"
    for spec in profile.services.values():
        spec.silence_s = spec.answer_s = spec.ready_s = inf


def _check_distinct(settings: Settings, flags: argparse.Namespace) -> None:
    """An output must not overwrite another, or an input. A save may replace the one loaded."""
    outputs = [path for path in (settings.record, flags.screenshot, flags.wav, flags.trace) if path]
    level = settings.level if Path(settings.level).is_absolute() else ""
    pack = str(Path(settings.game).parent)
    others = [path for path in (settings.replay, settings.game, pack, level) if path]
    for save in (settings.save, settings.load):
        paths = [Path(path).resolve() for path in (*outputs, *others, save) if path]
        if twice := [path for path in paths if paths.count(path) > 1]:
            raise ContentError(f"{twice[0]}: it is named twice, and one use would overwrite it")


def _advice(
    ended: Ended, settings: Settings, profile: Profile, flags: argparse.Namespace
) -> list[str]:
    """The commands that repeat a fault."""
    debuggable = TRACEBACK in ended.error and not (settings.replay and settings.debug)
    recording = ended.details.get("recording") or settings.replay
    if not recording:
        return ["to debug it, run it again with --debug"] * (debuggable and not settings.debug)
    words = ["tickwork", "replay", recording]
    own = [spec for name, spec in profile.services.items() if name != "script"]
    if any(spec.kind == "lockstep" and not spec.computes for spec in own):
        words += ["--profile", flags.profile]
    words += ["--trust"] * settings.trust
    if settings.replay and settings.game:
        words += ["--game", settings.game]
    command = shlex.join(words)
    debug = [f"to debug it: {command} --pdb"] * debuggable
    return debug + [f"to see it again: {command}"] * (not settings.replay)


def _report(ended: Ended, flags: argparse.Namespace, advice: list[str]) -> None:
    if ended.error:
        say(ended.error, "fault", "error", tick=ended.tick)
    if ended.status == 1 and "position" not in ended.details:
        say(
            f"the last {'good tick' if ended.is_kernels else 'tick heard of'} was {ended.tick}",
            "advice",
            "info",
        )
    if dump := ended.details.get("last_ticks"):
        say(f"the last ticks are in {dump}", "advice", "info", path=dump)
    for line in advice:
        say(line, "advice", "info")
    fields: dict[str, Any] = {
        "tick": ended.tick,
        "hash": ended.hash or None,
        "status": ended.status,
    }
    level: log.Level = "error" if ended.status else "info"
    log.note("stop", "the run has ended", level, source="supervisor", **fields)
    if flags.json:
        error = {"error": ended.error} if ended.error else {}
        log.result(
            json.dumps({"tick": ended.tick, "hash": ended.hash or None, **error, **ended.details})
        )
    elif log.records:
        return
    elif not ended.error and "verified" in ended.details:
        print(f"tick {ended.tick}, hash {ended.hash}, {ended.details['verified']} ticks verified")
    elif not ended.error and "match_hash" in ended.details:
        print(f"tick {ended.details['match_tick']}, hash {ended.details['match_hash']}")
    elif not ended.error and flags.ticks is not None:
        print(f"tick {ended.tick}, hash {ended.hash}")


def _title(entry: Path | None) -> str:
    assert entry is not None
    return (
        entry.parent.name.removesuffix(".twpack")
        if entry.name in ("game.toml", "main.py")
        else entry.stem
    )


def make_plan(settings: Settings, profile: Profile, folder: RunFolder) -> Plan:
    scratch = str(folder.path / "state") if profile.kernel.placement == "process" else ""
    return Plan(settings, profile, folder.kernel_address, secrets.token_hex(16).encode(), scratch)


def _whole(path: str) -> str:
    return str(Path(path).absolute())


def _output(flag: str, path: str | None) -> str:
    """Checked now, so that a long run does not end with nowhere to write."""
    if path is None:
        return ""
    file = Path(path).absolute()
    if file.is_dir() or not file.parent.is_dir():
        raise ContentError(f"--{flag} {path}: name a file in a folder that exists")
    return str(file)


def _direct_output(profile: Profile, service: str, option: str, path: str | None) -> None:
    if path is None:
        return
    if service not in profile.services:
        raise ContentError(f"--{option} needs the {service} service. Use --profile offscreen.")
    spec = profile.services[service]
    spec.options, spec.optional = {**spec.options, option: _output(option, path)}, False


def _set_address(profile: Profile, address: tuple[str, int] | None) -> None:
    if address is None:
        return
    spec = profile.services.get("render")
    if spec is None or spec.options.get("target") != "browser":
        raise ContentError("--listen says where a page is served. Use --profile browser.")
    spec.options = {**spec.options, "host": address[0], "port": address[1]}


def _set_window_option(profile: Profile, option: str, value: int | str | None) -> None:
    if not value:
        return
    if "render" not in profile.services:
        flag = option.replace("_", "-")
        raise ContentError(f"--{flag} needs the render service. Use --profile desktop.")
    spec = profile.services["render"]
    spec.options = {**spec.options, option: value}


@contextmanager
def supervising(
    plan: Plan, folder: RunFolder, monitor: "Monitor | None" = None
) -> Iterator[Supervisor]:
    """A supervisor on a thread, which leaves this one free for an inline kernel or a window."""
    supervisor = Supervisor(plan, folder, monitor)
    caller = threading.current_thread()

    def supervise() -> None:
        supervisor.run()
        if supervisor.kernel_is_stuck and caller is threading.main_thread():
            # Only an exception can bring that thread out of the game's code.
            signal.pthread_kill(caller.ident or 0, signal.SIGINT)

    thread = threading.Thread(target=supervise, name="supervisor")
    thread.start()
    try:
        yield supervisor
    finally:
        supervisor.aborted = True
        thread.join()
        supervisor.close()


class _Interrupted(BaseException):
    """Not a `KeyboardInterrupt`, which a debugger's prompt would swallow."""


def _supervise(
    plan: Plan, folder: RunFolder, game: "Game | None", monitor: "Monitor | None"
) -> Ended:
    settings, echoes = plan.settings, stopping.Echoes()
    has_place = settings.state or settings.save or settings.replay or plan.joining
    with supervising(plan, folder, monitor) as supervisor:

        def stop(number: int, frame: FrameType | None) -> None:
            if echoes.is_echo(number):
                return
            if supervisor.stop_requested or supervisor.kernel_is_stuck:
                raise _Interrupted
            if plan.settings.debug and number == signal.SIGINT:
                from tickwork.hosts.debugging.debugger import take_interrupt

                if take_interrupt(frame, is_stuck=supervisor.kernel_silent_s > _STUCK_S):
                    return
            supervisor.rescues = echoes.was_terminated and not (has_place or plan.profile.personal)
            supervisor.stop_requested = True

        with _on_signals(stop), suppress(_Interrupted, KeyboardInterrupt):
            if plan.profile.kernel.placement == "inline":
                if game is None:
                    import_for_good("tickwork.hosts.ticking.kernel_process")
                from tickwork.hosts.ticking.kernel_process import run_kernel

                run_kernel(plan, game, supervisor.finished.is_set)
            supervisor.finished.wait()
        ended = supervisor.outcome()
        # Now, while the run's folder is still there.
        if ended.error and (dump := keep_what_was_left(plan, ended.error, ended.is_kernels)):
            ended.details["last_ticks"] = str(dump)
    return ended


@contextmanager
def _on_signals(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
        if on_main_thread:
            stopping.keep_exit_status()
