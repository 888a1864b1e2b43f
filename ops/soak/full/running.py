"""`tickwork run` as a trial drives it: started, asked, looked at, and started again."""

import re
import shlex
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.supervision import plan as control
from tickwork.hosts.supervision.runs import RunFolder
from tickwork.messages.errors import TickworkError
from tickwork.messages.protocol import Message
from tickwork.ops.live import request
from tickwork.ops.soak.full import staging
from tickwork.ops.soak.full.failing import Failed, Patience, place_in
from tickwork.ops.soak.full.relay import HOST, Relay
from tickwork.ops.soak.full.yard import Command, Yard
from tickwork.ops.soak.trial import Trial

# The clock is sped up to play a trial's ticks in this time, but never slowed below its own rate.
_PLAY_S, _RATE_MIN, _RATE_MAX = 8, 60, 2000
_REQUESTS_MAX = 32
LEAVING_S = 5.0
_LISTENING = re.compile(rf"(?m)^\[kernel\] listening on tcp://{re.escape(HOST)}:(\d+)$")


class RealRun:
    def __init__(self, game: Game, trial: Trial, yard: Yard, uses_saves: bool) -> None:
        self.uses_saves, self.hangs_kernel = uses_saves, staging.hangs_kernel(trial)
        self.save = yard.path / "kept.twsave"
        self.yard, self.entry = yard, staging.copy_game(game, yard.path)
        self.recording, self.state = yard.path / "run.twrec", yard.path / "state"
        rate = min(max(trial.ticks // _PLAY_S, _RATE_MIN), _RATE_MAX)
        profile = staging.write_profile(game, trial, rate, yard.path)
        driver = {"autopilot": ["--autopilot"], "generated": ["--generated-input"], "idle": []}
        self._words = [
            *("run", self.entry, "--profile", profile, "--seed", trial.seed, *driver[trial.driver]),
            *("--record", self.recording, "--state", self.state, "--watch", "--no-user", "--trust"),
        ]
        self.remote = staging.remote_service(trial)
        self.relay = Relay() if self.remote else None
        self._requests = ThreadPoolExecutor(_REQUESTS_MAX, "request")
        # Each supervisor so far, and the command that serves from behind the relay.
        self.supervisors: list[Command] = []
        self.far: Command | None = None
        self._folder: RunFolder | None = None
        self._listing: Future[control.Reply] | None = None
        # As the supervisor last told of them. There are no rows while it is away.
        self.rows: dict[str, control.ProcessRow] = {}
        self.tick, self.waits, self.fault = 0, False, ""

    @property
    def supervisor(self) -> Command:
        return self.supervisors[-1]

    def start(self) -> None:
        self._folder, self._listing, self.rows = None, None, {}
        self.supervisors.append(self.yard.start(*self._words))

    def close(self) -> None:
        """A request that is under way ends once the yard has been closed."""
        self._requests.shutdown(wait=False)
        if self.relay:
            self.relay.close()

    def ask(self, message: Message) -> Future[control.Reply]:
        assert self._folder
        return self._requests.submit(request, self._folder, message)

    def serves(self, *names: str) -> bool:
        """Whether those processes do, or with no names, all."""
        rows = [row for name, row in self.rows.items() if name in names or not names]
        return bool(rows) and all(row.state == "running" for row in rows)

    def process(self, name: str) -> psutil.Process | None:
        if name == self.remote:
            return self.yard.process(self.far.pid) if self.far else None
        return self.yard.process(self.rows[name].pid) if name in self.rows else None

    def sockets(self) -> list[Path]:
        return sorted(self.yard.runs.glob("*/*/*"))

    def emptying(self) -> Iterator[None]:
        """Once a supervisor has gone, until all of its run has. What stays has leaked."""
        if far := self.process(self.remote):
            with suppress(psutil.NoSuchProcess):
                far.kill()
        patience = Patience(LEAVING_S)
        while (left := self.yard.processes()) or self.sockets():
            if patience.is_spent():
                raise self._leak(left)
            yield

    def _leak(self, left: list[psutil.Process]) -> Failed:
        commands = []
        for process in left:
            with suppress(psutil.Error):
                commands.append(shlex.join(process.cmdline())[:200])
        named = commands or [path.name for path in self.sockets()]
        message = f"the run has ended, and left behind: {'; '.join(named)}"
        return Failed("processes", self.tick, message, place_in(min(named, default="")))

    def ended_badly(self) -> Failed:
        words, status = self.supervisor.last_words, self.supervisor.status
        message = f"the run ended with status {status}:\n{words}"
        return Failed("error", self.tick, message, place_in(words))

    def look(self) -> None:
        """Never waits."""
        if self.supervisor.status is not None:
            self.rows = {}
        elif self._folder is None:
            found = [path.parent for path in self.sockets() if path.name == "control"]
            self._folder = RunFolder(found[0]) if found else None
        elif self._listing is None:
            self._listing = self.ask(control.ListProcesses())
        elif self._listing.done():
            self._take(self._listing)
            self._listing = self.ask(control.ListProcesses())
        if self.relay:
            self._keep_far_service(self.relay)

    def _take(self, listing: Future[control.Reply]) -> None:
        try:
            reply = listing.result()
        except TickworkError:  # the run has ended
            self.rows = {}
            return
        self.rows, self.fault = {row.name: row for row in reply.processes}, reply.fault
        # A kernel that is making old ticks again has not gone back.
        if self.serves("kernel"):
            self.tick, self.waits = reply.tick, reply.waiting

    def _keep_far_service(self, relay: Relay) -> None:
        """As a service manager on its machine would."""
        if not self.rows:
            relay.port = None
        elif relay.port is None and (told := _LISTENING.search(self.supervisor.log)):
            relay.port = int(told[1])
        if self.rows and (self.far is None or self.far.status in (0, -9)):
            keys = ("--key", "far.key_secret", "--server-key", "hub.key")
            self.far = self.yard.start("service", self.remote, "--connect", relay.address, *keys)
