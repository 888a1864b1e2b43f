"""`tickwork check`: validates games and single files, and reports on every one."""

import argparse
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from tickwork.content import plays
from tickwork.content.assets import SUFFIXES
from tickwork.content.files import Content
from tickwork.content.inspection import INSPECTORS, Inspect, Inspector, inspector_of
from tickwork.content.locate import entry_in, is_pack, locate_game
from tickwork.content.manifest import MANIFEST, folder_around
from tickwork.content.rules.loading import RulesError
from tickwork.content.walking import pass_over
from tickwork.content.worldgen.paths import kind_by_name
from tickwork.content.worlds.document import SUFFIX as WORLD_SUFFIX
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.quicksaves import read_save
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import embedded
from tickwork.launch.profile import load_profile
from tickwork.messages.errors import ContentError, TickworkError, suggest
from tickwork.messages.wording import fit_for
from tickwork.ops.spatial_names import check_spatial_names
from tickwork.ops.worlds import Judge

# Returns what the file is, or None for one that is not ours to judge.
Check = Callable[[], str | None]


class Verdict(NamedTuple):
    path: str
    ok: bool
    detail: str


def run(flags: argparse.Namespace) -> int:
    verdicts = []
    for name in flags.paths:
        for verdict in _verdicts(name, flags.trust):
            verdicts.append(verdict)
            _print(verdict)
    failed = sum(not verdict.ok for verdict in verdicts)
    if flags.json:
        files = [verdict._asdict() for verdict in verdicts]
        print(json.dumps({"ok": not failed, "failed": failed, "files": files}))
    else:
        print(f"{len(verdicts)} checked, {failed} failed")
    return 2 if failed else 0


def _print(verdict: Verdict) -> None:
    line = f"{'ok' if verdict.ok else 'FAILED':6} {verdict.path}: {verdict.detail}"
    stream = sys.stdout if verdict.ok else sys.stderr
    print(fit_for(stream, line), file=stream, flush=True)


def _verdicts(name: str, trust: bool) -> Iterator[Verdict]:
    try:
        checks = _checks(name, trust)
    except (ContentError, OSError) as error:
        yield _failure(name, error)
        return
    for path, check in checks:
        try:
            with redirect_stdout(sys.stderr):  # a game may print as it loads
                detail = check()
        except (TickworkError, OSError) as error:
            yield _failure(path, error)
        else:
            if detail is not None:
                yield Verdict(path, True, detail)


def _failure(path: str, error: Exception) -> Verdict:
    message = str(error)
    # Of a fault in the game's start, only the innermost place. `run` shows the whole of it.
    if frames := re.findall(r'^  File "(.*)", line (\d+).*\n(?:   .*\n)*(\S.*)', message, re.M):
        message = "{}:{}: {}".format(*frames[-1])
    named, _, rest = message.partition(": ")
    if rest and (named == path or os.path.abspath(path).endswith(f"/{named.lstrip('/')}")):
        message = rest
    return Verdict(path, False, message)


def _checks(name: str, trust: bool) -> list[tuple[str, Check]]:
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if is_pack(path):
        return _pack_checks(name, locate_game(name), trust)
    if path.is_file() and path.suffix.lower() != ".py" and path.name != MANIFEST:
        return [(name, partial(_single_file, path, trust))]
    if path.is_dir() and not entry_in(path.resolve()):  # it may be a mod
        found = [file for file, *_ in _content_files(path, "") if kind_by_name(file.name)]
        if any(kind_by_name(file.name) != "config" for file in found):
            return [(_shown(file), partial(_single_file, file, trust)) for file in found]
    entry = locate_game(name)
    # A game of one file may lie among anything, so only its asset folders are its own.
    folders = [*SUFFIXES, plays.FOLDER] if entry == path and entry.name != MANIFEST else [""]
    inspector = Inspector(Content(entry.parent))
    files = (file for folder in folders for file in _content_files(entry.parent, folder))
    own = _with_the_game(name, False)
    return [(name, partial(_game, entry))] + [
        (_shown(file), partial(own.get(inspect, inspect), inspector, inside))
        for file, inside, inspect in files
    ]


def _pack_checks(name: str, entry: Path, trust: bool) -> list[tuple[str, Check]]:
    inspector = Inspector(content := Content(entry.parent))
    assert content.origin
    own = _with_the_game(name, trust)
    return [(name, partial(_game, entry, trust))] + [
        (f"{name}/{inside}", partial(own.get(inspect, inspect), inspector, inside))
        for inside in content.origin.files_in("", pass_over)
        if (inspect := _inspector_of(inside))
    ]


