"""What all faults share.

A fault is a generator that yields while it waits, so that several can be under way at once. It
ends once the run has recovered from it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator
from time import monotonic

from tickwork.hosts.supervision.plan import Act, Reply
from tickwork.launch.profile import KERNEL
from tickwork.messages.errors import TickworkError
from tickwork.messages.protocol import Message
from tickwork.ops.soak.full.failing import Failed
from tickwork.ops.soak.full.running import RealRun
from tickwork.ops.soak.trial import Fault

Steps = Iterator[None]
# How a request is answered when another fault has got in its way.
_OVERTAKEN = re.compile(r"Try again|ended first|ended without answering|already starting")
STATE_IS_FULL = "cannot write the state"
_RETRY_S = 0.1


def until(condition: Callable[[], object]) -> Steps:
    while not condition():
        yield


def pause(seconds: float) -> Steps:
    end = monotonic() + seconds
    return until(lambda: monotonic() >= end)


class Injector:
    def __init__(self, run: RealRun) -> None:
        self.run = run
        self.done: Counter[str] = Counter()
        self.recoveries_ms: dict[str, list[float]] = defaultdict(list)
        # Whether a fault has the run's files to itself, and whether it may end the run.
        self.has_files = self.may_end = False
        # Whether ticks may rightly be missing from the recording.
        self.may_lose_recording = False

    def recovered(self, fault: Fault, since: float) -> None:
        self.recoveries_ms[fault.kind].append(round((monotonic() - since) * 1000, 1))

    def going_on(self, fault: Fault) -> Steps:
        """Until the target serves, and the world has moved or has no need to."""
        run, tick, since = self.run, self.run.tick, monotonic()
        yield from until(
            lambda: run.serves(KERNEL, fault.target) and (run.waits or run.tick != tick)
        )
        self.recovered(fault, since)

    def ask(self, message: Message) -> Generator[None, None, Reply]:
        """Asked again for as long as other faults get in its way."""
        while True:
            yield from until(lambda: self.run.rows)
            answer = self.run.ask(message)
            yield from until(answer.done)
            try:
                return answer.result()
            except TickworkError as error:
                if not _OVERTAKEN.search(str(error)) and STATE_IS_FULL not in str(error):
                    return Reply(str(error))
            yield from pause(_RETRY_S)

    def insist(self, act: Act) -> Generator[None, None, Reply]:
        reply = yield from self.ask(act)
        if reply.error:
            raise Failed("data", self.run.tick, f"{act.action} failed: {reply.error}", act.action)
        return reply
