"""The shared fields of states, the shared random streams, and a player's own input, as blobs."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

import msgpack
import numpy as np
from msgspec import structs

from tickwork.hosts.net.authority.census import Census
from tickwork.hosts.net.authority.plan import Plan
from tickwork.hosts.net.authority.wire import STREAMS, decoded
from tickwork.kernel.component import State
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.plain import pack
from tickwork.kernel.systems.scenes.stack import SceneStack
from tickwork.kernel.systems.typed.exact import Reader, Writer
from tickwork.kernel.world import World
from tickwork.messages.controls import ControlState, Extras
from tickwork.messages.errors import ProtocolError
from tickwork.messages.player_input import PlayerInput


class _Input(NamedTuple):
    levels: dict[str, float]
    states: dict[str, ControlState]
    extras: Extras


class _Named:
    """The saved form of some entities, which is packed with each member's own labels."""

    def __init__(self, saved: list[Any]) -> None:
        self.saved = saved


class _Marking(Writer):
    names_any = False

    def write(self, value: Any, depth: int) -> Any:
        saved = super().write(value, depth)
        if isinstance(value, Entity | Entities) and saved[0] != "again":
            self.names_any = True
            return _Named(saved)
        return saved


class SharedStates:
    """Taken once for all the members that are sent a tick."""

    def __init__(self, plan: Plan, census: Census) -> None:
        self._census = census
        self._common: dict[str, bytes] = {}
        if census.world.blueprint.shared_streams:
            self._common[STREAMS] = _streams_blob(census.world)
        self._naming: dict[str, Any] = {}
        self._by_player: dict[str, Any] = {}
        for kind, state in sorted(census.world.states.objects.items(), key=_name_of):
            for name in _field_names(kind):
                key, audience = f"{kind.__name__}.{name}", plan.audience(kind, name)
                if audience == "owner":
                    self._by_player[key] = getattr(state, name)
                elif audience == "all":
                    self._add(key, _without_secrets(state, name))

    def blobs(self, player: int | None, labels: np.ndarray) -> dict[str, bytes]:
        blobs = self._common | {k: self._packed(saved, labels) for k, saved in self._naming.items()}
        for key, value in self._by_player.items() if player is not None else ():
            saved = _Marking(self._census.world).write(_share_of(value, player), 0)
            blobs[key] = self._packed(saved, labels)
        return blobs

    def _add(self, key: str, value: Any) -> None:
        writer = _Marking(self._census.world)
        saved = writer.write(value, 0)
        if writer.names_any:
            self._naming[key] = saved
        else:
            self._common[key] = self._packed(saved, self._census.ids)

    def _packed(self, saved: Any, labels: np.ndarray) -> bytes:
        def labelled(named: _Named) -> Any:
            tag, ids, *kind = named.saved
            if tag == "entities":
                found = labels.take(self._census.places(np.frombuffer(ids, np.int64)))
                return [tag, np.sort(found[found != 0]).tobytes()]
            label = int(labels[self._census.place(ids)])
            return [tag, label, *kind] if label else None

        return bytes(msgpack.packb(saved, default=labelled, unicode_errors="surrogatepass"))


def _name_of(pair: tuple[type, Any]) -> str:
    return pair[0].__name__


def _field_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]


def _without_secrets(state: State, name: str) -> Any:
    """A scene keeps the events that it has not read, and how many there have been."""
    if isinstance(state, SceneStack) and name == "entries":
        return [replace(entry, hears_from=0, unread=b"") for entry in state.entries]
    return getattr(state, name)


def _share_of(value: Any, player: int | None) -> Any:
    if isinstance(value, dict):
        return {player: value[player]} if player in value else {}
    return [item if place == player else None for place, item in enumerate(value)]


def write_states(world: World, plan: Plan, blobs: dict[str, bytes]) -> None:
    """Give the world these fields, and the defaults of all others."""
    states = {kind: kind() for kind in plan.game.named(State).values()}
    for key, data in blobs.items():
        owner, _, name = key.rpartition(".")
        kind = plan.game.type_named(owner, State)
        if name not in _field_names(kind) or plan.audience(kind, name) == "none":
            raise ProtocolError(f"a view has {key!r:.80}, which the game never shares")
        if kind not in states:
            states[kind] = kind()
        saved = msgpack.unpackb(data, unicode_errors="surrogatepass")
        vars(states[kind])[name] = Reader(world).read(saved)
    world.states.objects = states


def _streams_blob(world: World) -> bytes:
    streams, names = world.streams, sorted(world.blueprint.shared_streams)
    return pack({name: (streams.key_of(name), streams.positions.get(name, 0)) for name in names})


def write_streams(world: World, blob: bytes | None) -> None:
    told = decoded(blob, dict[str, tuple[int, int]]) if blob else {}
    for name, (key, position) in told.items():
        if name not in world.blueprint.shared_streams or key < 0 or not 0 <= position < 2**63:
            raise ProtocolError(f"a view has the stream {name!r:.80} as the game never shares it")
    world.streams.told_keys = {name: key for name, (key, _) in told.items()}
    world.streams.positions = {name: position for name, (_, position) in told.items() if position}


def input_blob(own: PlayerInput) -> bytes:
    return pack((own.levels, own.states, structs.replace(own.extras, bindings=None)))


def write_input(own: PlayerInput, blob: bytes, bindings: Any) -> None:
    levels, states, extras = decoded(blob, _Input)
    for name, value in (*levels.items(), *((name, each.value) for name, each in states.items())):
        own.check(name, value)
    own.levels, own.states, own.extras = levels, states, structs.replace(extras, bindings=bindings)
