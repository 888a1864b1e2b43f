"""Checking what a game says is always true. Only tests and soaks ask, so a run pays nothing."""

import re

from tickwork.hosts.authoring.faults import game_fault
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.systems.looking import reading
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.world import World
from tickwork.messages.errors import GameFault

_LUA_PLACE = re.compile(r"[\w./-]+\.lua")


class InvariantBroken(GameFault):
    """`place` names the function, or the Lua file."""

    def __init__(self, place: str, tick: int, cause: str) -> None:
        super().__init__(f"the invariant {place} does not hold after tick {tick}{cause}")
        self.place = place


def check_invariants(session: Session) -> None:
    """Python's and Lua's, between two ticks. Raises `InvariantBroken`."""
    game, world = session.simulation.game, session.simulation.world
    check_world(game, world)
    try:
        session.lockstep.check_invariants()
    except GameFault as fault:
        file = _LUA_PLACE.search(str(fault))
        place = f"of {file[0] if file else 'a script'}"
        raise InvariantBroken(place, world.tick, f":\n{fault}") from None


def check_world(game: Game, world: World) -> None:
    """Python's alone. A scene's count while it runs."""
    scope = world.scope
    for routine in game.invariants:
        if not routine.scene or scope.levels.get(routine.scene, -1) >= scope.running:
            _check(routine, world)


def _check(routine: Routine, world: World) -> None:
    scope = world.scope
    level, floor = (scope.levels[routine.scene], scope.running) if routine.scene else (0, 0)
    try:
        with reading(world), scope.within(level, floor):
            answer = routine.call(world)
            holds = answer is None or bool(answer)
    except Exception as error:
        raise InvariantBroken(routine.name, world.tick, f":\n{game_fault(error)}") from error
    if not holds:
        raise InvariantBroken(routine.name, world.tick, "")
