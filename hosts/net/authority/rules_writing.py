"""The rules' sheets as the words that a world stores."""

import numpy as np

from tickwork.content.rules.catalog import WORLD, Catalog
from tickwork.hosts.net.authority import ruled, wire
from tickwork.hosts.net.authority.sheets import WORD
from tickwork.hosts.net.authority.wire import Contents, Count, Label, decoded
from tickwork.kernel.systems.rules import rows, stored
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.telling import entry_of, numbered
from tickwork.kernel.world import World
from tickwork.messages.errors import ProtocolError
from tickwork.messages.num import SCALE


def _records(sheet: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return np.ascontiguousarray(sheet[:, : dtype.itemsize // 8]).view(dtype)[:, 0]


def _widened(records: np.ndarray, dtype: np.dtype) -> np.ndarray:
    made = np.zeros(len(records), dtype)
    for name in set(records.dtype.names or ()) & set(dtype.names or ()):
        made[name] = records[name]
    return made


class WrittenRules:
    """Face-down items become actors of no archetype, in the slots from `first_slot` on."""

    def __init__(
        self, catalog: Catalog, view: Contents, labels: np.ndarray, first_slot: int, most: int
    ) -> None:
        self._catalog, self._view, self._facts = catalog, view, ruled.facts_of(catalog)
        self._sheet = sheet = view.sheets[ruled.ACTORS]
        self._told, self._first_slot = _records(sheet, ruled.ACTOR), first_slot
        self._counts = sheet[:, self._facts.piles]
        self.face_down_count = int(self._counts.sum())
        is_world = self._told["definition"] == WORLD
        is_counted = 0 <= self._counts.min() <= self._counts.max() <= most
        if not (is_counted and self.face_down_count <= most and is_world.sum() == 1):
            raise ProtocolError("a view's actors lack their world, or have too many items")
        if not np.isin(sheet[:, 0], labels).all():
            raise ProtocolError("a view has an actor that is no entity")
        # The world's own comes first, though an entity that was kept may have an older label.
        self._order = (~is_world).argsort(kind="stable")
        self.world = int(sheet[self._order[0], 0])

    def exact(self, labels: np.ndarray, axis: str) -> np.ndarray:
        """0 for those that are no actors."""
        found = self._told.take(self._told["id"].searchsorted(labels), mode="clip")
        return np.where(found["id"] == labels, found[axis], 0)

    def tables(self, first_row: int, journal: bytes) -> dict[int, bytes]:
        facts, padding = self._facts, ((0, self.face_down_count), (0, 0))
        actors = np.concatenate(
            (_widened(self._told[self._order], rows.STORED_ACTOR), self._items())
        )
        actors["from_x"], actors["from_y"] = actors["x"], actors["y"]
        sheet = np.pad(self._sheet[self._order], padding)
        instances, cells = self._instances()
        head = np.zeros(1, rows.HEAD)
        head["now"], head["current"] = decoded(self._view.blobs[wire.RULES], tuple[Count, Label])
        instances["elapsed"] += ruled.time_passed(instances["counts"], int(head["now"][0]))
        head["serial"] = max(instances["number"].max(), actors["order"].max()) + 1
        head["events_before"], head["advanced"] = first_row - 1, 1
        packed = stored.Packed(
            *(head, np.zeros(len(self._catalog.streams), rows.STREAM), actors),
            *(sheet[:, facts.pools], sheet[:, facts.links], instances, cells),
            *(self._members(instances), np.frombuffer(journal, rows.STORED_EVENT)),
        )
        masked = self._told["id"][self._told["holds_order"] != 0]
        return {
            stored.LEGEND: stored.legend_bytes(self._catalog),
            stored.WORDS: packed.encode(),
            stored.TOLD: np.concatenate(([first_row], masked)).astype(WORD).tobytes(),
        }

    @staticmethod
    def try_out(world: World) -> None:
        """The interpreter checks the words as it loads them, and a row is checked by reading it."""
        ask = Asking(world)
        for row in numbered(*ask.running.events_since(0)):
            entry_of(ask, row)

    def _items(self) -> np.ndarray:
        """They take the ranks in each pile that those which are shown leave."""
        items, told, start = np.zeros(self.face_down_count, rows.STORED_ACTOR), self._told, 0
        items["id"] = np.arange(len(items)) + (1 << 32 | self._first_slot)
        items["player"] = -SCALE
        shown = told[told["keeper"] != 0]
        for keeper, pile in np.argwhere(self._counts).tolist():
            count, keeper_id = int(self._counts[keeper, pile]), told["id"][keeper]
            taken = shown["order"][(shown["keeper"] == keeper_id) & (shown["pile"] == pile)]
            part = items[start : (start := start + count)]
            part["keeper"], part["pile"] = keeper_id, pile
            part["order"] = np.setdiff1d(np.arange(1, count + len(taken) + 1), taken)[:count]
        return items

    def _instances(self) -> tuple[np.ndarray, np.ndarray]:
        sheets = [v for name, v in self._view.sheets.items() if name.startswith(ruled.INSTANCES)]
        told = np.concatenate([_records(sheet, ruled.INSTANCE) for sheet in sheets])
        counts = np.concatenate(
            [np.full(len(s), s.shape[1] - ruled.INSTANCE_WORDS) for s in sheets]
        )
        if (self._facts.cell_counts[told["definition"]] != counts).any():
            raise ProtocolError("a view has an instance with the wrong cells")
        cells = np.concatenate([sheet[:, ruled.INSTANCE_WORDS :].ravel() for sheet in sheets])
        order = told["number"].argsort(kind="stable")
        cells = cells[np.repeat(told["number"], counts).argsort(kind="stable")]
        instances = _widened(told[order], rows.STORED_INSTANCE)
        holders = _places(self._told["id"], instances["holder"])
        instances["holder"] = self._order.argsort()[holders] + 1
        return instances, cells

    def _members(self, instances: np.ndarray) -> np.ndarray:
        sheet = self._view.sheets.get(ruled.MEMBERS, np.empty((0, ruled.MEMBER_WORDS), WORD))
        members = _widened(_records(sheet, ruled.MEMBER), rows.STORED_MEMBER)
        members["instance"] = _places(instances["number"], sheet[:, 0] >> ruled.MEMBER_SHIFT) + 1
        return members


def _places(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    places = keys.searchsorted(wanted)
    if (keys.take(places, mode="clip") != wanted).any():
        raise ProtocolError("a view's rules name something that it does not have")
    return places
