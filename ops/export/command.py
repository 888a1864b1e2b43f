"""`tickwork export`: a game as a folder that a player without Python runs."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import monotonic

from tickwork.content.files import Content
from tickwork.content.locate import PACK_SUFFIX, locate_game
from tickwork.content.user_files import folder_name
from tickwork.hosts.recordings.trust import remember_code
from tickwork.hosts.supervision.starting import python_module
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.ops import pack
from tickwork.ops.export import licences, trial
from tickwork.ops.export.needs import PARTS, Needs, needs_of
from tickwork.ops.export.placing import replacing
from tickwork.ops.export.program import COMPILED, NUMBA_SETTINGS


def run(flags: argparse.Namespace) -> int:
    if sys.platform == "win32":
        raise ContentError("export cannot build for Windows yet. `tickwork pack` makes one file.")
    if not find_spec("PyInstaller"):
        raise ContentError("export needs PyInstaller: pip install 'tickwork[export]'")
    began, entry = monotonic(), locate_game(flags.game)
    game, first_hash = pack.started(entry, flags.trust)
    name = folder_name(game.name)
    out = Path(flags.out or f"dist/{name}").expanduser().absolute()
    files, data = pack.packed(game, first_hash, entry)
    if any(game.content.place(path).is_relative_to(out) for path in files):
        raise ContentError(f"{out}: the game's own files are in it. Name another folder.")
    needs = needs_of(game, files, flags.forced)
    try:
        with replacing(out) as folder:
            for module in sorted(needs.missing):
                _say(f"the game may import {module}, which is not installed and so is left out")
            tried = _build(name, needs, data, folder, entry, flags.trust)
            size = sum(file.lstat().st_size for file in folder.rglob("*") if not file.is_dir())
    except OSError as error:
        raise ContentError(f"{error.filename or out}: cannot export: {error.strerror}") from None
    if not game.content.is_packed:  # so that players' recordings replay here
        remember_code(Content(None, files), entry.name)
    result = {
        "program": str(out / name),
        "bytes": size,
        "parts": sorted(needs.parts),
        "left_out": sorted(PARTS.keys() - needs.parts),
        "libraries": needs.libraries,
        "missing": sorted(needs.missing),
        "tried": {"ticks": trial.TICKS, **tried._asdict()},
        "seconds": round(monotonic() - began, 1),
    }
    summary = f"{out / name}: {size / 1e6:.0f} MB. It gave the game's hash under {tried.profile}."
    print(json.dumps(result) if flags.json else summary)
    return 0


def _build(
    name: str, needs: Needs, data: bytes, folder: Path, entry: Path, trust: bool
) -> trial.Outcome:
    from tickwork.ops.export import cargo, freezing  # they need the extra

    extras = ", ".join([*sorted(needs.parts), *needs.libraries]) or "no optional part"
    _say(f"Bundling {name}, with {extras}")
    with ThreadPoolExecutor(1) as pool, freezing.workshop(name) as work:
        compiled = pool.submit(_compile, needs)
        expected = pool.submit(trial.play_loose, entry, trust)
        system = freezing.freeze(name, needs, work, folder)
        for each in compiled.result():
            shutil.copytree(each, folder / freezing.RUNTIME / COMPILED / each.parent.name)
    (folder / freezing.RUNTIME / f"{name}{PACK_SUFFIX}").write_bytes(data)
    if lacking := licences.write_licences(
        folder / licences.FOLDER, cargo.distributions(needs), system
    ):
        _say(f"no licence text was found for {', '.join(lacking)}")
    if sys.platform == "linux" and not any("portaudio" in each.name for each in system):
        _say("PortAudio is not installed here, so players will have sound only if they have it")
    _say("Trying it")
    can_draw = partial(trial.can_draw, entry, trust)
    return trial.try_export(folder / name, needs.libraries, expected.result().hash, can_draw)


def _compile(needs: Needs) -> list[Path]:
    """The folders of compiled code that would keep a player's first start waiting."""
    parts = sorted(name for name in needs.parts if "numba" in PARTS[name].libraries)
    if not parts:
        return []
    usual = {name: text for name, text in os.environ.items() if not name.startswith("NUMBA_")}
    command = python_module("tickwork.ops.export.portable", *parts)
    done = subprocess.run(command, env=usual | NUMBA_SETTINGS, capture_output=True, text=True)
    if done.returncode:
        raise TickworkError(f"cannot compile {', '.join(parts)}:\n{done.stderr[-2000:]}")
    return [Path(line) for line in done.stdout.splitlines()]


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
