"""A link's round trip, loss and rates. Its probes are also what keeps a quiet link alive."""

from collections import deque
from statistics import median_low

from tickwork.hosts.net.links import LinkStats
from tickwork.hosts.net.transport.frames import ECHO, PROBE, stamped
from tickwork.hosts.net.transport.limits import MILLISECOND, SECOND
from tickwork.hosts.net.transport.packets import Seal

# A stamp is 16 bits of 131 µs, which come round in 8.6 s.
STAMP_SHIFT = 17
STAMP_MASK = 0xFFFF
HELD_NS_MAX = SECOND
PROBE_EVERY_NS = 200 * MILLISECOND
# The first ones come faster, so that a match can start on a good estimate.
EARLY_PROBES = 8
EARLY_PROBE_EVERY_NS = 40 * MILLISECOND
READINGS = 16
SAMPLES = 5
JITTER_STEP_NS = 30 * MILLISECOND


class Meter:
    def __init__(self, stats: LinkStats) -> None:
        self._stats = stats
        self._probes = 0
        self._samples: deque[int] = deque(maxlen=SAMPLES)
        self._heard: tuple[int, int] | None = None
        self._readings: deque[tuple[int, int, int, int, int]] = deque(maxlen=READINGS)
        # From the first, a probe rides with other frames. At the second it goes alone.
        self.rides_at = 0
        self.goes_at = 0

    def probe(self, now: int, seal: Seal) -> bytes:
        self._probes += 1
        pause = PROBE_EVERY_NS if self._probes > EARLY_PROBES else EARLY_PROBE_EVERY_NS
        self.rides_at, self.goes_at = now + pause, now + pause * 3 // 2
        self._read(now, seal)
        frames = stamped(PROBE, now >> STAMP_SHIFT & STAMP_MASK)
        if self._heard is not None:
            (stamp, heard_at), self._heard = self._heard, None
            if now - heard_at < HELD_NS_MAX:
                frames += stamped(ECHO, stamp + (now - heard_at >> STAMP_SHIFT) & STAMP_MASK)
        return frames

    def hear_probe(self, stamp: int, now: int) -> None:
        self._heard = stamp, now

    def hear_echo(self, stamp: int, now: int) -> None:
        units = (now >> STAMP_SHIFT) - stamp & STAMP_MASK
        # Rounding, or a clock that runs fast, can put an instant trip just below zero.
        sample = 0 if units > STAMP_MASK - 8 else units << STAMP_SHIFT
        stats = self._stats
        self._samples.append(sample)
        # A process that stalls reads an echo late, which says nothing of the path.
        usual = median_low(self._samples)
        if len(self._samples) < SAMPLES:
            stats.round_trip_ns = usual
        else:
            stats.round_trip_ns += (usual - stats.round_trip_ns) // 4
        spread = min(abs(sample - stats.round_trip_ns), 2 * stats.jitter_ns + JITTER_STEP_NS)
        stats.jitter_ns += (spread - stats.jitter_ns) // 4

    def _read(self, now: int, seal: Seal) -> None:
        stats = self._stats
        reading = now, stats.sent_bytes, stats.received_bytes, seal.highest, seal.opened
        self._readings.append(reading)
        span, sent, received, numbered, opened = (
            new - old for new, old in zip(reading, self._readings[0], strict=True)
        )
        if span:
            stats.sent_per_second = sent * SECOND / span
            stats.received_per_second = received * SECOND / span
        if numbered:
            stats.loss = max(0.0, 1 - opened / numbered)
