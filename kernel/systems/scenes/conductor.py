"""Running a game's functions as the stack says: whether, for whom, and with what in view."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.scope import LEVELS
from tickwork.kernel.systems.components import SoundBus, SoundLoop
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.scenes import hearing
from tickwork.kernel.systems.scenes.code import SceneCode, SceneLike
from tickwork.kernel.systems.scenes.stack import NO_SCENES, TAGS, stack_of
from tickwork.kernel.table import Archetype
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Event
from tickwork.messages.packages import is_engines_function

# A volume that an options scene sets must outlast it, and music plays on under a pause.
_UNOWNED: Archetype = frozenset([SoundBus])
_UNFROZEN: Archetype = frozenset([SoundBus, SoundLoop])


class Conductor:
    """One for a game. All that it knows of a world is in that world."""

    def __init__(self, scenes: Mapping[str, SceneCode], first: str, transitions: Mapping[str, Any]):
        self.scenes, self.first, self.transitions = scenes, first, transitions
        self._is_engines = cache(lambda routine: is_engines_function(routine.function))

    def find(self, scene: SceneLike) -> SceneCode:
        if not isinstance(scene, SceneCode | str):
            raise WorldError(f"a scene is a tw.Scene or its name, not {scene!r}")
        name = scene if isinstance(scene, str) else scene.name
        if name not in self.scenes:
            remedy = suggest(name[:80], self.scenes) if name is scene else "Pass it to game.use."
            raise WorldError(f"the game has no scene {name[:80]!r}. {remedy}")
        return self.scenes[name]

    def rest(self, world: World) -> None:
        scope, entries = world.scope, stack_of(world).entries
        scope.owner, scope.floor = len(entries) - 1, 0
        shape = [(entry.name, entry.freezes, entry.opaque, entry.lost_ticks) for entry in entries]
        if shape == scope.made_from:
            return
        scope.made_from, scope.tags = shape, TAGS
        scope.unowned, scope.unfrozen = _UNOWNED, _UNFROZEN
        scope.levels = {entry.name: level for level, entry in enumerate(entries)}
        starts = [0, *(level for level, entry in enumerate(entries) if entry.freezes)]
        bands = [range(*ends) for ends in pairwise([*starts, LEVELS])]
        scope.bands = [band for band in bands for _ in band]
        scope.running, scope.lost_ticks = starts[-1], entries[-1].lost_ticks
        scope.shown = max([level for level, entry in enumerate(entries) if entry.opaque], default=0)

    def admits(self, world: World, system: Routine) -> bool:
        scope = world.scope
        if (level := scope.levels.get(system.scene)) is None:
            return False
        if system.always:
            scope.owner, scope.floor, scope.hearer = level, 0, None
        elif not system.scene and self._is_engines(system):
            scope.owner, scope.floor = len(scope.levels) - 1, scope.running
            scope.hearer = scope.running
        elif level >= scope.running:
            scope.owner, scope.floor, scope.hearer = level, scope.running, level
        else:
            return False
        return True

    def heard(self, world: World, name: str, place: int, told: list[Event]) -> list[Event]:
        if (level := world.scope.hearer) is None or place < 0:
            return told
        entries = stack_of(world).entries
        return hearing.heard(world, entries[min(level, len(entries) - 1)], name, place, told)

    def shown(self, world: World, draws: Sequence[Routine]) -> Iterator[Routine]:
        scope = world.scope
        placed = [(scope.levels[draw.scene], draw) for draw in draws if draw.scene in scope.levels]
        for level, draw in sorted(placed, key=_depth):
            if draw.always or level >= scope.shown:
                owner = len(scope.levels) - 1 if draw.always else level
                with scope.within(owner, 0 if draw.always else scope.shown):
                    yield draw

    def unknown(self, world: World) -> list[str]:
        stack = stack_of(world)
        names = [entry.name for entry in stack.entries] + [each.scene for each in stack.changes]
        return [name for name in dict.fromkeys(names) if name and name not in self.scenes]


class Dispatch(Routine):
    """An order's handler or the autopilot: the highest running scene's, or else the game's."""

    def __init__(self, handlers: dict[str, Routine], order: str = "") -> None:
        super().__init__(next(iter(handlers.values())).function)
        # By scene, with the game's own under "".
        self.order, self.handlers = order, handlers

    def call(self, world: World, extras: Mapping[type, object] = {}) -> Any:
        scope = world.scope
        for name, level in reversed(scope.levels.items()):
            if name in self.handlers and (level >= scope.running or not name):
                with scope.within(level, scope.running if name else 0):
                    return self.handlers[name].call(world, extras)
        if not self.order:
            return None
        scenes = " or ".join(map(repr, self.handlers))
        raise Refusal(f"{self.order} is for the scene {scenes}, which is not running")


def _depth(placed: tuple[int, Routine]) -> tuple[bool, bool, int]:
    """A transition, which is the engine's, goes over all."""
    level, draw = placed
    return draw.always, draw.always and is_engines_function(draw.function), level


def conductor_of(world: World) -> Conductor:
    if not isinstance(conductor := world.blueprint.conductor, Conductor):
        raise WorldError(NO_SCENES)
    return conductor
