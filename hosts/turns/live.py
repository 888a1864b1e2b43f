"""Turns in live play: what ends a wait, and keeping the picture alive during one."""

import sys
from collections.abc import Callable
from time import monotonic_ns

from tickwork.hosts.switchboard.peers import Seat
from tickwork.hosts.ticking.session import Session
from tickwork.hosts.turns.resting import REFUSALS_MAX, Resting
from tickwork.kernel.systems.turns.clock import clock_of
from tickwork.messages.protocol import TICK_NS


class LiveTurns:
    """`is_owed` says whether the host has orders of its own for the next tick."""

    def __init__(self, session: Session, is_owed: Callable[[], bool]) -> None:
        self._session, self._simulation, self._is_owed = session, session.simulation, is_owed
        self._settings = session.link.plan.settings
        self._resting = Resting(session)
        # A world changes only by a tick or a jump, so it is asked once after each.
        self._asked_at: tuple[int, int] | None = None
        self._is_busy, self._game = False, session.simulation.game
        # Until when the viewer's clock has been moved on, and when a picture was last asked for.
        self._waited_ns: int | None = None
        self._pictured_ns = 0

    def waits(self) -> bool:
        session = self._session
        if (moment := (self._simulation.timeline, self._simulation.world.tick)) != self._asked_at:
            self._is_busy = bool(self._resting.why_not()) or (
                self._settings.autopilot and self._resting.pilot_has_orders()
            )
            # What was edited gets a tick, or it would not act until the player did.
            self._is_busy |= self._game is not self._simulation.game
            self._asked_at, self._game = moment, self._simulation.game
        return not (self._is_busy or session.inbox.needs_tick() or self._is_owed())

    def stand_by(self, is_waiting: bool) -> int | None:
        """Let the viewer's time pass. Returns when the picture next needs that."""
        now_ns, clock = monotonic_ns(), clock_of(self._simulation.world)
        waited_ns, self._waited_ns = self._waited_ns, now_ns if is_waiting else None
        if not is_waiting:
            return None
        clock.wait((now_ns - (waited_ns or now_ns)) / 1e9)
        publisher, motion = self._session.publisher, self._session.inbox.motion
        is_stale = clock.is_watched or motion != (publisher.motion or [])
        if is_stale and now_ns >= self._pictured_ns + TICK_NS:
            clock.is_watched, self._pictured_ns = False, now_ns
            publisher.redraw(motion)
        elif publisher.motion is None:
            publisher.motion = []
        return self._pictured_ns + TICK_NS if is_stale else None

    def is_stranded(self) -> bool:
        """Whether a run that was meant to get somewhere waits for nobody. If so, it says so."""
        settings, session = self._settings, self._session
        if (settings.paced and settings.ticks is None) or session.link.plan.profile.listen:
            return False
        if any(map(self._may_order, session.hub.seats.values())):
            return False
        if self._resting.refusal:
            cause = f"the autopilot was refused {REFUSALS_MAX} times: {self._resting.refusal}"
        elif settings.autopilot:
            cause = "the autopilot has none to give."
        else:
            cause = "nobody can give one. Try --autopilot."
        tick = self._simulation.world.tick
        print(
            f"The run ends at tick {tick}: the game waits for an order, and {cause}",
            file=sys.stderr,
        )
        return True

    def _may_order(self, seat: Seat) -> bool:
        if seat.spec.kind != "source" or (seat.peer and seat.peer.is_spent):
            return False
        if not (seat.peer and seat.peer.subscription.window_events):
            return True
        return not self._settings.autopilot and any(
            map(_has_window, self._session.hub.seats.values())
        )


def _has_window(seat: Seat) -> bool:
    """One that has yet to tell of its window is taken at its profile's word."""
    draws = seat.peer.subscription.drawing if seat.peer else seat.awaited
    return draws and seat.spec.options.get("target") != "offscreen"
