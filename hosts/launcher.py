"""Starting a run from its flags, and seeing it to its end."""

import argparse
import ast
import json
import secrets
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import msgspec

from tickwork.content.locate import locate_game
from tickwork.hosts.flags import add_run_flags
from tickwork.hosts.plan import Ended, Plan, Settings
from tickwork.hosts.runs import RunFolder, new_run
from tickwork.hosts.supervisor import Supervisor, say
from tickwork.launch.profile import Profile, load_profile
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.hosts.game import Game


def run_from_script(game: "Game", arguments: Sequence[str]) -> NoReturn:
    from tickwork.hosts.loading import RunWhileLoading, is_loading

    if is_loading():
        raise RunWhileLoading(game)
    parser = argparse.ArgumentParser(description=f"Play {game.name}.")
    add_run_flags(parser)
    flags = parser.parse_args(arguments)
    flags.game = str(game.source) if _loads_again(game) else ""
    try:
        sys.exit(run(flags, game))
    except ContentError as error:
        say(str(error))
        sys.exit(2)


def _loads_again(game: "Game") -> bool:
    """Whether loading its file is sure to give this same game, so that another process can.

    That is so if all that the script does under its `__main__` test is to call `run`.
    """
    if game.source is None or game.source.suffix != ".py":
        return False
    if not any(value is game for value in game.namespaces[0].values()):
        return False
    script = getattr(sys.modules["__main__"], "__file__", "")
    body = ast.parse(game.source.read_bytes()).body
    guarded = [
        node for node in body if isinstance(node, ast.If) and "__main__" in ast.dump(node.test)
    ]
    return Path(script).absolute() == game.source and all(map(_only_runs, guarded))


def _only_runs(guard: ast.If) -> bool:
    match guard.body:
        case [ast.Expr(ast.Call(ast.Attribute(attr="run")))]:
            return True
    return False


def run(flags: argparse.Namespace, game: "Game | None" = None) -> int:
    """Returns the exit status."""
    profile = load_profile(flags.profile)
    _direct_output(profile, "render", "screenshot", flags.screenshot)
    _direct_output(profile, "audio", "wav", flags.wav)
    entry = locate_game(flags.game) if flags.game else None
    if entry is None:
        profile.kernel.placement = "inline"
    settings = Settings(
        game=str(entry or ""),
        seed=flags.seed,
        ticks=flags.ticks,
        autopilot=flags.autopilot,
        paced=not flags.unpaced,
    )
    title = game.name if game else _title(entry)
    with new_run(flags.name, title) as folder:
        ended = _supervise(make_plan(settings, profile, folder), folder, game)
    _report(ended, flags)
    return ended.status


def _report(ended: Ended, flags: argparse.Namespace) -> None:
    if ended.error:
        say(ended.error)
    if ended.status == 1:
        say(f"the last good tick was {ended.tick}")
    if flags.json:
        result = {"tick": ended.tick, "hash": ended.hash or None}
        result |= (
            {"error": ended.error} if ended.error else {"clock": msgspec.to_builtins(ended.clock)}
        )
        print(json.dumps(result))
    elif not ended.error and flags.ticks is not None:
        print(f"tick {ended.tick}, hash {ended.hash}")


def _title(entry: Path | None) -> str:
    assert entry is not None
    return entry.parent.name if entry.name in ("game.toml", "main.py") else entry.stem


def make_plan(settings: Settings, profile: Profile, folder: RunFolder) -> Plan:
    return Plan(settings, profile, folder.kernel_address, secrets.token_hex(16).encode())


def _direct_output(profile: Profile, service: str, option: str, path: str | None) -> None:
    if path is None:
        return
    if service not in profile.services:
        raise ContentError(f"--{option} needs the {service} service. Use --profile offscreen.")
    file = Path(path).absolute()
    if file.is_dir() or not file.parent.is_dir():
        raise ContentError(f"--{option} {path}: name a file in a folder that exists")
    spec = profile.services[service]
    spec.options, spec.optional = {**spec.options, option: str(file)}, False


@contextmanager
def supervising(plan: Plan, folder: RunFolder) -> Iterator[Supervisor]:
    """A supervisor on a thread, which leaves this one free for an inline kernel or a window."""
    supervisor = Supervisor(plan, folder)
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


def _supervise(plan: Plan, folder: RunFolder, game: "Game | None") -> Ended:
    with supervising(plan, folder) as supervisor:

        def stop() -> None:
            if supervisor.stop_requested or supervisor.kernel_is_stuck:
                raise KeyboardInterrupt
            supervisor.stop_requested = True

        with _on_signals(stop), suppress(KeyboardInterrupt):
            if plan.profile.kernel.placement == "inline":
                from tickwork.hosts.kernel_process import run_kernel

                run_kernel(plan, game, supervisor.finished.is_set)
            supervisor.finished.wait()
    return supervisor.outcome()


@contextmanager
def _on_signals(handler: Callable[[], None]) -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    before = {number: signal.signal(number, lambda *_: handler()) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
