"""`tw.animation`: each call takes an entity or many, and only sets or spawns components."""

from dataclasses import replace
from numbers import Real
from typing import Any, TypeVar, overload

import numpy as np

from tickwork.content.animations.declared import SECONDS_MAX, VALUE_MAX, key_value
from tickwork.content.animations.easing import EASINGS, ease, unknown_easing
from tickwork.content.reading import Flaw
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities, Entity, own, world_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.animation.access import Targets, alive
from tickwork.kernel.systems.animation.catalog import catalog_of
from tickwork.kernel.systems.animation.components import (
    SPEED_MAX,
    Animator,
    Easing,
    Tween,
    TweenPlan,
)
from tickwork.kernel.world import World

__all__ = ["ease", "finished", "overlay", "play", "revert", "stop", "tween"]

Who = TypeVar("Who", Entity, Entities)
_RANGES = {
    "speed": (-SPEED_MAX, SPEED_MAX),
    **dict.fromkeys(("to", "start"), (-VALUE_MAX, VALUE_MAX)),
    **dict.fromkeys(("fade", "offset", "seconds", "delay"), (0, SECONDS_MAX)),
}
_STOPPED = {"clip": "", "restart": True, "fade": 0.0, "posed": "", "pose": b""}


def play(
    who: Entity | Entities,
    clip: str,
    *,
    fade: float = 0.0,
    restart: bool = False,
    speed: float | None = None,
    once: bool = False,
    offset: float = 0.0,
) -> None:
    """Switch to `clip`, blending over `fade` seconds. If it is on already, only `speed` counts."""
    world = world_of(who)
    catalog_of(world).check(clip)
    starting = _checked(fade=fade, offset=offset)
    starting.update(clip=clip, once=bool(once), speed=1.0)
    always = {} if speed is None else _checked(speed=speed)
    if restart:
        always["restart"] = True
    if isinstance(who, Entities):
        _play_many(who, starting | always, always)
    elif not who.has(Animator):
        who.add(Animator(**starting | always))
    elif restart or who[Animator].clip != clip:
        _set(who, starting | always)
    else:
        _set(who, always)


def overlay(
    who: Who, clip: str, *, fade: float = 0.0, speed: float = 1.0, once: bool = True
) -> Who:
    """Play `clip` on top of all else, afresh if it is there already. Returns the overlay."""
    catalog_of(world_of(who)).check(clip)
    settings = _checked(fade=fade, speed=speed)
    return _spawn(who, Animator, clip=clip, once=bool(once), **settings)


def tween(
    who: Who,
    field: str,
    to: Any,
    seconds: float,
    ease: str = "linear",
    *,
    delay: float = 0.0,
    relative: bool = False,
    start: Any = None,
    after: Who | None = None,
    repeats: int | None = None,
    yoyo: bool = False,
    event: str = "",
    destroy: bool = False,
) -> Who:
    """Take a field such as "Pos.x" to a value, replacing any tween of it. Returns the tween.

    "Pos", "Child" and "Style.stretch" take a pair. `after` is a tween to wait for. `repeats` counts
    passes, with 0 for no end. At its end it emits `event`, and with `destroy` its target goes.
    """
    if not isinstance(field, str):
        raise WorldError(f"name the field in a string, as in 'Pos.x', not {field!r}")
    world = world_of(who)
    if ease not in EASINGS:
        raise WorldError(unknown_easing(ease))
    shared = _checked(seconds=seconds, delay=delay)
    shared.update(target=who, ease=Easing[ease], relative=bool(relative))
    tweens = [
        Tween(field=path, **_ends(world, path, end, begin, relative), **shared)
        for path, end, begin in _axes(field, to, start)
    ]
    passes = 1 + bool(yoyo) if repeats is None else repeats
    plan = TweenPlan(_awaited(who, after), None, start is not None, passes, bool(yoyo))
    if passes == 0 and (event or destroy):
        raise WorldError(
            "a tween with repeats=0 never ends, so it has no event and destroys nothing"
        )
    first = replace(plan, event=event, destroy=bool(destroy))
    is_plain = after is None and first == TweenPlan()
    if len(tweens) == 1:
        return _spawn_all(who, tweens[0], *[first] * (not is_plain))
    world.storage.registry.reserve(2 * (len(who) if isinstance(who, Entities) else 1))
    made = _spawn_all(who, tweens[0], first)
    leader: Any = made
    _spawn_all(who, tweens[1], replace(plan, beside=leader))
    return made


def _axes(field: str, to: Any, start: Any) -> list[tuple[str, Any, Any]]:
    if not isinstance(to, tuple | list) or len(to) != 2:
        if "." not in field:
            raise WorldError(f"tween {field} to a pair (x, y), or name a field, as in 'Pos.x'")
        return [(field, to, start)]
    starts = (None, None) if start is None else start
    if not isinstance(starts, tuple | list) or len(starts) != 2:
        raise WorldError(f"a tween to a pair starts from a pair, not from {start!r}")
    prefix = f"{field}_" if "." in field else f"{field}."
    return list(zip((f"{prefix}x", f"{prefix}y"), to, starts, strict=True))


