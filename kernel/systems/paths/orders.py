"""Moving a crowd with one order, for whoever has no columns of the kernel's."""

from typing import Any

import numpy as np

from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.declared import Order
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.typed.refusing import refusing
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest


class Steer(Order):
    """One tick's move for each entity with a `Pos` and all of `having`: along a flow, away from
    the others within `separation`, and sliding along the walls.

    `speed` and `radius` are numbers or "Component.field". `distance` names a field that is given
    the way left to go. With `velocity`, that component's `vx` and `vy` are set, and not `Pos`.
    """

    NAME = "tw:steer"
    having: tuple[str, ...]
    speed: float | str
    without: tuple[str, ...] = ()
    # As `flow_from` takes it. With none, they are only pushed apart.
    flow: bytes = b""
    separation: float = 0
    push: float = 1
    radius: float | str = 0
    distance: str = ""
    velocity: str = ""
    # The lowest place on the scene stack whose entities move.
    floor: int = 0


def steer(world: World, order: Steer) -> None:
    # `flow` came from outside, and nothing is written until all is known.
    with refusing(TypeError, ValueError, LookupError, AttributeError):
        kinds, without = check_steer(world, order)
        written = (Pos, *(kind for kind in kinds if kind.__name__ in _written(order)))
        with world.scope.within(world.scope.owner, order.floor):
            columns = world.query(*kinds, write=written[bool(order.velocity) :], without=without)
        _move(world, order, {kind.__name__: c for kind, c in zip(kinds, columns, strict=True)})


HANDLERS = (steer,)


def check_steer(world: World, order: Steer) -> tuple[list[Any], list[Any]]:
    """The components that the entities must have, and those that they must not."""
    keys = [key for key in (order.speed, order.radius) if isinstance(key, str)]
    outputs = [order.distance] * bool(order.distance)
    outputs += [f"{order.velocity}.{axis}" for axis in ("vx", "vy") if order.velocity]
    for key in (*keys, *outputs):
        _check_field(world, key, "f" if key in outputs else "iuf")
    if not (0 <= order.separation < np.inf and 0 <= order.push < np.inf):
        raise WorldError("separation and push must be finite numbers from 0 up")
    if order.distance and not order.flow:
        raise WorldError("there is no distance without a flow")
    names = dict.fromkeys([*order.having, *(key.partition(".")[0] for key in (*keys, *outputs))])
    having, without = (
        [world.blueprint.type_named(name, Component) for name in each]
        for each in (names, order.without)
    )
    return list(dict.fromkeys([Pos, *having])), without


def _check_field(world: World, key: str, dtype_kinds: str) -> None:
    component, dot, name = key.partition(".")
    if not dot:
        raise WorldError(f'a field is named with its component, as "Foe.speed", not {key!r:.80}')
    kind = world.blueprint.type_named(component, Component)
    fields = {field.name: field for field in fields_of(kind)}
    if name not in fields:
        raise WorldError(f"{component} has no field {name!r}. {suggest(name, fields)}")
    empty = fields[name].array([])
    if not fields[name].numeric or empty.ndim > 1 or empty.dtype.kind not in dtype_kinds:
        raise WorldError(f"{key} must be {'a float' if dtype_kinds == 'f' else 'a number'}")


def _written(order: Steer) -> tuple[str, str]:
    return order.velocity, order.distance.partition(".")[0]


def _move(world: World, order: Steer, columns: dict[str, Any]) -> None:
    from tickwork.kernel.systems.near.batches import separation
    from tickwork.kernel.systems.paths.plain import flow_from

    def read(given: float | str) -> Any:
        if not isinstance(given, str):
            return given
        component, _, name = given.partition(".")
        return np.asarray(getattr(columns[component], name), np.float64)

    pos, speed = columns["Pos"], read(order.speed)
    paths, flow = flow_from(world, order.flow) if order.flow else (None, None)
    xs, ys = flow.directions(pos) if flow else np.zeros((2, len(pos)))
    if order.separation:
        push_xs, push_ys = separation(pos, order.separation, limit=order.push)
        xs, ys = xs + push_xs, ys + push_ys
    if order.velocity:
        columns[order.velocity].vx, columns[order.velocity].vy = xs * speed, ys * speed
    else:
        moves = xs * (speed * world.dt), ys * (speed * world.dt)
        pos.x, pos.y = (
            paths.slide_many(pos, moves, read(order.radius))
            if paths
            else (pos.x + moves[0], pos.y + moves[1])
        )
    if flow and order.distance:
        component, _, name = order.distance.partition(".")
        setattr(columns[component], name, flow.distances(pos))
