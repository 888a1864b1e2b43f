"""`tickwork edit`: a run with the editor for its window, or the editor as another run's guest."""

import argparse
import os
from contextlib import suppress
from importlib.util import find_spec

from tickwork.hosts.saves.container import MAGICS
from tickwork.hosts.supervision import launcher
from tickwork.hosts.supervision.flags import add_run_flags
from tickwork.hosts.supervision.runs import find_run
from tickwork.messages.errors import ContentError
from tickwork.messages.loop import Connection
from tickwork.messages.protocol import Hello


def run(flags: argparse.Namespace) -> int:
    if flags.attach == bool(flags.game):
        raise ContentError("name a game or a recording to edit, or else give --attach")
    if find_spec("imgui_bundle") is None:
        raise ContentError('this needs Dear ImGui. Install it with: pip install "tickwork[editor]"')
    if flags.attach:
        return _attach(flags)
    defaults = argparse.ArgumentParser()
    add_run_flags(defaults)
    whole = argparse.Namespace(**vars(defaults.parse_args([])) | vars(flags))
    if not _is_recording(flags.game):
        return launcher.run(whole)
    if flags.level:
        raise ContentError("--level is for a game, and this is a recording")
    replaying = {
        "file": flags.game,
        "game": flags.own_game,
        "window": True,
        "seek": 0,
        "pdb": False,
    }
    return launcher.replay(argparse.Namespace(**vars(whole) | replaying))


def _is_recording(path: str) -> bool:
    magic = MAGICS["recording"]
    with suppress(OSError), open(path, "rb") as file:
        return file.read(len(magic)) == magic
    return False


def _attach(flags: argparse.Namespace) -> int:
    if flags.level:
        raise ContentError("--level does not go with --attach. Choose the level in the toolbar.")
    live = find_run(flags.name)
    from tickwork.ops.own_editor import LocalEditor  # only now is ImGui known to be there

    hello = Hello(f"editor-{os.getpid()}", "source")
    Connection(LocalEditor(live), hello, live.kernel_address).run()
    return 0
