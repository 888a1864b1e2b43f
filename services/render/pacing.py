"""When the next picture may be drawn."""


def picture_rate(refresh_hz: float, cap: int | None, vsync: bool) -> float:
    """Pictures a second, at most."""
    if cap is None:
        return refresh_hz
    return min(cap, refresh_hz) if vsync else cap


class Pacer:
    """Deals out one slot for each picture, at the rate that it is given.

    A picture shows the time of its slot, not the time at which we happened to wake, so motion is
    even. With `rests`, for a GPU that is really the CPU, drawing takes at most half of the time.
    """

    def __init__(self, rests: bool) -> None:
        self._rests = rests
        self._slot_ns = 0
        self._rested_ns = 0

    @property
    def due_ns(self) -> int:
        return max(self._slot_ns, self._rested_ns)

    def take_slot(self, now_ns: int, rate_hz: float) -> int:
        """The time that the picture drawn now should show."""
        period_ns = int(1e9 / rate_hz)
        late_ns = now_ns - self._slot_ns
        if late_ns > period_ns:
            self._slot_ns = now_ns
        elif late_ns > period_ns // 2:
            # A display slower than it claims (59.94 Hz for 60) holds us back a little more each
            # time. Give way gradually, before a whole slot is lost.
            self._slot_ns += (late_ns - period_ns // 2) // 16
        shown_ns = self._slot_ns
        self._slot_ns += period_ns
        return shown_ns

    def drew(self, began_ns: int, ended_ns: int) -> None:
        if self._rests:
            self._rested_ns = ended_ns + (ended_ns - began_ns)
