"""Taking away components that have run their course."""

from collections.abc import Set

import numpy as np

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entities
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.world import World


def expire(
    world: World, done: Entities, kind: type[Component], husk: Set[type[Component]] | None = None
) -> None:
    """Remove `kind`, or with `husk`, destroy the entities that would have no more than that."""
    storage = world.storage
    if husk is not None:
        tables = storage.matching((kind,))
        allowed = {kind, *husk, *world.scope.tags}
        bare = [table.number for table in tables if table.components <= allowed]
        empty = np.isin(storage.registry.place.data[done.ids & SLOT_MASK], bare)
        world.destroy(done[empty])
        done = done[~empty]
    if len(done):
        world.remove(done, kind)
