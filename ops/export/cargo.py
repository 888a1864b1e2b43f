"""From what a game needs to the modules, files and distributions that go with it."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import tickwork
from tickwork.messages.packages import PACKAGES
from tickwork.ops.export.needs import PARTS, Needs, installed

ENGINE = Path(tickwork.__file__).parent
# Each of these goes whole, since the engine imports much of itself by name.
_WHOLE = [package for package in PACKAGES if package != "ops"]
_COMMANDS = ("cli", "controls", "join", "mods", "serve", "export.program", "export.portable")
_NEVER = ("content.games", "content.templates", "ops.bench", "services.editor")
# Libraries import these for their own tools. Readline is under the GPL.
_IDLE_STANDARD = ("readline", "tkinter", "_tkinter", "lib2to3", "pydoc_data")


def engine_left_out(needs: Needs) -> list[str]:
    unused = (part for name, part in PARTS.items() if name not in needs.parts)
    return [*_NEVER, *(module for part in unused for module in part.modules)]


def engine_files(needs: Needs) -> list[Path]:
    """Sources and data, from the engine's own folder."""
    left_out = tuple(f"{module}." for module in engine_left_out(needs))
    found = (file for package in _WHOLE for file in (ENGINE / package).rglob("*"))
    inside = (file.relative_to(ENGINE) for file in found if file.is_file())
    return sorted(
        file
        for file in inside
        if "__pycache__" not in file.parts and not ".".join(file.parts).startswith(left_out)
    )


def engine_modules(needs: Needs) -> list[str]:
    sources = (file.with_suffix("") for file in engine_files(needs) if file.suffix == ".py")
    names = [".".join(file.parts).removesuffix(".__init__") for file in sources]
    return [f"tickwork.{name}" for name in (*names, *(f"ops.{each}" for each in _COMMANDS))]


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
    """Whatever else is installed here, which an optional import would otherwise bring along."""
    others = {
        top
        for top, names in installed().items()
        if top.isidentifier() and carried.isdisjoint(map(canonicalize_name, names))
    }
    others -= {"tickwork", *sys.stdlib_module_names, *needs.libraries}
    wants_tk = needs.libraries or not needs.modules.isdisjoint(("tkinter", "turtle"))
    idle = {each for each in _IDLE_STANDARD if not (wants_tk and "tkinter" in each)} - needs.modules
    engines = (f"tickwork.{module}" for module in engine_left_out(needs))
    return sorted({*others, *idle, *engines, "zstandard.backend_cffi", "zstandard._cffi"})
