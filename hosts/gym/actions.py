"""From an action to a player's orders."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium import spaces

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.gym.episode import Episode
from tickwork.kernel.errors import WorldError
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Order

# What each value of an entry means, so that 0 is always to do nothing.
_LEVELS = {"button": (0, 1), "axis": (0, -1, 1)}
_POINTER_CELLS, _MENU_BUTTONS = 16, 8
_DEVICES = {"pointer_x": _POINTER_CELLS, "pointer_y": _POINTER_CELLS, "menu": 1 + _MENU_BUTTONS}


class Controls:
    """An entry for each of the named controls."""

    def __init__(self, game: Game, names: Sequence[str] | None) -> None:
        devices = {name: count for name, count in _DEVICES.items() if name not in game.controls}
        counts = {name: len(_LEVELS[kind]) for name, kind in game.controls.items()} | devices
        usual = [name for name in counts if game.has_pointer or "pointer_" not in name]
        self.names = list(usual if names is None else names)
        for name in set(self.names) - counts.keys():
            raise WorldError(f"actions: there is no control {name!r}. {suggest(name, counts)}")
        self.space: spaces.Space[Any] = spaces.MultiDiscrete([counts[name] for name in self.names])

    def orders(self, play: Episode, action: Any) -> list[Order]:
        given, game = dict(zip(self.names, action.tolist(), strict=True)), play.game
        wanted: dict[str, object] = {
            name: _LEVELS[kind][given.pop(name)]
            for name, kind in game.controls.items()
            if name in given
        }
        if given.keys() - {"menu"}:
            shares = ((given.get(f"pointer_{axis}", 0) + 0.5) / _POINTER_CELLS for axis in "xy")
            wanted["pointer"] = [
                share * side for share, side in zip(shares, game.size, strict=True)
            ]
        if button := given.get("menu"):
            with suppress(WorldError):  # there is no such button, or it acts only on a run
                return play.orders_for(wanted | {"menu": button - 1})
        return play.orders_for(wanted)

    def mask(self, play: Episode) -> None:
        """Every action can be taken."""


class Moves:
    """One of a list, which may change from step to step. Past its end, nothing is done."""

    names: list[str] = []

    def __init__(self, moves: Callable[[Episode], Sequence[object]], count: int) -> None:
        self._moves, self._count, self._listed = moves, count, []  # type: ignore[var-annotated]
        self.space: spaces.Space[Any] = spaces.Discrete(count)

    def orders(self, play: Episode, action: Any) -> list[Order]:
        return play.orders_for(self._listed[action] if action < len(self._listed) else None)

    def mask(self, play: Episode) -> np.ndarray:
        """Lists the moves that the next action chooses from."""
        self._listed = list(self._moves(play))
        if len(self._listed) > self._count:
            cause = f"{len(self._listed)} moves were listed, and there is room for {self._count}"
            raise WorldError(f"actions: {cause}. Raise `moves_max`.")
        return (np.arange(self._count) < len(self._listed)).astype(np.int8)


Actions = Sequence[Any] | Callable[[Any], Sequence[object]] | None


def actions_of(game: Game, given: Actions, moves_max: int) -> Controls | Moves:
    if callable(given):
        return Moves(given, moves_max)
    if given is not None and (isinstance(given, str) or not given):
        raise WorldError(f"actions is a list of controls' names or of moves, not {given!r}")
    if given is None or all(isinstance(each, str) for each in given):
        return Controls(game, given)
    return Moves(lambda _: given, len(given))
