"""What can be edited: a level and the live world are both records, and a step changes some."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from tickwork.content.worlds.document import Record
from tickwork.content.worlds.rules import Rules
from tickwork.kernel.systems.worlds.schema import Schema
from tickwork.messages.editing import TARGETS_MAX, Target
from tickwork.messages.errors import ContentError
from tickwork.messages.orders import Ref

# None for a record that is not there. No record is ever changed in place.
Changes = dict[Any, Record | None]


class Refused(ContentError):
    """An edit that cannot be made. Nothing has changed."""


class Step(Struct, array_like=True):
    label: str
    before: Changes
    after: Changes
    gesture: int = 0


class Subject(Protocol):
    # Whether records have ids and names of their own, and references must lead somewhere.
    is_level: bool

    @property
    def schema(self) -> Schema: ...

    def get(self, key: Any) -> Record | None: ...

    def key_of(self, target: Target) -> Any:
        """None where it stands for nothing."""

    def entity_of(self, key: Any) -> int: ...

    def referrers(self, key: Any) -> Iterable[Any]: ...

    def first_having(self, component: str) -> Any:
        """A reference to a record that has it, or to any if it is empty, or else None."""

    def blank(self, wish: str, taken: Mapping[Any, object]) -> Record:
        """A record with no components, and a key like `wish` that is not in `taken` or in use."""

    def apply(self, before: Changes, after: Changes) -> Changes:
        """Make it so in the world, whole or not at all. Returns `after` as it was taken."""


def check_targets(count: int) -> None:
    if count > TARGETS_MAX:
        raise Refused(f"that is {count:,} entities, and the limit at one time is {TARGETS_MAX:,}")


def reference_fields(record: Record, rules: Rules) -> Iterator[tuple[str, str]]:
    for name, fields in record.components.items():
        known = rules.components[name].fields if name in rules.components else {}
        yield from ((name, f) for f in fields if f in known and known[f].kind == "entity")


def references(record: Record | None, rules: Rules) -> set[Any]:
    if record is None:
        return set()
    values = [record.components[name][field] for name, field in reference_fields(record, rules)]
    items = (item for v in values for item in (v if isinstance(v, list | tuple) else [v]))
    return {getattr(item, "id", item) for item in items if item and isinstance(item, str | Ref)}


def relinked(record: Record, rules: Rules, leads: Callable[[Any], Any]) -> Record:
    """With each reference to a key turned to `leads(key)`, which may be None."""

    def turned(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [turned(each) for each in value]
        if isinstance(value, Ref):
            return Ref(key) if (key := leads(value.id)) else None
        return value and leads(value)

    for name, field in list(reference_fields(record, rules)):
        record = with_fields(record, name, {field: turned(record.components[name][field])})
    return record


def with_fields(record: Record, component: str, fields: Mapping[str, Any]) -> Record:
    merged = {**record.components.get(component, {}), **fields}
    return replace(record, components=record.components | {component: merged})


def filled(record: Record, component: str, rules: Rules) -> dict[str, Any]:
    """With the defaults of fields that are left out."""
    known = rules.components[component].fields if component in rules.components else {}
    return {name: field.default for name, field in known.items()} | record.components[component]
