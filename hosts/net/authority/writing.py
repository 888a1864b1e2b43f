"""A view as a snapshot of a client's world. Whatever in it could do harm is checked here."""

from dataclasses import MISSING
from typing import Any, cast

import numpy as np

from tickwork.hosts.net.authority import ruled, wire
from tickwork.hosts.net.authority.census import place_bits
from tickwork.hosts.net.authority.plan import Layout, Plan, is_text
from tickwork.hosts.net.authority.rules_writing import WrittenRules
from tickwork.hosts.net.authority.scripted import script_tables
from tickwork.hosts.net.authority.sheets import WORD
from tickwork.hosts.net.authority.states import write_input, write_states, write_streams
from tickwork.hosts.net.authority.wire import Contents, decoded
from tickwork.kernel.component import fields_of
from tickwork.kernel.events import BEFORE_SYSTEMS
from tickwork.kernel.fields import EnumCodec, Field
from tickwork.kernel.identity import DEAD, SLOT_MASK
from tickwork.kernel.journal import Entry
from tickwork.kernel.names import NAMES_MAX, Names
from tickwork.kernel.plain import pack
from tickwork.kernel.snapshot import UNHASHED, Snapshot
from tickwork.kernel.systems import rules
from tickwork.kernel.systems.players import controls_of
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.scenes.stack import TAGS
from tickwork.kernel.table import SLOT
from tickwork.kernel.world import World
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import Event

ENTITIES_MAX = 2**20
Tables = dict[tuple[str, ...], dict[str, np.ndarray]]


class Writer:
    def __init__(self, world: World, plan: Plan, player: int | None) -> None:
        self._world, self._plan, self._player = world, plan, player
        # Each view is tried on this one first.
        self._trial = World(plan.game, start=False)
        self._blank = {name: record.save() for name, record in self._trial.records.items()}
        # It only grows, so that a name keeps its index from view to view.
        self._names = Names()
        self._event_count = 0

    def snapshot(
        self, view: Contents, events: list[Event], first_row: int, rows: bytes
    ) -> Snapshot:
        """The events are numbered afresh, in place."""
        layouts = {self._plan.layout_named(n): r for n, r in view.sheets.items() if n[0] != "#"}
        labels = np.sort(np.concatenate([np.empty(0, WORD), *(r[:, 0] for r in layouts.values())]))
        generations, written = _generations(labels), None
        if ruled.ACTORS in view.sheets and (catalog := self._plan.game.catalog):
            written = WrittenRules(catalog, view, labels, len(generations), ENTITIES_MAX)
        self._trial.names = self._fresh_names()
        tables: Tables = {}
        for layout, sheet in layouts.items():
            _add(tables, layout, self._columns(layout, sheet, view, labels, written))
        if written and written.face_down_count:
            generations = self._add_face_down(tables, layouts, written, generations)
        stores = {rules.STORE: written.tables(first_row, rows)} if written else {}
        if self._plan.script_fields and wire.SCRIPT in view.blobs:
            stores[wire.SCRIPT] = script_tables(view.blobs[wire.SCRIPT])
        events[:] = [
            Event(each.name, each.data, each.tick, sequence)
            for sequence, each in enumerate(events, self._event_count)
        ]
        entry, free = Entry(view.heading.tick, (), (), events), np.empty(0, np.uint32)
        for array in (generations, free, *(c for t in tables.values() for c in t.values())):
            array.setflags(write=False)
        made = Snapshot(entry, generations, free, tables, self._records(view, events), stores)
        self._trial.restore(made)
        if written:
            written.try_out(self._trial)
        self._event_count += len(events)
        return made

    def _fresh_names(self) -> Names:
        if len(self._names.texts) > NAMES_MAX // 2:
            self._names = Names()
        return self._names

    def _records(self, view: Contents, events: list[Event]) -> dict[str, bytes]:
        trial = self._trial
        controls_of(trial).load(self._blank["input"])
        if self._player is not None:
            bindings = self._world.input[self._player].extras.bindings
            write_input(trial.input[self._player], view.blobs[wire.INPUT], bindings)
        write_states(trial, self._plan, {k: v for k, v in view.blobs.items() if "." in k})
        write_streams(trial, view.blobs.get(wire.STREAMS))
        own = ("states", "streams", "input", "devices", UNHASHED)
        last = [(BEFORE_SYSTEMS, each.name, each.data, each.tick, each.sequence) for each in events]
        records = self._blank | {name: trial.records[name].save() for name in own}
        count = self._event_count + len(events)
        return records | {"names": self._names.save(), "events": pack([count, last, []])}

    def _columns(
        self,
        layout: Layout,
        sheet: np.ndarray,
        view: Contents,
        labels: np.ndarray,
        written: WrittenRules | None,
    ) -> dict[str, np.ndarray]:
        columns = {SLOT: (sheet[:, 0] & SLOT_MASK).astype(np.uint32)}
        for field in (field for kind in layout.components for field in fields_of(kind)):
            if field not in layout.columns:
                columns[field.key] = self._withheld(field, len(sheet))
                continue
            words = sheet[:, layout.columns[field]].reshape(len(sheet), *field.shape)
            if written and field.key in ("Pos.x", "Pos.y"):
                words = words ^ place_bits(written.exact(sheet[:, 0], field.name))
            if is_text(field):
                columns[field.key] = self._texts(field, words.tolist(), view, labels)
            else:
                columns[field.key] = _numbers(field, words, labels)
        return columns

    def _withheld(self, field: Field, count: int) -> np.ndarray:
        if field.default is not MISSING:
            return field.array([field.encode(field.default, self._trial)] * count)
        if not field.dtype.hasobject:
            return np.zeros((count, *field.shape), field.dtype)
        blank = b"" if field.codec.kind == "bytes" else ""
        try:
            return field.array([field.encode(() if field.length else blank, self._trial)] * count)
        except Exception:  # a `Num`, which is held as text
            return field.array(["0"] * count)

    def _texts(
        self, field: Field, words: list[int], view: Contents, labels: np.ndarray
    ) -> np.ndarray:
        values = {}
        for word in dict.fromkeys(words):
            value = decoded(view.texts[word], cast(Any, Any))
            if field.length and field.codec.kind in ("entity", "enum"):
                numbers = np.array(decoded(view.texts[word], list[int]), WORD)
                values[word] = tuple(_checked(field, numbers, labels).tolist())
            else:
                values[word] = field.encode(value, self._trial)
        return field.array([values[word] for word in words])

    def _add_face_down(
        self,
        tables: Tables,
        layouts: dict[Layout, np.ndarray],
        written: WrittenRules,
        generations: np.ndarray,
    ) -> np.ndarray:
        """Each is an entity of the scene that the rules began in."""
        count, first = written.face_down_count, len(generations)
        [home] = (layout for layout, rows in layouts.items() if written.world in rows[:, 0])
        layout = self._plan.layout(frozenset({Actor, *set(home.components) & set(TAGS)}), False)
        assert layout
        slots = np.arange(first, first + count, dtype=np.uint32)
        _add(tables, layout, {SLOT: slots, "Actor.archetype": np.full(count, "", object)})
        return np.concatenate((generations, np.ones(count, np.uint32)))


