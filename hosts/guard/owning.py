"""Telling a game's own code from the engine's, Python's and other people's libraries."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

from tickwork.hosts.authoring.importing import GameImporter
from tickwork.kernel.systems.routines import Routine
from tickwork.messages.class_cache import class_cache
from tickwork.messages.packages import is_engines_module

_INSTALLED = ("site-packages", "dist-packages")
_PYTHON = os.path.dirname(os.__file__) + os.sep
_ROUTINES_DEPTH_MAX = 6
# Among the attributes of a game and its parts: those that hold draw functions, and no functions.
_DRAWING = ("draws", "transitions")
_WITHOUT_ROUTINES = ("namespaces", "content", "declared_clips", "_clips", "_guard", "_wants")


class Owner:
    """`engines_attributes` are those that a game has before its author adds any."""

    def __init__(
        self, namespaces: Sequence[Mapping[str, Any]], engines_attributes: set[str]
    ) -> None:
        self._namespaces, self.engines_attributes = namespaces, engines_attributes
        # An installed game or plug-in is its whole package.
        self._packages = {_package(namespace) for namespace in namespaces}

    def owns(self, namespace: Mapping[str, Any]) -> bool:
        """Whether a module with these globals is the game's."""
        if isinstance(namespace.get("__loader__"), GameImporter):
            return True
        if is_engines_module(namespace.get("__name__")):
            return False
        if any(namespace is each for each in self._namespaces):
            return True
        file, package = namespace.get("__file__"), _package(namespace)
        if not isinstance(file, str) or package in sys.stdlib_module_names:
            return False
        installed = file.startswith(_PYTHON) or any(part in file for part in _INSTALLED)
        return package in self._packages or not installed

    def owns_class(self, kind: type) -> bool:
        name = kind.__module__
        if is_engines_module(name):
            return False
        if name in sys.modules:
            return self.owns(getattr(sys.modules[name], "__dict__", {})) or any(
                name == each.get("__name__") for each in self._namespaces
            )
        # Its module was unloaded for another game's, or was never in the list.
        return str(name).partition(".")[0] not in {*sys.stdlib_module_names, *sys.modules}


def _package(namespace: Mapping[str, Any]) -> str:
    return str(namespace.get("__name__")).partition(".")[0]


def routines_in(value: object, draws: bool = False, depth: int = 0) -> Iterator[tuple[Any, bool]]:
    """Each function that a game has registered, however, and whether it is one that draws."""
    if isinstance(value, Routine):
        yield value.function, draws
    if depth < _ROUTINES_DEPTH_MAX:
        for name, part in _parts(value):
            yield from routines_in(part, draws or name in _DRAWING, depth + 1)


def _parts(value: object) -> list[tuple[object, object]]:
    """Those that may hold a routine. Each new world looks through them all."""
    named: Iterable[tuple[object, object]]
    if isinstance(value, list | tuple):
        named = enumerate(value)
    elif isinstance(value, dict):
        named = enumerate(value.values())
    else:
        named = getattr(value, "__dict__", {}).items()
    return [
        (name, part)
        for name, part in named
        if _may_hold_routines(cast(type, type(part))) and name not in _WITHOUT_ROUTINES
    ]


@class_cache
def _may_hold_routines(kind: type) -> bool:
    is_engines = any(is_engines_module(base.__module__) for base in kind.__mro__)
    return issubclass(kind, list | tuple | dict) or (is_engines and not issubclass(kind, type))
