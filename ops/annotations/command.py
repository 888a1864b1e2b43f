"""`tickwork annotate`: a game's types, and the settings by which an editor finds them."""

import argparse
import json
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from tickwork.content.user_files import write_atomically
from tickwork.hosts.authoring.loading import load
from tickwork.hosts.supervision.watcher import Watcher
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.ops.annotations.comments import read_api
from tickwork.ops.annotations.definitions import definitions
from tickwork.ops.annotations.vocabulary import vocabulary_of

# Both are hidden, so neither is content.
LIBRARY, SETTINGS_FILE = ".tickwork", ".luarc.json"
TYPES_FILE = f"{LIBRARY}/types.lua"
_LIBRARIES = "workspace.library"
_SETTINGS = {
    _LIBRARIES: [LIBRARY],
    "runtime.version": "Lua 5.4",
    "runtime.path": ["scripts/?.lua"],
    "runtime.builtin": dict.fromkeys(("debug", "io", "os", "package"), "disable"),
}
_POLL_S = 0.1


def run(flags: argparse.Namespace) -> int:
    path = Path(flags.game).expanduser()
    if not path.exists():
        raise ContentError(f"{flags.game}: no such file or folder. Name a game of your own.")
    print(f"Wrote {' and '.join(map(str, annotate(path))) or 'nothing, as all is up to date'}.")
    if flags.watch:
        _watch(path)
    return 0


def annotate(path: Path) -> list[Path]:
    """Returns the files that it changed."""
    folder = path if path.is_dir() else path.parent
    if not (folder / TYPES_FILE).resolve().is_relative_to(folder.resolve()):
        raise ContentError(f"{folder / TYPES_FILE}: it links outside the game's folder. Remove it.")
    types = definitions(read_api(), vocabulary_of(load(path.absolute())))
    try:
        wanted = {folder / TYPES_FILE: types, folder / SETTINGS_FILE: _settings(folder)}
        return [file for file, text in wanted.items() if text and _write(file, text.encode())]
    except OSError as error:
        raise ContentError(f"{error.filename or folder}: {error.strerror}") from None


def _watch(path: Path) -> None:
    with closing(Watcher(path if path.is_dir() else path.parent)) as watcher:
        while True:
            time.sleep(_POLL_S)
            try:
                for file in annotate(path) if watcher.take_change() else ():
                    print(f"Wrote {file}.", flush=True)
            except TickworkError as error:
                print(f"tickwork: {error}", file=sys.stderr)


def _write(file: Path, data: bytes) -> bool:
    if file.is_file() and file.read_bytes() == data:
        return False
    file.parent.mkdir(exist_ok=True)
    write_atomically(file, data, durable=False)
    return True


def _settings(folder: Path) -> str | None:
    """The user's settings with those of ours that they lack, or None to leave the file alone."""
    file, commented = folder / SETTINGS_FILE, folder / f"{SETTINGS_FILE}c"
    if commented.exists() and not file.exists():  # ours would be read in its place
        file = commented
    if (own := _plain_settings(file)) is None:
        _advise(file)
        return None
    before, libraries = json.dumps(own), _find(own, _LIBRARIES)
    if libraries is not None and LIBRARY not in libraries:
        libraries.append(LIBRARY)
    own |= {name: value for name, value in _SETTINGS.items() if _find(own, name) is None}
    if json.dumps(own) == before:
        return None
    return json.dumps(own, indent=2, ensure_ascii=False) + "\n"


def _plain_settings(file: Path) -> dict[str, Any] | None:
    """None if writing could do harm: it may have comments, or other projects may share it."""
    if file.name != SETTINGS_FILE or file.is_symlink():
        return None
    try:
        own = json.loads(file.read_bytes().decode("utf-8-sig").strip() or "{}")
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError):
        return None
    is_sound = isinstance(own, dict) and isinstance(_find(own, _LIBRARIES), list | None)
    return own if is_sound else None


def _find(settings: dict[str, Any], name: str) -> Any:
    """A setting may be dotted, nested or both, and may begin with `Lua.`."""
    for key, value in settings.items():
        key = f"{key}.".removeprefix("Lua.")
        if key == f"{name}.":
            return value
        if isinstance(value, dict) and name.startswith(key):
            found = _find(value, name.removeprefix(key))
            if found is not None:
                return found
    return None


def _advise(file: Path) -> None:
    if LIBRARY.encode() not in file.read_bytes():
        ours = ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in _SETTINGS.items())
        print(
            f"{file} is not a file of plain JSON, so it is unchanged. Add:\n{ours}", file=sys.stderr
        )
