"""The components that hold all of animation's state."""

from enum import Enum

from tickwork.content.animations.easing import EASINGS
from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.fields import Name, i32, u32
from tickwork.kernel.world import World

END_EVENT, TWEEN_END_EVENT = "animation_end", "tween_end"
SPEED_MAX = 100

Easing = Enum("Easing", list(EASINGS))  # type: ignore[misc]
"""The shape of a tween's or a track's progress, by name."""


class Animator(Component):
    """Plays `clip`, starting whenever that changes or `restart` is set.

    With a `target` it is an overlay: it animates that entity, and its own goes when it ends.
    """

    clip: Name = ""
    speed: float = 1.0
    # In seconds, and read as a clip starts: how long it blends in, and how far in it begins.
    fade: float = 0.0
    offset: float = 0.0
    # Whether a clip that has no end gets one, after one cycle.
    once: bool = False
    restart: bool = False
    target: Entity | None = None
    # The rest are the system's to write.
    finished: bool = False
    # What `clip` was when it started, on the tick `began`, and the full name of that clip.
    asked: Name = ""
    began: int = 0
    playing: Name = ""
    # The tick that an overlay was first seen on. A later one lies on top.
    stacked: int = 0
    # In flicks. It wraps in a clip that has no end.
    time: int = 0
    # The clip that is fading out. With none, the fade is from a frozen pose.
    fading: Name = ""
    fading_time: int = 0
    # How the clip that made the pose was playing, which it keeps to as it fades out.
    posed_stride: int = 0
    posed_once: bool = False
    fade_ticks: i32 = 0
    fade_ticks_left: i32 = 0
    # The paths of the lanes that tracks have hold of, and a record for each: see `poses`.
    posed: Name = ""
    pose: bytes = b""


class Tween(Component):
    """Takes one field of `target` to a value. Its own entity goes when it is there."""

    target: Entity
    field: Name
    # A colour is its 0xRRGGBBAA.
    to: float
    seconds: float
    ease: Easing = Easing["linear"]
    delay: float = 0.0
    relative: bool = False
    # The system's: the ticks that have passed, and the value that it set out from.
    ticks: int = 0
    start: float = 0.0


class TweenPlan(Component):
    """Beside a `Tween`: when it begins, how often it plays, and what follows its end."""

    # The tween that it waits for. If that is stopped or replaced, this one goes too.
    after: Entity | None = None
    # The tween that it stops with, as the y of a pair does with the x.
    beside: Entity | None = None
    # Whether it sets out from `Tween.start` as given, and not from the field's value.
    has_start: bool = False
    # How many passes it plays, or 0 for no end. With `yoyo`, every second one is backwards.
    repeats: u32 = 1
    yoyo: bool = False
    event: Name = ""
    destroy: bool = False


def step(world: World) -> None:
    from tickwork.kernel.systems.animation import system

    system.step(world)


STEPPED = (Animator, Tween)
COMPONENTS = (*STEPPED, TweenPlan)
