"""From the ways that a game names keys and gamepad inputs, to bindings."""

from collections.abc import Iterator, Sequence
from typing import Any

from tickwork.messages.errors import ContentError
from tickwork.messages.game import Binding
from tickwork.messages.keys import KEYS, PAD_AXES, PAD_BUTTONS, known

# One name, or a tuple: alternatives for a button, and (negative, positive) for an axis.
Inputs = str | Sequence[str]
# Unless a player is named, a list has one entry for each player.
Keys = Inputs | Sequence[Inputs]


def bindings_for(
    control: str, is_axis: bool, keys: Keys, pad: Inputs, player: int | None, players: int
) -> Iterator[Binding]:
    by_player: dict[int, Any] = {player or 0: keys}
    lone_pair = is_axis and all(isinstance(key, str) for key in keys)
    if isinstance(keys, list) and player is None and not lone_pair:
        by_player = dict(enumerate(keys))
    for number, inputs in by_player.items():
        if not 0 <= number < players:
            raise ContentError(
                f"{control!r} has keys for player {number}, but players run from 0 to "
                f"{players - 1}. A list has one entry a player; a tuple has one player's keys."
            )
        for key, scale in _scaled(control, is_axis, inputs):
            yield Binding(control, number, key=known(key, KEYS, "key"), scale=scale)
    whole_axis = is_axis and isinstance(pad, str)
    for name, scale in _scaled(control, is_axis and not whole_axis, pad):
        name = known(name, PAD_AXES if whole_axis else PAD_AXES | PAD_BUTTONS, "gamepad input")
        for number in range(players) if player is None else [player]:
            yield Binding(control, number, pad=name, scale=scale)


def _scaled(control: str, paired: bool, inputs: Inputs) -> list[tuple[str, float]]:
    names = [inputs] if isinstance(inputs, str) else list(inputs)
    if paired and len(names) not in (0, 2):
        raise ContentError(f"the axis {control!r} takes (negative, positive), not {inputs!r}")
    return [(name, -1.0 if paired and not index else 1.0) for index, name in enumerate(names)]