def _generations(labels: np.ndarray) -> np.ndarray:
    slots = labels & SLOT_MASK
    count = int(slots.max(initial=-1)) + 1
    if count > ENTITIES_MAX or (labels <= SLOT_MASK).any() or len(np.unique(slots)) < len(slots):
        raise ProtocolError(f"a view's labels clash, or it has over {ENTITIES_MAX} entities")
    generations = np.full(count, DEAD + 1, np.uint32)
    generations[slots] = labels >> 32
    return generations


def _add(tables: Tables, layout: Layout, columns: dict[str, np.ndarray]) -> None:
    """The sheet of a player's own may be of the same table as that of the rest."""
    names = tuple(kind.__name__ for kind in layout.components)
    if known := tables.get(names):
        columns = {key: np.concatenate((known[key], more)) for key, more in columns.items()}
    tables[names] = columns


def _numbers(field: Field, words: np.ndarray, labels: np.ndarray) -> np.ndarray:
    if field.dtype.kind == "f":
        return words.astype(f"<i{field.dtype.itemsize}").view(field.dtype)
    return _checked(field, words, labels).astype(field.dtype)


def _checked(field: Field, words: np.ndarray, labels: np.ndarray) -> np.ndarray:
    codec = field.codec
    if codec.kind == "entity" and not np.isin(words[words != 0], labels).all():
        raise ProtocolError(f"a view's {field.key} names an entity that it does not have")
    if isinstance(codec, EnumCodec) and ((words < 0) | (words >= len(codec.members))).any():
        raise ProtocolError(f"a view's {field.key} is none of its choices")
    return words
