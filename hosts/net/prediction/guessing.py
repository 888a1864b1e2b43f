"""A world of the client's own, which runs on from the last view with only what is predicted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.net.prediction.ties import Ties
from tickwork.kernel.journal import Entry
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.built_in import built_in_systems, presentation_systems
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.rules import system as rules
from tickwork.kernel.systems.rules.orders import ORDERS
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.systems.scenes.conductor import Dispatch
from tickwork.messages.notices import Notices
from tickwork.messages.orders import Call, Event, InputOrder, Order

_RULES = (rules.take_places, rules.rules)
_PRESENTATION = Routine(presentation_systems, commits_first=True)


class Guess:
    def __init__(self, game: Game, ties: Ties, is_playing: bool) -> None:
        self._game, self._ties, self._notices = game, ties, Notices()
        self.world = game.world(start=False)
        self.world.watcher = None
        self.world.run_only(
            [
                _PRESENTATION if each.function is built_in_systems else each
                for each in game.systems()
                if each.function is built_in_systems
                or (is_playing and (each.predicted or each.function in _RULES))
            ]
        )
        self._view: Snapshot | None = None
        self.tick = self.faults = 0
        # After a fault, the view stands for the guess until the next one comes.
        self._has_failed = False
        # What has happened since these were last taken: events, and rows of the rules' journal.
        self._events: list[Event] = []
        self._rows: list[np.ndarray] = []

    def begin(self, view: Snapshot) -> None:
        self.world.restore(view)
        self._view, self.tick, self._has_failed = view, view.tick, False
        self._events, self._rows = [], []

    def step(self, orders: Sequence[Order]) -> None:
        self.tick += 1
        if self._has_failed:
            return
        try:
            with repeating():
                self._step([each for each in orders if self._is_predicted(each)])
        except (Exception, SystemExit) as error:  # the game's code, on a world with parts missing
            self.fail(error)

    def snapshot(self) -> Snapshot:
        assert self._view
        if not self._has_failed:
            try:
                return self.world.snapshot()
            except Exception as error:  # a predicted system left what cannot be saved
                self.fail(error)
        return replace(self._view, entry=Entry(self.tick, (), (), ()))

    def take_news(self) -> tuple[list[Event], list[np.ndarray]]:
        news, self._events, self._rows = (self._events, self._rows), [], []
        return news

    def _step(self, orders: list[Order]) -> None:
        world = self.world
        running = running_of(world) if self._game.catalog else None
        first = running.next_event if running else 0
        self._ties.lend(world)
        self._events += world.step(orders).events
        self._ties.note_births(world)
        if running and running.next_event > first:
            self._rows.append(running.events_since(first)[1])

    def fail(self, error: BaseException) -> None:
        self._has_failed, self.faults = True, self.faults + 1
        self._events, self._rows = [], []
        where = " ".join(getattr(error, "__notes__", ())).partition(", tick")[0]
        self._notices.say(
            f"A prediction failed {where or 'on this client'}: {type(error).__name__}: {error}\n"
            "Play goes on from the server's views. A client has only what its side is shown.",
            f"{where} {type(error).__name__}",
        )

    def _is_predicted(self, order: Order) -> bool:
        if not isinstance(order, Call):
            return isinstance(order, InputOrder)
        if order.name in ORDERS:
            return not ORDERS[order.name].HOST_ONLY
        _, handler = self._game.handlers.get(order.name, (None, None))
        if isinstance(handler, Dispatch):
            scenes = self.world.scope.levels
            running = (handler.handlers.get(name) for name in reversed(scenes))
            handler = next(filter(None, running), None)
        return bool(handler and handler.predicted)
