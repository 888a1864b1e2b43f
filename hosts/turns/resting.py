"""Whether a world waits for an order. It is worked out from the world, so nothing can forget."""

from functools import partial

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.authoring.game import AUTOPILOT, Game
from tickwork.hosts.ticking.coalescing import Move
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.errors import WorldError
from tickwork.kernel.journal import Entry
from tickwork.kernel.systems.looking import reading
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.scenes.hearing import events_of
from tickwork.kernel.systems.turns.clock import clock_of
from tickwork.kernel.systems.turns.unfinished import unfinished
from tickwork.kernel.world import World
from tickwork.messages.notices import Notices
from tickwork.messages.orders import KEEP_TICKING, SOUND_EVENT, Borrow, WriteTables
from tickwork.messages.viewing import TELEPORT_EVENT

# Systems and scripts hear of a tick on the next. A game that has news on every tick would never
# wait, so it gets only so many to react in.
REACTION_TICKS_MAX = 300
# An autopilot that is refused so many times in a row has nothing to play.
REFUSALS_MAX = 60
REAL_TIME_SCENE = "no scene that runs takes turns"
_NO_NEWS = (SOUND_EVENT, TELEPORT_EVENT, KEEP_TICKING)
_CUT_SHORT = (
    f"The game waits although each of its last {REACTION_TICKS_MAX} ticks had an event, a row in "
    "the rules' journal or a script's change. Send none while it is idle, or call "
    "world.keep_ticking() in a longer chain of reactions."
)


def why_busy(game: Game, world: World) -> str:
    """Why this world needs another tick whatever the last one brought, or nothing."""
    with reading(world):
        reason = _rules_objection(game, world)
        applying = _applying(game, world, rules_run=reason is not None)
        if reason is None and not applying:
            return REAL_TIME_SCENE if game.takes_turns else "it takes no turns"
        if reason := reason or unfinished(world):
            return reason
    for routine in applying:
        if not game.deciding(partial(_holds, routine, world), world):
            return f"{routine.name} is false"
    return ""


def _rules_objection(game: Game, world: World) -> str | None:
    """None unless it has rules that take turns, and they are running."""
    if not game.rules_take_turns:
        return None
    from tickwork.content.rules.operations import Op
    from tickwork.kernel.systems.rules.running import running_of

    running = running_of(world)
    if not running.anchor or running.host.level() < world.scope.running:
        return None
    return "" if running.machine.call(Op.WAITS) else "an ability runs, or `waits` is false"


def _applying(game: Game, world: World, rules_run: bool) -> list[Routine]:
    """Beside rules that take turns, the game's own functions only add to their condition."""
    scope, own = world.scope, rules_run or not game.rules_take_turns
    return [
        routine
        for routine in game.waiting
        if scope.levels.get(routine.scene, -1) >= scope.running and (own or routine.scene)
    ]


def _holds(routine: Routine, world: World) -> bool:
    scope = world.scope
    with reading(world), scope.within(scope.levels[routine.scene], scope.running):
        answer = routine.call(world)
    if answer is None:
        raise WorldError(f"{routine.name} returned None. Return whether the world waits.")
    return bool(answer)


class Resting:
    """A session's answer. All that it remembers is how long its two limits have been running."""

    def __init__(self, session: Session) -> None:
        self._session, self._simulation = session, session.simulation
        self._timeline = self._simulation.timeline
        # The first tick of those on which nothing but news has kept it from waiting.
        self._reacts_from: int | None = None
        self._refused_from: int | None = None
        # What the autopilot was last told, if that is why it has given up.
        self.refusal = ""
        self._notices = Notices()

    def why_not(self) -> str:
        """Why the world does not wait, or nothing if it does."""
        game, world = self._simulation.game, self._simulation.world
        if self._timeline != self._simulation.timeline:
            self._timeline = self._simulation.timeline
            self._reacts_from = self._refused_from = None
            clock_of(world).go_back(world.tick)
        with games_code():
            reason = why_busy(game, world)
        if reason or not self._has_news(game, world):
            self._reacts_from = None
            return reason
        if self._reacts_from is None or self._was_ordered(world.journal.last):
            self._reacts_from = world.tick
        if world.tick - self._reacts_from < REACTION_TICKS_MAX:
            return "the last tick brought news"
        self._notices.say(_CUT_SHORT)
        return ""

    def pilot_has_orders(self) -> bool:
        """It is a function of the world, so one with none now never will have."""
        last = self._simulation.world.journal.last
        refusals = [each.refused for each in last.outcomes if each.by == AUTOPILOT]
        if not (refusals and all(refusals)):
            self._refused_from, self.refusal = None, ""
        elif self._refused_from is None:
            self._refused_from = last.tick
        elif last.tick - self._refused_from + 1 >= REFUSALS_MAX:
            self.refusal = refusals[0]
            return False
        with games_code():
            return bool(self._session.autopilot_orders())

    def _was_ordered(self, entry: Entry) -> bool:
        return any(
            not (isinstance(order, Move) or order.by in self._session.services)
            and not (order.by == AUTOPILOT and outcome.refused)
            for order, outcome in zip(entry.orders, entry.outcomes, strict=False)
        )

    def _has_news(self, game: Game, world: World) -> bool:
        last, scripts = world.journal.last, self._session.services
        events = events_of(world)
        if any(event.name not in _NO_NEWS for _, event in (*events.last, *events.coming)):
            return True
        if any(o.by in scripts and type(o) not in (WriteTables, Borrow) for o in last.orders):
            return True
        if game.catalog is None:
            return False
        from tickwork.kernel.systems.rules.running import running_of

        running = running_of(world)
        is_frozen = running.anchor and running.host.level() < world.scope.running
        return not is_frozen and running.machine.tables.events_end > 1
