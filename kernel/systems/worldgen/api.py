"""`tw.worldgen`: scrolling worlds made of frames."""

from collections.abc import Sequence
from typing import Any, get_args

from tickwork.content.worldgen.definitions import Frame, Level
from tickwork.content.worldgen.library import Library, Problem
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.worldgen.components import WorldGen
from tickwork.kernel.systems.worldgen.events import (
    AnyEvent,
    Enemy,
    FrameEnd,
    FrameStart,
    Layer,
    LevelEnd,
    Obstacle,
)
from tickwork.kernel.systems.worldgen.starting import library, prepared
from tickwork.kernel.world import World

__all__ = [
    "AnyEvent", "Enemy", "Frame", "FrameEnd", "FrameStart", "Layer", "Level", "LevelEnd", "Library",
    "Obstacle", "Problem", "WorldGen", "events", "library", "start",
]  # fmt: skip


def start(
    world: World,
    level: str | Level | None = None,
    *,
    frames: Sequence[str | Frame] | None = None,
    endless: bool = False,
    difficulty: float | None = None,
    speed: float = 200.0,
    seed: int | None = None,
    view_width: float | None = None,
) -> Entity:
    """Spawn a generator for a level, by UUID or name, or with none for an endless run.

    `frames` stands in for a level: they come in order, or with `endless` are drawn from.
    `difficulty` is where an endless run starts: by default the level's target, or 1. The seed
    comes from the world's, and `view_width` is the game's. Destroy the entity to stop it.
    """
    key = level.uuid if isinstance(level, Level) else level
    given = [frames] if isinstance(frames, str | Frame) else frames
    uuids: Any = None if given is None else [getattr(each, "uuid", each) for each in given]
    return world.spawn(prepared(world, key, uuids, endless, difficulty, speed, seed, view_width))


def events(world: World) -> list[AnyEvent]:
    """Those of all five kinds, as `world.events` gives them, in each generator's own order."""
    found = [event for kind in get_args(AnyEvent) for event in world.events(kind)]
    return sorted(found, key=lambda event: (event.generator.id, event.serial))
