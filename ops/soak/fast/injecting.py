"""Doing each kind of fault to the disturbed run, and checking what must hold straight after."""

from pathlib import Path
from random import Random

from msgspec.structs import replace

from tickwork.hosts.saves.quicksaves import read_save
from tickwork.hosts.supervision.plan import Act
from tickwork.launch.profile import KERNEL
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.ops.soak.fast.disturbed import Disturbed
from tickwork.ops.soak.fast.process import Process
from tickwork.ops.soak.fast.replaying import verify
from tickwork.ops.soak.trial import Fault
from tickwork.ops.soak.watching.failures import Broken

_MS = 10**6
# A load goes back no further, so that a trial's length stays near its plan's.
_SAVE_AGE_TICKS_MAX = 120
_FILES = {"save": ".twsave", "journal": ".journal", "checkpoint": ".journal", "recording": ".twrec"}


class Injector:
    """Each public method is a kind of fault."""

    def __init__(self, run: Disturbed, seed: int) -> None:
        self._run, self._seed, self._clock = run, seed, run.around.clock
        self._save_path = run.around.folder / "saves" / "soak.twsave"
        # The position and hash of what that file holds.
        self._saved: tuple[int, str] | None = None

    def __call__(self, fault: Fault) -> bool:
        """Whether it was done. A plan may name a service that the game does not start."""
        run = self._run
        if fault.target not in ("", KERNEL, *_FILES, *run.link.current):
            return False
        run.link.progressed()
        return getattr(self, fault.kind)(fault) is not False

    def _random(self, fault: Fault) -> Random:
        return Random(f"{self._seed} {fault.tick}")

    def kill(self, fault: Fault) -> None:
        """With an amount, a service dies in its next request, with the work done or half done."""
        run = self._run
        if fault.target == KERNEL:
            self._restart_kernel(run.position)
        elif run.link.current[fault.target].spec.computes or not fault.amount:
            self._kill_service(fault.target)
        else:
            self._process(fault.target).is_doomed = True

    def _kill_service(self, name: str) -> None:
        hub = self._run.session.hub
        hub.pump(0)
        if process := self._run.link.process_of(name):
            process.is_dead = True
        elif peer := hub.seats[name].peer:
            hub.lose(peer, "was killed")

    def _restart_kernel(self, position: int) -> None:
        self._run.kill_kernel()
        self._run.start_kernel()
        self._expect_position(position, "a new kernel")

    def _expect_position(self, least: int, who: str) -> None:
        if (position := self._run.position) < least:
            raise Broken("data", f"{who} resumes after {position} ticks, not {least}", "journal")

    def swap(self, fault: Fault) -> None:
        """A script changes its placement too."""
        run = self._run
        run.settle()
        spec = run.link.current[fault.target].spec
        if spec.kind == "lockstep" and not spec.computes:
            spec = replace(spec, placement="inline" if spec.placement == "process" else "process")
        new = run.link.start(fault.target, spec)
        while run.link.current[fault.target] is not new:
            run.session.lockstep.wait()
            run.session.lockstep.try_candidates()
        run.settle()

    def _process(self, name: str) -> Process:
        """An inline service has no connection to disturb, so it is first moved out."""
        if not self._run.link.process_of(name):
            self.swap(Fault(0, "swap", name))
        process = self._run.link.process_of(name)
        assert process
        return process

    def freeze(self, fault: Fault) -> None:
        if fault.target == KERNEL:
            self._clock.now_ns += fault.amount * _MS
        else:
            process = self._process(fault.target)
            process.frozen_until_ns = self._clock.now_ns + fault.amount * _MS

    def drop(self, fault: Fault) -> None:
        self._process(fault.target).reconnect()

    def delay(self, fault: Fault) -> None:
        process = self._process(fault.target)
        process.slow_until_ns = self._clock.now_ns + fault.amount * _MS

    def cut(self, fault: Fault) -> None:
        process = self._process(fault.target)
        process.cut_until_ns = self._clock.now_ns + fault.amount * _MS

    def clock_jump(self, fault: Fault) -> None:
        self._run.pacing.jump(fault.amount * _MS)

    def jitter(self, fault: Fault) -> None:
        self._run.pacing.jitter(fault.amount * _MS, self._random(fault))

    def save(self, fault: Fault) -> None:
        if error := self._try_saving():
            raise Broken("data", error, "save")

    def _try_saving(self) -> str:
        run = self._run
        if not (error := run.kernel.ask(Act("save", target=str(self._save_path)))):
            self._saved = run.position, run.session.simulation.hash()
        run.went_back(run.position)  # the other run has no save to hear of
        return error

    def load(self, fault: Fault) -> None:
        run = self._run
        if not (self._saved and 0 <= run.position - self._saved[0] <= _SAVE_AGE_TICKS_MAX):
            self.save(fault)
        assert self._saved
        if error := run.kernel.ask(Act("load", target=str(self._save_path))):
            raise Broken("data", error, "save")
        run.went_back(self._saved[0])
        run.sync()  # or a power cut could undo the load, and the count of positions with it

    def rewind(self, fault: Fault) -> bool:
        run, simulation = self._run, self._run.session.simulation
        if ticks := min(fault.amount, simulation.world.tick - simulation.oldest_tick):
            run.kernel.ask(Act("rewind", count=ticks))
            run.went_back(run.position - ticks)
        return bool(ticks)

    def reload(self, fault: Fault) -> None:
        self._run.kernel.reload()
        self._run.check_hash()

    def power_cut(self, fault: Fault) -> None:
        run, synced = self._run, self._run.synced_position
        run.kill_kernel()
        run.around.disk.lose_power(self._random(fault))
        self._check_save()
        run.start_run()
        self._expect_position(synced, "after a power cut, the state folder")

    def tear(self, fault: Fault) -> bool:
        run, position = self._run, self._run.position
        with run.around.disk.failing(_FILES[fault.target], True, fault.amount):
            self._write(fault.target)
        if run.around.disk.is_sprung:
            self._check_save()
            self._restart_kernel(position)
        return run.around.disk.is_sprung

    def fill_disk(self, fault: Fault) -> bool:
        """A run goes on without its save or recording, and ends with its state folder."""
        run, position, error = self._run, self._run.position, None
        with run.around.disk.failing(_FILES[fault.target], False, fault.amount):
            try:
                self._write(fault.target)
            except TickworkError as refusal:
                if not run.around.disk.is_sprung or "cannot write the state" not in str(refusal):
                    raise
                error = refusal
            if fault.target != "save":
                run.end_run(error)
        self._check_save()
        if fault.target == "recording":
            run.ticks += verify(run.recording, self._clock)
        if fault.target != "save":
            run.start_run()
            self._expect_position(position, "after a full disk, the state folder")
        return run.around.disk.is_sprung

    def _write(self, target: str) -> None:
        if target == "save":
            if not self._try_saving() and self._run.around.disk.is_sprung:
                raise Broken("data", "a save that failed was reported as made", "save")
        elif target == "checkpoint":
            self._run.session.chronicle.checkpoint()
        else:
            self._run.tick()

    def _check_save(self) -> None:
        if self._saved and (found := _hash_in(self._save_path)) != self._saved[1]:
            raise Broken("data", f"the last save that was made is lost: {found}", "save")


def _hash_in(path: Path) -> str:
    try:
        return read_save(path).head.hash
    except ContentError as error:
        return str(error)
