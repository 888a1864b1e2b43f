"""The real live host, with its input, its slots and its syncing in a trial's hands."""

from collections.abc import Callable, MutableMapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.hosts.supervision.plan import Act, Plan, Settings
from tickwork.hosts.ticking.live import Live
from tickwork.hosts.ticking.recovery import Opening
from tickwork.hosts.ticking.session import Session, services_for
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.journal import Entry
from tickwork.launch.profile import load_profile
from tickwork.messages.orders import Order
from tickwork.ops.soak.fast.supervision import Supervision


def plan_for(settings: Settings, folder: Path, run: int = 0) -> Plan:
    """With inline services. Each `run` is a new start of the command, in the same `folder`."""
    settings.paced, settings.trust = False, True
    return Plan(settings, load_profile("server"), f"ipc://{folder}/kernel", b"soak %d" % run)


class SteppedFolder(StateFolder):
    """It goes to the disk at `sync`, and not on a thread by the real clock."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, durable=True)
        self._keeper = cast(Any, SimpleNamespace(is_alive=bool, start=bool))

    def sync(self) -> None:
        if self._newest:
            self._tidy()


class _HashedOnce(Simulation):
    """The recording and the trial both want each tick's hash."""

    _known: tuple[object, str] = (None, "")

    def hash(self) -> str:
        if self._known[0] != (moment := (self.timeline, self.world.tick)):
            self._known = moment, super().hash()
        return self._known[1]


class Kernel(Live):
    """`orders` is given the host's own for a tick, and returns all that the sources give."""

    def __init__(
        self,
        link: Supervision,
        opening: Opening,
        state: StateFolder | None,
        slots: MutableMapping[str, bytes],
        orders: Callable[[list[Order]], list[Order]],
    ) -> None:
        self._own_slots, self._orders = slots, orders
        specs = services_for(opening.game, link.plan.profile.services)
        session = Session(link, _HashedOnce(opening.game, opening.world), specs, state)
        # As under an autopilot, there are no devices to bring the controls back to at a jump.
        session.inbox._piloted = True
        self._link, link.hub = link, session.hub
        super().__init__(session, opening)

    def _slots(self) -> MutableMapping[str, bytes]:
        return self._own_slots

    def _advance(self, from_sources: list[Order]) -> Entry:
        return self.session.advance(self._orders(from_sources))

    def ask(self, act: Act) -> str:
        """As the command line does. Returns why it failed, if it did."""
        act.ticket = 1
        self.carry_out(act)
        self._saves.await_disk()
        self.poll()
        return self._link.answer.error

    def reload(self) -> None:
        """Though no file has changed."""
        self._reloader.is_broken = True
        self._reloader.reload(forgiving=False)

    def die(self) -> None:
        """Give back what the system takes from a dead process, and write nothing."""
        self._saves.close()
        if self._chronicle.recorder:
            self._chronicle.recorder.abandon()
        self._link.lose_kernel()
