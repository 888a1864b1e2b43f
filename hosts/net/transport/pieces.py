"""Unreliable messages that are too long for one packet."""

from tickwork.hosts.net.transport.frames import PIECE, carrying
from tickwork.hosts.net.transport.limits import PIECE_BYTES, SECOND

# One more drops the oldest, which has most likely lost a piece.
UNFINISHED_MAX = 8
# Far less than it takes for message numbers to come round again.
UNFINISHED_NS_MAX = 2 * SECOND


class Pieces:
    def __init__(self, received_bytes_max: int) -> None:
        self._count_max = -(-received_bytes_max // PIECE_BYTES)
        self._number = 0
        self._unfinished: dict[tuple[int, int], tuple[int, dict[int, bytes]]] = {}

    def split(self, message: bytes) -> list[bytes]:
        self._number = self._number + 1 & 0xFFFF
        starts = range(0, len(message), PIECE_BYTES)
        return [
            carrying(PIECE, message[at : at + PIECE_BYTES], self._number, index, len(starts))
            for index, at in enumerate(starts)
        ]

    def join(self, numbers: list[int], data: bytes, now: int) -> bytes | None:
        """The message, if this piece was the last that it lacked."""
        number, index, count = numbers
        if not index < count <= self._count_max or len(data) > PIECE_BYTES:
            return None
        key = number, count
        if key not in self._unfinished or now - self._unfinished[key][0] > UNFINISHED_NS_MAX:
            if len(self._unfinished) >= UNFINISHED_MAX:
                del self._unfinished[next(iter(self._unfinished))]
            self._unfinished[key] = now, {}
        pieces = self._unfinished[key][1]
        pieces[index] = data
        if len(pieces) < count:
            return None
        del self._unfinished[key]
        return b"".join([pieces[index] for index in range(count)])
