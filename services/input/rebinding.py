"""A game's requests to change the user's bindings."""

import sys

from tickwork.content.user_bindings import Changes, UserBindings
from tickwork.content.ways import Socket, with_input
from tickwork.messages.controls import INPUT_MODE, REBOUND_EVENT, SLOTS_MAX, Mode
from tickwork.messages.errors import ContentError
from tickwork.messages.game import Binding, GameInfo
from tickwork.messages.orders import AnyOrder, Emit, Event, SetState
from tickwork.services.input.controls import KEYBOARD


class Rebinding:
    def __init__(self, game: GameInfo) -> None:
        self._game, self._user = game, UserBindings(game)
        for problem in self._user.problems:
            print(f"{problem}\nThe game's own bindings stand in for that.", file=sys.stderr)

    def bindings(self) -> list[Binding]:
        return self._user.bindings()

    def is_changed(self) -> bool:
        return bool(self._user.chosen)

    def chosen_keys(self) -> set[str]:
        chosen = self._user.chosen.items()
        return {
            key for socket, ways in chosen if socket[2] == "keys" for way in ways for key in way
        }

    def can_capture(self, mode: Mode) -> bool:
        """A save may name a control or a player that the game no longer has."""
        return mode.control in self._game.controls and 0 <= mode.player < self._game.players

    def capture(self, mode: Mode, device: int, name: str) -> list[AnyOrder]:
        """The orders that end the capture with this press, or none if it is not for it."""
        socket: Socket = (mode.player, mode.control, "keys" if device == KEYBOARD else "pad")
        over = SetState(INPUT_MODE, {"control": ""})
        cancels = name == ("escape" if device == KEYBOARD else "back")
        if cancels and (device == KEYBOARD or mode.device == "keys"):
            return [over]
        if mode.device not in ("any", socket[2]) or name == "guide":
            return []
        side = (1 if mode.side > 0 else -1) if self._game.controls[mode.control] == "axis" else None
        slot = min(max(mode.slot, 0), SLOTS_MAX - 1)
        self._change({socket: with_input(self._user.ways(socket), name, slot, side)})
        data = {"player": mode.player, "control": mode.control, "device": socket[2], "input": name}
        return [over, Emit(REBOUND_EVENT, data)]

    def reset(self, event: Event) -> None:
        player, control = event.data.get("player", 0), event.data.get("control") or None
        self._change(dict.fromkeys(self._user.sockets(player, control)))

    def _change(self, changes: Changes) -> None:
        try:
            if kept := self._user.change(changes):
                print(
                    f"{self._user.path} could not be read, and is now {kept.name}", file=sys.stderr
                )
        except ContentError as error:
            print(f"{error}\nThe new binding lasts until the game ends.", file=sys.stderr)
