"""Which entities a viewer is not shown."""

from functools import lru_cache, reduce
from typing import Any

import numpy as np

from tickwork.content.rules.catalog import ABSENT, Catalog, Kind
from tickwork.content.rules.operations import Op
from tickwork.kernel.columns import gather
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.family.api import descendants
from tickwork.kernel.systems.family.components import Child
from tickwork.kernel.systems.looking import reading
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.rules.running import Running, running_of
from tickwork.kernel.table import SLOT
from tickwork.kernel.world import World
from tickwork.messages.num import SCALE

_NOBODY = np.empty(0, np.int64)


def hidden_from(world: World, player: int, is_blind: bool) -> np.ndarray:
    """The actors that the player does not see, and the children of those and of the unplaced.

    If there is fog, one who `is_blind` sees no actor, and none of the game's code is run.
    """
    running = running_of(world)
    unseen = _unseen(running, player, is_blind) if running.anchor else _NOBODY
    if not world.storage.matching((Child,)):
        return unseen
    tables = world.storage.matching((Actor,), (Pos,))
    unplaced = world.storage.registry.ids(gather(tables, SLOT)) if tables else _NOBODY
    children = descendants(Entities(world, np.concatenate((unseen, unplaced))))
    return np.concatenate((unseen, children.ids))


@lru_cache(8)
def hides_actors(catalog: Catalog) -> bool:
    kinds = (definition.kind for definition in catalog.definitions if definition.hidden)
    return catalog.sight != ABSENT or Kind.ARCHETYPE in kinds


def _unseen(running: Running, player: int, is_blind: bool) -> np.ndarray:
    machine, fog = running.machine, running.host.space.fog
    if fog is False or (fog is None and not hides_actors(running.catalog)):
        return _NOBODY
    sides: list[int] | None
    if is_blind:
        sides = []
    elif isinstance(fog, Routine):
        with reading(running.world):
            sides = sides_given(fog.function(running.world, player), fog)
    else:
        seated = machine.call(Op.SEATED, player * SCALE)
        sides = [seated] if seated else None
    if sides is None:
        return _NOBODY
    lists = [machine.call_list(Op.UNSEEN, side) for side in sides if machine.row_of(side)]
    arrays = [np.array(each, np.int64) for each in lists or [machine.call_list(Op.ALL, 0, 1)]]
    return reduce(np.intersect1d, arrays)


def sides_given(given: Any, fog: Routine) -> list[int] | None:
    if given is None:
        return None
    sides = given if isinstance(given, list | tuple | Entities) else [given]
    if not all(side is None or isinstance(side, Entity) for side in sides):
        raise WorldError(f"{fog.name} must give a side, a list of them or None, not {given!r:.80}")
    return [side.id for side in sides if side]
