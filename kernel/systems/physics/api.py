"""`tw.physics`."""

from tickwork.kernel.systems.physics.forces import Mass, apply_force, apply_impulse, mass_of
from tickwork.kernel.systems.physics.joining import distance, drag, prismatic, revolute, weld, wheel
from tickwork.kernel.systems.physics.maps import map_properties, spawn_map
from tickwork.kernel.systems.physics.reports import Contact, Contacts, contacts

__all__ = [
    "Contact", "Contacts", "Mass", "apply_force", "apply_impulse", "contacts", "distance", "drag",
    "map_properties", "mass_of", "prismatic", "revolute", "spawn_map", "weld", "wheel",
]  # fmt: skip
