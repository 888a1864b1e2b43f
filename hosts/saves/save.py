"""A world as data that names everything, and so can be read with no game at hand."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, cast, get_type_hints

import msgpack
import msgspec
import numpy as np
from msgspec import Meta, Struct

from tickwork.hosts.saves.container import Damaged, Section, damaged, pack_sections, unpack_sections
from tickwork.hosts.saves.machine import this_machine
from tickwork.hosts.saves.trees import Member
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import fields_of
from tickwork.kernel.fields import VARIABLE, EnumCodec, Field
from tickwork.kernel.identity import DEAD, GENERATION_MAX
from tickwork.kernel.snapshot import SIMULATION_VERSION, UNHASHED, Snapshot
from tickwork.kernel.systems.built_in import OPTIONAL
from tickwork.kernel.systems.components import BUILT_IN
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.table import SLOT
from tickwork.messages.class_cache import class_cache
from tickwork.messages.codec import COLUMN_DTYPES
from tickwork.messages.game import FieldKind
from tickwork.messages.orders import Outcome

_RECORD_TAGS = {
    "states": b"STAT", "names": b"NAME", "streams": b"RAND",
    "timers": b"TIME", "input": b"INPT", "events": b"EVNT", "devices": b"DEVC", UNHASHED: b"RECL",
}  # fmt: skip
_SCENES = "tickwork.kernel.systems.scenes."
# A record that is empty has no section.
_OPTIONAL_TAGS = {b"TABL", b"DEVC", b"RECL"}
# The version of each section that this release writes, and the newest that it reads.
_VERSIONS = dict.fromkeys((b"HEAD", b"SLOT", b"TABL", b"STOR", b"OUTC", *_RECORD_TAGS.values()), 1)
# What decoding raises for bytes that pass their checksum and are wrong all the same.
MALFORMED = (
    msgspec.DecodeError, msgpack.UnpackException, ValueError, TypeError, LookupError,
    AttributeError, OverflowError, RecursionError,
)  # fmt: skip

Count = Annotated[int, Meta(ge=0, le=2**62)]
TableId = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class Stored(Struct, omit_defaults=True):
    """How a field's column is stored."""

    kind: FieldKind
    dtype: str
    length: int = 0
    enum: str = ""
    choices: list[str] = []

    @classmethod
    def of(cls, field: Field) -> "Stored":
        stored = cls(field.codec.kind, field.codec.dtype.str, field.length)
        if isinstance(field.codec, EnumCodec):
            stored.choices = [member.name for member in field.codec.members]
            stored.enum = type(field.codec.members[0]).__name__
        return stored

    @property
    def variable(self) -> bool:
        return self.length == VARIABLE or self.kind in ("str", "bytes")

    def values(self, column: np.ndarray, names: list[str], entity: Any) -> list[Any]:
        """The column as a game would see it, but with enums by name. `entity` makes a handle."""
        read: Any = {
            "name": names.__getitem__,
            "enum": [Member(self.enum, choice) for choice in self.choices].__getitem__,
            "entity": lambda entity_id: entity(entity_id) if entity_id else None,
        }.get(self.kind, lambda value: value)
        if self.length:
            return [tuple(map(read, value)) for value in column.tolist()]
        return list(map(read, column.tolist()))


class Head(Struct, omit_defaults=True):
    game: str
    # The game's own version, which its migrations go by.
    version: Count
    simulation: Count
    tick: Count
    hash: str
    components: dict[str, dict[str, Stored]]
    # For the classes that states may hold, each field's annotation.
    classes: dict[str, dict[str, str]]
    # In the order that they run. An event keeps its sender's place among them.
    systems: list[str]
    # The kind that made it, to explain a mismatch. It decides nothing.
    machine: str = ""


class _Slots(Struct):
    generations: memoryview
    free: memoryview


class _Table(Struct):
    slots: memoryview
    # Component to field to its raw values, or to a msgpack list of them if they vary in length.
    columns: dict[str, dict[str, memoryview]]


