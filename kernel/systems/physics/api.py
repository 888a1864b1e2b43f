"""`tw.physics`: forces, joints, contacts, rays and overlaps."""

from tickwork.kernel.systems.physics.forces import Mass, apply_force, apply_impulse, mass_of
from tickwork.kernel.systems.physics.hits import Hit, Hits
from tickwork.kernel.systems.physics.joining import distance, drag, prismatic, revolute, weld, wheel
from tickwork.kernel.systems.physics.maps import map_properties, spawn_map
from tickwork.kernel.systems.physics.queries import (
    overlap,
    overlap_box,
    overlap_many,
    overlap_point,
    raycast,
    raycast_all,
    raycast_many,
    shape_cast,
    shape_cast_all,
    shape_cast_many,
)
from tickwork.kernel.systems.physics.reports import Contact, Contacts, contacts
from tickwork.kernel.systems.physics.sketching import draw

__all__ = [
    "Contact", "Contacts", "Hit", "Hits", "Mass", "apply_force", "apply_impulse", "contacts",
    "distance", "drag", "draw", "map_properties", "mass_of", "overlap", "overlap_box",
    "overlap_many", "overlap_point", "prismatic", "raycast", "raycast_all", "raycast_many",
    "revolute", "shape_cast", "shape_cast_all", "shape_cast_many", "spawn_map", "weld", "wheel",
]  # fmt: skip
