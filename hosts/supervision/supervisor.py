"""Keeps a run's processes alive: starts them, hears of their deaths, and starts them again."""

import os
import secrets
import signal
import threading
from collections.abc import Container
from itertools import count
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import zmq

from tickwork.hosts.monitoring import log
from tickwork.hosts.supervision import plan as control
from tickwork.hosts.supervision.children import GRACE_S, Child, Janitor
from tickwork.hosts.supervision.kernel_watch import KernelWatch
from tickwork.hosts.supervision.plan import Ended, Plan, Reply
from tickwork.hosts.supervision.runs import RunFolder
from tickwork.hosts.supervision.starting import start_service
from tickwork.hosts.supervision.wards import Instance, Ward
from tickwork.launch.profile import KERNEL, ServiceSpec, respecified
from tickwork.messages import spans
from tickwork.messages.endpoints import Server
from tickwork.messages.errors import ContentError, ProtocolError, suggest
from tickwork.messages.protocol import Message
from tickwork.messages.system import signals

if TYPE_CHECKING:
    from tickwork.hosts.monitoring.monitor import Monitor
    from tickwork.hosts.net.playing.hosting import HostedServer

_TURN_S = 0.1
# The exit status by which a service says that it is set up wrongly.
_UNFIT = 2


def say(text: str, event: str, level: log.Level = "warning", **fields: Any) -> None:
    log.tell(event, text, level, "tickwork: ", source="supervisor", **fields)


def _restarting(wait_s: float) -> str:
    return "restarting it" + (f" in {wait_s:.2g} s" if wait_s else "")


