"""The scene stack as the world holds it, and the tags that say which scene owns an entity."""

from dataclasses import dataclass, field
from typing import Any

from tickwork.kernel.component import Component, ComponentType, State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.scope import LEVELS
from tickwork.kernel.systems.scenes.transitions import SceneTransition
from tickwork.kernel.world import World

NO_SCENES = 'this game has no scenes. Make one at the top level of a file: tw.Scene("play").'
# By place and not by name, so that a save's tables mean the same whatever scenes the game gains.
TAGS: list[Any] = [
    ComponentType(f"InScene{level}", (Component,), {"_LEVEL": level, "__module__": __name__})
    for level in range(1, LEVELS)
]


@dataclass
class SceneEntry:
    """One visit to a scene. The game itself is the entry with no name."""

    name: str = ""
    language: str = "python"
    args: dict[str, Any] = field(default_factory=dict)
    # Counts visits, so that a scene which begins again is told from what it was.
    number: int = 0
    # What it does to those below. One that was not pushed does neither.
    pushed: bool = False
    freezes: bool = False
    opaque: bool = False
    # The ticks at whose ends it froze, while it is frozen, and last thawed.
    frozen_at: int | None = None
    thawed_at: int = -1
    lost_ticks: int = 0
    # It reads no event numbered lower than this, but those that it had not read as it froze.
    hears_from: int = 0
    unread: bytes = b""


@dataclass
class SceneChange:
    # "push", "pop", "switch" or "clear".
    action: str
    # The scene that begins or, for a pop, the one to go back to.
    scene: str = ""
    # The scene that asked, which a pop or a switch ends.
    by: str = ""
    args: dict[str, Any] = field(default_factory=dict)
    freezes: bool = False
    opaque: bool = False
    transition: SceneTransition | None = None

    def ends_from(self, names: list[str]) -> int:
        """The lowest level that it ends, of a stack of these. One past the top if it ends none."""
        asker, named = (names.index(n) if n in names else 0 for n in (self.by, self.scene))
        if self.action == "pop":
            return (named and named + 1 if self.scene else asker) or len(names)
        if self.action == "push":
            return len(names)
        top = max(len(names) - 1, 1)
        return 1 if self.action == "clear" else min(asker or top, named or top)


class SceneStack(State):
    _SEALED = "scenes change by the orders in tw.scenes"

    # From the bottom. An entry's index is its level.
    entries: list[SceneEntry] = [SceneEntry()]
    # Whether the first scene has been entered, and how many have been.
    begun: bool = False
    visits: int = 0
    # What lands at the end of this tick or, if `leaving`, halfway through the transition.
    changes: list[SceneChange] = []
    leaving: bool = False
    transition: SceneTransition | None = None
    transition_ticks: int = 0
    # By kind, what the scenes on the stack and on their way want kept loaded.
    assets: dict[str, list[str]] = {}

    def level_of(self, name: str) -> int:
        """0 for a scene that is not on the stack."""
        return next((level for level, entry in enumerate(self.entries) if entry.name == name), 0)


def stack_of(world: World) -> SceneStack:
    """To read. Unlike `world[SceneStack]`, this does not have the states checked again."""
    stack: SceneStack | None = world.states.objects.get(SceneStack)
    if stack is None and world.blueprint.conductor is None:
        raise WorldError(NO_SCENES)
    # A world saved before Lua's scenes were on the stack has none until it changes scene.
    return stack or SceneStack(begun=True)
