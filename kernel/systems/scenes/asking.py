"""Asking for a change of scene. It is checked now, so that it cannot fail as it lands."""

from collections.abc import Mapping
from typing import Any

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import from_plain, to_plain
from tickwork.kernel.scope import LEVELS
from tickwork.kernel.systems.scenes.code import SceneCode, SceneLike
from tickwork.kernel.systems.scenes.conductor import conductor_of
from tickwork.kernel.systems.scenes.stack import SceneChange, SceneStack, stack_of
from tickwork.kernel.systems.scenes.transitions import SceneTransition
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest

CHANGES_MAX = 64
Args = Mapping[str, Any]


def to_begin(
    world: World,
    action: str,
    scene: SceneLike,
    args: Args,
    transition: SceneTransition | None = None,
    freeze: bool | None = None,
    opaque: bool | None = None,
) -> SceneChange:
    code = conductor_of(world).find(scene)
    taken = [name for hook in code.hooks["enter"] for name in hook.names(world)]
    if code.language == "python" and (unknown := sorted(args.keys() - taken)):
        remedy = suggest(unknown[0], taken) if taken else "Give its `enter` function the parameter."
        raise WorldError(f"the scene {code.name!r} takes no argument {unknown[0]!r}. {remedy}")
    freezes = code.freeze if freeze is None else bool(freeze)
    hides = code.opaque if opaque is None else bool(opaque)
    kept = _checked(world, code, "enter", args)
    return SceneChange(action, code.name, _asker(world), kept, freezes, hides, transition)


def to_pop(
    world: World, to: SceneLike | None, args: Args, transition: SceneTransition | None
) -> SceneChange:
    conductor = conductor_of(world)
    change = SceneChange("pop", "" if to is None else conductor.find(to).name, _asker(world))
    stack = stack_of(world)
    below = stack.entries[max(stack.level_of(change.by) - 1, 0)].name
    code = conductor.scenes.get(change.scene or below)
    change.args, change.transition = _checked(world, code, "uncover", args), transition
    return change


def ask(world: World, change: SceneChange) -> str:
    """Returns why it will not happen, or nothing if it will."""
    world.check_writable("change the scene")
    world.scope.revision += 1
    world.states.objects.setdefault(SceneStack, stack_of(world))
    return add(world, world[SceneStack], change)


def add(world: World, stack: SceneStack, change: SceneChange) -> str:
    if change.transition is not None:
        _check_transition(world, change.transition)
    if not (reason := _obstacle(stack, change)):
        stack.changes.append(change)
    return reason


def _obstacle(stack: SceneStack, change: SceneChange) -> str:
    if stack.leaving:
        return "a transition is already on its way to another scene"
    if change in stack.changes:
        return "that change of scene is already on its way"
    if len(stack.changes) >= CHANGES_MAX:
        return f"the scene can change {CHANGES_MAX} times a tick at most"
    if change.action == "pop":
        if not change.by:
            return "there is no scene to pop"
        if change.scene and not 0 < stack.level_of(change.scene) < len(stack.entries) - 1:
            return f"the scene {change.scene!r} is not under another"
    elif change.action == "push":
        pushes = [each.action == "push" for each in stack.changes]
        if stack.level_of(change.scene) and all(pushes):
            return f"the scene {change.scene!r} is already on the stack"
        if len(stack.entries) + sum(pushes) >= LEVELS:
            return f"the stack holds {LEVELS - 1} scenes at most"
    return ""


def _asker(world: World) -> str:
    """The game's own code speaks for the scene on top."""
    return stack_of(world).entries[world.scope.owner or -1].name


def _checked(world: World, code: SceneCode | None, moment: str, args: Args) -> dict[str, Any]:
    kept: dict[str, Any] = from_plain(to_plain(dict(args), world), world)
    if code:
        for hook in code.hooks[moment]:
            hook.arguments(world, kept, f"the scene {code.name!r}")
    return kept


def _check_transition(world: World, transition: object) -> None:
    if not isinstance(transition, SceneTransition):
        raise WorldError(f"{transition!r} is not a transition, as tw.scenes.fade() is")
    transition.check()
    if transition.name not in (known := conductor_of(world).transitions):
        remedy = suggest(transition.name[:80], known)
        raise WorldError(
            f"there is no transition {transition.name[:80]!r}, as @game.transition makes. {remedy}"
        )
