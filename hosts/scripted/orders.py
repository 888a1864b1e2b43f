"""Orders that a Lua scene carries out.

The script is asked before a tick, so it is handed them then, and its own orders do the work.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tickwork.hosts.outside.declaring import ScriptedOrder
from tickwork.hosts.ticking.inbox import HOST
from tickwork.kernel.errors import WorldError
from tickwork.kernel.journal import Entry
from tickwork.kernel.systems.typed.converting import order_from, plain_fields
from tickwork.kernel.world import World
from tickwork.messages.orders import Call, Order, Outcome, SetState

if TYPE_CHECKING:
    from tickwork.hosts.ticking.simulation import Simulation


class Hearing:
    """What scripts are told of the sources' orders for the tick in hand."""

    def __init__(self, simulation: "Simulation") -> None:
        self._simulation = simulation
        # Those fit to hand over, with every field, and the same as they were given.
        self.calls: list[Call] = []
        self._heard: list[Call] = []
        # By the identity of each scripted order, why it was refused or "".
        self.verdicts: dict[int, str] = {}

    def around(
        self, ask: Callable[[list[Order]], list[Order]], from_sources: list[Order]
    ) -> list[Order]:
        """Have the scripts asked for their orders."""
        world, self.verdicts = self._simulation.world, {}
        for order in from_sources:
            if type(order) is Call and order.name in world.blueprint.handlers:
                kind = world.blueprint.handlers[order.name][0]
                if issubclass(kind, ScriptedOrder):
                    self._admit(world, order, kind)
            elif type(order) is SetState and order.by == HOST:
                # As after a rewind. A script that read the old profile would write it back.
                self._simulation.coming.setdefault(order.state, {}).update(order.fields)
        try:
            return ask(from_sources)
        finally:
            self.calls, self._heard, self._simulation.coming = [], [], {}

    def _admit(self, world: World, order: Call, kind: type) -> None:
        try:
            if not 0 <= order.player < world.blueprint.players:
                raise WorldError(f"the game has no player {order.player}")
            fields = plain_fields(order_from(order.fields, kind, world), world)
        except WorldError as refusal:
            self.verdicts[id(order)] = str(refusal)
            return
        self.calls.append(Call(order.name, fields, order.player))
        self._heard.append(order)
        self.verdicts[id(order)] = ""

    def hear(self, refusals: dict[int, str]) -> None:
        for index, order in enumerate(self._heard):
            self.verdicts[id(order)] = self.verdicts[id(order)] or refusals.get(index, "")

    def amend(self, entry: Entry) -> None:
        """The world let each pass, and does not know what the script made of it."""
        for index, order in enumerate(entry.orders if self.verdicts else ()):
            if id(order) in self.verdicts:
                assert isinstance(entry.outcomes, list)
                entry.outcomes[index] = Outcome(order.by, self.verdicts[id(order)])
