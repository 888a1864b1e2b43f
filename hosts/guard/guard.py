"""A game's guard, and the stretches of the game's code that it stands around."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from tickwork.hosts.guard import reports
from tickwork.hosts.guard.owning import Owner, routines_in
from tickwork.hosts.guard.places import Place, variable
from tickwork.hosts.guard.rerun import Search, Stretch
from tickwork.hosts.guard.stand_ins import ALARM
from tickwork.hosts.guard.survey import Survey, is_binding, is_excused
from tickwork.hosts.guard.watches import Watch
from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World
from tickwork.messages.orders import Order

if TYPE_CHECKING:
    from tickwork.hosts.authoring.plugin import Plugin

T = TypeVar("T")
SWITCH = "TICKWORK_GUARD"
# How often a world is copied, so that a tick can be made again to find a line.
_STRETCH_TICKS = 256
# A larger world is not worth copying for that: the line is read from the source.
_COPIED_ENTITIES_MAX = 5000
# Stand-ins are seen by the whole process, so there is one guarded stretch of code at a time.
_TURN = threading.Lock()


def is_on_by_default() -> bool:
    return os.environ.get(SWITCH, "").lower() not in ("0", "off", "false", "no")


@contextmanager
def off_by_default() -> Iterator[None]:
    """For the games that are made, and the processes that are started, within the block."""
    before, os.environ[SWITCH] = os.environ.get(SWITCH, ""), "off"
    try:
        yield
    finally:
        os.environ[SWITCH] = before


class Guard:
    """Made as soon as the game is, so that it knows which attributes are the engine's."""

    # The one whose turn it is, and its thread.
    active: "tuple[Guard, int] | None" = None

    def __init__(self, game: "Plugin") -> None:
        self.game, self._engines_attributes = game, {*vars(game), "_guard"}
        self.survey: Survey
        self._is_stale = True
        self._roots: list[tuple[Any, bool]] = []
        self._imported: list[Any] = []
        # The places that were changed inside `unguarded`.
        self._excused: set[str] = set()

    def world(self, make: Callable[[], World]) -> World:
        """A new world, whose start functions and ticks are guarded."""
        roots = [*routines_in(self.game), *((kind, False) for kind in self.game.types.values())]
        self._is_stale |= roots != self._roots
        self._roots = roots
        world = self.deciding(make, None)
        world.watcher = _TickGuard(self, world)
        return world

    def deciding(self, call: Callable[[], T], world: World | None) -> T:
        """Start functions, which make the world, or autopilots."""
        if not self.begin(world, thorough=world is None):
            return call()
        try:
            result = call()
            self.lift()
            changed = self.survey.often.changed() if world else self.survey.all_changed()
            made = result if isinstance(result, World) else world
            self.judge(changed, made, lambda search: search.in_call(call))
            return result
        finally:
            self.end()

    def drawing(self, call: Callable[[], T], world: World) -> T:
        """Draw functions may call anything, and change what no deciding code reads."""
        if not self.begin(world, deciding=False):
            return call()
        try:
            result = call()
            changed = self.survey.often.changed()
            self.judge(changed, world, lambda search: search.in_call(call), by_drawing=True)
            return result
        finally:
            self.end()

    def begin(self, world: World | None, deciding: bool = True, thorough: bool = False) -> bool:
        """False if it is off, or if another stretch of code has the turn."""
        if not (self.game.guard and _TURN.acquire(False)):
            return False
        try:
            # What changed since the last time was changed by a test or a notebook, as they may.
            if self._is_stale or self.survey.often.changed() or (thorough and self._changed()):
                self._take_survey(world)
        except BaseException:
            _TURN.release()
            raise
        thread = threading.get_ident()
        Guard.active = self, thread
        if deciding:
            self.survey.place_stand_ins()
            ALARM.thread = thread
        return True

    def _changed(self) -> bool:
        return bool(self.survey.all_changed())

    def _take_survey(self, world: World | None) -> None:
        self._is_stale = True
        self._owner = Owner(self.game.namespaces, self._engines_attributes)
        deciding = [root for root, draws in self._roots if not draws] + self._imported
        drawing = [root for root, draws in self._roots if draws]
        states = [id(state) for state in world.states.objects.values()] if world else []
        self.survey = Survey(self._owner, deciding, drawing, states, self._excused)
        self._is_stale = False

    def lift(self) -> None:
        """The game's code has returned."""
        ALARM.thread = None
        self.survey.lift_stand_ins()
        if ALARM.raised:
            raise ALARM.raised

    def end(self) -> None:
        ALARM.thread = ALARM.raised = Guard.active = None
        try:
            self.survey.lift_stand_ins()
            if self.survey.imported:
                self._imported += self.survey.imported
                self._is_stale = True
        finally:
            _TURN.release()

    def judge(
        self,
        changed: list[Watch],
        world: World | None,
        again: Callable[[Search], None],
        by_drawing: bool = False,
        is_late: bool = False,
    ) -> None:
        """Raise if any of these changes is a mistake, after undoing them.

        One that `is_late` may have been made between ticks, so it counts only if it comes again.
        """
        if not changed:
            return
        faults = [(w, place) for w in changed for place in self._mistakes(w, by_drawing)]
        if not faults:
            self.survey.accept(changed)
            return
        (watch, place), made = faults[0], [(each, each.copy()) for each in changed]
        remedy = reports.remedy_for(watch, place, world, self._owner)
        undo = partial(self._undo, changed)
        undo()
        search = Search(self._owner, lambda: place in self._mistakes(watch, by_drawing), undo)
        Guard.active = None
        again(search)
        if is_late and not search.happened:
            for each, copy in made:
                each.restore(copy)
            self._is_stale = True
            return
        if search.site:
            raise reports.change_error(place, [search.site], remedy, by_drawing)
        sites = self.survey.drawing_sites if by_drawing else self.survey.sites
        raise reports.change_error(
            place, sites.writing(place, is_binding(watch)), remedy, by_drawing
        )

    def _mistakes(self, watch: Watch, by_drawing: bool) -> list[Place]:
        if not watch.changed():
            return []
        places = [place for place in watch.changes() if not is_excused(place, self._excused)]
        if not by_drawing:
            return places
        return [p for p in places if watch.is_read and self.survey.reach.uses.may_read(p)]

    def _undo(self, changed: list[Watch]) -> None:
        for watch in {*changed, *self.survey.often.changed()}:
            if self._mistakes(watch, False):
                watch.restore(watch.was)

    @contextmanager
    def standing_back(self) -> Iterator[None]:
        survey, thread, active = self.survey, ALARM.thread, Guard.active
        ALARM.thread = Guard.active = None
        survey.lift_stand_ins()
        before = [place for watch in survey.often.changed() for place in watch.changes()]
        try:
            yield
        finally:
            changes = [place for watch in survey.often.changed() for place in watch.changes()]
            if new := {str(place) for place in changes if place not in before} - self._excused:
                self._excused |= new
                self._is_stale = True
            ALARM.thread, Guard.active = thread, active
            if thread:
                survey.place_stand_ins()


