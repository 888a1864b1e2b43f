"""The services that run a game's own sources and followers.

The function has a thread to itself, so that it may block while the service keeps answering.
"""

import asyncio
import inspect
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Sequence
from contextlib import aclosing, closing, suppress
from pathlib import Path
from queue import SimpleQueue
from time import monotonic_ns
from typing import Any

from tickwork.content.files import Content
from tickwork.hosts.authoring.faults import game_fault
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.loading import load_content
from tickwork.hosts.outside.declaring import Bridge
from tickwork.hosts.outside.link import ELSEWHERE, Dismissed, Link
from tickwork.hosts.outside.mark import Mark
from tickwork.hosts.switchboard.peers import InlinePeer
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.typed.converting import typed_events
from tickwork.messages import protocol
from tickwork.messages.orders import Event
from tickwork.messages.protocol import Message, Subscription, Welcome
from tickwork.messages.service import Host, Service

_POLL_NS = 8 * 10**6
# How often one event may make a follower raise anything but an `OSError`.
TRIES_MAX = 5


class Failed(Exception):
    """The game's function raised. This has its traceback as text."""


def _on_a_new_thread(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="bridge", daemon=True).start()


class Bridged(Service):
    def __init__(self) -> None:
        self.begin_work: Callable[[Callable[[], None]], None] = _on_a_new_thread
        self.is_closed = self._has_begun = self._is_cancelled = False
        # While set, ending the function would cut a follower's event in two.
        self.is_busy = False
        self._load: Callable[[], Game] | None = None
        self._failure, self._polled_ns = "", 0
        self._runner = asyncio.Runner()
        self._task: asyncio.Task[Any] | None = None

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        """Only the first counts: after an edit to the game's code, another instance takes over."""
        self._options = welcome.options
        if self._load is None and isinstance(host, InlinePeer):
            game = host.hub.simulation.game
            self._load = lambda: game
        elif self._load is None:
            hashes, entry = welcome.game.files, Path(self._options["game"])
            files = {path: host.ask(protocol.ReadFile(digest)) for path, digest in hashes.items()}
            self._load = lambda: load_content(Content(entry.parent, files), entry.name)
        return Subscription()

    def handle(self, message: Message) -> Sequence[Message]:
        # Only the one that serves is sent these, and not a replacement that is getting ready.
        if type(message) in (protocol.Frame, protocol.Confirmed) and not self._has_begun:
            self._has_begun = True
            self.begin_work(self._work)
        return ()

    def due_ns(self) -> int | None:
        return self._polled_ns + _POLL_NS

    def poll(self, now_ns: int) -> Sequence[Message]:
        self._polled_ns, failure = monotonic_ns(), self._failure
        # What was done before a failure is told first.
        if (news := self._news()) or not failure:
            return news
        raise Failed(failure)

    def close(self) -> None:
        self.is_closed = True

    def cancel(self) -> bool:
        """End the function at its next `await`, and say whether it is async."""
        # Only once, or the second would cut its `finally` blocks short.
        if (task := self._task) and not self._is_cancelled:
            self._is_cancelled = True
            with suppress(RuntimeError):  # it has just ended
                task.get_loop().call_soon_threadsafe(task.cancel)
        return task is not None or self._is_cancelled

    def _work(self) -> None:
        assert self._load
        try:
            try:
                self._run(self._load().bridges[self._options["function"]])
            finally:
                self._runner.close()
        except BaseException as error:
            if not self.is_closed:
                self._failure = str(game_fault(error))

    def _await(self, work: Coroutine[Any, Any, Any]) -> None:
        loop = self._runner.get_loop()
        self._task = loop.create_task(work)
        try:
            loop.run_until_complete(self._task)
        finally:
            self._task = None

    def _run(self, bridge: Bridge) -> None:
        raise NotImplementedError

    def _news(self) -> Sequence[Message]:
        raise NotImplementedError


