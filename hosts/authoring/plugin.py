"""`Plugin`: a part of a game, which a game or another plug-in takes in."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, overload

from tickwork.hosts.authoring.scheduled import Scheduled
from tickwork.hosts.authoring.sharing import Sharing
from tickwork.hosts.authoring.spaced import Spaced
from tickwork.hosts.levels.declaring import Leveled
from tickwork.hosts.outside.declaring import Outward
from tickwork.kernel.systems.routines import Function, Routine
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.content.animations.declared import Declared, Mode
    from tickwork.hosts.saves.editing import SavedWorld
    from tickwork.kernel.systems.prefabs.prefab import Prefab
    from tickwork.kernel.systems.worlds.schema import Schema
    from tickwork.kernel.world import World

Migration = Callable[["SavedWorld"], None]


class Plugin(Leveled, Outward, Sharing, Spaced, Scheduled):
    """Systems, draw functions and types that a game takes in with `use`."""

    # Only a `tw.Scene` has one.
    scene_name = ""

    def __init__(self) -> None:
        super().__init__()
        self.draws: list[Routine] = []
        self.pilot: Routine | None = None
        self.waiting: list[Routine] = []
        self.invariants: list[Routine] = []
        self.growing: set[str] = set()
        self.vets: list[Routine] = []
        self.scenes: dict[str, Plugin] = {}
        self.transitions: dict[str, Callable[..., Any]] = {}
        self.migrations: list[tuple[int, Migration]] = []
        self.declared_clips: list[Declared] = []
        self.declared_prefabs: list[tuple[str, Prefab]] = []
        self.world_schemas: dict[str, Schema] = {}
        # The globals of the modules whose classes belong to the game.
        self.namespaces = [callers_globals()]

    @overload
    def draw(self, function: Function) -> Function: ...
    @overload
    def draw(self, *, always: bool = False) -> Callable[[Function], Function]: ...
    def draw(self, function: Any = None, *, always: bool = False) -> Any:
        """Decorate a function that draws on a `tw.Screen`. It can read the world, not change it.

        With `always`, it draws over every scene, and none hides it.
        """
        if function is None:
            return partial(self.draw, always=always)
        self.draws.append(routine := Routine(function))
        routine.always = always
        return function

    def transition(self, function: Function) -> Function:
        """Decorate a function that draws a transition between scenes, over all else.

        Beside a `tw.Screen` it may take `progress`, `cover`, `color` and `direction`.
        """
        self.transitions[function.__name__] = function
        return function

    def autopilot(self, function: Function) -> Function:
        """Decorate a function that plays: given `player: int`, it returns control to value."""
        self.pilot = Routine(function)
        return function

    def vet(self, function: Function) -> Function:
        """Decorate a function that may raise `tw.Refusal` at a player's order to the rules.

        It hears the orders that its parameter names, such as `tw.rules.Use`, and only reads.
        """
        self.vets.append(Routine(function))
        return function

    def waits(self, function: Function) -> Function:
        """Decorate a function that says whether the world waits for an order. It only reads.

        No tick runs while all such functions are true.
        """
        self.waiting.append(Routine(function))
        return function

    def invariant(self, function: Function) -> Function:
        """Decorate a function that asserts, or returns False, if the world is wrong. It only reads.

        Playtests, `synctest` and `soak` call it after each tick. A run never does.
        """
        self.invariants.append(Routine(function))
        return function

    def may_grow(self, *parts: type | str) -> None:
        """Tell `tickwork soak` that these grow without end by design, and are no leak.

        Each is a component, a state, "State.field", a module's variable, or "script" for Lua's.
        """
        self.growing |= {part if isinstance(part, str) else part.__name__ for part in parts}

    def migration(self, version: int) -> Callable[[Migration], Migration]:
        """Decorate a function that turns a `tw.SavedWorld` of `version` into one of the next."""
        if type(version) is not int:
            raise ContentError(
                "a migration names the version that it starts from: @game.migration(1)"
            )

        def add(function: Migration) -> Migration:
            self.migrations.append((version, function))
            return function

        return add

    def clip(
        self,
        name: str,
        frames: Sequence[str] | None = None,
        *,
        rate: float | None = None,
        durations: Sequence[float] | None = None,
        mode: "Mode | None" = None,
        repeats: int | None = None,
        seconds: float | None = None,
        tracks: Mapping[str, Any] | None = None,
        events: Sequence[Mapping[str, Any]] | None = None,
    ) -> None:
        """Declare an animation, or add to a sheet's tag such as "hero#run". Times are seconds."""
        from tickwork.content.animations.declared import declare

        settings: dict[str, Any] = {"frames": frames, "tracks": tracks, "events": events}
        settings |= {"rate": rate, "durations": durations, "seconds": seconds}
        settings |= {"mode": mode, "repeats": repeats}
        caller = sys._getframe(1)
        table = {setting: value for setting, value in settings.items() if value is not None}
        source = f"{caller.f_code.co_filename}:{caller.f_lineno}"
        self.declared_clips.append(declare(name, table, source))

    def prefab(self, name: str, prefab: "Prefab") -> "Prefab":
        """Make a prefab known by name to files, maps, orders and scripts. Returns it."""
        self.declared_prefabs.append((name, prefab))
        return prefab

    def world_schema(self, schema: "Schema") -> "Schema":
        """Check and spawn by this the world files that give its name. Returns it."""
        if not schema.name:
            raise ContentError("a schema of world files needs a name, for them to give")
        if self.world_schemas.setdefault(schema.name, schema) is not schema:
            raise ContentError(f"two schemas are named {schema.name!r}. Rename one.")
        self.declare(*(part.type for part in schema.parts.values() if part.spawned))
        return schema

    def use(self, *plugins: "Plugin") -> None:
        """Take in what each has now, in order. Whatever arrives twice still runs once."""
        for plugin in plugins:
            self._take(plugin)

    def _take(self, plugin: "Plugin") -> None:
        if plugin.scene_name:
            self._add_scene(plugin)
            return
        pairs = [(self.phases[phase], systems) for phase, systems in plugin.phases.items()]
        pairs += (self.waiting, plugin.waiting), (self.invariants, plugin.invariants)
        for ours, theirs in (*pairs, (self.starts, plugin.starts), (self.draws, plugin.draws)):
            ours += [routine for routine in theirs if routine not in ours]
        for kind, handler in plugin.handlers.values():
            self.handle(kind, handler)
        self.pilot = plugin.pilot or self.pilot
        self.take_common(plugin)

    def take_common(self, plugin: "Plugin") -> None:
        """Take in what holds for a whole game, whatever scene it is in."""
        self.vets += [each for each in plugin.vets if each not in self.vets]
        self.migrations += [each for each in plugin.migrations if each not in self.migrations]
        self.declared_clips += [c for c in plugin.declared_clips if c not in self.declared_clips]
        known = {(name, id(prefab)) for name, prefab in self.declared_prefabs}
        self.declared_prefabs += [
            p for p in plugin.declared_prefabs if (p[0], id(p[1])) not in known
        ]
        self.namespaces += [n for n in plugin.namespaces if id(n) not in map(id, self.namespaces)]
        self.transitions |= plugin.transitions
        self.growing |= plugin.growing
        for schema in plugin.world_schemas.values():
            self.world_schema(schema)
        self.level_code.take(plugin.level_code)
        self.space.take(plugin.space)
        self.shares.take(plugin.shares)
        self.shared_streams |= plugin.shared_streams
        for scene in plugin.scenes.values():
            self._add_scene(scene)
        for bridge in plugin.bridges.values():
            self.add_bridge(bridge)
        self.declare(*plugin.types.values())

    def _add_scene(self, scene: "Plugin") -> None:
        """Its functions are taken in when a world is made, so they may be declared later."""
        name = scene.scene_name
        if name not in self.scenes:
            self.scenes[name] = scene
            self.take_common(scene)
        elif self.scenes[name] is not scene:
            raise ContentError(f"two scenes are named {name!r}. Rename one.")

    def shown(self, world: "World") -> Iterable[Routine]:
        """The draw functions that this world's scenes leave in sight, from the back."""
        return self.conductor.shown(world, self.draws) if self.conductor else self.draws


def callers_globals() -> dict[str, Any]:
    """Those of the nearest caller that is not one of the hosts' own modules."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals["__name__"].startswith("tickwork.hosts."):
        frame = frame.f_back
    return frame.f_globals
