"""What Lua asks of Python. A request crosses only as far as its script looks."""

from typing import Any

from tickwork.messages.drawing import pack_color
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Ref
from tickwork.messages.protocol import (
    ORDERS_PER_MESSAGE_MAX,
    FindEntities,
    LendIds,
    ReadEntity,
    ReadState,
    TickRequest,
)
from tickwork.messages.service import Host


class Answers:
    """`msgpack.ask` in Lua calls these methods by name, with plain data each way."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.request = TickRequest()

    def entity(self, entity: Ref) -> Any:
        return self._host.ask(ReadEntity(entity.id))

    def find(self, components: list[str]) -> Any:
        return self._host.ask(FindEntities(components))

    def state(self, name: str) -> dict[str, Any]:
        values = self._host.ask(ReadState(name))
        is_dict = {field: isinstance(value, dict) for field, value in values.items()}
        return {"values": values, "is_dict": is_dict}

    def ids(self, needed: int, wanted: int) -> Any:
        if needed <= len(self.request.ids):
            return self.request.ids
        return self._host.ask(LendIds(min(wanted, ORDERS_PER_MESSAGE_MAX)))

    def input(self) -> Any:
        return self.request.input

    def stream(self) -> list[int]:
        return [self.request.stream_key, self.request.stream_position]

    def color(self, color: object) -> dict[str, Any]:
        try:
            return {"color": pack_color(color)}
        except ValueError as error:
            return {"problem": str(error)}

    def suggest(self, name: object, known: list[str]) -> str:
        return suggest(name, known)
