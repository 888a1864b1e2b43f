"""Telling a game's own code from the engine's, Python's and other people's libraries."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tickwork.hosts.authoring.importing import GameImporter
from tickwork.kernel.blueprint import Routine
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


def _parts(value: object) -> Iterator[tuple[object, object]]:
    if isinstance(value, list | tuple):
        yield from enumerate(value)
    elif isinstance(value, dict):
        yield from ((None, part) for part in value.values())
    elif not isinstance(value, type) and any(
        is_engines_module(kind.__module__) for kind in type(value).__mro__
    ):
        yield from (
            each
            for each in getattr(value, "__dict__", {}).items()
            if each[0] not in _WITHOUT_ROUTINES
        )
