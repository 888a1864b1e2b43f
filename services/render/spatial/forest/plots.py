"""The scatters' placements on the GPU: sent a page at a time, and then changed by tombstones."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from tickwork.messages.placements import Spread
from tickwork.messages.scatter import SentScatter
from tickwork.services.render.loader import Steps
from tickwork.services.render.spatial.forest.chunks import (
    CHUNK,
    PLANT,
    Chunked,
    chunked,
    planted_layers,
    plants_of,
)
from tickwork.services.render.spatial.meshes.store.arena import Arena
from tickwork.services.render.spatial.studio import Studio

# The plants of one step of loading.
PAGE = 256 * CHUNK
# Each has a workgroup, and a dispatch has no more.
CHUNKS_MAX = 2**16 - 1
_LOADS_AT_ONCE = 2


class Plot:
    """One scatter."""

    def __init__(self, sent: SentScatter) -> None:
        self.sent, self.spread = sent, Spread(sent.head, sent.data)
        self.layers = planted_layers(sent.head)
        self.chunked: Chunked | None = None
        # Where each page is in the arena.
        self.pages: list[int] = []
        self.is_ready = self.is_dropped = False
        # Those that its plants show.
        self.tombstones: Mapping[int, bytes] = {}

    def places(self, slots: np.ndarray) -> np.ndarray:
        """In the arena."""
        places: np.ndarray = np.array(self.pages, int)[slots // PAGE] + slots % PAGE
        return places


class Plots:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._arena = studio, Arena(studio, "plants", PLANT.itemsize)
        self._scatters: Mapping[int, SentScatter] = {}
        self._all: dict[int, Plot] = {}
        self._waiting: list[Plot] = []
        self._loads = 0
        # Each of these is replaced when it changes.
        self.models: frozenset[str] = frozenset()
        self.shown: list[Plot] = []

    def follow(self, scatters: Mapping[int, SentScatter]) -> None:
        if scatters is self._scatters:
            return
        self._scatters, before = scatters, dict(self._all)
        for entity, plot in before.items():
            if entity not in scatters or scatters[entity].data is not plot.sent.data:
                self._drop(self._all.pop(entity))
        for entity, sent in scatters.items():
            if entity in self._all:
                self._all[entity].sent = sent
            elif planted_layers(sent.head):
                self._all[entity] = Plot(sent)
                self._waiting.append(self._all[entity])
        if self._all != before:
            layers = [layer for plot in self._all.values() for layer in plot.layers]
            self.models = frozenset(one.model for each in layers for one in each.variants) - {""}
        self._move_on()

    def _drop(self, plot: Plot) -> None:
        plot.is_dropped = True
        while plot.pages:
            self._arena.remove(plot.pages.pop())

    def _move_on(self) -> None:
        while self._waiting and self._loads < _LOADS_AT_ONCE:
            if not (plot := self._waiting.pop(0)).is_dropped:
                self._loads += 1
                self._studio.loader.start(partial(_sorted, plot), partial(self._arrive, plot))
        shown = [plot for plot in self._all.values() if plot.is_ready and plot.sent.visible]
        self.shown = self.shown if shown == self.shown else shown
        for plot in shown:
            if plot.tombstones is not plot.sent.tombstones:
                self._bury(plot)

    def _arrive(self, plot: Plot, found: Chunked | None) -> None:
        assert found
        plot.chunked = found
        self._studio.loader.spread(self._send(plot, found.plants))

    def _send(self, plot: Plot, plants: np.ndarray) -> Steps:
        for start in range(0, len(plants), PAGE):
            if plot.is_dropped:
                break
            if self._has_room(page := plants[start : start + PAGE]):
                plot.pages.append(self._arena.add(page))
            else:
                self._drop(plot)
                self._studio.notices.say(
                    f"The scatter {plot.sent.head.room!r} is not drawn: a world's scatters may "
                    f"show {CHUNKS_MAX * CHUNK:,} models at most. Use larger cells."
                )
            yield False
        plot.is_ready = not plot.is_dropped
        self._loads -= 1
        self._move_on()
        yield True

    def _has_room(self, page: np.ndarray) -> bool:
        return self._arena.has_room(len(page) + (self._arena.rows_max - CHUNKS_MAX * CHUNK))

    def _bury(self, plot: Plot) -> None:
        """Write again the plants whose tombstones have come, changed or gone."""
        assert plot.chunked
        plants, slots, spread = plot.chunked.plants, plot.chunked.slots, plot.spread
        changed = np.array(
            [key for key, _ in plot.tombstones.items() ^ plot.sent.tombstones.items()], int
        )
        plot.tombstones = plot.sent.tombstones
        touched = [np.empty(0, int)]
        for layer in plot.layers if len(changed) else ():
            if len(rows := spread.rows_of(layer, changed)):
                standing = spread.standing(layer, rows, plot.tombstones)
                plants["pose"][slots[rows]] = 0
                regrown = slots[spread.records.id.searchsorted(standing.id)]
                plants[regrown] = plants_of(spread.head, layer, standing)
                touched.append(slots[rows])
        self._rewrite(plot, plants, np.sort(np.concatenate(touched)))

    def _rewrite(self, plot: Plot, plants: np.ndarray, slots: np.ndarray) -> None:
        """With one write for each page that has any."""
        studio = self._studio
        for run in np.split(slots, np.flatnonzero(np.diff(slots // PAGE)) + 1):
            if len(run):
                offset = int(plot.places(run[0])) * PLANT.itemsize
                rows = plants[run[0] : run[-1] + 1].view(np.uint8)
                studio.queue.write_buffer(studio.resources["plants"], offset, rows)


def _sorted(plot: Plot, _read: object) -> Chunked:
    return chunked(plot.spread)
