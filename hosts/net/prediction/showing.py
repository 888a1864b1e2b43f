"""Putting together the world that the viewer sees, from a view and a guess."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tickwork.hosts.net.prediction.easing import Space
from tickwork.hosts.net.prediction.splicing import among
from tickwork.kernel.events import BEFORE_SYSTEMS, Events
from tickwork.kernel.identity import DEAD, SLOT_MASK
from tickwork.kernel.journal import Entry, Journal
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.family.system import place_children
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.systems.rules.stored import STORE, Packed
from tickwork.kernel.systems.spatial.components import place_carried
from tickwork.kernel.table import SLOT
from tickwork.kernel.world import World
from tickwork.messages.orders import Event

# A window that skips frames still finds the rows of so many ticks.
_KEPT_TICKS = 20


def with_actors(guess: Snapshot, told: Snapshot, ended: np.ndarray, made: np.ndarray) -> Snapshot:
    """Take back the guess's word on others' actors: the `ended` return, and the `made` go."""
    if not (len(ended) or len(made)):
        return guess
    generations, tables = guess.generations.copy(), {}
    generations[made & SLOT_MASK] |= DEAD
    generations[ended & SLOT_MASK] = ended >> 32
    for names in {**guess.tables, **told.tables}:
        parts = [
            {key: column[is_kept] for key, column in table.items()}
            for table, ids, is_wanted in (
                (guess.tables.get(names), made, False),
                (told.tables.get(names), ended, True),
            )
            if table and (is_kept := among(table[SLOT], ids & SLOT_MASK) == is_wanted).any()
        ]
        if parts:
            tables[names] = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    free = guess.free_slots[~among(guess.free_slots, ended & SLOT_MASK)]
    return replace(guess, tables=tables, generations=generations, free_slots=free, locations=None)


def with_places(snapshot: Snapshot, space: Space, places: np.ndarray) -> Snapshot:
    """`places` are by slot. A column that they leave as it is stays the same object."""
    tables: dict[tuple[str, ...], Mapping[str, np.ndarray]] = dict(snapshot.tables)
    stored = places.astype(np.float32)
    for names, table in snapshot.tables.items():
        if space.places(names, table):
            columns = dict(zip(space.keys, stored[table[SLOT]].T.copy(), strict=True))
            if any(column.tobytes() != table[key].tobytes() for key, column in columns.items()):
                tables[names] = {**table, **columns}
    return replace(snapshot, tables=tables)


class ShownJournal:
    """The rules' journal as the viewer has it. It only grows, so no cue is ever taken back."""

    def __init__(self) -> None:
        self._parts: deque[tuple[int, np.ndarray]] = deque()
        self._coming: list[bytes] = []
        self._dropped = 0

    def add(self, row: np.void) -> None:
        self._coming.append(row.tobytes()[: rows.STORED_EVENT.itemsize])

    def written_in(self, packed: Packed, tick: int) -> Packed:
        """Each row bears the time at which it was first shown, so its cue plays from the start."""
        if self._coming:
            news = np.frombuffer(b"".join(self._coming), rows.STORED_EVENT).copy()
            news["tick"], news["cause"] = packed.head["now"], 0
            self._parts.append((tick, news))
            self._coming = []
        while self._parts and self._parts[0][0] < tick - _KEPT_TICKS:
            self._dropped += len(self._parts.popleft()[1])
        words = [part.view(np.int64) for _, part in self._parts] or [np.zeros(0, np.int64)]
        head = packed.head.copy()
        head["events_before"], head["advanced"] = self._dropped, 1
        return replace(packed, head=head, events=np.concatenate(words).view(rows.STORED_EVENT))


def put_on_show(world: World, snapshot: Snapshot, news: list[Event]) -> None:
    """To services it is one more tick, whose events are `news`, and no jump."""
    journal, events, tick = world.journal, Events(), snapshot.tick
    events.count = journal.events.end
    for event in news:
        events.emit(event.name, event.data, tick, BEFORE_SYSTEMS)
    entry = Entry(tick, (), (), events.end_tick())
    records = {**snapshot.records, "events": events.save()}
    world.journal = Journal()
    try:
        world.restore(replace(snapshot, entry=entry, records=records))
    finally:
        world.journal = journal
    journal.ticks.cut(tick - 1, keep_earlier=False)
    journal.append(entry)
    place_children(world)
    place_carried(world)
    if STORE in snapshot.stores:
        running_of(world)  # loads them, so that they cannot fail later in a draw function
