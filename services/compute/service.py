"""The compute service: jobs in, results out as they come. The host says when each one lands."""

import weakref
from collections.abc import Sequence
from time import monotonic_ns
from typing import TYPE_CHECKING

from tickwork.messages import protocol, spans
from tickwork.messages.collector import import_for_good
from tickwork.messages.compute import Result, output_key
from tickwork.messages.jobs import PIECE_BYTES, Done, Piece, reuse_freed_pages
from tickwork.messages.protocol import HEARTBEAT_NS, Message, Results
from tickwork.messages.service import Host, Service
from tickwork.services.compute.worker import Worker

if TYPE_CHECKING:
    from tickwork.services.compute.running import Running


def _name_slice(span: spans.Span, _: object, worker: Worker, running: "Running") -> None:
    span.name, span.notes = running.task.kernel, {"due": running.task.due}


class Compute(Service):
    kind = "lockstep"

    def __init__(self) -> None:
        self._worker = Worker()
        self.wakes = self._worker.wakes
        self._reported_ns = 0
        self._is_inline = False
        # Also as the process exits, which must not free a kernel's memory under it.
        weakref.finalize(self, self._worker.close)

    def start(self, welcome: protocol.Welcome, host: Host) -> protocol.Subscription:
        self._is_inline = welcome.inline
        self._worker.clear()
        if not welcome.inline:  # a server's game may only ever draw with its kernels
            import_for_good(f"{__package__}.running")
            self._worker.warm_up()
            reuse_freed_pages()
        return protocol.Subscription()

    def trace(self) -> None:
        spans.probe(Worker, "advance", "", "compute", _name_slice)

    def handle(self, message: Message) -> Sequence[Message]:
        if type(message) is protocol.Jobs:
            arrays = {piece.key: piece.data for piece in message.arrays}
            self._worker.post(message.tasks, {**arrays}, message.cancelled)
            self._reported_ns = monotonic_ns()
        return ()

    def due_ns(self) -> int | None:
        if self._worker.has_news:
            return 0
        return self._reported_ns + HEARTBEAT_NS if self._worker.board.tasks else None

    def poll(self, now_ns: int) -> Sequence[Message]:
        self._reported_ns = now_ns
        if news := self._worker.take_news():
            return _messages(news, 2**62 if self._is_inline else PIECE_BYTES)
        return [Results()] if self._worker.take_progress() else ()

    def gauges(self) -> dict[str, float]:
        board = self._worker.board
        return {"jobs": len(board.tasks), "held MiB": round(board.held_bytes / 2**20, 1)}

    def close(self) -> None:
        self._worker.close()


def _messages(news: list[Result | bytes], piece_bytes: int) -> list[Results]:
    """As few as the limit allows. The host reads each one's pieces, then `done`, then `dropped`."""
    messages, size = [Results()], 0
    told: set[bytes] = set()
    for item in news:
        if isinstance(item, bytes):
            messages[-1].dropped.append(item)
            told.add(item)
            continue
        keys = [output_key(item.key, index) for index in range(len(item.outputs))]
        # A task that was cancelled and asked for again may have finished twice.
        if not told.isdisjoint(keys):
            messages, size, told = [*messages, Results()], 0, set()
        told.update(keys)
        for key, data in zip(keys, item.outputs, strict=True):
            for piece in _pieces(data, piece_bytes):
                if size and size + len(piece) > piece_bytes:
                    messages, size = [*messages, Results()], 0
                messages[-1].arrays.append(Piece.of(key, piece))
                size += len(piece)
        messages[-1].done.append(Done(item.key, len(item.outputs), item.fault))
    return messages


def _pieces(data: bytes, size: int) -> Sequence[bytes | memoryview]:
    if len(data) <= size:
        return [data]
    return [memoryview(data)[start : start + size] for start in range(0, len(data), size)]
