"""A second world of the run's game, which is taken to any position of a history."""

from collections import deque

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.history.course import Course, Work
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.ticking.session import Session
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.world import World
from tickwork.messages.game import GameInfo

_WAYPOINTS_MAX, _WAYPOINT_BYTES_MAX = 24, 64 * 2**20


class Side:
    """Use it within `repeating`. Nothing hears its events, so it neither saves nor sounds."""

    world: World

    def __init__(self, course: Course, run: Simulation) -> None:
        self._course, self._run = course, run
        # None while it is nowhere on the course.
        self.position: int | None = None
        self._game: Game | None = None
        self._session: Session | None = None
        # Left on the way to a position, ever closer to it, so that going back from it is quick.
        self._waypoints: deque[tuple[int, Snapshot]] = deque(maxlen=_WAYPOINTS_MAX)

    @property
    def session(self) -> Session:
        """With a script of its own, if the game has one. It starts when it is first needed."""
        if self._session is None:
            assert self._game
            self._session = open_session(self._game, self.world, describe=self._describe)
        return self._session

    def _describe(self, game: Game) -> GameInfo:
        return self._run.info if game is self._run.game else game.info()

    def forget_after(self, position: int) -> None:
        kept = [each for each in self._waypoints if each[0] <= position]
        self._waypoints = deque(kept, _WAYPOINTS_MAX)
        if self.position is not None and self.position > position:
            self.position = None

    def seek(self, goal: int) -> Work:
        if self.position == goal:
            return
        start, snapshot = self._course.keyframe_before(goal), None
        for position, waypoint in self._waypoints:
            if start < position <= goal:
                start, snapshot = position, waypoint
        if self.position is None or not start <= self.position <= goal:
            self._restore(start, snapshot or self._course.keyframe(start))
        assert self.position is not None
        for left in range(goal - self.position, 0, -1):
            yield
            if left > 1 and not left & (left - 1):
                self._leave_waypoint(goal - left)
            self.step()

    def step(self) -> None:
        assert self.position is not None
        orders = self._course.orders(goal := self.position + 1)
        self.position = None
        if self._course.is_whole:
            self._unsettle()
            self.world.step(orders)
            self.world.journal.ticks.records.clear()  # or it would hold their columns
        else:
            self.session.guess(self.session.from_sources(orders))
        self.position = goal

    def _leave_waypoint(self, position: int) -> None:
        if all(position != each for each, _ in self._waypoints):
            self._waypoints.append((position, snapshot := self.world.snapshot()))
            while len(self._waypoints) > max(_WAYPOINT_BYTES_MAX // snapshot.size_bytes, 2):
                self._waypoints.popleft()

    def _restore(self, position: int, snapshot: Snapshot) -> None:
        self.position = None
        if (game := self._course.game_at(position)) is not self._game:
            self.close()
            self._game, self.world = game, game.world(start=False)
            self.world.watcher = None  # the guard has seen these ticks
        self._unsettle()
        (self._session.simulation if self._session else self.world).restore(snapshot)
        self.position = position

    def _unsettle(self) -> None:
        """The world is about to change behind its script's back, which to that is a jump."""
        if self._session:
            self._session.simulation.timeline += 1
            for seat in self._session.lockstep.seats:
                if seat.peer:
                    seat.peer.feed.before_jump()

    def end_session(self) -> None:
        session, self._session = self._session, None
        if session:
            session.hub.close()

    def close(self) -> None:
        self.end_session()
        self._game = self.position = None