def _ends(world: World, field: str, to: Any, start: Any, relative: bool) -> dict[str, Any]:
    is_color = len(catalog_of(world).lanes(field)) > 1
    if is_color and relative:
        raise WorldError(f"a whole colour cannot be relative. Use a channel, as in '{field}.a'.")
    ends = {"to": to} if start is None else {"to": to, "start": start}
    try:
        if is_color:
            ends = {name: key_value(value, is_color=True) for name, value in ends.items()}
    except Flaw as flaw:
        raise WorldError(f"cannot tween {field}: {flaw}") from None
    return _checked(**ends)


def _awaited(who: Entity | Entities, after: Entity | Entities | None) -> Any:
    """One that is over already is not waited for."""
    if after is None:
        return None
    own(who.world, after)
    ids = np.atleast_1d(after.id if isinstance(after, Entity) else after.ids)
    living = alive(who.world, ids)
    if not Targets(who.world, ids[living] & SLOT_MASK).having(Tween).all():
        raise WorldError("`after` takes what `tween` returned")
    if isinstance(after, Entity):
        return after if living[0] else None
    return Entities(who.world, ids * living)


def stop(who: Entity | Entities) -> None:
    """End an entity's clip, an overlay or a tween, and leave every field as it is."""
    _end(who, _STOPPED)


def revert(who: Entity | Entities, fade: float = 0.0) -> None:
    """End an entity's clip or an overlay, and bring its tracks' fields back to rest."""
    _end(who, {"clip": ""} | _checked(fade=fade))


@overload
def finished(who: Entity) -> bool: ...
@overload
def finished(who: Entities) -> np.ndarray: ...
def finished(who: Entity | Entities) -> Any:
    """Whether a clip, an overlay or a tween has ended or was stopped."""
    world = world_of(who)
    if isinstance(who, Entity):
        # With no Animator it is a tween, or its first clip may be about to begin.
        if not (who.alive and who.has(Animator)):
            return not who.alive
        now = who[Animator]
        return not now.clip or (now.finished and now.clip == now.asked and not now.restart)
    living = alive(world, who.ids)
    targets = _located(who[living])
    clip, asked, restart, ended = (
        targets.stored(f"Animator.{name}") for name in ("clip", "asked", "restart", "finished")
    )
    over = ~living
    over[living] = (clip == 0) | ((ended > restart) & (clip == asked))
    over[living] &= targets.having(Animator)
    return over


def _checked(**values: Any) -> dict[str, Any]:
    for name, value in values.items():
        low, high = _RANGES[name]
        if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
            fits = bool(((low <= value) & (value <= high)).all())
        else:
            fits = isinstance(value, float | int | Real) and low <= float(value) <= high
        if not fits:
            raise WorldError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return values


def _spawn(who: Who, component: type[Component], **fields: Any) -> Who:
    return _spawn_all(who, component(**fields | {"target": who}))


def _spawn_all(who: Who, *made: Component) -> Who:
    if isinstance(who, Entity):
        return who.world.spawn(*made)
    return who.world.spawn_many(len(who), *made)


def _set(entity: Entity, fields: dict[str, Any]) -> None:
    animator = entity[Animator]
    for name, value in fields.items():
        setattr(animator, name, value)


def _end(who: Entity | Entities, fields: dict[str, Any]) -> None:
    world = world_of(who)
    world.check_writable("end an animation")
    many = who if isinstance(who, Entities) else Entities(world, [who.id])
    many = many[alive(world, many.ids)]
    targets = _located(many)
    is_tween, animated = targets.having(Tween), targets.having(Animator)
    _assign(many[animated], fields)
    world.destroy(many[is_tween])
    if world.storage.reshaping:  # an Animator that `play` added on this tick is not there yet
        world.remove(many[~(is_tween | animated)], Animator)


def _play_many(who: Entities, starting: dict[str, Any], otherwise: dict[str, Any]) -> None:
    world = who.world
    world.check_writable("play a clip")
    living = alive(world, who.ids)
    for entity in who[~living]:
        entity.has(Animator)  # which raises, unless it was destroyed on this very tick
    who = who[living]
    targets = _located(who)
    animated = targets.having(Animator)
    starts = targets.stored("Animator.clip") != world.names.intern(starting["clip"])
    starts |= "restart" in starting
    _assign(who[animated & starts], starting)
    _assign(who[animated & ~starts], otherwise)
    if not animated.all():
        world.add(who[~animated], Animator(**starting))


def _assign(who: Entities, fields: dict[str, Any]) -> None:
    if not (len(who) and fields):
        return
    given = [field for field in fields_of(Animator) if field.name in fields]
    stored = {field.key: field.encode(fields[field.name], who.world) for field in given}
    for table, _, rows in _located(who).parts:
        for key, value in stored.items():
            table.columns[key].data[rows] = value
            table.columns[key].touch()
    _agree_with_rows(who.world)


def _located(who: Entities) -> Targets:
    _agree_with_rows(who.world)
    return Targets(who.world, who.ids & SLOT_MASK)


def _agree_with_rows(world: World) -> None:
    """Using a query takes in what was assigned to rows, and shows them what columns hold."""
    len(world.query(Animator)[0])
