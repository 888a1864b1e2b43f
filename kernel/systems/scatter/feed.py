"""The world's scatters for a service that draws them: each once, and then its tombstones."""

import numpy as np

from tickwork.kernel.stores import differences
from tickwork.kernel.systems.scatter.placing import Held, Watch, held_in, level_of
from tickwork.kernel.systems.scatter.stored import TOMBSTONES, tables_of
from tickwork.kernel.world import World
from tickwork.messages.scatter import ScatterChange, apply_tombstones


class _Sent:
    """What the service has of one scatter."""

    def __init__(self, world: World, held: Held, visible: bool) -> None:
        self.held, self._visible, self._restores = held, visible, world.restores
        self._watch = Watch(world, TOMBSTONES + held.spread.head.room)
        self._tombstones = dict(tables_of(world, self._watch.store))

    def whole(self) -> ScatterChange:
        whole = self.held.spread.head, np.frombuffer(self.held.data, np.uint8)
        return ScatterChange(self._visible, whole, dict(self._tombstones))

    def change(self, world: World, visible: bool) -> ScatterChange | None:
        now, written = tables_of(world, self._watch.store), self._watch.written
        if self._restores == world.restores:
            changed = {key: now.get(key) for key in written}
        else:
            changed = {} if self._tombstones == now else differences(self._tombstones, now)
        written.clear()
        apply_tombstones(self._tombstones, changed)
        is_news = changed or visible != self._visible
        self._visible, self._restores = visible, world.restores
        return ScatterChange(visible, tombstones=changed) if is_news else None


class ScatterFeed:
    def __init__(self, world: World) -> None:
        self._world = world
        self._sent: dict[int, _Sent] = {}

    def changes(self) -> dict[int, ScatterChange | None]:
        """By entity. None is for one that has gone."""
        world, before, self._sent = self._world, self._sent, {}
        changes: dict[int, ScatterChange | None] = {}
        for entity, held in held_in(world).items():
            if (level := level_of(world, entity)) < 0 or not held.spread.head.is_settled:
                continue
            sent, visible = before.get(entity), level >= world.scope.shown
            if sent is None or sent.held is not held:
                sent = _Sent(world, held, visible)
                changes[entity] = sent.whole()
            elif change := sent.change(world, visible):
                changes[entity] = change
            self._sent[entity] = sent
        return changes | {entity: None for entity in before if entity not in self._sent}
