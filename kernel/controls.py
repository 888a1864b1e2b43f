"""The players' input, folded from the orders of each tick."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec import convert
from msgspec.structs import replace

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import pack, unpack
from tickwork.messages import controls, orders
from tickwork.messages.controls import NO_EXTRAS, ControlState, Extras, Pointer, Press, Touch
from tickwork.messages.errors import suggest
from tickwork.messages.keys import EDITING_KEYS
from tickwork.messages.window import COORDINATE_MAX, TEXT_LENGTH_MAX

if TYPE_CHECKING:
    from tickwork.kernel.world import World

_AT_REST = ControlState(0.0, False, False)


class PlayerInput:
    """One player's input on this tick."""

    def __init__(self, world: "World", extras: Extras) -> None:
        self._world, self._declared = world, world.blueprint.controls
        # Controls at rest are left out of both.
        self.levels: dict[str, float] = {}
        self.states: dict[str, ControlState] = {}
        self.extras = extras

    def axis(self, name: str) -> float:
        """From -1 to 1. A tap too short to span a tick still moves it for one."""
        return self._state(name).value

    def held(self, name: str) -> bool:
        """Whether it is away from its rest."""
        return self._state(name).value != 0

    def pressed(self, name: str) -> bool:
        """Whether it left its rest during this tick, however briefly."""
        return self._state(name).pressed

    def released(self, name: str) -> bool:
        """Whether it came back to its rest during this tick."""
        return self._state(name).released

    def repeated(
        self,
        name: str,
        delay: int = controls.REPEAT_DELAY_TICKS,
        every: int = controls.REPEAT_EVERY_TICKS,
    ) -> bool:
        """On a press and, while it is held, `delay` ticks later and then each `every`."""
        _check_ticks(delay=delay, every=every)
        return self.extras.repeats(name, self.held(name), self._world.tick, delay, every)

    def buffered(self, name: str, ticks: int) -> bool:
        """Whether a press in the last `ticks` ticks, this one included, is not yet consumed."""
        self._state(name)
        _check_ticks(ticks=ticks)
        return self.extras.buffers(name, self._world.tick, ticks)

    def consume(self, name: str) -> None:
        """Take its last press out of the buffer."""
        self._world.check_writable("consume a press")
        self._state(name)
        self.extras = self.extras.consuming(name)

    @property
    def pointer(self) -> Pointer:
        """Where the mouse is, and how far the wheel turned."""
        if self.extras.pointer is None:
            raise WorldError(controls.NO_POINTER)
        return self.extras.pointer

    @property
    def motion(self) -> tuple[float, float]:
        """How far the mouse went right and down on this tick, while the pointer was locked."""
        return self.extras.motion

    @property
    def touches(self) -> tuple[Touch, ...]:
        """In the order that they began, with those that ended on this tick."""
        return self.extras.touches if self.pointer else ()

    @property
    def typed(self) -> str:
        """The characters that were typed or pasted on this tick."""
        return self.extras.typed()

    def typed_key(self, key: str) -> bool:
        """Whether an editing key, such as "enter", was struck or repeated while typing."""
        if key not in EDITING_KEYS:
            raise WorldError(f"there is no editing key {key!r}. {suggest(key, EDITING_KEYS)}")
        return self.extras.typed_key(key)

    def edit(self, text: str, length_max: int = TEXT_LENGTH_MAX) -> str:
        """`text` after this tick's characters and backspaces."""
        # Here and not at the first keystroke, which a test may never make.
        if not isinstance(text, str):
            raise WorldError(f'the text to edit must be a string, such as "", not {text!r}')
        return self.extras.edited(text, length_max)

    def _state(self, name: str) -> ControlState:
        if name not in self._declared:
            raise WorldError(f"there is no control {name!r}. {suggest(name, self._declared)}")
        return self.states.get(name, _AT_REST)

    def begin_tick(self, tick: int) -> None:
        if self.states:
            self.states = {
                name: ControlState(value, False, False) for name, value in self.levels.items()
            }
        if self.extras is not NO_EXTRAS:
            self.extras = self.extras.on_tick(tick, self.levels)

    def check(self, name: str, value: float) -> None:
        self._state(name)
        is_axis = self._declared[name] == "axis"
        if not (-1 <= value <= 1 if is_axis else value in (0, 1)):
            raise WorldError(f"{name!r} takes {'-1 to 1' if is_axis else '0 or 1'}, not {value}")

    def apply(self, order: orders.DeviceOrder | orders.ConsumePress, tick: int) -> None:
        match order:
            case orders.SetControl():
                self._set(order.name, order.value, tick)
            case orders.ReleaseControls():
                self.states = {
                    name: ControlState(0.0, False, True)
                    for name, state in self.states.items()
                    if not state.pressed
                }
                self.levels, self.extras = {}, self.extras.released(tick)
            case orders.ConsumePress():
                self.consume(order.name)
            case orders.TypeText():
                if order.key:
                    self.typed_key(order.key)
                self.extras = self.extras.after(order)
            case _:
                numbers = (order.x, order.y, *(getattr(order, "screen", None) or ()))
                if self.pointer and not all(abs(each) <= COORDINATE_MAX for each in numbers):
                    raise WorldError(f"{numbers} must each be within {COORDINATE_MAX:g} of 0")
                self.extras = self.extras.after(order)

    def _set(self, name: str, value: float, tick: int) -> None:
        self.check(name, value)
        state, before = self._state(name), self.levels.get(name, 0.0)
        if value:
            self.levels[name] = float(value)
            self.states[name] = ControlState(
                float(value), state.pressed or not before, state.released
            )
            if value * before <= 0:  # an axis that swings across begins again
                self.extras = self.extras.with_press(name, Press(tick))
        elif before:
            del self.levels[name]
            tapped = self._declared[name] == "axis" and state.pressed
            self.states[name] = ControlState(before if tapped else 0.0, state.pressed, True)


