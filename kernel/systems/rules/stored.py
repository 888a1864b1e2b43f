"""What the rules keep in the world beside their entities. docs/formats.md has the bytes."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from tickwork.content.rules.catalog import Catalog
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems import rules
from tickwork.kernel.systems.rules import rows

STORE = rules.STORE
# The store's tables.
LEGEND, WORDS = 0, 1
# Only in a client's world, whose words are a side's view: the number of the first event that is
# news, and then each actor that is known to hold an order.
TOLD = 2
_WORD = np.dtype("<i8")


class Legend(msgspec.Struct, array_like=True):
    """The names that the stored numbers stand for."""

    definitions: list[str]
    kinds: list[int]
    # For each definition, the name and the type of each cell.
    cells: list[list[tuple[str, str]]]
    pools: list[str]
    links: list[str]
    piles: list[str]
    tags: list[str]
    carried: list[int]
    events: list[str]
    commands: list[str]
    streams: list[str]
    # For each definition, the effects that it `has`, `gives` and `applies`; the piles that grant.
    # They tell an effect that an edit has added from one that was taken off in play.
    effects: list[list[int]]
    gives: list[list[int]]
    applies: list[list[int]]
    granting: list[int]

    @classmethod
    def of(cls, catalog: Catalog) -> "Legend":
        cells = []
        for definition in catalog.definitions:
            types = {variable.cell: variable.type for variable in definition.variables}
            cells.append([(name, str(types.get(n, ""))) for n, name in enumerate(definition.cells)])
        return cls(
            [definition.name for definition in catalog.definitions],
            [int(definition.kind) for definition in catalog.definitions],
            cells,
            [pool.name for pool in catalog.pools],
            catalog.links,
            [pile.name for pile in catalog.piles],
            catalog.tags,
            catalog.carried,
            catalog.events,
            catalog.commands,
            catalog.streams,
            [definition.effects for definition in catalog.definitions],
            [definition.gives for definition in catalog.definitions],
            [definition.applies for definition in catalog.definitions],
            [place for place, pile in enumerate(catalog.piles) if pile.grants],
        )


_LEGENDS: WeakKeyDictionary[Catalog, bytes] = WeakKeyDictionary()


def legend_bytes(catalog: Catalog) -> bytes:
    if catalog not in _LEGENDS:
        _LEGENDS[catalog] = msgspec.msgpack.encode(Legend.of(catalog))
    return _LEGENDS[catalog]


def legend_in(tables: Mapping[int, bytes]) -> Legend:
    try:
        return msgspec.msgpack.decode(tables.get(LEGEND, b""), type=Legend)
    except msgspec.DecodeError as error:
        raise WorldError(f"the rules' stored names are damaged: {error}") from None


@dataclass(slots=True)
class Packed:
    """The stored words, part by part. None has a row 0, so a `holder` of 1 is `actors[0]`."""

    head: np.ndarray
    streams: np.ndarray
    actors: np.ndarray
    # A row for each actor, with a column for each of the legend's pools, or of its links.
    amounts: np.ndarray
    links: np.ndarray
    instances: np.ndarray
    # Each instance's in turn.
    cells: np.ndarray
    members: np.ndarray
    events: np.ndarray

    @classmethod
    def of(cls, data: bytes, legend: Legend) -> "Packed":
        left = memoryview(data)

        def take(dtype: np.dtype, *shape: int) -> np.ndarray:
            nonlocal left
            part = np.frombuffer(left, dtype, int(np.prod(shape))).reshape(shape).copy()
            left = left[part.nbytes :]
            return part

        try:
            head = take(rows.HEAD, 1)
            actors, instances, cells, members, events = head[0].tolist()[-5:]
            return cls(
                head,
                take(rows.STREAM, len(legend.streams)),
                take(rows.STORED_ACTOR, actors),
                take(_WORD, actors, len(legend.pools)),
                take(_WORD, actors, len(legend.links)),
                take(rows.STORED_INSTANCE, instances),
                take(_WORD, cells),
                take(rows.STORED_MEMBER, members),
                take(rows.STORED_EVENT, events),
            )
        except ValueError:
            raise WorldError(
                "the rules' stored state is cut short. Load an earlier save."
            ) from None

    def cell_starts(self, legend: Legend) -> np.ndarray:
        """Where each instance's cells begin."""
        counts = np.array(list(map(len, legend.cells)))[self.instances["definition"]]
        starts: np.ndarray = np.cumsum(counts) - counts
        return starts

    def encode(self) -> bytes:
        for name in ("actors", "instances", "cells", "members", "events"):
            self.head[name] = len(getattr(self, name))
        return b"".join(getattr(self, part.name).tobytes() for part in fields(self))
