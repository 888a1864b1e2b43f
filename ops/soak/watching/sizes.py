"""How much each part of a game holds: components, states, Lua's tables and Python's variables.

Sizes are counted, not read from the system, so they are the same in every run.
"""

import gc
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, Literal, NamedTuple

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.importing import GameImporter
from tickwork.hosts.authoring.plugin import Plugin
from tickwork.hosts.ticking.session import SCRIPT
from tickwork.kernel.component import State
from tickwork.kernel.systems.physics.stored import STORE as PHYSICS
from tickwork.kernel.systems.undo.stacks import PREFIX as HISTORY
from tickwork.kernel.world import World

_OPAQUE = (ModuleType, CodeType, FrameType, Plugin, World, State)
_ENGINE = ("tickwork.kernel", "tickwork.hosts", "tickwork.content", "numba")


class Holder(NamedTuple):
    name: str
    unit: Literal["entities", "bytes"] = "bytes"
    is_own: bool = True
    # False for what only follows from other holders, or has a limit of its own.
    can_leak: bool = True


def sizes_of(game: Game, world: World) -> dict[Holder, int]:
    sizes, seen = _entities(game, world), set[int]()
    snapshot = world.snapshot()
    sizes[Holder("the columns", can_leak=False)] = sum(each.nbytes for each in snapshot.arrays())
    sizes[Holder("the list of timers")] = len(snapshot.records["timers"])
    sizes[Holder("the table of names")] = len(snapshot.records["names"])
    for name, tables in snapshot.stores.items():
        shown = "what Lua keeps in `game` and `state`" if name == SCRIPT else f"the store {name}"
        can_leak = not (name in game.growing or name == PHYSICS or name.startswith(HISTORY))
        holder = Holder(shown, is_own=name == SCRIPT, can_leak=can_leak)
        sizes[holder] = sum(map(len, tables.values()))
    for kind, state in world.states.objects.items():
        for field, value in vars(state).items():
            name = f"{kind.__name__}.{field}"
            can_leak = game.growing.isdisjoint((kind.__name__, name))
            holder = Holder(f"the state {name}", is_own=_is_games(kind), can_leak=can_leak)
            sizes[holder] = _reachable_bytes(value, seen)
    for name, place, value in _variables(game):
        holder = Holder(f"`{name}`{place}", can_leak=name not in game.growing)
        sizes[holder] = _reachable_bytes(value, seen)
    return sizes


def _entities(game: Game, world: World) -> Counter[Holder]:
    sizes: Counter[Holder] = Counter()
    for table in world.storage.live:
        if not game.growing.isdisjoint(table.names):
            continue
        for kind in table.ordered:
            holder = Holder(f"the component {kind.__name__}", "entities", _is_games(kind))
            sizes[holder] += table.count
        if not table.ordered:
            sizes[Holder("what has no component", "entities", False)] += table.count
        for key, column in table.columns.items():
            if column.data.dtype.hasobject and key not in game.growing:
                values = column.data[: table.count]
                sizes[Holder(f"the field {key}")] += sum(map(sys.getsizeof, values))
    return sizes


def _variables(game: Game) -> Iterator[tuple[str, str, Any]]:
    """Data first, so that it goes by its own name and not by a function that leads to it."""
    found = [
        (name, f" in {Path(module.__file__ or '').name}", value)
        for module in _modules()
        for name, value in vars(module).items()
        if not name.startswith("__")
    ]
    yield from sorted(found, key=lambda each: callable(each[2]))
    for name in sorted(vars(game).keys() - game._guard._engines_attributes):
        yield f"game.{name}", "", vars(game)[name]


def _modules() -> list[ModuleType]:
    importers = [finder for finder in sys.meta_path if isinstance(finder, GameImporter)]
    loaded = [sys.modules.get(name) for each in importers for name in each._loaded]
    return [module for module in loaded if module and hasattr(module, "__file__")]


def _is_games(kind: type | FunctionType) -> bool:
    module = sys.modules.get(kind.__module__)
    return isinstance(getattr(module, "__loader__", None), GameImporter)


def _reachable_bytes(root: object, seen: set[int]) -> int:
    """It stops at the engine, at libraries' code, and at what another holder has counted."""
    total, waiting = 0, [root]
    while waiting:
        value = waiting.pop()
        if id(value) in seen or isinstance(value, _OPAQUE):
            continue
        seen.add(id(value))
        if isinstance(value, FunctionType):
            if _is_games(value):
                waiting += value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)
        elif isinstance(value, type):
            if _is_games(value):
                waiting += [each for name, each in vars(value).items() if name[:2] != "__"]
        else:
            total += sys.getsizeof(value)
            if not type(value).__module__.startswith(_ENGINE):
                waiting += gc.get_referents(value)
    return total