def _check_ticks(**counts: int) -> None:
    for name, count in counts.items():
        if not 1 <= count <= controls.BUFFER_TICKS_MAX or count % 1:
            limit = controls.BUFFER_TICKS_MAX
            raise WorldError(f"{name} is a count of ticks from 1 to {limit}, not {count!r}")


class Controls:
    """`world.input[player]`, with players counted from 0."""

    def __init__(self, world: "World") -> None:
        self._world = world
        self._fresh = Extras(pointer=Pointer()) if world.blueprint.has_pointer else NO_EXTRAS
        self._players = [PlayerInput(world, self._fresh) for _ in range(world.blueprint.players)]

    def __len__(self) -> int:
        return len(self._players)

    def __getitem__(self, player: int) -> PlayerInput:
        if not 0 <= player < len(self._players):
            raise WorldError(f"there is no player {player}: they run from 0 to {len(self) - 1}")
        return self._players[player]

    def __iter__(self) -> Iterator[PlayerInput]:
        return iter(self._players)

    def begin_tick(self, tick: int) -> None:
        for player in self._players:
            player.begin_tick(tick)

    def apply(self, order: orders.InputOrder, tick: int) -> None:
        if isinstance(order, orders.SetBindings):
            for number, player in enumerate(self._players):
                own = controls.bindings_of(order.bindings, number)
                player.extras = replace(player.extras, bindings=own)
        else:
            self[order.player].apply(order, tick)

    def preview(self, given: Iterable[orders.Order]) -> controls.TickInput:
        """What the next tick's systems will see, if it has these orders."""
        if not given and not any(p.states or p.extras != NO_EXTRAS for p in self._players):
            return [{}] * len(self._players)
        ahead, tick = Controls(self._world), self._world.tick + 1
        for copy, player in zip(ahead, self, strict=True):
            copy.levels, copy.states, copy.extras = (
                {**player.levels},
                {**player.states},
                player.extras,
            )
        ahead.begin_tick(tick)
        for order in given:
            if isinstance(order, orders.InputOrder):
                with suppress(WorldError):
                    ahead.apply(order, tick)
        return ahead.current()

    def current(self) -> controls.TickInput:
        return [
            {**p.states} if p.extras == NO_EXTRAS else {**p.states, controls.EXTRAS: p.extras}
            for p in self._players
        ]

    def save(self) -> bytes:
        held = [(sorted(p.levels.items()), sorted(p.states.items())) for p in self._players]
        return pack(self.trimmed(held, ([], [])))

    def trimmed(self, by_player: list[Any], at_rest: object) -> list[Any]:
        """Without the online seats that are idle, so that gaining them changes no offline hash."""
        while len(by_player) > self._world.blueprint.local_players and by_player[-1] == at_rest:
            by_player.pop()
        return by_player

    def load(self, data: bytes) -> None:
        saved = unpack(data)
        for number, player in enumerate(self._players):
            levels, states = saved[number] if number < len(saved) else ((), ())
            player.levels = dict(levels)
            player.states = {name: ControlState(*state) for name, state in states}
            player.extras = self._fresh


class ExtrasRecord:
    """Some fields of every player's extras, and empty while unused. It loads after `Controls`."""

    def __init__(self, players: Controls, fields: Sequence[str]) -> None:
        self._players, self._fields = players, fields
        self._at_rest = self._used(players[0].extras)

    def save(self) -> bytes:
        used = [self._used(player.extras) for player in self._players]
        return pack(self._players.trimmed(used, self._at_rest)) if any(used) else b""

    def _used(self, extras: Extras) -> dict[str, Any]:
        return {f: v for f in self._fields if (v := getattr(extras, f)) != getattr(NO_EXTRAS, f)}

    def load(self, data: bytes) -> None:
        for player, used in zip(self._players, unpack(data) if data else (), strict=False):
            saved = convert(used, Extras)
            values: dict[str, Any] = {f: getattr(saved, f) for f in self._fields if f in used}
            if player.extras.pointer is None:  # the game no longer asks for it
                values.pop("pointer", None)
            player.extras = replace(player.extras, **values)
