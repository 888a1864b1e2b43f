"""The world's grids, each as a map of one layer whose quads are made as they come into view."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, hypot
from typing import NamedTuple

import numpy as np

from tickwork.messages.drawing import WHITE
from tickwork.messages.grids import (
    CHUNK,
    GridForm,
    Piece,
    SentGrid,
    chunk_area,
    chunks_across,
    differing,
    unpack_chunk,
)
from tickwork.services.render.chunks import QUAD, QUADS_MAX, Area, Span
from tickwork.services.render.drawn_maps import Animations, DrawnLayer, DrawnMap, packed
from tickwork.services.render.images import Images
from tickwork.services.render.maps import HeldMap, Maps, names_in
from tickwork.services.render.panels import part_of
from tickwork.services.render.playback import Moment
from tickwork.services.render.quads import ranks

# As in tiles.wgsl.
_PLAIN, _WHOLE, _ANIMATED = 32, 64, 128
# The view moves on by this many cells at a time.
_STEP = 16


class _Looks:
    """A run of quads for each key, measured in cells. Each image, or part of one, has a number."""

    def __init__(self, looks: Mapping[int, Sequence[Piece]]) -> None:
        self.given = looks
        self.stills: dict[tuple[str, tuple[float, float, float, float] | None], int] = {}
        self._loops: list[list[tuple[tuple[int, int, int], int]]] = []
        keys = sorted(looks)
        self.quads = np.array([self._quad(each) for key in keys for each in looks[key]], QUAD)
        # One more, for the keys that show nothing.
        self.keys = np.array([*keys, 2**31], np.int64)
        self.counts = np.array([*(len(looks[key]) for key in keys), 0])
        self.starts = self.counts.cumsum() - self.counts
        self.animations = Animations(self._loops)
        near, size = self.quads["box"][:, :2], self.quads["box"][:, 2:]
        self.reach = ceil(max(-near.min(initial=0), (near + size).max(initial=1) - 1))

    def _quad(self, piece: Piece) -> tuple[object, ...]:
        numbers = [
            self.stills.setdefault((f.image, f.part), len(self.stills)) for f in piece.frames
        ]
        number, flags = (numbers[0], _WHOLE) if numbers else (0, _PLAIN)
        if len(numbers) > 1:
            number, flags = len(self._loops), _WHOLE | _ANIMATED
            frames = zip(numbers, piece.frames, strict=True)
            self._loops.append([((0, 0, image), frame.duration_ms) for image, frame in frames])
        return piece.box, 0, (piece.color, 0, number, piece.flips | flags | 255 << 8)


class GridQuads:
    """A chunk is unpacked when it is first seen, and again only if it has changed."""

    size_bytes = 0

    def __init__(self, grid: SentGrid) -> None:
        self.form, self.looks = grid.form, _Looks(grid.looks)
        self._cells = np.empty((grid.form.height, grid.form.width), np.int32)
        shape = chunks_across(grid.form.height), chunks_across(grid.form.width)
        self._chunks: Sequence[bytes] = ()
        self._is_unread = np.ones(shape, bool)
        # For each chunk, the revision in which it last changed.
        self._revision, self._changed = 0, np.zeros(shape, np.int64)

    def follow(self, grid: SentGrid) -> None:
        self._revision += 1
        if grid.looks is not self.looks.given or grid.form.cell_size != self.form.cell_size:
            self.looks, self._changed[...] = _Looks(grid.looks), self._revision
        changed = differing(self._chunks, grid.chunks)
        self._is_unread.flat[changed], self._changed.flat[changed] = True, self._revision
        self.form, self._chunks = grid.form, grid.chunks

    def span(self, area: Area) -> Span:
        """In cells, and then the revision of what lies there."""
        if not self.form.visible:
            return 0, 0, 0, 0, 0
        (left, right), (top, bottom) = (self._range(axis, *area[axis::2]) for axis in (0, 1))
        revision = self._changed[_in_chunks(left, top, right, bottom)].max(initial=0)
        return left, top, right, bottom, int(revision)

    def quads(self, span: Span) -> np.ndarray:
        left, top, right, bottom = span[:4]
        bottom = min(bottom, top + 2 * QUADS_MAX // max(right - left, 1) + 1)
        self._read(*_in_chunks(left, top, right, bottom))
        cells, looks = self._cells[top:bottom, left:right].ravel(), self.looks
        at = looks.keys.searchsorted(cells)
        counts = looks.counts[at] * (looks.keys[at] == cells)
        owners = np.arange(len(cells)).repeat(counts)
        quads: np.ndarray = looks.quads.take(looks.starts[at[owners]] + ranks(counts))
        row, column = np.divmod(owners, max(right - left, 1))
        box, (width, height) = quads["box"], self.form.cell_size
        for axis, (start, size) in enumerate(((column + left, width), (row + top, height))):
            near = start + box[:, axis].astype(np.float64)
            far = ((near + box[:, axis + 2]) * size).astype(np.float32)
            # From the rounded edges, so that neighbours meet.
            box[:, axis] = near * size
            box[:, axis + 2] = far - box[:, axis]
        return quads

    def _range(self, axis: int, low: float, high: float) -> tuple[int, int]:
        step, reach = self.form.cell_size[axis], self.looks.reach + 1
        first = floor((low / step - reach) / _STEP) * _STEP
        last = ceil((high / step + reach) / _STEP) * _STEP
        count = self._cells.shape[1 - axis]
        return min(max(first, 0), count), min(max(last, 0), count)

    def _read(self, rows: slice, columns: slice) -> None:
        for row, column in np.argwhere(self._is_unread[rows, columns]).tolist():
            index = (rows.start + row) * self._is_unread.shape[1] + columns.start + column
            unpack_chunk(self._chunks[index], self._cells[chunk_area(index, self.form.width)])
        self._is_unread[rows, columns] = False


def _in_chunks(left: int, top: int, right: int, bottom: int) -> tuple[slice, slice]:
    return slice(top // CHUNK, chunks_across(bottom)), slice(left // CHUNK, chunks_across(right))


class HeldGrid(NamedTuple):
    form: GridForm
    map: HeldMap


class Grids:
    def __init__(self, images: Images) -> None:
        self._images, self._lease = images, images.lease()
        self._sent: Mapping[str, SentGrid] = {}
        self._quads: dict[str, GridQuads] = {}
        self._words: dict[str, np.ndarray] = {}
        self._located: object = None
        self.held: dict[str, HeldGrid] = {}

    def hold(self, grids: Mapping[str, SentGrid]) -> None:
        if grids is not self._sent:
            self._quads = {name: self._followed(name, grid) for name, grid in grids.items()}
            self._sent = grids
        looks = {name: quads.looks for name, quads in self._quads.items()}
        if (wanted := (looks, self._images.revision)) != self._located:
            self._located = wanted
            self._locate(looks)
        self.held = {name: self._held(name, quads) for name, quads in self._quads.items()}

    def _followed(self, name: str, grid: SentGrid) -> GridQuads:
        quads, form = self._quads.get(name), grid.form
        if quads is None or (quads.form.width, quads.form.height) != (form.width, form.height):
            quads = GridQuads(grid)
        if grid is not self._sent.get(name):
            quads.follow(grid)
        return quads

    def _locate(self, looks: Mapping[str, _Looks]) -> None:
        regions = self._lease.hold(image for each in looks.values() for image, _ in each.stills)

        def words(image: str, part: tuple[float, float, float, float] | None) -> tuple[int, int]:
            region = regions[image]
            is_cut = region is not self._images.placeholder
            return packed(*(part_of(region, part) if part and is_cut else region))

        self._words = {
            name: np.array([words(*still) for still in each.stills] or [(0, 0)], np.uint32).ravel()
            for name, each in looks.items()
        }

    def _held(self, name: str, quads: GridQuads) -> HeldGrid:
        number, color, blend = 0, WHITE, "normal"
        if replaced := quads.form.replaces:
            number, color, blend = replaced.number, replaced.color, replaced.blend
        layer = DrawnLayer(number, quads, color=color, blend=blend)
        drawn = DrawnMap([layer], animations=quads.looks.animations)
        return HeldGrid(quads.form, HeldMap(drawn, self._words[name]))


def replaced_in(moment: Moment, maps: Maps, form: GridForm) -> int | None:
    """The row of the `TileMap` in which the grid takes a layer's place: the nearest, of several."""
    if form.replaces is None:
        return None
    view, wanted = moment.views.get("TileMap", {}), (form.replaces.map, form.replaces.level)
    names = enumerate(names_in(moment))
    rows = [row for row, name in names if (name[0], maps.held[name].drawn.id) == wanted]
    x, y = form.at
    return min(
        rows, key=lambda at: hypot(view["Pos.x"][at] - x, view["Pos.y"][at] - y), default=None
    )
