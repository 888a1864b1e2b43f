"""`tw.prefabs`: what goes with `tw.Prefab`."""

from typing import Any

from tickwork.kernel.systems.prefabs.joints import joint
from tickwork.kernel.systems.prefabs.objects import spawn_objects
from tickwork.kernel.systems.prefabs.prefab import Link

__all__ = ["joint", "ref", "spawn_objects"]


def ref(path: str) -> Any:
    """For an entity field in a prefab: ".." is the parent, "gun" a child, "../gun" a sibling."""
    return Link(path)
