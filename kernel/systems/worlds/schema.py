"""Declaring what a kind of world file may hold, and turning that into plain rules."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

from msgspec import structs

from tickwork.content.worlds.document import Problem
from tickwork.content.worlds.reading import Check
from tickwork.content.worlds.rules import ComponentRules, FieldRules, Rule, Rules
from tickwork.content.worlds.values import converter
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.fields import Field, NumCodec
from tickwork.kernel.systems.typed.describing import field_info
from tickwork.messages.errors import ContentError, suggest

Checking = TypeVar("Checking", bound=Check)
_TEXTS = ("str", "name")
_NUM_PATTERN = r"-?[0-9]{1,12}(\.[0-9]{1,6})?"
# The kinds of field that each setting of a rule means something for.
_SUITS = {
    "min": ("int", "float"),
    "max": ("int", "float"),
    "choices": ("int", "enum", *_TEXTS),
    "pattern": _TEXTS,
    "uint64": _TEXTS,
    "infinite": ("float",),
    "target": ("entity",),
    "nullable": ("entity",),
}


@dataclass(frozen=True)
class Place:
    """For an editor's handles: the fields that hold a place, an angle in radians and a size.

    One of `x`, `y` or `z` is `unit` in the world. With `flip_y`, y and the angle run the other way.
    """

    x: str = ""
    y: str = ""
    z: str = ""
    _: KW_ONLY
    angle: str = ""
    scale: str = ""
    scale_x: str = ""
    scale_y: str = ""
    unit: float = 1.0
    flip_y: bool = False


@dataclass(frozen=True)
class Part:
    """A component of a schema. Its class gives its fields, with their types and defaults.

    From `least` to `most` entities have it, each with all of `needs` and none of `excludes`.
    Unless it is `spawned`, it is only there to be read from the document.
    """

    type: type[Component]
    _: KW_ONLY
    fields: Mapping[str, Rule] = field(default_factory=dict)
    least: int = 0
    most: int | None = None
    needs: Sequence[str] = ()
    excludes: Sequence[str] = ()
    spawned: bool = True
    place: Place | None = None


class Schema:
    """What files whose `schema` is `name` may hold. `components` are by their names in a file.

    With `required`, a file must give every field and each entity's name. `floats` has the range
    of floats that have none of their own. `kinds` are the only sets of components allowed.
    """

    def __init__(
        self,
        name: str,
        components: Mapping[str, Part | type[Component]],
        *,
        required: bool = False,
        floats: Rule | None = None,
        id_pattern: str = "",
        kinds: Sequence[Sequence[str]] = (),
    ) -> None:
        self.name, self._required, self._floats = name, required, floats or Rule()
        self.parts = {
            key: part if isinstance(part, Part) else Part(part) for key, part in components.items()
        }
        self.checks: list[Check] = []
        # By component and field, the defaults of those that files do not have.
        self.hidden: dict[tuple[str, str], Any] = {}
        self._check_pattern(id_pattern, "id_pattern")
        for kind in kinds:
            self._check_names(kind, "kinds")
        self.rules = Rules(
            name=name,
            components={key: self._component(key) for key in self.parts},
            kinds=[list(kind) for kind in kinds],
            id_pattern=id_pattern,
            requires_names=required,
        )

    def check(self, function: Checking) -> Checking:
        """Decorate a function that takes a `Document` which fits, and may raise `Problem`."""
        self.checks.append(function)
        return function

    def _component(self, key: str) -> ComponentRules:
        part = self.parts[key]
        fields = {each.name: each for each in fields_of(part.type)}
        for name in part.fields.keys() - fields.keys():
            raise self._mistake(key, f"there is no field {name!r}. {suggest(name, fields)}")
        self._check_names(part.needs, f"{key}: needs")
        self._check_names(part.excludes, f"{key}: excludes")
        twins = [
            name for name, each in self.parts.items() if each.type is part.type and each.spawned
        ]
        if len(twins) > 1:
            cause = f"{twins[0]} and {twins[1]} both spawn {part.type.__name__}. Give each a class."
            raise self._mistake(key, cause)
        ruled = {
            name: self._field(f"{key}.{name}", each, part.fields.get(name, Rule()))
            for name, each in fields.items()
        }
        self.hidden |= {(key, name): each.default for name, each in ruled.items() if each.hidden}
        if part.place:
            self._check_place(f"{key}: place", part.place, ruled)
        doc = part.type.__doc__ or ""
        return ComponentRules(
            type=part.type.__name__,
            fields={name: each for name, each in ruled.items() if not each.hidden},
            doc="" if doc.startswith(f"{part.type.__name__}(") else doc,
            least=part.least,
            most=part.most,
            needs=list(part.needs),
            excludes=list(part.excludes),
            spawned=part.spawned,
        )

    def _check_place(self, where: str, place: Place, ruled: Mapping[str, FieldRules]) -> None:
        numbers = [
            name
            for name, each in ruled.items()
            if each.kind in ("int", "float") and not (each.length or each.hidden)
        ]
        for name in vars(place).values():
            if name and isinstance(name, str) and name not in numbers:
                raise self._mistake(where, f"{name!r} is no number of it. {suggest(name, numbers)}")
        if bool(place.x) != bool(place.y) or not place.unit > 0:
            raise self._mistake(where, "give both x and y or neither, and a unit above 0.")

    def _field(self, place: str, column: Field, rule: Rule) -> FieldRules:
        info, given = field_info(column), structs.asdict(rule)
        for setting, kinds in _SUITS.items():
            if given[setting] != getattr(Rule(), setting) and info.kind not in kinds:
                raise self._mistake(place, f"{setting} is for fields of {' or '.join(kinds)}.")
        if info.required and (rule.hidden or rule.required is False):
            raise self._mistake(place, "a file cannot leave it out. Give it a default.")
        self._check_pattern(rule.pattern, place)
        self._check_names(list(filter(None, [rule.target])), f"{place}: target")
        for choice in set(rule.choices) - set(info.choices) if info.choices else ():
            raise self._mistake(place, f"it cannot be {choice!r}. {suggest(choice, info.choices)}")
        for bound in ("min", "max") if info.kind == "float" else ():
            given[bound] = getattr(self._floats, bound) if given[bound] is None else given[bound]
        is_required = self._required if rule.required is None else rule.required
        given |= {"required": info.required or is_required}
        given |= {"choices": list(rule.choices or info.choices)}
        if isinstance(column.codec, NumCodec):
            given["pattern"] = rule.pattern or _NUM_PATTERN
        rules = FieldRules(kind=info.kind, dtype=info.dtype, length=info.length, **given)
        if not info.required:
            rules.default = self._default(rules, info.default)
        return rules

    @staticmethod
    def _default(rules: FieldRules, default: Any) -> Any:
        """In the form that a checked value has. If the rules refuse it, files must give one."""
        loose = FieldRules(kind=rules.kind, dtype=rules.dtype, length=rules.length, infinite=True)
        try:
            converter(structs.replace(rules, infinite=True), lambda _: None)(default)
        except Problem:
            rules.required = True
        rules.required = rules.required or (not rules.nullable and rules.length >= 0)
        return default if default != default else converter(loose, lambda _: None)(default)

    def _check_names(self, names: Iterable[str], place: str) -> None:
        if isinstance(names, str):
            raise self._mistake(place, f"it takes a list, such as [{names!r}].")
        for name in set(names) - self.parts.keys():
            remedy = suggest(name, self.parts)
            raise self._mistake(place, f"there is no component {name!r}. {remedy}")

    def _check_pattern(self, pattern: str, place: str) -> None:
        try:
            re.compile(pattern)
        except re.error as error:
            raise self._mistake(place, f"{pattern!r} is no regular expression: {error}") from None

    def _mistake(self, place: str, cause: str) -> ContentError:
        return ContentError(f"schema {self.name!r}: {place}: {cause}")
