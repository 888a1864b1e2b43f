"""What the engine has begun in a world and will end by itself, given ticks."""

from collections.abc import Callable

import numpy as np

from tickwork.kernel.systems import camera
from tickwork.kernel.systems.animation.components import Animator, Tween, TweenPlan
from tickwork.kernel.systems.compute.stored import has_tickets
from tickwork.kernel.systems.levels.active import in_play
from tickwork.kernel.systems.particles import Emitter
from tickwork.kernel.systems.scenes.scripted import ScriptedEntry
from tickwork.kernel.systems.scenes.stack import stack_of
from tickwork.kernel.systems.spatial.bodies import Mount, Walker
from tickwork.kernel.systems.spatial.models import Pose
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.world import World
from tickwork.messages.orders import KEEP_TICKING


def unfinished(world: World) -> str:
    """The first such thing in words, or nothing. What never ends is left out, and so is frozen."""
    with world.scope.within(world.scope.owner, world.scope.running):
        return next((words for words, holds in _WORK.items() if holds(world)), "")


def _keeps_ticking(world: World) -> bool:
    return KEEP_TICKING in world.timers.numbers_by_name


def _changes_scene(world: World) -> bool:
    if not world.blueprint.conductor:
        return False
    stack = stack_of(world)
    if stack.changes or stack.transition:
        return True
    # A script hears of a change on the tick after it, and a scene that thaws of what it missed.
    return any(
        (entry.name and entry.thawed_at == world.tick)
        or (entry.unread and entry.frozen_at is None)
        or (isinstance(entry, ScriptedEntry) and (entry.calls or entry.began_at == world.tick))
        for entry in stack.entries
    )


def _tweens(world: World) -> bool:
    if not world.count(Tween):
        return False
    _, plan = world.query(Tween, TweenPlan)
    # One that is chained after another counts once that has ended.
    ends = (plan.repeats > 0) & (plan.after == 0)
    return bool(world.count(Tween, without=[TweenPlan]) or ends.any())


def _animates(world: World) -> bool:
    if not world.count(Animator):
        return False
    from tickwork.content.animations.clips import ENDLESS
    from tickwork.kernel.systems.animation.access import Stored
    from tickwork.kernel.systems.animation.catalog import catalog_of

    animators, catalog = Stored(world, Animator), catalog_of(world)
    clips = catalog.numbers(animators["playing"])
    has_end = animators["once"] | (catalog.total.take(clips) != ENDLESS)
    plays = has_end & ~animators["finished"] & (clips != 0) & (abs(animators["speed"]) > 0)
    return bool(plays.any())


def _emits(world: World) -> bool:
    if not world.count(Emitter):
        return False
    (emitter,) = world.query(Emitter)
    only_bursts = (emitter.rate <= 0) & (emitter.burst > 0) & (emitter.emitted == 0)
    is_timed = (emitter.seconds > 0) & np.isfinite(emitter.seconds)
    return bool(((emitter.began != 0) & (only_bursts | is_timed)).any())


def _poses(world: World) -> bool:
    if not world.storage.matching((Pose,)):
        return False
    (pose,) = world.query(Pose)
    plays = ~pose.loops & ~pose.finished & (pose.clip != "") & (abs(pose.speed) > 0)
    return bool((plays | ((pose.fading_share > 0) & np.isfinite(pose.fade))).any())


def _falls(world: World) -> bool:
    if not world.storage.matching((Walker, Transform), (Mount,)):
        return False
    walker, _ = world.query(Walker, Transform, without=[Mount])
    return bool((~walker.on_ground & (walker.gravity > 0)).any())


_WORK: dict[str, Callable[[World], object]] = {
    "the first tick has yet to run": lambda world: not world.tick,
    "it asked to keep ticking": _keeps_ticking,
    "a scene is changing": _changes_scene,
    "a level is on its way": lambda world: in_play(world).pending,
    "a dispatch has yet to land": has_tickets,
    "a tween is under way": _tweens,
    "a clip is playing to its end": _animates,
    "a pose is playing to its end": _poses,
    "a walker is in the air": _falls,
    "particles are dying down": _emits,
    "a camera is shaking": lambda world: world.count(camera.Shake),
    "a follower is catching up": camera.is_catching_up,
}