def _with_the_game(name: str, trust: bool) -> dict[Inspect, Inspect]:
    """What takes the place of the checks that would have to look for a file's game."""

    @cache
    def critic() -> Inspect:
        from tickwork.ops.plays import Critic  # only a game with plays pays for this

        return Critic(name, trust).inspect

    return {_world: Judge(name, trust).inspect, _plays: lambda *given: critic()(*given)}


def _content_files(root: Path, folder: str) -> Iterator[tuple[Path, str, Inspect]]:
    for parent, folders, names in os.walk(root / folder):
        inner = (name for name in folders if not Path(parent, name, "pyvenv.cfg").exists())
        folders[:] = sorted(name for name in inner if not name.startswith("."))
        for file in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            inside = file.relative_to(root).as_posix()
            if (inspect := _inspector_of(inside)) and file.is_file():
                yield file, inside, inspect


def _inspector_of(path: str) -> Inspect | None:
    if path.lower().endswith(WORLD_SUFFIX):
        return _world
    return _PROGRAMS.get(Path(path).suffix.lower()) or inspector_of(path)


def _world(inspector: Inspector, path: str) -> str:
    return Judge().inspect(inspector, path)


def _plays(inspector: Inspector, path: str, trust: bool = False) -> str:
    from tickwork.ops.plays import inspect_alone

    return inspect_alone(inspector.place(path), trust)


def _kernels(inspector: Inspector, path: str) -> str:
    from tickwork.content.kernels.compiler import compile_source

    kernels = compile_source(inspector.read(path).decode(errors="replace"), path)
    return f"kernel{'s' * (len(kernels) > 1)} {', '.join(kernels)}"


def _shader(inspector: Inspector, path: str) -> str:
    """Only the renderer has a compiler."""
    from tickwork.services.render import canvas, gpu, post, shaders

    source = shaders.read_shader(path, inspector.read)
    shaders.compile_shader(canvas.Canvas(gpu.open_gpu(), True), post.PROGRAM, path, source)
    return "shader"


def _shown(file: Path) -> str:
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def _game(entry: Path, trust: bool = False) -> str:
    settings = Settings(game=str(entry), paced=False, trust=trust)
    try:
        with embedded(settings, load_profile("server")) as started:
            check_spatial_names(started.session.simulation.world)
            return f"game {started.session.simulation.game.name!r}"
    except RulesError as error:  # each file's own verdict has the rest
        raise ContentError(str(error).partition("\n")[0]) from None


def _single_file(path: Path, trust: bool) -> str:
    suffix, root = path.suffix.lower(), folder_around(path)
    inside = path.relative_to(root).as_posix()
    if suffix == plays.SUFFIX:
        return _plays(Inspector(Content(root)), inside, trust)
    # With no manifest above it, a file may still lie in the folder of its kind: directly, or at
    # any depth where that folder is beside a game's Python.
    folders = (each for each in path.parents if each == path.parent or any(each.glob("../*.py")))
    by_folder = (inspector_of(f"{folder.name}/{path.name}") for folder in folders)
    if inspect := _inspector_of(inside) or next(filter(None, by_folder), None):
        return inspect(Inspector(Content(root), strict=True), inside) or ""
    if suffix in _HOST_FILES:
        return _HOST_FILES[suffix](path)
    remedy = suggest(suffix, [*INSPECTORS, *_PROGRAMS, *_HOST_FILES])
    raise ContentError(f"Tickwork does not check {suffix!r} files by themselves. {remedy}")


def _profile(path: Path) -> str:
    return f"profile, services: {', '.join(load_profile(str(path)).services) or 'none'}"


def _save(path: Path) -> str:
    return f"save at tick {read_save(path).head.tick}"


def _recording(path: Path) -> str:
    recording = Recording(path)
    for stretch in recording.stretches:
        recording.files(stretch)
        for position in stretch.keyframes:
            recording.keyframe(stretch, position)
        for position in range(stretch.start, stretch.end):
            recording.tick(stretch, position)
    return f"recording, {recording.length} ticks{'' if recording.closed else ', cut short'}"


_PROGRAMS: dict[str, Inspect] = {".cu": _kernels, ".wgsl": _shader, plays.SUFFIX: _plays}
_HOST_FILES = {".toml": _profile, ".twsave": _save, ".twrec": _recording}
