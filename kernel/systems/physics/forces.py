"""Pushing bodies, and asking what they weigh."""

from typing import NamedTuple

from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.physics.components import Body, Point
from tickwork.kernel.systems.physics.places import Place, as_place
from tickwork.kernel.systems.physics.system import space_of
from tickwork.messages import maths


class Mass(NamedTuple):
    """Both are infinite for what cannot be pushed, or turned."""

    mass: float
    # About `center`, in mass times units squared.
    inertia: float
    center: Point


def mass_of(entity: Entity) -> Mass | None:
    """None until the tick that spawned it has ended."""
    bodies = space_of(entity.world).bodies  # first, as between ticks it ends any view
    pos, body, index = entity[Pos], entity[Body], (entity.id & SLOT_MASK) + 1
    if index >= len(bodies) or (known := bodies[index])["id"] != entity.id:
        return None
    arm = complex(known["local_center"])
    x, y = turned((arm.real, arm.imag), body.angle)
    inertia = 1 / float(known["inv_inertia"]) if known["inv_inertia"] else float("inf")
    return Mass(float(known["mass"]), inertia, (pos.x + x, pos.y + y))


def apply_force(entity: Entity, x: float, y: float, at: Place | None = None) -> None:
    """For the whole of the next step. `at` is a point of the world; by default, its centre."""
    torque, body = _moment(entity, x, y, at), entity[Body]
    body.force_x, body.force_y, body.torque = (
        body.force_x + x,
        body.force_y + y,
        body.torque + torque,
    )


def apply_impulse(entity: Entity, x: float, y: float, at: Place | None = None) -> None:
    """At the start of the next step, its velocity changes by this over its mass."""
    moment, body = _moment(entity, x, y, at), entity[Body]
    body.impulse_x, body.impulse_y = body.impulse_x + x, body.impulse_y + y
    body.spin_impulse += moment


def turned(point: Point, angle: float) -> Point:
    cos, sin = maths.cos(angle), maths.sin(angle)
    return point[0] * cos - point[1] * sin, point[0] * sin + point[1] * cos


def _moment(entity: Entity, x: float, y: float, at: Place | None) -> float:
    if not isinstance(entity, Entity):
        raise WorldError(
            f"a push takes an entity first, not a {type(entity).__name__}. In a loop, ask for it: "
            "world.each(tw.Entity, ...)."
        )
    if at is None:
        return 0.0
    at, known, pos = as_place(at), mass_of(entity), entity[Pos]
    center = known.center if known else (pos.x, pos.y)
    return (at[0] - center[0]) * y - (at[1] - center[1]) * x
