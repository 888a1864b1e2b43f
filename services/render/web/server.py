"""The web server, on a thread of its own: the page, its tab and its sound."""

import asyncio
import logging
import socket
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from http import HTTPStatus
from itertools import count
from pathlib import Path

import zmq
import zmq.asyncio
from websockets import ConnectionClosed, Request, Response
from websockets.asyncio.server import ServerConnection, broadcast, serve

from tickwork.messages import local
from tickwork.messages.system.waking import Bell
from tickwork.services.render.web.door import Door
from tickwork.services.render.web.tab import MESSAGE_BYTES_MAX, Tab

# The code that closes a page whose place another has taken.
TAKEN_OVER = 4000
_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = "This is not the address of a game. Open the one that `tickwork run` printed.\n"
_RETRY_S = 0.05
# Of sound that the system has yet to send, in bytes: about a tenth of a second.
_SOUND_BUFFER = 16_384


class Server:
    def __init__(self, door: Door, listening: socket.socket | None, sound_address: str) -> None:
        # The newest page to have connected, while it lasts.
        self.tab: Tab | None = None
        self._door, self._sound_address = door, sound_address
        self._ear: ServerConnection | None = None
        self._files = {file.name: file.read_text("utf-8") for file in _PAGE.iterdir()}
        self._bell = Bell()
        self.wakes, self._wake = self._bell.file, self._bell.ring
        self._stopping: Future[None] = Future()
        self._thread = threading.Thread(target=self._loop, args=[listening], daemon=True)
        self._thread.start()

    def check(self) -> None:
        """Called on each wake, which it takes back."""
        if not self._thread.is_alive():
            raise RuntimeError("the web server has stopped")
        self._bell.quiet()

    def close(self) -> None:
        self._stopping.set_result(None)
        self._thread.join(1)
        if not self._thread.is_alive():
            self._bell.close()

    def _loop(self, listening: socket.socket | None) -> None:
        # ZeroMQ cannot work with the kind of loop that Windows has by default.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._run(listening))

    async def _run(self, listening: socket.socket | None) -> None:
        async with asyncio.TaskGroup() as tasks:
            serving = tasks.create_task(self._serve(listening))
            await asyncio.wrap_future(self._stopping)
            serving.cancel()

    async def _serve(self, listening: socket.socket | None) -> None:
        # It would print a traceback for each caller that hangs up or does not speak HTTP.
        logging.getLogger("websockets.server").disabled = True
        async with serve(
            self._on_socket,
            sock=listening or await self._take_door_back(),
            process_request=self._on_request,
            compression=None,
            server_header=None,
            max_size=MESSAGE_BYTES_MAX,
            ping_interval=2,
            ping_timeout=8,
            close_timeout=0.5,
        ):
            await self._pass_sound_on()

    async def _take_door_back(self) -> socket.socket:
        """In a restart or a swap, the old renderer keeps it until this one has passed its trial."""
        for tries in count():
            try:
                return self._door.listen()
            except OSError as error:
                if tries == round(10 / _RETRY_S):
                    print(f"Waiting for port {self._door.port}: {error.strerror}", file=sys.stderr)
            await asyncio.sleep(_RETRY_S)
        raise AssertionError

    def _on_request(self, connection: ServerConnection, request: Request) -> Response | None:
        """None lets a socket open."""
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        name = self._door.resource(request.path, hosts, origins)
        if name in ("play", "sound") and origins:
            return None
        if name is None or (name := name or "index.html") not in self._files:
            return connection.respond(HTTPStatus.FORBIDDEN, _REFUSAL)
        if request.path.count("/") == 1:  # the page names its files from its own folder
            response = connection.respond(HTTPStatus.FOUND, "")
            response.headers["Location"] = f"{self._door.token}/"
            return response
        response = connection.respond(HTTPStatus.OK, self._files[name])
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = f"{_TYPES[Path(name).suffix]}; charset=utf-8"
        response.headers.update(_HEADERS)
        return response

    async def _on_socket(self, connection: ServerConnection) -> None:
        assert connection.request
        is_for_sound = connection.request.path.endswith("/sound")
        await (self._serve_ear(connection) if is_for_sound else self._serve_tab(connection))

    async def _serve_tab(self, connection: ServerConnection) -> None:
        before, tab = self.tab, Tab(connection, self._wake)
        self.tab = tab
        self._wake()
        leaving = [before.connection.close(TAKEN_OVER)] if before else []
        try:
            await asyncio.gather(tab.serve(), *leaving)
        finally:
            if self.tab is tab:
                self.tab = None
            self._wake()

    async def _serve_ear(self, connection: ServerConnection) -> None:
        """Sound has its own socket, so that it never waits behind a picture."""
        link = connection.transport.get_extra_info("socket")
        link.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOUND_BUFFER)
        before, self._ear = self._ear, connection
        if before:
            await before.close(TAKEN_OVER)
        with suppress(ConnectionClosed):
            await connection.recv()  # a page says nothing here, so anything ends it

    async def _pass_sound_on(self) -> None:
        with zmq.asyncio.Context() as context, context.socket(zmq.SUB) as mixer:
            mixer.linger, mixer.rcvhwm = 0, 32
            mixer.subscribe(b"")
            local.connect(mixer, self._sound_address)
            while True:
                block = await mixer.recv()
                # A link that is behind loses blocks, and so never gathers delay.
                if (ear := self._ear) and not ear.transport.get_write_buffer_size():
                    broadcast([ear], block)
