"""`tw.audio`: music, loops, buses and sound with a place.

Each call changes a component, which saves and rewinds keep, and tells of the change in a sound
event. A follower sees only the newest columns, so the event is what pins the change to its tick.
"""

import math
from numbers import Integral, Real
from typing import Any, cast
from weakref import WeakKeyDictionary

from tickwork.kernel.component import fields_of
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.events import Events
from tickwork.kernel.systems.camera import Pane, picture_size
from tickwork.kernel.systems.components import Pos, SoundBus, SoundListener, SoundLoop
from tickwork.kernel.systems.net.roster import roster_of
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.orders import EARS, SOUND_EVENT

__all__ = ["adjust", "follow", "play", "set_bus_volume", "stop", "stream"]

Place = Entity | Pos | Transform | tuple[float, float] | tuple[float, float, float]
_RANGES = {
    "gain": (0, 16),
    "volume": (0, 16),
    "pitch": (1 / 16, 16),
    "pan": (-1, 1),
    "fade": (0, 3600),
    "reach": (0, 1e9),
}
_UNHEARD = ("source", "reach", "stopped")
# Kept only for a server that withholds the sounds of the unseen: by its event's sequence, the id
# of the entity that a sound was played at. It is no state.
SOURCES: WeakKeyDictionary[World, dict[int, int]] = WeakKeyDictionary()


def play(
    world: World,
    name: str,
    *,
    gain: float = 1.0,
    pitch: float = 1.0,
    pan: float = 0.0,
    bus: str = "effects",
    at: Place | None = None,
    reach: float = 0.0,
) -> None:
    """Play `sounds/<name>` once. From a place, it is silent past `reach`.

    By default that is a picture's width, or 50 metres in 3D.
    """
    _check(gain=gain, pitch=pitch, pan=pan, reach=reach)
    near, side = (1, 0) if at is None else _heard(world, at, reach)
    data: dict[str, Any] = {} if bus == "effects" else {"bus": bus}
    if at is not None and (ears := _ears(world, at, reach)):
        data[EARS] = [[player, float(gain * n), float(pan + s)] for player, n, s in ears]
    if near or any(heard for _, heard, _ in data.get(EARS, ())):
        levels = {"gain": float(gain * near), "pitch": float(pitch), "pan": float(pan + side)}
        world.emit(SOUND_EVENT, name=name, **levels, **data)
        if isinstance(at, Entity) and world in SOURCES:
            SOURCES[world][cast(Events, world.records["events"]).count - 1] = at.id


def stream(
    world: World,
    name: str,
    *,
    gain: float = 1.0,
    pitch: float = 1.0,
    pan: float = 0.0,
    bus: str = "music",
    fade: float = 0.0,
    repeats: bool = True,
    loop_start: int = 0,
    loop_end: int = 0,
    source: Entity | None = None,
    reach: float = 0.0,
) -> Entity:
    """Start `sounds/<name>`, fading in over `fade` seconds, as an entity with a `SoundLoop`."""
    _check(gain=gain, pitch=pitch, pan=pan, fade=fade, reach=reach)
    if not all(isinstance(frame, Integral) for frame in (loop_start, loop_end)):
        raise WorldError(
            f"loop_start and loop_end must be whole numbers, not {loop_start!r} and {loop_end!r}. "
            "They count the file's frames: multiply seconds by its sample rate."
        )
    if not isinstance(source, Entity | None):
        raise WorldError(f"a loop's source must be an entity with a place, not {source!r}")
    if loop_start < 0 or (loop_end and loop_end <= loop_start):
        raise WorldError(f"cannot loop from frame {loop_start} to {loop_end}: it must run forward")
    _sweep(world)
    now = _now(world)
    loop = SoundLoop(name, now, 0.0, float(gain), float(pitch), float(pan), bus, repeats)
    loop.loop_start, loop.loop_end, loop.source, loop.reach = loop_start, loop_end, source, reach
    loop.fade_began, loop.fade_ticks = now, _ticks(fade)
    if source is not None:
        loop.near, loop.side = _heard(world, source, reach)
    entity = world.spawn(loop)
    world.emit(SOUND_EVENT, loop=entity, now=_told(loop))
    return entity


def adjust(
    entity: Entity,
    *,
    gain: float | None = None,
    pitch: float | None = None,
    pan: float | None = None,
    fade: float = 0.0,
) -> None:
    """Change a loop as it plays, taking `fade` seconds to reach `gain`. A stopped one stays so."""
    given = {"gain": gain, "pitch": pitch, "pan": pan}
    _check(fade=fade, **{name: value for name, value in given.items() if value is not None})
    if not _is_there(entity) or entity[SoundLoop].stopped:
        return
    loop, now = entity[SoundLoop], _now(entity.world)
    changes: dict[str, Any] = {} if pan is None else {"pan": float(pan)}
    if gain is not None:
        changes |= {"gain": float(gain), "fade_from": _level(loop, now)}
        changes |= {"fade_began": now, "fade_ticks": _ticks(fade)}
    if pitch is not None and pitch != loop.pitch:
        offset = loop.offset + (now - loop.began) * loop.pitch / TICKS_PER_SECOND
        changes |= {"pitch": float(pitch), "began": now, "offset": offset}
    _change(entity, changes)


