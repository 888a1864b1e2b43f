"""What a world knows of its levels. It has none of this until it asks for one."""

from dataclasses import dataclass

from tickwork.kernel.component import State
from tickwork.kernel.declared import Event
from tickwork.kernel.world import World


@dataclass(frozen=True)
class LevelAsked:
    # Empty to have no level.
    name: str
    # Plain data, packed.
    args: bytes
    # The number of the visit to a scene that it goes with. The game's is 0.
    visit: int
    # It is activated as this tick ends, or if its scene is frozen then, as that thaws.
    due: int


class LevelsInPlay(State):
    _SEALED = "levels change by the orders in tw.levels"

    active: LevelAsked | None = None
    pending: LevelAsked | None = None
    # Whether any was ever asked for.
    begun: bool = False


class Entered(Event):
    """A level has become the active one."""

    NAME = "tw:level_entered"
    name: str


class Failed(Event):
    """`reason` is "missing", "invalid", "refused" or "full"."""

    NAME = "tw:level_failed"
    name: str
    reason: str


class Cancelled(Event):
    """`reason` is "cancelled", "superseded" or "scene_ended"."""

    NAME = "tw:level_cancelled"
    name: str
    reason: str


_NONE_YET = LevelsInPlay()


def in_play(world: World) -> LevelsInPlay:
    """To read. Unlike `world[LevelsInPlay]`, this adds no state, and has none checked again."""
    found: LevelsInPlay = world.states.objects.get(LevelsInPlay, _NONE_YET)
    return found
