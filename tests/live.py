"""Starting and inspecting real runs. `from live import lab` in a conftest.py gives the fixture."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tickwork.hosts.supervision import plan
from tickwork.hosts.supervision.runs import RunFolder
from tickwork.messages import protocol
from tickwork.messages.endpoints import Client
from tickwork.messages.mirror import Mirror
from tickwork.ops.live import request

TICKWORK = (sys.executable, "-m", "tickwork.ops.cli")
TIMEOUT_S = 120


def until(condition, what="a condition", timeout_s=TIMEOUT_S):
    """The first true value that `condition` gives."""
    began = time.monotonic()
    while not (value := condition()):
        waited_s = time.monotonic() - began
        assert waited_s < timeout_s, f"gave up waiting for {what}"
        time.sleep(min(0.01 + waited_s / 20, 0.04))  # asking a run takes a millisecond or two
    return value


def cpu_s(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Lab:
    """A working folder, and runs that no other test or user can see."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {**os.environ, "TICKWORK_RUN_DIR": str(folder / "r")}
        for name in ("DISPLAY", "WAYLAND_DISPLAY"):
            self.environment.pop(name, None)
        self._started, self._guests = [], []

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def start(self, *words, program=TICKWORK):
        """`tickwork WORDS`, in the background."""
        self._started.append(Run(self, [*map(str, (*program, *words))], len(self._started)))
        return self._started[-1]

    def call(self, *words, program=TICKWORK):
        """`tickwork WORDS`, to its end."""
        return self.start(*words, program=program).wait()

    def run(self, game, profile, *flags):
        """A run whose services all serve."""
        run = self.start("run", game, "--profile", profile, "--json", *flags)
        run.until(lambda: all(row.state == "running" for row in run.rows().values()), "the start")
        return run

    def run_paused(self, game, profile, *flags, at):
        """A run that is paused after tick `at`, which must be some way from the start."""
        run = self.start("run", game, "--profile", profile, "--json", *flags)
        run.step_to(at)
        return run

    def guest(self, address, name="guest", kind="follower", **subscription):
        self._guests.append(Guest(address))
        return self._guests[-1].join(name, kind, **subscription)

    def run_folders(self):
        return sorted(self.folder.glob("r/*/*/"))

    def pids(self):
        """Every live process that this lab started, however indirectly."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if (
                    process.environ().get("TICKWORK_RUN_DIR")
                    == self.environment["TICKWORK_RUN_DIR"]
                ):
                    found.append(process.pid)
        return found

    def assert_nothing_left(self):
        until(lambda: not self.pids() and not self.run_folders(), "all to be gone", timeout_s=10)

    def close(self):
        for guest in self._guests:
            guest.close()
        # Again and again: a supervisor may start another meanwhile, and its janitor dies here too.
        while pids := self.pids():
            for pid in pids:
                with suppress(psutil.Error):
                    psutil.Process(pid).kill()
        for run in self._started:
            run.process.wait()
            print(f"$ {' '.join(run.process.args[1:])}\n{run.log[-4000:]}")


class Run:
    """One command. The methods that act on a run need it to be `tickwork run`."""

    def __init__(self, lab, command, number):
        self._lab, self._others, self._folder = lab, set(lab.run_folders()), None
        self._out, self._log = lab.folder / f"{number}.out", lab.folder / f"{number}.log"
        with self._out.open("w") as out, self._log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=lab.folder, env=lab.environment, stdout=out, stderr=log
            )

    @property
    def output(self):
        return self._out.read_text()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def status(self):
        return self.process.poll()

    @property
    def result(self):
        """The JSON that it ends with."""
        return json.loads(self.wait().output.splitlines()[-1])

    @property
    def folder(self):
        if self._folder is None:
            (path,) = self.until(lambda: set(self._lab.run_folders()) - self._others, "its folder")
            self._folder = RunFolder(path)
            self.until((path / "control").exists, "its socket")
        return self._folder

    def wait(self):
        self.process.wait(TIMEOUT_S)
        return self

    def until(self, condition, what="a condition"):
        """As `until`, but failing at once if the command ends first."""

        def checked():
            ended, value = self.status is not None, condition()
            assert value or not ended, f"it ended while waiting for {what}:\n{self.log}"
            return value

        return until(checked, what)

    def until_logged(self, text):
        self.until(lambda: text in self.log, repr(text))

    def rows(self):
        return {row.name: row for row in request(self.folder, plan.ListProcesses()).processes}

    def until_restarted(self, name, restarts=1):
        def healed():
            row = self.rows()[name]
            return row.restarts >= restarts and row.state == "running" and row

        return self.until(healed, f"{name} to be back")

    def signal(self, name, number):
        pid = self.rows()[name].pid
        os.kill(pid, number)
        return pid

    def act(self, action, count=1):
        return request(self.folder, plan.Act(action, count=count))

    def step_to(self, tick):
        reply = self.act("pause")
        assert reply.tick <= tick
        return self.act("step", tick - reply.tick) if reply.tick < tick else reply

    def guest(self, *identity, **subscription):
        return self._lab.guest(self.folder.kernel_address, *identity, **subscription)


class Guest:
    """A service that a test drives by hand. It shows life only while it waits for something."""

    def __init__(self, address):
        self.client = Client(protocol.ToService)
        self.client.connect(address)
        self.mirror, self.frame, self.events = Mirror(), None, []

    def join(self, name, kind, **subscription):
        self._rejoin = lambda: self.join(name, kind, **subscription)
        self.send(protocol.Hello(name, kind))
        self.welcome = self.expect(protocol.Welcome)
        self.send(protocol.Ready(protocol.Subscription(**subscription)))
        return self

    def send(self, message):
        self.client.send(message)

    def _next(self):
        message = self.client.receive(50)
        if isinstance(message, protocol.Frame):
            self.mirror.apply(message.changes)
            self.frame = message
            self.events += message.events
            self.send(protocol.Seen())
        elif isinstance(message, protocol.Finish):
            self.send(protocol.Finished())
        elif message is None:
            self.send(protocol.Heartbeat())
        return message

    def expect(self, kind):
        """The next message of that type."""
        deadline = time.monotonic() + TIMEOUT_S
        while not isinstance(message := self._next(), kind):
            assert not isinstance(message, protocol.Refused | protocol.Stop), message
            assert time.monotonic() < deadline, f"no {kind} came"
        return message

    def follow(self, condition, what="a condition"):
        """Take frames until `condition` holds."""
        deadline = time.monotonic() + TIMEOUT_S / 3
        while not (self.frame and condition()):
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            if isinstance(self._next(), protocol.Rejoin):
                self._rejoin()

    def follow_ticks(self, count):
        self.follow(lambda: True)
        goal = self.frame.tick + count
        self.follow(lambda: self.frame.tick >= goal, f"tick {goal}")

    def ask(self, query):
        self.send(protocol.Ask(query))
        return self.expect(protocol.Answer)

    def close(self):
        if not self.client.socket.closed:
            self.client.socket.linger = 0
            self.client.close()


@contextmanager
def new_lab():
    # Not pytest's own folder, whose path is too long for a socket.
    with tempfile.TemporaryDirectory(prefix="tw", dir="/tmp", ignore_cleanup_errors=True) as folder:
        made = Lab(Path(folder))
        try:
            yield made
        finally:
            made.close()


@pytest.fixture
def lab():
    with new_lab() as made:
        yield made
