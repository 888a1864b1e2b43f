"""Activating a level: after the game's systems and its scenes, and before the built-in systems."""

from typing import TYPE_CHECKING, Any, get_type_hints

from tickwork.kernel.errors import WorldError
from tickwork.kernel.names import Tentative
from tickwork.kernel.systems.levels import asking, belonging
from tickwork.kernel.systems.levels.active import Entered, Failed, LevelAsked, LevelsInPlay, in_play
from tickwork.kernel.systems.levels.code import Level, code_of
from tickwork.kernel.systems.levels.placing import place_of
from tickwork.kernel.systems.physics.components import Collider
from tickwork.kernel.systems.physics.stored import store_name
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.scenes.code import Hook
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.kernel.systems.levels.preparing import Prepared

Calls = list[tuple[Routine, dict[Any, Any]]]
# A parameter of one of these is an argument, whatever a preparing function returns.
_ARGUMENTS = (None, type(None), bool, int, float, str)


def begin_levels(world: World) -> None:
    """The last of the start functions. With no level to stay in, a failure here is an error."""
    code = code_of(world.blueprint)
    if code.first and not in_play(world).begun:
        with world.scope.within(0, 0):
            asking.load(world, code.first)
    if (pending := in_play(world).pending) and pending.due <= 1 and not _land(world, pending):
        raise ContentError(code.desk.complaint)


def change_levels(world: World) -> None:
    pending = in_play(world).pending
    if not pending or pending.due > world.tick:
        return
    if place_of(world, pending.visit) >= world.scope.running:  # or its scene would not hear of it
        _land(world, pending)


def end_with_scene(world: World, visit: int) -> None:
    """As that visit to a scene ends, before its entities go."""
    known = in_play(world)
    if known.active and known.active.visit == visit:
        _leave(world)
    if known.pending and known.pending.visit == visit:
        asking.give_up(world, "scene_ended")


def _land(world: World, asked: LevelAsked) -> bool:
    from tickwork.kernel.systems.levels import preparing  # not until a level is due

    world[LevelsInPlay].pending = None
    place = place_of(world, asked.visit)
    with world.scope.within(place, world.scope.bands[place].start):
        if not asked.name:
            _leave(world)
            return True
        try:
            prepared = preparing.prepared_for(world.blueprint, asked, world.seed)
            calls = _check(world, prepared)
        except preparing.LevelFailure as failure:
            code_of(
                world.blueprint
            ).desk.complaint = f"The level {asked.name!r} was not entered: {failure}"
            world.emit(Failed(asked.name, failure.reason))
            return False
        _leave(world)
        _enter(world, asked, prepared, calls)
    return True


def _check(world: World, prepared: "Prepared") -> Calls:
    """All that could stop the activation half way. Returns the calls that dress the level."""
    from tickwork.kernel.systems.levels.preparing import LevelFailure

    count, registry = len(prepared.plan.document.entities), world.storage.registry
    if count > registry.room() and count > (
        room := registry.room() + len(belonging.members(world))
    ):
        raise LevelFailure("full", f"it has {count} entities, and the world has room for {room}")
    name_count = len(world.names.texts)
    try:
        with Tentative(world.names):
            for name in prepared.plan.names:
                world.names.intern(name)
    except WorldError as error:
        raise LevelFailure("full", str(error)) from None
    world.names.truncate(name_count)
    try:
        hooks = code_of(world.blueprint).hooks["enter"]
        return [(hook, _arguments(world, hook, prepared)) for hook in hooks]
    except WorldError as error:
        raise LevelFailure("refused", str(error)) from None


def _arguments(world: World, hook: Routine, prepared: "Prepared") -> dict[Any, Any]:
    assert isinstance(hook, Hook)
    level, hints = prepared.level, get_type_hints(hook.function)
    made = {
        name: prepared.made[hint]
        for name in hook.names(world, [Level])
        if (hint := hints.get(name)) in prepared.made and hint not in _ARGUMENTS
    }
    given = hook.arguments(world, level.args, f"the level {level.name!r}", made)
    return given | {Level: level}


def _leave(world: World) -> None:
    if not (active := in_play(world).active):
        return
    _run(world, [(hook, {}) for hook in code_of(world.blueprint).hooks["exit"]], active.name)
    belonging.remove_members(world)
    _commit(world)
    world[LevelsInPlay].active = None
    # The next level must not hear of contacts that ended with this one.
    if not world.count(Collider):
        world.stores.pop(store_name(world.scope.band), None)


def _enter(world: World, asked: LevelAsked, prepared: "Prepared", calls: Calls) -> None:
    belonging.note_earlier(world)
    belonging.note_authored(world, prepared.labels, prepared.plan.spawn(world))
    world[LevelsInPlay].active = asked
    _commit(world)
    world.emit(Entered(asked.name))
    _run(world, calls, asked.name)


def _run(world: World, calls: Calls, name: str) -> None:
    for hook, arguments in calls:
        try:
            world.run(hook, arguments)
        except Exception as error:
            error.add_note(f"in {hook.name}, for the level {name!r}")
            raise
        _commit(world)


def _commit(world: World) -> None:
    world.recall_views()
    if world.storage.pending:
        world.storage.commit()