@dataclass
class SavedTable:
    slots: np.ndarray
    columns: dict[str, dict[str, Any]]


@dataclass
class Save:
    head: Head
    generations: np.ndarray
    free_slots: np.ndarray
    tables: list[SavedTable]
    records: dict[str, bytes]
    stores: Mapping[str, Mapping[int, bytes]]
    outcomes: list[Outcome]

    @classmethod
    def of(cls, game: Any, snapshot: Snapshot, state_hash: str) -> "Save":
        """Quick, as it copies no column. What it gives can go to another thread."""
        components = {
            name: {field.name: Stored.of(field) for field in fields_of(game.type_named(name))}
            for name in sorted({name for names in snapshot.tables for name in names})
        }
        tables = [
            SavedTable(
                columns[SLOT],
                {name: {f: columns[f"{name}.{f}"] for f in components[name]} for name in names},
            )
            for names, columns in snapshot.tables.items()
        ]
        head = Head(
            game.name,
            game.version,
            SIMULATION_VERSION,
            snapshot.tick,
            state_hash,
            components,
            _classes(game),
            system_names(game),
            this_machine(),
        )
        return cls(
            head,
            snapshot.generations,
            snapshot.free_slots,
            tables,
            dict(snapshot.records),
            snapshot.stores,
            list(snapshot.entry.outcomes),
        )

    def ids(self, table: SavedTable) -> np.ndarray:
        ids: np.ndarray = self.generations[table.slots].astype(np.int64) << 32 | table.slots
        return ids

    def encode(self, compressed: bool = True) -> bytes:
        sections = (Section(tag, _VERSIONS[tag], data) for tag, data in self._sections())
        return pack_sections(sections, compressed)

    def _sections(self) -> Iterator[tuple[bytes, bytes]]:
        pack = msgspec.msgpack.encode
        yield b"HEAD", pack(self.head)
        yield b"SLOT", pack(_Slots(_raw(self.generations), _raw(self.free_slots)))
        for table in self.tables:
            columns = {
                name: {field: _raw(column) for field, column in fields.items()}
                for name, fields in table.columns.items()
            }
            yield b"TABL", pack(_Table(_raw(table.slots), columns))
        yield from (
            (tag, data) for name, tag in _RECORD_TAGS.items() if (data := self.records[name])
        )
        stores = {name: dict(sorted(self.stores[name].items())) for name in sorted(self.stores)}
        yield b"STOR", pack(stores)
        yield b"OUTC", pack(self.outcomes)

    @classmethod
    def decode(cls, data: bytes | memoryview, place: object, bytes_max: int = 0) -> "Save":
        sections = unpack_sections(data, _VERSIONS, place, bytes_max)
        found = {section.tag: section.data for section in sections}
        unpack = msgspec.msgpack.decode
        try:
            for tag in _VERSIONS.keys() - found.keys() - _OPTIONAL_TAGS:
                raise Damaged(f"it has no section {tag.decode()}")
            head, slots = unpack(found[b"HEAD"], type=Head), unpack(found[b"SLOT"], type=_Slots)
            save = cls(
                head,
                np.frombuffer(slots.generations, "<u4"),
                np.frombuffer(slots.free, "<u4"),
                [_table(unpack(s.data, type=_Table), head) for s in sections if s.tag == b"TABL"],
                {name: bytes(found.get(tag, b"")) for name, tag in _RECORD_TAGS.items()},
                unpack(found[b"STOR"], type=dict[str, dict[TableId, bytes]]),
                unpack(found[b"OUTC"], type=list[Outcome]),
            )
            save._check()
        except (Damaged, *MALFORMED) as cause:
            raise damaged(place, cause) from None
        return save

    def names(self) -> list[str]:
        return msgspec.msgpack.decode(self.records["names"], type=list[str])

    def _check(self) -> None:
        """What the kernel takes for granted: each slot is one row, free or retired."""
        used = np.concatenate([np.empty(0, "<u4"), *(table.slots for table in self.tables)])
        listed = np.concatenate((used, self.free_slots))
        if listed.size and listed.max() >= len(self.generations):
            raise Damaged("it names an entity that it does not have")
        alive = np.flatnonzero(self.generations < DEAD)
        if listed.size and np.bincount(listed).max() > 1:
            raise Damaged("it holds an entity twice")
        if (
            not np.array_equal(np.sort(used), alive)
            or not (self.generations & GENERATION_MAX).all()
        ):
            raise Damaged("its tables and its list of entities disagree")
        name_count = len(self.names())
        for table in self.tables:
            for name, columns in table.columns.items():
                for field, column in columns.items():
                    stored = self.head.components[name][field]
                    count = {"name": name_count, "enum": len(stored.choices)}.get(stored.kind)
                    indices = np.hstack([0, *column]) if count and stored.variable else column
                    if count is not None and not 0 <= indices.min() <= indices.max() < count:
                        raise Damaged(f"{name}.{field} holds an unknown {stored.kind}")


