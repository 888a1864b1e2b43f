"""The kernel's main loop: wait until a tick is due, have it taken, and hear commands between."""

import sys
import time
from collections import deque
from contextlib import suppress
from time import monotonic_ns
from typing import TYPE_CHECKING

import msgspec
from msgspec import structs

from tickwork.hosts.authoring.faults import Stopped
from tickwork.hosts.monitoring.stopping import rescue
from tickwork.hosts.monitoring.work import Work
from tickwork.hosts.supervision.plan import Act, Closing, Ended
from tickwork.hosts.switchboard.viewers import nobody_is_watching
from tickwork.hosts.ticking.director import Declined, Director
from tickwork.hosts.ticking.driver import TickDriver
from tickwork.messages.errors import ContentError, TickworkError

if TYPE_CHECKING:
    from tickwork.hosts.editing.desk import Desk

_IDLE_MS = 100
# Unpaced, ticks run back to back for this long between looks at the socket.
_BURST_NS = 10**6
_DEFERRED_MAX = 256
# Under --debug, a turn that takes this long was spent in a debugger.
_DEBUGGER_NS = 500 * 10**6


def failure(error: TickworkError, tick: int = 0) -> Ended:
    return Ended(2 if isinstance(error, ContentError) else 1, str(error), tick=tick)


