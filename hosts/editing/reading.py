"""An editor's questions, which change nothing."""

from typing import Any

from tickwork.content.worlds.document import Record
from tickwork.hosts.editing import placing
from tickwork.hosts.editing.level import OpenLevel
from tickwork.hosts.editing.subject import Refused, Subject, check_targets, filled, relinked
from tickwork.hosts.editing.working import Working
from tickwork.kernel.systems.worlds import api as worlds
from tickwork.kernel.world import World
from tickwork.messages import editing


def answer(subject: Subject, world: World, request: editing.Request) -> Any:
    match request:
        case editing.ReadSchema():
            return worlds.describe(world.blueprint, subject.schema.name)
        case editing.ReadTarget():
            return (record := _find(subject, request.target)) and _shown(subject, record)
        case editing.Identify():
            found = [_find(subject, entity) for entity in request.entities]
            return [record and _target(subject, record) for record in found]
        case editing.Locate(targets=list(targets)):
            return _locate(subject, world, targets)
        case editing.Locate() if isinstance(subject, OpenLevel):
            return _locate(subject, world, list(subject.document.ids))
        case editing.ListRecords() if isinstance(subject, OpenLevel):
            return _rows(subject, request)
    raise Refused("no level is open, and the live world has no records. Use FindEntities.")


def _find(subject: Subject, target: editing.Target) -> Record | None:
    key = subject.key_of(target)
    return None if key is None else subject.get(key)


def _target(subject: Subject, record: Record) -> editing.Target:
    return record.id if subject.is_level else subject.entity_of(record.id)


def _shown(subject: Subject, record: Record) -> editing.Record:
    rules = subject.schema.rules
    if not subject.is_level:
        record = relinked(record, rules, subject.entity_of)
    components = {name: filled(record, name, rules) for name in sorted(record.components)}
    entity = subject.entity_of(record.id)
    return editing.Record(_target(subject, record), record.name, entity, components)


def _locate(subject: Subject, world: World, targets: list[editing.Target]) -> list[editing.Placed]:
    check_targets(len(targets))
    work, records = Working(subject, world, {}), (_find(subject, each) for each in targets)
    found = (placing.locate(work, each, _target(subject, each)) for each in records if each)
    return list(filter(None, found))


def _rows(level: OpenLevel, request: editing.ListRecords) -> editing.Rows:
    ids, records = level.document.search(request.search), level.document.records
    page = [records[id] for id in ids[request.start : request.start + request.count]]
    return editing.Rows(len(ids), [editing.Row(r.id, r.name, sorted(r.components)) for r in page])
