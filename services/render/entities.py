"""The world's boxes, circles and sprites on the GPU.

Columns are uploaded as they come, in the kernel's row order, into one storage buffer. A list of
rows in drawing order makes one draw of them all, and is rebuilt only when ids or layers change.
"""

from collections.abc import Callable, Sequence
from operator import is_
from typing import Any, Generic, TypeVar

import numpy as np

from tickwork.messages.errors import ContentError
from tickwork.services.render.canvas import Draw, Program, wgsl
from tickwork.services.render.gpu import Buffer, Gpu, Instances
from tickwork.services.render.images import Images
from tickwork.services.render.playback import Columns, Moment

# Each view is named after its component, and they are in the order of the kinds in entities.wgsl.
KINDS = ("Box", "Circle", "Sprite")
VIEWS = {kind: ["Pos", kind] for kind in KINDS}
_PROGRAM = Program(wgsl("entities.wgsl"), ("uint32",), ("storage", "uniform"))

# Two slots for each of x, y and angle, one for the colour, and four for the form.
_SLOTS = 11
_COLOR_SLOT, _FORM_SLOT = 6, 7

T = TypeVar("T")


class _Latest(Generic[T]):
    """Calls `function` again only when an argument is another object than last time."""

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._last: tuple[tuple[Any, ...], T] | None = None

    def __call__(self, *arguments: Any) -> T:
        if self._last is None or not _same(arguments, self._last[0]):
            self._last = arguments, self._function(*arguments)
        return self._last[1]


class _Slots:
    """One view's part of the storage buffer: `_SLOTS` columns of `capacity` words."""

    def __init__(self, gpu: Gpu, buffer: Buffer, start: int, capacity: int) -> None:
        self._gpu = gpu
        self._buffer = buffer
        self._start = start
        self.capacity = capacity
        self._held: list[np.ndarray | None] = [None] * _SLOTS

    def put(self, slot: int, column: np.ndarray) -> int:
        """The word at which `column` starts, once it is in `slot`."""
        start = self._start + slot * self.capacity
        if self._held[slot] is not column:
            self._gpu.queue.write_buffer(self._buffer, 4 * start, np.ascontiguousarray(column))
            self._held[slot] = column
        return start

    def put_pair(self, slot: int, now: np.ndarray, before: np.ndarray) -> tuple[int, int]:
        """The two slots from `slot` take turns, so last frame's column is not uploaded again."""
        first, second = slot, slot + 1
        if self._held[second] is now or (self._held[first] is before and before is not now):
            first, second = second, first
        start = self.put(first, now)
        return start, start if before is now else self.put(second, before)


