"""Tweens. Each is an entity, so any number of them can run on one target."""

from collections.abc import Iterator

import numpy as np

from tickwork.content.animations.declared import VALUE_MAX
from tickwork.content.animations.easing import EASINGS, ease
from tickwork.content.animations.lanes import SHIFTS, Lane
from tickwork.kernel.entity import Entities
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.animation.access import (
    Draft,
    Stored,
    Targets,
    alive,
    bounded,
    groups,
    superseded,
)
from tickwork.kernel.systems.animation.catalog import Catalog
from tickwork.kernel.systems.animation.components import TWEEN_END_EVENT, Tween, TweenPlan
from tickwork.kernel.systems.animation.plans import Plans
from tickwork.kernel.systems.animation.starting import Need, whole_ticks

_EASINGS = list(EASINGS)


def tweens_needs(tweens: Stored, catalog: Catalog) -> Iterator[Need]:
    world = tweens.world
    rows = (tweens["ticks"] == 0).nonzero()[0]
    rows = rows[alive(world, tweens["target"][rows])]
    for name, chosen in groups(tweens["field"][rows]):
        path = world.names.texts[name]
        slots = tweens["target"][rows[chosen]] & SLOT_MASK
        yield Need(slots, catalog.lanes(path), f"the tween of {path}")


def step_tweens(tweens: Stored, catalog: Catalog, draft: Draft) -> None:
    world, ids, names = tweens.world, tweens["target"], tweens["field"]
    plans = Plans(tweens) if world.storage.matching((Tween, TweenPlan)) else None
    tweens.put(slice(None), ticks=tweens["ticks"] + (plans.after == 0 if plans else 1))
    ticks = tweens["ticks"] - whole_ticks(tweens["delay"])
    lengths = np.maximum(whole_ticks(tweens["seconds"]), 1)
    dropped = ~alive(world, ids) | (plans.abandoned() if plans else False)
    rows = ((ticks > 0) & ~dropped).nonzero()[0]
    if (fresh := ticks == 1).any():
        dropped[rows[superseded(ids[rows], names[rows], fresh[rows])]] = True
        rows = rows[~dropped[rows]]
    shares, over = plans.progress(ticks, lengths) if plans else (ticks / lengths, ticks >= lengths)
    ended = rows[over[rows]]
    for easing, chosen in groups(tweens["ease"][rows]):
        shares[rows[chosen]] = ease(_EASINGS[easing], shares[rows[chosen]])
    reading = fresh & ~plans.has_start if plans else fresh
    for name, chosen in groups(names[rows]):
        if lanes := catalog.lanes_left(world.names.texts[name]):
            _move(tweens, rows[chosen], lanes, reading, shares, draft)
    ended = ended[np.lexsort((names[ended], ids[ended]))]
    for row in ended.tolist():
        field = world.names.texts[names[row]]
        world.emit(TWEEN_END_EVENT, entity=world.entity(ids[row]), field=field)
    if plans and len(ended):
        plans.conclude(ended, draft)
    dropped[ended] = True
    if dropped.any():
        world.destroy(Entities(world, tweens.ids(dropped.nonzero()[0])))
        if plans:
            plans.drop_followers()


def _move(
    tweens: Stored,
    rows: np.ndarray,
    lanes: list[Lane],
    fresh: np.ndarray,
    shares: np.ndarray,
    draft: Draft,
) -> None:
    targets = Targets(tweens.world, tweens["target"][rows] & SLOT_MASK)
    fresh, shares = fresh[rows], shares[rows]
    shifts = [SHIFTS[lane.channel or "a"] for lane in lanes] if len(lanes) > 1 else [0]
    if fresh.any():
        found = sum(targets.read(lane) * 2**n for lane, n in zip(lanes, shifts, strict=True))
        tweens.put(rows, start=np.where(fresh, found, tweens["start"][rows]))
    starts, ends = tweens["start"][rows], bounded(tweens["to"][rows], -VALUE_MAX, VALUE_MAX)
    for lane, shift in zip(lanes, shifts, strict=True):
        start, end = starts, ends
        if len(lanes) > 1:
            start, end = (np.floor(packed / 2**shift) % 256 for packed in (starts, ends))
        end = np.where(tweens["relative"][rows], start + end, end)
        targets.write(lane, np.where(shares == 1, end, start + (end - start) * shares), draft)
