"""Lua's side of a game's orders, events and profile. The host checks values as it does Python's."""

from functools import lru_cache
from typing import Any, Literal

from msgspec.msgpack import Decoder, Encoder

from tickwork.messages.errors import ProtocolError, WorldError
from tickwork.messages.game import GameInfo
from tickwork.messages.orders import Call, Fields, decode_ref, encode_ref
from tickwork.messages.protocol import Conform, ReadClock, ReadProfile
from tickwork.messages.service import Host
from tickwork.messages.window import TEXT_LENGTH_MAX

What = Literal["order", "event", "setting", "profile"]
_REMEMBERED_MAX, _REMEMBERED_BYTES_MAX = 4096, 1024
_pack, _unpack = Encoder(enc_hook=encode_ref).encode, Decoder(ext_hook=decode_ref).decode


class Answering:
    def answer(self, method: str, *arguments: Any) -> dict[str, Any]:
        """What declared.lua asks. A problem becomes an error at the script's line."""
        try:
            return {"value": getattr(self, method)(*arguments)}
        except (ProtocolError, WorldError) as error:
            return {"problem": str(error)}


class Declared(Answering):
    def __init__(self, game: GameInfo, host: Host) -> None:
        self._game, self._host = game, host
        # A menu makes the same orders on every pass, and the answer follows from the content alone.
        self._remembered = lru_cache(_REMEMBERED_MAX)(self._ask_conform)
        self.begin([])

    def begin(self, calls: list[Call]) -> None:
        self._calls = calls
        self.refusals: dict[int, str] = {}

    def calls(self) -> list[Fields]:
        return [{"name": c.name, "fields": c.fields, "player": c.player} for c in self._calls]

    def refuse(self, index: int, reason: str) -> None:
        self.refusals[index] = reason[:TEXT_LENGTH_MAX]

    def viewers_seconds(self, since: int | None = None, at_most: float | None = None) -> Any:
        return self._host.ask(ReadClock(since, at_most))

    def conform(self, what: What, name: str, value: Any = None) -> Any:
        packed = _pack(value)
        ask = self._remembered if len(packed) <= _REMEMBERED_BYTES_MAX else self._ask_conform
        return ask(what, name, packed)

    def packed(self, what: What, name: str, value: Any = None) -> bytes:
        """For an order. Through Lua's tables, it would lose its nils and its empty dicts."""
        return _pack(self.conform(what, name, value))

    def state_change(self, name: str, fields: Any) -> Fields:
        """The fields packed for an order, and as the state will hold them."""
        answer = self._host.ask(Conform("state", name, fields))
        return {"packed": _pack(answer["given"]), "held": answer["held"]}

    def profile(self, field: str) -> Any:
        return self._host.ask(ReadProfile(field))

    def first_field(self, order: str) -> str:
        if not self._game.orders[order]:
            raise WorldError(f"the order {order} has no fields, so it cannot take a value")
        return next(iter(self._game.orders[order]))

    def _ask_conform(self, what: What, name: str, packed: bytes) -> Any:
        return self._host.ask(Conform(what, name, _unpack(packed)))
