"""The world's scatters for a service that draws them: each once, and then its tombstones."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tickwork.kernel.stores import differences
from tickwork.kernel.systems.scatter.placing import Held, held_in, level_of
from tickwork.kernel.systems.scatter.stored import TOMBSTONES
from tickwork.kernel.world import World
from tickwork.messages.scatter import ScatterChange

_NONE: Mapping[int, bytes] = {}


class _Sent(NamedTuple):
    held: Held
    visible: bool
    tombstones: Mapping[int, bytes]


class ScatterFeed:
    def __init__(self, world: World) -> None:
        self._world = world
        self._sent: dict[int, _Sent] = {}

    def changes(self) -> dict[int, ScatterChange | None]:
        """By entity. None is for one that has gone."""
        world, before, self._sent = self._world, self._sent, {}
        changes: dict[int, ScatterChange | None] = {}
        for entity, held in held_in(world).items():
            if (level := level_of(world, entity)) >= 0:
                store = world.stores.get(TOMBSTONES + held.spread.head.room)
                now = _Sent(held, level >= world.scope.shown, store.frozen() if store else _NONE)
                self._sent[entity] = now
                if change := _change(before.get(entity), now):
                    changes[entity] = change
        return changes | {entity: None for entity in before if entity not in self._sent}


def _change(sent: _Sent | None, now: _Sent) -> ScatterChange | None:
    if sent is None or sent.held is not now.held:
        whole = now.held.spread.head, np.frombuffer(now.held.data, np.uint8)
        return ScatterChange(now.visible, whole, dict(now.tombstones))
    is_same = sent.tombstones is now.tombstones
    changed = {} if is_same else differences(sent.tombstones, now.tombstones)
    is_news = changed or sent.visible != now.visible
    return ScatterChange(now.visible, tombstones=changed) if is_news else None
