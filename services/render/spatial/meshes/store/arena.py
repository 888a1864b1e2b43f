"""A buffer whose rows are lent out in runs."""

import numpy as np

from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.submitting import submit

# Every adapter can bind this.
BYTES_MAX = 128 * 2**20


class Arena:
    """It is `studio.resources[name]`, and grows and shrinks with its last run."""

    def __init__(self, studio: Studio, name: str, row_bytes: int, usage: str = "STORAGE") -> None:
        self._studio, self._name, self._row_bytes = studio, name, row_bytes
        self._usage = f"{usage}|COPY_SRC"
        self.rows_max = BYTES_MAX // row_bytes
        # Each run's end, by its start.
        self._runs: dict[int, int] = {}
        studio.resources[name] = studio.buffer(row_bytes, self._usage)

    def has_room(self, rows: int) -> bool:
        return self._first_gap(rows) + rows <= self.rows_max

    def add(self, rows: np.ndarray) -> int:
        """Where they begin."""
        start = self._first_gap(length := max(len(rows), 1))
        self._runs[start] = start + length
        self._fit()
        if len(rows):
            buffer = self._studio.resources[self._name]
            self._studio.queue.write_buffer(buffer, start * self._row_bytes, rows.view(np.uint8))
        return start

    def remove(self, start: int) -> None:
        del self._runs[start]
        self._fit()

    def _first_gap(self, rows: int) -> int:
        free = 0
        for start, end in sorted(self._runs.items()):
            if start - free >= rows:
                break
            free = end
        return free

    def _fit(self) -> None:
        studio, rows = self._studio, max(self._runs.values(), default=1)
        old = studio.resources[self._name]
        if rows <= old.size // self._row_bytes <= 3 * rows:
            return
        size = min(rows * 3 // 2, self.rows_max) * self._row_bytes
        new = studio.resources[self._name] = studio.buffer(size, self._usage)
        encoder = studio.device.create_command_encoder()
        encoder.copy_buffer_to_buffer(old, 0, new, 0, min(old.size, size))
        submit(studio.gpu, encoder, studio.beat)
