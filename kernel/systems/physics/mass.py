"""A body's mass, centre and inertia, from its parts."""

import math

import numpy as np

from tickwork.kernel.systems.physics.compiled import inner
from tickwork.kernel.systems.physics.layout import DYNAMIC, EDGE, SENSOR, Record, Space
from tickwork.kernel.systems.physics.plane import (
    across,
    cross,
    dot,
    double,
    facing,
    length,
    scaled,
    widened,
)

# Beyond these, a float32 could overflow in the solver.
MASS_MIN, MASS_MAX = 1e-12, 1e12


@inner
def _angle_between(first: complex, second: complex) -> float:
    """Of two normals, up to half a turn. Each round cubes the error."""
    angle = (1 - dot(first, second)) * math.pi / 2
    for _ in range(3):
        angle += cross(first * facing(angle), second)
    return angle


@inner
def _moments(shape: Record) -> tuple[float, complex, float]:
    """Area, and its first and second moments about the part's centroid.

    A rounded shape is its polygon, a strip along each side, and a sector at each corner.
    """
    radius, count = double(shape.radius), shape.count
    area, first, second = 0.0, 0j, 0.0
    for at in range(count):
        after = at + 1 if at + 1 < count else 0
        start = widened(shape.corners[at]) - shape.centroid
        end = widened(shape.corners[after]) - shape.centroid
        wedge = cross(start, end) / 2
        side = length(end - start)
        strip, middle = (
            side * radius,
            scaled(start + end, 0.5) + scaled(shape.normals[at], radius / 2),
        )
        sector = math.pi * radius * radius
        if radius and count > 1:
            sector *= _angle_between(shape.normals[at], shape.normals[after]) / (2 * math.pi)
        lean = scaled(
            across(shape.normals[at]) - across(shape.normals[after]), radius * radius * radius / 3
        )
        area += wedge + strip + sector
        first += scaled(start + end, wedge / 3) + scaled(middle, strip) + scaled(end, sector) + lean
        second += wedge * (dot(start, start) + dot(start, end) + dot(end, end)) / 6
        second += strip * (dot(middle, middle) + (side * side + radius * radius) / 12)
        second += sector * (dot(end, end) + radius * radius / 2) + 2 * dot(end, lean)
    return area, first, second


@inner
def weigh(space: Space, body: Record) -> None:
    """Sensors weigh nothing. A body with no weight at all has a mass of 1, and cannot be turned."""
    mass, moment, inertia = 0.0, 0j, 0.0
    member = body.first_collider
    while member and body.kind == DYNAMIC:
        collider, shape, part = space.colliders[member], space.shapes[member], space.parts[member]
        if collider.owner_id == body.id and collider.first == member and not part.flags & SENSOR:
            area, first, second = _moments(shape)
            density = collider.density / (space.meter * space.meter)
            place = widened(shape.offset) + shape.rot * shape.centroid
            first *= shape.rot
            mass += density * area
            moment += scaled(first + scaled(place, area), density)
            inertia += density * (second + 2 * dot(place, first) + area * dot(place, place))
        member = collider.next
    center = scaled(moment, 1 / mass) if mass > 0 else 0j
    gyration = inertia / mass - dot(center, center) if mass > 0 else 0.0
    mass = min(max(body.given_mass or mass or 1.0, MASS_MIN), MASS_MAX)
    is_pushed = body.kind == DYNAMIC and body.given_mass <= MASS_MAX
    turns = is_pushed and gyration > 0 and not body.fixed_rotation
    body.local_center, body.mass = center, mass if is_pushed else np.inf
    body.inv_mass = 1 / mass if is_pushed else 0.0
    body.inv_inertia = 1 / max(mass * gyration, MASS_MIN * MASS_MIN) if turns else 0.0
    _measure(space, body)


@inner
def _measure(space: Space, body: Record) -> None:
    extent, swing, reach = np.inf, 0.0, 0.0
    member = body.first_collider
    while member:
        collider = space.colliders[member]
        for part in range(collider.first, collider.first + collider.count):
            shape, record = space.shapes[part], space.parts[part]
            if collider.owner_id != body.id or record.flags & SENSOR:
                continue
            extent = min(extent, record.extent if record.form < EDGE else np.inf)
            for at in range(shape.count):
                corner = shape.offset + shape.rot * shape.corners[at] - body.local_center
                far = length(corner)
                swing, reach = max(swing, far), max(reach, far + shape.radius)
        member = collider.next
    body.extent, body.swing, body.reach = extent, swing, reach
