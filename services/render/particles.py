"""The emitters' particles. The GPU is given runs of births, and works out each particle itself."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from tickwork.messages.drawing import Blend
from tickwork.messages.notices import Notices
from tickwork.services.render.births import LOOK, MOVE, Births
from tickwork.services.render.canvas import Draw, Program, wgsl
from tickwork.services.render.gpu import Buffer, Gpu, Instances
from tickwork.services.render.images import Images
from tickwork.services.render.playback import Moment

VIEWS = {"Emitter": ["Pos", "Emitter"]}
# The lengths of the two rings of particles.wgsl. The second outlasts the longest life.
MOVES_MAX, _TICKS_MAX = 2**20, 2**12
_PROGRAM = Program(wgsl("particles.wgsl"), (), ("uniform", "storage", "storage", "storage"))
_BLENDS: tuple[Blend, ...] = get_args(Blend)
# `Run` in particles.wgsl.
_RECORD = np.dtype(
    [
        *((name, "u4") for name in ("start", "count", "newest", "key", "seed", "end")),
        *((name, "f4") for name in ("age", "spacing", "phase", "moving_ticks", "life_max")),
        ("origin", "f4", 3),
        ("image", "u2", 4),
        ("look", "u4", len(LOOK)),
    ]
)


class _Ring:
    """A storage buffer in which row n lies at n modulo its length. It is a stub until written."""

    def __init__(self, gpu: Gpu, length: int, row_bytes: int) -> None:
        self._gpu, self._length, self._row_bytes = gpu, length, row_bytes
        self.buffer = self._make(1)

    def write(self, first: int, rows: np.ndarray) -> None:
        if self.buffer.size == self._row_bytes:
            self.buffer = self._make(self._length)
        first %= self._length
        for at, part in (first, rows[: self._length - first]), (0, rows[self._length - first :]):
            if len(part):
                self._gpu.queue.write_buffer(self.buffer, at * self._row_bytes, part)

    def _make(self, length: int) -> Buffer:
        size = length * self._row_bytes
        return self._gpu.device.create_buffer(size=size, usage="STORAGE|COPY_DST")


class _Trails:
    """Where the emitters that have moved were, on each of the last ticks."""

    def __init__(self, gpu: Gpu) -> None:
        self.moves, self.legs = _Ring(gpu, MOVES_MAX, MOVE.itemsize), _Ring(gpu, _TICKS_MAX, 16)
        self.written = 0

    def add(self, since: int, tick: int, moves: np.ndarray) -> None:
        if len(moves) and tick > since:
            ticks = min(tick - since, _TICKS_MAX)
            leg = np.array([self.written, len(moves), tick, tick - since]).astype("u4")
            self.legs.write(tick - ticks + 1, leg[None].repeat(ticks, axis=0))
            self.moves.write(self.written, moves)
            self.written += len(moves)


class Particles:
    def __init__(self, gpu: Gpu, images: Images, notices: Notices) -> None:
        self._gpu, self._images, self._lease = gpu, images, images.lease()
        self._births, self._notices = Births(notices), notices
        self._runs, self._totals = Instances(gpu, "STORAGE"), Instances(gpu, "UNIFORM")
        self._trails: _Trails | None = None
        self._last: tuple[Any, Any, tuple[int, ...]] = None, None, ()
        # In drawing order: the layer of entities that each goes over, and the draw.
        self.draws: list[tuple[int, Draw]] = []
        self.is_animated = False

    def clear(self) -> None:
        """Forget every particle, those of emitters that have gone among them."""
        self._births, self._last = Births(self._notices), (None, None, ())
        self.draws, self.is_animated = [], False
        self._lease.hold(())

    def update(self, moment: Moment) -> None:
        """Between ticks there is nothing to do, as the shader has the time from the scene."""
        view = moment.views.get("Emitter", {})
        if not len(view.get("id", ())) and not len(self._births) and not self.draws:
            return
        state = moment.era, moment.tick, moment.ticks, self._images.revision
        if view is self._last[0] and moment.names is self._last[1] and state == self._last[2]:
            return
        self._last = view, moment.names, state
        trails = self._trails = self._trails or _Trails(self._gpu)
        with np.errstate(all="ignore"):  # the shader leaves out whatever is not finite
            since, moves = self._births.advance(moment)
            runs, counts = self._births.showing(moment)
            records = _records(runs, counts, moment.tick)
        trails.add(since, moment.tick, moves)
        records["image"] = self._regions(runs["image"], moment.names)
        self._runs.write(records)
        self._totals.write(np.array([len(runs), moment.ticks, trails.written, 0]).astype("u4"))
        resources = self._totals.buffer, self._runs.buffer, trails.legs.buffer, trails.moves.buffer
        groups, firsts = np.unique(runs["group"], return_index=True)
        starts = [*records["start"][firsts].tolist(), int(counts.sum())]
        self.draws = [
            (group >> 2, Draw(_PROGRAM, resources, None, start, end, blend=_BLENDS[group & 3]))
            for group, start, end in zip(groups.tolist(), starts, starts[1:], strict=False)
        ]
        self.is_animated = bool(self.draws)

    def _regions(self, images: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """Each run's part of the atlas. A soft dot's is all ones."""
        indices = np.minimum(images, len(names))
        regions = np.full((len(names) + 1, 4), 0xFFFF, np.uint16)
        named = np.flatnonzero(np.bincount(indices)[: len(names)]).tolist()
        used = [index for index in named if names[index]]
        held = self._lease.hold([names[index] for index in used])
        for index in used:
            regions[index] = held[names[index]]
        return np.asarray(regions.take(indices, axis=0))


def _records(runs: np.ndarray, counts: np.ndarray, tick: int) -> np.ndarray:
    """Times count back from now, so 32 bits are as exact after a week as at the start."""
    records, newest = np.empty(len(runs), _RECORD), np.floor(runs["last"])
    records["start"], records["count"] = counts.cumsum() - counts, counts
    records["newest"], records["key"] = newest.astype("i8"), runs["id"]
    records["seed"] = 2 * runs["began"] + np.isinf(runs["rate"])
    records["end"], records["age"] = runs["end"], tick - runs["end"]
    records["spacing"], records["phase"] = 1 / runs["rate"], runs["last"] - newest
    records["moving_ticks"] = np.maximum(runs["end"] - runs["still_until"], 0)
    records["life_max"] = runs["life_ticks"]
    records["origin"], records["look"] = runs["origin"], runs["look"]
    return records
