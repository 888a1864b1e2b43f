"""Whole numbers in as few bits as their recent past allows."""

from tickwork.messages.errors import ProtocolError

# No channel holds a number this large, so a peer cannot make one grow without end.
NUMBER_MAX = 2**40
_WIDTH_MAX = 48


class Writer:
    def __init__(self) -> None:
        self._parts: list[str] = []

    def fixed(self, value: int, width: int) -> None:
        self._parts.append(f"{value:0{width}b}")

    def golomb(self, value: int, order: int) -> None:
        """An exponential Golomb code: `order` + 1 bits, and two more for each doubling."""
        value += 1 << order
        self.fixed(value, 2 * value.bit_length() - order - 1)

    def finish(self) -> bytes:
        bits = "".join(self._parts)
        return (int(bits, 2) << -len(bits) % 8).to_bytes((len(bits) + 7) // 8)


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0
        self._bits = f"{int.from_bytes(data):0{8 * len(data)}b}"

    def fixed(self, width: int) -> int:
        start, self._at = self._at, self._at + width
        if self._at > len(self._bits):
            raise ProtocolError("a tick's orders are cut short")
        return int(self._bits[start : self._at], 2)

    def golomb(self, order: int) -> int:
        first = self._bits.find("1", self._at, self._at + _WIDTH_MAX)
        if first < 0:
            raise ProtocolError("a tick's orders have a number that does not end")
        return self.fixed(2 * (first - self._at) + order + 1) - (1 << order)

    def rest(self) -> bytes:
        return self._data[(self._at + 7) // 8 :]


class Channel:
    """One quantity, sent as its distance from a forecast that both ends make alike."""

    __slots__ = ("_coasts", "_last", "_spread", "_step")

    def __init__(self, coasts: bool = False) -> None:
        """One that `coasts` is expected to move as it last did, and any other to stay."""
        self._coasts = coasts
        # The spread is about four times the usual size of a miss.
        self._last = self._step = self._spread = 0

    def write(self, writer: Writer, value: int) -> None:
        miss = value - self._last - self._step
        folded = 2 * miss if miss >= 0 else -2 * miss - 1
        writer.golomb(folded, (self._spread >> 3).bit_length())
        self._learn(value, folded)

    def read(self, reader: Reader) -> int:
        folded = reader.golomb((self._spread >> 3).bit_length())
        value = self._last + self._step + (folded >> 1 ^ -(folded & 1))
        if abs(value) > NUMBER_MAX:
            raise ProtocolError("a tick's orders have a number that is too large")
        self._learn(value, folded)
        return value

    def _learn(self, value: int, folded: int) -> None:
        self._step, self._last = (value - self._last) * self._coasts, value
        # One leap must not make the next few dozen numbers long.
        self._spread = (3 * self._spread >> 2) + min(folded, 2 * self._spread + 16)
