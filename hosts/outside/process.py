"""A source or a follower as a process: `python -m tickwork.hosts.outside.process HANDLER`.

The game's function has the main thread, where a signal can bring it out of a blocking call.
"""

import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from tickwork.hosts.outside.link import Dismissed
from tickwork.hosts.outside.service import Bridged, Failed
from tickwork.messages.loop import Connection
from tickwork.messages.protocol import Hello
from tickwork.messages.service import make_service
from tickwork.messages.system import signals

# For a follower to finish its event, and then for the function's `finally` blocks.
_GRACE_S = 1.0


class _Process:
    def __init__(self, service: Bridged) -> None:
        self._service, self._status = service, 0
        self._work: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._ending, self._is_working = threading.Event(), True
        service.begin_work = self._work.put

    def run(self) -> None:
        # `_end` then interrupts the function, with the other signal.
        signals.handle(signal.SIGTERM, lambda *_: self._ending.set())
        signal.signal(signals.INTERRUPT, self._interrupt)
        with suppress(Dismissed):
            for target in (self._serve, self._end):
                threading.Thread(target=target, daemon=True).start()
            self._work.get()()
            while not self._service.is_closed:  # threads that it started may still send
                time.sleep(60)
            self._is_working = False
        self._ending.wait()
        # In the ordinary way, so that files which the game has left open are flushed.
        sys.exit(self._status)

    def _interrupt(self, *_: object) -> None:
        is_working, self._is_working = self._is_working, False
        if is_working and not self._service.cancel():
            raise Dismissed

    def _serve(self) -> None:
        names = os.environ
        hello = Hello(names["TICKWORK_NAME"], self._service.kind, int(names["TICKWORK_INSTANCE"]))
        try:
            Connection(self._service, hello, names["TICKWORK_ADDRESS"]).run()
        except Exception as error:
            self._status = 1
            print(error if isinstance(error, Failed) else traceback.format_exc(), file=sys.stderr)
        finally:  # even if that print fails, as it does once the supervisor is gone
            self._ending.set()

    def _end(self) -> None:
        self._ending.wait()
        if not self._service.is_closed:
            self._service.close()
        deadline = time.monotonic() + _GRACE_S
        while self._service.is_busy and not self._status and time.monotonic() < deadline:
            time.sleep(0.005)
        deadline = time.monotonic() + _GRACE_S
        while time.monotonic() < deadline:
            # Again and again, since one that comes just before a blocking call does not end it.
            if self._is_working:
                signals.send_to_main_thread(signals.INTERRUPT)
            time.sleep(0.02)
        os._exit(self._status)  # whatever threads the function has left running


if __name__ == "__main__":
    bridged = make_service(sys.argv[1])
    assert isinstance(bridged, Bridged)
    _Process(bridged).run()