class Supervisor:
    """`run` may be on any thread. Other threads only set the flags that stop it."""

    def __init__(self, plan: Plan, folder: RunFolder, monitor: "Monitor | None" = None) -> None:
        self._plan, self._folder = plan, folder
        self._hosted: HostedServer | None = None
        self._janitor = Janitor(folder.path)
        self._control = Server(control.Request, folder.control_address)
        self._kernel = KernelWatch(plan)
        self._wards = {name: Ward(name, spec) for name, spec in plan.profile.services.items()}
        self._bridges: dict[str, ServiceSpec] = {}
        self._leaving: dict[Child, float] = {}
        self._askers: dict[int, bytes] = {}
        # Those who wait for a new kernel.
        self._restarters: list[bytes] = []
        self._tickets = count(1)
        self._run_watch = None
        if monitor:
            from tickwork.hosts.monitoring.of_run import RunWatch  # only its users pay

            self._run_watch = RunWatch(monitor, plan, self._kernel)
        # `rescues` is as in `Act`, and is set before `stop_requested`.
        self.stop_requested = self.aborted = self.rescues = False
        # Set if an inline kernel is past stopping by a message.
        self.kernel_is_stuck = False
        self.ended: Ended | None = None
        self.finished = threading.Event()

    def run(self) -> None:
        try:
            self._kernel.start(self._janitor)
            for ward in self._wards.values():
                # Whether a lockstep service is needed is known only once the game has loaded.
                if ward.spec.kind != "lockstep":
                    ward.current = self._start(ward, ward.spec)
            turned = monotonic()
            while self.ended is None and not self.aborted:
                self._listen()
                # Capped, so that a suspended machine does not wake to find everything hung.
                elapsed_s, turned = min(monotonic() - turned, 2 * _TURN_S), monotonic()
                self._watch(elapsed_s)
                if self._run_watch and self._run_watch.is_due:
                    self._run_watch.report(self._rows(), self._wards.values())
        except ContentError as error:
            self.ended = Ended(2, str(error))
        finally:
            try:
                self._shut_down()
            finally:
                self.finished.set()

    def _start(self, ward: Ward[ServiceSpec], spec: ServiceSpec) -> Instance[ServiceSpec] | None:
        if spec.placement == "remote":
            return None
        instance = Instance(secrets.randbits(52) + 1, spec)
        self._kernel.send(control.Expect(ward.name, instance.number, spec))
        if spec.placement != "inline":
            try:
                instance.child = start_service(
                    ward.name, instance.number, spec, self._plan.address, self._janitor
                )
            except ContentError:
                self._kernel.send(control.Gone(ward.name, instance.number))
                raise
        return instance

    def _children(self) -> list[Child]:
        instances = [each for ward in self._wards.values() for each in ward.instances()]
        children = [self._kernel.child, *(each.child for each in instances)]
        serving = filter(None, [*children, self._hosted.child if self._hosted else None])
        return [*serving, *self._leaving]

    def _listen(self) -> None:
        children = self._children()
        waiting = {child.output: child for child in children if child.output_open}
        poller = zmq.Poller()
        for source in (self._kernel.socket, self._control.socket, *waiting):
            poller.register(source, zmq.POLLIN)
        starts = [self._kernel.ward.start_at, *(ward.start_at for ward in self._wards.values())]
        waits = [start_at - monotonic() for start_at in starts if start_at]
        wait_s = min([0.005 if any(map(Child.may_be_dying, children)) else _TURN_S, *waits])
        for source, _ in poller.poll(max(round(wait_s * 1000), 0)):
            if source in waiting:
                waiting[source].relay_output()
        self._hear_kernel(0)
        while received := self._control.receive(0):
            self._serve(*received)

    def _hear_kernel(self, wait_ms: int) -> None:
        for message in self._kernel.messages(wait_ms):
            self._hear(message)

    def _hear(self, message: Message) -> None:
        match message:
            case control.Pulse():
                self._plan.meters_shown = message.meters_shown
                if asker := self._askers.pop(message.ticket, None):
                    reply = Reply(message.error, 2, hash=message.hash, meters=message.meters)
                    reply.processes = self._rows() if message.meters else []
                    self._reply(asker, reply)
                while self._restarters and not message.recovering:
                    self._reply(self._restarters.pop(), Reply())
            case control.Loaded():
                self._note_start(KERNEL, self._kernel.ward.restarts)
                self._do_without(message.unneeded)
                for ward in self._wards.values():
                    if ward.spec.kind == "lockstep" and not (ward.current or ward.start_at):
                        ward.current = self._start(ward, ward.spec)
            case control.Bridges():
                self._run_bridges(message.specs)
            case control.Dismissed():
                self._await_services(message.names)
            case control.Serving() if message.name in self._wards:
                self._note_serving(self._wards[message.name], message.instance)
            case control.Lost() if message.name in self._wards:
                ward = self._wards[message.name]
                for instance in ward.instances():
                    if instance.number == message.instance:
                        stopped = instance.child and instance.child.is_stopped()
                        cause = message.cause + (" (it was stopped by a signal)" if stopped else "")
                        self._lose(ward, instance, cause, message.silent_s, message.unfit)
            case control.InRoom():
                self._plan.joining = message.joining
                self._host(bool(message.joining and message.joining.hosting))
            case Ended():
                self.ended = message

    def _host(self, is_wanted: bool) -> None:
        """The server is no child of the kernel's, so that the match outlasts one that is killed."""
        if self._hosted and not is_wanted:
            if child := self._hosted.dismiss():
                self._leaving[child] = monotonic() + GRACE_S
            self._hosted = None
        elif self._hosted:
            self._hosted.tell_again()
        elif is_wanted:
            from tickwork.hosts.net.playing.hosting import HostedServer  # only its users pay

            settings, tell = self._plan.settings, self._kernel.send
            self._hosted = HostedServer(settings, self._folder.path, self._janitor, tell)

    def _do_without(self, names: list[str]) -> None:
        for name in names:
            if name not in self._bridges:
                self._wards.pop(name, None)
        # A later kernel must not wait for it, though the game may have gained kernels by then.
        profile = self._plan.profile
        profile.services = {
            name: spec
            for name, spec in profile.services.items()
            if not (spec.computes and name in names)
        }

    def _run_bridges(self, specs: dict[str, ServiceSpec]) -> None:
        """The game's own sources and followers, which come, go and change as it is edited."""
        for name in [name for name, spec in self._bridges.items() if specs.get(name) != spec]:
            for instance in self._wards.pop(name).instances():
                self._kernel.send(control.Gone(name, instance.number))
                self._reply(instance.asker, Reply("the game was reloaded first", status=1))
                if instance.child:
                    signals.send(instance.child.pid, signal.SIGTERM)
                    self._leaving[instance.child] = monotonic() + GRACE_S
        self._bridges = specs
        for name, spec in specs.items():
            # One may have the name of the compute service, which is then not started.
            if name not in self._wards or self._wards[name].spec.computes:
                ward = self._wards[name] = Ward(name, spec)
                ward.current = self._start(ward, ward.spec)

    def _note_serving(self, ward: Ward[ServiceSpec], number: int) -> None:
        if ward.candidate and ward.candidate.number == number:
            if ward.current and ward.current.child:
                self._leaving[ward.current.child] = monotonic() + GRACE_S
            if ward.current and ward.current.serving_since is None:
                # Or it would get ready in its turn, and take the place back.
                self._kernel.send(control.Gone(ward.name, ward.current.number))
            ward.promote()
        elif ward.spec.placement == "remote" and not number:
            ward.restarts += bool(ward.last_death or ward.current)
            ward.current = Instance(0, ward.spec)
        self._kernel.send(control.Restarted(ward.name, ward.restarts))
        if (current := ward.current) and current.number == number:
            current.serving_since, ward.has_served = monotonic(), True
            self._note_start(ward.name, ward.restarts)
            if current.asker:
                self._reply(current.asker, Reply())
                current.asker = None

    def _note_start(self, name: str, restarts: int) -> None:
        spans.mark(
            f"{name} is back" if restarts else f"{name} is ready",
            "restart" if restarts else "start",
        )
        if restarts:
            fields: dict[str, Any] = {"service": name, "restarts": restarts, "tick": self._tick}
            log.note("restart", f"{name} is back", source="supervisor", **fields)

    def _say_death(self, text: str, name: str, cause: str) -> None:
        spans.mark(f"{name} died", "death", {"cause": cause})
        say(text, "death", service=name, cause=cause, tick=self._tick)

    @property
    def _tick(self) -> int:
        return self._kernel.pulse.tick

    def _lose(
        self,
        ward: Ward[ServiceSpec],
        instance: Instance[ServiceSpec],
        cause: str,
        silent_s: float = 0,
        unfit: bool = False,
    ) -> None:
        """With no `cause`, the way that its process ended is the cause."""
        ending = instance.child.end() if instance.child else ""
        cause = cause or ending
        who = f"{ward.name} (pid {instance.child.pid})" if instance.child else ward.name
        gone = control.Gone(ward.name, instance.number)
        if instance is ward.candidate:
            ward.candidate = None
            error = f"the replacement for {ward.name} {cause}. The old one is still in place."
            self._say_death(error, ward.name, cause)
            self._reply(instance.asker, Reply(error, status=1))
        elif instance.spec.placement == "remote":
            ward.current, ward.last_death = None, cause
            self._say_death(f"{who} {cause}; waiting for it to connect again", ward.name, cause)
            return
        else:
            hopeless = unfit and not ward.has_served
            wait_s = ward.bury(cause, silent_s, hopeless)
            if ward.spec is not instance.spec:
                cause += "; the swap is undone"
            self._mourn(ward, f"{who} {cause}", wait_s, hopeless)
            gone.for_good = ward.failed and ward.spec.optional
        self._kernel.send(gone)

    def _mourn(
        self, ward: Ward[ServiceSpec], death: str, wait_s: float | None, hopeless: bool
    ) -> None:
        if wait_s is not None:
            self._say_death(f"{death}; {_restarting(wait_s)}", ward.name, ward.last_death)
            return
        why = (
            "it is set up wrongly" if hopeless else f"that is death {ward.deaths_in_a_row} in a row"
        )
        if ward.spec.optional:
            text = f"{death}; {why}, so the run goes on without it"
            self._say_death(text, ward.name, ward.last_death)
        else:
            self._fail(f"{death}; {why}, so the run ends", 2 if hopeless else 1)
            self._kernel.ask_for_last_ticks()

    def _fail(self, error: str, status: int = 1) -> None:
        spans.mark("the run fails", "death", {"cause": error})
        self.ended = self.ended or Ended(status, error, tick=self._kernel.pulse.tick)

    def _watch(self, elapsed_s: float) -> None:
        if self.stop_requested and not self._kernel.told_to_stop:
            self._kernel.send(control.Act("stop", rescues=self.rescues))
        for child, deadline in list(self._leaving.items()):
            if child.has_exited() or monotonic() > deadline:
                del self._leaving[child]
                child.end()
        self._watch_kernel(elapsed_s)
        if self._hosted and (death := self._hosted.watch()):
            self._say_death(death, self._hosted.ward.name, self._hosted.ward.last_death)
        for ward in list(self._wards.values()):
            for instance in ward.instances():
                # What was heard while watching the one before may have ended this one.
                if self.ended is None and instance in ward.instances():
                    self._watch_instance(ward, instance, elapsed_s)
            if ward.start_at is not None and monotonic() >= ward.start_at and self.ended is None:
                ward.restarts, ward.start_at = ward.restarts + 1, None
                ward.current = self._start(ward, ward.spec)

    def _watch_instance(
        self, ward: Ward[ServiceSpec], instance: Instance[ServiceSpec], elapsed_s: float
    ) -> None:
        if instance.child and instance.child.has_exited():
            unfit = instance.child.status == _UNFIT
            # It may have been told to stop, in a message that is still on its way here.
            self._hear_kernel(20 if instance.child.status == 0 else 0)
            if self.ended is None and instance in ward.instances():
                self._lose(ward, instance, "", unfit=unfit)
        elif instance.serving_since is None and self._kernel.silent_s < 1 and self._kernel.loaded:
            instance.starting_s += elapsed_s
            stopped = instance.child is not None and instance.child.is_stopped()
            # No kernel hears from it yet, so none can notice its silence.
            if stopped and instance.starting_s > instance.spec.silence_s:
                self._lose(ward, instance, "was stopped by a signal before it was ready")
            elif instance.starting_s > instance.spec.ready_s:
                self._lose(ward, instance, f"was not ready in {instance.spec.ready_s:g} s")

    def _watch_kernel(self, elapsed_s: float) -> None:
        self._kernel.silent_s += elapsed_s
        if exited := self._kernel.has_exited():
            self._hear_kernel(20)
        hang = "" if exited else self._kernel.hang()
        kernel = self._kernel
        if self.ended is None and (exited or hang):
            self.kernel_is_stuck = kernel.child is None
            if self.stop_requested and not kernel.loaded:
                self.ended = Ended()  # it has no world yet, so none is lost
                return
            who = f"the kernel (pid {kernel.child.pid if kernel.child else os.getpid()})"
            cause = kernel.end(hang)
            if (wait_s := kernel.bury(cause)) is None:
                again = kernel.ward.deaths_in_a_row
                self._fail(f"{who} {cause}" + f"; that is death {again} in a row" * (again > 1))
            else:
                self._say_death(f"{who} {cause}; {_restarting(wait_s)}", KERNEL, cause)
                self._brief_new_kernel()
        if self.ended is None and kernel.ward.start_at and monotonic() >= kernel.ward.start_at:
            kernel.start(self._janitor)

    def _brief_new_kernel(self) -> None:
        """The services live on, and find it by themselves."""
        self._await_services(self._wards)
        for ward in self._wards.values():
            for instance in (each for each in ward.instances() if each.number):
                self._kernel.send(control.Expect(ward.name, instance.number, instance.spec))
            if ward.failed:
                self._kernel.send(control.Gone(ward.name, 0, for_good=True))
        while self._askers:
            self._reply(self._askers.popitem()[1], Reply("the kernel died first. Try again.", 1))

    def _await_services(self, names: Container[str]) -> None:
        for ward in (ward for name, ward in self._wards.items() if name in names):
            if ward.spec.placement == "remote":
                ward.current = None
            for instance in ward.instances():
                instance.serving_since, instance.starting_s = None, 0.0

    def _serve(self, asker: bytes, request: Any) -> None:
        try:
            match request:
                case control.ListProcesses():
                    self._reply(asker, Reply(processes=self._rows()))
                case control.Replace() if request.name == KERNEL:
                    self._restart_kernel(asker, request)
                case control.Replace():
                    self._replace(asker, request)
                case control.Act():
                    request.ticket = next(self._tickets)
                    self._askers[request.ticket] = asker
                    self._kernel.send(request)
                case ProtocolError():
                    raise ContentError(str(request))
        except ContentError as error:
            self._reply(asker, Reply(str(error), status=2))

    def _rows(self) -> list[control.ProcessRow]:
        kernel = self._kernel.row()
        rows = [kernel, *(ward.row(kernel.pid) for ward in self._wards.values())]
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
        if kernel.told_to_stop or self.ended:
            raise ContentError("the run is ending")
        self._restarters.append(asker)
        # One that is still loading is as new as can be.
        if kernel.loaded:
            kernel.retire()
            self._brief_new_kernel()

    def _replace(self, asker: bytes, request: control.Replace) -> None:
        ward = self._wards.get(request.name)
        if ward is None:
            raise ContentError(
                f"no service is named {request.name!r}. {suggest(request.name, self._wards)}"
            )
        if not self._kernel.loaded:
            raise ContentError("the game is still loading. Try again in a moment.")
        if ward.candidate:
            raise ContentError(f"a replacement for {ward.name} is already starting")
        spec = ward.spec
        if request.words:
            spec = respecified(spec, request.words, Path(request.directory))
        if spec.placement == "remote":
            raise ContentError(f"{ward.name} is remote: restart it where it runs")
        ward.candidate = self._start(ward, spec)
        assert ward.candidate
        ward.candidate.asker = asker

    def _reply(self, asker: bytes | None, reply: Reply) -> None:
        if asker:
            reply.tick, reply.paused = self._kernel.pulse.tick, self._kernel.pulse.paused
            reply.fault, reply.hidden = self._kernel.pulse.fault, self._kernel.pulse.hidden
            reply.waiting = self._kernel.pulse.waiting
            self._control.send(asker, reply)

    def _shut_down(self) -> None:
        server = self._hosted.child if self._hosted else None
        self._host(False)
        orderly = self.ended is not None and bool(self.ended.hash)
        deadline = monotonic() + (GRACE_S if orderly else 0.3)
        # No kernel is left to tell those that never got ready to stop.
        unready = [
            instance.child
            for ward in self._wards.values()
            for instance in ward.instances()
            if instance.serving_since is None
        ]
        for child in self._children():
            if child not in unready:
                # However the run ends, its server has the time to tell the other players.
                child.wait_until(self._leaving[child] if child is server else deadline)
            child.end()
        ended = self.outcome()
        self._kernel.pulse.tick = ended.tick
        candidates = [ward.candidate.asker for ward in self._wards.values() if ward.candidate]
        for asker in self._askers.values():
            self._reply(asker, Reply(ended.error, ended.status, hash=ended.hash))
        for waiting in (*candidates, *self._restarters):
            self._reply(waiting, Reply("the run ended first", status=1))
        self._kernel.close()
        self._control.close()

    @property
    def kernel_silent_s(self) -> float:
        return self._kernel.silent_s

    def outcome(self) -> Ended:
        return self.ended or Ended(1, "the run was interrupted", tick=self._kernel.pulse.tick)

    def close(self) -> None:
        """Call last, once an inline kernel has closed its socket too."""
        self._janitor.close()
