"""What the user is told when a run has ended."""

import argparse
import json
from typing import Any

from tickwork.hosts.authoring.faults import TRACEBACK
from tickwork.hosts.monitoring import log
from tickwork.hosts.supervision.fate import say
from tickwork.hosts.supervision.plan import Ended, Settings
from tickwork.launch.profile import Profile
from tickwork.messages.system.terminal import join_command


def advice_on(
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
    command = join_command(words)
    debug = [f"to debug it: {command} --pdb"] * debuggable
    return debug + [f"to see it again: {command}"] * (not settings.replay)


def report(ended: Ended, flags: argparse.Namespace, advice: list[str]) -> None:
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