class Source(Bridged):
    kind = "source"

    def __init__(self) -> None:
        super().__init__()
        self._link, self._is_seated = Link(), False
        self._has_returned = self._has_said_so = False

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        self._link._give_up_sent()
        self._is_seated = self._has_said_so = False
        return super().start(welcome, host)

    def handle(self, message: Message) -> Sequence[Message]:
        if type(message) is protocol.Outcomes:
            self._link._answer(message)
        self._is_seated |= type(message) is protocol.Frame
        return super().handle(message)

    def close(self) -> None:
        super().close()
        self.cancel()
        self._link._close()

    def _news(self) -> Sequence[Message]:
        if not self._is_seated:
            return ()
        is_last = self._has_returned and not self._has_said_so
        self._has_said_so |= is_last
        return self._link._take() + [protocol.Submit([], last=True)] * is_last

    def _run(self, bridge: Bridge) -> None:
        function = bridge.function
        made = function(self._link) if inspect.signature(function).parameters else function()
        if isinstance(made, AsyncGenerator):
            self._await(self._send_all(made))
        elif inspect.iscoroutine(made):
            self._await(made)
        elif made is not None:
            with closing(made if isinstance(made, Generator) else (o for o in made)) as orders:
                for order in orders:
                    self._link.send(order)
        print("it has returned, and is not started again", file=sys.stderr)
        # One that took the link may have left it with a thread or a callback.
        self._has_returned = not inspect.signature(function).parameters

    async def _send_all(self, orders: AsyncGenerator[Any]) -> None:
        async with aclosing(orders):
            async for order in orders:
                while not (self._link._has_room() or self.is_closed):
                    await asyncio.sleep(_POLL_NS / 1e9)  # or `send` would block its other tasks
                self._link.send(order)


class Follower(Bridged):
    kind = "follower"

    def __init__(self) -> None:
        super().__init__()
        self._queue: SimpleQueue[Event | None] = SimpleQueue()
        # The ends of the events that it was sent, has dealt with, and has said so of.
        self._queued = self._heard = self._told = 0

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        self._told = 0
        return super().start(welcome, host)

    def handle(self, message: Message) -> Sequence[Message]:
        if type(message) is protocol.Confirmed:
            for event in message.events:
                if event.sequence >= self._queued:
                    self._queued = event.sequence + 1
                    self._queue.put(event)
        return super().handle(message)

    def due_ns(self) -> int | None:
        return super().due_ns() if self._told < self._queued or self._failure else None

    def close(self) -> None:
        super().close()
        self._queue.put(None)

    def _news(self) -> Sequence[Message]:
        told, self._told = self._told, self._heard
        return [protocol.Heard(self._told)] if self._told != told else []

    def _run(self, bridge: Bridge) -> None:
        kinds = bridge.events()
        with closing(Mark(Path(self._options["mark"]))) as mark:
            while (event := self._queue.get()) and not self.is_closed:
                with mark.held():
                    self.is_busy = True
                    if event.sequence >= mark.next and not self.is_closed:
                        self._deal_with(event, bridge, kinds, mark)
                    self.is_busy = False
                self._heard = event.sequence + 1

    def _deal_with(self, event: Event, bridge: Bridge, kinds: dict[str, Any], mark: Mark) -> None:
        what = f"the {event.name} of tick {event.tick}"
        try:
            if event.name not in kinds or mark.failures >= TRIES_MAX:
                raise WorldError(f"{what} has failed {mark.failures} times")
            (given,) = typed_events([event.data], kinds[event.name], ELSEWHERE)
        except WorldError as error:  # also where an edit has changed its class
            print(f"{error}, so it is passed over", file=sys.stderr)
            mark.set(event.sequence + 1)
            return
        try:
            if inspect.iscoroutine(made := bridge.function(given)):
                self._await(made)
        except (OSError, Dismissed):  # the outside is down, which is not this event's fault
            raise
        except BaseException:
            mark.set(mark.next, mark.failures + 1)
            raise
        mark.set(event.sequence + 1)
