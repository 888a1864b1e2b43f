"""Landing the changes that were asked for: after the game's systems, and before the built-in ones.

A frozen scene thus stops between two systems, and later goes on from exactly there.
"""

from collections.abc import Mapping
from typing import Any

from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.scope import LEVELS
from tickwork.kernel.systems import audio
from tickwork.kernel.systems.components import SoundLoop
from tickwork.kernel.systems.levels.changing import end_with_scene
from tickwork.kernel.systems.levels.code import has_levels
from tickwork.kernel.systems.physics.components import Collider
from tickwork.kernel.systems.physics.stored import store_name
from tickwork.kernel.systems.scenes import hearing
from tickwork.kernel.systems.scenes.asking import CHANGES_MAX, to_begin
from tickwork.kernel.systems.scenes.conductor import conductor_of
from tickwork.kernel.systems.scenes.scripted import ScriptedEntry, is_held
from tickwork.kernel.systems.scenes.stack import (
    TAGS,
    SceneChange,
    SceneEntry,
    SceneStack,
    stack_of,
)
from tickwork.kernel.world import World


def change_scenes(world: World) -> None:
    """A system, and the last of the start functions."""
    stack = stack_of(world)
    for entry in stack.entries:
        if entry.unread and entry.frozen_at is None:  # it has had its tick to read them
            entry.unread = b""
            world.scope.revision += 1
        if type(entry) is ScriptedEntry and entry.calls:
            entry.calls = []
            world.scope.revision += 1
    if stack.begun and not (stack.changes or stack.transition):
        return
    stack = world[SceneStack]
    world.scope.revision += 1
    # Not only in a new world: a save may be from before the game had scenes.
    first = conductor_of(world).first
    if first and not (stack.begun or stack.changes or _is_in_script(world)):
        stack.changes.append(to_begin(world, "clear", first, {}))
    stack.begun = True
    advance_transition(stack)
    if stack.changes:
        _land(world, stack)
        _want_assets(world, stack)
        world.scope.floor = world.scope.running


def _is_in_script(world: World) -> bool:
    """Whether a Lua scene is under way off the stack, as in a save from before they were on it."""
    conductor, store = conductor_of(world), world.stores.get("script")
    return conductor.scenes[conductor.first].language == "lua" and bool(store and store.tables)


def advance_transition(stack: SceneStack) -> None:
    if stack.transition:
        stack.transition_ticks += 1
        if stack.transition_ticks >= 2 * stack.transition.half_ticks:
            stack.transition, stack.transition_ticks = None, 0


def _land(world: World, stack: SceneStack) -> None:
    for _ in range(CHANGES_MAX):
        if not stack.changes or must_wait(stack) or is_held(stack):
            return
        changes, stack.changes = stack.changes, []
        for change in changes:
            _Changer(world, stack).apply(change)
        # Or a press that chose "Resume" would be a buffered jump.
        for player in world.input:
            for control in world.blueprint.controls:
                player.consume(control)
    raise WorldError(
        f"scenes ask for one another without end, as {stack.entries[-1].name!r} does on entering"
    )


def must_wait(stack: SceneStack) -> bool:
    """Changes of one tick land together, under the first transition that any of them has."""
    if asked := next(filter(None, (change.transition for change in stack.changes)), None):
        # One that breaks in on another starts from as much as that had covered.
        cover = stack.transition.cover(stack.transition_ticks) if stack.transition else 0
        stack.transition, stack.transition_ticks = asked, max(round(cover * asked.half_ticks), 1)
        for change in stack.changes:
            change.transition = None
    half_ticks = stack.transition.half_ticks if stack.transition else 0
    stack.leaving = stack.transition_ticks < half_ticks
    return stack.leaving


def _want_assets(world: World, stack: SceneStack) -> None:
    names = [entry.name for entry in stack.entries] + [change.scene for change in stack.changes]
    scenes, stack.assets = conductor_of(world).scenes, {}
    for name in dict.fromkeys(filter(None, names)):
        for kind, patterns in scenes[name].assets.items():
            stack.assets.setdefault(kind, []).extend(patterns)


