"""How an entity's components show its frame, whether they are stored or about to be spawned."""

from collections.abc import Callable, Iterator
from typing import Any

from tickwork.kernel.component import Component
from tickwork.kernel.systems.components import Box, Pos, Sprite
from tickwork.kernel.systems.family.components import (
    HAD_ANGLE,
    HAD_POS,
    HAD_SPRITE,
    PLACED,
)
from tickwork.kernel.systems.family.frames import Frame, pick, some
from tickwork.kernel.systems.particles import Emitter
from tickwork.kernel.systems.physics.character import Character
from tickwork.kernel.systems.physics.components import Body
from tickwork.messages.maths import pi

# Whether entities have a component, and the value of a field such as "Pos.x".
Has = Any
Get = Callable[[str], Any]
LOCAL = ("Child.x", "Child.y", "Child.angle", "Child.scale", "Child.flip_x")
WORLD = tuple(key.replace(".", ".world_") for key in LOCAL)
MOVERS: frozenset[type[Component]] = frozenset((Body, Character))


def _angle_keys(has: Has) -> list[str]:
    """The first is the one that is read."""
    if Sprite in has:
        return ["Sprite.angle", "Box.angle"] if Box in has else ["Sprite.angle"]
    return ["Box.angle"] if Box in has else ["Emitter.direction"] * (Emitter in has)


def carried(has: Has) -> int:
    """What `Child.placed` becomes."""
    bits = HAD_POS * (Pos in has) | HAD_SPRITE * (Sprite in has)
    return PLACED | bits | HAD_ANGLE * bool(_angle_keys(has))


def shown(has: Has, get: Get) -> Frame:
    """The values that components hold, and the usual ones for those that are lacking."""
    x, y = (get("Pos.x"), get("Pos.y")) if Pos in has else (0.0, 0.0)
    angle = get(keys[0]) if (keys := _angle_keys(has)) else 0.0
    if Sprite in has:
        return Frame(x, y, angle, get("Sprite.scale"), get("Sprite.flip_x"))
    return Frame(x, y, angle)


def own_frame(has: Has, get: Get) -> Frame:
    """Of an entity that no parent moves. A body's angle counts, unless that is left to the game."""
    frame = shown(has, get)
    is_drawn = Sprite in has or Box in has
    if Body in has:
        is_left = get("Body.fixed_rotation") & is_drawn
        return frame._replace(angle=pick(is_left, frame.angle, get("Body.angle")))
    return frame if is_drawn else frame._replace(angle=0.0)


def held(has: Has, frame: Frame) -> Frame:
    """The frame as components hold it. A jet's mirror image points the other way."""
    if _angle_keys(has) == ["Emitter.direction"] and some(frame.flip_x):
        return frame._replace(angle=pick(frame.flip_x, frame.angle + pi, frame.angle))
    return frame


def showing(has: Has, frame: Frame) -> Iterator[tuple[str, Any]]:
    """The fields to set, and their values."""
    if Pos in has:
        yield from (("Pos.x", frame.x), ("Pos.y", frame.y))
    for key in _angle_keys(has):
        yield key, held(has, frame).angle
    if Sprite in has:
        yield from (("Sprite.scale", frame.scale), ("Sprite.flip_x", frame.flip_x))
