"""The world's boxes, circles and sprites on the GPU.

Columns are uploaded as they come, in the kernel's row order, into one storage buffer. A list of
rows in drawing order makes one draw of them all, and is rebuilt only when ids or layers change.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.messages.errors import ContentError
from tickwork.services.render import ordering, styles
from tickwork.services.render.canvas import Draw, Program, Table, wgsl
from tickwork.services.render.gpu import Buffer, Gpu, Instances
from tickwork.services.render.images import Images
from tickwork.services.render.latest import Latest
from tickwork.services.render.playback import Columns, Moment, Views
from tickwork.services.render.shaders import Shaders

# Each view is named after its component, and they are in the order of the kinds in entities.wgsl.
KINDS = ("Box", "Circle", "Sprite")
# The last kind is no component. scatter.py makes its view.
PLACEMENT = "tw:placement"
_DRAWN = (*KINDS, PLACEMENT)
VIEWS = {kind: ["Pos", kind] for kind in KINDS} | styles.VIEWS
_PLAIN, SHADED = (
    Program(wgsl("entities.wgsl") + wgsl(file), ("uint32",), ("storage", "uniform", "storage"))
    for file in ("entities_plain.wgsl", "entities_shaded.wgsl")
)

# Two slots for each of x, y and angle, one for the colour, four for the form and one for the style.
_SLOTS = 12
_COLOR_SLOT, _FORM_SLOT, _STYLE_SLOT = 6, 7, 11
_NO_ROWS = np.empty(0, np.int16)


class _Sorted(NamedTuple):
    order: ordering.Order
    # These are for the rows of all kinds, end to end. With one material, there is no list of them.
    instances: np.ndarray
    materials: np.ndarray | None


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
    def __init__(self, gpu: Gpu, images: Images, shaders: Shaders, y_sorted: list[int]) -> None:
        self._gpu, self._shaders, self._y_sorted = gpu, shaders, sorted(set(y_sorted))
        self._images, self._lease = images, images.lease()
        self._styles = styles.Styles(gpu)
        self._aligned = {kind: Latest(_aligned_poses) for kind in _DRAWN}
        self._style_rows = {kind: Latest(styles.records_of) for kind in _DRAWN}
        self._image_columns = Latest(self._find_images)
        self._sort, self._write = Latest(self._sort_by_layer), Latest(self._write_order)
        self._allocate([0] * len(_DRAWN))
        self._layers = _NO_ROWS
        # Where each stretch of one material starts among `instances`, and how each is drawn.
        self._runs: tuple[list[int], list[int]] = [0], [0]
        self._programs: list[Program] = []
        self.instances = Instances(gpu)
        # `Starts` in entities.wgsl, for each kind.
        self._starts = np.zeros((len(_DRAWN), 3, 4), np.uint32)
        self._starts_on_gpu = Table(gpu, "UNIFORM")

    @property
    def count(self) -> int:
        return self.instances.count

    def update(self, moment: Moment) -> None:
        views = [moment.views.get(kind, {"id": _NO_ROWS}) for kind in _DRAWN]
        counts = [len(view["id"]) for view in views]
        if any(count > slots.capacity for count, slots in zip(counts, self._slots, strict=True)):
            self._allocate(counts)
        self._styles.update(moment)
        for index, count in enumerate(counts):
            if count:
                self._upload(index, moment)
        if not counts[KINDS.index("Sprite")]:
            self._image_columns(_NO_ROWS, _NO_ROWS, (), 0)  # lets go of the images
        self._starts_on_gpu.write(self._starts)
        materials = self._styles.materials
        sort = self._sort(
            *(view["id"] for view in views),
            *(
                view.get(f"{kind}.layer", _NO_ROWS)
                for kind, view in zip(_DRAWN, views, strict=True)
            ),
            *((materials, self._styles.index) if len(materials.kinds) > 1 else (None, None)),
        )
        placed = moment.views, moment.names, self._images.revision
        self._write(sort, *(placed if self._y_sorted else (None, (), 0)))
        self._programs = [
            (each.shader and self._shaders.get(each.shader, SHADED)) or _PLAIN
            for each in materials.kinds
        ]

    def count_below(self, layer: int) -> int:
        """How many of `instances` are drawn before that layer."""
        if abs(layer) >= 2**15:
            return self.count if layer > 0 else 0
        return int(self._layers.searchsorted(np.int16(layer)))

    def draws(self, start: int, end: int) -> Iterator[Draw]:
        resources = self.buffer, self._starts_on_gpu.buffer, self._styles.table.buffer
        starts, materials = self._runs
        run = bisect_right(starts, start)
        while start < end:
            material, stop = materials[run - 1], min([*starts[run : run + 1], end])
            blend = self._styles.materials.kinds[material].blend
            yield Draw(self._programs[material], resources, self.instances, start, stop, 0, blend)
            start, run = stop, run + 1

    def _allocate(self, counts: list[int]) -> None:
        rows_max = self._gpu.device.limits["max-storage-buffer-binding-size"] // (4 * _SLOTS)
        if sum(counts) > rows_max:
            raise ContentError(
                f"render: there are {sum(counts)} boxes, circles and sprites, and this graphics "
                f"adapter holds {rows_max}. Draw fewer."
            )
        spare = (rows_max - sum(counts)) // len(_DRAWN)
        capacities = [count + min(count // 2 + 256, spare) for count in counts]
        size = 4 * _SLOTS * sum(capacities)
        self.buffer = self._gpu.device.create_buffer(size=size, usage="STORAGE|COPY_DST")
        self._slots = [
            _Slots(self._gpu, self.buffer, _SLOTS * sum(capacities[:index]), capacity)
            for index, capacity in enumerate(capacities)
        ]

    def _upload(self, index: int, moment: Moment) -> None:
        kind, slots, starts = _DRAWN[index], self._slots[index], self._starts[index]
        view = moment.views[kind]
        before = self._aligned[kind](kind, view, moment.before.get(kind, view))
        for axis, (name, old) in enumerate(before.items()):
            starts[:2, axis] = slots.put_pair(2 * axis, view[name], old)
        starts[0, 3] = slots.put(_COLOR_SLOT, view[f"{kind}.color"])
        records = self._records(kind, view["id"])
        starts[1, 3] = 0 if records is None else slots.put(_STYLE_SLOT, records)
        for place, column in self._form(kind, view, moment.names).items():
            starts[2, place] = slots.put(_FORM_SLOT + place, column)

    def _form(self, kind: str, view: Columns, names: Sequence[str]) -> dict[int, np.ndarray]:
        if kind == "Box":
            return {0: view["Box.width"], 1: view["Box.height"]}
        if kind == "Circle":
            return {0: view["Circle.radius"]}
        if kind == PLACEMENT:
            fields = enumerate(("width", "height", "corner", "size"))
            return {place: view[f"{kind}.{name}"] for place, name in fields}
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

    def _records(self, kind: str, ids: np.ndarray) -> np.ndarray | None:
        return self._style_rows[kind](ids, self._styles.index)

    def _sort_by_layer(self, *given: Any) -> _Sorted:
        """Takes each kind's ids, each kind's layers, and what tells their materials."""
        ids, layers, (known, _) = given[: len(_DRAWN)], given[len(_DRAWN) : -2], given[-2:]
        materials = None
        if known is not None:
            records: Any = list(map(self._records, _DRAWN, ids))
            materials = known.indices.take(np.concatenate(records))
        order = ordering.by_layer(
            np.concatenate(ids), np.concatenate(layers), materials, self._y_sorted
        )
        rows = [np.arange(len(each), dtype=np.uint32) | kind << 30 for kind, each in enumerate(ids)]
        return _Sorted(order, np.concatenate(rows), materials)

    def _write_order(
        self, sort: _Sorted, views: Views | None, names: Sequence[str], _revision: int
    ) -> None:
        rows, self._layers = sort.order
        if views is not None and len(rows):
            kinds = [kind for kind in _DRAWN if len(views.get(kind, {}).get("id", ()))]
            with np.errstate(all="ignore"):
                depths = np.concatenate([self._bottoms(kind, views[kind], names) for kind in kinds])
            rows = ordering.by_depth(sort.order, depths, self._y_sorted)
        self.instances.write(sort.instances.take(rows))
        self._runs = [0], [0]
        if sort.materials is not None and len(rows):
            self._runs = ordering.runs(sort.materials.take(rows))

    def _bottoms(self, kind: str, view: Columns, names: Sequence[str]) -> np.ndarray:
        """Each row's lower edge, as if it were not turned, plus its style's `depth`."""
        form = self._form(kind, view, names)
        heights = form[1] if kind in ("Box", PLACEMENT) else form[0] * 2
        if kind == "Sprite":
            heights = form[0] * (form[3] >> 16).astype(np.float32)
        share, depth = self._styles.below_pos(self._records(kind, view["id"]))
        bottoms: np.ndarray = view["Pos.y"] + np.abs(heights) * share + depth
        return bottoms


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
