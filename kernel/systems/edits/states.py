"""The order that sets a state's fields."""

import dataclasses
from typing import Any, get_type_hints

from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.ordering import Intake
from tickwork.kernel.plain import to_plain
from tickwork.kernel.systems.typed import forms
from tickwork.kernel.systems.typed.converting import typed
from tickwork.kernel.world import World
from tickwork.messages import orders
from tickwork.messages.errors import suggest


def set_state(world: World, order: orders.SetState, _: Intake) -> None:
    values = state_values(world, order)
    vars(world[world.blueprint.type_named(order.state, State)]).update(values)


def state_values(world: World, order: orders.SetState) -> dict[str, Any]:
    """What the order would set its fields to."""
    state = world.blueprint.type_named(order.state, State)
    if reason := getattr(state, "_SEALED", ""):
        raise WorldError(f"{order.state} cannot be set: {reason}")
    declared = get_type_hints(state)
    hints = {field.name: declared[field.name] for field in dataclasses.fields(state)}
    values = {}
    for name, value in order.fields.items():
        if name not in hints:
            raise WorldError(f"{order.state} has no field {name!r}. {suggest(name, hints)}")
        what = f"{order.state}.{name} cannot be set to that"
        if way := getattr(state, "_WAY", None):  # a profile, whose values are as a file has them
            values[name] = forms.convert(value, forms.hints_of(state)[name], way, [], what)
        else:
            values[name] = typed(to_plain(value, world), hints[name], world, what)
    return values
