"""One tick of animation. Tweens act first, then each entity's own clip, then its overlays."""

import numpy as np

from tickwork.kernel.entity import Entities
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.animation.access import (
    Draft,
    Stored,
    Targets,
    alive,
    groups,
    superseded,
)
from tickwork.kernel.systems.animation.catalog import Catalog, catalog_of
from tickwork.kernel.systems.animation.clock import Clock
from tickwork.kernel.systems.animation.components import Animator, Tween
from tickwork.kernel.systems.animation.poses import Poser
from tickwork.kernel.systems.animation.starting import furnish, start_clips
from tickwork.kernel.systems.animation.tweens import step_tweens, tweens_needs
from tickwork.kernel.world import World


def step(world: World) -> None:
    catalog = catalog_of(world)
    animators, tweens = Stored(world, Animator), Stored(world, Tween)
    needs = list(start_clips(animators, catalog)) if animators.count else []
    needs += tweens_needs(tweens, catalog) if tweens.count else ()
    if needs:
        _commit(world)  # a Sprite that a clip has just added may be what another needs
        for need in needs:
            furnish(world, need)
        _commit(world)
        animators, tweens = Stored(world, Animator), Stored(world, Tween)
    draft = Draft()
    try:
        players = _Players(animators, catalog, draft) if animators.count else None
        if players:
            players.lift()
        if tweens.count:
            step_tweens(tweens, catalog, draft)
        if players:
            players.play()
    finally:  # a restore after a fault puts back only the columns that are marked
        draft.close()


def _commit(world: World) -> None:
    if world.storage.pending:
        world.storage.commit()


class _Players:
    def __init__(self, animators: Stored, catalog: Catalog, draft: Draft) -> None:
        self._animators, self._catalog, self._draft = animators, catalog, draft
        self._world = animators.world
        self._slots = animators.slots().astype(np.intp)
        targets = animators["target"]
        self._overlays = targets.nonzero()[0]
        # From the bottom up. No entity is animated twice in one layer.
        self._layers = [(targets == 0).nonzero()[0]]
        self._dropped = np.zeros(animators.count, bool)
        if len(self._overlays):
            self._stack_overlays()
        self._poser = Poser(animators, self._slots, catalog, draft)

    def _stack_overlays(self) -> None:
        animators, rows = self._animators, self._overlays
        targets, began = animators["target"], animators["began"]
        playing, stacked = animators["playing"], animators["stacked"]
        self._dropped[rows] = ~alive(self._world, targets[rows])
        rows = rows[~self._dropped[rows]]
        live = rows[playing[rows] != 0]
        self._dropped[live[superseded(targets[live], playing[live], began[live])]] = True
        animators.put(rows[stacked[rows] == 0], stacked=self._world.tick)
        rows = rows[np.lexsort((self._slots[rows], stacked[rows], targets[rows]))]
        self._slots[rows] = targets[rows] & SLOT_MASK
        heights = np.arange(len(rows)) - targets[rows].searchsorted(targets[rows])
        self._layers += [rows[chosen] for _, chosen in groups(heights)]

    def lift(self) -> None:
        if np.count_nonzero(self._animators["posed"]):
            for rows in reversed(self._layers):
                self._poser.lift(rows)

    def play(self) -> None:
        world, animators = self._world, self._animators
        clock = Clock(animators, self._catalog)
        framed = self._catalog.has_frames.take(clock.numbers) & clock.running
        has_poses = np.count_nonzero(self._catalog.has_tracks) or np.count_nonzero(
            animators["posed"]
        )
        for height, rows in enumerate(self._layers):
            shown = rows[framed[rows]]
            if height:
                rows = rows[~self._dropped[rows]]
                shown = rows[framed[rows] & ~clock.finished[rows]]
            if len(shown):
                targets = Targets(world, self._slots[shown])
                targets.store("Sprite.image", clock.images(shown), self._draft)
            if has_poses:
                self._poser.lay(rows, clock)
        if events := [event for event in clock.events() if not self._dropped[event[0]]]:
            self._emit(events)
        if len(rows := self._overlays):
            over = self._dropped[rows] | (clock.finished[rows] & (animators["posed"][rows] == 0))
            world.destroy(Entities(world, animators.ids(rows[over])))

    def _emit(self, events: list[tuple[int, str]]) -> None:
        world, asked = self._world, self._animators["asked"]
        events.sort(key=lambda event: self._slots[event[0]])
        ids = world.storage.registry.ids(self._slots[[row for row, _ in events]])
        for (row, name), entity in zip(events, ids, strict=True):
            world.emit(name, entity=world.entity(entity), clip=world.names.texts[asked[row]])
