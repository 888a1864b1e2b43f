"""A checked document laid out as columns, ready to be spawned into any world of its game."""

from base64 import b64decode
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwork.content.worlds.document import Document, Record
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import VARIABLE, Field
from tickwork.kernel.names import Tentative
from tickwork.kernel.systems.worlds.components import Authored
from tickwork.kernel.systems.worlds.schema import Schema
from tickwork.kernel.world import World
from tickwork.messages.drawing import pack_color


class _Links(NamedTuple):
    """References, as places in the order of spawning. -1 is none."""

    places: Any

    def bound(self, world: World, ids: np.ndarray) -> Any:
        if isinstance(self.places, np.ndarray):
            return np.where(self.places < 0, 0, ids[self.places])
        return [
            tuple(Entity(world, int(ids[place])) if place >= 0 else None for place in row)
            for row in self.places
        ]


class Plan:
    """Entities with the same components are spawned together, in the order of their ids.

    So nothing depends on a file's order, its UUIDs, or whether it spells a default out.
    """

    def __init__(self, document: Document, schema: Schema, marks: bool) -> None:
        self.document = document
        spawned = frozenset(name for name, part in schema.parts.items() if part.spawned)
        groups: dict[frozenset[str], list[Record]] = {}
        for record in document.entities:
            groups.setdefault(spawned.intersection(record.components), []).append(record)
        in_turn = (record.id for records in groups.values() for record in records)
        places = {id: place for place, id in enumerate(in_turn)}
        self._places = np.array([places[record.id] for record in document.entities], np.intp)
        # The texts that it would add to a world's name table.
        self.names: dict[str, None] = {}
        self._groups: list[tuple[int, dict[type[Component], list[Any]]]] = []
        for names, records in groups.items():
            columns = {
                schema.parts[name].type: self._columns(schema, name, records, places)
                for name in sorted(names)
            }
            if marks:
                columns[Authored] = [[r.id for r in records], [r.name for r in records]]
            self._groups.append((len(records), columns))

    def _columns(
        self, schema: Schema, name: str, records: list[Record], places: Mapping[str, int]
    ) -> list[Any]:
        tables, columns = [record.components[name] for record in records], []
        for field in fields_of(schema.parts[name].type):
            is_hidden = field.name not in schema.rules.components[name].fields
            values = [field.default] if is_hidden else [table[field.name] for table in tables]
            if field.codec.kind == "name":
                texts = (text for row in values for text in row) if field.length else values
                self.names |= dict.fromkeys(texts)
            columns.append(field.default if is_hidden else _column(field, values, places))
        return columns

    def spawn(self, world: World, *extra: Component) -> Entities:
        """All or none, each with `extra` too. They are in the order of `document.entities`."""
        world.check_writable("spawn")
        with Tentative(world.names):
            self._check_extra(world, extra)
            for text in self.names:
                world.names.intern(text)
            world.storage.registry.reserve(len(self._places))
        ids = world.storage.registry.peek(len(self._places))
        for count, columns in self._groups:
            components = (
                kind(*[each.bound(world, ids) if type(each) is _Links else each for each in values])
                for kind, values in columns.items()
            )
            world.spawn_many(count, *components, *extra)
        return Entities(world, ids[self._places])

    def _check_extra(self, world: World, extra: tuple[Component, ...]) -> None:
        for component in extra:
            for field in fields_of(type(component)):
                field.encode(getattr(component, field.name), world)
            if any(type(component) in columns for _, columns in self._groups):
                name = type(component).__name__
                raise WorldError(f"some of the file's entities have a {name} already")


def _column(field: Field, values: list[Any], places: Mapping[str, int]) -> Any:
    kind = field.codec.kind
    convert: Any = {"color": pack_color, "bytes": b64decode}.get(kind)
    if kind == "entity":
        convert = lambda id: places.get(id, -1)  # noqa: E731
    if convert:
        values = [tuple(map(convert, each)) if field.length else convert(each) for each in values]
    column = field.array(values) if field.numeric and field.length != VARIABLE else values
    return _Links(column) if kind == "entity" else column
