"""`Plugin`: a part of a game, which a game or another plug-in takes in."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tickwork.kernel.blueprint import Blueprint, Function, Routine
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.content.animations.declared import Declared, Mode
    from tickwork.hosts.saves.editing import SavedWorld

Migration = Callable[["SavedWorld"], None]


class Plugin(Blueprint):
    """Systems, draw functions and types that a game takes in with `use`."""

    def __init__(self) -> None:
        super().__init__()
        self.draws: list[Routine] = []
        self.pilot: Routine | None = None
        self.migrations: list[tuple[int, Migration]] = []
        self.declared_clips: list[Declared] = []
        # The globals of the modules whose classes belong to the game.
        self.namespaces = [callers_globals()]

    def draw(self, function: Function) -> Function:
        """Decorate a function that draws on a `tw.Screen`. It can read the world, not change it."""
        self.draws.append(Routine(function))
        return function

    def autopilot(self, function: Function) -> Function:
        """Decorate a function that plays: given `player: int`, it returns control to value."""
        self.pilot = Routine(function)
        return function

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

    def use(self, plugin: "Plugin") -> None:
        """Take in what `plugin` has now. Whatever arrives twice still runs once."""
        pairs = [(self.phases[phase], systems) for phase, systems in plugin.phases.items()]
        for ours, theirs in (*pairs, (self.starts, plugin.starts), (self.draws, plugin.draws)):
            ours += [routine for routine in theirs if routine not in ours]
        self.migrations += [each for each in plugin.migrations if each not in self.migrations]
        self.declared_clips += [c for c in plugin.declared_clips if c not in self.declared_clips]
        self.namespaces += plugin.namespaces
        for kind, handler in plugin.handlers.values():
            self.handle(kind, handler)
        self.pilot = plugin.pilot or self.pilot
        self.declare(*plugin.types.values())


def callers_globals() -> dict[str, Any]:
    """Those of the nearest caller that is not one of the hosts' own modules."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals["__name__"].startswith(f"{__package__}."):
        frame = frame.f_back
    return frame.f_globals
