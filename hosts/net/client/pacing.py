"""A client's idea of which tick it should be on, from what the server says of its own clock."""

from collections import deque
from math import ceil, copysign

from tickwork.hosts.net.messages import Pace
from tickwork.hosts.net.modes import Match

# Orders should come this early, which leaves time to send a lost packet again.
MARGIN_TICKS = 1.5
# A spectator stays so far behind what it hears, which covers a lost packet or two.
TRAIL_TICKS = 6
_SAMPLES = 24
# The share of packets that the margin is reckoned from. The rest may use some of it up.
_QUANTILE = 0.8
# A smaller error is left alone, a larger one is closed by running this much faster or slower,
# and the largest by a jump.
_EASY_TICKS, _SLEW, _JUMP_TICKS = 0.5, 0.04, 4
# So many samples in a row that are far from the rest mean that the server or the route changed.
_STRAYS = 3


class Pacer:
    """Each sample is the server's clock less this one's, so no correction feeds back into it."""

    def __init__(self, match: Match) -> None:
        self._ticks_per_ns = match.rate / 10**9
        self._is_spectator = match.player is None
        self._lead = -TRAIL_TICKS if self._is_spectator else MARGIN_TICKS - match.delay_ticks
        self._samples: deque[float] = deque(maxlen=_SAMPLES)
        self._offset = self._goal = 0.0
        self._is_slewing = False
        # Times count from the first sample, so that floats keep their precision.
        self._origin_ns = self._slewed_ns = 0

    @property
    def is_set(self) -> bool:
        return bool(self._samples)

    def hear(self, pace: Pace, now_ns: int) -> None:
        if is_first := not self._samples:
            self._origin_ns = self._slewed_ns = now_ns
        if self._is_spectator:
            self._add(pace.sent_at - self._local(now_ns))
        else:
            sent_ms = now_ns // 10**6 - (now_ns // 10**6 - pace.echo_ms) % 2**16
            self._add(pace.came_at - self._local(sent_ms * 10**6))
        if is_first or abs(self._goal - self._offset) > _JUMP_TICKS:
            self._offset = self._goal

    def _add(self, sample: float) -> None:
        samples = self._samples
        samples.append(sample)
        usual, latest = sorted(samples)[len(samples) // 2], list(samples)[-_STRAYS:]
        if min(latest) > usual + _JUMP_TICKS or max(latest) < usual - _JUMP_TICKS:
            samples = self._samples = deque(latest, maxlen=_SAMPLES)
        # A slow packet gives a player a high sample, and a spectator a low one.
        ranked = sorted(samples, reverse=self._is_spectator)
        self._goal = ranked[int(_QUANTILE * (len(ranked) - 1))] + self._lead

    def _local(self, at_ns: int) -> float:
        return (at_ns - self._origin_ns) * self._ticks_per_ns

    def tick_at(self, now_ns: int) -> int:
        error, elapsed = self._goal - self._offset, now_ns - self._slewed_ns
        self._slewed_ns = now_ns
        if self._is_slewing or abs(error) > _EASY_TICKS:
            step = _SLEW * elapsed * self._ticks_per_ns
            self._is_slewing = abs(error) > step
            self._offset += copysign(min(step, abs(error)), error)
        return int((self._local(now_ns) + self._offset) // 1)

    def due_ns(self, tick: int) -> int:
        return self._origin_ns + ceil((tick - self._offset) / self._ticks_per_ns) + 1
