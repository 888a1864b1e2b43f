"""From the last view and the orders that it lacks, to the world that is shown on each tick."""

from dataclasses import replace

import numpy as np

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.authority.reader import View
from tickwork.hosts.net.prediction.easing import DEEP, FLAT, Easing
from tickwork.hosts.net.prediction.guessing import Guess
from tickwork.hosts.net.prediction.once import Once, event_key
from tickwork.hosts.net.prediction.renaming import in_plain
from tickwork.hosts.net.prediction.showing import with_places
from tickwork.hosts.net.prediction.sides import Sides
from tickwork.hosts.net.prediction.ties import Ties
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.world import World
from tickwork.messages.orders import Event
from tickwork.messages.viewing import JUMP_METRES, JUMP_SHARE, TELEPORT_EVENT, teleported

_NOBODY = np.zeros(0, np.int64)


class Predictor:
    def __init__(self, game: Game, player: int | None) -> None:
        jump = JUMP_SHARE * min(game.size)
        self.ties, self.easing = Ties(game, jump), Easing(FLAT, jump)
        self._easings = [self.easing]
        # That of transforms joins them with the first view that has one.
        self._awaits_3d = game.met.get("Transform") is Transform
        self.guess = Guess(game, self.ties, is_playing=player is not None)
        self._sides = Sides(game.catalog, player) if game.catalog else None
        self._once = Once()
        self._news: list[Event] = []
        # Who has jumped since the last picture, without its guess knowing.
        self._jumped: list[int] = []

    def begin(self, view: View, is_overdue: bool) -> None:
        """Go back to a view. Call `correct` once the guess is at the last picture's tick again."""
        told = self.ties.adopt(view.snapshot, view.own, is_overdue)
        ids = self.ties.ids
        events = [
            Event(each.name, in_plain(each.data, lambda n: ids.get(n, n)), each.tick, 0)
            for each in view.events
        ]
        news = [e for e in events if (key := event_key(e)) is None or self._once.is_new_told(key)]
        self._once.guess_again(told.tick)
        self._news += news
        self._jumped = _jumpers(news)
        if self._awaits_3d and any("Transform" in names for names in told.tables):
            self._awaits_3d = False
            self._easings.append(Easing(DEEP, JUMP_METRES))
        for easing in self._easings:
            easing.tell(told, _jumpers(events))
        self.guess.begin(self._sides.begin(told) if self._sides else told)

    def correct(self) -> None:
        again = self.guess.snapshot()
        for easing in self._easings:
            easing.correct(again, self._jumped)

    def picture(self, elapsed_ticks: int) -> tuple[Snapshot, list[Event]]:
        """The world to show, and the events that are news with it."""
        snapshot, (events, rows), foreign = self.guess.snapshot(), self.guess.take_news(), _NOBODY
        for event in events:
            if (key := event_key(event)) is not None and self._once.is_new_guess(key, event.tick):
                self._news.append(event)
        if self._sides:
            snapshot, foreign = self._sides.shown(snapshot, rows, self.easing.trail.playhead)
        for easing in self._easings:
            places = easing.shown(snapshot, foreign, elapsed_ticks)
            snapshot = with_places(snapshot, easing.space, places)
        return snapshot, self._take_news()

    def last_picture(self, view: View) -> tuple[Snapshot, list[Event]]:
        """The view itself, with no guess and no tie, and what was still to be heard of it."""
        self.ties.ids.clear()
        snapshot = replace(view.snapshot, locations=None)
        return self._sides.settled(snapshot) if self._sides else snapshot, self._take_news()

    def holds(self, world: World, view: View) -> bool:
        """Whether the world reads back as the view: each entity, shared state and rules' row."""
        return self._contents(world.snapshot()) == self._contents(view.snapshot)

    def _contents(self, snapshot: Snapshot) -> object:
        tables = {
            names: {key: _value_of(column) for key, column in table.items()}
            for names, table in snapshot.tables.items()
        }
        rules = self._sides.state_of(snapshot) if self._sides else b""
        records = [snapshot.records[name] for name in ("states", "names")]
        return snapshot.tick, snapshot.generations.tobytes(), tables, records, rules

    def _take_news(self) -> list[Event]:
        news, self._news = self._news, []
        return news


def _value_of(column: np.ndarray) -> object:
    return column.tolist() if column.dtype.hasobject else column.tobytes()


def _jumpers(events: list[Event]) -> list[int]:
    return [n for each in events if each.name == TELEPORT_EVENT for n in teleported(each.data)]
