"""How a place in 3D sounds. services/script/hearing.lua does the same for scripts."""

from math import isfinite, sqrt
from typing import Any

from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.components import SoundListener
from tickwork.kernel.systems.spatial.angles import axes_of, place_of
from tickwork.kernel.systems.spatial.transforms import Camera3D, Transform
from tickwork.kernel.world import World

REACH_METRES = 50.0
# The far ear always hears a little, and what is within a metre moves to the middle.
_SIDE_MAX, _HEAD_METRES = 0.9, 1.0
# The share that is lost from straight behind, which is all that tells it from straight ahead.
_LOST_BEHIND = 0.25


def heard(
    world: World, at: Any, reach: float, eye: Entity | None = None
) -> tuple[float, float] | None:
    """A factor of the gain and a term of the pan, if anyone listens. `eye` is a player's own."""
    x, y, z = map(float, place_of(at, "a sound's place"))
    ear = eye or _lowest(world, SoundListener)
    eye = eye or _lowest(world, Camera3D)
    if not (ear := ear or eye):
        return None
    place, turn = ear[Transform], (eye or ear)[Transform]
    x, y, z = x - place.x, y - place.y, z - place.z
    far = sqrt(x * x + y * y + z * z)
    near = 1 - far / (reach or REACH_METRES)
    left, _, ahead = axes_of(turn.yaw, turn.pitch, turn.roll)
    leftward, onward = (
        (x * a + y * b + z * c) / max(far, _HEAD_METRES) for a, b, c in (left, ahead)
    )
    if not (near > 0 and isfinite(leftward)):
        return 0.0, 0.0
    return near * near * (1 + _LOST_BEHIND * min(onward, 0.0)), 0.0 - _SIDE_MAX * leftward


def players_eyes(world: World) -> list[tuple[int, Entity]]:
    """Each player who has a camera, with their first."""
    eyes = sorted(world.each(Entity, Camera3D, Transform), key=lambda row: -row[0].id)
    return sorted({int(lens.player): eye for eye, lens, _ in eyes if lens.player >= 0}.items())


def _lowest(world: World, kind: Any) -> Entity | None:
    rows = world.each(Entity, kind, Transform)
    return min((row[0] for row in rows), key=lambda entity: entity.id, default=None)
