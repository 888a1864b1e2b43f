"""Finding what a game's modules define, so that its author need not list it."""

import inspect
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from tickwork.content.files import Content
from tickwork.hosts.authoring.plugin import Plugin
from tickwork.kernel.blueprint import is_data_type
from tickwork.kernel.component import Component, State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.built_in import OPTIONAL
from tickwork.messages.packages import is_engines_module

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game

# Marks `tw.Kernel`, and the globals of a module that makes one, wherever it then keeps it.
HAS_KERNELS = "__kernels__"


def declare_found(game: "Game") -> bool:
    """The classes and scenes in its modules, and in those beside them that they use.

    Returns whether any of those modules has a kernel.
    """
    waiting, seen, has_kernels = list(game.namespaces), set(), False
    while waiting:
        namespace = waiting.pop(0)
        if id(namespace) in seen:
            continue
        seen.add(id(namespace))
        has_kernels |= HAS_KERNELS in namespace
        for value in list(namespace.values()):
            if _is_declarable(value, namespace):
                game.declare(value)
            has_kernels |= HAS_KERNELS in vars(type(value))
            if isinstance(value, Plugin) and value.scene_name:
                game.use(value)
                waiting += value.namespaces
            if id(home := _home_of(value)) not in seen and _is_in(game.content, home):
                waiting.append(home)
    # Last, since a game may have a `Camera` or a `TileMap` of its own.
    for kind in OPTIONAL:
        with suppress(WorldError):  # its name is taken, or only that of an enum that it holds
            game.declare(kind)
    return has_kernels


def _is_declarable(value: Any, namespace: dict[str, Any]) -> bool:
    if not is_data_type(value) or value in OPTIONAL:
        return False
    return issubclass(value, Component | State) or value.__module__ == namespace["__name__"]


def _is_in(content: Content, namespace: dict[str, Any]) -> bool:
    name, file = namespace.get("__name__", ""), namespace.get("__file__")
    if not file or is_engines_module(name):
        return False
    path = name.replace(".", "/")
    place = f"{path}/__init__.py" if Path(file).stem == "__init__" else f"{path}.py"
    return Path(file) == content.place(place)


def _home_of(value: object) -> dict[str, Any]:
    """A module's globals, or those of a function or class. A later load may have their name."""
    if inspect.isfunction(value):
        return value.__globals__
    if isinstance(value, type):
        home: dict[str, Any] = getattr(sys.modules.get(value.__module__), "__dict__", {})
        return home if home.get(value.__name__) is value else {}
    return vars(value) if isinstance(value, ModuleType) else {}
