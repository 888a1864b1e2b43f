"""The kernel's main loop: wait for a tick, gather its orders, step, publish."""

import sys
import time
from collections import deque
from contextlib import suppress
from time import monotonic_ns

from tickwork.hosts.driver import TickDriver
from tickwork.hosts.faults import games_code
from tickwork.hosts.game import Game
from tickwork.hosts.hub import Hub
from tickwork.hosts.inbox import Inbox
from tickwork.hosts.lockstep import Lockstep, Stopped
from tickwork.hosts.plan import Act, Ended, Loaded, Pulse
from tickwork.hosts.publisher import Publisher
from tickwork.hosts.simulation import Simulation
from tickwork.hosts.supervisor_link import SupervisorLink
from tickwork.messages.errors import ContentError

SCRIPT = "script"
_IDLE_MS = 100
# Unpaced, ticks run back to back for this long between looks at the socket.
_BURST_NS = 10**6


class Runner:
    def __init__(self, link: SupervisorLink, game: Game) -> None:
        self._link, self._settings = link, link.plan.settings
        specs = link.plan.profile.services
        scripted = SCRIPT in specs and specs[SCRIPT].kind == "lockstep"
        if game.scene and not scripted:
            raise ContentError(f"{game.name} has Lua, so the profile needs a lockstep `script`")
        self._unneeded = [SCRIPT] if scripted and not game.scene else []
        specs = {name: spec for name, spec in specs.items() if name not in self._unneeded}
        self.simulation = Simulation(game, self._settings.seed)
        self._world = self.simulation.world
        self._inbox = Inbox(self._world, self._settings.autopilot)
        self.hub = Hub(link, self.simulation, specs, self._inbox)
        self._lockstep = Lockstep(self.hub, self._should_stop)
        self._publisher = Publisher(self.hub, self._lockstep)
        self._driver = TickDriver(link.plan.profile.clock)
        self._ticks_left = self._settings.ticks
        # Steps and restarts, which wait for the gap between two ticks.
        self._deferred: deque[Act] = deque()
        self._stopping = False
        link.describe = lambda: Pulse(self._driver.paused, tick=self._world.tick)

    def run(self) -> Ended:
        """The services are left running, for `hub.close` to stop."""
        with suppress(Stopped):
            self.begin()
            while self._ticks_left != 0 and not self._should_stop():
                self._turn()
        try:
            if self.hub.begun:
                self._finish()
        except Stopped:
            print("stopped before the services could write their output", file=sys.stderr)
        with games_code():
            return Ended(tick=self._world.tick, hash=self._world.hash(), clock=self._driver.totals)

    def begin(self) -> None:
        """Wait for the profile's services, so that nobody misses the start."""
        self._link.send(Loaded(self._unneeded))
        while any(seat.awaited and not seat.peer for seat in self.hub.seats.values()):
            self._lockstep.wait()
        self.hub.begun = True
        self._publisher.due_ns = monotonic_ns()
        self._publisher.publish()

    def tick(self, due_ns: int | None = None) -> None:
        """Run one tick, with the sources' orders from up to `due_ns`, or all of them."""
        from_sources = self._inbox.take(due_ns)
        if self._settings.autopilot:
            with games_code():
                from_sources += self.simulation.game.autopilot_orders(self._world)
        orders = self._lockstep.orders(from_sources) if self._lockstep.seats else from_sources
        entry = self.simulation.step(orders)
        if from_sources:
            first = next(n for n, order in enumerate(orders) if order is from_sources[0])
            self._inbox.report(entry.outcomes[first:])
        else:
            self._inbox.report(())
        if self._ticks_left is not None:
            self._ticks_left -= 1
        if self.hub.watchers:
            self._publisher.due_ns = due_ns or monotonic_ns()
            self._publisher.publish()

    def _turn(self) -> None:
        if self.hub.fault:
            raise self.hub.fault
        self._lockstep.try_candidates()
        if self._deferred:
            self._carry_out(self._deferred[0])
        elif self._settings.paced or self._driver.paused:
            self._run_due_ticks()
        else:
            self._run_burst()
        self._publisher.publish()
        if self._lockstep.held:
            self._lockstep.held = False
            self._driver.interrupt()
        self._wait()

    def _run_due_ticks(self) -> None:
        for due_ns in self._driver.advance(monotonic_ns()):
            if self._ticks_left != 0 and not (self._lockstep.held or self._driver.paused):
                self.tick(due_ns)

    def _run_burst(self) -> None:
        end_ns = monotonic_ns() + _BURST_NS
        while self._ticks_left != 0 and not self._driver.paused and monotonic_ns() < end_ns:
            self.tick()

    def _wait(self) -> None:
        """Sleep until there is work: whole milliseconds on the socket, and the rest off it."""
        times = [peer.due_ns() for peer in self.hub.inline]
        times.append(self._driver.next_due_ns())
        if self._deferred or not (self._settings.paced or self._driver.paused):
            times.append(0)
        now_ns = monotonic_ns()
        wait_ns = min([_IDLE_MS * 10**6] + [due - now_ns for due in times if due is not None])
        if 0 < wait_ns < 10**6:
            time.sleep(wait_ns / 1e9)
        self.hub.pump(max(wait_ns // 10**6, 0))

    def _should_stop(self) -> bool:
        """Also takes in the acts that have come, since the world may be held for long."""
        while self.hub.acts:
            act = self.hub.acts.popleft()
            if act.action == "stop":
                self._stopping = True
            elif act.action in ("step", "restart"):
                # A key only steps a game that is paused. The command line pauses it first.
                self._set_paused(self._driver.paused or (act.action == "step" and act.ticket != 0))
                if act.action == "restart" or self._driver.paused:
                    self._deferred.append(act)
            else:
                toggled = act.action == "toggle_pause" and not self._driver.paused
                self._set_paused(act.action == "pause" or toggled)
                if act.ticket:
                    self._deferred.append(act)
        return self._stopping

    def _set_paused(self, paused: bool) -> None:
        if paused != self._driver.paused:
            self._driver.set_paused(paused)
            self._inbox.set_paused(paused)
            self._publisher.paused = paused

    def _carry_out(self, act: Act) -> None:
        if act.action == "step":
            self.tick()
        elif act.action == "restart":
            self._restart()
        act.count -= 1
        if act.count <= 0 or self._ticks_left == 0:
            self._deferred.popleft()
            if act.ticket:
                with games_code():
                    pulse = Pulse(self._driver.paused, act.ticket, self._world.hash())
                pulse.tick = self._world.tick
                self._link.send(pulse)

    def _restart(self) -> None:
        self._publisher.flush()
        for seat in self.hub.seats.values():
            if seat.peer:
                seat.peer.feed.before_jump()
        self.simulation.restart()
        self._publisher.after_jump()
        self._set_paused(False)
        self._inbox.resend_held()
        self._driver.interrupt()

    def _finish(self) -> None:
        # A first stop asks for this orderly end. Only a further one cuts it short.
        self._stopping = False
        if self._ticks_left != 0 and not self._lockstep.at_rest():
            raise Stopped
        for seat in list(self.hub.seats.values()):
            self._lockstep.finish(seat, lambda peer: self._publisher.send_frame(peer, True))
        if self.hub.fault:
            raise self.hub.fault
