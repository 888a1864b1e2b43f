"""What Lua asks of Python. A request crosses only as far as its script looks."""

from collections.abc import Callable
from typing import Any

from tickwork.messages import controls
from tickwork.messages.controls import Extras, Pointer
from tickwork.messages.drawing import pack_color
from tickwork.messages.errors import ProtocolError, suggest
from tickwork.messages.game import Binding
from tickwork.messages.keys import EDITING_KEYS
from tickwork.messages.protocol import (
    ORDERS_PER_MESSAGE_MAX,
    Inquire,
    LendIds,
    ReadState,
    TickRequest,
)
from tickwork.messages.quality import LEVELS, Quality, changed
from tickwork.messages.service import Host
from tickwork.messages.window import TEXT_LENGTH_MAX


class Answers:
    """`msgpack.ask` in Lua calls these methods by name, with plain data each way."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.request = TickRequest()
        self.bindings: list[Binding] = []
        self.files: dict[str, str] = {}
        # Those of declared.py and viewing.py.
        self.declared: Callable[..., Any]
        self.viewing: Callable[..., Any]

    def state(self, name: str) -> Any:
        return self._host.ask(ReadState(name))

    def quality_problem(self, level: Any, changes: dict[str, Any]) -> str:
        if level not in LEVELS:
            return f"{level!r:.80} is no quality level. {suggest(str(level), LEVELS)}"
        try:
            changed(Quality(), changes or {})
        except ValueError as error:
            return str(error)
        return ""

    def inquire(self, name: str, fields: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"value": self._host.ask(Inquire(name, fields or {}))}
        except ProtocolError as error:
            return {"problem": str(error)}

    def kernel(self, program: dict[str, str], must_pick: bool) -> dict[str, str]:
        from tickwork.services.script.compiling import checked  # only a game with kernels pays

        return checked(self._host, self.files, program, must_pick)

    def ids(self, needed: int, wanted: int) -> Any:
        if needed <= len(self.request.ids):
            return self.request.ids
        return self._host.ask(LendIds(min(wanted, ORDERS_PER_MESSAGE_MAX)))

    def input(self) -> Any:
        return [
            {name: state for name, state in player.items() if name != controls.EXTRAS}
            for player in self.request.input
        ]

    def input_rules(self) -> dict[str, Any]:
        return {
            "ticks_max": controls.BUFFER_TICKS_MAX,
            "delay": controls.REPEAT_DELAY_TICKS,
            "every": controls.REPEAT_EVERY_TICKS,
            "slots_max": controls.SLOTS_MAX,
            "length_max": TEXT_LENGTH_MAX,
            "editing_keys": dict.fromkeys(EDITING_KEYS, True),
            "mode": controls.INPUT_MODE,
            "pointer_lock": controls.POINTER_LOCK,
            "reset_event": controls.RESET_EVENT,
            "no_pointer": controls.NO_POINTER,
        }

    def extras(self, player: int, method: str, *arguments: Any) -> Any:
        """What a method of the player's `Extras` gives."""
        return getattr(self._extras(player), method)(*arguments)

    def pointer(self, player: int) -> dict[str, Any]:
        extras = self._extras(player)
        # Nothing is known of the input until the first tick that this process serves.
        pointer = extras.pointer if self.request.input else Pointer()
        return {"pointer": pointer, "touches": extras.touches, "motion": extras.motion}

    def bound(self, player: int, name: str, pad: bool, side: int) -> list[str]:
        own = self._extras(player).bindings
        return controls.bound_names(self.bindings if own is None else own, player, name, pad, side)

    def _extras(self, player: int) -> Extras:
        found = self.request.input[player].get(controls.EXTRAS) if self.request.input else None
        return found if isinstance(found, Extras) else controls.NO_EXTRAS

    def stream(self) -> list[int]:
        return [self.request.stream_key, self.request.stream_position]

    def color(self, color: object) -> dict[str, Any]:
        try:
            return {"color": pack_color(color)}
        except ValueError as error:
            return {"problem": str(error)}

    def ease(self, name: str, share: float) -> float:
        from tickwork.content.animations.easing import ease

        return ease(name, share)

    def exact(self, name: str, operands: list[Any]) -> dict[str, Any]:
        from tickwork.services.script.exact import worked_out

        return worked_out(name, operands)

    def suggest(self, name: object, known: list[str]) -> str:
        return suggest(name, known)
