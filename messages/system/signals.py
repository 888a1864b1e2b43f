"""Signals between our own processes and threads. Handlers run on the main thread.

Windows has none, so there each is a named event that a thread waits on. It reaches Python code,
but only `INTERRUPT` ends a sleep, and nothing ends another blocking call.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

Handler = Callable[[int, Any], object]

if sys.platform == "win32":
    import _thread
    import _winapi
    import faulthandler
    from collections import deque

    from tickwork.messages.system import win32

    USER_1, USER_2, _ALARM = 101, 102, 103
    INTERRUPT = signal.SIGINT
    # Those by which a terminal or a service manager ends a program.
    ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
    # Python lets it have a handler, and only this module raises it.
    _CARRIER = signal.SIGABRT
    _MAY_SET = 2
    _handlers: dict[int, Any] = {}
    _stack_files: dict[int, int] = {}
    _pending: deque[int] = deque()

    def handle(number: int, handler: Any) -> Any:
        """As `signal.signal`, for any that may be given to `send`."""
        if number not in _handlers:
            signal.signal(_CARRIER, _deliver)
            event = win32.create_event(None, False, False, _event_name(os.getpid(), number))
            threading.Thread(target=_listen, args=(event, number), daemon=True).start()
        earlier, _handlers[number] = _handlers.get(number), handler
        return signal.signal(number, handler) if number < USER_1 else earlier

    def show_stack_on(number: int, file: int) -> None:
        _stack_files[number] = file
        handle(number, _handlers.get(number))

    def send(pid: int, number: int) -> None:
        with suppress(OSError):
            event = win32.open_event(_MAY_SET, False, _event_name(pid, number))
            win32.set_event(event)
            _winapi.CloseHandle(event)

    def send_to_main_thread(number: int) -> None:
        if number == INTERRUPT:
            signal.raise_signal(number)
        else:
            _pending.append(number)
            _thread.interrupt_main(_CARRIER)

    def die_of(number: int) -> None:
        os._exit(128 + number)

    @contextmanager
    def repeating(handler: Handler, seconds: float, cpu: bool = False) -> Iterator[None]:
        clock, ended = time.process_time if cpu else time.monotonic, threading.Event()

        def ring() -> None:
            due = clock() + seconds
            while not ended.wait(max(due - clock(), 0.01)):
                if clock() >= due and _ALARM not in _pending:
                    due = clock() + seconds
                    send_to_main_thread(_ALARM)

        earlier = handle(_ALARM, handler)
        threading.Thread(target=ring, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            handle(_ALARM, earlier)

    def _event_name(pid: int, number: int) -> str:
        return f"Local\\tickwork-{pid}-{number:d}"

    def _listen(event: int, number: int) -> None:
        while True:
            _winapi.WaitForSingleObject(event, _winapi.INFINITE)
            if number in _stack_files:
                faulthandler.dump_traceback(_stack_files[number])
            send_to_main_thread(number)

    def _deliver(_: int, frame: Any) -> None:
        while _pending:
            number = _pending.popleft()
            if callable(handler := _handlers[number]):
                handler(number, frame)

else:
    USER_1 = INTERRUPT = signal.SIGUSR1
    USER_2 = signal.SIGUSR2
    ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def handle(number: int, handler: Any) -> Any:
        return signal.signal(number, handler)

    def show_stack_on(number: int, file: int) -> None:
        """Write down where the process is, and then call the signal's handler, if it has one."""
        import faulthandler

        has_handler = callable(signal.getsignal(number))
        faulthandler.register(number, file, all_threads=not has_handler, chain=has_handler)

    def send(pid: int, number: int) -> None:
        """The process may be gone."""
        with suppress(OSError):
            os.kill(pid, number)

    def send_to_main_thread(number: int) -> None:
        signal.pthread_kill(threading.main_thread().ident or 0, number)

    def die_of(number: int) -> None:
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    @contextmanager
    def repeating(handler: Handler, seconds: float, cpu: bool = False) -> Iterator[None]:
        """Call `handler` after each so many seconds: by the clock, or else of processor time."""
        number = signal.SIGVTALRM if cpu else signal.SIGALRM
        timer = signal.ITIMER_VIRTUAL if cpu else signal.ITIMER_REAL
        earlier = signal.signal(number, handler)
        signal.setitimer(timer, seconds, seconds)
        try:
            yield
        finally:
            signal.setitimer(timer, 0)
            signal.signal(number, earlier)
