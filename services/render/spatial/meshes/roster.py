"""Which entities are drawn together, and by which records. This seldom changes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library
from tickwork.services.render.spatial.meshes.store import Kind, Piece, Stored

FOLDER = "meshes meshes/store"
GROUP, BATCH, PANE = (dtype_of(library(FOLDER), name) for name in ("Group", "Batch", "Pane"))
# An entity's manner is a sum of these. Its key is its model's name times `MANNERS`, plus that.
MIRRORED, FADED, OUTLINED, MANNERS = 1, 2, 4, 8
# Batches of this kind come after the others, and draw into the mask of outlines.
RIM = int(Kind.BLEND)
# Sorting them takes time by the square of their number.
PANES_MAX = 2**14
# The places in one view's lists, and the batches that one dispatch can count.
SLOTS_MAX, BATCHES_MAX = 2**22, 2**16 - 1


class Roster(NamedTuple):
    """A group is the entities with one key. A batch draws one piece for a group.

    A pane is one blended piece of one entity.
    """

    # For each entity that is drawn, group by group: its row in the view, and its group.
    members: np.ndarray
    groups: np.ndarray
    batches: np.ndarray
    panes: np.ndarray
    # Where each kind's batches begin, and then where the last one's end.
    starts: list[int]
    slots: int
    is_whole: bool
    # Whether any material has emission.
    glows: bool


def roster_of(keys: np.ndarray, names: Sequence[str], models: Mapping[str, Stored]) -> Roster:
    """A negative key is left out, and so is a model that has not loaded."""
    order = keys.argsort(kind="stable")
    found, firsts, counts = (each.tolist() for each in np.unique(keys[order], True, False, True))
    drafts = _Drafts()
    for key, first, count in zip(found, firsts, counts, strict=True):
        if key >= 0 and (stored := models.get(names[key // MANNERS])):
            drafts.add(stored, key % MANNERS, order[first : first + count])
    return drafts.roster()


class _Drafts:
    def __init__(self) -> None:
        self._members = [np.zeros((0, 2), np.uint32)]
        self._panes = [np.zeros(0, PANE)]
        self._groups: list[tuple[object, ...]] = []
        self._batches: list[list[tuple[int, ...]]] = [[] for _ in range(RIM + 1)]
        self._member_count = self._pane_count = self._batch_count = self._slots = 0
        self._is_whole, self._glows = True, False

    def add(self, stored: Stored, manner: int, rows: np.ndarray) -> None:
        mine = range(self._member_count, self._member_count + len(rows))
        self._members.append(np.column_stack((rows, np.full(len(rows), len(self._groups)))))
        self._member_count, self._glows = mine.stop, self._glows or stored.glows
        still, moving = stored.bounds, stored.moving_bounds
        spheres = [(*still.center, still.radius), (*moving.center, moving.radius)]
        self._groups.append((spheres, len(stored.levels), stored.first_vertex))
        # A mirror turns triangles over, so those that are stored turned over come out right.
        front, back = (stored.turned, 0) if manner & MIRRORED else (0, stored.turned)
        for level, pieces in enumerate(stored.levels):
            for piece in pieces:
                if piece.kind == Kind.BLEND or manner & FADED:
                    self._add_panes(piece, level, mine, (piece.first + back, piece.first + front))
                else:
                    self._add_batch(piece.kind, piece.first + front, piece.count, level, mine)
                if manner & OUTLINED:
                    self._add_batch(RIM, piece.first + front, piece.count, level, mine)

    def _add_batch(self, kind: int, first: int, count: int, level: int, mine: range) -> None:
        if self._slots + len(mine) > SLOTS_MAX or self._batch_count == BATCHES_MAX:
            self._is_whole = False
            return
        self._batches[kind].append((first, count, level, mine.start, len(mine), self._slots))
        self._slots, self._batch_count = self._slots + len(mine), self._batch_count + 1

    def _add_panes(self, piece: Piece, level: int, mine: range, firsts: tuple[int, int]) -> None:
        panes = np.zeros(min(len(mine), PANES_MAX - self._pane_count), PANE)
        panes["member"] = np.arange(mine.start, mine.start + len(panes))
        panes["center"], panes["level"] = piece.center, level
        panes["firsts"], panes["count"] = firsts, piece.count
        self._panes.append(panes)
        self._pane_count += len(panes)
        self._is_whole &= len(panes) == len(mine)

    def roster(self) -> Roster:
        # What has many triangles most often stands before what has few, such as floors and walls.
        for kind in self._batches:
            kind.sort(key=lambda batch: -batch[1])
        return Roster(
            np.concatenate(self._members).astype(np.uint32),
            np.array(self._groups, GROUP),
            np.array([batch for kind in self._batches for batch in kind], BATCH),
            np.concatenate(self._panes, dtype=PANE),
            np.cumsum([0, *map(len, self._batches)]).tolist(),
            self._slots,
            self._is_whole,
            self._glows,
        )
