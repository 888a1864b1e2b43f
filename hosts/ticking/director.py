"""What the kernel's loop asks of whoever decides the ticks: live play, or a replay."""

from typing import Any

from tickwork.hosts.supervision.plan import Act, Pulse
from tickwork.hosts.switchboard.meters import Meters
from tickwork.hosts.ticking.session import Session
from tickwork.messages.errors import TickworkError


class Director:
    # Whether it takes its own ticks in `poll`, by another clock than the loop's.
    keeps_time = False
    # A descriptor, besides the services' socket, whose news `poll` must not wait for.
    file: int | None = None

    def __init__(self, session: Session, meters: Meters | None = None) -> None:
        self.session = session
        self.meters = meters or Meters(session)
        # By the user's wish, and for a hidden window. Neither undoes the other.
        self.paused, self.hidden = session.link.plan.paused, False
        # Times the profile's tick rate.
        self.speed = 1.0
        self.recovering = False
        # Whether no tick runs for want of an order.
        self.waiting = False
        # Why the world is held until the game's files change, if it is.
        self.fault: TickworkError | None = None
        # Who is to take over from the loop's next turn.
        self.successor: Director | None = None
        session.link.describe = self.pulse

    @property
    def finished(self) -> bool:
        raise NotImplementedError

    def begin(self) -> None:
        """Get to the point where the first tick can be taken."""
        raise NotImplementedError

    def tick(self, due_ns: int | None = None) -> None:
        """Take one tick and publish it. `due_ns` is when it fell due, if it is paced."""
        raise NotImplementedError

    def waits(self) -> bool:
        """Whether a turn-based world has no use for a tick until an order comes."""
        return False

    def set_waiting(self, waiting: bool) -> int | None:
        """Called on each round of a wait, and as it ends. Returns when the next round is due."""
        if waiting != self.waiting:
            self.waiting = waiting
            self.session.link.send(self.pulse())
        return None

    def carry_out(self, act: Act) -> None:
        """Between two ticks. It answers now or later, or raises `Declined`."""
        raise NotImplementedError

    def intercepts(self, act: Act) -> bool:
        """Whether it has dealt with an act as that came, so that the loop is not to."""
        return False

    def due_ns(self) -> int | None:
        """When `poll` next has work, if nothing comes before."""
        return None

    def poll(self) -> None:
        """Called between ticks, also while none runs."""

    def hold(self, fault: TickworkError) -> bool:
        """Whether the run goes on, with the world held, after this fault."""
        return False

    def end(self, fault: TickworkError | None) -> dict[str, Any]:
        """Write what the run leaves behind. Returns what to add to its result."""
        return {}

    def set_paused(self, paused: bool) -> None:
        self.paused, self.session.publisher.paused = paused, paused or self.hidden

    def set_hidden(self, hidden: bool) -> None:
        self.hidden = hidden
        self.set_paused(self.paused)

    def pulse(self) -> Pulse:
        tick, fault = self.session.simulation.world.tick, str(self.fault or "")
        pulse = Pulse(self.paused, recovering=self.recovering, fault=fault, tick=tick)
        pulse.waiting = self.waiting
        pulse.keeps_state = self.session.chronicle.keeps_state
        pulse.hidden, pulse.meters_shown = self.hidden, self.meters.shown
        pulse.has_begun = self.session.hub.begun and not self.recovering
        if (work := self.session.chronicle.work) is not None:
            pulse.work, pulse.entities = work, self.session.simulation.world.count()
        return pulse

    def answer(self, act: Act, error: str = "") -> None:
        if act.ticket:
            pulse = self.pulse()
            pulse.ticket, pulse.error = act.ticket, error
            pulse.hash = "" if error else self.session.simulation.hash()
            self.session.link.send(pulse)


class Declined(TickworkError):
    """An act that cannot be carried out. The run goes on."""