def _raw(column: np.ndarray) -> memoryview:
    if column.dtype.hasobject:
        return memoryview(msgpack.packb(column.tolist()))
    return np.ascontiguousarray(column).reshape(-1).view(np.uint8).data


def _table(packed: _Table, head: Head) -> SavedTable:
    slots = np.frombuffer(packed.slots, "<u4")
    if not len(slots):
        raise Damaged("it has a table with no rows")
    columns = {
        name: {
            field: _column(raw[field], stored, len(slots))
            for field, stored in head.components[name].items()
        }
        for name, raw in packed.columns.items()
    }
    return SavedTable(slots, columns)


def _column(raw: memoryview, stored: Stored, rows: int) -> np.ndarray:
    if stored.variable:
        element = {"str": str, "bytes": bytes, "float": float, "bool": bool}.get(stored.kind, int)
        shape: Any = tuple[element, ...] if stored.length else element  # type: ignore[valid-type]
        column = np.fromiter(msgspec.msgpack.decode(raw, type=list[shape]), object, rows)
        column.flags.writeable = False
        return column
    if stored.dtype not in COLUMN_DTYPES:
        raise Damaged(f"a column has the type {stored.dtype!r}")
    return np.frombuffer(raw, stored.dtype).reshape(rows, *[stored.length] * bool(stored.length))


def _classes(game: Blueprint) -> dict[str, dict[str, str]]:
    """Less the engine's components and scene stack, which would fill a small game's keyframes."""
    own = {name: kind for name, kind in game.met.items() if kind not in (*BUILT_IN, *OPTIONAL)}
    found = {name: annotations(kind) for name, kind in sorted(own.items())}
    stack = {name for name in own if own[name].__module__.startswith(_SCENES)}
    return {name: {} if name in stack else fields for name, fields in found.items() if fields}


def system_names(game: Blueprint) -> list[str]:
    """Where several have one name, the later ones are numbered."""
    names: list[str] = []
    seen: Counter[str] = Counter()
    for system in cast(list[Routine], game.systems()):
        # One that is no function is named by its `repr`, which differs from process to process.
        name = getattr(system.function, "__name__", type(system.function).__name__)
        name = f"{system.scene}.{name}" if system.scene else name
        names.append(f"{name} {seen[name]}" if seen[name] else name)
        seen[name] += 1
    return names


def field_names(kind: Any) -> list[str]:
    """Those of a dataclass or a named tuple."""
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(getattr(kind, "_fields", ()))


def hints_of(kind: type) -> dict[str, Any]:
    try:
        return get_type_hints(kind)
    except NameError:  # imported only for a type checker
        return {}


@class_cache
def annotations(kind: type) -> dict[str, str]:
    """As text, without the names of modules, which depend on how the game was started."""
    hints = hints_of(kind) if field_names(kind) else {}
    shown = {name: hints.get(name, Any) for name in field_names(kind)}
    return {
        name: re.sub(r"(?:[\w<>]+\.)+", "", hint.__name__ if isinstance(hint, type) else str(hint))
        for name, hint in shown.items()
    }
