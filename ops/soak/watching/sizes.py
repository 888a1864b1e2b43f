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

from tickwork.hosts.game import Game
from tickwork.hosts.importing import GameImporter
from tickwork.hosts.plugin import Plugin
from tickwork.hosts.session import SCRIPT
from tickwork.kernel.component import State
from tickwork.kernel.systems.undo.stacks import PREFIX as HISTORY
from tickwork.kernel.world import World

_OPAQUE = (ModuleType, CodeType, FrameType, Plugin, World, State)
_ENGINE = ("tickwork.kernel", "tickwork.hosts", "tickwork.content", "numba")


class Holder(NamedTuple):
    name: str
    unit: Literal["entities", "bytes"] = "bytes"
    is_own: bool = True


def sizes_of(game: Game, world: World) -> dict[Holder, int]:
    sizes: Counter[Holder] = Counter()
    snapshot, seen = world.snapshot(), set[int]()
    for table in world.storage.live:
        for component in table.ordered:
            name = f"the component {component.__name__}"
            sizes[Holder(name, "entities", _is_games(component))] += table.count
    for columns in snapshot.tables.values():
        for key, column in columns.items():
            if column.dtype.hasobject:
                sizes[Holder(f"the field {key}")] += sum(map(sys.getsizeof, column))
            else:
                sizes[Holder("the world's columns", is_own=False)] += column.nbytes
    for kind, state in world.states.objects.items():
        for field, value in vars(state).items():
            holder = Holder(f"the state {kind.__name__}.{field}", is_own=_is_games(kind))
            sizes[holder] = _reachable_bytes(value, seen)
    sizes[Holder("the list of timers")] = len(snapshot.records["timers"])
    sizes[Holder("the table of names")] = len(snapshot.records["names"])
    for name, tables in snapshot.stores.items():
        if name.startswith(HISTORY):  # it grows with play by design, up to its own `steps_max`
            continue
        shown = "what Lua keeps in `game` and `state`" if name == SCRIPT else f"the store {name}"
        sizes[Holder(shown, is_own=name == SCRIPT)] = sum(map(len, tables.values()))
    for name, value in _variables(game):
        sizes[Holder(name)] = _reachable_bytes(value, seen)
    return sizes


def _variables(game: Game) -> Iterator[tuple[str, Any]]:
    """Data first, so that it goes by its own name and not by a function that leads to it."""
    found = [
        (f"`{name}` in {Path(module.__file__ or '').name}", value)
        for module in _modules()
        for name, value in vars(module).items()
        if not name.startswith("__")
    ]
    yield from sorted(found, key=lambda pair: callable(pair[1]))
    for name in sorted(vars(game).keys() - game._guard._engines_attributes):
        yield f"`game.{name}`", vars(game)[name]


def _modules() -> list[ModuleType]:
    importers = [finder for finder in sys.meta_path if isinstance(finder, GameImporter)]
    return [sys.modules[name] for each in importers for name in each._loaded if name in sys.modules]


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