class Entities:
    def __init__(self, gpu: Gpu, images: Images) -> None:
        self._gpu = gpu
        self._images, self._lease = images, images.lease()
        self._starts = Instances(gpu, "UNIFORM")
        self._aligned = {kind: _Latest(_aligned_poses) for kind in KINDS}
        self._image_columns = _Latest(self._find_images)
        self._sort = _Latest(self._write_order)
        self._allocate([0] * len(KINDS))
        self._layers = np.empty(0, np.int16)
        self._counts_below: dict[int, int] = {}
        self.instances = Instances(gpu)
        # `Starts` in entities.wgsl, for each kind.
        self.starts = np.zeros((len(KINDS), 3, 4), np.uint32)

    def update(self, moment: Moment) -> None:
        views = [moment.views.get(kind, {}) for kind in KINDS]
        counts = [len(view.get("id", ())) for view in views]
        if any(count > slots.capacity for count, slots in zip(counts, self._slots, strict=True)):
            self._allocate(counts)
        for index, count in enumerate(counts):
            if count:
                self._upload(index, moment)
        self._sort(
            *(view.get("id") for view in views),
            *(view.get(f"{kind}.layer") for kind, view in zip(KINDS, views, strict=True)),
        )
        self._starts.write(self.starts)

    @property
    def count(self) -> int:
        return self.instances.count

    def draws(self, start: int, end: int) -> list[Draw]:
        return [Draw(_PROGRAM, (self.buffer, self._starts.buffer), self.instances, start, end)]

    def count_below(self, layer: int) -> int:
        """How many of `instances` are drawn before that layer."""
        if layer not in self._counts_below:
            self._counts_below[layer] = int(np.count_nonzero(self._layers < layer))
        return self._counts_below[layer]

    def _allocate(self, counts: list[int]) -> None:
        rows_max = self._gpu.device.limits["max-storage-buffer-binding-size"] // (4 * _SLOTS)
        if sum(counts) > rows_max:
            raise ContentError(
                f"render: there are {sum(counts)} boxes, circles and sprites, and this graphics "
                f"adapter holds {rows_max}. Draw fewer."
            )
        spare = (rows_max - sum(counts)) // len(KINDS)
        capacities = [count + min(count // 2 + 256, spare) for count in counts]
        size = 4 * _SLOTS * sum(capacities)
        self.buffer = self._gpu.device.create_buffer(size=size, usage="STORAGE|COPY_DST")
        self._slots = [
            _Slots(self._gpu, self.buffer, _SLOTS * sum(capacities[:index]), capacity)
            for index, capacity in enumerate(capacities)
        ]

    def _upload(self, index: int, moment: Moment) -> None:
        kind, slots, starts = KINDS[index], self._slots[index], self.starts[index]
        view = moment.views[kind]
        before = self._aligned[kind](kind, view, moment.before.get(kind, view))
        for axis, (name, old) in enumerate(before.items()):
            starts[:2, axis] = slots.put_pair(2 * axis, view[name], old)
        starts[0, 3] = slots.put(_COLOR_SLOT, view[f"{kind}.color"])
        for place, column in self._form(kind, view, moment.names).items():
            starts[2, place] = slots.put(_FORM_SLOT + place, column)

    def _form(self, kind: str, view: Columns, names: Sequence[str]) -> dict[int, np.ndarray]:
        if kind == "Box":
            return {0: view["Box.width"], 1: view["Box.height"]}
        if kind == "Circle":
            return {0: view["Circle.radius"]}
        corners, sizes = self._image_columns(
            view["Sprite.image"], view["Sprite.flip_x"], names, self._images.revision
        )
        return {0: view["Sprite.scale"], 2: corners, 3: sizes}

    def _find_images(
        self, images: np.ndarray, flips: np.ndarray, names: Sequence[str], _revision: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each sprite's corner in the atlas, with its flip in the top bit, and its size."""
        indices = np.minimum(images, len(names)).astype(np.intp)
        regions = np.full((len(names) + 1, 4), self._images.placeholder, np.uint16)
        used = np.flatnonzero(np.bincount(indices)[: len(names)]).tolist()
        held = self._lease.hold([names[index] for index in used])
        for index in used:
            regions[index] = held[names[index]]
        corners, sizes = regions.view(np.uint32).T
        return corners.take(indices) | flips.astype(np.uint32) << 31, sizes.take(indices)

    def _write_order(self, *columns: np.ndarray | None) -> None:
        """Takes each kind's ids, then each kind's layers. Rows move, so ties go by id."""
        ids, layers = (
            [np.empty(0, np.int16) if column is None else column for column in half]
            for half in (columns[: len(KINDS)], columns[len(KINDS) :])
        )
        rows = [np.arange(len(each), dtype=np.uint32) | kind << 30 for kind, each in enumerate(ids)]
        # Stable sorts are the fast ones here: ids come nearly in order, and layers sort by radix.
        order = np.concatenate(ids).argsort(kind="stable")
        layer = self._layers = np.concatenate(layers)
        self._counts_below.clear()
        if len(layer) and layer.min() != layer.max():
            order = order.take(layer.take(order).argsort(kind="stable"))
        self.instances.write(np.concatenate(rows).take(order))


def _same(these: Sequence[object], those: Sequence[object]) -> bool:
    return all(map(is_, these, those))


def _aligned_poses(kind: str, view: Columns, before: Columns) -> Columns:
    """The pose columns of `before` in the rows of `view`. A newcomer was where it is."""
    names = ["Pos.x", "Pos.y"] if kind == "Circle" else ["Pos.x", "Pos.y", f"{kind}.angle"]
    ids, old_ids = view["id"], before["id"]
    if ids is old_ids:
        return {name: before[name] for name in names}
    # Most rows keep their entity from one frame to the next, so only the others are searched.
    shared = min(len(ids), len(old_ids))
    changed = np.flatnonzero(ids[:shared] != old_ids[:shared])
    rows = np.concatenate((changed, np.arange(shared, len(ids))))
    old_rows = np.concatenate((changed, np.arange(shared, len(old_ids))))
    _, found, old_found = np.intersect1d(
        ids[rows], old_ids[old_rows], assume_unique=True, return_indices=True
    )
    poses = {}
    for name in names:
        pose = poses[name] = np.empty_like(view[name])
        pose[:shared] = before[name][:shared]
        pose[rows] = view[name][rows]
        pose[rows[found]] = before[name][old_rows[old_found]]
    return poses