class Runner:
    def __init__(self, director: Director) -> None:
        self._director, self._session = director, director.session
        self._hub, self._lockstep = self._session.hub, self._session.lockstep
        plan = self._session.link.plan
        self._paced, self._clock = plan.settings.paced, plan.profile.clock
        # An unpaced run, or one that plays itself, was not started to be watched.
        self._waits_for_viewers = self._paced and not plan.settings.autopilot
        self._debug = plan.settings.debug
        self._meters = director.meters
        self._driver = TickDriver(self._clock)
        if plan.is_monitored:
            self._session.chronicle.work = Work(clock=self._driver.totals)
        self._speed = 1.0
        # Acts that wait for the gap between two ticks.
        self._deferred: deque[Act] = deque()
        self._stopping = self._rescues = False
        # Unlike `_stopping`, this stays set.
        self.was_told_to_stop = False
        # During a wait, when the picture is next due.
        self._redraw_ns: int | None = None
        self._desk: Desk | None = None
        self._lockstep.should_stop = self._should_stop

    def run(self) -> Ended:
        """The services are left running, for `hub.close` to stop."""
        simulation = self._session.simulation
        fault = None
        try:
            with suppress(Stopped):
                self._director.begin()
                self._hand_over()
                self._publish_first()
                while not (self._director.finished or self._should_stop()):
                    self._turn()
            self._finish()
            fault = self._director.fault
        except TickworkError as error:
            fault = error
        self._session.link.send(Closing())
        try:
            details = self._director.end(fault)
            if self._rescues and self._hub.begun and fault is None:
                advice = "With --state FOLDER, the same command resumes where it stopped."
                rescue(simulation.game.name, simulation.save, advice)
            if fault is None:
                details["clock"] = msgspec.to_builtins(self._driver.totals)
                return Ended(hash=simulation.hash(), details=details, tick=simulation.world.tick)
        except TickworkError as error:
            if fault:
                print(error, file=sys.stderr)
            fault, details = fault or error, {}
        return structs.replace(failure(fault, simulation.world.tick), details=details)

    def _hand_over(self) -> None:
        if successor := self._director.successor:
            self._director.successor, self._director = None, successor
            self._session.link.describe = successor.pulse
            self._session.link.send(successor.pulse())
            self._driver.interrupt()

    def _publish_first(self) -> None:
        try:
            self._session.publish()
        except TickworkError as fault:
            if not self._director.hold(fault):
                raise

    def _turn(self) -> None:
        director, started_ns = self._director, monotonic_ns()
        try:
            director.poll()
            self._meters.poll()
            if self._hub.fault:
                raise self._hub.fault
            self._lockstep.try_candidates(can_tick=not director.fault)
            if self._hub.edits or self._desk:
                self._serve_editors()
            self._follow_director()
            self._follow_turns()
            if self._deferred:
                self._carry_out(self._deferred[0])
            elif not (director.waiting or director.keeps_time):
                self._run_ticks()
            self._follow_turns()
            if self._session.history:
                self._session.history.work()
            self._session.publisher.publish()
        except TickworkError as fault:
            if not director.hold(fault):
                raise
        if self._debug and monotonic_ns() - started_ns > _DEBUGGER_NS:
            self._session.link.forget_window_events()
            self._lockstep.held = True
        if self._lockstep.held:
            self._lockstep.held = False
            self._driver.interrupt()
        self._hand_over()
        self._follow_director()
        self._wait()

    def _serve_editors(self) -> None:
        if not self._desk:
            from tickwork.hosts.editing.desk import Desk  # only a run that is edited pays

            self._desk = Desk(self._session)
        self._desk.serve(self._director)

    def _follow_director(self) -> None:
        director, clock = self._director, self._clock
        is_own = self._waits_for_viewers and not director.keeps_time
        hidden = is_own and nobody_is_watching(self._hub.watchers)
        if hidden != director.hidden:
            director.set_hidden(hidden)
            self._session.link.send(director.pulse())
        is_still = director.paused or hidden or director.fault is not None
        self._driver.set_paused(is_still or director.keeps_time)
        if director.speed != self._speed:
            self._speed = speed = director.speed
            budget = round(clock.catch_up_ticks * max(speed, 1))
            rate = max(round(clock.rate * speed), 1)
            self._driver.set_clock(structs.replace(clock, rate=rate, catch_up_ticks=budget))

    def _follow_turns(self) -> None:
        director = self._director
        is_still = director.paused or director.hidden or director.fault or director.finished
        waits = not is_still and director.waits()
        if waits or director.waiting:
            self._driver.stand_by(monotonic_ns())
            self._redraw_ns = director.set_waiting(waits)

    def _may_tick(self) -> bool:
        return not (self._director.finished or self._director.paused or self._director.waits())

    def _run_ticks(self) -> None:
        if self._paced or self._driver.paused:
            self._run_due_ticks()
        else:
            self._run_burst()

    def _run_due_ticks(self) -> None:
        for due_ns in self._driver.advance(monotonic_ns()):
            if self._may_tick() and not self._lockstep.held:
                self._tick(due_ns)

    def _run_burst(self) -> None:
        end_ns = monotonic_ns() + _BURST_NS
        while self._may_tick() and monotonic_ns() < end_ns:
            self._tick()

    def _tick(self, due_ns: int | None = None) -> None:
        if self._meters.due_ns is None:
            self._director.tick(due_ns)
        else:
            self._meters.time_tick(self._director.tick, due_ns)

    def _wait(self) -> None:
        """Sleep until there is work: whole milliseconds on the socket, and the rest off it."""
        times = [peer.due_ns() for peer in self._hub.inline]
        waiting = self._director.waiting
        times += self._redraw_ns if waiting else self._driver.next_due_ns(), self._meters.due_ns
        times.append(self._director.due_ns())
        history = self._session.history
        has_work = self._deferred or self._hub.edits or (history and history.is_busy)
        if has_work or not (self._paced or self._driver.paused or waiting):
            times.append(0)
        now_ns = monotonic_ns()
        wait_ns = min([_IDLE_MS * 10**6] + [due - now_ns for due in times if due is not None])
        if 0 < wait_ns < 10**6:
            time.sleep(wait_ns / 1e9)
        wait_ms = max(wait_ns // 10**6, 0)
        if wait_ms and (file := self._director.file) is not None:
            self._hub.server.wait(wait_ms, file)
            wait_ms = 0
        self._hub.pump(wait_ms)

    def _should_stop(self) -> bool:
        """Also takes in the acts that have come, since the world may be held for long."""
        director = self._director
        while self._hub.acts:
            act = self._hub.acts.popleft()
            if act.action == "stop":
                self._stopping = self.was_told_to_stop = True
                self._rescues |= act.rescues
                continue
            if act.action == "measure":
                pulse = director.pulse()
                pulse.ticket, pulse.meters = act.ticket, self._meters.lease()
                self._session.link.send(pulse)
                continue
            if director.intercepts(act):
                continue
            # A key only steps a game that is paused. The command line pauses it first.
            if act.action in ("pause", "resume", "toggle_pause") or (
                act.action == "step" and act.ticket
            ):
                resumes = act.action == "resume" or (
                    act.action == "toggle_pause" and director.paused
                )
                director.set_paused(not resumes)
                self._session.link.send(director.pulse())
            if (act.action != "step" or director.paused) and (
                act.ticket or len(self._deferred) < _DEFERRED_MAX
            ):
                self._deferred.append(act)
        return self._stopping

    def _carry_out(self, act: Act) -> None:
        director = self._director
        self._deferred.popleft()
        try:
            if act.action == "step":
                self._step(act)
            elif act.action in ("pause", "resume", "toggle_pause"):
                director.answer(act)
            elif act.action == "toggle_meters":
                self._meters.toggle()
                director.answer(act)
            elif act.action == "toggle_fullscreen":
                director.answer(
                    act, "" if self._hub.windows.toggle_fullscreen() else "there is no window"
                )
            elif act.action == "photograph":
                director.answer(
                    act, "" if self._hub.windows.photograph() else "nothing is being drawn"
                )
            else:
                director.carry_out(act)
        except TickworkError as error:
            # A fault that ends the run answers the act in its own way.
            if not (isinstance(error, Declined) or director.hold(error)):
                raise
            director.answer(act, str(error))

    def _step(self, act: Act) -> None:
        director = self._director
        if director.fault:
            raise Declined(f"the world is held: {director.fault}")
        self._tick()
        act.count -= 1
        if act.count > 0 and not director.finished:
            self._deferred.appendleft(act)
        else:
            director.answer(act)

    def _finish(self) -> None:
        """Have the services write their output."""
        director, lockstep = self._director, self._lockstep
        if not self._hub.begun:
            return
        # A first stop asks for this orderly end. Only a further one cuts it short.
        self._stopping = False
        try:
            if not (director.finished or director.fault or lockstep.at_rest()):
                raise Stopped
            for seat in list(self._hub.seats.values()):
                if not (director.fault and seat.spec.kind == "lockstep"):
                    lockstep.finish(seat, self._session.publisher.send_last_frame)
        except Stopped:
            print("stopped before the services could write their output", file=sys.stderr)
        if self._hub.fault:
            raise self._hub.fault
