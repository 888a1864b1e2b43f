"""How long the GPU takes over each pass of a picture."""

from collections import Counter
from typing import Any

import numpy as np
from wgpu.backends import wgpu_native

from tickwork.services.render.encoders import Stamps
from tickwork.services.render.gpu import Gpu

_PASSES_MAX = 32


class Stopwatch:
    """Times one picture for each `start`, so a run that nobody measures pays nothing."""

    def __init__(self, gpu: Gpu) -> None:
        self._names: list[str] = []
        self._times_ms: dict[str, float] = {}
        self._can_time, self.is_started = "timestamp-query" in gpu.device.features, False
        if not self._can_time:
            return
        device, count = gpu.device, 2 * _PASSES_MAX
        self._stamps = device.create_query_set(type="timestamp", count=count)
        self._resolved = device.create_buffer(size=8 * count, usage="QUERY_RESOLVE|COPY_SRC")
        self._readable = device.create_buffer(size=8 * count, usage="MAP_READ|COPY_DST")
        # wgpu's Python layer does not say how long a stamp's unit is.
        self._unit_ms = wgpu_native.lib.wgpuQueueGetTimestampPeriod(gpu.queue._internal) / 1e6

    def start(self) -> None:
        self._names, self.is_started = [], self._can_time

    def stamps(self, name: str) -> Stamps | None:
        first = 2 * len(self._names)
        if not self.is_started or len(self._names) == _PASSES_MAX:
            return None
        self._names.append(name)
        return self._stamps, first, first + 1

    def stop(self, encoder: Any) -> None:
        if self.is_started:
            encoder.resolve_query_set(self._stamps, 0, 2 * len(self._names), self._resolved, 0)
            encoder.copy_buffer_to_buffer(self._resolved, 0, self._readable, 0, self._resolved.size)
        self.is_started = False

    def read(self) -> dict[str, float]:
        """Milliseconds by name, for the last picture that was timed. It waits for that one."""
        if self._names:
            self._readable.map_sync("READ")
            stamps = np.frombuffer(self._readable.read_mapped(), np.int64).tolist()
            self._readable.unmap()
            times: Counter[str] = Counter()
            # A pass may begin while the one before still runs. That time counts once.
            ended = stamps[0]
            for name, begin, end in zip(self._names, stamps[::2], stamps[1::2], strict=False):
                times[name] += max(end - max(begin, ended), 0)
                ended = max(ended, end)
            self._times_ms = {name: units * self._unit_ms for name, units in times.items()}
            self._names = []
        return self._times_ms
