"""What a test may ask of the game that it plays."""

from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.screen import Screen, Viewer
from tickwork.hosts.outside.kept import Settings
from tickwork.hosts.playtest.errors import runs_game
from tickwork.hosts.ticking.coalescing import Move
from tickwork.hosts.ticking.session import SCRIPT, Session
from tickwork.hosts.turns.motion import hovering
from tickwork.kernel import declared
from tickwork.kernel.component import State
from tickwork.kernel.plain import from_plain
from tickwork.kernel.systems.typed.converting import typed_events
from tickwork.kernel.world import World
from tickwork.messages.drawing import AnyShape, Text
from tickwork.messages.menus import Edit, Edits, Menu
from tickwork.messages.orders import SOUND_EVENT, Event
from tickwork.messages.protocol import Drawing

if TYPE_CHECKING:
    from tickwork.hosts.playtest.photograph import Photographer

E = TypeVar("E", bound=declared.Event)
S = TypeVar("S", bound=State)
_SHOWN_LENGTH_MAX = 300


class Heard:
    """The events so far, and those of each name."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.by_name: dict[str, list[Event]] = {}

    def add(self, events: Sequence[Event]) -> None:
        self.events += events
        for event in events:
            self.by_name.setdefault(event.name, []).append(event)


class Observed:
    def __init__(self, session: Session, settings: Settings | None) -> None:
        self._session, self._simulation = session, session.simulation
        self._heard = Heard()
        # What the draw functions are told. It does not keep a test from stepping.
        self.paused = False
        # By player, the values of widgets that have no order, as a viewer would hold them.
        self._entered: dict[int, dict[str, Edit]] = {}
        self._viewers: dict[int, Viewer] = defaultdict(Viewer)
        # While a turn-based game waits, the motion that only the draw functions see.
        self._motion: list[Move] | None = None
        # Its own, since tests share a game and draw functions assign to them.
        defaults = self.game.settings
        self.settings: Any = settings or (defaults and type(defaults)())

    @property
    def game(self) -> Game:
        """The game that is being played."""
        return self._simulation.game

    @property
    def world(self) -> World:
        """It can be read and changed by hand between ticks."""
        return self._simulation.world

    @property
    def tick(self) -> int:
        """The world's tick."""
        return self.world.tick

    @overload
    def __getitem__(self, state: type[S]) -> S: ...
    @overload
    def __getitem__(self, state: str) -> Any: ...
    def __getitem__(self, state: Any) -> Any:
        """A state, by its class or, for a game that was loaded from its files, by name.

        "game" and "state" give a copy of Lua's table, which is empty before the first tick.
        """
        if state in ("game", "state") and self.game.lua_scene:
            from tickwork.services.script.reading import read_store

            store = self.world.stores.get(SCRIPT)
            root = read_store(store.tables, self.world.entity) if store else None
            return _as_dicts((root or {}).get(state) or {}, {})
        return self.world[self.game.type_named(state, State) if isinstance(state, str) else state]

    @overload
    def events(self, kind: str, *, after: int = 0) -> list[dict[str, Any]]: ...
    @overload
    def events(self, kind: type[E], *, after: int = 0) -> list[E]: ...
    def events(self, kind: Any, *, after: int = 0) -> list[Any]:
        """Each such event so far, or of the ticks since tick `after`."""
        named = self._heard.by_name.get(declared.event_name(kind), [])
        found = [event.data for event in named if event.tick > after]
        if isinstance(kind, str):
            return [from_plain(data, self.world) for data in found]
        return typed_events(found, kind, self.world)

    def sounds(self, *, after: int = 0) -> list[str | float]:
        """The name of each sound that was played, and the hertz of each beep."""
        played = self.events(SOUND_EVENT, after=after)
        # The same event tells of changes to loops and buses, which have neither.
        return [heard for sound in played if (heard := sound.get("name") or sound.get("hertz"))]

    @runs_game
    def shapes(self, *, player: int = 0) -> list[AnyShape]:
        """What the draw functions, Lua's `render` and the menus draw now."""
        screen, scripted = self._draw(player)
        shapes = scripted.shapes
        if menus := screen.menus + scripted.menus:
            from tickwork.hosts.menus.desk import Desk

            desk = Desk(self._simulation, self._session.inbox, deque())
            desk.edits.values |= self._entered.get(player, {})
            shapes = shapes + desk.show(menus, self.game.size, self.paused)
        shapes = screen.around(shapes + scripted.front, scripted.scenes)
        if console := self._viewers[player].console:
            console.settle(screen)
        return shapes

    @runs_game
    def texts(self, *, player: int = 0) -> list[str]:
        """Each text that is drawn now, in order."""
        return [shape.text for shape in self.shapes(player=player) if isinstance(shape, Text)]

    @runs_game
    def screenshot(self, path: str | Path, *, player: int = 0) -> Path:
        """Write a PNG of this tick, drawn by the real renderer."""
        with closing(self.photographer(player)) as photographer:
            photographer.write(self.shapes(player=player), Path(path))
        return Path(path)

    def photographer(self, player: int) -> "Photographer":
        from tickwork.hosts.playtest.photograph import Photographer  # loads the GPU's libraries

        return Photographer(self._simulation, player)

    def __repr__(self) -> str:
        states = [repr(self.world[kind]) for kind in self.game.named(State).values()]
        lines = [f"Playtest of {self.game.name} at tick {self.tick}", *states]
        if names := [event.name for event in self._heard.events[-8:]]:
            lines.append(f"last events: {', '.join(names)}")
        cut = _SHOWN_LENGTH_MAX
        return "\n  ".join(line[:cut] + "..." * (len(line) > cut) for line in lines)

    def _menus(self, player: int, edits: Edits) -> list[Menu]:
        screen, scripted = self._draw(player, edits)
        return screen.menus + scripted.menus

    def _draw(self, player: int, edits: Edits | None = None) -> tuple[Screen, Drawing]:
        with self.game.default_settings(), hovering(self.world, self._motion):
            self.game.settings = self.settings
            viewer, lockstep = self._viewers[player], self._session.lockstep
            screen = self.game.screen(self.world, player, self.paused, None, edits, viewer)
            return screen, lockstep.drawing(self.paused, None, edits, player, viewer.net)


def _as_dicts(value: Any, made: dict[int, dict[Any, Any]]) -> Any:
    """Lua's tables are equal only to themselves, and may hold each other."""
    if not isinstance(value, dict):
        return value
    if id(value) not in made:
        copy = made[id(value)] = {}
        copy.update({key: _as_dicts(item, made) for key, item in value.items()})
    return made[id(value)]
