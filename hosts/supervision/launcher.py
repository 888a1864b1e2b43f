"""Starting a run or a replay from its flags."""

import argparse
import os
import sys
from functools import partial
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from tickwork.content.locate import locate_game
from tickwork.hosts.authoring.modding import chosen_mods
from tickwork.hosts.levels.naming import level_named
from tickwork.hosts.monitoring import log
from tickwork.hosts.monitoring.operated import operated
from tickwork.hosts.outside.users import DEFAULT_USER, users_of
from tickwork.hosts.saves.files import is_slot
from tickwork.hosts.supervision.outputs import direct_outputs, output_path
from tickwork.hosts.supervision.plan import Joining, Settings
from tickwork.hosts.supervision.reporting import advice_on, report
from tickwork.hosts.supervision.runs import new_run
from tickwork.hosts.supervision.supervising import make_plan, supervise
from tickwork.hosts.tracing.flags import traced_if_asked
from tickwork.launch.profile import KERNEL, VIEWERS, Profile, load_profile
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game
    from tickwork.hosts.monitoring.monitor import Monitor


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
        record=output_path("record", flags.record),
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
    direct_outputs(settings, profile, flags)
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
        ended = supervise(plan, folder, game, monitor)
    ended.details |= seen
    report(ended, flags, advice_on(ended, settings, profile, flags))
    return ended.status


def _call_off_watchdogs(profile: Profile) -> None:
    """An IDE may hold any process of the run, or slow it."""
    profile.kernel.placement = "inline"
    for spec in profile.services.values():
        spec.silence_s = spec.answer_s = spec.ready_s = inf


def _title(entry: Path | None) -> str:
    assert entry is not None
    return (
        entry.parent.name.removesuffix(".twpack")
        if entry.name in ("game.toml", "main.py")
        else entry.stem
    )


def _whole(path: str) -> str:
    return str(Path(path).absolute())
