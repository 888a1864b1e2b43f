"""From what a game needs to the modules, files and distributions that go with it."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import tickwork
from tickwork.messages.packages import PACKAGES
from tickwork.ops.export.needs import PARTS, Needs, installed, module_in, top_of

ENGINE = Path(tickwork.__file__).parent
# Each of these goes whole, since the engine imports much of itself by name.
_WHOLE = [package for package in PACKAGES if package != "ops"]
_COMMANDS = ("cli", "controls", "join", "mods", "serve", "export.program", "export.portable")
_NEVER = ("content.games", "content.templates", "ops.bench", "services.editor")
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*|.*)", re.MULTILINE)
# Libraries import these for their own tools. Readline is under the GPL.
_IDLE_STANDARD = ("readline", "tkinter", "_tkinter", "lib2to3", "pydoc_data")


def engine_left_out(needs: Needs) -> list[str]:
    unused = (part for name, part in PARTS.items() if name not in needs.parts)
    return [*_NEVER, *(module for part in unused for module in part.modules)]


def engine_files(needs: Needs) -> list[Path]:
    """Sources and data, from the engine's own folder."""
    return sorted(file.relative_to(ENGINE) for file in _engine(needs))


def imported(needs: Needs, left_out: Collection[str]) -> set[str]:
    """The modules outside the engine that it or the game imports: where the bundler begins.

    It is shown neither of them, so that its analysis outlasts edits to both.
    """
    names = needs.modules.union(*_engine(needs).values())
    wanted = (name for name in names if top_of(name) not in left_out)
    return {module for name in wanted if (module := module_in(name))}


@cache
def _engine(needs: Needs) -> dict[Path, set[str]]:
    """Each file, with what it imports. Of the commands, only those that can be reached."""
    left_out = tuple(f"{module}." for module in engine_left_out(needs))
    waiting = [file for package in _WHOLE for file in (ENGINE / package).rglob("*")]
    waiting += _sources_of({*needs.modules, *(f"tickwork.ops.{each}" for each in _COMMANDS)})
    found: dict[Path, set[str]] = {}
    while waiting:
        file = waiting.pop()
        dotted = ".".join(file.parts[len(ENGINE.parts) :])
        is_wanted = "__pycache__" not in file.parts and not dotted.startswith(left_out)
        if is_wanted and file not in found and file.is_file():
            found[file] = names = _imports_of(file) if file.suffix == ".py" else set()
            waiting += _sources_of(name for name in names if name.startswith("tickwork.ops"))
    return found


def _imports_of(file: Path) -> set[str]:
    """The engine's formatter keeps these regular, and parsing it all would take seconds."""
    names: set[str] = set()
    for module, listed in _IMPORT.findall(file.read_text("utf-8")):
        words = re.findall(r"[\w.]+", re.sub(r"#.*|\bas \w+", "", listed))
        names.update([f"{module}.{word}" for word in words] if module else words)
    return names


def _sources_of(names: Iterable[str]) -> Iterator[Path]:
    """The files that importing those of the engine may run."""
    for top, *parts in (name.split(".") for name in names):
        for count in range(len(parts) + 1 if top == "tickwork" else 0):
            place = ENGINE.joinpath(*parts[:count])
            yield place / "__init__.py" if place.is_dir() else place.with_suffix(".py")


def distributions(needs: Needs) -> set[str]:
    """The engine's that are in use, the game's, and all that those require."""
    optional = {library for part in PARTS.values() for library in part.libraries}
    optional -= {library for name in needs.parts for library in PARTS[name].libraries}
    engines = (each for each in _required_by("tickwork", ()) if each.name not in optional)
    games = (Requirement(name) for top in needs.libraries for name in installed().get(top, ()))
    waiting, seen = [*engines, *games], set[tuple[str, frozenset[str]]]()
    while waiting:
        wanted = waiting.pop()
        key = canonicalize_name(wanted.name), frozenset(wanted.extras)
        if key not in seen and key[0] != "tickwork":
            with suppress(PackageNotFoundError):
                waiting += _required_by(*key)
                seen.add(key)
    return {name for name, _ in seen}


def _required_by(name: str, extras: Iterable[str]) -> Iterator[Requirement]:
    for each in map(Requirement, requires(name) or ()):
        if not each.marker or any(each.marker.evaluate({"extra": e}) for e in ("", *extras)):
            yield each


def excluded(needs: Needs, carried: set[str]) -> list[str]:
    """From the bundler: the engine, which is copied, and whatever else is installed here, which
    an optional import would otherwise bring along."""
    others = {
        top
        for top, names in installed().items()
        if top.isidentifier() and carried.isdisjoint(map(canonicalize_name, names))
    }
    others -= {*sys.stdlib_module_names, *needs.libraries}
    wants_tk = needs.libraries or not needs.modules.isdisjoint(("tkinter", "turtle"))
    idle = {each for each in _IDLE_STANDARD if not (wants_tk and "tkinter" in each)} - needs.modules
    return sorted({*others, *idle, "tickwork", "zstandard.backend_cffi", "zstandard._cffi"})
