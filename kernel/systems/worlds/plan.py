"""A checked document laid out as columns, ready to be spawned into any world of its game."""

from base64 import b64decode
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tickwork.content.worlds.document import Document, Record
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import VARIABLE, EnumCodec, Field, NumCodec
from tickwork.kernel.names import Tentative
from tickwork.kernel.systems.worlds.components import Authored
from tickwork.kernel.systems.worlds.schema import Schema
from tickwork.kernel.world import World
from tickwork.messages.drawing import pack_color

# Entities with the same components: how many, those components, and each field's stored values.
# References and names are indices, which only a world can turn into what it stores.
Group = tuple[int, frozenset[type[Component]], dict[Field, np.ndarray]]


class Plan:
    """Entities with the same components are spawned together, in the order of their ids.

    So nothing depends on a file's order, its UUIDs, or whether it spells a default out.
    """

    def __init__(self, document: Document, schema: Schema, marks: bool) -> None:
        self.document = document
        spawned = frozenset(name for name, part in schema.parts.items() if part.spawned)
        alike: dict[frozenset[str], list[Record]] = {}
        for record in document.entities:
            alike.setdefault(spawned.intersection(record.components), []).append(record)
        in_turn = (record.id for records in alike.values() for record in records)
        places = {id: place for place, id in enumerate(in_turn)}
        self._places = np.array([places[record.id] for record in document.entities], np.intp)
        # The texts that it would add to a world's name table, each with its index here.
        self.names: dict[str, int] = {}
        stores: dict[str, Callable[[Any], Any]] = {
            "color": pack_color,
            "bytes": b64decode,
            "entity": lambda id: places.get(id, -1),
            "name": lambda text: self.names.setdefault(text, len(self.names)),
        }
        self._groups = [
            _group(schema, sorted(names), records, stores, marks)
            for names, records in alike.items()
        ]

    def spawn(self, world: World, *extra: Component) -> Entities:
        """All or none, each with `extra` too. They are in the order of `document.entities`."""
        world.check_writable("spawn")
        registry, added = world.storage.registry, self._kinds_of(world, extra)
        with Tentative(world.names):
            shared = {
                field.key: field.array([field.encode(getattr(component, field.name), world)])
                for component in extra
                for field in fields_of(type(component))
            }
            names = np.array([world.names.intern(text) for text in self.names], np.uint32)
            registry.reserve(len(self._places))
        ids = registry.peek(len(self._places))
        # The last is for the index -1, which stands for no entity.
        lookups = {"entity": np.append(ids, 0), "name": names}
        for count, kinds, columns in self._groups:
            values = {
                field.key: _bound(field, column, lookups.get(field.codec.kind))
                for field, column in columns.items()
            }
            world.storage.spawn_many(kinds | added, values | shared, count)
        return Entities(world, ids[self._places])

    def _kinds_of(self, world: World, extra: tuple[Component, ...]) -> frozenset[type[Component]]:
        kinds = list({kind for _, kinds, _ in self._groups for kind in kinds})
        for kind in map(type, extra):
            if kind in kinds:
                raise WorldError(f"some of the file's entities have a {kind.__name__} already")
            fields_of(kind)
            kinds.append(kind)
        for kind in kinds:
            world.blueprint.name_of(kind)
        return frozenset(map(type, extra))


def _group(
    schema: Schema,
    names: list[str],
    records: list[Record],
    stores: Mapping[str, Callable[[Any], Any]],
    marks: bool,
) -> Group:
    kinds, columns = {schema.parts[name].type for name in names}, {}
    for name in names:
        tables = [record.components[name] for record in records]
        for field in fields_of(schema.parts[name].type):
            if field.name in schema.rules.components[name].fields:
                values = [table[field.name] for table in tables]
            else:
                values = [schema.hidden[name, field.name]] * len(records)
            columns[field] = _stored(field, values, stores)
    if marks:
        kinds.add(Authored)
        for field in fields_of(Authored):
            columns[field] = field.array([getattr(record, field.name) for record in records])
    return len(records), frozenset(kinds), columns


def _stored(field: Field, values: list[Any], stores: Mapping[str, Any]) -> np.ndarray:
    store = stores.get(field.codec.kind)
    if isinstance(field.codec, EnumCodec):
        store = field.codec.indices.__getitem__
    elif isinstance(field.codec, NumCodec):
        store = NumCodec.text_of
    if store:
        values = [tuple(map(store, each)) if field.length else store(each) for each in values]
    return field.array(values)


def _bound(field: Field, column: np.ndarray, lookup: np.ndarray | None) -> np.ndarray:
    if lookup is None:
        return column
    if field.length == VARIABLE:
        return field.array([tuple(lookup.take(row).tolist()) if row else () for row in column])
    found: np.ndarray = lookup[column]
    return found
