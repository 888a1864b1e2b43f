"""The supervisor's end of the services: starting, watching, mourning and swapping them."""

import secrets
import signal
from collections.abc import Callable, Container
from pathlib import Path
from time import monotonic

from tickwork.hosts.supervision import plan as control
from tickwork.hosts.supervision.askers import Askers
from tickwork.hosts.supervision.children import GRACE_S, Child, Janitor
from tickwork.hosts.supervision.fate import Fate, restarting
from tickwork.hosts.supervision.kernel_watch import KernelWatch
from tickwork.hosts.supervision.plan import Plan, Reply
from tickwork.hosts.supervision.starting import start_service
from tickwork.hosts.supervision.wards import Instance, Ward
from tickwork.launch.profile import ServiceSpec, respecified
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.system import signals

# The exit status by which a service says that it is set up wrongly.
_UNFIT = 2


class ServiceWatch:
    def __init__(
        self, plan: Plan, kernel: KernelWatch, janitor: Janitor, askers: Askers, fate: Fate
    ) -> None:
        self._plan, self._kernel, self._janitor = plan, kernel, janitor
        self._askers, self._fate = askers, fate
        self.wards = {name: Ward(name, spec) for name, spec in plan.profile.services.items()}
        self._bridges: dict[str, ServiceSpec] = {}
        # Processes that were told to stop, and when their time is up.
        self.leaving: dict[Child, float] = {}

    def instances(self) -> list[Instance[ServiceSpec]]:
        return [each for ward in self.wards.values() for each in ward.instances()]

    def start_all(self, lockstep: bool) -> None:
        for ward in self.wards.values():
            if (ward.spec.kind == "lockstep") == lockstep and not (ward.current or ward.start_at):
                ward.current = self._start(ward, ward.spec)

    def _start(self, ward: Ward[ServiceSpec], spec: ServiceSpec) -> Instance[ServiceSpec] | None:
        if spec.placement == "remote":
            return None
        instance = Instance(secrets.randbits(52) + 1, spec)
        if spec.placement != "inline":
            instance.child = start_service(
                ward.name, instance.number, spec, self._plan.address, self._janitor
            )
        self._announce(ward.name, instance)
        return instance

    def _announce(self, name: str, instance: Instance[ServiceSpec]) -> None:
        self._kernel.send(control.Expect(name, instance.number, instance.spec, instance.pid))

    def do_without(self, names: list[str]) -> None:
        for name in names:
            if name not in self._bridges:
                self.wards.pop(name, None)
        # A later kernel must not wait for it, though the game may have gained kernels by then.
        profile = self._plan.profile
        profile.services = {
            name: spec
            for name, spec in profile.services.items()
            if not (spec.computes and name in names)
        }

    def run_bridges(self, specs: dict[str, ServiceSpec]) -> None:
        """The game's own sources and followers, which come, go and change as it is edited."""
        for name in [name for name, spec in self._bridges.items() if specs.get(name) != spec]:
            for instance in self.wards.pop(name).instances():
                self._kernel.send(control.Gone(name, instance.number))
                self._askers.reply(instance.asker, Reply("the game was reloaded first", status=1))
                if instance.child:
                    signals.send(instance.child.pid, signal.SIGTERM)
                    self.leaving[instance.child] = monotonic() + GRACE_S
        self._bridges = specs
        for name, spec in specs.items():
            # One may have the name of the compute service, which is then not started.
            if name not in self.wards or self.wards[name].spec.computes:
                ward = self.wards[name] = Ward(name, spec)
                ward.current = self._start(ward, ward.spec)

    def note_serving(self, ward: Ward[ServiceSpec], number: int) -> None:
        if ward.candidate and ward.candidate.number == number:
            if ward.current and ward.current.child:
                self.leaving[ward.current.child] = monotonic() + GRACE_S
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
            self._fate.note_start(ward.name, ward.restarts)
            if current.asker:
                self._askers.reply(current.asker, Reply())
                current.asker = None

    def note_lost(self, lost: control.Lost) -> None:
        ward = self.wards[lost.name]
        for instance in ward.instances():
            if instance.number == lost.instance:
                stopped = instance.child and instance.child.is_stopped()
                cause = lost.cause + (" (it was stopped by a signal)" if stopped else "")
                self._lose(ward, instance, cause, lost.silent_s, lost.unfit)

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
            self._fate.say_death(error, ward.name, cause)
            self._askers.reply(instance.asker, Reply(error, status=1))
        elif instance.spec.placement == "remote":
            ward.current, ward.last_death = None, cause
            self._fate.say_death(
                f"{who} {cause}; waiting for it to connect again", ward.name, cause
            )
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
            self._fate.say_death(f"{death}; {restarting(wait_s)}", ward.name, ward.last_death)
            return
        why = (
            "it is set up wrongly" if hopeless else f"that is death {ward.deaths_in_a_row} in a row"
        )
        if ward.spec.optional:
            text = f"{death}; {why}, so the run goes on without it"
            self._fate.say_death(text, ward.name, ward.last_death)
        else:
            self._fate.fail(f"{death}; {why}, so the run ends", 2 if hopeless else 1)
            self._kernel.ask_for_last_ticks()

    def watch(self, elapsed_s: float, hear_kernel: Callable[[int], None]) -> None:
        for child, deadline in list(self.leaving.items()):
            if child.has_exited() or monotonic() > deadline:
                del self.leaving[child]
                child.end()
        for ward in list(self.wards.values()):
            for instance in ward.instances():
                if (status := instance.child.status if instance.child else None) is not None:
                    # It may have been told to stop, in a message that is still on its way here.
                    hear_kernel(20 if status == 0 else 0)
                # What has just been heard may have ended this one, or the run.
                if self._fate.ended is None and instance in ward.instances():
                    if status is None:
                        self._watch_start(ward, instance, elapsed_s)
                    else:
                        self._lose(ward, instance, "", unfit=status == _UNFIT)
            if (
                ward.start_at is not None
                and monotonic() >= ward.start_at
                and self._fate.ended is None
            ):
                ward.restarts, ward.start_at = ward.restarts + 1, None
                ward.current = self._start(ward, ward.spec)

    def _watch_start(
        self, ward: Ward[ServiceSpec], instance: Instance[ServiceSpec], elapsed_s: float
    ) -> None:
        if instance.serving_since is None and self._kernel.silent_s < 1 and self._kernel.loaded:
            instance.starting_s += elapsed_s
            stopped = instance.child is not None and instance.child.is_stopped()
            # No kernel hears from it yet, so none can notice its silence.
            if stopped and instance.starting_s > instance.spec.silence_s:
                self._lose(ward, instance, "was stopped by a signal before it was ready")
            elif instance.patience.has_run_out(instance.starting_s, instance.spec.ready_s):
                self._lose(ward, instance, f"was not ready in {instance.spec.ready_s:g} s")

    def brief_new_kernel(self) -> None:
        """The services live on, and find it by themselves."""
        self.await_services(self.wards)
        for ward in self.wards.values():
            for instance in (each for each in ward.instances() if each.number):
                self._announce(ward.name, instance)
            if ward.failed:
                self._kernel.send(control.Gone(ward.name, 0, for_good=True))

    def await_services(self, names: Container[str]) -> None:
        for ward in (ward for name, ward in self.wards.items() if name in names):
            if ward.spec.placement == "remote":
                ward.current = None
            for instance in ward.instances():
                instance.serving_since, instance.starting_s = None, 0.0

    def replace(self, asker: bytes, request: control.Replace) -> None:
        ward = self.wards.get(request.name)
        if ward is None:
            raise ContentError(
                f"no service is named {request.name!r}. {suggest(request.name, self.wards)}"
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
