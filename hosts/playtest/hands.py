"""A test's presses and movements, as the orders that the input service would give."""

from tickwork.hosts.authoring.game import Game
from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest
from tickwork.messages.game import GameInfo
from tickwork.messages.orders import Order, SetControl
from tickwork.services.input.controls import KEYBOARD, Controls


class Hands:
    def __init__(self, game: Game, info: GameInfo) -> None:
        self._game, self._host_keys = game, info.host_keys
        self._keyboard = Controls(info, info.bindings)
        self._keys = {binding.key for binding in info.bindings if binding.key}

    def move(self, name: str, value: float, player: int) -> list[Order]:
        """`name` is a control or, if no control is called that, a key."""
        if name in self._game.controls:
            return [SetControl(player, name, float(value))]
        if name in self._keys:
            return [*self._keyboard.move((KEYBOARD, name), float(bool(value)))]
        if name in self._host_keys:
            raise WorldError(f"the key {name!r} acts on a run, and the game never hears of it")
        remedy = suggest(name, {*self._game.controls, *self._keys})
        raise WorldError(f"{self._game.name} has no control or bound key {name!r}. {remedy}")

    def forget(self) -> None:
        self._keyboard.release_all()

    def let_go(self, world: World, waiting: list[Order]) -> list[Order]:
        """Of whatever the world has held, or is about to."""
        self.forget()
        held = [(player, name) for player, each in enumerate(world.input) for name in each.levels]
        held += [(each.player, each.name) for each in waiting if isinstance(each, SetControl)]
        return [SetControl(*control, 0.0) for control in dict.fromkeys(held)]
