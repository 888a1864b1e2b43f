"""Making a `Joint` from points of the world, for two bodies as they now stand. Spawn the result.

`a` may be None, which is the world itself.
"""

import math
from typing import TypedDict, Unpack

from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.physics.components import Body, Collider, Joint, JointKind, Point
from tickwork.kernel.systems.physics.forces import turned
from tickwork.kernel.systems.physics.places import Place, as_place
from tickwork.kernel.systems.physics.polygons import as_point
from tickwork.messages import maths

# Enough to move anything that a game is likely to have.
_STRONG = 1e15


class Options(TypedDict, total=False):
    limits: tuple[float, float]
    # With no `strength`, the motor has no limit.
    motor_speed: float
    strength: float
    hertz: float
    damping: float
    rest: float
    collide: bool


def distance(
    a: Entity | None,
    b: Entity,
    at_a: Place | None = None,
    at_b: Place | None = None,
    **options: Unpack[Options],
) -> Joint:
    """A rod between two points, by default each body's `Pos`. With `limits`, it is a rope."""
    if a is None and at_a is None:
        raise WorldError("a distance joint to the world needs `at_a`, the point that it hangs from")
    at_a, at_b = _anchor(at_a, a), _anchor(at_b, b)
    options.setdefault("rest", maths.hypot(at_b[0] - at_a[0], at_b[1] - at_a[1]))
    return _joint(JointKind.distance, a, b, at_a, at_b, None, options)


def revolute(
    a: Entity | None, b: Entity, at: Place | None = None, **options: Unpack[Options]
) -> Joint:
    """A pin through both, by default at `b`'s `Pos`."""
    return _joint(JointKind.revolute, a, b, at, at, None, options)


def prismatic(
    a: Entity | None, b: Entity, axis: Point, at: Place | None = None, **options: Unpack[Options]
) -> Joint:
    """`b` slides along `axis`, and cannot turn."""
    return _joint(JointKind.prismatic, a, b, at, at, axis, options)


def weld(a: Entity | None, b: Entity, at: Place | None = None, **options: Unpack[Options]) -> Joint:
    """With `hertz`, it bends like a spring."""
    return _joint(JointKind.weld, a, b, at, at, None, options)


def wheel(
    a: Entity | None,
    b: Entity,
    axis: Point = (0, 1),
    at: Place | None = None,
    **options: Unpack[Options],
) -> Joint:
    """`b` turns freely or by the motor, and is sprung along `axis`, by default at 4 hertz."""
    options.setdefault("hertz", 4.0)
    return _joint(JointKind.wheel, a, b, at, at, axis, options)


def drag(b: Entity, at: Place | None = None, **options: Unpack[Options]) -> Joint:
    """Pulls that point of `b` towards the joint's `ax` and `ay`, which begin there too."""
    options.setdefault("hertz", 5.0)
    return _joint(JointKind.drag, None, b, at, at, None, options)


def _pose(entity: Entity | None) -> tuple[Point, float]:
    if entity is None:
        return (0.0, 0.0), 0.0
    if not isinstance(entity, Entity) or not (entity.has(Body) or entity.has(Collider)):
        given = repr(entity) if isinstance(entity, Entity) else f"a {type(entity).__name__}"
        raise WorldError(f"a joint's end is an entity with a Body or a Collider, not {given}")
    pos = entity[Pos]
    return (pos.x, pos.y), entity[Body].angle if entity.has(Body) else 0.0


def _anchor(at: Place | None, otherwise: Entity | None) -> Point:
    pos, _ = _pose(otherwise)  # in any case, so that a bad end is named before a bad point
    return pos if at is None else as_place(at)


def _local(entity: Entity | None, at: Point) -> Point:
    (x, y), angle = _pose(entity)
    return turned((at[0] - x, at[1] - y), -angle)


def _joint(
    kind: JointKind,
    a: Entity | None,
    b: Entity,
    at_a: Place | None,
    at_b: Place | None,
    axis: Point | None,
    options: Options,
) -> Joint:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        known = ", ".join(Options.__annotations__)
        raise WorldError(f"a joint has no option {unknown[0]!r}. It has {known}.")
    turn_a, turn_b = _pose(a)[1], _pose(b)[1]
    axis = None if axis is None else as_point(axis)
    if a == b or (axis is not None and not any(axis)):
        raise WorldError("a joint needs two different ends, and an axis that has a length")
    joint = Joint(kind, a, b, *_local(a, _anchor(at_a, b)), *_local(b, _anchor(at_b, b)))
    joint.angle = turn_b - turn_a
    if axis is not None:
        joint.axis = maths.atan2(axis[1], axis[0]) - turn_a
    if "limits" in options:
        joint.limited, (joint.lower, joint.upper) = True, options.pop("limits")
        if not joint.lower <= joint.upper:
            raise WorldError(f"limits are (lower, upper), not {(joint.lower, joint.upper)}")
        if kind in (JointKind.revolute, JointKind.weld) and joint.upper - joint.lower >= math.tau:
            raise WorldError(
                "limits on an angle are radians, less than a turn apart, not "
                f"{(joint.lower, joint.upper)}"
            )
    if "motor_speed" in options:
        options.setdefault("strength", _STRONG)
    for name, value in options.items():
        setattr(joint, name, value)
    return joint
