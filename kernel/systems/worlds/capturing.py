"""From a world's entities to a document."""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

from tickwork.content.worlds.document import Document, Record
from tickwork.content.worlds.identities import mint
from tickwork.content.worlds.rules import FieldRules
from tickwork.kernel.component import fields_of
from tickwork.kernel.entity import Entity, own
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.worlds.components import Authored
from tickwork.kernel.systems.worlds.schema import Schema
from tickwork.kernel.world import World


def captured(
    world: World, entities: Iterable[Entity] | None, schema: Schema, marks: bool
) -> Document:
    """Unchecked, and with every field."""
    parts = {name: part.type for name, part in schema.parts.items() if part.spawned}
    kinds: list[Any] = [Authored] * marks + list(parts.values())
    holders = {kind: dict(world.each(Entity, kind)) for kind in kinds}
    everyone = (entity for found in holders.values() for entity in found)
    chosen = set(everyone if entities is None else entities)
    for entity in chosen:
        own(world, entity)
    records = _records(sorted(each for each in chosen if each.alive), holders.get(Authored, {}))
    for name, kind in parts.items():
        fields = [f.name for f in fields_of(kind) if f.name in schema.rules.components[name].fields]
        for entity, row in holders[kind].items():
            if record := records.get(entity):
                record.components[name] = {
                    field: _linked(getattr(row, field), records, f"{name}.{field}", record)
                    for field in fields
                }
    return Document(list(records.values()), schema.name)


def _records(entities: list[Entity], authored: Mapping[Entity, Authored]) -> dict[Entity, Record]:
    """An entity keeps its authored id, unless an earlier one has that."""
    marks = {each: authored[each] for each in entities if each in authored}
    owners = {mark.id: each for each, mark in reversed(marks.items())}
    width = len(str(len(entities)))
    fresh = (id for n in count(1) if (id := f"entity-{n:0{width}}") not in owners)
    kept = {each: id for id, each in owners.items()}
    return {
        each: Record(kept.get(each) or next(fresh), {}, marks[each].name if each in marks else "")
        for each in entities
    }


def _linked(value: Any, records: Mapping[Entity, Record], key: str, record: Record) -> Any:
    if isinstance(value, tuple):
        return [_linked(each, records, key, record) for each in value]
    if not isinstance(value, Entity):
        return value
    if value.alive and value not in records:
        raise WorldError(f"{key} of {record.id!r} is {value!r}, which is not captured. Add it.")
    return records[value].id if value.alive else None


def drop_defaults(document: Document, schema: Schema) -> None:
    for record in document.entities:
        for name, fields in record.components.items():
            for field, rules in schema.rules.components[name].fields.items():
                if field in fields and _goes_unsaid(fields[field], rules):
                    del fields[field]


def _goes_unsaid(value: Any, rules: FieldRules) -> bool:
    """By their spelling, since -0.0 equals 0.0 and hashes otherwise."""
    return not rules.required and repr(value) == repr(rules.default)


def merge(document: Document, base: Document, schema: Schema) -> None:
    """Take from `base` what no world holds: UUIDs, and components that are not spawned."""
    unspawned = {name for name, part in schema.parts.items() if not part.spawned}
    before = {record.id: record for record in base.entities}
    document.uuid, taken = base.uuid, {record.uuid for record in base.entities}
    for record in document.entities:
        old = before.get(record.id, Record(""))
        record.components |= {k: v for k, v in old.components.items() if k in unspawned}
        record.uuid = old.uuid or (base.uuid and mint(base.uuid, record.id, taken))
