"""What one instance of the compute service has been asked for, and which arrays it holds."""

from collections.abc import Mapping, Sequence

import numpy as np

from tickwork.hosts.switchboard.peers import Peer
from tickwork.messages import protocol
from tickwork.messages.compute import Job, Result, output_key
from tickwork.messages.errors import ProtocolError
from tickwork.messages.jobs import Piece, Task, arrays_of, reuse_freed_pages, task_of


class Line:
    def __init__(self, peer: Peer) -> None:
        reuse_freed_pages()
        self.peer = peer
        self._asked: dict[bytes, Task] = {}
        self._held: set[bytes] = set()
        self._pieces: dict[bytes, list[np.ndarray]] = {}
        # Its outputs that it still holds. The world names a buffer by its contents, but hands
        # back the very object, so that one is known again by its identity.
        self._outputs: dict[bytes, bytes] = {}
        self._output_keys: dict[int, bytes] = {}

    def want(self, jobs: Sequence[Job], results: Mapping[bytes, Result]) -> None:
        """Have it work on just these. Nothing is sent if it does already."""
        message, wanted = protocol.Jobs(), {}
        for job in jobs:
            task = self._asked.get(job.key)
            if task is None or task.due != job.due:
                message.tasks.append(task := task_of(job, self._output_keys))
            wanted[job.key] = task
            # Also for an old task, since an array may be dropped just as a task for it is sent.
            for key, data in arrays_of(task, job, results).items():
                if key not in self._held:
                    self._held.add(key)
                    message.arrays.append(Piece.of(key, data))
        message.cancelled = [key for key in self._asked if key not in wanted]
        self._asked = wanted
        if message.tasks or message.arrays or message.cancelled:
            self.peer.send(message)

    def hear(self, message: protocol.Results) -> list[Result]:
        for piece in message.arrays:
            self._pieces.setdefault(piece.key, []).append(piece.data)
        results = []
        for done in message.done:
            outputs = tuple(self._join(output_key(done.key, n)) for n in range(done.outputs))
            if self._asked.pop(done.key, None):
                results.append(Result(done.key, outputs, done.fault))
        for key in message.dropped:
            self._forget(key)
        return results

    def _join(self, key: bytes) -> bytes:
        pieces = self._pieces.pop(key, None)
        if pieces is None:
            raise ProtocolError("it finished a task without sending each of its outputs")
        data: object = pieces[0].base
        # An inline service's own bytes need no copy.
        if not (len(pieces) == 1 and type(data) is bytes and len(data) == pieces[0].nbytes):
            data = b"".join([piece.data for piece in pieces])
        self._forget(key)
        self._held.add(key)
        self._outputs[key], self._output_keys[id(data)] = data, key
        return data

    def _forget(self, key: bytes) -> None:
        self._held.discard(key)
        if key in self._outputs:
            self._output_keys.pop(id(self._outputs.pop(key)), None)
