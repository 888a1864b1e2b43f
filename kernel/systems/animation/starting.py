"""Starting the clips that were asked for, and giving their entities what the clips need."""

from collections.abc import Iterable, Iterator
from dataclasses import MISSING
from typing import NamedTuple

import numpy as np

from tickwork.content.animations.clips import ENDLESS
from tickwork.content.animations.declared import FLICKS_PER_SECOND, SECONDS_MAX
from tickwork.content.animations.lanes import Lane
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.animation.access import Stored, Targets, alive, bounded, groups
from tickwork.kernel.systems.animation.catalog import Catalog
from tickwork.kernel.systems.components import Sprite
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND


class Need(NamedTuple):
    """Entities whose lanes `user` is about to animate."""

    slots: np.ndarray
    lanes: Iterable[Lane]
    user: str


def whole_ticks(seconds: np.ndarray) -> np.ndarray:
    ticks: np.ndarray = np.floor(bounded(seconds, 0, SECONDS_MAX) * TICKS_PER_SECOND + 0.5)
    return ticks.astype(np.int64)


def start_clips(animators: Stored, catalog: Catalog) -> Iterator[Need]:
    world = animators.world
    rows = ((animators["clip"] != animators["asked"]) | animators["restart"]).nonzero()[0]
    if not len(rows):
        return
    ids = np.where(animators["target"][rows], animators["target"][rows], animators.ids(rows))
    living = alive(world, ids)
    rows, slots = rows[living], ids[living] & SLOT_MASK
    names, images = animators["clip"][rows], Targets(world, slots).stored("Sprite.image")
    numbers, texts = np.zeros(len(rows), np.intp), world.names.texts
    for key, chosen in groups(names.astype(np.int64) << 32 | images):
        numbers[chosen] = catalog.resolve(texts[key >> 32], texts[key & SLOT_MASK])
    for number, chosen in groups(numbers):
        clip = catalog.clips[number]
        if clip.images:
            _add_where_missing(world, slots[chosen], Sprite, clip.images[0])
        yield Need(slots[chosen], clip.tracks, f"the clip {clip.name!r}")
        _start(animators, rows[chosen], number, catalog)
    animators.put(rows, asked=names, restart=False)


def _start(animators: Stored, rows: np.ndarray, number: int, catalog: Catalog) -> None:
    clip, world = catalog.clips[number], animators.world
    name = world.names.intern(clip.name)
    # `run` and `hero#run` are one clip.
    rows = rows[(animators["playing"][rows] != name) | animators["restart"][rows]]
    is_posed = animators["posed"][rows] != 0
    fade_ticks = whole_ticks(animators["fade"][rows]) * (is_posed | bool(clip.tracks))
    plays_out = is_posed & (fade_ticks > 0) & (animators["fade_ticks_left"][rows] == 0)
    offset = bounded(animators["offset"][rows], 0, SECONDS_MAX)
    offset = np.rint(offset * FLICKS_PER_SECOND).astype(np.int64)
    total = np.where(animators["once"][rows], clip.total_once, clip.total)
    # One flick short of the end is within the last frame, so each frame still gets its time.
    last = np.where(total == ENDLESS, clip.period, total) - 1
    animators.put(
        rows,
        fading=animators["playing"][rows] * plays_out,
        fading_time=animators["time"][rows] * plays_out,
        fade_ticks=fade_ticks,
        fade_ticks_left=fade_ticks,
        playing=name,
        began=world.tick,
        time=np.where(animators["speed"][rows] < 0, last - offset, offset),
        finished=False,
    )


def furnish(world: World, need: Need) -> None:
    """Add the components that the lanes are in, such as a `Style`, where they are lacking."""
    slots, lanes, user = need
    for name in dict.fromkeys(lane.component for lane in lanes):
        component = world.blueprint.type_named(name, Component)
        if all(field.default is not MISSING for field in fields_of(component)):
            _add_where_missing(world, slots, component)
        elif len(lacking := _lacking(world, slots, component)):
            raise WorldError(f"{user} animates a {name}, and {lacking[0]!r} has none. Add one.")


def _add_where_missing(
    world: World, slots: np.ndarray, component: type[Component], *values: object
) -> None:
    if len(lacking := _lacking(world, slots, component)):
        world.add(lacking, component(*values))


def _lacking(world: World, slots: np.ndarray, component: type[Component]) -> Entities:
    lacks = ~Targets(world, slots).having(component)
    return Entities(world, world.storage.registry.ids(slots[lacks]))
