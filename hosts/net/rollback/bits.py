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

    def __init__(self) -> None:
        # The spread is about four times the usual size of a miss.
        self._last = self._spread = 0

    def write(self, writer: Writer, value: int) -> None:
        miss = value - self._forecast()
        folded = 2 * miss if miss >= 0 else -2 * miss - 1
        writer.golomb(folded, (self._spread >> 3).bit_length())
        self._note(value, folded)

    def read(self, reader: Reader) -> int:
        folded = reader.golomb((self._spread >> 3).bit_length())
        value = self._forecast() + (folded >> 1 ^ -(folded & 1))
        if abs(value) > NUMBER_MAX:
            raise ProtocolError("a tick's orders have a number that is too large")
        self._note(value, folded)
        return value

    def _note(self, value: int, folded: int) -> None:
        # One leap must not make the next few dozen numbers long.
        self._spread = (3 * self._spread >> 2) + min(folded, 2 * self._spread + 16)
        self._learn(value)
        self._last = value

    def _forecast(self) -> int:
        return self._last

    def _learn(self, value: int) -> None:
        """It is expected to stay as it is."""


class Coasting(Channel):
    """It is expected to move as it last did."""

    def __init__(self) -> None:
        super().__init__()
        # By how much its last step differed from the one before.
        self._step = self.swerve = 0

    def _forecast(self) -> int:
        return self._last + self._step

    def _learn(self, value: int) -> None:
        step = value - self._last
        self._step, self.swerve = step, step - self._step


class Towed(Coasting):
    """It is also expected to swerve in proportion to `leader`, which is sent just before it."""

    def __init__(self, leader: Coasting) -> None:
        super().__init__()
        # The fading sums of a least-squares fit of that proportion.
        self._leader, self._product, self._square, self._count = leader, 0, 0, 0

    def _forecast(self) -> int:
        pull = self._product * self._leader.swerve // (self._square or 1)
        return super()._forecast() + min(max(pull, -NUMBER_MAX), NUMBER_MAX)

    def _learn(self, value: int) -> None:
        super()._learn(value)
        self._count += 1
        if self._count > 2:  # the first two swerves only say where it began
            lead = self._leader.swerve
            self._product += self.swerve * lead - (self._product >> 3)
            self._square += lead * lead - (self._square >> 3)
