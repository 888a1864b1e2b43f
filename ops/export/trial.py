"""Playing an export before it is handed over, as on a machine with nothing of ours."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tickwork.hosts.supervision.starting import python_module
from tickwork.messages.errors import TickworkError

TICKS = 60
_TIMEOUT_S = 600
# What only a window, a gamepad or a player's keys would load.
_UNPLAYED = ("tickwork.services.render.window", "tickwork.services.input.gamepads")


class Outcome(NamedTuple):
    profile: str
    hash: str


def play_loose(entry: Path, trust: bool, profile: str = "server") -> Outcome:
    command = python_module("tickwork.ops.cli", "run", str(entry), *["--trust"] * trust)
    return _play(command, profile, os.environ)


def can_draw(entry: Path, trust: bool) -> bool:
    try:
        play_loose(entry, trust, "offscreen")
    except TickworkError:
        return False
    return True


def try_export(
    program: Path, libraries: Sequence[str], expected: str, can_draw: Callable[[], bool]
) -> Outcome:
    """With a picture, unless the loose game cannot draw one here either."""
    kept = {name: text for name, text in os.environ.items() if not name.startswith("PYTHON")}
    with tempfile.TemporaryDirectory() as cache:
        bare = kept | {"PATH": "", "XDG_CACHE_HOME": cache}
        try:
            probe = Path(cache, "probe.py")
            probe.write_text("".join(f"import {each}\n" for each in (*_UNPLAYED, *libraries)))
            _call([str(program), "-P", str(probe)], bare)
            try:
                outcome = _play([str(program)], "offscreen", bare)
            except TickworkError:
                if can_draw():
                    raise
                outcome = _play([str(program)], "server", bare)
        except TickworkError as error:
            raise TickworkError(
                f"the export does not run, so it was not kept. If it lacks a module, name that "
                f"with --with.\n{error}"
            ) from None
    if outcome.hash != expected:
        raise TickworkError(
            f"the export was not kept: after {TICKS} ticks its hash is {outcome.hash}, and the "
            f"game's is {expected}. `tickwork synctest` finds what varies."
        )
    return outcome


def _play(command: list[str], profile: str, environment: Mapping[str, str]) -> Outcome:
    flags = ["--profile", profile, "--ticks", str(TICKS), "--unpaced", "--no-user", "--json"]
    printed = _call([*command, *flags], environment)
    return Outcome(profile, json.loads(printed.splitlines()[-1])["hash"])


def _call(command: list[str], environment: Mapping[str, str]) -> str:
    """Away from the author's saves, settings and mods."""
    with tempfile.TemporaryDirectory() as home:
        variables = {**environment, "XDG_DATA_HOME": home, "XDG_CONFIG_HOME": home}
        try:
            done = subprocess.run(
                command,
                env=variables,
                cwd=home,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            raise TickworkError(f"{TICKS} ticks took over {_TIMEOUT_S} s") from None
    # A run goes on without an optional service, such as the sound.
    if done.returncode or "ModuleNotFoundError" in done.stderr:
        raise TickworkError("\n".join(done.stderr.splitlines()[-20:]))
    return done.stdout
