"""Keeps a run's processes alive: the loop that hears the kernel, the commands and each death."""

import os
import threading
from time import monotonic
from typing import TYPE_CHECKING, Any

import zmq

from tickwork.hosts.supervision import plan as control
from tickwork.hosts.supervision.askers import Askers
from tickwork.hosts.supervision.children import GRACE_S, Child, Janitor
from tickwork.hosts.supervision.fate import Fate, restarting
from tickwork.hosts.supervision.kernel_watch import KernelWatch
from tickwork.hosts.supervision.plan import Ended, Plan, Reply
from tickwork.hosts.supervision.runs import RunFolder
from tickwork.hosts.supervision.service_watch import ServiceWatch
from tickwork.launch.profile import KERNEL
from tickwork.messages.errors import ContentError, ProtocolError
from tickwork.messages.protocol import Message

if TYPE_CHECKING:
    from tickwork.hosts.monitoring.monitor import Monitor
    from tickwork.hosts.net.playing.hosting import HostedServer

_TURN_S = 0.1


class Supervisor:
    """`run` may be on any thread. Other threads only set the flags that stop it."""

    def __init__(self, plan: Plan, folder: RunFolder, monitor: "Monitor | None" = None) -> None:
        self._plan, self._folder = plan, folder
        self._hosted: HostedServer | None = None
        self._janitor = Janitor(folder.path)
        self._kernel = KernelWatch(plan)
        self._askers, self._fate = Askers(folder.control_address, self._kernel), Fate(self._kernel)
        self._services = ServiceWatch(plan, self._kernel, self._janitor, self._askers, self._fate)
        self._run_watch = None
        if monitor:
            from tickwork.hosts.monitoring.of_run import RunWatch  # only its users pay

            self._run_watch = RunWatch(monitor, plan, self._kernel)
        # `rescues` is as in `Act`, and is set before `stop_requested`.
        self.stop_requested = self.aborted = self.rescues = False
        # Set if an inline kernel is past stopping by a message.
        self.kernel_is_stuck = False
        self.finished = threading.Event()

    def run(self) -> None:
        try:
            self._kernel.start(self._janitor)
            # Whether a lockstep service is needed is known only once the game has loaded.
            self._services.start_all(lockstep=False)
            turned = monotonic()
            while self._fate.ended is None and not self.aborted:
                self._listen()
                # Capped, so that a suspended machine does not wake to find everything hung.
                elapsed_s, turned = min(monotonic() - turned, 2 * _TURN_S), monotonic()
                self._watch(elapsed_s)
                if self._run_watch and self._run_watch.is_due:
                    self._run_watch.report(self._rows(), self._services.wards.values())
        except ContentError as error:
            self._fate.ended = Ended(2, str(error))
        finally:
            try:
                self._shut_down()
            finally:
                self.finished.set()

    def _children(self) -> list[Child]:
        children = [self._kernel.child, *(each.child for each in self._services.instances())]
        serving = filter(None, [*children, self._hosted.child if self._hosted else None])
        return [*serving, *self._services.leaving]

    def _listen(self) -> None:
        children = self._children()
        waiting = {child.output: child for child in children if child.output_open}
        poller = zmq.Poller()
        for source in (self._kernel.socket, self._askers.socket, *waiting):
            poller.register(source, zmq.POLLIN)
        starts = [
            self._kernel.ward.start_at,
            *(ward.start_at for ward in self._services.wards.values()),
        ]
        waits = [start_at - monotonic() for start_at in starts if start_at]
        wait_s = min([0.005 if any(map(Child.may_be_dying, children)) else _TURN_S, *waits])
        for source, _ in poller.poll(max(round(wait_s * 1000), 0)):
            if source in waiting:
                waiting[source].relay_output()
        self._hear_kernel(0)
        for asker, request in self._askers.requests():
            self._serve(asker, request)

    def _hear_kernel(self, wait_ms: int) -> None:
        for message in self._kernel.messages(wait_ms):
            self._hear(message)

    def _hear(self, message: Message) -> None:
        match message:
            case control.Pulse():
                self._plan.meters_shown = message.meters_shown
                self._askers.hear(message, self._rows)
            case control.Loaded():
                self._fate.note_start(KERNEL, self._kernel.ward.restarts)
                self._services.do_without(message.unneeded)
                self._services.start_all(lockstep=True)
            case control.Bridges():
                self._services.run_bridges(message.specs)
            case control.Dismissed():
                self._services.await_services(message.names)
            case control.Serving() if message.name in self._services.wards:
                self._services.note_serving(self._services.wards[message.name], message.instance)
            case control.Lost() if message.name in self._services.wards:
                self._services.note_lost(message)
            case control.InRoom():
                self._plan.joining = message.joining
                self._host(bool(message.joining and message.joining.hosting))
            case Ended():
                self._fate.ended = message

    def _host(self, is_wanted: bool) -> None:
        """The server is no child of the kernel's, so that the match outlasts one that is killed."""
        if self._hosted and not is_wanted:
            if child := self._hosted.dismiss():
                self._services.leaving[child] = monotonic() + GRACE_S
            self._hosted = None
        elif self._hosted:
            self._hosted.tell_again()
        elif is_wanted:
            from tickwork.hosts.net.playing.hosting import HostedServer  # only its users pay

            settings, tell = self._plan.settings, self._kernel.send
            self._hosted = HostedServer(settings, self._folder.path, self._janitor, tell)

    def _watch(self, elapsed_s: float) -> None:
        if self.stop_requested and not self._kernel.told_to_stop:
            self._kernel.send(control.Act("stop", rescues=self.rescues))
        self._watch_kernel(elapsed_s)
        if self._hosted and (death := self._hosted.watch()):
            self._fate.say_death(death, self._hosted.ward.name, self._hosted.ward.last_death)
        self._services.watch(elapsed_s, self._hear_kernel)

    def _watch_kernel(self, elapsed_s: float) -> None:
        self._kernel.silent_s += elapsed_s
        if exited := self._kernel.has_exited():
            self._hear_kernel(20)
        hang = "" if exited else self._kernel.hang()
        kernel = self._kernel
        if self._fate.ended is None and (exited or hang):
            self.kernel_is_stuck = kernel.child is None
            if self.stop_requested and not kernel.loaded:
                self._fate.ended = Ended()  # it has no world yet, so none is lost
                return
            who = f"the kernel (pid {kernel.child.pid if kernel.child else os.getpid()})"
            cause = kernel.end(hang)
            if (wait_s := kernel.bury(cause)) is None:
                again = kernel.ward.deaths_in_a_row
                self._fate.fail(
                    f"{who} {cause}" + f"; that is death {again} in a row" * (again > 1)
                )
            else:
                self._fate.say_death(f"{who} {cause}; {restarting(wait_s)}", KERNEL, cause)
                self._brief_new_kernel()
        if (
            self._fate.ended is None
            and kernel.ward.start_at
            and monotonic() >= kernel.ward.start_at
        ):
            kernel.start(self._janitor)

    def _brief_new_kernel(self) -> None:
        self._services.brief_new_kernel()
        self._askers.answer_acts(Reply("the kernel died first. Try again.", 1))

    def _serve(self, asker: bytes, request: Any) -> None:
        try:
            match request:
                case control.ListProcesses():
                    self._askers.reply(asker, Reply(processes=self._rows()))
                case control.Replace() if request.name == KERNEL:
                    self._restart_kernel(asker, request)
                case control.Replace():
                    self._services.replace(asker, request)
                case control.Act():
                    self._askers.pass_on(asker, request)
                case ProtocolError():
                    raise ContentError(str(request))
        except ContentError as error:
            self._askers.reply(asker, Reply(str(error), status=2))

    def _rows(self) -> list[control.ProcessRow]:
        kernel = self._kernel.row()
        rows = [kernel, *(ward.row(kernel.pid) for ward in self._services.wards.values())]
        return [*rows, self._hosted.ward.row(None)] if self._hosted else rows

    def _restart_kernel(self, asker: bytes, request: control.Replace) -> None:
        kernel = self._kernel
        if request.words:
            raise ContentError("the kernel can be restarted, but not swapped")
        if not kernel.can_resume:
            raise ContentError(
                "this kernel cannot be restarted: it is inline, plays a replay or has no room for "
                "its journal"
            )
        if kernel.told_to_stop or self._fate.ended:
            raise ContentError("the run is ending")
        self._askers.restarters.append(asker)
        # One that is still loading is as new as can be.
        if kernel.loaded:
            kernel.retire()
            self._brief_new_kernel()

    def _shut_down(self) -> None:
        server = self._hosted.child if self._hosted else None
        self._host(False)
        orderly = self._fate.ended is not None and bool(self._fate.ended.hash)
        deadline = monotonic() + (GRACE_S if orderly else 0.3)
        # No kernel is left to tell those that never got ready to stop.
        instances = self._services.instances()
        unready = [each.child for each in instances if each.serving_since is None]
        for child in self._children():
            if child not in unready:
                # However the run ends, its server has the time to tell the other players.
                child.wait_until(self._services.leaving[child] if child is server else deadline)
            child.end()
        ended = self.outcome()
        self._kernel.pulse.tick = ended.tick
        candidates = [
            ward.candidate.asker for ward in self._services.wards.values() if ward.candidate
        ]
        self._askers.answer_acts(Reply(ended.error, ended.status, hash=ended.hash))
        for waiting in (*candidates, *self._askers.restarters):
            self._askers.reply(waiting, Reply("the run ended first", status=1))
        self._kernel.close()
        self._askers.close()

    @property
    def kernel_silent_s(self) -> float:
        return self._kernel.silent_s

    def outcome(self) -> Ended:
        return self._fate.ended or Ended(1, "the run was interrupted", tick=self._kernel.pulse.tick)

    def close(self) -> None:
        """Call last, once an inline kernel has closed its socket too."""
        self._janitor.close()
