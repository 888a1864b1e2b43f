"""From edits to the records as they would be. Nothing is changed, or checked against the schema."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from tickwork.content.worlds.document import Record
from tickwork.content.worlds.rules import FieldRules
from tickwork.hosts.editing import placing
from tickwork.hosts.editing.subject import (
    Changes,
    Refused,
    Subject,
    references,
    relinked,
    with_fields,
)
from tickwork.kernel.systems.components import Sprite
from tickwork.kernel.systems.prefabs.describing import describe_prefab
from tickwork.kernel.systems.worlds.library import library_of
from tickwork.kernel.world import World
from tickwork.messages import editing
from tickwork.messages.drawing import pack_color
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Fields, Ref

_BLANKS = {"bool": False, "color": "white", "entity": None, "int": 1, "float": 1.0}


class Working:
    """The subject, seen through `changes`."""

    def __init__(self, subject: Subject, world: World, changes: Changes) -> None:
        self.subject, self.world, self.changes = subject, world, dict(changes)
        self.rules = subject.schema.rules
        self.made: list[Any] = []

    def get(self, key: Any) -> Record | None:
        return self.changes[key] if key in self.changes else self.subject.get(key)

    def record(self, target: editing.Target) -> Record:
        is_key = target in self.changes and self.subject.is_level
        key = target if is_key else self.subject.key_of(target)
        if key is None or (record := self.get(key)) is None:
            owner = "level" if self.subject.is_level else "world"
            raise Refused(f"the {owner} has no entity {repr(target)[:200]}")
        return record

    def records(self, targets: Iterable[editing.Target]) -> list[Record]:
        return list({record.id: record for record in map(self.record, targets)}.values())

    def put(self, record: Record) -> None:
        self.changes[record.id] = record

    def take(self, edit: editing.AnyEdit) -> None:
        match edit:
            case editing.Set():
                self.put(with_fields(self._having(edit), edit.component, edit.fields))
            case editing.Attach():
                if edit.component in (record := self.record(edit.target)).components:
                    raise Refused(f"{record.id!r} has a {edit.component} already")
                self.put(self._given(record, edit.component, edit.fields))
            case editing.Detach():
                record = self._having(edit)
                kept = {n: f for n, f in record.components.items() if n != edit.component}
                self.put(replace(record, components=kept))
            case editing.Add():
                self._add(edit)
            case editing.AddPrefab():
                self._add_prefab(edit)
            case editing.Duplicate():
                self._duplicate(self.records(edit.targets))
            case editing.Rename():
                self._rename(edit)
            case editing.Delete():
                self._delete(self.records(edit.targets))
            case _:
                placing.transform(self, edit)

    def _having(self, edit: editing.Set | editing.Detach) -> Record:
        record, name = self.record(edit.target), edit.component
        if name not in record.components:
            raise Refused(
                f"{record.id!r} has no {name[:200]!r}. {suggest(name, record.components)}"
            )
        return record

    def _given(self, record: Record, name: str, fields: Fields) -> Record:
        known = self.rules.components[name].fields if name in self.rules.components else {}
        missing = {f: rules for f, rules in known.items() if rules.required and f not in fields}
        start = {field: self._fitting(rules) for field, rules in missing.items()}
        if start.get("image") == "" and self.subject.schema.parts[name].type is Sprite:
            start["image"] = self._an_image()
        return with_fields(record, name, start | fields)

    def _an_image(self) -> str:
        paths = library_of(self.world.blueprint).content.hashes
        for path in sorted(p for p in paths if p.startswith("images/") and p.endswith(".png")):
            return path.removeprefix("images/").removesuffix(".png")
        raise Refused("a Sprite needs an image. Put one in the game's folder `images`.")

    def _fitting(self, rules: FieldRules) -> Any:
        """A value to begin with, for a field that must be written."""
        if rules.length:
            return [self._fitting(replace(rules, length=0, default=None))] * max(rules.length, 0)
        if rules.choices:
            return rules.default if rules.default in rules.choices else rules.choices[0]
        if rules.kind == "entity" and not rules.nullable:
            return self.subject.first_having(rules.target)
        blank = "0" if rules.uint64 else _BLANKS.get(rules.kind, "")
        if rules.kind == "bytes" and not self.subject.is_level:
            blank = b""
        value: Any = blank if rules.default is None else rules.default
        value = value if rules.min is None else max(value, rules.min)
        return value if rules.max is None else min(value, rules.max)

    def _blank(self, wish: str) -> Record:
        self.put(record := self.subject.blank(wish, self.changes))
        return record

    def _check_free(self, id: str) -> None:
        if self.get(id):
            raise Refused(f"there is an entity {id[:200]!r} already. Choose another id.")

    def _add(self, edit: editing.Add) -> None:
        record = self._blank(next(reversed(edit.components), "entity").lower())
        if edit.id and self.subject.is_level:
            del self.changes[record.id]
            self._check_free(edit.id)
            record = replace(record, id=edit.id)
        for name, fields in edit.components.items():
            record = self._given(record, name, fields)
        self._made(replace(record, name=edit.name), edit.at)

    def _made(self, record: Record, at: list[float]) -> None:
        self.put(record)
        self.made.append(record.id)
        if at:
            placing.put_at(self, record, at)

    def _add_prefab(self, edit: editing.AddPrefab) -> None:
        parts = describe_prefab(self.world.blueprint, edit.name)
        names = {p.type.__name__: n for n, p in self.subject.schema.parts.items() if p.spawned}
        records = [self._blank(edit.name.rpartition("/")[2].lower()) for _ in parts]
        links = [each.id if self.subject.is_level else Ref(int(each.id)) for each in records]
        for record, part in zip(records, parts, strict=True):
            for kind, field, at in part["links"]:
                part["components"][kind][field] = _linked(at, links)
            for kind, fields in part["components"].items():
                if not self.subject.is_level:
                    record = with_fields(record, kind, fields)
                elif kind in names:
                    record = with_fields(record, names[kind], self._written(names[kind], fields))
                else:
                    raise Refused(f"the prefab has a {kind}, and this level's schema has none")
            self.put(record)
        self._made(self.record_of(records[0].id), edit.at)

    def record_of(self, key: Any) -> Record:
        record = self.get(key)
        assert record
        return record

    def _written(self, name: str, fields: Fields) -> Fields:
        known = self.rules.components[name].fields
        return {
            field: value
            for field, value in fields.items()
            if field in known and not _is_default(value, known[field])
        }

    def _duplicate(self, originals: list[Record]) -> None:
        copies = {each.id: self._blank(str(each.id)) for each in originals}
        for each in originals:
            kept = {n: f for n, f in each.components.items() if n != "Authored"}
            copy = replace(copies[each.id], components=kept, name=each.name)
            self._made(relinked(copy, self.rules, lambda k: copies[k].id if k in copies else k), [])

    def _rename(self, edit: editing.Rename) -> None:
        if not self.subject.is_level:
            raise Refused("only the entities of a level have ids and names")
        old = self.record(edit.target)
        id, name = old.id if edit.id is None else edit.id, edit.name
        if id != old.id:
            self._check_free(id)
            self.changes[old.id] = None
        self._made(replace(old, id=id, name=old.name if name is None else name), [])
        if id != old.id:
            self._relink({old.id}, lambda key: id if key == old.id else key)

    def _delete(self, doomed: list[Record]) -> None:
        """Children go with their parents, as they do in play."""
        gone = {record.id for record in doomed}
        for record in doomed:  # which grows
            for other in self._referring({record.id}):
                if other.id not in gone and placing.parent_of(self, other) == record.id:
                    gone.add(other.id)
                    doomed.append(other)
        self.changes |= dict.fromkeys(gone)
        for other in self._referring(gone):
            self._check_can_lose(other, gone)
        self._relink(gone, lambda key: None if key in gone else key)

    def _check_can_lose(self, record: Record, gone: set[Any]) -> None:
        for name, fields in record.components.items():
            known = self.rules.components[name].fields if name in self.rules.components else {}
            for field in (f for f in fields if f in known and not known[f].nullable):
                alone = Record(record.id, {name: {field: fields[field]}})
                for key in references(alone, self.rules) & gone:
                    raise Refused(
                        f"{key!r} is the {name}.{field} of {record.id!r}, which must have one. "
                        "Change that first, or delete both."
                    )

    def _referring(self, keys: set[Any]) -> list[Record]:
        maybe = {other for key in keys for other in self.subject.referrers(key)}
        maybe |= {key for key, record in self.changes.items() if record}
        found = filter(None, map(self.get, sorted(maybe)))
        return [record for record in found if references(record, self.rules) & keys]

    def _relink(self, keys: set[Any], leads: Callable[[Any], Any]) -> None:
        for record in self._referring(keys):
            self.put(relinked(record, self.rules, leads))


def _linked(at: Any, links: list[Any]) -> Any:
    if isinstance(at, list):
        return [_linked(each, links) for each in at]
    return None if at is None else links[at]


def _is_default(value: Any, rules: FieldRules) -> bool:
    if rules.required or rules.default is None:
        return not rules.required and value is None
    if rules.kind == "color" and not rules.length:
        return pack_color(value) == pack_color(rules.default)
    return bool((tuple(value) if rules.length else value) == rules.default)
