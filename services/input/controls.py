"""Turning the levels of keys and gamepad inputs into the values of a game's controls."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from tickwork.messages.game import Binding, GameInfo
from tickwork.messages.orders import AnyOrder, ReleaseControls, SetControl

# How far a stick or a trigger must go to press a button.
PRESS_LEVEL = 0.5
KEYBOARD = -1

# A device, which is `KEYBOARD` or the player whose pad it is, and a key or an input on it.
Switch = tuple[int, str]
# A player and a control's name.
Control = tuple[int, str]


class Controls:
    def __init__(self, game: GameInfo, bindings: Iterable[Binding]) -> None:
        self._game = game
        self._levels: dict[Switch, float] = {}
        self._sent: dict[Control, float] = {}
        self.rebind(bindings)

    def rebind(self, bindings: Iterable[Binding]) -> list[AnyOrder]:
        """Return the orders for the controls that were held by a binding which has gone."""
        self._bindings: defaultdict[Control, list[Binding]] = defaultdict(list)
        self._moved_by: defaultdict[Switch, list[Control]] = defaultdict(list)
        for binding in bindings:
            control = (binding.player, binding.control)
            self._bindings[control].append(binding)
            self._moved_by[switch_of(binding)].append(control)
        self._levels = {each: at for each, at in self._levels.items() if each in self._moved_by}
        return self._update(list(self._sent))

    def move(self, switch: Switch, level: float) -> list[AnyOrder]:
        """Set one level, and return an order for each control that this changes."""
        if switch not in self._moved_by:
            return []
        self._levels[switch] = level
        return self._update(self._moved_by[switch])

    def let_go(self, *devices: int) -> list[AnyOrder]:
        """Put these devices at rest."""
        return self.let_go_of(lambda switch: switch[0] in devices)

    def let_go_of(self, is_taken: Callable[[Switch], object]) -> list[AnyOrder]:
        self._levels = {each: at for each, at in self._levels.items() if not is_taken(each)}
        return self._update(list(self._sent))

    def release_all(self) -> list[AnyOrder]:
        self._levels.clear()
        self._sent.clear()
        return [ReleaseControls(player) for player in range(self._game.players)]

    def held(self) -> list[AnyOrder]:
        """The orders that bring a world at rest up to date."""
        return [SetControl(*control, value) for control, value in self._sent.items() if value]

    def _update(self, controls: list[Control]) -> list[AnyOrder]:
        orders: list[AnyOrder] = []
        for control in controls:
            value = self._value(control)
            if value != self._sent.get(control, 0.0):
                self._sent[control] = value
                orders.append(SetControl(*control, value))
        return orders

    def _value(self, control: Control) -> float:
        total = sum(
            binding.scale * self._levels.get(switch_of(binding), 0.0)
            for binding in self._bindings[control]
        )
        if self._game.controls[control[1]] == "button":
            return float(total >= PRESS_LEVEL)
        return min(max(total, -1.0), 1.0)


def switch_of(binding: Binding) -> Switch:
    return (KEYBOARD, binding.key) if binding.key else (binding.player, binding.pad)
