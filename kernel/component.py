"""The two base classes that a game's data derives from."""

import copy
import dataclasses
from functools import cache, partial
from typing import Any, dataclass_transform, get_type_hints

from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import Field


class ComponentType(type):
    """A metaclass, since giving a dataclass slots means making the class again."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> "ComponentType":
        made: ComponentType = super().__new__(cls, name, bases, namespace)
        return made if "__slots__" in namespace else dataclasses.dataclass(slots=True)(made)


@dataclass_transform()
class Component(metaclass=ComponentType):
    """Data that entities have. Each annotated field is a column; with none, it is a tag."""

    __slots__ = ()


@dataclass_transform()
class State:
    """Data that a world has one of. Every world gets its own copy of the defaults."""

    def __init_subclass__(cls) -> None:
        for name in cls.__annotations__:
            default = vars(cls).get(name)
            if not isinstance(default, dataclasses.Field | int | float | str | None):
                fresh = partial(copy.deepcopy, default)
                setattr(cls, name, dataclasses.field(default_factory=fresh))
        dataclasses.dataclass(cls)


@cache
def fields_of(component: Any) -> tuple[Field, ...]:
    """A component's columns. Worked out at first use, when its annotations can be resolved."""
    if not isinstance(component, ComponentType) or component is Component:
        raise WorldError(f"{component!r} is not a component class. Derive one from tw.Component.")
    hints = get_type_hints(component, include_extras=True)
    found = []
    for field in dataclasses.fields(component):  # type: ignore[arg-type]
        if field.name == "entities" or field.name.startswith("_"):
            raise WorldError(
                f"{component.__name__}.{field.name}: columns use this name themselves. Rename it."
            )
        factory = field.default_factory
        default = field.default if factory is dataclasses.MISSING else factory()
        found.append(Field(component.__name__, field.name, hints[field.name], default))
    return tuple(found)
