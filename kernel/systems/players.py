"""The players' input, folded from the orders of each tick."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

from msgspec import convert
from msgspec.structs import replace

from tickwork.kernel.errors import WorldError
from tickwork.kernel.ordering import Intake
from tickwork.kernel.plain import pack, unpack
from tickwork.kernel.snapshot import UNHASHED
from tickwork.kernel.world import World
from tickwork.messages import controls, orders
from tickwork.messages.controls import NO_EXTRAS, ControlState, Extras, Pointer, Press
from tickwork.messages.player_input import PlayerInput
from tickwork.messages.window import COORDINATE_MAX


def plug_in(world: World) -> None:
    world.input = players = Controls(world)
    world.on_tick.append(players.begin_tick)
    world.records |= {  # in the order of the hash
        "input": players,
        "events": world.records.pop("events"),
        "devices": ExtrasRecord(players, ("pointer", "touches", "strokes", "motion")),
        UNHASHED: ExtrasRecord(players, ("presses", "bindings")),
    }


def controls_of(world: World) -> "Controls":
    return cast(Controls, world.input)


def fold(world: World, order: orders.InputOrder, _: Intake) -> None:
    controls_of(world).apply(order, world.tick)


def _begin_tick(player: PlayerInput, tick: int) -> None:
    if player.states:
        player.states = {
            name: ControlState(value, False, False) for name, value in player.levels.items()
        }
    if player.extras is not NO_EXTRAS:
        player.extras = player.extras.on_tick(tick, player.levels)


def _apply(player: PlayerInput, order: orders.DeviceOrder | orders.ConsumePress, tick: int) -> None:
    match order:
        case orders.SetControl():
            _set(player, order.name, order.value, tick)
        case orders.ReleaseControls():
            player.states = {
                name: ControlState(0.0, False, True)
                for name, state in player.states.items()
                if not state.pressed
            }
            player.levels, player.extras = {}, player.extras.released(tick)
        case orders.ConsumePress():
            player.consume(order.name)
        case orders.TypeText():
            if order.key:
                player.typed_key(order.key)
            player.extras = player.extras.after(order)
        case _:
            numbers = (order.x, order.y, *(getattr(order, "screen", None) or ()))
            if player.pointer and not all(abs(each) <= COORDINATE_MAX for each in numbers):
                raise WorldError(f"{numbers} must each be within {COORDINATE_MAX:g} of 0")
            player.extras = player.extras.after(order)


def _set(player: PlayerInput, name: str, value: float, tick: int) -> None:
    player.check(name, value)
    state, before = player.state(name), player.levels.get(name, 0.0)
    if value:
        player.levels[name] = float(value)
        player.states[name] = ControlState(
            float(value), state.pressed or not before, state.released
        )
        if value * before <= 0:  # an axis that swings across begins again
            player.extras = player.extras.with_press(name, Press(tick))
    elif before:
        del player.levels[name]
        tapped = player.declared[name] == "axis" and state.pressed
        player.states[name] = ControlState(before if tapped else 0.0, state.pressed, True)


class Controls(Sequence[PlayerInput]):
    """`world.input[player]`, with players counted from 0."""

    def __init__(self, world: World) -> None:
        self._world, declared, count = world, world.blueprint.controls, world.blueprint.players
        self._fresh = Extras(pointer=Pointer()) if world.blueprint.has_pointer else NO_EXTRAS
        self._players = [PlayerInput(world, declared, self._fresh) for _ in range(count)]

    def __len__(self) -> int:
        return len(self._players)

    def __getitem__(self, player: int) -> PlayerInput:  # type: ignore[override]
        if not 0 <= player < len(self._players):
            raise WorldError(f"there is no player {player}: they run from 0 to {len(self) - 1}")
        return self._players[player]

    def __iter__(self) -> Iterator[PlayerInput]:
        return iter(self._players)

    def begin_tick(self, tick: int) -> None:
        for player in self._players:
            _begin_tick(player, tick)

    def apply(self, order: orders.InputOrder, tick: int) -> None:
        if isinstance(order, orders.SetBindings):
            for number, player in enumerate(self._players):
                own = controls.bindings_of(order.bindings, number)
                player.extras = replace(player.extras, bindings=own)
        else:
            _apply(self[order.player], order, tick)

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