@contextmanager
def unguarded() -> Iterator[None]:
    """Around code that decides nothing, such as a timing. It may use the clock and module state."""
    guard, thread = Guard.active or (None, None)
    if guard is None or thread != threading.get_ident():
        yield
    else:
        with guard.standing_back():
            yield


class _TickGuard:
    """The `Watcher` of one world."""

    def __init__(self, guard: Guard, world: World) -> None:
        self._guard, self._restores, self._next_stretch = guard, -1, 0
        self._stretches: list[Stretch] = []
        self._attributes = frozenset(dir(world))

    def begin(self, world: World, orders: Sequence[Order]) -> bool:
        guard = self._guard
        if not guard.begin(world):
            self._restores = -1
            return False
        if guard.survey.is_exposed:
            if self._restores != world.restores or world.tick >= self._next_stretch:
                self._begin_stretch(world)
            if self._stretches:
                self._stretches[-1].orders.append(orders)
        return True

    def _begin_stretch(self, world: World) -> None:
        """A sweep finds a change late, so then the stretch before is kept too."""
        survey = self._guard.survey
        earlier = self._stretches[-1:] if survey.seldom and self._restores == world.restores else []
        self._stretches, self._restores = [], world.restores
        self._next_stretch = world.tick + max(_STRETCH_TICKS, survey.sweep_ticks)
        entities = sum(table.count for table in world.storage.live)
        if survey.seldom or entities <= _COPIED_ENTITIES_MAX:
            with suppress(WorldError):  # a state that cannot be saved is not the guard's affair
                self._stretches = [*earlier, Stretch(world.snapshot(), [])]

    def check(self, world: World) -> None:
        guard, survey = self._guard, self._guard.survey
        guard.lift()
        if changed := survey.often.changed():
            guard.judge(changed, world, partial(self._last_tick, world))
        if survey.seldom and (changed := survey.sweep()):
            guard.judge(changed, world, partial(self._any_tick, world), is_late=True)
        for name in survey.added_to_world:
            if name not in self._attributes and hasattr(world, name):
                delattr(world, name)
                place = variable("world").attribute(name)
                raise reports.added_to_world(name, survey.sites.writing(place, True))

    def _last_tick(self, world: World, search: Search) -> None:
        for stretch in self._stretches[-1:]:
            search.in_last_tick(world, stretch)

    def _any_tick(self, world: World, search: Search) -> None:
        for stretch in self._stretches:
            if not search.happened:
                search.in_any_tick(world, stretch)

    def end(self) -> None:
        self._guard.end()
