"""Holding a document to a schema's rules."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import Any

from tickwork.content.worlds import values
from tickwork.content.worlds.document import (
    ENTITIES_MAX,
    ID_LENGTH_MAX,
    Document,
    Fields,
    Problem,
    Record,
)
from tickwork.content.worlds.rules import ComponentRules, FieldRules, Rules
from tickwork.content.worlds.text import shown, table_of
from tickwork.messages.errors import suggest

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def checked(document: Document, rules: Rules | None, by_uuid: bool = False) -> Document:
    """A sorted copy with each value in its one form. With no rules, only the envelope counts.

    `by_uuid` is for a file of version 2. The copy's references are ids.
    """
    check_count(len(document.entities))
    made = Document(schema=document.schema)
    if document.uuid != "":
        made.uuid = _in("document", values.uuid, document.uuid)
    made.entities = _identified(document, rules.id_pattern if rules else "", made.uuid)
    reader = _Reader(rules, made.entities, by_uuid) if rules else None
    for given, record in zip(document.entities, made.entities, strict=True):
        try:
            record.components = reader.read(given.components) if reader else _kept(given.components)
        except Problem as problem:
            raise problem.under("components", entity=given) from None
    if rules:
        _check_counts(made, rules)
    made.entities.sort(key=attrgetter("id"))
    return made


def check_count(count: int) -> None:
    if count > ENTITIES_MAX:
        message = f"there are {count:,}, and the limit is {ENTITIES_MAX:,}. Split the file."
        raise Problem(message).under("entities")


def _in(key: str, convert: values.Convert, value: Any) -> Any:
    try:
        return convert(value)
    except Problem as problem:
        raise problem.under(key) from None


def _identified(document: Document, id_pattern: str, document_uuid: str) -> list[Record]:
    """Copies, whose components are still those that were given."""
    id_key = "label" if document_uuid else "id"
    convert = values.matching(id_pattern) if id_pattern else values.text
    ids: dict[str, int] = {}
    uuids = {document_uuid: "the document"}
    records = []
    for index, given in enumerate(document.entities):
        try:
            id = _in(id_key, convert, given.id)
            if not (0 < len(id) <= ID_LENGTH_MAX and not _CONTROL.search(id)):
                wanted = f"1 to {ID_LENGTH_MAX} characters, with no tab, line break or control code"
                raise Problem(f"it is {shown(id)}. Write {wanted}.").under(id_key)
            if (first := ids.setdefault(id, index)) != index:
                raise Problem(f"entities[{first}] has this {id_key} too. Rename one.").under(id_key)
            record = Record(id, given.components, _in("name", values.text, given.name))
            if document_uuid:
                record.uuid = _in("uuid", values.uuid, given.uuid)
                if (owner := uuids.setdefault(record.uuid, repr(id))) != repr(id):
                    raise Problem(f"{owner} has this UUID too. Give one a new UUID.").under("uuid")
            elif given.uuid:
                raise Problem("it has a UUID, and its document has none. Give that one too.")
            if not isinstance(given.components, dict):
                message = f"it is {shown(given.components)}. Write an object, by components' names."
                raise Problem(message).under("components")
        except Problem as problem:
            raise problem.under(entity=given) from None
        records.append(record)
    return records


def _kept(components: dict[str, Any]) -> dict[str, Any]:
    for name, fields in components.items():
        if not isinstance(fields, dict):
            raise Problem(f"it is {shown(fields)}. Write an object of its fields.").under(name)
        _in(name, values.anything, {name: fields})
    return components


class _Reader:
    def __init__(self, rules: Rules, records: list[Record], by_uuid: bool) -> None:
        self._rules, self._by_uuid = rules, by_uuid
        self._targets = {record.uuid if by_uuid else record.id: record for record in records}
        self._tables: dict[str, tuple[type[Fields], dict[str, values.Convert], set[str]]] = {}
        self._allowed: set[tuple[str, ...]] = set()

    def read(self, components: dict[str, Any]) -> dict[str, dict[str, Any]]:
        if (names := tuple(components)) not in self._allowed:
            self._admit(names)
        made: dict[str, dict[str, Any]] = {}
        for name, given in components.items():
            table, converters, required = self._tables[name]
            if not (isinstance(given, dict) and required <= given.keys() <= converters.keys()):
                known = tuple(converters)
                needed = tuple(field for field in known if field in required)
                _in(name, partial(table_of, required=needed, optional=known), given)
            made[name] = fields = table()
            for field, value in given.items():
                try:
                    fields[field] = converters[field](value)
                except Problem as problem:
                    raise problem.under(name, field) from None
        return made

    def _admit(self, names: tuple[str, ...]) -> None:
        known = self._rules.components
        for name in names:
            if name not in known:
                owner = f"the schema {self._rules.name!r}" if self._rules.name else "the game"
                message = f"{owner} has no component {shown(name)}. {suggest(name, known)}"
                raise Problem(self._rules.absent.get(name, message)).under(str(name))
            if name not in self._tables:
                self._tables[name] = self._table(known[name])
        _check_company(names, self._rules)
        self._allowed.add(names)

    def _table(self, rules: ComponentRules) -> tuple[Any, dict[str, values.Convert], set[str]]:
        fields = rules.fields.items()
        defaults = {name: field.default for name, field in fields if not field.required}
        return (
            type("Fields", (Fields,), {"DEFAULTS": defaults, "__slots__": ()}),
            {name: values.converter(field, partial(self._refer, field)) for name, field in fields},
            {name for name, field in fields if field.required},
        )

    def _refer(self, rules: FieldRules, value: Any) -> str | None:
        if (value is None or value == "") and rules.nullable:
            return None
        if not (value and isinstance(value, str)):
            wanted = "UUID" if self._by_uuid else "id"
            raise Problem(f"it is {shown(value)}. Write an entity's {wanted}, in double quotes.")
        target = self._targets.get(value.lower() if self._by_uuid else value)
        if target is None:
            raise self._dangling(value)
        if rules.target and rules.target not in target.components:
            fit = (key for key, each in self._targets.items() if rules.target in each.components)
            raise Problem(f"{target.id!r} has no {rules.target!r}. {suggest('', fit)}")
        return target.id

    def _dangling(self, value: str) -> Problem:
        for record in self._targets.values():
            if record.id == value:
                return Problem(f"version 2 names an entity by its UUID. Write {record.uuid!r}.")
        remedy = suggest(value, _nearest(value, self._targets))
        return Problem(f"there is no entity {shown(value)}. {remedy}")


def _nearest(name: str, known: Iterable[str]) -> list[str]:
    """A few hundred that begin or end alike, since looking for a close one among all is slow."""
    found: list[str] = []
    for step in (1, -1):
        ordered = sorted([name[::step], *(each[::step] for each in known)])
        at = ordered.index(name[::step])
        found += [each[::step] for each in ordered[max(at - 200, 0) : at + 200]]
    return list(set(found) - {name})


def _check_company(names: tuple[str, ...], rules: Rules) -> None:
    for name in names:
        for needed in rules.components[name].needs:
            if needed not in names:
                raise Problem(f"{name!r} goes with {needed!r}. Add that.").under(name)
        for other in rules.components[name].excludes:
            if other in names:
                raise Problem(f"{name!r} cannot go with {other!r}. Keep one.").under(name)
    if rules.kinds and set(names) not in map(set, rules.kinds):
        kinds = "; ".join(" + ".join(kind) for kind in rules.kinds)
        given = " + ".join(names) or "nothing"
        raise Problem(f"no entity may be made of {given}. Use one of: {kinds}.")


def _check_counts(document: Document, rules: Rules) -> None:
    counts = Counter(name for record in document.entities for name in record.components)
    for name, each in rules.components.items():
        if counts[name] < each.least:
            raise Problem(
                f"{counts[name]} have {name!r}, and at least {each.least} must. Add an entity."
            ).under("entities")
        if each.most is not None and counts[name] > each.most:
            message = f"{counts[name]} entities have it, and at most {each.most} may. Remove one."
            raise Problem(message, document.having(name)[each.most], name)
        for field in (field for field, rule in each.fields.items() if rule.unique):
            owners: dict[object, Record] = {}
            for record in document.having(name):
                value = record.components[name][field]
                if (owner := owners.setdefault(value, record)) is not record:
                    message = f"{owner.id!r} has {shown(value)} too. Change one."
                    raise Problem(message, record, name, field)