class _Changer:
    def __init__(self, world: World, stack: SceneStack) -> None:
        self._world, self._stack, self._entries = world, stack, stack.entries
        self._conductor = conductor_of(world)
        # What the hooks of this change emit is for the scenes that run after it.
        self._hears_from = hearing.events_of(world).count

    def apply(self, change: SceneChange) -> None:
        """An earlier change of the same tick may have left this one nothing to do."""
        level = change.ends_from([entry.name for entry in self._entries])
        if change.action == "pop":
            if level < len(self._entries):
                self._end_from(level)
                self._call("uncover", change.args)
        elif change.action == "push":
            if not self._stack.level_of(change.scene) and len(self._entries) < LEVELS:
                self._call("cover")
                self._begin(change, pushed=True)
        else:
            pushed = change.action == "switch" and any(e.pushed for e in self._entries[level:][:1])
            self._end_from(level)
            self._begin(change, pushed)

    def _begin(self, change: SceneChange, pushed: bool) -> None:
        world, code = self._world, self._conductor.scenes[change.scene]
        self._stack.visits += 1
        entry = SceneEntry(code.name, code.language, change.args, self._stack.visits, pushed)
        if code.language != "python":
            entry = ScriptedEntry(**vars(entry), began_at=world.tick)
        entry.freezes, entry.opaque = pushed and change.freezes, pushed and change.opaque
        # Scenes that freeze together have one clock.
        entry.lost_ticks = self._entries[-1].lost_ticks
        entry.hears_from = hearing.events_of(world).count
        self._entries.append(entry)
        self._restack()
        for kind in code.states:
            vars(world[kind]).update(vars(kind()))
        self._call("enter", change.args)

    def _end_from(self, level: int) -> None:
        world = self._world
        while len(self._entries) > level:
            self._call("exit")
            if has_levels(world):
                end_with_scene(world, self._entries[-1].number)
            tag, band = TAGS[len(self._entries) - 2], world.scope.band
            self._end_loops(tag)
            (owned,) = world.query(tag)
            world.destroy(owned.entities())
            self._commit()
            # The next scene must not hear of contacts that ended with this one.
            if not world.count(Collider):
                world.stores.pop(store_name(band), None)
            self._entries.pop()
            self._restack()

    def _end_loops(self, tag: Any) -> None:
        """One that is fading out is left to the game, so that it can."""
        world = self._world
        for entity, loop in list(world.each(Entity, SoundLoop)):
            if loop.stopped and world.tick >= loop.fade_began + loop.fade_ticks:
                if entity.has(tag) or not any(map(entity.has, TAGS)):
                    audio.stop(entity)
            elif entity.has(tag):
                entity.remove(tag) if loop.stopped else audio.stop(entity)
        self._commit()

    def _restack(self) -> None:
        """Freeze and thaw as the entries now say."""
        world, tick = self._world, self._world.tick
        running = max([level for level, e in enumerate(self._entries) if e.freezes], default=0)
        for level, entry in enumerate(self._entries):
            if level < running and entry.frozen_at is None:
                hearing.put_by(world, entry)
                entry.frozen_at = tick
            elif level >= running and entry.frozen_at is not None:
                entry.lost_ticks += tick - entry.frozen_at
                entry.frozen_at, entry.thawed_at, entry.hears_from = None, tick, self._hears_from
        self._conductor.rest(world)
        world.timers.sort_out(tick, running, len(self._entries) - 1)

    def _call(self, moment: str, args: Mapping[str, Any] = {}) -> None:
        """The hooks of the scene on top."""
        world, name = self._world, self._entries[-1].name
        if isinstance(top := self._entries[-1], ScriptedEntry) and moment in ("cover", "uncover"):
            top.calls.append([world.tick, moment, dict(args)])
        world.scope.owner, world.scope.floor = len(self._entries) - 1, world.scope.running
        for hook in self._conductor.scenes[name].hooks[moment] if name else ():
            try:
                world.run(hook, hook.arguments(world, args, f"the scene {name!r}"))
            except Exception as error:
                error.add_note(f"in {hook.name}, the `{moment}` of the scene {name!r}")
                raise
            self._commit()

    def _commit(self) -> None:
        self._world.recall_views()
        if self._world.storage.pending:
            self._world.storage.commit()
