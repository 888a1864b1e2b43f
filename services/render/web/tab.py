"""One connected page: what it says, and the pictures on their way to it."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import msgspec
import numpy as np
from websockets import CloseCode, ConnectionClosed
from websockets.asyncio.server import ServerConnection

from tickwork.services.render.web import wire
from tickwork.services.render.web.tiles import Tiles

MESSAGE_BYTES_MAX = 32_768
MESSAGES_PER_SECOND_MAX = 4000
# One is being drawn by the page while the next is encoded. No more is drawn until there is room.
PICTURES_UNDER_WAY_MAX = 2
_UNREAD_MAX = 16_384
# A link is slow if pictures take longer than this to be confirmed.
_SLOW_S = 0.1


class Tab:
    """It is served on the server's thread. The drawing thread uses the members without `async`."""

    def __init__(self, connection: ServerConnection, wake: Callable[[], None]) -> None:
        self.connection, self._wake = connection, wake
        # Each with when it came.
        self.unread: deque[tuple[wire.Said, int]] = deque()
        self._loop = asyncio.get_running_loop()
        self._news = asyncio.Event()
        self._pictures: deque[np.ndarray] = deque(maxlen=1)
        self._words: deque[bytes] = deque(maxlen=64)
        # When each picture that is under way was begun.
        self._under_way: deque[float] = deque()
        self._trip_s = 0.0
        self._tiles = Tiles()

    @property
    def has_room(self) -> bool:
        return not self._pictures and len(self._under_way) < PICTURES_UNDER_WAY_MAX

    def show(self, picture: np.ndarray) -> None:
        self._pictures.append(picture)
        self._loop.call_soon_threadsafe(self._news.set)

    def tell(self, message: msgspec.Struct) -> None:
        self._words.append(msgspec.json.encode(message))
        self._loop.call_soon_threadsafe(self._news.set)

    async def serve(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            sending = tasks.create_task(self._send())
            with suppress(ConnectionClosed):
                complaint = await self._listen()
                await self.connection.close(CloseCode.POLICY_VIOLATION, complaint)
            sending.cancel()

    async def _listen(self) -> str:
        """Until the page breaks a rule, which it names."""
        second = count = 0
        while True:
            data, now_ns = await self.connection.recv(), time.monotonic_ns()
            second, count = now_ns // 10**9, count + 1 if now_ns // 10**9 == second else 1
            if count > MESSAGES_PER_SECOND_MAX or len(self.unread) >= _UNREAD_MAX:
                return "too many messages"
            try:
                said = wire.decode(data)
            except (ValueError, RecursionError):
                return "a malformed message"
            if not isinstance(said, wire.Drawn):
                self.unread.append((said, now_ns))
                self._wake()
            elif self._under_way:
                self._trip_s += (time.monotonic() - self._under_way.popleft() - self._trip_s) / 4
                self._news.set()

    async def _send(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                self._news.clear()
                while self._words:
                    await self.connection.send(self._words.popleft(), text=True)
                if (wait_s := self._wait_s()) <= 0:
                    await self._send_picture()
                    continue
                with suppress(TimeoutError):
                    async with asyncio.timeout(None if wait_s == math.inf else wait_s):
                        await self._news.wait()

    def _wait_s(self) -> float:
        if self._pictures and len(self._under_way) < PICTURES_UNDER_WAY_MAX:
            return 0
        # Sharpening takes only an idle link, so it always leaves room for a new picture.
        return math.inf if self._under_way else self._tiles.due_s - time.monotonic()

    async def _send_picture(self) -> None:
        now_s, is_slow = time.monotonic(), self._trip_s > _SLOW_S
        self._under_way.append(now_s)
        picture = self._pictures.popleft() if self._pictures else None
        if message := await asyncio.to_thread(self._tiles.message, picture, now_s, is_slow):
            await self.connection.send(message)
        elif self._under_way:
            self._under_way.pop()