def stop(entity: Entity, fade: float = 0.0) -> None:
    """End a loop, fading out over `fade` seconds. One that has gone already is left alone."""
    _check(fade=fade)
    if not _is_there(entity):
        return
    if _ticks(fade):
        adjust(entity, gain=0, fade=fade)
        entity[SoundLoop].stopped = True
    else:
        entity.world.emit(SOUND_EVENT, loop=entity, was=_told(entity[SoundLoop]))
        entity.destroy()


def set_bus_volume(world: World, bus: str, volume: float) -> None:
    """Scale all that plays on `bus`, now and later. Everything also passes through "master"."""
    _check(volume=volume)
    rows = [row for row in world.each(SoundBus) if row.name == bus]
    was = rows[-1].volume if rows else 1.0
    for row in rows:
        row.volume = volume
    if not rows:
        world.spawn(SoundBus(bus, volume))
    world.emit(SOUND_EVENT, mix=bus, was=float(was), now=float(volume))


def follow(world: World) -> None:
    """A system that keeps each loop at its source, and stops it when the source is gone."""
    for entity, loop in list(world.each(Entity, SoundLoop)):
        if loop.source is None:
            continue
        if loop.source.alive and (loop.source.has(Pos) or _is_in_3d(loop.source)):
            # Between one camera and the next, it stays as it was.
            near, side = _heard(world, loop.source, loop.reach, unheard=(loop.near, loop.side))
            _change(entity, {"near": near, "side": side})
        elif not loop.stopped:
            stop(entity)


def _is_there(loop: object) -> bool:
    if not isinstance(loop, Entity):
        raise WorldError(f"a loop must be the entity that `stream` returned, not {loop!r}")
    return loop.alive


def _check(**values: float) -> None:
    for name, value in values.items():
        low, high = _RANGES[name]
        if not (isinstance(value, float | int | Real) and low <= value <= high):
            raise WorldError(f"a sound's {name} must be from {low:g} to {high:g}, not {value!r}")


def _now(world: World) -> int:
    """What a start function does is heard with the first tick."""
    return max(world.tick, 1)


def _ticks(seconds: float) -> int:
    return math.floor(seconds * TICKS_PER_SECOND + 0.5)


def _level(loop: SoundLoop, tick: int) -> float:
    if tick >= loop.fade_began + loop.fade_ticks:
        return loop.gain
    elapsed = tick - loop.fade_began
    return loop.fade_from + (loop.gain - loop.fade_from) * elapsed / loop.fade_ticks


def _ears(world: World, at: Place, reach: float) -> list[tuple[int, float, float]]:
    """Online, how each pane's player hears a place. Under authority that would give them away."""
    if not roster_of(world) or cast(Any, world.blueprint).net.mode != "rollback":
        return []
    if _is_in_3d(at):
        from tickwork.kernel.systems.spatial.hearing import players_eyes  # only its users pay

        return [(player, *_heard(world, at, reach, eye)) for player, eye in players_eyes(world)]
    if cast(Any, world.blueprint).types.get("Pane") is not Pane:
        return []
    ears = world.each(Entity, SoundListener, Pane, Pos)
    return [(int(pane.player), *_heard(world, at, reach, ear)) for ear, _, pane, _ in list(ears)]


def _heard(
    world: World,
    at: Place,
    reach: float,
    listener: Entity | None = None,
    unheard: tuple[float, float] = (0.0, 0.0),
) -> tuple[float, float]:
    """How near a place is to the listener, from 0 to 1, and how far to one side, from -1 to 1."""
    if _is_in_3d(at):
        from tickwork.kernel.systems.spatial.hearing import heard  # only its users pay

        return heard(world, at, reach, listener) or unheard
    width, height = picture_size(world)
    listener = listener or world.first(SoundListener, Pos)
    ear = Pos(width / 2, height / 2) if listener is None else listener[Pos]
    x, y = _point(at)
    across, down, reach = float(x - ear.x), float(y - ear.y), reach or width
    near = 1 - math.sqrt(across * across + down * down) / reach
    return (near, min(max(2 * across / reach, -1.0), 1.0)) if near > 0 else (0.0, 0.0)


def _is_in_3d(at: Any) -> bool:
    if isinstance(at, Entity):
        types = getattr(at.world.blueprint, "types", {})
        return types.get("Transform", Transform) is Transform and at.has(Transform)
    return isinstance(at, Transform) or (hasattr(at, "__len__") and len(at) == 3)


def _point(at: Any) -> tuple[float, float]:
    at = at[Pos] if isinstance(at, Entity) else at
    try:
        x, y = (at.x, at.y) if isinstance(at, Pos) else at
        return x + 0.0, y + 0.0
    except (TypeError, ValueError):
        raise WorldError(
            f"a sound's place must be an entity, a Pos, (x, y) or (x, y, z), not {at!r}"
        ) from None


def _told(loop: SoundLoop) -> dict[str, Any]:
    names = [field.name for field in fields_of(SoundLoop)]
    return {name: getattr(loop, name) for name in names if name not in _UNHEARD}


def _change(entity: Entity, changes: dict[str, Any]) -> None:
    loop = entity[SoundLoop]
    was = _told(loop)
    if was | changes != was:
        for name, value in changes.items():
            setattr(loop, name, value)
        entity.world.emit(SOUND_EVENT, loop=entity, was=was, now=was | changes)


def _sweep(world: World) -> None:
    """No built-in system runs, so loops that have faded out are cleared when another starts."""
    for entity, loop in list(world.each(Entity, SoundLoop)):
        if loop.stopped and world.tick >= loop.fade_began + loop.fade_ticks:
            stop(entity)
