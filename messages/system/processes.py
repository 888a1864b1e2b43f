"""Starting processes apart from the terminal, and ending one with all that it has started."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from socket import socket

Command = Sequence[str | Path]
Passing = Sequence["int | socket"]

if sys.platform == "win32":
    import _winapi
    import marshal
    import msvcrt
    from ctypes import byref, sizeof
    from functools import cache

    from tickwork.messages.system import win32

    _SUSPENDED, _EXTENDED_LIMITS, _ENDS_ON_CLOSE, _CHILDREN_LEAVE = 4, 9, 0x2000, 0x1000

    def spawn(command: Command, passing: Passing = (), **options: Any) -> subprocess.Popen[bytes]:
        return _spawn(command, subprocess.CREATE_NEW_PROCESS_GROUP, passing, **options)

    def _spawn(
        command: Command, flags: int, passing: Passing = (), **options: Any
    ) -> subprocess.Popen[bytes]:
        if command[0] == sys.executable:
            # An environment's python.exe only starts the real one, whose number is the one we need.
            command = [getattr(sys, "_base_executable", sys.executable), *command[1:]]
            own = {"__PYVENV_LAUNCHER__": sys.executable, "PYTHONUTF8": "1"}
            options["env"] = {**(options.get("env") or os.environ), **own}
        handles = [each for each in passing if isinstance(each, int)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        # A socket cannot be relied on to be inherited. It is shared, by a note on standard input.
        if sockets := [each for each in passing if not isinstance(each, int)]:
            options["stdin"] = subprocess.PIPE
        inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
        process = subprocess.Popen(command, creationflags=flags, startupinfo=inherited, **options)
        if sockets and process.stdin:
            with process.stdin as note:
                marshal.dump({each.fileno(): each.share(process.pid) for each in sockets}, note)
        return process

    @cache
    def _shared() -> dict[int, bytes]:
        return dict(marshal.loads(sys.stdin.buffer.read()))

    def passed_socket(number: int) -> "socket":
        from socket import fromshare

        return fromshare(_shared()[number])

    def passable(descriptor: int) -> int:
        return msvcrt.get_osfhandle(descriptor)

    def passed(number: int) -> int:
        os.set_handle_inheritable(number, False)
        return msvcrt.open_osfhandle(number, os.O_NOINHERIT)

    def _in_job(process: subprocess.Popen[bytes], limits: int) -> int:
        """It was started suspended, so that it has started nothing outside the job."""
        handle = int(process._handle)  # type: ignore[attr-defined]
        try:
            job: int = win32.create_job(None, None)
            record = win32.JobLimits(flags=limits)
            win32.limit_job(job, _EXTENDED_LIMITS, byref(record), sizeof(record))
            win32.join_job(job, handle)
            win32.resume(handle)
        except OSError:
            process.kill()
            raise
        return job

    class Group:
        """A job, which Windows also ends when this process dies."""

        def __init__(self, command: Command, **options: Any) -> None:
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | _SUSPENDED
            self.leader = _spawn(command, flags, **options)
            self._job = _in_job(self.leader, _ENDS_ON_CLOSE)

        def status(self) -> int | None:
            return self.leader.poll()

        def is_stopped(self) -> bool:
            return False

        def end(self) -> int:
            if job := self._job:
                self._job = 0
                win32.end_job(job, 1)
                _winapi.CloseHandle(job)
            return self.leader.wait()

    def become(command: Command, environment: Mapping[str, str]) -> NoReturn:
        """No process can replace itself, so this one waits, and takes the other with it."""
        process = _spawn(command, _SUSPENDED, env=environment, close_fds=False)
        _in_job(process, _ENDS_ON_CLOSE | _CHILDREN_LEAVE)
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)  # the console tells them both
        _winapi.ExitProcess(process.wait())

else:

    def spawn(command: Command, passing: Passing = (), **options: Any) -> subprocess.Popen[bytes]:
        """Out of Ctrl-C's reach. `passing` is sockets, and what `passable` gives."""
        kept = [each if isinstance(each, int) else each.fileno() for each in passing]
        return subprocess.Popen(command, pass_fds=kept, start_new_session=True, **options)

    def passed_socket(number: int) -> "socket":
        """In that process, the socket that had this `fileno`."""
        from socket import socket

        return socket(fileno=passed(number))

    def passable(descriptor: int) -> int:
        """The number by which another process can have that file."""
        return descriptor

    def passed(number: int) -> int:
        """In that process, its descriptor."""
        os.set_inheritable(number, False)
        return number

    class Group:
        """A process and whatever it starts. It takes the arguments of `spawn`."""

        def __init__(self, command: Command, **options: Any) -> None:
            self.leader = spawn(command, **options)
            self._is_stopped = self._is_over = False

        def status(self) -> int | None:
            """The leader's exit status, once it has one."""
            changes = os.WNOHANG | os.WUNTRACED | os.WCONTINUED
            try:
                while self.leader.returncode is None:
                    pid, state = os.waitpid(self.leader.pid, changes)
                    if not pid:
                        return None
                    self._is_stopped = os.WIFSTOPPED(state)
                    if not (self._is_stopped or os.WIFCONTINUED(state)):
                        self.leader.returncode = os.waitstatus_to_exitcode(state)
            except ChildProcessError:
                pass  # whoever started us has SIGCHLD ignored
            return self.end()  # at once, since the group's number is now free for another

        def is_stopped(self) -> bool:
            return self.status() is None and self._is_stopped

        def end(self) -> int:
            if not self._is_over:
                self._is_over = True
                with suppress(OSError):
                    os.killpg(self.leader.pid, signal.SIGKILL)
            return self.leader.wait()

    def become(command: Command, environment: Mapping[str, str]) -> NoReturn:
        os.execve(command[0], tuple(command), environment)


def ending_of(status: int) -> str:
    if status >= 0xC000_0000:  # Windows's codes for a crash
        return f"crashed with the code {status:#x}"
    if status >= 0:
        return f"exited with status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"
