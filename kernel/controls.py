"""The players' controls, folded from the orders of each tick."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import pack, unpack
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Order, ReleaseControls, SetControl
from tickwork.messages.protocol import ControlState

_AT_REST = ControlState(0.0, False, False)


class PlayerInput:
    """One player's controls on this tick."""

    def __init__(self, declared: Mapping[str, str]) -> None:
        self._declared = declared
        # Controls at rest are left out of both.
        self.levels: dict[str, float] = {}
        self.states: dict[str, ControlState] = {}

    def axis(self, name: str) -> float:
        """From -1 to 1. A tap too short to span a tick still moves it for one."""
        return self._state(name).value

    def held(self, name: str) -> bool:
        return self._state(name).value != 0

    def pressed(self, name: str) -> bool:
        """Whether it left its rest during this tick, however briefly."""
        return self._state(name).pressed

    def released(self, name: str) -> bool:
        return self._state(name).released

    def _state(self, name: str) -> ControlState:
        if name not in self._declared:
            raise WorldError(f"there is no control {name!r}. {suggest(name, self._declared)}")
        return self.states.get(name, _AT_REST)

    def begin_tick(self) -> None:
        if self.states:
            self.states = {
                name: ControlState(value, False, False) for name, value in self.levels.items()
            }

    def check(self, name: str, value: float) -> None:
        self._state(name)
        is_axis = self._declared[name] == "axis"
        if not (-1 <= value <= 1 if is_axis else value in (0, 1)):
            raise WorldError(f"{name!r} takes {'-1 to 1' if is_axis else '0 or 1'}, not {value}")

    def set(self, name: str, value: float) -> None:
        self.check(name, value)
        state, before = self._state(name), self.levels.get(name, 0.0)
        if value:
            self.levels[name] = float(value)
            self.states[name] = ControlState(
                float(value), state.pressed or not before, state.released
            )
        elif before:
            del self.levels[name]
            tapped = self._declared[name] == "axis" and state.pressed
            self.states[name] = ControlState(before if tapped else 0.0, state.pressed, True)

    def release(self) -> None:
        self.states = {
            name: ControlState(0.0, False, True)
            for name, state in self.states.items()
            if not state.pressed
        }
        self.levels = {}


class Controls:
    """`world.input[player]`, with players counted from 0."""

    def __init__(self, players: int, declared: Mapping[str, str]) -> None:
        self._declared = declared
        self._players = [PlayerInput(declared) for _ in range(players)]

    def __len__(self) -> int:
        return len(self._players)

    def __getitem__(self, player: int) -> PlayerInput:
        if not 0 <= player < len(self._players):
            raise WorldError(f"there is no player {player}: they run from 0 to {len(self) - 1}")
        return self._players[player]

    def __iter__(self) -> Iterator[PlayerInput]:
        return iter(self._players)

    def begin_tick(self) -> None:
        for player in self._players:
            player.begin_tick()

    def apply(self, order: SetControl | ReleaseControls) -> None:
        if isinstance(order, SetControl):
            self[order.player].set(order.name, order.value)
        else:
            self[order.player].release()

    def preview(self, orders: Iterable[Order]) -> list[dict[str, ControlState]]:
        """What the next tick's systems will see, if it has these orders."""
        if not orders and not any(player.states for player in self._players):
            return [{}] * len(self._players)
        ahead = Controls(len(self), self._declared)
        ahead.load(self.save())
        ahead.begin_tick()
        for order in orders:
            if isinstance(order, SetControl | ReleaseControls):
                with suppress(WorldError):
                    ahead.apply(order)
        return [player.states for player in ahead._players]

    def save(self) -> bytes:
        return pack([(sorted(p.levels.items()), sorted(p.states.items())) for p in self._players])

    def load(self, data: bytes) -> None:
        saved = unpack(data)
        for number, player in enumerate(self._players):
            levels, states = saved[number] if number < len(saved) else ((), ())
            player.levels = dict(levels)
            player.states = {name: ControlState(*state) for name, state in states}
